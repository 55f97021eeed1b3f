"""Go. A package is an area named after its folder, and go.mod says which import paths are the project's."""

import re

from synapses_graph.languages.facts import FileFacts, area_key
from synapses_graph.languages.language import Files, Language, Module, Outside, folder_of, folders_around, nearness

_MODULE_LINE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
_LIBRARY_PACKAGES = frozenset({"io", "fmt", "slices", "maps", "iter", "sync/atomic"})


class Go(Language):
    name = family = "go"
    extensions = (".go",)
    grammar = "tree_sitter_go.language"
    library = "library.go"
    index_operator = "_element"
    is_typed = has_parts = has_implicit_interfaces = package_is_folder = True
    outside_returns_ours = False

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.go.adapter import GoExtractor

        return GoExtractor(self, path, text).extract()

    def is_manifest(self, file_name: str) -> bool:
        return file_name == "go.mod"

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        line = _MODULE_LINE.search(text)
        if line is None:
            raise ValueError("it has no `module` line")
        return [(f"go module {line[1]}", folder_of(path)), (f"go root {folder_of(path)}", line[1])]

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | Outside | None:
        names, around = specifier.split("/"), folders_around(importer)
        splits = [
            ("/".join(names[:count]), "".join(f"{n}/" for n in names[count:])) for count in range(len(names), 0, -1)
        ]
        for module, rest in splits:
            for root in sorted(files.lookup(f"go module {module}"), key=lambda root: -nearness(importer, root)):
                if package := _package(root + rest, files):
                    return package
        for folder in around:
            if package := _package(f"{folder}vendor/{specifier}/", files):
                return package
        # Without a go.mod, the path may end in one of the project's folders. The standard library's have no dot.
        if "." in names[0] and not any(files.lookup(f"go root {folder}") for folder in around):
            for folder in (f"src/{specifier}/", *(rest for _, rest in splits[::-1] if rest)):
                if package := _package(folder, files, is_guess=True):
                    return package
        return Outside(specifier in _LIBRARY_PACKAGES)

    def part_owner(self, path: str, type_name: str) -> str:
        return folder_of(path) + type_name

    def could_be_namespace(self, name: str) -> bool:
        return False

    def is_test(self, path: str) -> bool:
        return path.endswith("_test.go") or super().is_test(path)


def _package(folder: str, files: Files, *, is_guess: bool = False) -> Module | None:
    """One file stands for the package, for an import that uses none of its names."""
    paths = [path for path in files.lookup(f"go:{area_key(folder)}") if not path.endswith("_test.go")]
    return Module((paths[0],), None, is_guess, area=folder) if paths else None

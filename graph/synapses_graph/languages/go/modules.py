"""Find the folder of an imported Go module, from `go.mod` and `go.work`."""

import re
from collections.abc import Iterator

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path

_GO_MOD_DIRECTIVE = re.compile(r"(?m)^\s*(module|require|replace|use)\b[ \t]*(?:\(([^)]*)\)|(.+))")
_GO_MOD_TOKEN = re.compile(r'"([^"]*)"|`([^`]*)`|(=>|[^\s=]+)')


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    folder, entries = folder_of(path), []
    for verb, words in _parse_go_mod_directives(text):
        if verb == "module":
            entries += [(f"go module {words[0]}", folder), (f"go root {folder}", words[0])]
        elif verb == "require":
            entries.append((f"go require {path} {words[0]}", words[-1]))
        elif verb == "use":
            entries.append((f"go work {folder}", _join_folder(folder, words[0])))
        elif "=>" in words[1:-1]:
            target = words[words.index("=>") + 1]
            replaced = " ".join(words[: words.index("=>")])
            target_folder = _join_folder(folder, target) if target.startswith(".") else "/"
            entries.append((f"go replace {path} {replaced}", target_folder))
    if path.endswith("go.mod") and f"go root {folder}" not in dict(entries):
        raise ValueError("it has no `module` line")
    return entries


def _parse_go_mod_directives(text: str) -> Iterator[tuple[str, list[str]]]:
    for verb, block, line in _GO_MOD_DIRECTIVE.findall(re.sub(r"//.*", "", text)):
        for entry in (block or line).splitlines():
            if words := ["".join(groups) for groups in _GO_MOD_TOKEN.findall(entry)]:
                yield verb, words


def _join_folder(base: str, relative: str) -> str:
    return f"{path}/" if (path := join_path(base, relative.replace("\\", "/"))) else ""


class GoMainModules:
    """The main modules of a file are its own module and the other modules of its workspace."""

    def __init__(self, importer: str, files: ProjectFiles) -> None:
        self._files = files
        own = next((folder for folder in folder_and_ancestors(importer) if files.lookup(f"go root {folder}")), None)
        self.root_folders = [] if own is None else [own]
        self._manifest_paths = []
        workspace = next((f for f in folder_and_ancestors(importer) if files.lookup(f"go work {f}")), None)
        if workspace is not None and own in (used := files.lookup(f"go work {workspace}")):
            self.root_folders += [root for root in used if root != own]
            self._manifest_paths.append(f"{workspace}go.work")
        self._manifest_paths += [f"{root}go.mod" for root in self.root_folders]

    def find_module_folder(self, module: str) -> str | None:
        for root in self.root_folders:
            if module in self._files.lookup(f"go root {root}"):
                return root
        replaced = [*(f"{module} {version}" for version in self.required_versions(module)), module]
        keys = (f"go replace {manifest} {name}" for manifest in self._manifest_paths for name in replaced)
        return next((folder for key in keys for folder in self._files.lookup(key)), None)

    def required_versions(self, module: str) -> list[str]:
        keys = (f"go require {path} {module}" for path in self._manifest_paths)
        return [version for key in keys for version in self._files.lookup(key)]

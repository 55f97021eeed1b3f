"""Python: where its imports lead, and which of its files are tests."""

import builtins
import re
import sys

from synapses_graph.languages.facts import FileFacts, Outline
from synapses_graph.languages.language import Files, Language, Module, Outside

# Modules with names in library.pyi.
_LIBRARY_MODULES = frozenset(
    {"builtins", "collections", "collections.abc", "contextlib", "copy", "dataclasses", "itertools", "logging"}
    | {"functools", "queue", "typing", "typing_extensions", "weakref"}
)
_BUILTINS = frozenset(dir(builtins))
_SOURCE_ROOTS = ("", "src/", "lib/")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests|conftest)\.py$")
# `django/test/` is a library for testing; `test/` at the top holds tests.
_INNER_TEST_PACKAGE = re.compile(r"(?<=\w)/test/")


class Python(Language):
    name = family = "python"
    extensions = (".py", ".pyi", ".pyw")
    interpreters = ("python",)
    grammar = "tree_sitter_python.language"
    library = "library.pyi"
    constructors = ("__init__", "__new__")
    call_operator = "__call__"
    index_operator = "__getitem__"
    tuple_type = "tuple"
    folder_module = "__init__"
    imports_wildcards = has_dotted_modules = True

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.python.statements import PythonExtractor

        facts = PythonExtractor(self, path, text).extract()
        facts.provides += self._holders(path)
        return facts

    def _holders(self, path: str) -> list[tuple[str, str]]:
        """Each module and folder on the path, by its name, with the folder that holds it."""
        names = path.rpartition(".")[0].removesuffix("/__init__").split("/")
        return [(f"python:{name}", "".join(f"{n}/" for n in names[:depth])) for depth, name in enumerate(names)]

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | Outside | None:
        dotted = specifier.lstrip(".")
        names = dotted.split(".") if dotted else []
        if dots := len(specifier) - len(dotted):
            folders = importer.split("/")  # Ends in an empty name, where the file's would be.
            if dots > len(folders):
                return None
            return self._descend(_package("".join(f"{name}/" for name in folders[:-dots]), files), names, files)
        tops = self._top_levels(names[0], importer, files)
        for top in tops:  # A namespace package can have a part in each of several roots.
            if module := self._descend(top, names[1:], files):
                return module
        if any(top.paths and not top.is_guess for top in tops):
            return None
        return Outside(specifier in _LIBRARY_MODULES)

    def find_submodule(self, module: Module, name: str, files: Files) -> Module | None:
        if module.folder is None or module.folder not in files.lookup(f"python:{name}"):
            return None
        package = _package(f"{module.folder}{name}/", files)
        if not package.paths and (paths := _existing(module.folder + name, files)):
            return Module(paths, None, module.is_guess)
        return Module(package.paths, package.folder, module.is_guess)

    def _descend(self, module: Module | None, names: list[str], files: Files) -> Module | None:
        for name in names:
            module = module and self.find_submodule(module, name, files)
        return module

    def _top_levels(self, name: str, importer: str, files: Files) -> list[Module]:
        """Guess at `sys.path`: the folders around the importer, nearest first, the usual roots, then any other."""
        holders = [
            folder for folder in files.lookup(f"python:{name}") if not folder or not _package(folder, files).paths
        ]
        around = sorted((folder for folder in holders if importer.startswith(folder)), key=len, reverse=True)
        roots = dict.fromkeys([*around, *(root for root in _SOURCE_ROOTS if root in holders)])
        found = [module for root in roots if (module := self.find_submodule(Module((), root), name, files))]
        root_package = _package("", files)
        if name in sys.stdlib_module_names:
            # Only a module beside a script really hides the standard one.
            hiding = self.find_submodule(Module((), importer), name, files) if importer in holders else None
            return [hiding] if hiding and hiding.paths and not root_package.paths else []
        if root_package.paths and name == files.root_name:
            return [root_package, *found]
        if any(module.paths for module in found):
            return sorted(found, key=lambda module: not module.paths)
        return found + self._elsewhere(name, [f for f in holders if f not in roots], importer, files)

    def _elsewhere(self, name: str, holders: list[str], importer: str, files: Files) -> list[Module]:
        """A sibling project of a monorepo, if only one has the name. Test fixtures often mimic outside packages."""
        eligible = [folder for folder in holders if self.is_test(importer) or not self.is_test(folder)]
        modules = [self.find_submodule(Module((), folder, is_guess=True), name, files) for folder in eligible]
        real = [module for module in modules if module and module.paths]
        return real if len(real) == 1 else [] if real else [module for module in modules if module]

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def is_exported(self, name: str, outline: Outline) -> bool:
        return not name.startswith("_") if outline.exports is None else name in outline.exports

    def is_private(self, member: str) -> bool:
        return member.startswith("__") and not member.endswith("__")

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith("__") and name.endswith("__")

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FILE.search(path)) or super().is_test(_INNER_TEST_PACKAGE.sub("/", path))


def _package(folder: str, files: Files) -> Module:
    return Module(_existing(f"{folder}__init__", files), folder)


def _existing(stem: str, files: Files) -> tuple[str, ...]:
    """A stub stands in only for a module with no source, such as a compiled one."""
    return next(((stem + extension,) for extension in Python.extensions if files.exists(stem + extension)), ())

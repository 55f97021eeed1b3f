"""Where a Python import leads. `sys.path` is guessed from the importer's place and from the manifests around it."""

import sys
from collections.abc import Callable, Iterable

from synapses_graph.languages.language import Files, Module, Outside, folders_around, nearness
from synapses_graph.languages.python.distributions import import_names, normalized

EXTENSIONS = (".py", ".pyi", ".pyw")
# Modules with names in library.pyi.
_LIBRARY_MODULES = frozenset(
    {"builtins", "collections", "collections.abc", "contextlib", "copy", "dataclasses", "itertools", "logging"}
    | {"functools", "queue", "typing", "typing_extensions", "weakref"}
)
_SOURCE_ROOTS = ("", "src/", "lib/")


def holders_of(path: str) -> list[tuple[str, str]]:
    """Each module and folder on the path, by its name, with the folder that holds it."""
    names = path.rpartition(".")[0].removesuffix("/__init__").split("/")
    return [(f"python:{name}", "".join(f"{n}/" for n in names[:depth])) for depth, name in enumerate(names)]


def find_module(specifier: str, importer: str, files: Files, is_test: Callable[[str], bool]) -> Module | Outside | None:
    dotted = specifier.lstrip(".")
    names = dotted.split(".") if dotted else []
    if dots := len(specifier) - len(dotted):
        folders = importer.split("/")  # Ends in an empty name, where the file's would be.
        if dots > len(folders):
            return None
        return _descend(_package("".join(f"{name}/" for name in folders[:-dots]), files), names, files)
    outside = Outside(specifier in _LIBRARY_MODULES)
    if names[0] in sys.stdlib_module_names:
        hiding = _hiding_the_standard_one(names[0], importer, files)
        return _descend(hiding, names[1:], files) if hiding else outside
    search = _Search(names, importer, files)
    tops = search.on_the_path()
    for top in tops:  # A namespace package can have a part in each of several roots.
        if module := _descend(top, names[1:], files):
            return module
    if any(top.paths for top in tops):
        return None
    if search.is_surely_installed:
        return outside
    # Test fixtures often mimic outside packages.
    others = search.elsewhere(lambda folder: is_test(importer) or not is_test(folder))
    if len(others) == 1 and search.installer is None:
        return others[0]
    # Where a module of ours may be meant, calls of it stay `possible`.
    return None if others or search.is_in_a_package_around() else outside


def find_submodule(module: Module, name: str, files: Files) -> Module | None:
    if module.folder is None or module.folder not in files.lookup(f"python:{name}"):
        return None
    package = _package(f"{module.folder}{name}/", files)
    if not package.paths and (paths := _existing(module.folder + name, files)):
        return Module(paths, None, module.is_guess)
    return Module(package.paths, package.folder, module.is_guess)


class _Search:
    """For the first name of one absolute import."""

    def __init__(self, names: list[str], importer: str, files: Files) -> None:
        self._names = names
        self._importer = importer
        self._files = files
        self._holders = files.lookup(f"python:{names[0]}")
        self._around = folders_around(importer)
        self.installer: str | None = None  # The project around the importer that gets this name from outside.
        self.is_surely_installed = False
        for folder in self._around if self._holders else ():
            if required := files.lookup(f"python imports {folder} {normalized(names[0])}"):
                self.installer = None if self._projects_named(required) else folder
                is_its_name = any(normalized(names[0]) in import_names(name) for name in required)
                self.is_surely_installed = is_its_name and self.installer is not None
                break

    def _projects_named(self, distributions: Iterable[str]) -> tuple[str, ...]:
        return tuple(home for name in distributions for home in self._files.lookup(f"python distribution {name}"))

    def on_the_path(self) -> list[Module]:
        """Try the folders around the importer, nearest first, each after the roots that it declares."""
        files, name = self._files, self._names[0]
        roots: list[str] = []
        for folder in self._around if self._holders else ():
            declared = [entry.partition(" ")[2] for entry in files.lookup(f"python roots {folder}")]
            own = [folder] if self._could_be_a_root(folder) else []
            roots += own + declared if folder == self._importer else declared + own
            if folder and folder == self.installer:
                break
        else:
            roots += filter(self._could_be_a_root, _SOURCE_ROOTS)
        found = [module for root in dict.fromkeys(roots) if (module := find_submodule(Module((), root), name, files))]
        if (root_package := _package("", files)).paths and name == files.root_name:
            return [root_package, *found]
        renamed = [_package(folder, files) for folder in files.lookup(f"python package {name}")]
        renamed.sort(key=lambda module: -nearness(self._importer, module.folder or ""))
        return sorted(found + (renamed if self.installer is None else []), key=lambda module: not module.paths)

    def elsewhere(self, is_eligible: Callable[[str], bool]) -> list[Module]:
        """Return the modules that sibling projects of a monorepo have by the whole name."""
        holders = [folder for folder in self._holders if is_eligible(folder) and self._could_be_a_root(folder)]
        if len(holders) > 1:
            required = (name for folder in self._around for name in self._files.lookup(f"python requires {folder}"))
            wanted = self._projects_named(required)
            holders = [folder for folder in holders if folder.startswith(wanted)] or holders
        found = [_descend(Module((), folder, is_guess=True), self._names, self._files) for folder in holders]
        modules = [module for module in found if module]
        return [module for module in modules if module.paths] or modules[:1]

    def is_in_a_package_around(self) -> bool:
        """A script in a package finds its neighbours by their bare names, and a module of that package does not."""
        return any(_descend(Module((), folder), self._names, self._files) for folder in self._around)

    def _could_be_a_root(self, folder: str) -> bool:
        return folder in self._holders and not (folder and _package(folder, self._files).paths)


def _hiding_the_standard_one(name: str, importer: str, files: Files) -> Module | None:
    """Only a module beside a script really does."""
    module = find_submodule(Module((), importer), name, files)
    is_hiding = module and module.paths and not (_package(importer, files).paths or _package("", files).paths)
    return module if is_hiding else None


def _descend(module: Module | None, names: list[str], files: Files) -> Module | None:
    for name in names:
        module = module and find_submodule(module, name, files)
    return module


def _package(folder: str, files: Files) -> Module:
    return Module(_existing(f"{folder}__init__", files), folder)


def _existing(stem: str, files: Files) -> tuple[str, ...]:
    """A stub stands in only for a module with no source, such as a compiled one."""
    return next(((stem + extension,) for extension in EXTENSIONS if files.exists(stem + extension)), ())

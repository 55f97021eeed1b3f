"""Resolve Python imports. `sys.path` is guessed from the importer's folder and from the manifests above it."""

import sys
from collections.abc import Callable, Iterable

from synapses_graph.languages.language import ExternalModule, Module, ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, path_proximity
from synapses_graph.languages.python.distributions import likely_import_names, normalize_pypi_name

FILE_EXTENSIONS = (".py", ".pyi", ".pyw")
_STUBBED_STDLIB_MODULES = frozenset(
    {"builtins", "collections", "collections.abc", "contextlib", "copy", "dataclasses", "itertools", "logging"}
    | {"functools", "queue", "typing", "typing_extensions", "weakref"}
)
_DEFAULT_SOURCE_ROOTS = ("", "src/", "lib/")


def module_lookup_entries(path: str) -> list[tuple[str, str]]:
    """Return a lookup entry for each module and folder on a path, from its name to its parent folder."""
    names = path.rpartition(".")[0].removesuffix("/__init__").split("/")
    return [(f"python:{name}", "".join(f"{n}/" for n in names[:depth])) for depth, name in enumerate(names)]


def find_module(
    specifier: str, importer: str, files: ProjectFiles, is_test: Callable[[str], bool]
) -> Module | ExternalModule | None:
    dotted = specifier.lstrip(".")
    names = dotted.split(".") if dotted else []
    if dots := len(specifier) - len(dotted):
        folders = importer.split("/")  # The last item is empty, in the place of the file's name.
        if dots > len(folders):
            return None
        return _find_nested_module(_package_at("".join(f"{name}/" for name in folders[:-dots]), files), names, files)
    external = ExternalModule(specifier in _STUBBED_STDLIB_MODULES)
    if names[0] in sys.stdlib_module_names:
        shadowing = _find_module_shadowing_stdlib(names[0], importer, files)
        return _find_nested_module(shadowing, names[1:], files) if shadowing else external
    search = _AbsoluteImportSearch(names, importer, files)
    top_modules = search.find_on_sys_path()
    for top in top_modules:  # A namespace package can be spread over several roots.
        if module := _find_nested_module(top, names[1:], files):
            return module
    if any(top.paths for top in top_modules):
        return None
    if search.is_external_dependency:
        return external
    # Test fixtures often mimic external packages, so only tests may resolve to them.
    guesses = search.find_in_sibling_projects(lambda folder: is_test(importer) or not is_test(folder))
    if len(guesses) == 1 and search.requiring_project is None:
        return guesses[0]
    # If a project module might be meant, leave the import unresolved so that its calls stay `possible`.
    return None if guesses or search.exists_in_enclosing_folder() else external


def find_submodule(module: Module, name: str, files: ProjectFiles) -> Module | None:
    if module.folder is None or module.folder not in files.lookup(f"python:{name}"):
        return None
    package = _package_at(f"{module.folder}{name}/", files)
    if not package.paths and (paths := _existing_module_file(module.folder + name, files)):
        return Module(paths, None, module.is_guess)
    return Module(package.paths, package.folder, module.is_guess)


class _AbsoluteImportSearch:
    def __init__(self, names: list[str], importer: str, files: ProjectFiles) -> None:
        self._segments = names
        self._importer_folder = importer
        self._files = files
        self._folders_with_name = files.lookup(f"python:{names[0]}")
        self._enclosing_folders = folder_and_ancestors(importer)
        self.requiring_project: str | None = None  # The project in this folder has the name as a dependency.
        self.is_external_dependency = False
        for folder in self._enclosing_folders if self._folders_with_name else ():
            if required := files.lookup(f"python imports {folder} {normalize_pypi_name(names[0])}"):
                self.requiring_project = None if self._project_folders_of(required) else folder
                is_import_name = any(normalize_pypi_name(names[0]) in likely_import_names(name) for name in required)
                self.is_external_dependency = is_import_name and self.requiring_project is not None
                break

    def _project_folders_of(self, distributions: Iterable[str]) -> tuple[str, ...]:
        return tuple(folder for name in distributions for folder in self._files.lookup(f"python distribution {name}"))

    def find_on_sys_path(self) -> list[Module]:
        """Try the folders around the importer, nearest first, together with the source roots that each declares."""
        files, name = self._files, self._segments[0]
        roots: list[str] = []
        for folder in self._enclosing_folders if self._folders_with_name else ():
            declared = [entry.partition(" ")[2] for entry in files.lookup(f"python roots {folder}")]
            own = [folder] if self._could_be_root(folder) else []
            roots += own + declared if folder == self._importer_folder else declared + own
            if folder and folder == self.requiring_project:
                break
        else:
            roots += filter(self._could_be_root, _DEFAULT_SOURCE_ROOTS)
        modules = [module for root in dict.fromkeys(roots) if (module := find_submodule(Module((), root), name, files))]
        if (root_package := _package_at("", files)).paths and name == files.root_name:
            return [root_package, *modules]
        renamed = [_package_at(folder, files) for folder in files.lookup(f"python package {name}")]
        renamed.sort(key=lambda module: -path_proximity(self._importer_folder, module.folder or ""))
        modules += renamed if self.requiring_project is None else []
        return sorted(modules, key=lambda module: not module.paths)

    def find_in_sibling_projects(self, is_eligible: Callable[[str], bool]) -> list[Module]:
        """Return the modules that have the whole dotted name in other projects of a monorepo."""
        roots = [folder for folder in self._folders_with_name if is_eligible(folder) and self._could_be_root(folder)]
        if len(roots) > 1:
            required = (name for f in self._enclosing_folders for name in self._files.lookup(f"python requires {f}"))
            projects = self._project_folders_of(required)
            roots = [folder for folder in roots if folder.startswith(projects)] or roots
        matches = [_find_nested_module(Module((), root, is_guess=True), self._segments, self._files) for root in roots]
        modules = [module for module in matches if module]
        return [module for module in modules if module.paths] or modules[:1]

    def exists_in_enclosing_folder(self) -> bool:
        """A script inside a package can import its siblings by bare name, although a module of the package cannot."""
        return any(_find_nested_module(Module((), f), self._segments, self._files) for f in self._enclosing_folders)

    def _could_be_root(self, folder: str) -> bool:
        return folder in self._folders_with_name and not (folder and _package_at(folder, self._files).paths)


def _find_module_shadowing_stdlib(name: str, importer: str, files: ProjectFiles) -> Module | None:
    """A project module shadows the standard library only for a script in the same folder, outside any package."""
    module = find_submodule(Module((), importer), name, files)
    shadows = module and module.paths and not (_package_at(importer, files).paths or _package_at("", files).paths)
    return module if shadows else None


def _find_nested_module(module: Module | None, names: list[str], files: ProjectFiles) -> Module | None:
    for name in names:
        module = find_submodule(module, name, files) if module else None
    return module


def _package_at(folder: str, files: ProjectFiles) -> Module:
    return Module(_existing_module_file(f"{folder}__init__", files), folder)


def _existing_module_file(stem: str, files: ProjectFiles) -> tuple[str, ...]:
    """A `.pyi` stub is used only for a module that has no source, such as a compiled one."""
    for extension in FILE_EXTENSIONS:
        if files.exists(path := stem + extension):
            return (path,)
    return ()

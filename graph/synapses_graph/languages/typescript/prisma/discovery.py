"""Find the schema that a Prisma client is generated from. An import of the client leads to the schema's files."""

from synapses_graph.languages.language import Module, ProjectFiles
from synapses_graph.languages.paths import folder_of, path_proximity
from synapses_graph.languages.typescript.packages import nearest_package_folder, reachable_packages

SCHEMA_SPECIFIER = "prisma:"  # It stands for the nearest schema where the source has no import of the client.
ALTERNATIVE_PREFIX = "prisma:after:"  # With a schema's path, it stands for the next schema of the same client.
CLIENT_PACKAGES = frozenset(
    {".prisma/client", "@prisma/client"}
    | {f"@prisma/client/{runtime}" for runtime in ("edge", "wasm", "index", "default")}
)
FILES_KEY = "prisma files"
GENERATORS_KEY = "prisma generators"  # Each value is a schema's path, a newline, and the client's folder if it is set.
_CLIENT_FILES = tuple(f"{name}.ts" for name in ("index", "client", "browser", "edge", "enums", "models"))


def nearest_schema(importer: str, files: ProjectFiles) -> Module | None:
    return _nearest(_roots(files), importer, files)


def guessed_schema(importer: str, files: ProjectFiles) -> Module | None:
    """Without an import of the client, only a package that has the schema, or depends on it or on Prisma, uses it."""
    roots = _roots(files)
    package = nearest_package_folder(importer, files) if roots else None
    if package is None:
        return _nearest(roots, importer, files)
    owners = {root: nearest_package_folder(folder_of(root), files) for root in roots}
    if own := [root for root in roots if owners[root] == package]:
        return _nearest(own, importer, files)
    reachable = reachable_packages(package, files)
    has_prisma = any(name in ("prisma", "@prisma/client") for names in reachable.values() for name in names)
    related = [root for root in roots if owners[root] in reachable]
    return _nearest(related or (roots if has_prisma else []), importer, files)


def _nearest(roots: list[str], importer: str, files: ProjectFiles) -> Module | None:
    return _schema_at(max(roots, key=lambda root: path_proximity(root, importer)), files) if roots else None


def next_alternative(root: str, files: ProjectFiles) -> Module | None:
    """A project may have a schema for each database. They lie side by side, and are generated to the same place."""
    generators, parent = _generators(files), folder_of(folder_of(root).rstrip("/"))
    outputs = {output for path, output in generators if path == root}
    roots = _roots(files)
    for other in roots[roots.index(root) + 1 :] if root in roots else ():
        folders = {folder_of(root), folder_of(other)}
        are_siblings = folder_of(folder_of(other).rstrip("/")) == parent and "" not in folders
        is_beside = len(folders) == 1 or (are_siblings and not any(files.exists(f"{f}package.json") for f in folders))
        if is_beside and outputs == {output for path, output in generators if path == other}:
            schema = _schema_at(other, files)
            return schema if len(schema.paths) == len(_schema_at(root, files).paths) == 1 else None
    return None


def _generators(files: ProjectFiles) -> list[tuple[str, str]]:
    """Return each schema's path and its client's folder. Of several alternatives, PostgreSQL's comes first."""
    entries = (entry.partition("\n") for entry in files.lookup(GENERATORS_KEY))
    return sorted(((root, output) for root, _, output in entries), key=lambda pair: ("postgres" not in pair[0], pair))


def _roots(files: ProjectFiles) -> list[str]:
    return list(dict.fromkeys(root for root, _ in _generators(files)))


def _schema_at(root: str, files: ProjectFiles) -> Module:
    roots, folder = _roots(files), folder_of(root)
    return Module((root, *(path for path in files.lookup(FILES_KEY) if path.startswith(folder) and path not in roots)))


class WithGeneratedClients:
    """The project's files, and those that Prisma would generate, which git usually ignores."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self.root_by_output = {f"{output}/": root for root, output in reversed(_generators(files)) if output}

    @property
    def root_name(self) -> str:
        return self._files.root_name

    def exists(self, path: str) -> bool:
        folder = folder_of(path)
        return (folder in self.root_by_output and path[len(folder) :] in _CLIENT_FILES) or self._files.exists(path)

    def lookup(self, key: str) -> tuple[str, ...]:
        return self._files.lookup(key)

    def schema_of(self, module: Module) -> Module | None:
        """Return the schema that a module is generated from. A client that is committed is only a copy of it."""
        root = self.root_by_output.get(folder_of(module.paths[0])) if module.paths else None
        return None if root is None else _schema_at(root, self._files)

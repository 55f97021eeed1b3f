"""Find the schema that a Prisma client is generated from. An import of the client leads to the schema's files."""

from synapses_graph.languages.language import Module, ProjectFiles
from synapses_graph.languages.paths import folder_of, path_proximity

SCHEMA_SPECIFIER = "prisma:"  # It stands for the nearest schema where the source has no import of the client.
CLIENT_PACKAGES = frozenset(
    {SCHEMA_SPECIFIER, ".prisma/client", "@prisma/client"}
    | {f"@prisma/client/{runtime}" for runtime in ("edge", "wasm", "index", "default")}
)
FILES_KEY = "prisma files"
GENERATORS_KEY = "prisma generators"  # Each value is a schema's path, a newline, and the client's folder if it is set.
_CLIENT_FILES = tuple(f"{name}.ts" for name in ("index", "client", "browser", "edge", "enums", "models"))


def nearest_schema(importer: str, files: ProjectFiles) -> Module | None:
    """Where one project has a schema for each database, PostgreSQL's stands for all."""
    roots = _roots(files)
    if not roots:
        return None
    return _schema_at(max(roots, key=lambda root: (path_proximity(root, importer), "postgres" in root)), files)


def _roots(files: ProjectFiles) -> list[str]:
    return list(dict.fromkeys(entry.partition("\n")[0] for entry in files.lookup(GENERATORS_KEY)))


def _schema_at(root: str, files: ProjectFiles) -> Module:
    roots, folder = _roots(files), folder_of(root)
    return Module((root, *(path for path in files.lookup(FILES_KEY) if path.startswith(folder) and path not in roots)))


class WithGeneratedClients:
    """The project's files, and those that Prisma would generate, which git usually ignores."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        entries = (entry.partition("\n") for entry in files.lookup(GENERATORS_KEY))
        self.root_by_output = {f"{output}/": root for root, _, output in entries if output}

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

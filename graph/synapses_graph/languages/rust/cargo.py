"""Which crate a name means in a package, by the `Cargo.toml` of the package and of its workspace."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from synapses_graph.languages.language import Files, folder_of, folders_around, joined, nearness

_CRATES_IO = "crates-io"
_DEPENDENCY_TABLES = (
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
)


class Dependency(Struct, omit_defaults=True):
    name: str
    package: str = ""  # If it is renamed.
    folder: str | None = None
    source: str = _CRATES_IO  # A registry's name or a repository's address.
    is_git: bool = False
    is_inherited: bool = False


class Manifest(Struct, omit_defaults=True):
    folder: str
    package: str = ""
    library: str = ""  # Its name in code.
    root: str = ""  # The library's first file.
    dependencies: list[Dependency] = []
    workspace: str | None = None  # The folder of its workspace, if it has or names one.
    excluded: list[str] = []
    shared: list[Dependency] = []  # Those that members can inherit.
    patches: dict[str, list[Dependency]] = {}  # By source. Under the empty string, for any.


class Crate(Struct):
    root: str
    is_doubtful: bool = False


def read(path: str, text: str) -> list[tuple[str, str]]:
    import tomllib

    tables, folder = tomllib.loads(text), folder_of(path)
    package, library, workspace = (_table(tables, key) for key in ("package", "lib", "workspace"))
    manifest = Manifest(folder, str(package.get("name", "")))
    manifest.library = _in_code(str(library.get("name", manifest.package)))
    manifest.root = joined(folder, str(library.get("path", "src/lib.rs")))
    for holder in (tables, *_table(tables, "target").values()):
        manifest.dependencies += [d for key in _DEPENDENCY_TABLES for d in _dependencies(_table(holder, key), folder)]
    if "workspace" in tables or "workspace" in package:
        manifest.workspace = _folder(folder, package.get("workspace", "."))
    excluded = workspace.get("exclude")
    manifest.excluded = [_folder(folder, entry) for entry in excluded] if isinstance(excluded, list) else []
    manifest.shared = list(_dependencies(_table(workspace, "dependencies"), folder))
    patches = {_source(source): _table(tables["patch"], source) for source in _table(tables, "patch")}
    # A key of `[replace]` is `name:version` or `name@version`, perhaps after an address and `#`.
    replaced = _table(tables, "replace").items()
    patches[""] = {key.rpartition("#")[2].replace("@", ":").partition(":")[0]: entry for key, entry in replaced}
    manifest.patches = {source: list(_dependencies(table, folder)) for source, table in patches.items()}
    found = [(f"cargo {folder}", msgspec.json.encode(manifest).decode())]
    binaries = tables.get("bin")
    for target in (library, *(binaries if isinstance(binaries, list) else ())):
        if isinstance(target, dict) and "path" in target:
            found.append((f"crate root {joined(folder, str(target['path']))}", ""))
    return found + ([(f"crate {manifest.library}", folder)] if manifest.library else [])


def _table(holder: Any, key: str) -> dict[str, Any]:
    return table if isinstance(holder, dict) and isinstance(table := holder.get(key), dict) else {}


def _dependencies(table: dict[str, Any], folder: str) -> Iterator[Dependency]:
    for name in table:
        entry = _table(table, name)
        yield Dependency(
            name,
            str(entry.get("package", "")),
            _folder(folder, entry["path"]) if "path" in entry else None,
            _source(str(entry.get("git") or entry.get("registry") or _CRATES_IO)),
            is_git="git" in entry,
            is_inherited=entry.get("workspace") is True,
        )


def _folder(base: str, relative: object) -> str:
    return f"{path}/" if (path := joined(base, str(relative).replace("\\", "/"))) else ""


def _source(written: str) -> str:
    """An address is kept without its scheme and user, which do not tell repositories apart."""
    return written.rpartition("://")[2].rpartition("@")[2].rstrip("/").removesuffix(".git").lower()


def _in_code(name: str) -> str:
    return name.replace("-", "_")


def find_crate(name: str, importer: str, files: Files) -> Crate | None:
    """Return None for a crate from outside."""
    namesakes = [m for folder in files.lookup(f"crate {name}") if (m := _library(folder, files))]
    namesakes.sort(key=lambda manifest: -nearness(importer, manifest.root))
    own = next((m for folder in folders_around(importer) if (m := _manifest(folder, files)) and m.package), None)
    if own is None:
        return Crate(namesakes[0].root) if namesakes else None
    workspace = _workspace(own, files)
    inherited = {dependency.name: dependency for dependency in workspace.shared}
    dependencies = [inherited.get(d.name, d) if d.is_inherited else d for d in own.dependencies]
    wanted = {name, *(_in_code(manifest.package) for manifest in namesakes)}
    published = []
    for dependency in (d for d in dependencies if _in_code(d.name) in wanted):
        target = _local(dependency, workspace, files)
        if target and name == (_in_code(dependency.name) if dependency.package else target.library):
            return Crate(target.root)
        if target is None and (_in_code(dependency.name) == name or not dependency.package):
            published.append(dependency)
    if not published and own.library == name and files.exists(own.root):
        return Crate(own.root)
    if not published:  # The file may be built by another package, or its dependency is yet to be added.
        return Crate(namesakes[0].root, is_doubtful=True) if namesakes else None
    return _published_from_here(published[0], workspace, files)


def _published_from_here(dependency: Dependency, workspace: Manifest, files: Files) -> Crate | None:
    """A dependency may be a released version of a crate of this workspace, or a commit of this repository."""
    for folder in files.lookup(f"crate {_in_code(dependency.package or dependency.name)}"):
        if (crate := _library(folder, files)) and (
            dependency.is_git or dependency.is_inherited or _workspace(crate, files).folder == workspace.folder
        ):
            return Crate(crate.root, is_doubtful=True)
    return None


def _local(dependency: Dependency, workspace: Manifest, files: Files) -> Manifest | None:
    if dependency.folder is not None:
        return _library(dependency.folder, files)
    package = dependency.package or dependency.name
    for patch in (*workspace.patches.get(dependency.source, ()), *workspace.patches.get("", ())):
        if (patch.package or patch.name) == package:
            return None if patch.folder is None else _library(patch.folder, files)
    return _library(f"{workspace.folder}vendor/{package}/", files)


def _workspace(package: Manifest, files: Files) -> Manifest:
    """A package that is in none is its own."""
    if package.workspace is not None:
        return _manifest(package.workspace, files) or package
    for folder in folders_around(package.folder)[1:]:
        above = _manifest(folder, files)
        if above and above.workspace == folder and not package.folder.startswith(tuple(above.excluded)):
            return above
    return package


def _manifest(folder: str, files: Files) -> Manifest | None:
    return next((msgspec.json.decode(stored, type=Manifest) for stored in files.lookup(f"cargo {folder}")), None)


def _library(folder: str, files: Files) -> Manifest | None:
    manifest = _manifest(folder, files)
    return manifest if manifest and manifest.library and files.exists(manifest.root) else None

"""Find the crate that a name refers to, from the `Cargo.toml` of the importing package and of its workspace."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path, path_proximity

_CRATES_IO = "crates-io"
_DEPENDENCY_TABLES = ("dependencies", *(f"{kind}{dash}dependencies" for dash in "-_" for kind in ("dev", "build")))


class CargoDependency(Struct, omit_defaults=True):
    name: str
    package: str = ""  # This is the package's real name, if the dependency renames it.
    folder: str | None = None
    source: str = _CRATES_IO  # This is a registry's name or a git repository's address.
    is_git: bool = False
    is_inherited: bool = False


class CargoManifest(Struct, omit_defaults=True):
    folder: str
    package: str = ""
    library: str = ""  # This is the library's name as code spells it.
    root: str = ""  # This is the path of the library's root file.
    dependencies: list[CargoDependency] = []
    workspace: str | None = None  # This is the workspace's folder, if the manifest defines or names one.
    excluded: list[str] = []
    workspace_dependencies: list[CargoDependency] = msgspec.field(default_factory=list, name="shared")
    patches: dict[str, list[CargoDependency]] = {}  # The key is the patched source, or empty for any source.


class ResolvedCrate(Struct):
    root_path: str
    is_ambiguous: bool = False


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    import tomllib

    tables, folder = tomllib.loads(text), folder_of(path)
    package, library, workspace = (_subtable(tables, key) for key in ("package", "lib", "workspace"))
    manifest = CargoManifest(folder, str(package.get("name", "")))
    manifest.library = _crate_identifier(str(library.get("name", manifest.package)))
    manifest.root = join_path(folder, str(library.get("path", "src/lib.rs")))
    for section in (tables, *_subtable(tables, "target").values()):
        for key in _DEPENDENCY_TABLES:
            manifest.dependencies += _read_dependencies(_subtable(section, key), folder)
    if "workspace" in tables or "workspace" in package:
        manifest.workspace = _join_folder(folder, package.get("workspace", "."))
    excluded = workspace.get("exclude")
    manifest.excluded = [_join_folder(folder, entry) for entry in excluded] if isinstance(excluded, list) else []
    manifest.workspace_dependencies = list(_read_dependencies(_subtable(workspace, "dependencies"), folder))
    patches = {_normalize_url(source): _subtable(tables["patch"], source) for source in _subtable(tables, "patch")}
    # A key of `[replace]` is `name:version` or `name@version`, perhaps after an address and `#`.
    replaced = _subtable(tables, "replace").items()
    patches[""] = {key.rpartition("#")[2].replace("@", ":").partition(":")[0]: entry for key, entry in replaced}
    manifest.patches = {source: list(_read_dependencies(table, folder)) for source, table in patches.items()}
    entries = [(f"cargo {folder}", msgspec.json.encode(manifest).decode())]
    binaries = tables.get("bin")
    for target in (library, *(binaries if isinstance(binaries, list) else ())):
        if isinstance(target, dict) and "path" in target:
            entries.append((f"crate root {join_path(folder, str(target['path']))}", ""))
    return entries + ([(f"crate {manifest.library}", folder)] if manifest.library else [])


def _subtable(parent: Any, key: str) -> dict[str, Any]:
    return table if isinstance(parent, dict) and isinstance(table := parent.get(key), dict) else {}


def _read_dependencies(table: dict[str, Any], folder: str) -> Iterator[CargoDependency]:
    for name in table:
        entry = _subtable(table, name)
        package, is_inherited = str(entry.get("package", "")), entry.get("workspace") is True
        path = _join_folder(folder, entry["path"]) if "path" in entry else None
        source = _normalize_url(str(entry.get("git") or entry.get("registry") or _CRATES_IO))
        yield CargoDependency(name, package, path, source, is_git="git" in entry, is_inherited=is_inherited)


def _join_folder(base: str, relative: object) -> str:
    return f"{path}/" if (path := join_path(base, str(relative).replace("\\", "/"))) else ""


def _normalize_url(source: str) -> str:
    """Drop the scheme and user from an address, because they do not tell repositories apart."""
    return source.rpartition("://")[2].rpartition("@")[2].rstrip("/").removesuffix(".git").lower()


def _crate_identifier(name: str) -> str:
    return name.replace("-", "_")


def depends_on(package: str, path: str, files: ProjectFiles) -> bool:
    """Return whether the package that a file belongs to has this dependency."""
    own = _own_manifest(path, files)
    return own is not None and any(package in (d.name, d.package) for d in own.dependencies)


def _own_manifest(path: str, files: ProjectFiles) -> CargoManifest | None:
    enclosing = (_load_manifest(folder, files) for folder in folder_and_ancestors(path))
    return next((manifest for manifest in enclosing if manifest and manifest.package), None)


def find_crate(name: str, importer: str, files: ProjectFiles) -> ResolvedCrate | None:
    same_named = [m for folder in files.lookup(f"crate {name}") if (m := _load_manifest_if_library(folder, files))]
    same_named.sort(key=lambda manifest: -path_proximity(importer, manifest.root))
    own = _own_manifest(importer, files)
    if own is None:
        return ResolvedCrate(same_named[0].root) if same_named else None
    workspace = _find_workspace(own, files)
    inherited = {dependency.name: dependency for dependency in workspace.workspace_dependencies}
    dependencies = [inherited.get(d.name, d) if d.is_inherited else d for d in own.dependencies]
    names = {name, *(_crate_identifier(manifest.package) for manifest in same_named)}
    external = []
    for dependency in (d for d in dependencies if _crate_identifier(d.name) in names):
        target = _find_local_crate(dependency, workspace, files)
        if target and name == (_crate_identifier(dependency.name) if dependency.package else target.library):
            return ResolvedCrate(target.root)
        if target is None and (_crate_identifier(dependency.name) == name or not dependency.package):
            external.append(dependency)
    if not external and own.library == name and files.exists(own.root):
        return ResolvedCrate(own.root)
    if not external:  # Another package may build the file, or the dependency may not have been added yet.
        return ResolvedCrate(same_named[0].root, is_ambiguous=True) if same_named else None
    return _find_released_crate(external[0], workspace, files)


def _find_released_crate(
    dependency: CargoDependency, workspace: CargoManifest, files: ProjectFiles
) -> ResolvedCrate | None:
    """A dependency may be a released version of a crate of this workspace, or a commit of this repository."""
    for folder in files.lookup(f"crate {_crate_identifier(dependency.package or dependency.name)}"):
        crate, any_workspace = _load_manifest_if_library(folder, files), dependency.is_git or dependency.is_inherited
        if crate and (any_workspace or _find_workspace(crate, files).folder == workspace.folder):
            return ResolvedCrate(crate.root, is_ambiguous=True)
    return None


def _find_local_crate(
    dependency: CargoDependency, workspace: CargoManifest, files: ProjectFiles
) -> CargoManifest | None:
    if dependency.folder is not None:
        return _load_manifest_if_library(dependency.folder, files)
    package = dependency.package or dependency.name
    for patch in (*workspace.patches.get(dependency.source, ()), *workspace.patches.get("", ())):
        if (patch.package or patch.name) == package:
            return None if patch.folder is None else _load_manifest_if_library(patch.folder, files)
    return _load_manifest_if_library(f"{workspace.folder}vendor/{package}/", files)


def _find_workspace(package: CargoManifest, files: ProjectFiles) -> CargoManifest:
    """A package that is in no workspace counts as its own workspace."""
    if package.workspace is not None:
        return _load_manifest(package.workspace, files) or package
    for folder in folder_and_ancestors(package.folder)[1:]:
        above = _load_manifest(folder, files)
        if above and above.workspace == folder and not package.folder.startswith(tuple(above.excluded)):
            return above
    return package


def _load_manifest(folder: str, files: ProjectFiles) -> CargoManifest | None:
    return next((msgspec.json.decode(stored, type=CargoManifest) for stored in files.lookup(f"cargo {folder}")), None)


def _load_manifest_if_library(folder: str, files: ProjectFiles) -> CargoManifest | None:
    manifest = _load_manifest(folder, files)
    return manifest if manifest and manifest.library and files.exists(manifest.root) else None

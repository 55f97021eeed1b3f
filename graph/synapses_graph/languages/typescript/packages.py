"""Decide whether a bare import refers to a package in the repository, or to one that is installed from elsewhere."""

import re
from fnmatch import fnmatchcase

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, join_path, path_proximity
from synapses_graph.languages.typescript.manifests import manifest_at, map_specifier
from synapses_graph.model import Json

_NODE_BUILTINS_TEXT = """
    assert async_hooks buffer child_process cluster console crypto dgram diagnostics_channel dns events
    fs http http2 https inspector module net os path perf_hooks process querystring readline repl stream
    string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib
"""
_NODE_BUILTINS = frozenset(_NODE_BUILTINS_TEXT.split())
_PATH_DEPENDENCY = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?/.*)")
_WORKSPACE_ALIAS = re.compile(r"workspace:(@?[^@]+)@")
_REMOTE_DEPENDENCY = re.compile(r"(?!workspace:|catalog:).*[:/]")  # It matches `npm:other@1`, a URL or `owner/repo`.
_SINGLE_MAJOR_RANGE = re.compile(r"[~^=]?(\d+)(?:\.[\dx*]+)*")


def split_specifier(specifier: str) -> tuple[str, str]:
    """Split a bare specifier into the package's name and the path inside the package."""
    names, count = specifier.split("/"), 2 if specifier.startswith("@") else 1
    return "/".join(names[:count]), "/".join(names[count:])


def nearest_package_folder(folder: str, files: ProjectFiles) -> str | None:
    return next((f for f in folder_and_ancestors(folder) if manifest_at(f"{f}package.json", files) is not None), None)


def _find_dependency_declaration(name: str, importer: str, files: ProjectFiles) -> tuple[str, str] | None:
    """Return the folder of the nearest package.json that depends on the package, and the version range it asks for."""
    folders = folder_and_ancestors(importer)
    return next(((f, version) for f in folders for version in files.lookup(f"npm dependency {f} {name}")), None)


def is_external_package(name: str, importer: str, files: ProjectFiles) -> bool:
    if name in _NODE_BUILTINS or ":" in name:
        return True
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    is_declared = _find_dependency_declaration(name, importer, files) or _find_dependency_declaration(
        types, importer, files
    )
    return bool(is_declared) and not files.lookup(f"npm {name}") and find_local_package(name, importer, files) is None


def find_local_package(name: str, importer: str, files: ProjectFiles) -> str | None:
    """Return the package's folder in the repository, unless the importer installs another package of that name."""
    dependent, version = _find_dependency_declaration(name, importer, files) or ("", "*")
    if path := _PATH_DEPENDENCY.fullmatch(version):
        folder = f"{join_path(dependent, path[1] or path[2] or '')}/".removeprefix("/")
        return folder if manifest_at(f"{folder}package.json", files) is not None else None
    renamed = _WORKSPACE_ALIAS.match(version)
    folders = list(files.lookup(f"npm {renamed[1] if renamed else name}"))
    members = [folder for folder in folders if _is_in_the_same_workspace(folder, importer, files)]
    if version != "*" and not version.startswith("workspace:"):
        enclosing = [folder for folder in folders if importer.startswith(folder)]
        candidates = [] if _REMOTE_DEPENDENCY.match(version) else members + enclosing
        members = folders = [folder for folder in candidates if _satisfies_major_version(folder, version, files)]
    return max(members or folders, key=lambda folder: path_proximity(importer, folder), default=None)


def reachable_packages(folder: str, files: ProjectFiles) -> dict[str, list[str]]:
    """Map a package's folder, and that of each local package which it needs at any depth, to its dependencies."""
    reached: dict[str, list[str]] = {}
    pending = [folder]
    while pending:
        if (current := pending.pop()) not in reached:
            reached[current] = " ".join(files.lookup(f"npm dependencies {current}")).split()
            local = (find_local_package(name, current, files) for name in reached[current])
            pending += (package for package in local if package is not None)
    return reached


def export_targets(package: Json, subpath: str) -> list[str]:
    exports = package.get("exports")
    is_by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    return map_specifier(f"./{subpath}" if subpath else ".", exports if is_by_subpath else {".": exports})


def _satisfies_major_version(folder: str, version_range: str, files: ProjectFiles) -> bool:
    major = _SINGLE_MAJOR_RANGE.fullmatch(version_range)
    return major is None or not {major[1], ""}.isdisjoint(files.lookup(f"npm version {folder}"))


def _is_in_the_same_workspace(folder: str, importer: str, files: ProjectFiles) -> bool:
    for root in folder_and_ancestors(folder):
        patterns = files.lookup(f"npm workspaces {root}") if importer.startswith(root) else ()
        relative = folder.removeprefix(root).rstrip("/")
        matching = [p for p in patterns if _matches_workspace_glob(relative, join_path("", p.removeprefix("!")))]
        if matching and not any(pattern.startswith("!") for pattern in matching):
            return True
    return False


def _matches_workspace_glob(path: str, pattern: str) -> bool:
    return fnmatchcase(path, pattern) and ("**" in pattern or path.count("/") == pattern.count("/"))

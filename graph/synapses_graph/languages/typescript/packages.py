"""Which package a bare import means: one in the repository, or one that is installed from elsewhere."""

import re
from fnmatch import fnmatchcase

from synapses_graph.languages.language import Files, folders_around, joined, nearness
from synapses_graph.languages.typescript.manifests import manifest_at, mapped
from synapses_graph.model import Json

_NODE_MODULE_NAMES = """
    assert async_hooks buffer child_process cluster console crypto dgram diagnostics_channel dns events
    fs http http2 https inspector module net os path perf_hooks process querystring readline repl stream
    string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib
"""
_NODE_MODULES = frozenset(_NODE_MODULE_NAMES.split())
_BY_PATH = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?/.*)")
_RENAMED_IN_WORKSPACE = re.compile(r"workspace:(@?[^@]+)@")
_FROM_ELSEWHERE = re.compile(r"(?!workspace:|catalog:).*[:/]")  # `npm:other@1`, a URL, or `owner/repository`.
_ONE_MAJOR_VERSION = re.compile(r"[~^=]?(\d+)(?:\.[\dx*]+)*")


def split_package(specifier: str) -> tuple[str, str]:
    """Return the package's name, and the path inside."""
    names, count = specifier.split("/"), 2 if specifier.startswith("@") else 1
    return "/".join(names[:count]), "/".join(names[count:])


def is_of_the_runtime(name: str) -> bool:
    return name in _NODE_MODULES or ":" in name


def nearest_package(folder: str, files: Files) -> str | None:
    return next((f for f in folders_around(folder) if manifest_at(f"{f}package.json", files) is not None), None)


def declared(name: str, importer: str, files: Files) -> tuple[str, str] | None:
    """Return the folder of the nearest package.json that depends on this package, and the version that it wants."""
    for folder in folders_around(importer):
        for wanted in files.lookup(f"npm dependency {folder} {name}"):
            return folder, wanted
    return None


def is_installed(name: str, importer: str, files: Files) -> bool:
    """Whether the name is known to mean something that is not in the repository."""
    if is_of_the_runtime(name):
        return True
    types = "@types/" + name.removeprefix("@").replace("/", "__")
    is_declared = declared(name, importer, files) or declared(types, importer, files)
    return bool(is_declared) and not files.lookup(f"npm {name}") and package_folder(name, importer, files) is None


def package_folder(name: str, importer: str, files: Files) -> str | None:
    """A package in the repository is not the one that another app installs under the same name."""
    holder, wanted = declared(name, importer, files) or ("", "*")
    if path := _BY_PATH.fullmatch(wanted):
        folder = f"{joined(holder, path[1] or path[2] or '')}/".removeprefix("/")
        return folder if manifest_at(f"{folder}package.json", files) is not None else None
    renamed = _RENAMED_IN_WORKSPACE.match(wanted)
    folders = files.lookup(f"npm {renamed[1] if renamed else name}")
    members = [folder for folder in folders if _is_in_the_same_workspace(folder, importer, files)]
    if wanted != "*" and not wanted.startswith("workspace:"):
        around = [folder for folder in folders if importer.startswith(folder)]
        candidates = [] if _FROM_ELSEWHERE.match(wanted) else members + around
        folders = tuple(members := [folder for folder in candidates if _has_version(folder, wanted, files)])
    return max(members or folders, key=lambda folder: nearness(importer, folder), default=None)


def exported(package: Json, inner: str) -> list[str]:
    exports = package.get("exports")
    is_by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    return mapped(f"./{inner}" if inner else ".", exports if is_by_subpath else {".": exports})


def _has_version(folder: str, wanted: str, files: Files) -> bool:
    major = _ONE_MAJOR_VERSION.fullmatch(wanted)
    return major is None or not {major[1], ""}.isdisjoint(files.lookup(f"npm version {folder}"))


def _is_in_the_same_workspace(folder: str, importer: str, files: Files) -> bool:
    for root in folders_around(folder):
        patterns = files.lookup(f"npm workspaces {root}") if importer.startswith(root) else ()
        inner = folder.removeprefix(root).rstrip("/")
        matching = [p for p in patterns if _matches(inner, joined("", p.removeprefix("!")))]
        if matching and not any(pattern.startswith("!") for pattern in matching):
            return True
    return False


def _matches(path: str, pattern: str) -> bool:
    return fnmatchcase(path, pattern) and ("**" in pattern or path.count("/") == pattern.count("/"))

"""Read `composer.json`. It chooses between classes of one full name: by the package that uses them, and by PSR-4."""

import json
from typing import Any

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    manifest, folder = json.loads(text), folder_of(path)
    entries = [(f"composer project {folder}", path)]
    if isinstance(manifest, dict) and isinstance(name := manifest.get("name"), str):
        entries.append((f"composer package {name.lower()}", folder))
    for suffix in ("", "-dev"):
        entries += [(f"composer requires {folder}", name.lower()) for name in _object(manifest, f"require{suffix}")]
        for standard in ("psr-4", "psr-0"):
            for prefix, roots in _object(_object(manifest, f"autoload{suffix}"), standard).items():
                package = prefix.strip("\\").replace("\\", ".")
                below = package.replace(".", "/") if standard == "psr-0" else ""
                for root in roots if isinstance(roots, list) else [roots]:
                    entries.append((f"composer autoload {package}", join_path(folder, f"./{root}/{below}")))
    return entries


def _object(parent: Any, key: str) -> dict[str, Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, dict) else {}


def nearest_package(folder: str, files: ProjectFiles) -> str | None:
    return next((above for above in folder_and_ancestors(folder) if files.lookup(f"composer project {above}")), None)


def required_packages(folder: str, files: ProjectFiles) -> frozenset[str]:
    """Return a package's folder, and those of the project's packages that it requires, directly or not."""
    folders = [folder]
    for current in folders:
        for name in files.lookup(f"composer requires {current}"):
            folders += [found for found in files.lookup(f"composer package {name}") if found not in folders]
    return frozenset(folders)


def is_autoloaded(path: str, package: str, name: str, files: ProjectFiles) -> bool:
    parts = [*package.split("."), name] if package else [name]
    return any(
        path == f"{root}/{'/'.join(parts[length:])}.php".lstrip("/")
        for length in range(len(parts))
        for root in files.lookup(f"composer autoload {'.'.join(parts[:length])}")
    )

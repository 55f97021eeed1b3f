"""Read package.json, tsconfig.json and their like, and get back what they say when an import is resolved."""

import json
from functools import lru_cache
from typing import Any

from synapses_graph.languages.language import Files, folder_of
from synapses_graph.model import Json

ENTRY_FIELDS = ("source", "module", "main", "types", "typings")
_DEPENDENCY_FIELDS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_COMPILER_OPTIONS = ("paths", "baseUrl", "rootDirs", "rootDir", "outDir")


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    """Keep only what resolution reads, so that other edits relink nothing."""
    folder, name, written = folder_of(path), path.rpartition("/")[2], _parsed(path, text)
    if name in ("pnpm-workspace.yaml", "lerna.json"):
        return _members(folder, written.get("packages", ["packages/*"]))
    if name == "package.json":
        return _package(folder, written)
    if name in ("deno.json", "deno.jsonc"):
        return [(f"import map {folder}", json.dumps(of_type(written.get("imports"), dict)))]
    options = of_type(written.get("compilerOptions"), dict)
    kept = {field: options[field] for field in _COMPILER_OPTIONS if field in options}
    kept |= {field: written[field] for field in ("extends", "include") if field in written}
    kept["references"] = [of_type(entry, dict).get("path") for entry in of_type(written.get("references"), list)]
    listed = [(f"tsconfigs {folder}", path)] if name.startswith(("tsconfig", "jsconfig")) else []
    return [(f"manifest {path}", json.dumps(kept)), *listed]


def _package(folder: str, written: Json) -> list[tuple[str, str]]:
    kept = {field: written[field] for field in ("exports", "imports", "tsconfig", *ENTRY_FIELDS) if field in written}
    versions = {name: wanted for f in _DEPENDENCY_FIELDS for name, wanted in of_type(written.get(f), dict).items()}
    return [
        (f"manifest {folder}package.json", json.dumps(kept)),
        (f"npm {written.get('name')}", folder),
        (f"npm version {folder}", str(written.get("version", "")).partition(".")[0]),
        *((f"npm dependency {folder} {name}", str(wanted)) for name, wanted in versions.items()),
        *_members(folder, written.get("workspaces")),
    ]


def _members(folder: str, patterns: object) -> list[tuple[str, str]]:
    listed = patterns.get("packages") if isinstance(patterns, dict) else patterns
    return [(f"npm workspaces {folder}", pattern) for pattern in strings(listed)]


def _parsed(path: str, text: str) -> Json:
    if path.endswith(".yaml"):
        import yaml

        try:
            written = yaml.safe_load(text) or {}
        except yaml.YAMLError as error:
            raise ValueError("it is not valid YAML") from error
    else:
        try:
            written = json.loads(text)
        except ValueError:
            import json5

            written = json5.loads(text)
    if not isinstance(written, dict):
        raise ValueError("it is not an object")
    return written


decoded = lru_cache(maxsize=2048)(json.loads)  # Callers must not change what it returns.


def manifest_at(path: str, files: Files) -> Json | None:
    return next(map(decoded, files.lookup(f"manifest {path}")), None)


def mapped(name: str, patterns: object) -> list[str]:
    """Apply the pattern that is this name, or else the one with the longest text before its `*`."""
    table = of_type(patterns, dict)
    if name in table:
        return strings(table[name])
    for pattern in sorted((key for key in table if "*" in key), key=lambda key: -key.index("*")):
        before, _, after = pattern.partition("*")
        if name.startswith(before) and name.endswith(after):
            return [
                target.replace("*", name[len(before) : len(name) - len(after)]) for target in strings(table[pattern])
            ]
    return []


def strings(value: object) -> list[str]:
    """Return all that a list, or a table of conditions, holds at any depth."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for item in inner for text in strings(item)]


def of_type(value: object, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()

"""Turn package.json, tsconfig.json and similar files into index entries, and read those back to resolve imports."""

import json
from functools import lru_cache
from typing import Any

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_of
from synapses_graph.model import Json

REGEX_TIMEOUT_SECONDS = 0.2  # A pattern from the repository could backtrack without end.
ENTRY_POINT_FIELDS = ("source", "module", "main", "types", "typings")
_DEPENDENCY_FIELDS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_PATH_COMPILER_OPTIONS = ("paths", "baseUrl", "rootDirs", "rootDir", "outDir")


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    """Keep only the fields that resolution reads, so that editing other fields relinks nothing."""
    folder, name, manifest = folder_of(path), path.rpartition("/")[2], _parse_json_or_yaml(path, text)
    if name in ("pnpm-workspace.yaml", "lerna.json"):
        return _workspace_lookup_entries(folder, manifest.get("packages", ["packages/*"]))
    if name == "package.json":
        return _package_json_lookup_entries(folder, manifest)
    if name in ("deno.json", "deno.jsonc"):
        return [(f"import map {folder}", json.dumps(value_or_empty(manifest.get("imports"), dict)))]
    options = value_or_empty(manifest.get("compilerOptions"), dict)
    relevant = {field: options[field] for field in _PATH_COMPILER_OPTIONS if field in options}
    relevant |= {field: manifest[field] for field in ("extends", "include") if field in manifest}
    references = value_or_empty(manifest.get("references"), list)
    relevant["references"] = [value_or_empty(reference, dict).get("path") for reference in references]
    folder_entries = [(f"tsconfigs {folder}", path)] if name.startswith(("tsconfig", "jsconfig")) else []
    return [(f"manifest {path}", json.dumps(relevant)), *folder_entries]


def _package_json_lookup_entries(folder: str, manifest: Json) -> list[tuple[str, str]]:
    fields = ("exports", "imports", "tsconfig", *ENTRY_POINT_FIELDS)
    relevant = {field: manifest[field] for field in fields if field in manifest}
    versions = dict(item for key in _DEPENDENCY_FIELDS for item in value_or_empty(manifest.get(key), dict).items())
    return [
        (f"manifest {folder}package.json", json.dumps(relevant)),
        (f"npm {manifest.get('name')}", folder),
        (f"npm version {folder}", str(manifest.get("version", "")).partition(".")[0]),
        *((f"npm dependency {folder} {name}", str(version)) for name, version in versions.items()),
        (f"npm dependencies {folder}", " ".join(sorted(versions))),
        *_workspace_lookup_entries(folder, manifest.get("workspaces")),
    ]


def _workspace_lookup_entries(folder: str, patterns: object) -> list[tuple[str, str]]:
    globs = patterns.get("packages") if isinstance(patterns, dict) else patterns
    return [(f"npm workspaces {folder}", pattern) for pattern in flatten_strings(globs)]


def _parse_json_or_yaml(path: str, text: str) -> Json:
    if path.endswith(".yaml"):
        import yaml

        try:
            document = yaml.safe_load(text) or {}
        except yaml.YAMLError as error:
            raise ValueError("it is not valid YAML") from error
    else:
        try:
            document = json.loads(text)
        except ValueError:
            import json5

            document = json5.loads(text)
    if not isinstance(document, dict):
        raise ValueError("it is not an object")
    return document


decode_json_cached = lru_cache(maxsize=2048)(json.loads)  # The result is shared, so callers must not change it.


def manifest_at(path: str, files: ProjectFiles) -> Json | None:
    return next(map(decode_json_cached, files.lookup(f"manifest {path}")), None)


def map_specifier(name: str, patterns: object) -> list[str]:
    """Return the targets of the pattern that equals the name, or else of the match with most text before its `*`."""
    table = value_or_empty(patterns, dict)
    if name in table:
        return flatten_strings(table[name])
    for pattern in sorted((key for key in table if "*" in key), key=lambda key: -key.index("*")):
        before, _, after = pattern.partition("*")
        if name.startswith(before) and name.endswith(after):
            wildcard = name[len(before) : len(name) - len(after)]
            return [target.replace("*", wildcard) for target in flatten_strings(table[pattern])]
    return []


def flatten_strings(value: object) -> list[str]:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for item in inner for text in flatten_strings(item)]


def value_or_empty(value: object, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()

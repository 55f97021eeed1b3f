"""Where an import leads: relative paths, tsconfig's `paths` and `baseUrl`, and the packages of a workspace."""

import json
import re
from collections.abc import Iterator
from typing import Any

from synapses_graph.languages.language import Files, Module, Outside, folder_of, folders_around, joined, nearness
from synapses_graph.model import Json

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_COMPILED = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_OUTPUT_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out|esm?|cjs)/(?:(?:esm?\d*|cjs|types|src)/)?")
_ENTRY_FIELDS = ("source", "module", "main", "types", "typings")
# Frameworks define these in files that they generate, which git ignores.
_USUAL_ALIASES = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "$lib/*": ["src/lib/*"], "$lib": ["src/lib"]}
_NODE_MODULES = """
    assert buffer child_process cluster console crypto dns events fs http http2 https module net os path process
    querystring readline stream timers tls tty url util vm worker_threads zlib
"""
_MAX_EXTENDS = 16


def read_manifest(path: str, text: str) -> list[tuple[str, str]]:
    """Keep only what resolution reads, so that other edits relink nothing."""
    try:
        written = json.loads(text)
    except ValueError:
        import json5

        written = json5.loads(text)
    if not isinstance(written, dict):
        raise ValueError("it is not a JSON object")
    if path.rpartition("/")[2] == "package.json":
        kept = {field: written[field] for field in ("exports", "imports", *_ENTRY_FIELDS) if field in written}
        return [(f"manifest {path}", json.dumps(kept)), (f"npm {written.get('name')}", folder_of(path))]
    options = _of_type(written.get("compilerOptions"), dict)
    references = [_of_type(entry, dict).get("path") for entry in _of_type(written.get("references"), list)]
    kept = {field: options[field] for field in ("paths", "baseUrl") if field in options}
    return [(f"manifest {path}", json.dumps(kept | {"extends": written.get("extends"), "references": references}))]


def find_module(specifier: str, importer: str, files: Files) -> Module | Outside | None:
    specifier = specifier.partition("?")[0]
    if specifier.partition("/")[0] in (".", ".."):
        return _at(joined(importer, specifier), files)
    for path in _configured(specifier, importer, files):
        if module := _at(path, files):
            return module
    nearest = next((f for f in folders_around(importer) if _manifest(f"{f}package.json", files) is not None), "")
    if specifier.startswith("#"):
        imports = (_manifest(f"{nearest}package.json", files) or {}).get("imports")
        return _first_source(nearest, _mapped(specifier, imports), files)
    if aliased := _mapped(specifier, _USUAL_ALIASES):
        found = next(filter(None, (_at(nearest + target, files) for target in aliased)), None)
        return found and Module(found.paths, is_guess=True)
    return _in_workspace(specifier, importer, files)


def _in_workspace(specifier: str, importer: str, files: Files) -> Module | Outside | None:
    folders, inner = _in_package(specifier, files)
    if not folders or specifier.partition("/")[0] in _NODE_MODULES.split():
        return Outside(in_library=False)
    folder = max(folders, key=lambda folder: nearness(importer, folder))
    manifest = _manifest(f"{folder}package.json", files) or {}
    exports = manifest.get("exports")
    is_by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    targets = _mapped(f"./{inner}" if inner else ".", exports if is_by_subpath else {".": exports})
    targets += [inner, f"src/{inner}"] if inner else [*_entries(manifest), "src/index", "index"]
    return _first_source(folder, targets, files)


def _in_package(specifier: str, files: Files) -> tuple[tuple[str, ...], str]:
    """Return the folders of the workspace's packages that have its name, and the path inside."""
    names, count = specifier.split("/"), 2 if specifier.startswith("@") else 1
    return files.lookup(f"npm {'/'.join(names[:count])}"), "/".join(names[count:])


def _entries(manifest: Json) -> list[str]:
    return _strings([manifest.get(field) for field in _ENTRY_FIELDS])


def _first_source(folder: str, targets: list[str], files: Files) -> Module | None:
    """A package names what it builds. We want what that is built from, and code before its declarations."""
    for target in sorted(targets, key=lambda target: ".d." in target):
        for path in dict.fromkeys((_OUTPUT_FOLDER.sub("src/", target), target, _OUTPUT_FOLDER.sub("", target))):
            if found := _file(joined(folder, path), files) or _file(joined(folder, f"{path}/index"), files):
                return found
    return None


def _at(path: str, files: Files) -> Module | None:
    folder = f"{path}/" if path else ""
    return (
        (_file(path, files) if path else None)
        or _file(f"{folder}index", files)
        or _first_source(folder, _entries(_manifest(f"{folder}package.json", files) or {}), files)
    )


def _file(path: str, files: Files) -> Module | None:
    """TypeScript imports `./a.js` to mean `a.ts`."""
    stem = _COMPILED.sub("", path)
    is_exact = path.endswith((".vue", ".svelte")) or (stem != path and not path.endswith((".js", ".d.ts")))
    candidates = [path] * is_exact + [stem + extension for extension in _EXTENSIONS]
    return next((Module((candidate,)) for candidate in candidates if files.exists(candidate)), None)


def _configured(specifier: str, importer: str, files: Files) -> Iterator[str]:
    """Yield the paths that the nearest tsconfig, or a project that it refers to, has for this name."""
    names = (f"{folder}{name}config.json" for folder in folders_around(importer) for name in ("ts", "js"))
    nearest = next((path for path in names if _manifest(path, files) is not None), None)
    if nearest is None:
        return
    referred = [joined(folder_of(nearest), p) for p in _strings((_manifest(nearest, files) or {}).get("references"))]
    for config in [nearest, *(path for path in referred if folder_of(path) == folder_of(nearest))]:
        chain = _with_bases(config, files)
        base = next((joined(folder, o["baseUrl"]) for folder, o in chain if isinstance(o.get("baseUrl"), str)), None)
        folder, paths = next(((folder, o["paths"]) for folder, o in chain if "paths" in o), ("", None))
        root = folder if base is None else f"{base}/" if base else ""
        for target in _mapped(specifier, paths):
            rest = target.removeprefix("${configDir}/")
            yield joined(root if rest == target else folder_of(config), rest)
        if base is not None:
            yield joined(root, specifier)


def _with_bases(config: str, files: Files) -> list[tuple[str, Json]]:
    """Return each one's folder and options, the one that wins first."""
    pending = [config]
    chain: list[tuple[str, Json]] = []
    while pending and len(chain) < _MAX_EXTENDS:
        path = pending.pop()
        candidates = (path, f"{path}.json", f"{path}/tsconfig.json")
        for candidate, options in ((c, o) for c in candidates if (o := _manifest(c, files)) is not None):
            chain.append((folder_of(candidate), options))
            pending += [p for base in _strings(options.get("extends")) for p in _base_paths(base, candidate, files)]
    return chain


def _base_paths(base: str, config: str, files: Files) -> list[str]:
    if base.startswith("."):
        return [joined(folder_of(config), base)]
    folders, inner = _in_package(base, files)
    return [joined(folder, inner) for folder in folders[:1]]


def _mapped(name: str, patterns: object) -> list[str]:
    """Apply the pattern that is this name, or else the one with the longest text before its `*`."""
    table = _of_type(patterns, dict)
    if name in table:
        return _strings(table[name])
    for pattern in sorted((key for key in table if "*" in key), key=lambda key: -key.index("*")):
        before, _, after = pattern.partition("*")
        if name.startswith(before) and name.endswith(after):
            return [
                target.replace("*", name[len(before) : len(name) - len(after)]) for target in _strings(table[pattern])
            ]
    return []


def _strings(value: object) -> list[str]:
    """Return all that a list, or a table of conditions, holds at any depth."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for item in inner for text in _strings(item)]


def _manifest(path: str, files: Files) -> Json | None:
    return next(map(json.loads, files.lookup(f"manifest {path}")), None)


def _of_type(value: object, kind: type) -> Any:
    return value if isinstance(value, kind) else kind()

"""Where an import leads: relative paths, tsconfig's `paths`, a bundler's aliases, and the packages of a workspace."""

import re
from collections.abc import Iterable, Iterator

from synapses_graph.languages.language import Files, Module, Outside, folders_around, joined
from synapses_graph.languages.typescript import packages, tsconfig
from synapses_graph.languages.typescript.manifests import ENTRY_FIELDS, decoded, manifest_at, mapped, strings

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_COMPILED = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_OUTPUT_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out|esm?|cjs)/(?:(?:esm?\d*|cjs|types|src)/)?")
# Frameworks define these in files that they generate, which git ignores.
_USUAL_ALIASES = {"@/*": ["src/*", "*"], "~/*": ["src/*", "app/*", "*"], "$lib/*": ["src/lib/*"], "$lib": ["src/lib"]}
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_MATCH_SECONDS = 0.2  # A pattern comes from the repository, and could take for ever.


def find_module(specifier: str, importer: str, files: Files) -> Module | Outside | None:
    specifier = specifier.partition("?")[0]
    if specifier.partition("/")[0] in (".", ".."):
        return _relative(specifier, importer, files)
    name, _ = packages.split_package(specifier)
    is_installed = packages.is_installed(name, importer, files)
    module, is_mapped = _configured(specifier, importer, files, is_installed=is_installed)
    if module:
        return module
    for targets, is_guess in _aliased("aliases", specifier, importer, files):
        if not (is_guess and is_installed):
            is_mapped = True
            if found := _alias_target(targets, importer, files, is_guess=is_guess):
                return found
    if is_installed:
        return Outside(in_library=False)
    home = packages.nearest_package(importer, files)
    module = _in_package(specifier, importer, home or "", files)
    if module := module or _as_a_last_resort(specifier, importer, home, files):
        return module
    # What no manifest explains may be an alias that could not be read. Calls of it then stay `possible`.
    is_unexplained = is_mapped or home is not None or not _PACKAGE_NAME.fullmatch(name) or files.lookup(f"npm {name}")
    is_a_path = "/" in specifier and _first((specifier, f"src/{specifier}"), files)
    return None if is_unexplained or is_a_path else Outside(in_library=False)


def _relative(specifier: str, importer: str, files: Files) -> Module | None:
    path = joined(importer, specifier)
    if module := _at(path, files):
        return module
    for config, is_guess in tsconfig.configs_for(importer, files):
        roots = config.folders("rootDirs")
        merged = (other + path.removeprefix(root) for root in roots if path.startswith(root) for other in roots)
        if module := _first(merged, files, is_guess=is_guess):
            return module
    return _first(tsconfig.sources_of(path, files), files)


def _configured(specifier: str, importer: str, files: Files, *, is_installed: bool) -> tuple[Module | None, bool]:
    """Return what a tsconfig or Deno's import map leads to, and whether either has a pattern for the name."""
    is_mapped = False
    for config, is_guess in tsconfig.configs_for(importer, files):
        if is_guess and is_installed:
            break
        paths = config.mapped_paths(specifier)
        is_mapped = is_mapped or bool(paths)
        paths += [joined(base, specifier) for base in config.folders("baseUrl")]
        sources = (source for path in paths for source in tsconfig.sources_of(path, files))
        if module := _first(paths, files, is_guess=is_guess) or _first(sources, files, is_guess=is_guess):
            return module, True
    for folder in folders_around(importer):
        for imports in map(decoded, files.lookup(f"import map {folder}")):
            patterns = {re.sub("/$", "/*", key): re.sub("/$", "/*", str(to)) for key, to in imports.items()}
            if module := _first((joined(folder, t) for t in mapped(specifier, patterns) if t.startswith(".")), files):
                return module, True
    return None, is_mapped


def _aliased(kind: str, specifier: str, importer: str, files: Files) -> Iterator[tuple[list[str], bool]]:
    """Yield what each matching alias makes of a name, nearest first. One from another package is a guess."""
    for folder in folders_around(importer):
        for settings in map(decoded, files.lookup(f"{kind} {folder}")):
            home = packages.nearest_package(settings["folder"], files)
            if settings["folder"] != folder and home == settings["folder"]:
                continue  # That folder is a package of its own, whatever its name suggests.
            for pattern, replacements in settings["aliases"]:
                if (targets := _replaced(pattern, replacements, specifier)) is not None:
                    yield targets, home != packages.nearest_package(importer, files)


def _replaced(pattern: str, replacements: list[str], specifier: str) -> list[str] | None:
    import regex

    try:
        match = regex.search(pattern, specifier, timeout=_MATCH_SECONDS)
        if match is None:
            return None
        return [specifier[: match.start()] + match.expand(text) + specifier[match.end() :] for text in replacements]
    except (regex.error, IndexError, TimeoutError):
        return None


def _alias_target(targets: list[str], importer: str, files: Files, *, is_guess: bool) -> Module | Outside | None:
    home = packages.nearest_package(importer, files) or ""
    for target in targets:
        if target.startswith("/"):
            module = _at(joined("", target.lstrip("/")), files)
        elif packages.is_installed(packages.split_package(target)[0], importer, files):
            return Outside(in_library=False)
        else:
            module = _in_package(target, importer, home, files) or _first([joined(home, target)], files, is_guess=True)
        if module:
            return Module(module.paths, is_guess=is_guess or module.is_guess)
    return None


def _in_package(specifier: str, importer: str, home: str, files: Files) -> Module | None:
    if specifier.startswith("#"):
        imports = (manifest_at(f"{home}package.json", files) or {}).get("imports")
        return _first_source(home, mapped(specifier, imports), files)
    name, inner = packages.split_package(specifier)
    folder = packages.package_folder(name, importer, files)
    if folder is None:
        return None
    targets = packages.exported(manifest_at(f"{folder}package.json", files) or {}, inner)
    targets += [inner, f"src/{inner}"] if inner else [*_entries(folder, files), "src/index", "index"]
    sources = (source for target in targets for source in tsconfig.sources_of(joined(folder, target), files))
    return _first_source(folder, targets, files) or _first(sources, files)


def _as_a_last_resort(specifier: str, importer: str, home: str | None, files: Files) -> Module | None:
    """Try what holds only for a name that is no package: a test runner's aliases, module roots, and conventions."""
    for kind in ("test aliases", "module roots"):
        for targets, is_guess in _aliased(kind, specifier, importer, files):
            if isinstance(found := _alias_target(targets, importer, files, is_guess=is_guess), Module):
                return found
    return _first(((home or "") + target for target in mapped(specifier, _USUAL_ALIASES)), files, is_guess=True)


def _entries(folder: str, files: Files) -> list[str]:
    package = manifest_at(f"{folder}package.json", files) or {}
    return strings([package.get(field) for field in ENTRY_FIELDS])


def _first(paths: Iterable[str], files: Files, *, is_guess: bool = False) -> Module | None:
    return next((Module(module.paths, is_guess=is_guess) for path in paths if (module := _at(path, files))), None)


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
        or _first_source(folder, _entries(folder, files), files)
    )


def _file(path: str, files: Files) -> Module | None:
    """TypeScript imports `./a.js` to mean `a.ts`."""
    stem = _COMPILED.sub("", path)
    is_exact = path.endswith((".vue", ".svelte")) or (stem != path and not path.endswith((".js", ".d.ts")))
    candidates = [path] * is_exact + [stem + extension for extension in _EXTENSIONS]
    return next((Module((candidate,)) for candidate in candidates if files.exists(candidate)), None)

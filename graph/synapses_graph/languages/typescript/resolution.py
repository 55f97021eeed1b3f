"""Resolve an import through relative paths, tsconfig's `paths`, a bundler's aliases and the packages of a workspace."""

import re
from collections.abc import Iterable, Iterator

from synapses_graph.languages.language import ExternalModule, Module, ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, join_path
from synapses_graph.languages.typescript import manifests, packages, tsconfig
from synapses_graph.languages.typescript.prisma import discovery
from synapses_graph.languages.typescript.stubs import STUB_PREFIX, STUBBED_PACKAGES

_SOURCE_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_SCRIPT_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_DIST_PREFIX = re.compile(r"^(?:\./)?(?:dist|build|lib|out|esm?|cjs)/(?:(?:esm?\d*|cjs|types|src)/)?")
# Frameworks define these aliases in generated files, which git ignores.
_FRAMEWORK_ALIASES = {"@/*": ["src/*", "*", "app/*"], "~/*": ["src/*", "app/*", "*"]}
_FRAMEWORK_ALIASES |= {"~~/*": ["*"], "@@/*": ["*"], "#shared/*": ["shared/*"], "#server/*": ["server/*"]}
_FRAMEWORK_ALIASES |= {"$lib/*": ["src/lib/*"], "$lib": ["src/lib"]}
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")


def find_module(specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
    if specifier.startswith(STUB_PREFIX):
        return ExternalModule(has_stub=False)
    if specifier in discovery.CLIENT_PACKAGES and (schema := discovery.nearest_schema(importer, files)):
        return schema
    if specifier == discovery.SCHEMA_SPECIFIER:
        return discovery.guessed_schema(importer, files)
    if specifier.startswith(discovery.ALTERNATIVE_PREFIX):
        return discovery.next_alternative(specifier.removeprefix(discovery.ALTERNATIVE_PREFIX), files)
    generated = discovery.WithGeneratedClients(files)
    module = _find_module(specifier, importer, generated if generated.root_by_output else files)
    return generated.schema_of(module) or module if isinstance(module, Module) else module


def _find_module(specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
    specifier = specifier.partition("?")[0]
    if specifier.partition("/")[0] in (".", ".."):
        return _resolve_relative(specifier, importer, files)
    name, _ = packages.split_specifier(specifier)
    is_external = packages.is_external_package(name, importer, files)
    module, is_mapped = _resolve_by_config(specifier, importer, files, is_external=is_external)
    if module:
        return module
    for targets, is_guess in _alias_targets("aliases", specifier, importer, files):
        if not (is_guess and is_external):
            is_mapped = True
            if target := _resolve_alias_targets(targets, importer, files, is_guess=is_guess):
                return target
    if is_external:
        return ExternalModule(has_stub=False)
    package_root = packages.nearest_package_folder(importer, files)
    module = _resolve_in_package(specifier, importer, package_root or "", files)
    if module := module or _resolve_by_fallbacks(specifier, importer, package_root or "", files):
        return module
    # A name that no manifest explains may be an alias that could not be read, so its calls stay `possible`.
    may_be_alias = is_mapped or package_root is not None or not _PACKAGE_NAME.fullmatch(name)
    # But a package that has a stub is well known, and may be hoisted or come with another package.
    is_unexplained = (may_be_alias and name not in STUBBED_PACKAGES) or files.lookup(f"npm {name}")
    is_a_path = "/" in specifier and _first_module((specifier, f"src/{specifier}"), files)
    return None if is_unexplained or is_a_path else ExternalModule(has_stub=False)


def _resolve_relative(specifier: str, importer: str, files: ProjectFiles) -> Module | None:
    path = join_path(importer, specifier)
    if module := _resolve_file_or_folder(path, files):
        return module
    for config, is_guess in tsconfig.tsconfigs_for(importer, files):
        roots = config.option_folders("rootDirs")
        merged = (other + path.removeprefix(root) for root in roots if path.startswith(root) for other in roots)
        if module := _first_module(merged, files, is_guess=is_guess):
            return module
    return _first_module(tsconfig.sources_of_output(path, files), files)


def _resolve_by_config(
    specifier: str, importer: str, files: ProjectFiles, *, is_external: bool
) -> tuple[Module | None, bool]:
    """Return the module that a tsconfig or Deno's import map selects, and whether either has a pattern for the name."""
    is_mapped = False
    for config, is_guess in tsconfig.tsconfigs_for(importer, files):
        if is_guess and is_external:
            break
        paths = config.mapped_paths(specifier)
        is_mapped = is_mapped or bool(paths)
        paths += [join_path(base, specifier) for base in config.option_folders("baseUrl")]
        sources = (source for path in paths for source in tsconfig.sources_of_output(path, files))
        if module := _first_module(paths, files, is_guess=is_guess) or _first_module(sources, files, is_guess=is_guess):
            return module, True
    for folder in folder_and_ancestors(importer):
        for imports in map(manifests.decode_json_cached, files.lookup(f"import map {folder}")):
            patterns = {re.sub("/$", "/*", key): re.sub("/$", "/*", str(to)) for key, to in imports.items()}
            targets = [target for target in manifests.map_specifier(specifier, patterns) if target.startswith(".")]
            if module := _first_module((join_path(folder, target) for target in targets), files):
                return module, True
    return None, is_mapped


def _alias_targets(kind: str, specifier: str, importer: str, files: ProjectFiles) -> Iterator[tuple[list[str], bool]]:
    """Yield each matching alias's targets, nearest first, and whether it is a guess as another package sets it."""
    for folder in folder_and_ancestors(importer):
        for settings in map(manifests.decode_json_cached, files.lookup(f"{kind} {folder}")):
            package_root = packages.nearest_package_folder(settings["folder"], files)
            if settings["folder"] != folder and package_root == settings["folder"]:
                continue  # The config's folder is a package of its own, so it does not configure the one above.
            for pattern, replacements in settings["aliases"]:
                if (targets := _apply_alias(pattern, replacements, specifier)) is not None:
                    yield targets, package_root != packages.nearest_package_folder(importer, files)


def _apply_alias(pattern: str, replacements: list[str], specifier: str) -> list[str] | None:
    import regex

    try:
        match = regex.search(pattern, specifier, timeout=manifests.REGEX_TIMEOUT_SECONDS)
        if match is None:
            return None
        return [specifier[: match.start()] + match.expand(text) + specifier[match.end() :] for text in replacements]
    except (regex.error, IndexError, TimeoutError):
        return None


def _resolve_alias_targets(
    targets: list[str], importer: str, files: ProjectFiles, *, is_guess: bool
) -> Module | ExternalModule | None:
    package_root = packages.nearest_package_folder(importer, files) or ""
    for target in targets:
        if target.startswith("/"):
            module = _resolve_file_or_folder(join_path("", target.lstrip("/")), files)
        elif packages.is_external_package(packages.split_specifier(target)[0], importer, files):
            return ExternalModule(has_stub=False)
        else:
            module = _resolve_in_package(target, importer, package_root, files)
            module = module or _first_module([join_path(package_root, target)], files, is_guess=True)
        if module:
            return Module(module.paths, is_guess=is_guess or module.is_guess)
    return None


def _resolve_in_package(specifier: str, importer: str, package_root: str, files: ProjectFiles) -> Module | None:
    if specifier.startswith("#"):
        imports = (manifests.manifest_at(f"{package_root}package.json", files) or {}).get("imports")
        return _find_source_module(package_root, manifests.map_specifier(specifier, imports), files)
    name, subpath = packages.split_specifier(specifier)
    folder = packages.find_local_package(name, importer, files)
    if folder is None:
        return None
    targets = packages.export_targets(manifests.manifest_at(f"{folder}package.json", files) or {}, subpath)
    targets += [subpath, f"src/{subpath}"] if subpath else [*_package_mains(folder, files), "src/index", "index"]
    sources = (source for target in targets for source in tsconfig.sources_of_output(join_path(folder, target), files))
    return _find_source_module(folder, targets, files) or _first_module(sources, files)


def _resolve_by_fallbacks(specifier: str, importer: str, package_root: str, files: ProjectFiles) -> Module | None:
    """Try a test runner's aliases, module roots and conventions, which apply only to a name that is not a package."""
    for kind in ("test aliases", "module roots"):
        for targets, is_guess in _alias_targets(kind, specifier, importer, files):
            if isinstance(module := _resolve_alias_targets(targets, importer, files, is_guess=is_guess), Module):
                return module
    paths = (package_root + target for target in manifests.map_specifier(specifier, _FRAMEWORK_ALIASES))
    return _first_module(paths, files, is_guess=True)


def _package_mains(folder: str, files: ProjectFiles) -> list[str]:
    package = manifests.manifest_at(f"{folder}package.json", files) or {}
    return manifests.flatten_strings([package.get(field) for field in manifests.ENTRY_POINT_FIELDS])


def _first_module(paths: Iterable[str], files: ProjectFiles, *, is_guess: bool = False) -> Module | None:
    modules = filter(None, (_resolve_file_or_folder(path, files) for path in paths))
    return next((Module(module.paths, is_guess=is_guess) for module in modules), None)


def _find_source_module(folder: str, targets: list[str], files: ProjectFiles) -> Module | None:
    """A package.json names build outputs. Prefer the source they are built from, and code to its declarations."""
    for target in sorted(targets, key=lambda target: ".d." in target):
        for path in dict.fromkeys((_DIST_PREFIX.sub("src/", target), target, _DIST_PREFIX.sub("", target))):
            file, index = join_path(folder, path), join_path(folder, f"{path}/index")
            if module := _resolve_file(file, files) or _resolve_file(index, files):
                return module
    return None


def _resolve_file_or_folder(path: str, files: ProjectFiles) -> Module | None:
    if path and (module := _resolve_file(path, files)):
        return module
    folder = f"{path}/" if path else ""
    return _resolve_file(f"{folder}index", files) or _find_source_module(folder, _package_mains(folder, files), files)


def _resolve_file(path: str, files: ProjectFiles) -> Module | None:
    """Try each source extension, because TypeScript imports `a.ts` as `./a.js`."""
    stem = _SCRIPT_EXTENSION.sub("", path)
    is_exact = path.endswith((".vue", ".svelte")) or (stem != path and not path.endswith((".js", ".d.ts")))
    candidates = ([path] if is_exact else []) + [stem + extension for extension in _SOURCE_EXTENSIONS]
    return next((Module((candidate,)) for candidate in candidates if files.exists(candidate)), None)

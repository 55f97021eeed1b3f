"""Find the compiler options that apply to a folder, following `extends` and project references."""

import re
from collections.abc import Iterator
from typing import Any

from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path
from synapses_graph.languages.typescript import packages
from synapses_graph.languages.typescript.manifests import flatten_strings, manifest_at, map_specifier
from synapses_graph.model import Json

_MAX_EXTENDED_CONFIGS = 16
_MAX_PROJECT_REFERENCES = 32
_DEFAULT_CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")


class TsConfig:
    def __init__(self, path: str, files: ProjectFiles) -> None:
        self.path = path
        self._extends_chain = _load_extends_chain(path, files)

    def _find_option(self, name: str) -> tuple[str, Any]:
        """Return the folder of the file that sets an option, which its paths start from, and the option's value."""
        return next(((folder, options[name]) for folder, options in self._extends_chain if name in options), ("", None))

    def _resolve_path(self, folder: str, path: str) -> str:
        rest = path.removeprefix("${configDir}")
        return join_path(folder, path) if rest == path else join_path(folder_of(self.path), rest.lstrip("/"))

    def option_folders(self, option: str) -> list[str]:
        folder, paths = self._find_option(option)
        return [f"{self._resolve_path(folder, path)}/".removeprefix("/") for path in flatten_strings(paths)]

    def may_include(self, folder: str) -> bool:
        """Return whether `include` can match files in a folder, judging by each pattern up to its first wildcard."""
        starts = [re.sub(r"[^/]*[*?].*|[^/]+\.[cm]?[jt]sx?/$", "", path) for path in self.option_folders("include")]
        return folder.startswith(tuple(starts) or folder_of(self.path))

    def mapped_paths(self, specifier: str) -> list[str]:
        folder, paths = self._find_option("paths")
        root = next(iter(self.option_folders("baseUrl")), folder)
        return [self._resolve_path(root, target) for target in map_specifier(specifier, paths)]


def tsconfigs_for(importer: str, files: ProjectFiles) -> Iterator[tuple[TsConfig, bool]]:
    """Yield the configs that may apply to a folder, the likeliest first, and whether each is a guess."""
    others: list[str] = []
    for folder in folder_and_ancestors(importer):
        in_folder = files.lookup(f"tsconfigs {folder}")
        others += in_folder
        if nearest := next((folder + name for name in _DEFAULT_CONFIG_NAMES if folder + name in in_folder), None):
            first, *referenced = _load_with_references(nearest, files)
            # A package does not take on the options of the other packages that it references.
            configs = [first, *(c for c in referenced if folder_of(c.path) == folder or c.may_include(importer))]
            yield from ((config, False) for config in sorted(configs, key=lambda c: not c.may_include(importer)))
            others = [path for path in others if all(path != config.path for config in configs)]
            break
    yield from ((config, True) for path in others if (config := TsConfig(path, files)).may_include(importer))


def sources_of_output(output_path: str, files: ProjectFiles) -> Iterator[str]:
    """Yield the source paths from which a project could compile a file in its `outDir`."""
    for folder in folder_and_ancestors(folder_of(output_path)):
        for config in (TsConfig(path, files) for path in files.lookup(f"tsconfigs {folder}")):
            for output in config.option_folders("outDir"):
                if output and f"{output_path}/".startswith(output):
                    roots = config.option_folders("rootDir") or [f"{folder}src/", folder]
                    yield from (join_path(root, output_path[len(output) :]) for root in roots)


def _load_with_references(path: str, files: ProjectFiles) -> list[TsConfig]:
    """References of references are followed only through a config that has no `include` of its own."""
    paths = [path]
    for current in paths:
        options = manifest_at(current, files) or {}
        if (current == path or not options.get("include")) and len(paths) < _MAX_PROJECT_REFERENCES:
            targets = flatten_strings(options.get("references"))
            referenced = (_find_tsconfig_file(join_path(folder_of(current), target), files) for target in targets)
            paths += [config for config in referenced if config and config not in paths]
    return [TsConfig(config, files) for config in paths]


def _load_extends_chain(config: str, files: ProjectFiles) -> list[tuple[str, Json]]:
    """Return the folder and options of a config and of each that it extends, highest precedence first."""
    pending = [config]
    chain: list[tuple[str, Json]] = []
    while pending and len(chain) < _MAX_EXTENDED_CONFIGS:
        path = pending.pop()
        options = manifest_at(path, files) or {}
        chain.append((folder_of(path), options))
        bases = flatten_strings(options.get("extends"))
        pending += filter(None, (_resolve_extends(base, folder_of(path), files) for base in bases))
    return chain


def _resolve_extends(specifier: str, folder: str, files: ProjectFiles) -> str | None:
    if specifier.startswith(".") and "node_modules/" not in specifier:
        return _find_tsconfig_file(join_path(folder, specifier), files)
    name, subpath = packages.split_specifier(specifier.rpartition("node_modules/")[2])
    package_root = packages.find_local_package(name, folder, files)
    if package_root is None:
        return None
    package = manifest_at(f"{package_root}package.json", files) or {}
    default = [] if subpath else flatten_strings(package.get("tsconfig"))
    targets = [*packages.export_targets(package, subpath), *default, subpath]
    return next(filter(None, (_find_tsconfig_file(join_path(package_root, target), files) for target in targets)), None)


def _find_tsconfig_file(path: str, files: ProjectFiles) -> str | None:
    candidates = (path, f"{path}.json", f"{path}/tsconfig.json".removeprefix("/"))
    return next((candidate for candidate in candidates if manifest_at(candidate, files) is not None), None)

"""The compiler options that hold for a folder, through `extends` and project references."""

import re
from collections.abc import Iterator
from typing import Any

from synapses_graph.languages.language import Files, folder_of, folders_around, joined
from synapses_graph.languages.typescript import packages
from synapses_graph.languages.typescript.manifests import manifest_at, mapped, strings
from synapses_graph.model import Json

_MAX_EXTENDS = 16
_MAX_REFERENCES = 32
_USUAL_NAMES = ("tsconfig.json", "jsconfig.json")


class TsConfig:
    def __init__(self, path: str, files: Files) -> None:
        self.path = path
        self._chain = _with_bases(path, files)

    def _option(self, name: str) -> tuple[str, Any]:
        """Return it with the folder of the file that sets it, to which its paths are relative."""
        return next(((folder, options[name]) for folder, options in self._chain if name in options), ("", None))

    def _placed(self, folder: str, written: str) -> str:
        rest = written.removeprefix("${configDir}")
        return joined(folder, written) if rest == written else joined(folder_of(self.path), rest.lstrip("/"))

    def folders(self, option: str) -> list[str]:
        folder, written = self._option(option)
        return [f"{self._placed(folder, path)}/".removeprefix("/") for path in strings(written)]

    def includes(self, folder: str) -> bool:
        """Whether its sources can be in a folder, going by each pattern up to its first wildcard."""
        starts = [re.sub(r"[^/]*[*?].*|[^/]+\.[cm]?[jt]sx?/$", "", path) for path in self.folders("include")]
        return folder.startswith(tuple(starts) or folder_of(self.path))

    def mapped_paths(self, specifier: str) -> list[str]:
        folder, paths = self._option("paths")
        root = next(iter(self.folders("baseUrl")), folder)
        return [self._placed(root, target) for target in mapped(specifier, paths)]


def configs_for(importer: str, files: Files) -> Iterator[tuple[TsConfig, bool]]:
    """Yield those that may hold in a folder, the likeliest first, and whether each is a guess."""
    others: list[str] = []
    for folder in folders_around(importer):
        here = files.lookup(f"tsconfigs {folder}")
        others += here
        if nearest := next((folder + name for name in _USUAL_NAMES if folder + name in here), None):
            first, *referred = _with_references(nearest, files)
            # A package's references to the packages that it uses do not bring their options.
            ours = [first, *(c for c in referred if folder_of(c.path) == folder or c.includes(importer))]
            yield from ((config, False) for config in sorted(ours, key=lambda c: not c.includes(importer)))
            others = [path for path in others if all(path != config.path for config in ours)]
            break
    yield from ((config, True) for path in others if (config := TsConfig(path, files)).includes(importer))


def sources_of(built: str, files: Files) -> Iterator[str]:
    """Yield the paths from which a project could compile a file in its `outDir`."""
    for folder in folders_around(folder_of(built)):
        for config in (TsConfig(path, files) for path in files.lookup(f"tsconfigs {folder}")):
            for output in config.folders("outDir"):
                if output and f"{built}/".startswith(output):
                    roots = config.folders("rootDir") or [f"{folder}src/", folder]
                    yield from (joined(root, built[len(output) :]) for root in roots)


def _with_references(path: str, files: Files) -> list[TsConfig]:
    """Only a file that has no sources of its own passes on to its references' references."""
    paths = [path]
    for current in paths:
        options = manifest_at(current, files) or {}
        if (current == path or not options.get("include")) and len(paths) < _MAX_REFERENCES:
            named = (_located(joined(folder_of(current), p), files) for p in strings(options.get("references")))
            paths += [found for found in named if found and found not in paths]
    return [TsConfig(found, files) for found in paths]


def _with_bases(config: str, files: Files) -> list[tuple[str, Json]]:
    """Return each one's folder and options, the one that wins first."""
    pending = [config]
    chain: list[tuple[str, Json]] = []
    while pending and len(chain) < _MAX_EXTENDS:
        path = pending.pop()
        options = manifest_at(path, files) or {}
        chain.append((folder_of(path), options))
        pending += filter(None, (_base(name, folder_of(path), files) for name in strings(options.get("extends"))))
    return chain


def _base(written: str, folder: str, files: Files) -> str | None:
    if written.startswith(".") and "node_modules/" not in written:
        return _located(joined(folder, written), files)
    name, inner = packages.split_package(written.rpartition("node_modules/")[2])
    home = packages.package_folder(name, folder, files)
    if home is None:
        return None
    package = manifest_at(f"{home}package.json", files) or {}
    targets = [*packages.exported(package, inner), *([] if inner else strings(package.get("tsconfig"))), inner]
    return next(filter(None, (_located(joined(home, target), files) for target in targets)), None)


def _located(path: str, files: Files) -> str | None:
    candidates = (path, f"{path}.json", f"{path}/tsconfig.json".removeprefix("/"))
    return next((candidate for candidate in candidates if manifest_at(candidate, files) is not None), None)

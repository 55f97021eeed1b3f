"""Resolve the names that an agent wrote to targets. New code can be claimed, but a mistyped name cannot."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from synapses.output.user_text import validate_names
from synapses.state.paths import GLOB_WILDCARD_PATTERN
from synapses.state.records import ClaimTarget
from synapses.team.targets import format_target, format_targets, symbol_target, target_covers
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.search import lookup

_NON_PATH_CHARACTER = re.compile(r"[\"'`:#]")


class TargetResolver:
    def __init__(self, graph: Graph, root: Path) -> None:
        self.warnings: list[str] = []
        self._graph = graph
        self._root = root

    def resolve_all(self, names: Sequence[str]) -> tuple[ClaimTarget, ...]:
        return tuple(dict.fromkeys(map(self.resolve, validate_names("targets", names))))

    def resolve(self, name: str) -> ClaimTarget:
        path, colons, symbol = name.partition("::")
        is_url = lookup.is_request(self._root, name) and lookup.matching_symbols(self._graph, self._root, name)
        relative = lookup.relative_path(self._root, path.lstrip("/") if is_url else path)
        if not (colons or is_url) and os.path.exists(self._root / relative):
            return self._existing_path_target(relative)
        is_path = not (colons or is_url) and (path.startswith(("./", ".\\")) or path.endswith(("/", "\\")))
        symbols = [] if is_path else lookup.matching_symbols(self._graph, self._root, name)
        if targets := list(dict.fromkeys(map(symbol_target, lookup.without_tests_and_locals(symbols)))):
            if len(targets) > 1:
                raise SynapsesError(f"{quoted(name)} could mean {format_targets(targets, 6)}: give one id")
            return targets[0]
        self._reject_malformed_name(name, relative, is_path=is_path)
        if GLOB_WILDCARD_PATTERN.search(relative):
            return self._glob_target(relative if is_path or "/" in relative else f"**/{relative}")
        if not (is_path or "/" in relative or is_code(relative) or os.path.exists(self._root / relative)):
            try:
                lookup.find_symbols(self._graph, self._root, name)
            except SynapsesError as error:
                raise SynapsesError(f"{error}. For new code, write ./FILE, FOLDER/ or FILE::NAME") from None
        return self._new_code_target(path, symbol.strip())

    def _reject_malformed_name(self, name: str, relative: str, *, is_path: bool) -> None:
        """Raise an error for a likely typo in the name of existing code, which would be granted as new code."""
        path, colons, _ = name.partition("::")
        if re.search(r"[{}]|^!", path) or (colons and GLOB_WILDCARD_PATTERN.search(name)):
            raise SynapsesError(f"{quoted(name)} cannot be claimed: a glob is a path with *, ** or ?, and no more")
        if name.endswith(".*") and "/" not in relative and lookup.matching_symbols(self._graph, self._root, name[:-2]):
            raise SynapsesError(f"write {quoted(name[:-2])} for all that is inside it, or a glob with its folder")
        if os.path.exists(self._root / relative) and path.strip():
            return
        is_several = " " in relative and os.path.exists(self._root / relative.partition(" ")[0])
        if not relative or is_several or _NON_PATH_CHARACTER.search(relative) or not relative.isprintable():
            raise SynapsesError(f"{quoted(name)} is no target: write PATH or PATH::NAME, with commas between several")
        files = [] if is_path else self._graph.paths()
        if meant := next((file for file in files if file.rpartition(".")[0] == relative), None):
            raise SynapsesError(f"{quoted(name)} does not exist: write {meant}, or end a new folder with /")

    def _existing_path_target(self, relative: str) -> ClaimTarget:
        """Use the real path, so that a symbolic link cannot bypass a claim."""
        real = (self._root / relative).resolve()
        path = lookup.relative_path(self._root, str(real)) if real.is_relative_to(self._root) else relative
        return ClaimTarget("folder" if real.is_dir() else "file", path)

    def _glob_target(self, pattern: str) -> ClaimTarget:
        target = ClaimTarget("glob", re.sub(r"(?<![^/])\*\*(?=[^/])", "**/*", pattern.replace("**/**", "**")))
        if not any(target_covers(target, ClaimTarget("file", path)) for path in self._graph.paths()):
            self.warnings.append(f"no indexed file matches {target.path} yet")
        return target

    def _new_code_target(self, path: str, symbol: str) -> ClaimTarget:
        relative = lookup.relative_path(self._root, path)
        if symbol:
            target = ClaimTarget("symbol", self.resolve(path).path, symbol.partition("(")[0].replace("::", "."))
        else:
            is_folder = path.endswith(("/", "\\")) or "." not in relative.rpartition("/")[2]
            target = ClaimTarget("folder" if is_folder else "file", relative)
        self.warnings.append(f"{format_target(target)} does not exist in this worktree yet")
        return target

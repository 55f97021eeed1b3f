"""Find the code that an agent's goal leads to, and the files that the agent has edited since its baseline."""

import hashlib
import os
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path

from synapses.state.records import ClaimTarget, DriftReading
from synapses.team.coupling import CouplingFinder
from synapses.team.drift.reported_state import word_overlap
from synapses_graph.context.draft import MIN_LEADING_SCORE, MIN_RELEVANT_SCORE
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.search.ranking import Hit, Ranking
from synapses_graph.search.task import parse_task_text
from synapses_graph.sources.changes import compute_diff
from synapses_graph.sources.git import rev_parse, split_records, try_git
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.submodules import WORKING

_MAX_HITS_PER_GOAL = 10
_MAX_LEADING_HITS = 3
_COMMIT_HASH = re.compile(r"[0-9a-f]{40,64}")
_REFLOG_COMMIT_ENTRY = re.compile(r"(\w+) commit(?: \(amend\))?:")
_MAX_REFLOG_ENTRIES = 1_000
_BASELINE_TIME_PATTERN = re.compile(r"@\d{1,20}")

DigestsByPath = dict[str, str]


class DriftCodeInspector:
    def __init__(self, graph: Graph, root: Path, is_indexed: PathPredicate) -> None:
        self._graph = graph
        self._root = root
        self._is_indexed = is_indexed
        self._search_hits = cache(self._search_for_goal)

    def _search_for_goal(self, goal: str) -> list[Hit]:
        ranking = Ranking(self._graph, parse_task_text(goal))
        hits = ranking.hits(_MAX_HITS_PER_GOAL, is_code)
        return [] if not hits or ranking.is_weak(hits[0].symbol) else hits

    def files_for_goal(self, goal: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(h.symbol.path for h in self._search_hits(goal) if h.odds >= MIN_RELEVANT_SCORE))

    def shared_symbol_id(self, one: str, other: str) -> str | None:
        """Return the id of a leading hit of one goal that is the other goal's best hit, or is tested by that hit."""
        best_hits = (self._search_hits(goal)[:_MAX_LEADING_HITS] for goal in (one, other))
        first, second = ([hit.symbol for hit in hits if hit.odds >= MIN_LEADING_SCORE] for hits in best_hits)
        for symbols, leading in ((second, first), (first, second)):
            tested = [
                edge.target for best in symbols[:1] if best.is_test for edge in self._graph.edges_leaving_body(best)
            ]
            if shared := [symbol for symbol in leading if symbol in symbols[:1] or symbol.key in tested]:
                return shared[0].id
        return None

    def files_outside_task(self, paths: Iterable[str], baseline: DriftReading) -> list[str]:
        """Return the code files that are over one edge from the files of the baseline's goal, as found then or now."""
        goal_files = [ClaimTarget("file", path) for path in {*baseline.home, *self.files_for_goal(baseline.goal)}]
        # A new file has no edges yet, so a file that is named after the goal counts as inside the task.
        unrelated = (path for path in paths if is_code(path) and not word_overlap(Path(path).stem, baseline.goal))
        finder, files = CouplingFinder(self._graph), [ClaimTarget("file", path) for path in unrelated if goal_files]
        others = (file for file in files if file not in goal_files)
        return [file.path for file in others if not any(finder.edges_between(file, near) for near in goal_files)]

    def starting_point(self) -> tuple[str, DigestsByPath]:
        """Return the HEAD commit, or outside git the time, and the digests of the files that are edited already."""
        head = rev_parse(self._root, "HEAD")
        return head or f"@{time.time_ns()}", self._hash_files(self._uncommitted_paths() if head else ())

    def edits_since(self, baseline: DriftReading) -> DigestsByPath:
        """Return the digest of each file that the agent has edited. Changes that a pull brought do not count."""
        start, before = baseline.baseline, dict(baseline.files)
        if _COMMIT_HASH.fullmatch(start):
            paths = {*self._uncommitted_paths(), *self._paths_committed_since(start), *before}
        else:
            paths = set(self._paths_modified_since(int(start[1:])) if _BASELINE_TIME_PATTERN.fullmatch(start) else ())
        return {path: digest for path, digest in self._hash_files(paths).items() if before.get(path) != digest}

    def _uncommitted_paths(self) -> list[str]:
        diff = compute_diff(self._root, WORKING, self._is_indexed, partial(self._graph.indexed_text, self._root))
        return [change.path for change in diff.changes]

    def _paths_committed_since(self, commit: str) -> list[str]:
        """Read this worktree's reflog, as all the agents on a machine commit under one author name."""
        options = ("-g", "--no-show-signature", f"-{_MAX_REFLOG_ENTRIES}", "--format=%H %gs")
        log = try_git(self._root, "log", *options, "HEAD", "--")
        entries = takewhile(lambda entry: not entry.startswith(commit), os.fsdecode(log or b"").splitlines())
        commits = "".join(f"{match[1]}\n" for entry in entries if (match := _REFLOG_COMMIT_ENTRY.match(entry)))
        listing = ("diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--relative", "--no-renames")
        paths = split_records(try_git(self._root, *listing, stdin=commits.encode()) or b"")
        return list(filter(self._is_indexed, paths))

    def _paths_modified_since(self, nanoseconds: int) -> list[str]:
        paths = []
        for path in self._graph.paths():
            with suppress(OSError):
                if (self._root / path).stat().st_mtime_ns > nanoseconds:
                    paths.append(path)
        return paths

    def _hash_files(self, paths: Collection[str]) -> DigestsByPath:
        texts = ((path, self._graph.indexed_text(self._root, path)) for path in sorted(paths))
        return {path: hashlib.sha256(text.encode()).hexdigest()[:12] for path, text in texts if text is not None}

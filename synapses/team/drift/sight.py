"""What the graph and the files say of an agent's goal and of its edits."""

import hashlib
import os
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from synapses.state.records import Reading, Target
from synapses.team.coupling import Links
from synapses.team.drift.measure import overlap
from synapses_graph.context.draft import MIN_LEADING_SCORE, MIN_RELEVANT_SCORE
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.search.ranking import Hit, Ranking
from synapses_graph.search.task import read_task
from synapses_graph.sources.changes import changes_in
from synapses_graph.sources.git import records, try_git
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.submodules import WORKING

_HITS = 10
_LEADING = 3
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_OWN_COMMIT = re.compile(r"(\w+) commit(?: \(amend\))?:")
_MOST_STEPS = 1_000
_TIME = re.compile(r"@\d{1,20}")

Files = dict[str, str]  # A digest by path.


class Sight:
    def __init__(self, graph: Graph, root: Path, wanted: PathTest) -> None:
        self._graph = graph
        self._root = root
        self._wanted = wanted
        self._hits: dict[str, list[Hit]] = {}

    def _hits_of(self, goal: str) -> list[Hit]:
        if goal not in self._hits:
            ranking = Ranking(self._graph, read_task(goal))
            hits = ranking.hits(_HITS, is_code)
            self._hits[goal] = [] if not hits or ranking.is_weak(hits[0].symbol) else hits
        return self._hits[goal]

    def home(self, goal: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(hit.symbol.path for hit in self._hits_of(goal) if hit.odds >= MIN_RELEVANT_SCORE))

    def shared_code(self, one: str, other: str) -> str | None:
        """Return the id of the best hit of one goal, if it or what it tests leads for the other too."""
        first, second = (
            [h.symbol for h in self._hits_of(g)[:_LEADING] if h.odds >= MIN_LEADING_SCORE] for g in (one, other)
        )
        for own, leading in ((second, first), (first, second)):
            tested = [edge.target for best in own[:1] if best.is_test for edge in self._graph.edges_within(best)]
            if shared := [symbol for symbol in leading if symbol in own[:1] or symbol.key in tested]:
                return shared[0].id
        return None

    def outside(self, paths: Iterable[str], ground: Reading) -> list[str]:
        """Return the code that is more than one edge from where the ground's goal leads, then or now.

        A new file has no edges yet, so one that is named after the goal is inside too.
        """
        home = [Target("file", path) for path in {*ground.home, *self.home(ground.goal)}]
        named_otherwise = (path for path in paths if is_code(path) and not overlap(Path(path).stem, ground.goal))
        links, files = Links(self._graph), [Target("file", path) for path in named_otherwise if home]
        return [f.path for f in files if f not in home and not any(links.edges_between(f, near) for near in home)]

    def baseline(self) -> tuple[str, Files]:
        """Return the commit, or outside git the time, and the edits that are there already."""
        head = try_git(self._root, "rev-parse", "--verify", "--quiet", "HEAD")
        return (head.decode().strip(), self._digests(self._uncommitted())) if head else (f"@{time.time_ns()}", {})

    def edits(self, ground: Reading) -> Files:
        """What a pull brought is no edit of the agent's."""
        before = dict(ground.files)
        if _COMMIT.fullmatch(ground.baseline):
            paths = {*self._uncommitted(), *self._committed_since(ground.baseline), *before}
        else:
            paths = set(self._saved_since(int(ground.baseline[1:])) if _TIME.fullmatch(ground.baseline) else ())
        return {path: digest for path, digest in self._digests(paths).items() if before.get(path) != digest}

    def _uncommitted(self) -> list[str]:
        found = changes_in(self._root, WORKING, self._wanted, lambda path: self._graph.current_text(self._root, path))
        return [change.path for change in found.changes]

    def _committed_since(self, commit: str) -> list[str]:
        """By this worktree's own reflog, as the agents of one machine commit under one name."""
        log = try_git(
            self._root, "log", "-g", "--no-show-signature", f"-{_MOST_STEPS}", "--format=%H %gs", "HEAD", "--"
        )
        steps = takewhile(lambda step: not step.startswith(commit), os.fsdecode(log or b"").splitlines())
        own = "".join(f"{match[1]}\n" for step in steps if (match := _OWN_COMMIT.match(step)))
        listing = ("diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--relative", "--no-renames")
        return list(filter(self._wanted, records(try_git(self._root, *listing, stdin=own.encode()) or b"")))

    def _saved_since(self, nanoseconds: int) -> list[str]:
        paths = []
        for path in self._graph.paths():
            with suppress(OSError):
                paths += [path] * ((self._root / path).stat().st_mtime_ns > nanoseconds)
        return paths

    def _digests(self, paths: Collection[str]) -> Files:
        texts = {path: self._graph.current_text(self._root, path) for path in sorted(paths)}
        return {
            path: hashlib.sha256(text.encode()).hexdigest()[:12] for path, text in texts.items() if text is not None
        }

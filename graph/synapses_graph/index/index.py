"""One index on disk: bring it up to date with a snapshot, then read it, mending it if need be."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from synapses_graph.errors import SynapsesError
from synapses_graph.index import faults
from synapses_graph.index.difference import Progress, UpdateReport
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.graph import Graph
from synapses_graph.index.read_session import Caller, Visit
from synapses_graph.sources.snapshot import Snapshot

T = TypeVar("T")

# One to meet the damage, one to mend it, and some for races with others who are doing the same.
_ATTEMPTS = 6
_MENDING_WAIT_SECONDS = 0.25


def no_progress(_stage: str, _done: int, _total: int) -> None: ...


class Index:
    def __init__(
        self,
        root: Path,
        snapshot: Snapshot,
        progress: Progress = no_progress,
        folder: Path | None = None,
        selection: str = "",
    ) -> None:
        """`folder` holds the index of a snapshot other than the working tree. `selection` stands for its settings."""
        # With the root, or a copy of a sibling worktree's index would pass for a write of this one.
        self._caller = Caller(root, snapshot, f"{str(root)!a} {selection}", progress)
        self._folder = folder

    def read(self, use: Callable[[Graph, UpdateReport], T], *, rebuild: bool = False) -> T:
        """Update the index, and call `use` on a view that no writer can change. After a fault it is called again."""
        return self._read(use, replace(self._caller, rebuild=rebuild))

    def refresh(self, *, wait: bool) -> UpdateReport:
        """Update it ahead of any query. An index that another version made is left to the next query."""
        return self._read(lambda _, report: report, replace(self._caller, wait=wait, spare_other_version=True))

    def _read(self, use: Callable[[Graph, UpdateReport], T], caller: Caller) -> T:
        for _ in range(_ATTEMPTS):
            visit = Visit(caller, self._folder)
            identity = visit.folder.identity()
            try:
                with faults.explained(visit.folder.path), visit.current() as (connection, report):
                    return use(Graph(connection), report)
            except faults.DamageError as error:
                fault: SynapsesError = error
                with faults.explained(visit.folder.path), suppress(FileNotFoundError):
                    _discard(visit.folder, identity, caller.progress)
            except faults.RaceError as error:
                fault = error
        raise fault


def _discard(folder: IndexFolder, damaged: tuple[int, int] | None, progress: Progress) -> None:
    while folder.identity() == damaged:  # Otherwise someone else is mending it.
        with folder.turn_within(_MENDING_WAIT_SECONDS) as is_ours:
            if is_ours and folder.identity() == damaged:
                folder.discard()
                return
        progress(*folder.shared_progress())

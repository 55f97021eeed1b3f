"""One index on disk: bring it up to date with a snapshot, then read it.

Any number of threads and processes may do so at once. Invariant: a writer's listing is newer than the write before
it. Otherwise it could put back a state that the last writer had already seen change.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from synapses_graph.errors import SynapsesError
from synapses_graph.index import database, faults
from synapses_graph.index.difference import Progress, Restamp, UpdateReport, compare, restamps_if_unchanged
from synapses_graph.index.folder import BusyError, IndexFolder
from synapses_graph.index.graph import Graph
from synapses_graph.sources.snapshot import Listing, Snapshot

T = TypeVar("T")

# One to meet the damage, one to mend it, and some for races with others who are doing the same.
_ATTEMPTS = 6


def no_progress(_stage: str, _done: int, _total: int) -> None: ...


class OtherVersionError(SynapsesError):
    """Two versions that each replaced the other's index unasked would do so for ever."""


class _Policy(Struct, frozen=True):
    rebuild: bool = False
    wait: bool = True
    spare_other_version: bool = False


class Index:
    def __init__(
        self, root: Path, snapshot: Snapshot, progress: Progress = no_progress, folder: Path | None = None
    ) -> None:
        """`folder` holds the index of a snapshot other than the working tree."""
        self._root = root
        self._snapshot = snapshot
        self._progress = progress
        self._folder = folder and IndexFolder(folder)

    def read(self, use: Callable[[Graph, UpdateReport], T], *, rebuild: bool = False) -> T:
        """Update the index, and call `use` on a view that no writer can change. After a fault it is called again."""
        return self._read(use, _Policy(rebuild=rebuild))

    def refresh(self, *, wait: bool) -> UpdateReport:
        """Update it ahead of any query. An index that another version made is left to the next query."""
        return self._read(lambda _, report: report, _Policy(wait=wait, spare_other_version=True))

    def _read(self, use: Callable[[Graph, UpdateReport], T], policy: _Policy) -> T:
        for _ in range(_ATTEMPTS):
            listing = self._snapshot.scan()
            folder = self._folder or IndexFolder.of(self._root, is_tracked=listing.tracks_index)
            identity = folder.identity()
            try:
                with faults.explained(folder.path), self._current(folder, listing, policy) as (connection, report):
                    return use(Graph(connection), report)
            except faults.DamageError as error:
                fault: SynapsesError = error
                with faults.explained(folder.path), folder.turn(self._progress, wait=policy.wait):
                    if folder.identity() == identity:  # Otherwise someone else has mended it.
                        folder.discard()
            except faults.RaceError as error:
                fault = error
        raise fault

    @contextmanager
    def _current(
        self, folder: IndexFolder, listing: Listing, policy: _Policy
    ) -> Iterator[tuple[sqlite3.Connection, UpdateReport]]:
        """Yield a connection inside a read transaction. One is opened for each call, so none holds a deleted file."""
        if folder.identity() and not policy.rebuild:
            with _connected(folder) as connection:
                restamps = self._begin_if_current(connection, listing, policy)
                if restamps is not None:
                    yield connection, UpdateReport()
            if restamps is not None:
                _record(folder, restamps)
                return
        with ExitStack() as stack:
            with folder.turn(self._progress, wait=policy.wait) as progress:
                if not folder.identity():
                    folder.discard()
                connection = stack.enter_context(_connected(folder))
                report = self._update(connection, listing, policy, progress)
                database.shorten_log(connection, folder.database)
                database.begin_reading(connection)
            yield connection, report

    def _begin_if_current(
        self, connection: sqlite3.Connection, listing: Listing, policy: _Policy
    ) -> list[Restamp] | None:
        """Return None if it is not, or else the new stamps of files whose bytes are the same."""
        header = database.begin_reading(connection)
        if policy.spare_other_version and header.fingerprint and not header.is_ours:
            raise OtherVersionError("another version of Synapses or Python made the index: a query will rebuild it")
        if not header.is_readable or header.root_name != self._root.name:
            return None
        if listing.agrees_with == header.written_ns:
            return []
        difference = compare(connection, listing)
        if not difference:
            listing.agrees_with = header.written_ns
        return restamps_if_unchanged(connection, self._snapshot, listing, difference)

    def _update(
        self, connection: sqlite3.Connection, listing: Listing, policy: _Policy, progress: Progress
    ) -> UpdateReport:
        from synapses_graph.index.changes import Changes
        from synapses_graph.index.seeding import copy_from_sibling

        header = database.read_header(connection)
        if not header.is_ours and not policy.rebuild and self._folder is None:
            copy_from_sibling(connection, self._root)
        elif header.written_ns >= listing.taken_ns:
            listing = self._snapshot.scan()
            is_current = not policy.rebuild and self._begin_if_current(connection, listing, policy) is not None
            connection.rollback()
            if is_current:  # The writer that we waited for had the same change to make.
                return UpdateReport()
        return Changes(connection, self._snapshot, listing, progress).apply(self._root.name, rebuild=policy.rebuild)


@contextmanager
def _connected(folder: IndexFolder) -> Iterator[sqlite3.Connection]:
    with closing(database.connect(folder.database)) as connection, faults.checked(connection):
        yield connection


def _record(folder: IndexFolder, restamps: list[Restamp]) -> None:
    """This only saves reading those files again, so it is not worth a wait or an error."""
    if restamps:
        with (
            suppress(BusyError, OSError, sqlite3.Error),
            folder.turn(no_progress, wait=False),
            closing(database.connect(folder.database)) as connection,
            database.writing(connection),
        ):
            connection.executemany("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", restamps)

"""Get a view of the index that holds every change made before a listing, beside any number of other callers.

Invariant: a writer's listing is newer than the write before it. Otherwise it could put back a state that the last
writer had already seen change.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from synapses_graph.errors import SynapsesError
from synapses_graph.index import database, faults
from synapses_graph.index.database import Header
from synapses_graph.index.difference import Progress, Restamp, UpdateReport, compare, restamps_if_unchanged
from synapses_graph.index.folder import IndexFolder
from synapses_graph.sources.snapshot import Snapshot

_LOOK_AGAIN_SECONDS = 0.1


class BusyError(SynapsesError):
    """Another writer is at work, and the caller would not wait."""


class OtherVersionError(SynapsesError):
    """Two versions that each replaced the other's index unasked would do so for ever."""


class Caller(Struct, frozen=True):
    root: Path
    snapshot: Snapshot
    selection: str  # Callers with the same one list the same files.
    progress: Progress
    rebuild: bool = False
    wait: bool = True
    spare_other_version: bool = False


class Visit:
    """A connection is opened for each, so a long-running server never holds on to a deleted file."""

    def __init__(self, caller: Caller, folder: Path | None) -> None:
        self._caller = caller
        self._listing = caller.snapshot.scan()
        self._asked_ns = self._listing.taken_ns
        self._first_seen_write: int | None = None
        self._restamps: list[Restamp] = []
        self._is_own_folder = folder is None
        is_tracked = self._listing.tracks_index
        self.folder = IndexFolder(folder) if folder else IndexFolder.of(caller.root, is_tracked=is_tracked)

    @contextmanager
    def current(self) -> Iterator[tuple[sqlite3.Connection, UpdateReport]]:
        """Yield a connection inside a read transaction."""
        with ExitStack() as stack:
            while not (found := self._as_it_is(stack) or self._updated(stack)):
                if not self._caller.wait:
                    raise BusyError("another process is updating the index")
                self._caller.progress(*self.folder.shared_progress())
            yield found
        self._record_stamps()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with closing(database.connect(self.folder.database)) as connection, faults.checked(connection):
            yield connection

    def _as_it_is(self, stack: ExitStack) -> tuple[sqlite3.Connection, UpdateReport] | None:
        if self._caller.rebuild or not self.folder.identity():
            return None
        with ExitStack() as look:
            connection = look.enter_context(self._connected())
            if not self._will_do(connection, database.begin_reading(connection)):
                return None
            stack.push(look.pop_all())
        return connection, UpdateReport()

    def _will_do(self, connection: sqlite3.Connection, header: Header) -> bool:
        caller = self._caller
        self._spare_if_asked(header)
        is_first_look = self._first_seen_write is None
        if is_first_look:
            self._first_seen_write = header.written_ns
        if not self._is_comparable(header):
            return False
        if is_first_look:
            return self._matches(connection, header)
        # One write serves all who asked before its listing, or a busy checkout would starve some. Only a write made
        # while we wait is judged by its time, as the clock may have been set back since an older one.
        is_new = header.written_ns != self._first_seen_write
        return is_new and header.selection == caller.selection and header.listed_ns >= self._asked_ns

    def _is_comparable(self, header: Header) -> bool:
        return header.is_readable and header.root_name == _name_of(self._caller.root)

    def _matches(self, connection: sqlite3.Connection, header: Header) -> bool:
        difference = compare(connection, self._listing, header.written_ns)
        restamps = restamps_if_unchanged(connection, self._caller.snapshot, self._listing, difference)
        self._restamps = restamps or []
        return restamps is not None

    def _updated(self, stack: ExitStack) -> tuple[sqlite3.Connection, UpdateReport] | None:
        with self.folder.turn_within(_LOOK_AGAIN_SECONDS if self._caller.wait else 0) as is_ours:
            if not is_ours:
                return None
            if not self._is_made_by_this_version():
                self.folder.start_anew()
            connection = stack.enter_context(self._connected())
            report = UpdateReport() if self._was_done_meanwhile(connection) else self._write(connection)
            database.begin_reading(connection)
            return connection, report

    def _is_made_by_this_version(self) -> bool:
        """Another's file is not written over, as its free pages and its log would keep text that this one masks."""
        if not self.folder.identity():
            return False
        with self._connected() as connection:
            header = database.read_header(connection)
        self._spare_if_asked(header)
        return header.is_ours

    def _spare_if_asked(self, header: Header) -> None:
        if self._caller.spare_other_version and header.fingerprint and not header.is_ours:
            raise OtherVersionError("another version of Synapses or Python made the index: a query will rebuild it")

    def _was_done_meanwhile(self, connection: sqlite3.Connection) -> bool:
        """If not, leave a listing that is fit to write."""
        header, caller = database.read_header(connection), self._caller
        if not caller.rebuild and self._will_do(connection, header):
            return True
        if header.written_ns < self._listing.taken_ns:
            return False
        self._listing = caller.snapshot.scan()
        return not caller.rebuild and self._is_comparable(header) and self._matches(connection, header)

    def _write(self, connection: sqlite3.Connection) -> UpdateReport:
        from synapses_graph.index.build.changes import Changes
        from synapses_graph.index.build.seeding import copy_from_sibling

        caller = self._caller
        if self._is_own_folder and not caller.rebuild and not database.read_header(connection).is_ours:
            copy_from_sibling(connection, caller.root)
        changes = Changes(connection, caller.snapshot, self._listing, self.folder.sharing(caller.progress))
        report = changes.apply(_name_of(caller.root), caller.selection, rebuild=caller.rebuild)
        database.shorten_log(connection, self.folder.database)
        return report

    def _record_stamps(self) -> None:
        """This only saves reading those files again, so it is not worth a wait or an error."""
        if not self._restamps:
            return
        with suppress(OSError, sqlite3.Error), self.folder.turn_within(0) as is_ours:
            if is_ours:
                with closing(database.connect(self.folder.database)) as connection, database.writing(connection):
                    connection.executemany("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", self._restamps)


def _name_of(root: Path) -> str:
    """SQLite takes only valid Unicode."""
    return root.name.encode(errors="replace").decode()

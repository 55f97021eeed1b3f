"""Open a view of the index that holds every change made before the request, while others read and write it too.

Invariant: a writer's listing is newer than the previous write. Otherwise the writer could restore a state of the files
that the previous writer had already seen change.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from synapses_graph.errors import SynapsesError
from synapses_graph.index import database, difference, errors
from synapses_graph.index.database import IndexHeader
from synapses_graph.index.difference import Progress, StampUpdate, UpdateReport
from synapses_graph.index.folder import IndexFolder
from synapses_graph.sources.snapshot import FileSnapshot

_LOCK_WAIT_SECONDS = 0.1


class BusyError(SynapsesError):
    """Another writer holds the lock, and the caller chose not to wait."""


class OtherVersionError(SynapsesError):
    """Another version built the index. If two versions rebuilt each other's in the background, it would never end."""


class IndexReadRequest(Struct, frozen=True):
    root: Path
    snapshot: FileSnapshot
    settings_key: str  # Requests with the same selection list the same files.
    progress: Progress
    wrappers: str = ""
    rebuild: bool = False
    wait_for_lock: bool = True
    fail_on_other_version: bool = False


class ReadSession:
    """One read of the index. It has its own connection, so a long-running server never holds a deleted file open."""

    def __init__(self, request: IndexReadRequest, folder: Path | None) -> None:
        self._request = request
        self._listing = request.snapshot.scan()
        self._requested_ns = self._listing.taken_ns
        self._first_seen_write_ns: int | None = None
        self._new_stamps: list[StampUpdate] = []
        self._uses_default_folder = folder is None
        is_tracked = self._listing.is_index_in_git
        self.folder = IndexFolder(folder) if folder else IndexFolder.for_project(request.root, is_tracked=is_tracked)

    @contextmanager
    def open_up_to_date(self) -> Iterator[tuple[sqlite3.Connection, UpdateReport]]:
        """Yield a connection inside a read transaction."""
        with ExitStack() as stack:
            while not (opened := self._open_if_fresh(stack) or self._update_and_open(stack)):
                if not self._request.wait_for_lock:
                    raise BusyError("another process is updating the index")
                self._request.progress(*self.folder.read_writer_progress())
            yield opened
        self._store_new_stamps()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with closing(database.open_db(self.folder.database_path)) as connection, errors.detect_corruption(connection):
            yield connection

    def _open_if_fresh(self, stack: ExitStack) -> tuple[sqlite3.Connection, UpdateReport] | None:
        if self._request.rebuild or not self.folder.inode_and_mtime():
            return None
        with ExitStack() as attempt:
            connection = attempt.enter_context(self._connect())
            if not self._is_fresh_enough(connection, database.begin_read_transaction(connection)):
                return None
            stack.push(attempt.pop_all())
        return connection, UpdateReport()

    def _is_fresh_enough(self, connection: sqlite3.Connection, header: IndexHeader) -> bool:
        request = self._request
        self._raise_if_keeping_other_version(header)
        is_first_check = self._first_seen_write_ns is None
        if is_first_check:
            self._first_seen_write_ns = header.written_ns
        if not self._is_comparable(header):
            return False
        if is_first_check:
            return self._matches_listing(connection, header)
        # A write satisfies every request made before its listing, or some would starve in a busy checkout. Only a write
        # made during this wait is judged by its time, as the clock may have been set back since an older one.
        is_new = header.written_ns != self._first_seen_write_ns
        return is_new and header.selection == request.settings_key and header.listed_ns >= self._requested_ns

    def _is_comparable(self, header: IndexHeader) -> bool:
        expected = _storable_root_name(self._request.root), self._request.wrappers
        return header.is_readable and (header.root_name, header.wrappers) == expected

    def _matches_listing(self, connection: sqlite3.Connection, header: IndexHeader) -> bool:
        stale = difference.find_stale_files(connection, self._listing, header.written_ns)
        updates = difference.new_stamps_if_unchanged(connection, self._request.snapshot, self._listing, stale)
        self._new_stamps = updates or []
        return updates is not None

    def _update_and_open(self, stack: ExitStack) -> tuple[sqlite3.Connection, UpdateReport] | None:
        with self.folder.try_write_lock(_LOCK_WAIT_SECONDS if self._request.wait_for_lock else 0) as has_lock:
            if not has_lock:
                return None
            if not self._is_current_version():
                self.folder.create_empty_database()
            connection = stack.enter_context(self._connect())
            report = UpdateReport() if self._was_updated_meanwhile(connection) else self._write_update(connection)
            database.begin_read_transaction(connection)
            return connection, report

    def _is_current_version(self) -> bool:
        """Another version's file must be replaced, as its free pages and log could keep secrets that this one masks."""
        if not self.folder.inode_and_mtime():
            return False
        with self._connect() as connection:
            header = database.read_index_header(connection)
        self._raise_if_keeping_other_version(header)
        return header.is_current_version

    def _raise_if_keeping_other_version(self, header: IndexHeader) -> None:
        if self._request.fail_on_other_version and header.fingerprint and not header.is_current_version:
            raise OtherVersionError("another version of Synapses or Python made the index: a query will rebuild it")

    def _was_updated_meanwhile(self, connection: sqlite3.Connection) -> bool:
        """Return whether another writer made the index fresh enough. If not, renew the listing if it is too old."""
        header, request = database.read_index_header(connection), self._request
        if not request.rebuild and self._is_fresh_enough(connection, header):
            return True
        if header.written_ns < self._listing.taken_ns:
            return False
        self._listing = request.snapshot.scan()
        return not request.rebuild and self._is_comparable(header) and self._matches_listing(connection, header)

    def _write_update(self, connection: sqlite3.Connection) -> UpdateReport:
        from synapses_graph.index.build.seeding import copy_sibling_index
        from synapses_graph.index.build.update import IndexUpdate

        request = self._request
        may_copy = self._uses_default_folder and not request.rebuild
        if may_copy and not database.read_index_header(connection).is_current_version:
            copy_sibling_index(connection, request.root)
        progress = self.folder.publish_progress(request.progress)
        update = IndexUpdate(connection, request.snapshot, self._listing, progress)
        report = update.apply(
            _storable_root_name(request.root), request.settings_key, request.wrappers, rebuild=request.rebuild
        )
        database.truncate_wal_if_large(connection, self.folder.database_path)
        return report

    def _store_new_stamps(self) -> None:
        """New stamps only save reading those files again, so storing them is not worth a wait or an error."""
        if not self._new_stamps:
            return
        with suppress(OSError, sqlite3.Error), self.folder.try_write_lock(0) as has_lock:
            if has_lock:
                with closing(database.open_db(self.folder.database_path)) as db, database.write_transaction(db):
                    db.executemany("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", self._new_stamps)


def _storable_root_name(root: Path) -> str:
    """Return the root folder's name as valid Unicode, which SQLite requires."""
    return root.name.encode(errors="replace").decode()

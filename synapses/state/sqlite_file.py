"""The state in a file beside the repository, into which the databases of its former locations are merged."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses.state.backend import BUSY_SECONDS, Namespace, Rows
from synapses.state.file_identity import identity_of
from synapses.state.fingerprints import fingerprint_of
from synapses.state.former_locations import FormerFile, former_files
from synapses.state.location import DATABASE, Location, enclosing_location
from synapses.state.mirror import copy_database, mirror_of, update_mirror
from synapses.state.paths import joined, relative
from synapses.state.project_keys import FOLDER_FINGERPRINT, KEY_SEPARATOR, folder_fingerprints
from synapses.state.receipt_file import adopt_receipts
from synapses.state.records import RECORDS, Fingerprints, Record, WorktreePhase
from synapses.state.revisions import revisions
from synapses.state.rows import key_column, key_of
from synapses_graph.errors import SynapsesError
from synapses_graph.private import restrict_to_owner

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from synapses.state.database import WritableRows

_ALL = Namespace()


class SqliteFile:
    namespaces: Sequence[Namespace] = (_ALL,)

    def __init__(self, location: Location) -> None:
        self.name = str(location.database)
        self._location = location

    @contextmanager
    def reading(self) -> Iterator[Rows | None]:
        with self._location.explained():
            self._adopt_former_state()
            with _reading(self._location) as rows:
                yield rows
        if rows is not None:
            update_mirror(self._location, DATABASE, has_changed=False)

    @contextmanager
    def writing(self) -> Iterator["WritableRows"]:
        with self._location.explained():
            self._adopt_former_state()
            with _transaction(self._location) as rows:
                yield rows
        update_mirror(self._location, DATABASE, has_changed=True)

    def _adopt_former_state(self) -> None:
        location = self._location
        if not location.repositories:
            self._restore_from_mirror()
            return
        formers = former_files(location)
        adopt_receipts(location, formers)
        for former in formers:
            if former.file.name == DATABASE:
                self._adopt(former)
        if around := enclosing_location(location):
            self._adopt_from_enclosing(around)

    def _restore_from_mirror(self) -> None:
        location = self._location
        mirror = replace(location, folder=mirror_of(location.root))
        if not _is_empty(location.database) or _is_empty(mirror.database):
            return
        with _transaction(location) as rows:
            if not rows.keys(_ALL):  # Otherwise another process was first.
                with mirror.explained(), _transaction(mirror) as saved:
                    _merge(saved, rows, {key: key for key in saved.keys(_ALL)})

    def _adopt(self, former: FormerFile) -> None:
        source = replace(former.owner, folder=former.file.parent)
        with _transaction(self._location) as rows:
            if not former.file.exists():  # Another process was first.
                return
            with source.explained(), _transaction(source) as earlier:
                keys = {
                    key: KEY_SEPARATOR.join(joined(source.project, path) for path in key.split(KEY_SEPARATOR))
                    for key in earlier.keys(_ALL)
                }
                _merge(earlier, rows, keys, source.worktree)
                oldest = earlier.keys(_ALL).get("")
            if source.project and oldest is not None and not folder_fingerprints(rows, [source.project]):
                # git may never learn this name, as the folder can be moved again before the first commit.
                fingerprint = fingerprint_of(source.root, "", source.worktree)
                rows.put(source.project, Fingerprints(FOLDER_FINGERPRINT, (fingerprint,), oldest))
        # Only after the commit, and under the lock again, so that nobody is reading it.
        with _transaction(self._location):
            former.retire()

    def _adopt_from_enclosing(self, around: Location) -> None:
        """Take what was stored while this repository was a folder or a submodule of the one around it."""
        try:
            with reading_in_place(around) as current:
                keys = _keys_inside(current, around)
        except SynapsesError:  # A fault in another repository's state is not this one's.
            return
        if not keys:
            return
        with _transaction(around) as earlier:
            with _transaction(self._location) as rows:
                _merge(earlier, rows, keys)
            for kind in RECORDS:
                for key, record in earlier.all(kind, keys):
                    earlier.delete(key, kind, key_of(record))


@contextmanager
def reading_in_place(location: Location) -> Iterator[Rows]:
    """Read another project's database. An older schema is upgraded, but nothing is moved into it."""
    with location.explained():
        if _is_empty(location.database):  # Its first writer may hold the lock, and be waiting for the caller.
            yield Rows(datetime.now(UTC))
            return
        with _reading(location) as current:
            if current is not None:
                yield current
                return
        with _transaction(location) as upgraded:
            yield upgraded


def _keys_inside(rows: Rows, around: Location) -> dict[str, str]:
    """Return the keys of the projects in a folder, each with its path from there.

    A clone that was made where a project used to be is another folder, and gets nothing.
    """
    paths = {key: relative(key.partition(KEY_SEPARATOR)[0], around.project) for key in rows.keys(_ALL)}
    found = {key: path for key, path in paths.items() if path is not None and (around.root / path).is_dir()}
    for key, known in folder_fingerprints(rows, found).items():
        if known.worktree == around.worktree and known.identity != identity_of(around.root / found[key]):
            del found[key]
    return found


def _is_empty(file: Path) -> bool:
    """A first write that failed leaves an empty file."""
    return not os.path.exists(file) or not file.stat().st_size


def _merge(source: Rows, target: "WritableRows", keys: dict[str, str], worktree: str = "") -> None:
    """Copy the rows under some keys to other keys. What is there already stays."""
    for kind in RECORDS:
        for key, record in source.all(kind, keys):
            own: Record = record
            if isinstance(record, WorktreePhase):
                own = replace(record, worktree=record.worktree or worktree)
            if not target.all(kind, [keys[key]], **{key_column(kind): key_of(own)}):
                target.put(keys[key], own)


@contextmanager
def _reading(location: Location) -> Iterator[Rows | None]:
    if not location.database.exists():
        yield Rows(datetime.now(UTC))
        return
    with closing(sqlite3.connect(location.database, timeout=BUSY_SECONDS)) as connection:
        connection.row_factory = sqlite3.Row
        connection.execute("BEGIN")
        yield Rows(datetime.now(UTC), connection.execute) if _is_current(connection) else None


@lru_cache(maxsize=16)
def _engine(file: Path) -> "Engine":
    """It keeps compiled statements, and no connection."""
    from sqlalchemy import URL, NullPool, create_engine

    # The driver's own transactions leave out changes to the schema, and take the write lock too late.
    options = {"timeout": BUSY_SECONDS, "isolation_level": None}
    return create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, connect_args=options)


@contextmanager
def _transaction(location: Location) -> Iterator["WritableRows"]:
    from synapses.state.database import WritableRows, begun, bring_up_to_date

    location.prepare()
    file = location.database
    with begun(_engine(file)) as connection:
        restrict_to_owner(location.folder)  # Before the first write, as the journal takes the database's mode.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        bring_up_to_date(connection, str(file), lambda revision: _back_up(file, revision))
        yield WritableRows(connection, datetime.now(UTC))


def _back_up(file: Path, revision: str) -> None:
    """Through a second connection, as SQLite copies from none that is writing. Our lock keeps other writers out."""
    backup = file.with_name(f"{file.name}.{revision}.backup")
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    copy_database(file, partial)
    partial.replace(backup)


def _is_current(connection: sqlite3.Connection) -> bool:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
        return False
    return [row[0] for row in connection.execute("SELECT version_num FROM alembic_version")] == revisions()[-1:]

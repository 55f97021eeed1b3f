"""The state in a file beside the repository."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.state.backend import BUSY_SECONDS, DriverView, View
from synapses.state.location import DATABASE, Location, outside_git
from synapses.state.records import RECORDS
from synapses.state.revisions import revisions
from synapses.state.rows import key_of
from synapses_graph.sources.git import git
from synapses_graph.sources.snapshot import INDEX_FOLDER

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from synapses.state.database import Transaction


class SqliteFile:
    def __init__(self, root: Path, location: Location) -> None:
        self.name = str(location.database)
        self._root = root
        self._location = location

    @contextmanager
    def reading(self) -> Iterator[View | None]:
        with self._location.explained():
            self._adopt_earlier_state()
            if not self._location.database.exists():
                yield DriverView(datetime.now(UTC))
                return
            with closing(sqlite3.connect(self._location.database, timeout=BUSY_SECONDS)) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute("BEGIN")
                is_current = _is_current(connection)
                yield DriverView(datetime.now(UTC), self._location.project, connection.execute) if is_current else None

    @contextmanager
    def writing(self) -> Iterator["Transaction"]:
        with self._location.explained():
            self._adopt_earlier_state()
            with _transaction(self._location) as state:
                yield state

    def _adopt_earlier_state(self) -> None:
        """Take in what was stored before `git init`. One that came with a clone is not ours."""
        file = self._root / INDEX_FOLDER / DATABASE
        if file == self._location.database or not file.exists():
            return
        if git(self._root, "ls-files", "--", f":(icase){INDEX_FOLDER}") != b"":
            return
        with _transaction(self._location) as state:
            if not file.exists():  # Another process was first.
                return
            with _transaction(outside_git(self._root)) as earlier:
                for record in (record for kind in RECORDS for record in earlier.all(kind)):
                    if state.get(type(record), key_of(record)) is None:
                        state.put(record)
        # Only after the commit, and under the lock again, so that nobody is reading it.
        with _transaction(self._location):
            if file.exists():
                file.replace(file.with_name(f"{DATABASE}.moved"))


@lru_cache(maxsize=16)
def _engine(file: Path) -> "Engine":
    """It keeps compiled statements, and no connection."""
    from sqlalchemy import URL, NullPool, create_engine

    # The driver's own transactions leave out changes to the schema, and take the write lock too late.
    options = {"timeout": BUSY_SECONDS, "isolation_level": None}
    return create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, connect_args=options)


@contextmanager
def _transaction(location: Location) -> Iterator["Transaction"]:
    from synapses.state.database import Transaction, begun, bring_up_to_date

    location.prepare()
    file = location.database
    with begun(_engine(file)) as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        bring_up_to_date(connection, str(file), lambda revision: _back_up(file, revision))
        yield Transaction(connection, location.project, datetime.now(UTC))


def _back_up(file: Path, revision: str) -> None:
    """Through a second connection, as SQLite copies from none that is writing. Our lock keeps other writers out."""
    backup = file.with_name(f"{file.name}.{revision}.backup")
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(partial)) as copy:
        source.backup(copy)
    partial.replace(backup)


def _is_current(connection: sqlite3.Connection) -> bool:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
        return False
    return [row[0] for row in connection.execute("SELECT version_num FROM alembic_version")] == revisions()[-1:]

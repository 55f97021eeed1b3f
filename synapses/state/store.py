"""Read and write one project's state. Reading creates nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.state.location import DATABASE, Location, locate, outside_git
from synapses.state.records import RECORDS
from synapses.state.revisions import revisions
from synapses.state.rows import R, from_rows, key_of
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import git
from synapses_graph.sources.snapshot import INDEX_FOLDER

if TYPE_CHECKING:
    from synapses.state.database import Transaction

BUSY_SECONDS = 30


class Store:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.location = locate(root)

    def all(self, kind: type[R]) -> list[R]:
        """Every packet reads, and loading SQLAlchemy would double the time of one from the shell."""
        with self._explained():
            self._adopt_earlier_state()
            if not self.location.database.exists():
                return []
            with closing(sqlite3.connect(self.location.database, timeout=BUSY_SECONDS)) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute("BEGIN")
                if _is_current(connection):
                    query = f"SELECT * FROM {kind.table} WHERE project = ?"
                    return from_rows(kind, connection.execute(query, (self.location.project,)))
        with self.writing() as state:
            return state.all(kind)

    @contextmanager
    def writing(self) -> Iterator["Transaction"]:
        with self._explained():
            self._adopt_earlier_state()
            with _transaction(self.location) as state:
                yield state

    @contextmanager
    def editing_files(self) -> Iterator[None]:
        """Be the one process that edits the repository's ADRs or rules. The system frees a dead one's lock."""
        from filelock import FileLock, Timeout

        with self._explained():
            self.location.prepare()
            try:
                held = FileLock(self.location.folder / f"{DATABASE}.files.lock").acquire(BUSY_SECONDS, 0.02)
            except Timeout:
                raise SynapsesError("another process is editing the ADRs or rules: try again") from None
        with held:
            yield

    def _adopt_earlier_state(self) -> None:
        """Take in what was stored before `git init`. One that came with a clone is not ours."""
        file = self._root / INDEX_FOLDER / DATABASE
        if file == self.location.database or not file.exists():
            return
        if git(self._root, "ls-files", "--", f":(icase){INDEX_FOLDER}") != b"":
            return
        with _transaction(self.location) as state:
            if not file.exists():  # Another process was first.
                return
            with _transaction(outside_git(self._root)) as earlier:
                for record in (record for kind in RECORDS for record in earlier.all(kind)):
                    if state.get(type(record), key_of(record)) is None:
                        state.put(record)
        # Only after the commit, and under the lock again, so that nobody is reading it.
        with _transaction(self.location):
            if file.exists():
                file.replace(file.with_name(f"{DATABASE}.moved"))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SynapsesError(f"cannot use the state database {self.location.database}: {cause}") from None


@contextmanager
def _transaction(location: Location) -> Iterator["Transaction"]:
    from synapses.state.database import transaction

    location.prepare()
    with transaction(location.database, location.project, BUSY_SECONDS) as state:
        yield state


def _is_current(connection: sqlite3.Connection) -> bool:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
        return False
    return [row[0] for row in connection.execute("SELECT version_num FROM alembic_version")] == revisions()[-1:]

"""Open the state database for writing, at the newest revision.

Invariant: the revision is read, the backup made and the schema changed under the one write lock and in one
transaction. So of two processes that race, the second finds the work done, and a killed one leaves nothing half done.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, inspect, text
from sqlalchemy.exc import DBAPIError

from synapses.state.records import Record
from synapses.state.revisions import MIGRATIONS, revisions
from synapses.state.rows import R, from_rows, key_column, key_of, to_row
from synapses.state.schema import TABLES
from synapses_graph.errors import SynapsesError, quoted


class Transaction:
    """The rows of one project."""

    def __init__(self, connection: Connection, project: str) -> None:
        self._db = connection
        self._project = project

    def all(self, kind: type[R]) -> list[R]:
        table = TABLES[kind]
        return from_rows(kind, self._db.execute(table.select().filter_by(project=self._project)).mappings())

    def get(self, kind: type[R], key: str) -> R | None:
        rows = self._db.execute(TABLES[kind].select().filter_by(**self._keys(kind, key))).mappings()
        return next(iter(from_rows(kind, rows)), None)

    def put(self, record: Record) -> None:
        self.delete(type(record), key_of(record))
        self._db.execute(TABLES[type(record)].insert(), to_row(record) | {"project": self._project})

    def delete(self, kind: type[Record], key: str) -> bool:
        return self._db.execute(TABLES[kind].delete().filter_by(**self._keys(kind, key))).rowcount > 0

    def _keys(self, kind: type[Record], key: str) -> dict[str, str]:
        return {"project": self._project, key_column(kind): key}


@contextmanager
def transaction(file: Path, project: str, busy_seconds: float) -> Iterator[Transaction]:
    # The driver's own transactions leave out changes to the schema, and take the write lock too late.
    options = {"timeout": busy_seconds, "isolation_level": None}
    engine = create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, connect_args=options)
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            _bring_up_to_date(connection, file)
            yield Transaction(connection, project)
    except DBAPIError as error:
        raise error.orig or error from None


def _bring_up_to_date(connection: Connection, file: Path) -> None:
    tables = inspect(connection).get_table_names()
    revision = (
        connection.scalar(text("SELECT version_num FROM alembic_version")) if "alembic_version" in tables else None
    )
    if revision == revisions()[-1]:
        return
    if revision is None and tables:
        raise SynapsesError(f"{file} is not a state database of Synapses, and was left as it is")
    if revision is not None and revision not in revisions():
        raise SynapsesError(
            f"{file} is from a newer version of Synapses (revision {quoted(str(revision))}), and was left as it is: "
            "upgrade Synapses"
        )
    if revision is not None:
        _back_up(file, file.with_name(f"{file.name}.{revision}.backup"))
    upgrade(connection, "head")


def _back_up(file: Path, backup: Path) -> None:
    """Through a second connection, as SQLite copies from none that is writing. Our lock keeps other writers out."""
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(partial)) as copy:
        source.backup(copy)
    partial.replace(backup)


def upgrade(connection: Connection, revision: str) -> None:
    """Without Alembic's `env.py`, whose context is a global of the process."""
    from alembic.operations import Operations
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(MIGRATIONS))
    context = MigrationContext.configure(connection)
    for script in list(scripts.iterate_revisions(revision, context.get_current_revision()))[::-1]:
        script.module.upgrade(Operations(context))
        context.stamp(scripts, script.revision)

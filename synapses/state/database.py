"""Write to a SQLite or PostgreSQL state database through SQLAlchemy, and upgrade its schema.

Invariant: the revision is read, the backup made and the schema changed under the one write lock and in one
transaction. So of two processes that race, the second finds the work done, and a killed one leaves nothing half done.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import Connection, Engine, inspect, text
from sqlalchemy.exc import DBAPIError

from synapses.state.backend import RowReader
from synapses.state.records import StateRecord
from synapses.state.revisions import MIGRATIONS_DIR, schema_revisions
from synapses.state.rows import key_column, record_key, to_row
from synapses.state.schema import TABLES
from synapses_graph.errors import SynapsesError, quoted


class RowWriter(RowReader):
    def __init__(self, connection: Connection, now: datetime, placeholder: str = "?") -> None:
        """The caller has to read `now` after it has taken the write lock."""
        run = connection.exec_driver_sql
        super().__init__(now, lambda query, values: run(query, tuple(values)).mappings(), placeholder)
        self._connection = connection

    def put(self, project: str, record: StateRecord) -> None:
        self.delete(project, type(record), record_key(record))
        self._connection.execute(TABLES[type(record)].insert(), to_row(record) | {"project": project})

    def delete(self, project: str, kind: type[StateRecord], key: str) -> None:
        self._connection.execute(TABLES[kind].delete().filter_by(project=project, **{key_column(kind): key}))


@contextmanager
def begin_transaction(engine: Engine) -> Iterator[Connection]:
    """Raise the driver's own errors, as SQLAlchemy's errors quote the statement and its values."""
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        raise error.orig or error from None


def ensure_current_schema(connection: Connection, name: str, back_up: Callable[[str], None]) -> None:
    tables = inspect(connection).get_table_names()
    query = text("SELECT version_num FROM alembic_version")
    revision = connection.scalar(query) if "alembic_version" in tables else None
    if revision == schema_revisions()[-1]:
        return
    if revision is None and tables:
        raise SynapsesError(f"{name} is not a state database of Synapses, and was left as it is")
    if revision is not None and revision not in schema_revisions():
        raise SynapsesError(
            f"{name} is from a newer version of Synapses (revision {quoted(str(revision))}), and was left as it is: "
            "upgrade Synapses"
        )
    if revision is not None:
        back_up(revision)
    run_migrations(connection, "head")


def run_migrations(connection: Connection, revision: str) -> None:
    """Upgrade to a revision without Alembic's `env.py`, whose context is global to the process."""
    from alembic.operations import Operations
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory(str(MIGRATIONS_DIR))
    context = MigrationContext.configure(connection)
    for script in list(scripts.iterate_revisions(revision, context.get_current_revision()))[::-1]:
        script.module.upgrade(Operations(context))
        context.stamp(scripts, script.revision)

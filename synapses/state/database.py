"""Write to a state database of either kind, at the newest revision.

Invariant: the revision is read, the backup made and the schema changed under the one write lock and in one
transaction. So of two processes that race, the second finds the work done, and a killed one leaves nothing half done.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import Connection, Engine, inspect, text
from sqlalchemy.exc import DBAPIError

from synapses.state.backend import Rows
from synapses.state.records import Record
from synapses.state.revisions import MIGRATIONS, revisions
from synapses.state.rows import key_column, key_of, to_row
from synapses.state.schema import TABLES
from synapses_graph.errors import SynapsesError, quoted


class WritableRows(Rows):
    def __init__(self, connection: Connection, now: datetime, placeholder: str = "?") -> None:
        """`now` is read once the lock is ours."""
        run = connection.exec_driver_sql
        super().__init__(now, lambda query, values: run(query, tuple(values)).mappings(), placeholder)
        self._db = connection

    def put(self, project: str, record: Record) -> None:
        self.delete(project, type(record), key_of(record))
        self._db.execute(TABLES[type(record)].insert(), to_row(record) | {"project": project})

    def delete(self, project: str, kind: type[Record], key: str) -> None:
        self._db.execute(TABLES[kind].delete().filter_by(project=project, **{key_column(kind): key}))


@contextmanager
def begun(engine: Engine) -> Iterator[Connection]:
    """A fault is the driver's own, as SQLAlchemy's quotes the statement and its values."""
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        raise error.orig or error from None


def bring_up_to_date(connection: Connection, name: str, back_up: Callable[[str], None]) -> None:
    tables = inspect(connection).get_table_names()
    revision = (
        connection.scalar(text("SELECT version_num FROM alembic_version")) if "alembic_version" in tables else None
    )
    if revision == revisions()[-1]:
        return
    if revision is None and tables:
        raise SynapsesError(f"{name} is not a state database of Synapses, and was left as it is")
    if revision is not None and revision not in revisions():
        raise SynapsesError(
            f"{name} is from a newer version of Synapses (revision {quoted(str(revision))}), and was left as it is: "
            "upgrade Synapses"
        )
    if revision is not None:
        back_up(revision)
    upgrade(connection, "head")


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

"""The state on a PostgreSQL server, in a schema of its own, with each project's rows under its key.

No connection is kept between calls, so idle agents cost the server nothing and its restart costs them nothing.
"""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.rows import dict_row

from synapses.state.backend import BUSY_SECONDS, Namespace, Rows
from synapses.state.postgres_address import Address
from synapses.state.revisions import revisions
from synapses_graph.errors import SynapsesError

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

    from synapses.state.database import WritableRows

SCHEMA = "synapses"
_READ_SECONDS = 3
_REST_SECONDS = 20
# A writer that is frozen or cut off loses its lock well before those who wait for it give up.
_FROZEN_SECONDS = BUSY_SECONDS // 2
_SET_UP = """
    SELECT set_config('search_path', '{schema}', true), set_config('lock_timeout', '{wait}s', true),
        set_config('idle_in_transaction_session_timeout', '{frozen}s', true),
        clock_timestamp() AS now, to_regclass('{schema}.alembic_version') IS NOT NULL AS has_schema
"""
_silent_since: dict[Address, float] = {}


class Postgres:
    def __init__(self, address: Address, namespaces: Sequence[Namespace]) -> None:
        self.name = f"PostgreSQL at {address.name}, as the project {namespaces[0].name}"
        self.namespaces = namespaces
        self._address = address

    @contextmanager
    def reading(self) -> Iterator[Rows | None]:
        """A server that did not answer is left alone for a while, or every packet would wait for it."""
        if time.monotonic() - _silent_since.get(self._address, -_REST_SECONDS) < _REST_SECONDS:
            raise self._fault("it did not answer a moment ago")
        with self._explained(), _connect(self._address, row_factory=dict_row) as connection:
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            found = connection.execute(_set_up(_READ_SECONDS)).fetchall()[0]
            if not found["has_schema"]:
                yield Rows(found["now"])
            elif [row["version_num"] for row in connection.execute("TABLE alembic_version")] == revisions()[-1:]:
                yield Rows(found["now"], connection.execute, "%s")
            else:
                yield None

    @contextmanager
    def writing(self) -> Iterator["WritableRows"]:
        from synapses.state.database import WritableRows, begun

        with self._explained():
            while True:
                with begun(_engine(self._address)) as connection:
                    if self._take_turn(connection):
                        now = connection.exec_driver_sql("SELECT clock_timestamp()").scalar_one()
                        yield WritableRows(connection, now, "%s")
                        return
                with begun(_engine(self._address)) as connection:
                    self._upgrade(connection)

    def _take_turn(self, connection: "Connection") -> bool:
        """Return whether the schema is current. The shared lock keeps it so."""
        run = connection.exec_driver_sql
        if not run(_set_up(BUSY_SECONDS)).one().has_schema:
            return False
        # Always in the same order, so that two writers cannot wait for each other.
        locks = sorted(_lock(namespace.name) for namespace in self.namespaces)
        run("SELECT pg_advisory_xact_lock_shared(%s)" + ", pg_advisory_xact_lock(%s)" * len(locks), (_lock(""), *locks))
        return list(run("TABLE alembic_version").scalars()) == revisions()[-1:]

    def _upgrade(self, connection: "Connection") -> None:
        from sqlalchemy import inspect

        from synapses.state.database import bring_up_to_date

        run, quote = connection.exec_driver_sql, connection.dialect.identifier_preparer.quote

        def back_up(revision: str) -> None:
            backup = f"{SCHEMA}_{revision}_backup"
            run(f"DROP SCHEMA IF EXISTS {backup} CASCADE; CREATE SCHEMA {backup}")
            for table in map(quote, inspect(connection).get_table_names()):
                run(f"CREATE TABLE {backup}.{table} (LIKE {table} INCLUDING ALL)")
                run(f"INSERT INTO {backup}.{table} TABLE {table}")

        run(_set_up(BUSY_SECONDS))
        run("SELECT pg_advisory_xact_lock(%s)", (_lock(""),))
        if not inspect(connection).has_schema(SCHEMA):  # One that is there needs no right to create one.
            run(f"CREATE SCHEMA {SCHEMA}")
        bring_up_to_date(connection, f"the schema {SCHEMA} at {self._address.name}", back_up)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.ConnectionTimeout):
                _silent_since[self._address] = time.monotonic()
            raise self._fault(str(error).strip().partition("\n")[0].rpartition(" failed: ")[2]) from None
        _silent_since.pop(self._address, None)

    def _fault(self, cause: str) -> SynapsesError:
        return SynapsesError(f"cannot use the state server {self._address.name}: {self._address.scrubbed(cause)}")


def _connect(address: Address, **options: Any) -> psycopg.Connection[Any]:
    # Without prepared statements, which a pooler in front of the server may not keep.
    return psycopg.connect(make_conninfo("", **dict(address.parameters)), prepare_threshold=None, **options)


@lru_cache(maxsize=16)
def _engine(address: Address) -> "Engine":
    """It is never told the URL, so it cannot log it. The locks need each statement to see the latest commits."""
    from sqlalchemy import NullPool, create_engine

    options = {"poolclass": NullPool, "isolation_level": "READ COMMITTED", "use_native_hstore": False}
    return create_engine("postgresql+psycopg://", creator=lambda: _connect(address), **options)


def _set_up(wait_seconds: int) -> str:
    return _SET_UP.format(schema=SCHEMA, wait=wait_seconds, frozen=_FROZEN_SECONDS)


def _lock(project: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{SCHEMA} {project}".encode()).digest()[:8], signed=True)

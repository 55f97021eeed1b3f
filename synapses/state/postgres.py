"""Store the state on a PostgreSQL server, in a schema of its own, with each project's rows under its key.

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

from synapses.state.backend import LOCK_TIMEOUT_SECONDS, KeyNamespace, RowReader
from synapses.state.postgres_address import PostgresAddress
from synapses.state.revisions import schema_revisions
from synapses_graph.errors import SynapsesError

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

    from synapses.state.database import RowWriter

_SCHEMA_NAME = "synapses"
_READ_TIMEOUT_SECONDS = 3
_READ_BACKOFF_SECONDS = 20
# A writer that is frozen or cut off loses its lock well before those who wait for it give up.
_IDLE_WRITER_TIMEOUT_SECONDS = LOCK_TIMEOUT_SECONDS // 2
_last_timeout_at: dict[PostgresAddress, float] = {}


class PostgresBackend:
    def __init__(self, address: PostgresAddress, namespaces: Sequence[KeyNamespace]) -> None:
        self.description = f"PostgreSQL at {address.host_and_port}, as the project {namespaces[0].root_project_key}"
        self.namespaces = namespaces
        self._address = address

    @contextmanager
    def reading(self) -> Iterator[RowReader | None]:
        """After a timeout, reads fail at once for a while, or every packet would wait for the server."""
        if time.monotonic() - _last_timeout_at.get(self._address, -_READ_BACKOFF_SECONDS) < _READ_BACKOFF_SECONDS:
            raise self._server_error("it did not answer a moment ago")
        with self._translate_errors(), _connect(self._address, row_factory=dict_row) as connection:
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            session = connection.execute(_session_setup_sql(_READ_TIMEOUT_SECONDS)).fetchall()[0]
            if not session["has_schema"]:
                yield RowReader(session["now"])
            elif [row["version_num"] for row in connection.execute("TABLE alembic_version")] == schema_revisions()[-1:]:
                yield RowReader(session["now"], connection.execute, "%s")
            else:
                yield None

    @contextmanager
    def writing(self) -> Iterator["RowWriter"]:
        from synapses.state.database import RowWriter, begin_transaction

        with self._translate_errors():
            while True:
                with begin_transaction(_sqlalchemy_engine(self._address)) as connection:
                    if self._take_write_locks(connection):
                        now = connection.exec_driver_sql("SELECT clock_timestamp()").scalar_one()
                        yield RowWriter(connection, now, "%s")
                        return
                with begin_transaction(_sqlalchemy_engine(self._address)) as connection:
                    self._upgrade_schema(connection)

    def _take_write_locks(self, connection: "Connection") -> bool:
        """Return whether the schema is current. The shared lock keeps it so until the transaction ends."""
        run = connection.exec_driver_sql
        if not run(_session_setup_sql(LOCK_TIMEOUT_SECONDS)).one().has_schema:
            return False
        # Locks are always taken in the same order, so that two writers cannot deadlock.
        locks = sorted(_lock_id(namespace.root_project_key) for namespace in self.namespaces)
        query = "SELECT pg_advisory_xact_lock_shared(%s)" + ", pg_advisory_xact_lock(%s)" * len(locks)
        run(query, (_lock_id(""), *locks))
        return list(run("TABLE alembic_version").scalars()) == schema_revisions()[-1:]

    def _upgrade_schema(self, connection: "Connection") -> None:
        from sqlalchemy import inspect

        from synapses.state.database import ensure_current_schema

        run, quote = connection.exec_driver_sql, connection.dialect.identifier_preparer.quote

        def back_up(revision: str) -> None:
            backup = f"{_SCHEMA_NAME}_{revision}_backup"
            run(f"DROP SCHEMA IF EXISTS {backup} CASCADE; CREATE SCHEMA {backup}")
            for table in map(quote, inspect(connection).get_table_names()):
                run(f"CREATE TABLE {backup}.{table} (LIKE {table} INCLUDING ALL)")
                run(f"INSERT INTO {backup}.{table} TABLE {table}")

        run(_session_setup_sql(LOCK_TIMEOUT_SECONDS))
        run("SELECT pg_advisory_xact_lock(%s)", (_lock_id(""),))
        if not inspect(connection).has_schema(_SCHEMA_NAME):  # An existing schema needs no right to create one.
            run(f"CREATE SCHEMA {_SCHEMA_NAME}")
        ensure_current_schema(connection, f"the schema {_SCHEMA_NAME} at {self._address.host_and_port}", back_up)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            if isinstance(error, psycopg.errors.ConnectionTimeout):
                _last_timeout_at[self._address] = time.monotonic()
            raise self._server_error(str(error).strip().partition("\n")[0].rpartition(" failed: ")[2]) from None
        _last_timeout_at.pop(self._address, None)

    def _server_error(self, cause: str) -> SynapsesError:
        cause = self._address.mask_passwords(cause)
        return SynapsesError(f"cannot use the state server {self._address.host_and_port}: {cause}")


def _connect(address: PostgresAddress, **options: Any) -> psycopg.Connection[Any]:
    # Prepared statements are off, as a connection pooler in front of the server may not keep them.
    return psycopg.connect(make_conninfo("", **dict(address.parameters)), prepare_threshold=None, **options)


@lru_cache(maxsize=16)
def _sqlalchemy_engine(address: PostgresAddress) -> "Engine":
    """The engine never gets the URL, so it cannot log it. The locks need each statement to see the latest commits."""
    from sqlalchemy import NullPool, create_engine

    options = {"poolclass": NullPool, "isolation_level": "READ COMMITTED", "use_native_hstore": False}
    return create_engine("postgresql+psycopg://", creator=lambda: _connect(address), **options)


def _session_setup_sql(wait_seconds: int) -> str:
    return f"""
    SELECT set_config('search_path', '{_SCHEMA_NAME}', true), set_config('lock_timeout', '{wait_seconds}s', true),
        set_config('idle_in_transaction_session_timeout', '{_IDLE_WRITER_TIMEOUT_SECONDS}s', true),
        clock_timestamp() AS now, to_regclass('{_SCHEMA_NAME}.alembic_version') IS NOT NULL AS has_schema
    """


def _lock_id(project: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{_SCHEMA_NAME} {project}".encode()).digest()[:8], signed=True)

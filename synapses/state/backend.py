"""The interface that the SQLite and PostgreSQL backends of the state database share."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from synapses.state.records import STATE_RECORD_TYPES, Claim
from synapses.state.rows import R, from_rows

if TYPE_CHECKING:
    from synapses.state.database import RowWriter

LOCK_TIMEOUT_SECONDS = 30


class KeyNamespace(NamedTuple):
    """The project keys of one folder and of all the projects inside it, which share a prefix."""

    root_project_key: str = ""
    folder: str = ""
    separator: str = "/"

    @property
    def key_prefix(self) -> str:
        return self.root_project_key + self.separator if self.root_project_key else ""

    def key_for_path(self, path: str) -> str:
        return self.key_prefix + path if path else self.root_project_key


@dataclass(frozen=True)
class RowReader:
    """Reads the rows of all projects as of one moment. Each row is stored under its project's key."""

    now: datetime  # This is read from the database's clock, which all its users share.
    execute: Callable[[str, Sequence[str]], Iterable[Mapping[Any, Any]]] = lambda *_: ()  # The default has no rows.
    sql_placeholder: str = "?"

    def project_keys(self, namespace: KeyNamespace) -> dict[str, str]:
        """Return each project key in a namespace that has rows, with the time of its oldest row."""
        mark = self.sql_placeholder
        tables = " UNION ALL ".join(
            f"SELECT project, {'claimed_at' if kind is Claim else 'saved_at'} AS at FROM {kind.table}"
            for kind in STATE_RECORD_TYPES
        )
        query = (
            f"SELECT project, min(at) AS oldest FROM ({tables}) AS stored "
            f"WHERE project = {mark} OR substr(project, 1, {len(namespace.key_prefix)}) = {mark} GROUP BY project"
        )
        rows = self.execute(query, [namespace.root_project_key, namespace.key_prefix])
        return dict(sorted((row["project"], row["oldest"]) for row in rows))

    def select(self, kind: type[R], keys: Collection[str], **equal: str) -> list[tuple[str, R]]:
        if not keys:
            return []
        conditions = [f"project IN ({', '.join([self.sql_placeholder] * len(keys))})"]
        conditions += [f"{column} = {self.sql_placeholder}" for column in equal]
        query = f"SELECT * FROM {kind.table} WHERE {' AND '.join(conditions)}"
        rows = list(self.execute(query, [*keys, *equal.values()]))
        return list(zip((row["project"] for row in rows), from_rows(kind, rows), strict=True))


class StateBackend(Protocol):
    description: str
    namespaces: Sequence[KeyNamespace]  # New project keys are made in the first namespace.

    def reading(self) -> AbstractContextManager[RowReader | None]:
        """Open the database without creating anything. Yield None if its schema has to be upgraded first.

        This uses the driver alone: every packet reads, and loading SQLAlchemy would double a packet's time.
        """

    def writing(self) -> AbstractContextManager["RowWriter"]:
        """Open a transaction that holds the write lock of all the namespaces."""

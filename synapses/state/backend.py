"""What the rest of the state package knows of a database, whichever kind it is."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from synapses.state.records import RECORDS, Claim
from synapses.state.rows import R, from_rows

if TYPE_CHECKING:
    from synapses.state.database import WritableRows

BUSY_SECONDS = 30


class Namespace(NamedTuple):
    """The project keys that belong to one folder and to all that is inside it."""

    name: str = ""
    folder: str = ""
    separator: str = "/"

    @property
    def prefix(self) -> str:
        return self.name and self.name + self.separator

    def key_for(self, path: str) -> str:
        return self.prefix + path if path else self.name

    def path_in(self, key: str) -> str:
        return key[len(self.prefix) :]


@dataclass(frozen=True)
class Rows:
    """The rows of every project at one moment, each under its project's key."""

    now: datetime  # By the database's clock, which all its users share.
    execute: Callable[[str, Sequence[str]], Iterable[Mapping[Any, Any]]] = lambda *_: ()  # Nothing is stored yet.
    placeholder: str = "?"

    def keys(self, namespace: Namespace) -> dict[str, str]:
        """Return each key that has rows, with the time of its oldest."""
        mark = self.placeholder
        tables = " UNION ALL ".join(
            f"SELECT project, {'claimed_at' if kind is Claim else 'saved_at'} AS at FROM {kind.table}"
            for kind in RECORDS
        )
        query = (
            f"SELECT project, min(at) AS oldest FROM ({tables}) AS stored "
            f"WHERE project = {mark} OR substr(project, 1, {len(namespace.prefix)}) = {mark} GROUP BY project"
        )
        rows = self.execute(query, [namespace.name, namespace.prefix])
        return dict(sorted((row["project"], row["oldest"]) for row in rows))

    def all(self, kind: type[R], keys: Collection[str], **equal: str) -> list[tuple[str, R]]:
        if not keys:
            return []
        conditions = [f"project IN ({', '.join([self.placeholder] * len(keys))})"]
        conditions += [f"{column} = {self.placeholder}" for column in equal]
        query = f"SELECT * FROM {kind.table} WHERE {' AND '.join(conditions)}"
        rows = list(self.execute(query, [*keys, *equal.values()]))
        return list(zip((row["project"] for row in rows), from_rows(kind, rows), strict=True))


class Backend(Protocol):
    name: str
    namespaces: Sequence[Namespace]  # New keys are made in the first.

    def reading(self) -> AbstractContextManager[Rows | None]:
        """Create nothing, and give None if the schema has to be upgraded first.

        It is by the driver alone: every packet reads, and loading SQLAlchemy would double the time of one.
        """

    def writing(self) -> AbstractContextManager["WritableRows"]:
        """Be the one writer in all the namespaces."""

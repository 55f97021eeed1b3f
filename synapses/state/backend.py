"""What the rest of Synapses knows of a state database, whichever kind it is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Protocol

from synapses.state.rows import R, from_rows

if TYPE_CHECKING:
    from synapses.state.database import Transaction

BUSY_SECONDS = 30


class View(Protocol):
    """One project's rows at one moment."""

    @property
    def now(self) -> datetime:
        """By the database's clock, which all its users share."""

    def all(self, kind: type[R], **equal: str) -> list[R]: ...


class Backend(Protocol):
    name: str

    def reading(self) -> AbstractContextManager[View | None]:
        """Create nothing, and give None if the schema has to be upgraded first.

        It is by the driver alone: every packet reads, and loading SQLAlchemy would double the time of one.
        """

    def writing(self) -> AbstractContextManager["Transaction"]:
        """Be the project's one writer."""


@dataclass(frozen=True)
class DriverView:
    now: datetime
    project: str = ""
    execute: Callable[[str, Sequence[str]], Iterable[Mapping[Any, Any]]] = lambda *_: ()  # Nothing is stored yet.
    placeholder: str = "?"

    def all(self, kind: type[R], **equal: str) -> list[R]:
        equal |= {"project": self.project}
        condition = " AND ".join(f"{column} = {self.placeholder}" for column in equal)
        return from_rows(kind, self.execute(f"SELECT * FROM {kind.table} WHERE {condition}", list(equal.values())))

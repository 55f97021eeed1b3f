"""A route with its full pattern, as the index stores it."""

import re

from msgspec import Struct

from synapses_graph.wiring.patterns import (
    PARAMETER,
    as_written,
)
from synapses_graph.wiring.rows import Step


class RouteEntry(Struct, frozen=True, array_like=True, gc=False):
    key: int
    path: str
    line: int
    method: str
    pattern: str  # It is encoded, as in `patterns.py`.
    name: str
    handler: int | None
    steps: tuple[Step, ...]
    is_page: bool
    is_test: bool
    ignores_case: bool = False
    aliases: tuple[str, ...] = ()
    query: str = ""
    is_unordered: bool = False
    is_fallback: bool = False
    ordered_in: str = ""  # The routes of a file that share this are tried in the order of their lines.
    takes_format: bool = False

    @property
    def written_pattern(self) -> str:
        return as_written(self.pattern) + (f"?{self.query}" if self.query else "")

    @property
    def shape(self) -> tuple[str, str]:
        """Return the method and the pattern without its parameters' names."""
        return self.method, PARAMETER.sub("{}", self.pattern) + self.query


def last_name_part(name: str) -> str:
    return re.split(r"[.:]", name)[-1]

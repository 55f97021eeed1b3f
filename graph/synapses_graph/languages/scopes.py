"""Lexical scopes: which assignments, imports and definitions a name can mean at a place in one file."""

import sys
from bisect import bisect_right, insort
from collections.abc import Callable
from enum import Enum, auto
from operator import attrgetter

from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN

END_OF_FILE = sys.maxsize
# How many assignments to one name are searched, backwards from a use.
_MAX_BINDINGS_SEARCHED = 50
_BY_START = attrgetter("start")

Lazy = Callable[[], int]  # Makes an expression, once every scope is complete.


class ScopeKind(Enum):
    FILE = auto()
    CLASS = auto()
    FUNCTION = auto()  # Runs later, so it sees the scopes around it as they end up.
    BLOCK = auto()
    MODULE = auto()  # Sees nothing of the scopes around it.


class Binding:
    """A name gets a value. The expression is only built if the name is used."""

    __slots__ = ("_make", "_row", "block_end", "is_declared", "is_local", "is_type", "node", "scope", "start", "until")

    def __init__(
        self,
        scope: "Scope",
        start: int,
        make: Lazy,
        *,
        node: Node | None = None,
        is_declared: bool = False,
        until: int = END_OF_FILE,
    ) -> None:
        self.scope = scope  # Where the value's own names are looked up.
        self.start = start
        self.until = until
        self.node = node  # Without one, the binding is unconditional.
        self.is_declared = is_declared
        self.is_local = True  # A variable that is not a symbol.
        self.is_type = False  # It may be a type or a module.
        self.block_end: int | None = None
        self._make: Lazy | None = make
        self._row = UNKNOWN

    def row(self, run: Callable[["Scope", Lazy], int]) -> int:
        if self._make is not None:
            make, self._make = self._make, None  # A value that needs itself finds UNKNOWN.
            self._row = run(self.scope, make)
        return self._row


class Scope:
    __slots__ = (
        "bindings",
        "declared",
        "end",
        "has_symbols",
        "kind",
        "loops",
        "owner",
        "parent",
        "places",
        "results",
        "start",
    )

    def __init__(self, kind: ScopeKind, parent: "Scope | None", owner: int, start: int, end: int) -> None:
        self.kind = kind
        self.parent = parent
        self.owner = owner  # The ordinal of the definition whose body this is, or is in.
        self.start = start
        self.end = end
        self.bindings: dict[str, list[Binding]] = {}
        self.declared: dict[str, Binding] = {}
        self.loops: list[tuple[int, int]] = []
        self.has_symbols = False  # Some name in it is bound to a definition or an import.
        self.places: list[Binding] = []  # Where a name that it does not bind is sought, before the scope around it.
        self.results: list[Binding] | None = None  # What the function is declared to return, or does.

    def release(self) -> None:
        self.bindings.clear()
        self.declared.clear()
        self.places.clear()
        self.results = None

    def bind(self, name: str, binding: Binding) -> None:
        insort(self.bindings.setdefault(name, []), binding, key=_BY_START)
        if binding.is_declared:
            self.declared.setdefault(name, binding)

    def reaching(self, name: str, position: int, block_end: Callable[[Node], int]) -> list[Binding]:
        """Return the bindings that can be in force at `position`: back to the first that is on every path there."""
        bindings = self.bindings[name]
        position = min(position, self.end + 1)
        stop = bisect_right(bindings, position, key=_BY_START)
        found: list[Binding] = []
        for index in range(stop - 1, max(stop - _MAX_BINDINGS_SEARCHED, 0) - 1, -1):
            binding = bindings[index]
            if position >= binding.until:
                continue
            found.append(binding)
            if index == 0 or binding.node is None or len(found) == MAX_ALTERNATIVES:
                break
            if binding.block_end is None:
                binding.block_end = block_end(binding.node)
            if position < binding.block_end or binding.block_end >= self.end:
                break
        return found[::-1] + self._carried_round(bindings[stop : stop + MAX_ALTERNATIVES], found, position)

    def _carried_round(self, later: list[Binding], earlier: list[Binding], position: int) -> list[Binding]:
        """Return the assignments further down a loop that its next turn brings to `position`."""
        if not later or not earlier:
            return []
        end = max((end for start, end in self.loops if earlier[-1].start <= start <= position < end), default=0)
        return [binding for binding in later if binding.node is not None and binding.start <= end]

"""Lexical scopes, which say what assignments, imports and definitions a name can refer to within one file."""

import sys
from bisect import bisect_right, insort
from collections.abc import Callable
from enum import Enum, auto
from operator import attrgetter

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN

END_OF_FILE = sys.maxsize
# At most this many assignments to one name are searched, backwards from a use.
_MAX_BINDINGS_SEARCHED = 50
_BY_START = attrgetter("start")

LazyExpr = Callable[[], int]  # It builds an expression and returns the row, once every scope is complete.


class ScopeKind(Enum):
    FILE = auto()
    CLASS = auto()
    FUNCTION = auto()  # A function runs later, so it sees the final bindings of the enclosing scopes.
    BLOCK = auto()
    MODULE = auto()  # A module sees nothing of the enclosing scopes.


class NameBinding(Struct, eq=False):
    """The assignment of a value to a name. Its expression is built only if the name is used."""

    scope: "Scope"  # The names in the value are looked up in this scope.
    start: int
    make_expr: LazyExpr | None
    node: Node | None = None  # A binding without a node is unconditional.
    is_declared: bool = False  # The value comes from a declared type, and is not inferred.
    until: int = END_OF_FILE
    is_local: bool = True  # The name is a local variable, and not a symbol.
    is_type: bool = False  # The name may be that of a type or a module.
    block_end: int | None = None
    cached_row: int = UNKNOWN


class Scope(Struct, eq=False):
    kind: ScopeKind
    parent: "Scope | None"
    owner: int  # This is the ordinal of the innermost definition around the scope.
    start: int
    end: int
    bindings: dict[str, list[NameBinding]] = {}
    typed_bindings: dict[str, NameBinding] = {}
    loop_ranges: list[tuple[int, int]] = []
    binds_symbols: bool = False  # Some name in the scope is bound to a definition or an import.
    # A name that the scope does not bind is looked up here, before the parent scope.
    search_path: list[NameBinding] = []
    return_values: list[NameBinding] | None = None  # They give a function's declared return type or returned values.

    def clear_bindings(self) -> None:
        self.bindings.clear()
        self.typed_bindings.clear()
        self.search_path.clear()
        self.return_values = None

    def bind(self, name: str, binding: NameBinding) -> None:
        if name in self.bindings:
            insort(self.bindings[name], binding, key=_BY_START)
        else:
            self.bindings[name] = [binding]
        if binding.is_declared:
            self.typed_bindings.setdefault(name, binding)

    def reaching_bindings(self, name: str, position: int, block_end: Callable[[Node], int]) -> list[NameBinding]:
        """Return the bindings that can be in effect at byte `position`, back to the last one that always runs."""
        bindings = self.bindings[name]
        position = min(position, self.end + 1)
        stop = bisect_right(bindings, position, key=_BY_START)
        reaching: list[NameBinding] = []
        for index in range(stop - 1, max(stop - _MAX_BINDINGS_SEARCHED, 0) - 1, -1):
            binding = bindings[index]
            if position >= binding.until:
                continue
            reaching.append(binding)
            if index == 0 or binding.node is None or len(reaching) == MAX_ALTERNATIVES:
                break
            if binding.block_end is None:
                binding.block_end = block_end(binding.node)
            if position < binding.block_end or binding.block_end >= self.end:
                break
        reaching.reverse()
        # The later assignments in a loop reach `position` on the next iteration.
        if reaching and (later := bindings[stop : stop + MAX_ALTERNATIVES]):
            loop_ends = (end for start, end in self.loop_ranges if reaching[0].start <= start <= position < end)
            loop_end = max(loop_ends, default=0)
            reaching += [binding for binding in later if binding.node is not None and binding.start <= loop_end]
        return reaching

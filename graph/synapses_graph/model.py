"""The vocabulary of the graph: symbols, edges and their kinds."""

from enum import IntEnum, StrEnum, unique
from typing import Any, Final, Literal, Self

from msgspec import Struct

Json = dict[str, Any]

REDACTED: Final = "<redacted>"  # It replaces the value of a secret in source text.

# A symbol's key is its file's number followed by its ordinal in that file, so a file's rows form one range.
ORDINAL_BITS: Final = 16
MAX_SYMBOLS_PER_FILE: Final = 1 << ORDINAL_BITS


def symbol_key(file_id: int, ordinal: int = 0) -> int:
    return file_id << ORDINAL_BITS | ordinal


def file_key_range(file_id: int) -> tuple[int, int]:
    return symbol_key(file_id), symbol_key(file_id + 1) - 1


class SymbolKind(StrEnum):
    FILE = "file"
    MODULE = "module"
    CLASS = "class"
    INTERFACE = "interface"
    ENUM = "enum"
    TYPE = "type"
    FUNCTION = "function"
    METHOD = "method"
    VARIABLE = "variable"
    MACRO = "macro"
    SECTION = "section"
    ROUTE = "route"
    SETTING = "setting"
    TABLE = "table"
    COLUMN = "column"
    CELL = "cell"


# The join of all files' wiring makes the symbols of these kinds, and no file defines them alone.
JOINED_KINDS: Final = frozenset({SymbolKind.ROUTE, SymbolKind.SETTING, SymbolKind.TABLE, SymbolKind.COLUMN})
UNNAMED_KINDS: Final = frozenset({SymbolKind.SECTION, SymbolKind.CELL})  # No code can refer to these by name.
CALLABLE_KINDS: Final = frozenset({SymbolKind.FUNCTION, SymbolKind.METHOD})
CLASS_KINDS: Final = frozenset({SymbolKind.CLASS, SymbolKind.INTERFACE, SymbolKind.ENUM})
TYPE_KINDS: Final = CLASS_KINDS | {SymbolKind.TYPE}
CONTAINER_KINDS: Final = CLASS_KINDS | {SymbolKind.FILE, SymbolKind.MODULE}


class _LabelledEnum(IntEnum):
    @property
    def label(self) -> str:
        return self.name.lower()


class EdgeWeightByIntent(Struct, frozen=True, kw_only=True):
    """How readily each intent's walk follows an edge, from 0 (never) to 1. The weights are judged, not fitted."""

    understand: float
    debug: float
    modify: float
    add: float
    review: float
    plan: float


class EdgeProperties(Struct, frozen=True, kw_only=True):
    """How the product treats one kind of edge. No field has a default, so a new kind has to decide each."""

    verb: str  # It completes "the source ... the target".
    passive_verb: str  # It completes "the target is ... the source".
    # The section of impact and of packets that lists the edge's source. With None, impact ignores the edge.
    section: Literal["callers", "overrides"] | None
    call_path_cost: float | None  # A call path takes the cheapest edges, and none whose cost is None.
    coupling_rank: int | None  # The edge of lowest rank explains why two claims are coupled. None couples nothing.
    counts_for_rules: bool  # Architecture rules take the edge as a dependency.
    counts_for_ranking: bool  # The ranking passes relevance along the edge.
    counts_for_map: bool  # The edge adds to the uses by which the map finds the most used symbols.
    is_listed_as_callee: bool  # `show` lists the edge's target among the callees of its source.
    inward: EdgeWeightByIntent  # The walk's weights from the edge's target to its source, such as to a caller.
    outward: EdgeWeightByIntent  # The walk's weights from the edge's source to its target, such as to a callee.


@unique
class EdgeKind(_LabelledEnum):
    """The table of edge kinds. A row has the number that the index stores, and the kind's properties."""

    properties: EdgeProperties

    def __new__(cls, number: int, *row: EdgeProperties) -> Self:
        # The star is for mypy, which checks a look-up such as `EdgeKind(0)` against this signature too.
        kind = int.__new__(cls, number)
        kind._value_, (kind.properties,) = number, row
        return kind

    # fmt: off
    CALLS = 0, EdgeProperties(
        verb="calls", passive_verb="called by", section="callers", call_path_cost=1.0, coupling_rank=1,
        counts_for_rules=True, counts_for_ranking=True, counts_for_map=True, is_listed_as_callee=True,
        inward=EdgeWeightByIntent(understand=0.45, debug=0.9, modify=1, add=0.3, review=1, plan=0.4),
        outward=EdgeWeightByIntent(understand=1, debug=0.6, modify=0.4, add=0.3, review=0.3, plan=0.4),
    )
    REFERENCES = 1, EdgeProperties(
        verb="uses", passive_verb="used by", section="callers", call_path_cost=4.0, coupling_rank=5,
        counts_for_rules=True, counts_for_ranking=True, counts_for_map=True, is_listed_as_callee=False,
        inward=EdgeWeightByIntent(understand=0, debug=0.3, modify=0.6, add=0.6, review=0.6, plan=0),
        outward=EdgeWeightByIntent(understand=0.35, debug=0.2, modify=0.2, add=0, review=0, plan=0.4),
    )
    IMPORTS = 2, EdgeProperties(
        verb="imports", passive_verb="imported by", section="callers", call_path_cost=None, coupling_rank=6,
        counts_for_rules=True, counts_for_ranking=False, counts_for_map=False, is_listed_as_callee=True,
        inward=EdgeWeightByIntent(understand=0, debug=0, modify=0.3, add=0, review=0.3, plan=0.5),
        outward=EdgeWeightByIntent(understand=0, debug=0, modify=0, add=0, review=0, plan=0.5),
    )
    INHERITS = 3, EdgeProperties(
        verb="inherits from", passive_verb="base of", section="overrides", call_path_cost=None, coupling_rank=4,
        counts_for_rules=True, counts_for_ranking=False, counts_for_map=True, is_listed_as_callee=False,
        inward=EdgeWeightByIntent(understand=0, debug=0, modify=0.6, add=0.5, review=0.6, plan=0.7),
        outward=EdgeWeightByIntent(understand=0.6, debug=0, modify=0, add=0.9, review=0, plan=0.8),
    )
    IMPLEMENTS = 4, EdgeProperties(
        verb="implements", passive_verb="implemented by", section="overrides", call_path_cost=None, coupling_rank=3,
        counts_for_rules=True, counts_for_ranking=False, counts_for_map=True, is_listed_as_callee=False,
        inward=EdgeWeightByIntent(understand=0, debug=0, modify=0.6, add=0.5, review=0.6, plan=0.7),
        outward=EdgeWeightByIntent(understand=0.6, debug=0, modify=0, add=0.9, review=0, plan=0.8),
    )
    OVERRIDES = 5, EdgeProperties(
        verb="overrides", passive_verb="overridden by", section="overrides", call_path_cost=1.5, coupling_rank=2,
        counts_for_rules=False, counts_for_ranking=False, counts_for_map=True, is_listed_as_callee=False,
        inward=EdgeWeightByIntent(understand=0.4, debug=0.4, modify=0.9, add=0.5, review=0.7, plan=0),
        outward=EdgeWeightByIntent(understand=0.4, debug=0.4, modify=0.9, add=0.9, review=0.7, plan=0),
    )
    CONTAINS = 6, EdgeProperties(
        verb="contains", passive_verb="member of", section=None, call_path_cost=1.5, coupling_rank=None,
        counts_for_rules=False, counts_for_ranking=False, counts_for_map=False, is_listed_as_callee=False,
        inward=EdgeWeightByIntent(understand=0, debug=0, modify=0, add=0.5, review=0, plan=0.7),
        outward=EdgeWeightByIntent(understand=0.5, debug=0, modify=0, add=0, review=0, plan=0),
    )
    HANDLES = 7, EdgeProperties(
        verb="routes to", passive_verb="handler of", section="callers", call_path_cost=0.5, coupling_rank=7,
        counts_for_rules=False, counts_for_ranking=False, counts_for_map=False, is_listed_as_callee=True,
        inward=EdgeWeightByIntent(understand=0.8, debug=0.9, modify=1, add=0.6, review=1, plan=0.6),
        outward=EdgeWeightByIntent(understand=1, debug=1, modify=1, add=1, review=1, plan=1),
    )
    REQUESTS = 8, EdgeProperties(
        verb="requests", passive_verb="requested by", section="callers", call_path_cost=2.0, coupling_rank=8,
        counts_for_rules=False, counts_for_ranking=False, counts_for_map=False, is_listed_as_callee=True,
        inward=EdgeWeightByIntent(understand=0.4, debug=0.6, modify=0.9, add=0.3, review=0.9, plan=0.4),
        outward=EdgeWeightByIntent(understand=0.7, debug=0.6, modify=0.3, add=0.3, review=0.3, plan=0.4),
    )
    RENDERS = 9, EdgeProperties(
        verb="renders", passive_verb="rendered by", section="callers", call_path_cost=1.0, coupling_rank=9,
        counts_for_rules=False, counts_for_ranking=False, counts_for_map=False, is_listed_as_callee=True,
        inward=EdgeWeightByIntent(understand=0.6, debug=0.9, modify=1, add=0.3, review=1, plan=0.4),
        outward=EdgeWeightByIntent(understand=0.8, debug=0.6, modify=0.6, add=0.5, review=0.3, plan=0.4),
    )
    # fmt: on


class Confidence(_LabelledEnum):
    EXACT = 0  # Scope, an import or a declared type settles the target.
    LIKELY = 1  # The target is inferred from what was assigned or returned.
    POSSIBLE = 2  # Only the name matches, or the target is one of several overloads.


class EdgeOrigin:
    """What an edge was made from. Only an edge that the language itself gives is a dependency for rules."""

    CODE: Final = 0
    JOIN: Final = 1
    FRAMEWORK: Final = 2  # A framework's model says that a string or a keyword means the target.


class Symbol(Struct, frozen=True, array_like=True, gc=False):
    key: int
    path: str
    name: str
    qualified_name: str
    id_suffix: str  # It tells apart definitions that share a qualified name.
    kind: SymbolKind
    start_line: int
    end_line: int
    name_line: int
    header_end: int
    body_line: int  # The first line after the signature and the docstring.
    parent_key: int | None
    outermost_key: int  # The key of the outermost function that this symbol is nested in, or else its own key.
    signature: str
    doc: str
    is_test: bool
    is_constructor: bool
    doc_start_line: int  # The first line of the comment above the symbol, or else `start_line`.

    @property
    def id(self) -> str:
        return self.path if self.parent_key is None else f"{self.path}::{self.qualified_name}{self.id_suffix}"

    @property
    def file_id(self) -> int:
        return self.key >> ORDINAL_BITS

    @property
    def line_count(self) -> int:
        return self.end_line - self.start_line + 1

    @property
    def line_range(self) -> str:
        return f"{self.start_line}-{self.end_line}" if self.line_count > 1 else str(self.start_line)

    @property
    def line_numbers(self) -> range:
        return range(self.start_line, self.end_line + 1)

    def is_possible_call_target(self, *, from_test: bool) -> bool:
        """Return whether a call known only by name could mean this symbol. Product code never calls a test's fake."""
        is_callable = self.kind in CALLABLE_KINDS or self.kind in CLASS_KINDS
        return is_callable and self.outermost_key == self.key and (from_test or not self.is_test)

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "qualified_name": self.qualified_name,
            "kind": self.kind.value,
            "path": self.path,
            "start_line": self.start_line,
            "end_line": self.end_line,
            "signature": self.signature,
            "doc": self.doc,
        }


class Edge(Struct, frozen=True, gc=False):
    source: int
    kind: EdgeKind
    target: int
    line: int
    confidence: Confidence

    def to_json(self, source_id: str, target_id: str) -> Json:
        ends = {"source": source_id, "target": target_id}
        return {"kind": self.kind.label, **ends, "line": self.line, "confidence": self.confidence.label}

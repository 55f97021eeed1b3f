"""A symbol's neighbours along one kind of edge, each with the lines that tie them and a true reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.reply import counted
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.model import CLASS_KINDS, Confidence, Edge, EdgeKind, Symbol

Relevance = Callable[[Sequence[int]], list[float]]  # How well each of these symbols matches the task.

_QUALIFIERS = {Confidence.EXACT: "", Confidence.LIKELY: "likely ", Confidence.POSSIBLE: "possibly "}
_CONFIDENCE, _LINE = attrgetter("confidence"), attrgetter("line")
# The calls that are known by name alone are the same for each namesake, so they are tried on only this many.
MAX_GUESSED_NAMESAKES = 10
_MAX_NAMESAKES = 5
_MAX_BASES = 200
SITE_KINDS = tuple(kind for kind in EdgeKind if kind.properties.section == "callers")
SUBTYPE_KINDS = tuple(k for k in EdgeKind if k.properties.section == "overrides" and k is not EdgeKind.OVERRIDES)
INHERITANCE = (EdgeKind.OVERRIDES, *SUBTYPE_KINDS)


def verb(kind: EdgeKind, confidence: Confidence, *, is_inward: bool = True) -> str:
    return _QUALIFIERS[confidence] + (kind.properties.verb if is_inward else kind.properties.passive_verb)


def no_callers(graph: Graph, symbol: Symbol) -> str:
    but = " but itself" if graph.count_edges_to(symbol.key, EdgeKind.CALLS) else ""
    unresolved = counted(len(graph.possible_calls_to(symbol)), "unresolved call")
    text = f"No known callers of {symbol.qualified_name}{but}; {unresolved} of that name."
    language = language_of(symbol.path)
    is_implicit = language is not None and language.is_called_implicitly(symbol.name) and not symbol.is_constructor
    return f"{text} The language calls it implicitly." if is_implicit else text


def no_relevance(keys: Sequence[int]) -> list[float]:
    return [0.0] * len(keys)


class Neighbour(Struct, frozen=True, gc=False):
    symbol: Symbol
    origin: Symbol
    kind: EdgeKind
    is_inward: bool  # The edge runs from the neighbour to the origin.
    confidence: Confidence
    lines: list[int]  # In the edge's source.
    relevance: float
    reaches: Symbol | None = None  # An override of the origin.

    @property
    def why(self) -> str:
        if self.reaches is not None:
            used = f"{verb(self.kind, Confidence.EXACT)} {self.origin.qualified_name}"
            return f"{used}, so may reach {self.reaches.qualified_name}"
        return f"{verb(self.kind, self.confidence, is_inward=self.is_inward)} {self.origin.qualified_name}"

    @property
    def inward_edge(self) -> Edge:
        return Edge(self.symbol.key, self.kind, self.origin.key, self.lines[0], self.confidence)

    @property
    def own_lines(self) -> list[int]:
        return self.lines if self.is_inward and self.kind in SITE_KINDS else []


class Neighbours:
    """Lists come best first: product code, then by relevance, certainty and nearness."""

    def __init__(self, graph: Graph, relevance: Relevance = no_relevance) -> None:
        self.graph = graph
        self._relevance = relevance
        self._known_inward: dict[tuple[int, EdgeKind], list[Neighbour]] = {}

    def inward(self, symbol: Symbol, kind: EdgeKind) -> list[Neighbour]:
        if (symbol.key, kind) not in self._known_inward:  # A hub has tens of thousands, and each section asks.
            self._known_inward[symbol.key, kind] = self._inward(symbol, kind)
        return list(self._known_inward[symbol.key, kind])

    def _inward(self, symbol: Symbol, kind: EdgeKind) -> list[Neighbour]:
        if kind is EdgeKind.CONTAINS:
            owner = self.graph.owner(symbol)
            edges = _containing(owner, [symbol]) if owner else []
        else:
            edges = self.graph.edges_to(symbol.key, kind)
        if kind is EdgeKind.CALLS and symbol.kind in CLASS_KINDS:
            constructors = [member for member in self.graph.members(symbol) if member.is_constructor]
            edges += [edge for constructor in constructors for edge in self.graph.edges_to(constructor.key, kind)]
        return self._grouped(symbol, edges, is_inward=True)

    def outward(self, symbol: Symbol, kind: EdgeKind) -> list[Neighbour]:
        if kind is EdgeKind.CONTAINS:
            edges = _containing(symbol, self.graph.members(symbol))
        else:
            edges = [edge for edge in self.graph.edges_within(symbol) if edge.kind is kind]
        return self._grouped(symbol, edges, is_inward=False)

    def possible_callers(self, symbol: Symbol) -> list[Neighbour]:
        return self._grouped(symbol, self.graph.possible_calls_to(symbol), is_inward=True)

    def possible_callers_of_all(self, symbols: Iterable[Symbol]) -> Iterator[Neighbour]:
        seen: Counter[tuple[str, str, bool]] = Counter()
        for symbol in symbols:
            seen[namesakes := (symbol.name, symbol.path.rpartition(".")[2], symbol.is_test)] += 1
            if seen[namesakes] <= MAX_GUESSED_NAMESAKES:
                yield from self.possible_callers(symbol)
            else:
                yield from self._grouped(symbol, self.graph.ambiguous_calls_to(symbol), is_inward=True)

    def has_a_rare_name(self, symbol: Symbol) -> bool:
        """Whether a call that is known by name alone is more than a wild guess. An unresolved `get` is not."""
        return sum(not is_test for *_, is_test in self.graph.definitions_named(symbol.name)) <= _MAX_NAMESAKES

    def users(self, symbol: Symbol, kinds: Iterable[EdgeKind] = SITE_KINDS) -> list[Neighbour]:
        """Return its callers, then whatever else uses or imports it, once each."""
        found: dict[int, Neighbour] = {}
        for kind in kinds:
            for neighbour in self.inward(symbol, kind):
                found.setdefault(neighbour.symbol.key, neighbour)
        return list(found.values())

    def dispatching_users(self, symbol: Symbol, kinds: Sequence[EdgeKind] = SITE_KINDS) -> list[Neighbour]:
        """Return the users of the methods that it overrides, which may reach it at run time."""
        if symbol.is_constructor:
            return []
        bases = self.transitive(symbol, [EdgeKind.OVERRIDES], is_inward=False, limit=_MAX_BASES)
        users = [user for base in bases for user in self.users(base.symbol, kinds) if not self._is_bound(user)]
        return [replace(user, confidence=Confidence.LIKELY, reaches=symbol) for user in users]

    def _is_bound(self, user: Neighbour) -> bool:
        """A call that names the base never reaches an override."""
        owner, _, name = map(re.escape, user.origin.qualified_name.rpartition("."))
        bound = re.compile(rf"\b(?:super\b|(?:base|parent|{owner})(?:\.|::){name}\b)")
        return all(bound.search(self.graph.lines(user.symbol.file_id)[line - 1]) for line in user.lines)

    def transitive(self, symbol: Symbol, kinds: Sequence[EdgeKind], *, is_inward: bool, limit: int) -> list[Neighbour]:
        """Nearest first."""
        step = self.inward if is_inward else self.outward
        found: dict[int, Neighbour] = {}
        pending = [symbol]
        for current in pending:
            for neighbour in (neighbour for kind in kinds for neighbour in step(current, kind)):
                if neighbour.symbol.key not in found and neighbour.symbol.key != symbol.key:
                    found[neighbour.symbol.key] = neighbour
                    if len(pending) < limit:
                        pending.append(neighbour.symbol)
        return list(found.values())

    def _grouped(self, origin: Symbol, edges: list[Edge], *, is_inward: bool) -> list[Neighbour]:
        if not edges:
            return []
        by_key: dict[int, list[Edge]] = defaultdict(list)
        for edge in edges:
            by_key[edge.source if is_inward else edge.target].append(edge)
        by_key.pop(origin.key, None)
        keys = list(by_key)
        found = []
        for symbol, relevance in zip(self.graph.symbols(keys), self._relevance(keys), strict=True):
            group = by_key[symbol.key]
            confidence, lines = min(map(_CONFIDENCE, group)), sorted(set(map(_LINE, group)))
            found.append(Neighbour(symbol, origin, group[0].kind, is_inward, confidence, lines, relevance))
        return sorted(found, key=_order)


def _containing(owner: Symbol, members: list[Symbol]) -> list[Edge]:
    return [Edge(owner.key, EdgeKind.CONTAINS, member.key, member.name_line, Confidence.EXACT) for member in members]


def _order(neighbour: Neighbour) -> tuple[bool, float, int, bool, bool, str]:
    symbol = neighbour.symbol
    is_file, is_elsewhere = symbol.parent is None, symbol.path != neighbour.origin.path
    return symbol.is_test, -int(neighbour.relevance * 10 + 0.5), neighbour.confidence, is_file, is_elsewhere, symbol.id

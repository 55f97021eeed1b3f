"""Find a symbol's neighbours along one kind of edge, each with the edges' lines and a reason to show."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.reply import count_noun
from synapses_graph.index.entry_points import framework_callers
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.model import CLASS_KINDS, ORDINAL_BITS, Confidence, Edge, EdgeKind, Symbol

RelevanceScorer = Callable[[Sequence[int]], list[float]]  # It scores how well each symbol matches the task.

_CONFIDENCE_ADVERBS = {Confidence.EXACT: "", Confidence.LIKELY: "likely ", Confidence.POSSIBLE: "possibly "}
_confidence_of, _line_of = attrgetter("confidence"), attrgetter("line")
# Unresolved calls are the same for every symbol of one name, so they are tried on only this many of those symbols.
MAX_GUESSED_TARGETS_PER_NAME = 10
_MAX_RARE_DEFINITIONS = 5
_MAX_OVERRIDDEN_METHODS = 200
USE_KINDS = tuple(kind for kind in EdgeKind if kind.properties.section == "callers")
SUBTYPE_KINDS = tuple(k for k in EdgeKind if k.properties.section == "overrides" and k is not EdgeKind.OVERRIDES)
HIERARCHY_KINDS = (EdgeKind.OVERRIDES, *SUBTYPE_KINDS)


def edge_verb(kind: EdgeKind, confidence: Confidence, *, is_inward: bool = True) -> str:
    return _CONFIDENCE_ADVERBS[confidence] + (kind.properties.verb if is_inward else kind.properties.passive_verb)


class Neighbour(Struct, frozen=True, gc=False):
    symbol: Symbol
    origin: Symbol
    edge_kind: EdgeKind
    is_inward: bool  # The edge runs from the neighbour to the origin.
    confidence: Confidence
    lines: list[int]  # These lines are in the edge's source symbol.
    relevance: float
    reached_override: Symbol | None = None  # The use of the origin may dispatch to this override.

    @property
    def why(self) -> str:
        if self.reached_override is not None:
            used = f"{edge_verb(self.edge_kind, Confidence.EXACT)} {self.origin.qualified_name}"
            return f"{used}, so may reach {self.reached_override.qualified_name}"
        return f"{edge_verb(self.edge_kind, self.confidence, is_inward=self.is_inward)} {self.origin.qualified_name}"

    @property
    def inward_edge(self) -> Edge:
        return Edge(self.symbol.key, self.edge_kind, self.origin.key, self.lines[0], self.confidence)

    @property
    def use_lines(self) -> list[int]:
        return self.lines if self.is_inward and self.edge_kind in USE_KINDS else []


class NeighbourFinder:
    """Lists neighbours best first: product code before tests, then by relevance, confidence and nearness."""

    def __init__(self, graph: Graph, relevance: RelevanceScorer | None = None) -> None:
        self.graph = graph
        self._score_relevance = relevance
        self._inward_cache: dict[tuple[int, EdgeKind], list[Neighbour]] = {}

    def inward(self, symbol: Symbol, kind: EdgeKind) -> list[Neighbour]:
        if (symbol.key, kind) not in self._inward_cache:  # A hub has thousands of edges, and each section asks.
            self._inward_cache[symbol.key, kind] = self._find_inward(symbol, kind)
        return list(self._inward_cache[symbol.key, kind])

    def _find_inward(self, symbol: Symbol, kind: EdgeKind) -> list[Neighbour]:
        if kind is EdgeKind.CONTAINS:
            owner = self.graph.owner(symbol)
            edges = _contains_edges(owner, [symbol]) if owner else []
        else:
            edges = self.graph.edges_to(symbol.key, kind)
        if kind is EdgeKind.REFERENCES and (routes := self.inward(symbol, EdgeKind.HANDLES)):
            # The code that declares a route names its handler, and the route already says so.
            declaring = {(route.symbol.file_id, line) for route in routes for line in route.symbol.line_numbers}
            edges = [edge for edge in edges if (edge.source >> ORDINAL_BITS, edge.line) not in declaring]
        if kind is EdgeKind.CALLS and symbol.kind in CLASS_KINDS:
            constructors = [member for member in self.graph.members(symbol) if member.is_constructor]
            edges += [edge for constructor in constructors for edge in self.graph.edges_to(constructor.key, kind)]
        return self._neighbours_from_edges(symbol, edges, is_inward=True)

    def outward(self, symbol: Symbol, kind: EdgeKind) -> list[Neighbour]:
        if kind is EdgeKind.CONTAINS:
            edges = _contains_edges(symbol, self.graph.members(symbol))
        else:
            edges = [edge for edge in self.graph.edges_leaving_body(symbol) if edge.kind is kind]
        return self._neighbours_from_edges(symbol, edges, is_inward=False)

    def possible_callers(self, symbol: Symbol) -> list[Neighbour]:
        return self._neighbours_from_edges(symbol, self.graph.possible_calls_to(symbol), is_inward=True)

    def possible_callers_of_all(self, symbols: Iterable[Symbol]) -> Iterator[Neighbour]:
        seen: Counter[tuple[str, str, bool]] = Counter()
        for symbol in symbols:
            yield from self._neighbours_from_edges(symbol, self.graph.ambiguous_references_to(symbol), is_inward=True)
            seen[name_key := (symbol.name, symbol.path.rpartition(".")[2], symbol.is_test)] += 1
            if seen[name_key] <= MAX_GUESSED_TARGETS_PER_NAME:
                yield from self.possible_callers(symbol)
            else:
                yield from self._neighbours_from_edges(symbol, self.graph.ambiguous_calls_to(symbol), is_inward=True)

    def no_callers_remark(self, symbol: Symbol) -> str:
        but = " but itself" if self.graph.count_edges_to(symbol.key, EdgeKind.CALLS) else ""
        unresolved = count_noun(len(self.graph.possible_calls_to(symbol)), "unresolved call")
        text = f"No known callers of {symbol.qualified_name}{but}; {unresolved} of that name."
        if callers := framework_callers(self.graph, symbol):
            return f"{symbol.qualified_name} is called by {' and by '.join(callers)}."
        language = language_of(symbol.path)
        is_implicit = language is not None and language.is_called_implicitly(symbol.name) and not symbol.is_constructor
        return f"{text} The language calls it implicitly." if is_implicit else text

    def has_a_rare_name(self, symbol: Symbol) -> bool:
        """Return whether an unresolved call of this name is more than a wild guess, as one of `get` is not."""
        return sum(not is_test for *_, is_test in self.graph.definitions_named(symbol.name)) <= _MAX_RARE_DEFINITIONS

    def users(self, symbol: Symbol, kinds: Iterable[EdgeKind] = USE_KINDS) -> list[Neighbour]:
        """Return a symbol's callers, then whatever else uses or imports it, once each."""
        neighbours: dict[int, Neighbour] = {}
        for kind in kinds:
            for neighbour in self.inward(symbol, kind):
                neighbours.setdefault(neighbour.symbol.key, neighbour)
        return list(neighbours.values())

    def users_of_overridden(self, symbol: Symbol, kinds: Sequence[EdgeKind] = USE_KINDS) -> list[Neighbour]:
        """Return the users of the methods that a symbol overrides, which may reach it at run time."""
        if symbol.is_constructor:
            return []
        bases = self.reachable(symbol, [EdgeKind.OVERRIDES], is_inward=False, limit=_MAX_OVERRIDDEN_METHODS)
        users = [user for base in bases for user in self.users(base.symbol, kinds) if not self._names_base_class(user)]
        return [replace(user, confidence=Confidence.LIKELY, reached_override=symbol) for user in users]

    def _names_base_class(self, user: Neighbour) -> bool:
        """Return whether every call names the base class, as `super()` does, and so reaches no override."""
        owner, _, name = map(re.escape, user.origin.qualified_name.rpartition("."))
        bound = re.compile(rf"\b(?:super\b|(?:base|parent|{owner})(?:\.|::){name}\b)")
        return all(bound.search(self.graph.lines(user.symbol.file_id)[line - 1]) for line in user.lines)

    def reachable(self, symbol: Symbol, kinds: Sequence[EdgeKind], *, is_inward: bool, limit: int) -> list[Neighbour]:
        """Return the symbols that edges of these kinds lead to in any number of steps, nearest first."""
        step = self.inward if is_inward else self.outward
        neighbours: dict[int, Neighbour] = {}
        pending = [symbol]
        for current in pending:
            for neighbour in (neighbour for kind in kinds for neighbour in step(current, kind)):
                if neighbour.symbol.key not in neighbours and neighbour.symbol.key != symbol.key:
                    neighbours[neighbour.symbol.key] = neighbour
                    if len(pending) < limit:
                        pending.append(neighbour.symbol)
        return list(neighbours.values())

    def _neighbours_from_edges(self, origin: Symbol, edges: list[Edge], *, is_inward: bool) -> list[Neighbour]:
        if not edges:
            return []
        by_key: dict[int, list[Edge]] = defaultdict(list)
        for edge in edges:
            by_key[edge.source if is_inward else edge.target].append(edge)
        by_key.pop(origin.key, None)
        keys = list(by_key)
        relevances = self._score_relevance(keys) if self._score_relevance else [0.0] * len(keys)
        neighbours = []
        for symbol, relevance in zip(self.graph.symbols(keys), relevances, strict=True):
            group = by_key[symbol.key]
            confidence, lines = min(map(_confidence_of, group)), sorted(set(map(_line_of, group)))
            neighbours.append(Neighbour(symbol, origin, group[0].kind, is_inward, confidence, lines, relevance))
        return sorted(neighbours, key=_neighbour_sort_key)


def _contains_edges(owner: Symbol, members: list[Symbol]) -> list[Edge]:
    return [Edge(owner.key, EdgeKind.CONTAINS, member.key, member.name_line, Confidence.EXACT) for member in members]


def _neighbour_sort_key(neighbour: Neighbour) -> tuple[bool, float, int, bool, bool, str]:
    symbol = neighbour.symbol
    is_file, is_elsewhere = symbol.parent_key is None, symbol.path != neighbour.origin.path
    return symbol.is_test, -int(neighbour.relevance * 10 + 0.5), neighbour.confidence, is_file, is_elsewhere, symbol.id

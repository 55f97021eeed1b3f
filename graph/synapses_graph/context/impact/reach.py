"""Follow the graph outward from some symbols: to their callers, hop by hop, their overrides and their tests."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from synapses_graph.context.neighbours import INHERITANCE, Neighbour, Neighbours
from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.model import CALLABLE_KINDS, ORDINAL_BITS, Confidence, EdgeKind, Kind, Symbol, symbol_key

_TEST_HOPS = 5
_MAX_WIDTH = 300  # Of one hop past the first. From a hub, the third would be the whole project.
_MAX_HIERARCHY = 500


class Reached(Struct):
    symbol: Symbol
    why: str
    distance: int = 1
    confidence: Confidence = Confidence.EXACT
    lines: list[int] = []


class Reach:
    def __init__(self, neighbours: Neighbours, origins: list[Symbol], depth: int) -> None:
        self._neighbours = neighbours
        self._graph = neighbours.graph
        self._origins = {symbol.key for symbol in origins}
        self._words = {word for symbol in origins for word in parts_of(symbol.name)}
        hierarchy = list(self._hierarchy(origins))
        self._heirs = [n.symbol for n in hierarchy if n.is_inward and n.kind is EdgeKind.OVERRIDES]
        self.overrides = self._merged(hierarchy, 1)
        self.possible = self._merged(neighbours.possible_callers_of_all(origins), 1)
        self.callers: list[Reached] = []
        self.tests: list[Reached] = []
        self.is_cut = False  # Some callers' own callers were not looked for.
        self._spread(origins, depth)

    def _hierarchy(self, origins: list[Symbol]) -> Iterator[Neighbour]:
        for symbol in origins:
            yield from self._neighbours.transitive(symbol, INHERITANCE, is_inward=True, limit=_MAX_HIERARCHY)
            if symbol.kind in CALLABLE_KINDS and not symbol.is_constructor:
                yield from self._neighbours.transitive(symbol, INHERITANCE, is_inward=False, limit=_MAX_HIERARCHY)

    def _spread(self, origins: list[Symbol], depth: int) -> None:
        frontier, seen = origins, set(self._origins)
        for distance in range(1, max(depth, _TEST_HOPS) + 1):
            users = (n for symbol in frontier for n in self._users(symbol) if n.symbol.key not in seen)
            reached = self._merged(users, distance)
            seen.update(item.symbol.key for item in reached)
            self.callers += [item for item in reached if not item.symbol.is_test and distance <= depth]
            self.tests += sorted((item for item in reached if self._is_a_test(item)), key=self._test_order)
            frontier = [item.symbol for item in reached if item.symbol.kind is not Kind.FILE]
            if distance == 1:  # Whoever calls an override has to follow a change to what it overrides.
                frontier += self._heirs
            self.is_cut = self.is_cut or (len(frontier) > _MAX_WIDTH and distance < depth)
            frontier = frontier[:_MAX_WIDTH]

    def _users(self, symbol: Symbol) -> list[Neighbour]:
        """A nested function is run by whoever runs the one around it."""
        around = [self._graph.symbol(symbol.outer)] if symbol.outer != symbol.key else []
        users = [user for used in (symbol, *around) for user in self._neighbours.users(used)]
        return users + self._neighbours.dispatching_users(symbol)

    def _is_a_test(self, item: Reached) -> bool:
        """A helper is passed over for the tests that call it, unless its own call is to be shown."""
        symbol = item.symbol
        return symbol.is_test and (item.distance == 1 or not self._graph.count_edges_to(symbol.key, EdgeKind.CALLS))

    def _test_order(self, item: Reached) -> tuple[bool, int]:
        return item.symbol.kind not in CALLABLE_KINDS, -len(self._words.intersection(parts_of(item.symbol.id)))

    def importing_tests(self) -> list[Reached]:
        files = self._graph.symbols(sorted({symbol_key(key >> ORDINAL_BITS) for key in self._origins}))
        importers = [n for file in files for n in self._neighbours.inward(file, EdgeKind.IMPORTS) if n.symbol.is_test]
        return sorted(self._merged(importers, _TEST_HOPS + 1), key=lambda item: item.symbol.id)

    def _merged(self, neighbours: Iterable[Neighbour], distance: int) -> list[Reached]:
        found: dict[int, Reached] = {}
        for neighbour in neighbours:
            symbol = neighbour.symbol
            if symbol.is_test and distance > 1:
                symbol = self._graph.symbol(symbol.outer)
            if symbol.outer not in self._origins and symbol.key not in self._origins:
                item = found.setdefault(symbol.key, Reached(symbol, neighbour.why, distance, neighbour.confidence))
                item.lines = sorted({*item.lines, *neighbour.own_lines})
        return sorted(found.values(), key=lambda item: (item.symbol.is_test, item.symbol.kind is Kind.FILE))

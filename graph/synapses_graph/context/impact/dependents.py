"""Find what depends on some symbols: their callers, hop by hop, their overrides and their tests."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from synapses_graph.context.neighbours import HIERARCHY_KINDS, USE_KINDS, Neighbour, NeighbourFinder
from synapses_graph.context.reaching_tests import find_reaching_tests
from synapses_graph.context.served_tests import has_test_cases
from synapses_graph.context.unresolved_uses import UnresolvedUseFinder
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, ORDINAL_BITS, Confidence, EdgeKind, Symbol, SymbolKind, symbol_key
from synapses_graph.wiring.tables import is_migration

_IMPORTING_TEST_DISTANCE = 6
_MAX_SYMBOLS_PER_HOP = 300  # This applies after the first hop. From a hub, the third would be the whole project.
_MAX_HIERARCHY_SIZE = 500
_MAX_MEMBERS_SOUGHT_IN_TEXT = 20  # Each takes a search, and a large class or diff has too many for the reply anyway.


class Dependent(Struct):
    symbol: Symbol
    why: str
    distance: int = 1
    confidence: Confidence = Confidence.EXACT
    use_lines: list[int] = []


class DependentFinder:
    def __init__(self, neighbours: NeighbourFinder, origins: list[Symbol], depth: int) -> None:
        self.neighbours = neighbours
        self._graph = neighbours.graph
        self._origin_keys = {symbol.key for symbol in origins}
        self._origins = origins
        hierarchy = list(self._inheritance_neighbours(origins))
        self._overriding_methods = [n.symbol for n in hierarchy if n.is_inward and n.edge_kind is EdgeKind.OVERRIDES]
        self.overrides = self._to_dependents(hierarchy, 1)
        self._unresolved_uses = UnresolvedUseFinder(neighbours)
        self.direct_test_users: list[Dependent] = []
        self.callers: list[Dependent] = []
        self.is_truncated = False  # The search stopped before it followed every caller.
        self._follow_callers(origins, depth)

    def _inheritance_neighbours(self, origins: list[Symbol]) -> Iterator[Neighbour]:
        reachable = self.neighbours.reachable
        for symbol in origins:
            yield from reachable(symbol, HIERARCHY_KINDS, is_inward=True, limit=_MAX_HIERARCHY_SIZE)
            if symbol.kind in CALLABLE_KINDS and not symbol.is_constructor:
                yield from reachable(symbol, HIERARCHY_KINDS, is_inward=False, limit=_MAX_HIERARCHY_SIZE)

    def _follow_callers(self, origins: list[Symbol], depth: int) -> None:
        frontier, seen, distance = origins, set(self._origin_keys), 0
        while frontier and (distance := distance + 1) <= depth:
            users = (n for symbol in frontier for n in self._users(symbol) if n.symbol.key not in seen)
            dependents = self._to_dependents(users, distance)
            reached = [item for item in dependents if not item.symbol.is_test]
            seen.update(item.symbol.key for item in reached)
            self.callers += reached
            frontier = [item.symbol for item in reached if self._is_followed(item.symbol)]
            if distance == 1:  # Whoever calls an override has to follow a change to what it overrides.
                frontier += self._overriding_methods
                self.direct_test_users = [item for item in dependents if item.symbol.is_test]
            self.is_truncated = self.is_truncated or (len(frontier) > _MAX_SYMBOLS_PER_HOP and distance < depth)
            frontier = frontier[:_MAX_SYMBOLS_PER_HOP]

    def _is_followed(self, symbol: Symbol) -> bool:
        """The importers of a file do not use what its top level does, but the renderers of a template do."""
        return symbol.kind is not SymbolKind.FILE or not is_code(symbol.path)

    @cached_property
    def possible_callers(self) -> list[Dependent]:
        """These are the unresolved calls by name, and the methods that are read from a receiver of unknown type."""
        members = self._origins if len(self._origins) <= _MAX_MEMBERS_SOUGHT_IN_TEXT else []
        guessed = (user for member in members for user in self._unresolved_uses.users(member))
        others = (user for user in guessed if is_code(user.symbol.path))
        return self._to_dependents([*self.neighbours.possible_callers_of_all(self._origins), *others], 1)

    @cached_property
    def tests(self) -> list[Dependent]:
        return reaching_dependents(self.neighbours, self._origins + self._overriding_methods)

    def _users(self, symbol: Symbol) -> list[Neighbour]:
        """Return a symbol's users. A nested function also has the users of the function around it."""
        around = [self._graph.symbol(symbol.outermost_key)] if symbol.outermost_key != symbol.key else []
        users = [
            user for used in (symbol, *around) for kind in USE_KINDS for user in self.neighbours.inward(used, kind)
        ]
        return users + self.neighbours.users_of_overridden(symbol)

    def importing_tests(self) -> list[Dependent]:
        """Return the test files that import the origins' files. A file of helpers gives way to those that import it."""
        pending = self._graph.symbols(sorted({symbol_key(key >> ORDINAL_BITS) for key in self._origin_keys}))
        importers: list[Neighbour] = []
        for file in pending:
            for user in (user for user in self.neighbours.inward(file, EdgeKind.IMPORTS) if user.symbol.is_test):
                if has_test_cases(self._graph, user.symbol):
                    importers.append(user)
                elif user.symbol not in pending:
                    pending.append(user.symbol)
        return sorted(self._to_dependents(importers, _IMPORTING_TEST_DISTANCE), key=lambda item: item.symbol.id)

    def _to_dependents(self, neighbours: Iterable[Neighbour], distance: int) -> list[Dependent]:
        by_key: dict[int, Dependent] = {}
        for neighbour in neighbours:
            symbol = neighbour.symbol
            if symbol.outermost_key not in self._origin_keys and symbol.key not in self._origin_keys:
                item = by_key.setdefault(symbol.key, Dependent(symbol, neighbour.why, distance, neighbour.confidence))
                item.use_lines = sorted({*item.use_lines, *neighbour.use_lines})
        return sorted(by_key.values(), key=lambda item: _listing_order(item.symbol))


def reaching_dependents(neighbours: NeighbourFinder, origins: list[Symbol]) -> list[Dependent]:
    tests = find_reaching_tests(neighbours, origins)
    return [
        Dependent(test.step.symbol, test.why, test.distance, test.confidence, test.step.use_lines) for test in tests
    ]


def _listing_order(user: Symbol) -> tuple[bool, bool, bool, bool]:
    """A setting may be in hundreds of lines of documents, and a field in many old migrations."""
    return user.is_test, user.kind is SymbolKind.SECTION, is_migration(user.path), user.kind is SymbolKind.FILE

"""Find the tests that run some code, by searching back from it through its users, the likeliest first.

Each step has a chance that running the user also runs what it uses. A test's chance is their product along the best
chain, and a test that is far less likely than the best one is left out.
"""

import heapq
import re
import sys
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.branches import conditions_around, method_required_by, methods_sent_by
from synapses_graph.context.neighbours import SUBTYPE_KINDS, Neighbour, NeighbourFinder
from synapses_graph.context.served_tests import inherits_test_cases, is_test_case, runs_unasked, served_by
from synapses_graph.context.unresolved_uses import UnresolvedUseFinder
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, Confidence, EdgeKind, Symbol, SymbolKind

# The chances are judged. The shared helper's and `_MIN_SHARE_OF_BEST` were chosen on `benchmarks/apps`.
_CHANCE_BY_KIND = {
    EdgeKind.CALLS: 0.85,
    EdgeKind.REFERENCES: 0.7,
    EdgeKind.HANDLES: 1.0,
    EdgeKind.REQUESTS: 1.0,
    EdgeKind.RENDERS: 0.9,
}
_CONDITIONAL_CHANCE = 0.6
_TEMPLATE_READ_CHANCE = 0.35  # A template reads most members in a loop or a branch that few tests have the data for.
_UNRESOLVED_USE_CHANCE = 0.7
_DISPATCH_CHANCE = 0.8
_HOOK_CHANCE_BY_KIND = {EdgeKind.CALLS: 0.6, EdgeKind.HANDLES: 0.6, EdgeKind.REFERENCES: 0.2}
_HELPER_CHANCE = 0.95
# A helper that many files share nearly always does one thing, and an uncertain chain is probably not that.
_SHARED_HELPER_CHANCE, _MIN_CERTAIN_CHANCE = 0.25, 0.8
_MIN_CHANCE = 0.02
_MIN_SHARE_OF_BEST = 0.4
_MAX_VISITED_SYMBOLS = 2000
_MAX_USERS_OF_HOOK_CLASS = 30  # A class that is used everywhere, such as a model, says nothing about one method.
_MAX_HOOK_SUBCLASSES = 20
_EXPECTS_REFUSAL = re.compile(r"\b40[135]\b|(?i:forbidden|unauthori[sz]ed|not_?allowed|_requires_|_checks_)")
_EXPECTS_SUCCESS = re.compile(r"\b20[014]\b|(?i:\bis_?ok|\.ok\b|works|succe)")


class ReachingTest(Struct, frozen=True):
    step: Neighbour  # This is the first step of the chain, from the test to what it uses.
    distance: int
    chance: float
    confidence: Confidence  # This is that of the chain's weakest step.
    is_test_case: bool  # Otherwise it is a class that inherits its tests.

    @property
    def why(self) -> str:
        is_later_guess = self.confidence is Confidence.POSSIBLE and self.step.confidence is not Confidence.POSSIBLE
        is_later_guess = is_later_guess and not isinstance(self.step, _ServedStep)
        return f"{self.step.why}, which may reach it" if is_later_guess else self.step.why


class _ServedStep(Neighbour, frozen=True):
    """The test does not use the code itself. Its set-up, its class or its file does."""

    reason: str = ""

    @property
    def why(self) -> str:
        return self.reason


class _Chain(Struct, frozen=True):
    """The steps from `symbol` to the code in question."""

    symbol: Symbol
    chance: float = 1.0
    distance: int = 0
    confidence: Confidence = Confidence.EXACT
    step: Neighbour | None = None
    override: Symbol | None = None  # The chain needs a call of a base method to dispatch to this one.
    http_method: str = ""  # The chain passes through a branch that runs only for this method.
    is_from_tests: bool = False  # The code in question is itself test code, so all that it serves counts alike.


def find_reaching_tests(neighbours: NeighbourFinder, origins: list[Symbol]) -> list[ReachingTest]:
    """Return the tests, likeliest first."""
    return find_likeliest_tests(neighbours, origins, sys.maxsize)[0]


def find_likeliest_tests(
    neighbours: NeighbourFinder, origins: list[Symbol], further_steps: int
) -> tuple[list[ReachingTest], bool]:
    """Return the likeliest tests and those that some further steps find, and whether there can be no others."""
    search = _Search(neighbours, origins)
    tests = list(search.run(further_steps))
    words = {word for symbol in origins for word in split_identifier(symbol.name)}

    def order(test: ReachingTest) -> tuple[bool, float, int, int, str]:
        symbol = test.step.symbol
        shared_words = len(words.intersection(split_identifier(symbol.id)))
        refusal = _expected_refusal(neighbours.graph, symbol) if test.step.edge_kind is EdgeKind.REQUESTS else 0
        return not test.is_test_case, -round(test.chance, 2), refusal, -shared_words, symbol.id

    return sorted(tests, key=order), search.is_complete


def _expected_refusal(graph: Graph, test: Symbol) -> int:
    """Return 1 for a test that expects a guard to stop its request before the handler, and -1 for a success."""
    source = "\n".join(graph.lines(test.file_id)[test.start_line - 1 : test.end_line])
    return bool(_EXPECTS_REFUSAL.search(source)) - bool(_EXPECTS_SUCCESS.search(source))


class _Search:
    def __init__(self, neighbours: NeighbourFinder, origins: list[Symbol]) -> None:
        self._neighbours = neighbours
        self._graph = neighbours.graph
        self._origins = origins
        self._origin_keys = {symbol.key for symbol in origins}
        self._unresolved_uses = UnresolvedUseFinder(neighbours)
        self.is_complete = True

    def run(self, further_steps: int) -> Iterator[ReachingTest]:
        queue = [(-1.0, s.id, order, _Chain(s, is_from_tests=s.is_test)) for order, s in enumerate(self._origins)]
        heapq.heapify(queue)
        visited, best, pushed, room = set[int](), 0.0, len(queue), _MAX_VISITED_SYMBOLS + len(queue)
        while queue and -queue[0][0] >= max(best * _MIN_SHARE_OF_BEST, _MIN_CHANCE):
            chain = heapq.heappop(queue)[-1]
            if chain.symbol.key in visited or (room <= 0 and not chain.symbol.is_test):
                continue
            if chain.chance < best and (further_steps := further_steps - 1) < 0:
                self.is_complete = False
                return
            visited.add(chain.symbol.key)
            room -= not chain.symbol.is_test
            further = list(self._chains_through(chain))
            if chain.symbol.is_test and not is_test_case(self._graph, chain.symbol):
                further += self._chains_to_served(chain, has_users=bool(further))
            if test := self._as_test(chain):
                best = max(best, test.chance) if test.is_test_case else best
                yield test
            for longer in further:
                if longer.symbol.key not in visited:
                    heapq.heappush(queue, (-longer.chance, longer.symbol.id, pushed := pushed + 1, longer))

    def _as_test(self, chain: _Chain) -> ReachingTest | None:
        symbol = chain.symbol
        if chain.step is None or not symbol.is_test or symbol.outermost_key in self._origin_keys:
            return None
        is_case = is_test_case(self._graph, symbol)
        if not (is_case or inherits_test_cases(self._neighbours, symbol)):
            return None
        return ReachingTest(chain.step, chain.distance, chain.chance, chain.confidence, is_case)

    def _chains_to_served(self, chain: _Chain, *, has_users: bool) -> Iterator[_Chain]:
        """Set-up code serves the tests around it. So, perhaps, does a helper that no test is known to use."""
        symbol, is_certain = chain.symbol, runs_unasked(self._graph, chain.symbol)
        if has_users and not is_certain:
            return
        if isinstance(chain.step, _ServedStep):
            reason, distance = chain.step.why, chain.distance
        else:
            name = symbol.name if symbol.kind is SymbolKind.FILE else symbol.qualified_name
            reason = f"{'is' if is_certain else 'may be'} set up by {name}"
            reason, distance = reason + (f", which {chain.step.why}" if chain.step else ""), chain.distance + 1
        confidence = chain.confidence if is_certain else Confidence.POSSIBLE
        for served in served_by(self._neighbours, symbol):
            step = _ServedStep(served, symbol, EdgeKind.CONTAINS, True, Confidence.EXACT, [], 0, reason=reason)
            is_shared = served.file_id != symbol.file_id and not chain.is_from_tests
            chance = _SHARED_HELPER_CHANCE if is_shared else 1 if is_certain else _UNRESOLVED_USE_CHANCE
            yield _Chain(served, chain.chance * chance, distance, confidence, step, is_from_tests=chain.is_from_tests)

    def _chains_through(self, chain: _Chain) -> Iterator[_Chain]:
        symbol = chain.symbol
        if isinstance(chain.step, _ServedStep) and symbol.kind not in CLASS_KINDS:
            return
        if symbol.outermost_key != symbol.key and not self._graph.count_edges_to(symbol.key, EdgeKind.HANDLES):
            outer = self._graph.symbol(symbol.outermost_key)  # A nested function runs with the one around it.
            yield replace(chain, symbol=outer, step=replace(chain.step, symbol=outer) if chain.step else None)
        users = self._neighbours.users(symbol, _CHANCE_BY_KIND)
        yield from (self._extended(chain, u, _CHANCE_BY_KIND[u.edge_kind]) for u in users if self._runs(u, chain))
        if symbol.kind is SymbolKind.METHOD and not symbol.is_test:
            dispatching = self._neighbours.users_of_overridden(symbol, [EdgeKind.CALLS, EdgeKind.REFERENCES])
            through_base = replace(chain, override=chain.override or symbol)
            yield from (self._extended(through_base, user, _DISPATCH_CHANCE) for user in dispatching)
            guessed = self._unresolved_uses.users(symbol)
            yield from (self._extended(chain, user, _UNRESOLVED_USE_CHANCE) for user in guessed)
            if not (users or guessed or dispatching):
                yield from self._through_class(chain)

    def _runs(self, user: Neighbour, chain: _Chain) -> bool:
        """A link or a redirect only names a route. Code that names a class does not run what the class's body uses."""
        if user.edge_kind is not EdgeKind.REQUESTS:
            return not (chain.distance and chain.symbol.kind in CLASS_KINDS and not chain.symbol.is_test)
        sent = methods_sent_by(self._graph, user) if chain.http_method and user.symbol.is_test else ()
        return user.symbol.is_test and (not sent or chain.http_method in sent)

    def _through_class(self, chain: _Chain) -> Iterator[_Chain]:
        """A method that nothing calls is taken to be a hook, which a framework calls wherever its class is used."""
        owner, neighbours = self._graph.owner(chain.symbol), self._neighbours
        if owner is None or not self._may_have_hooks(owner, chain.symbol):
            return
        subclasses = neighbours.reachable(owner, SUBTYPE_KINDS, is_inward=True, limit=_MAX_HOOK_SUBCLASSES)
        for used in (owner, *(subclass.symbol for subclass in subclasses)):
            users = neighbours.users(used, _HOOK_CHANCE_BY_KIND)
            for user in users if len(users) <= _MAX_USERS_OF_HOOK_CLASS else ():
                guess = replace(user, confidence=Confidence.POSSIBLE)
                yield self._extended(chain, guess, _HOOK_CHANCE_BY_KIND[user.edge_kind])

    def _may_have_hooks(self, owner: Symbol, method: Symbol) -> bool:
        """Only the language, a base class or a decorator can call a method that the project does not."""
        has_base = bool(re.search(r"\(\s*\w|\b(?:extends|implements)\b|\w\s*:\s*\w", owner.signature))
        is_special = method.name.startswith("__") or method.start_line < method.name_line
        return owner.kind in CLASS_KINDS and (has_base or is_special)

    def _extended(self, chain: _Chain, user: Neighbour, chance: float) -> _Chain:
        if not user.symbol.is_test:
            conditions = conditions_around(self._graph, user)
            chance *= _CONDITIONAL_CHANCE if conditions and all(conditions) else 1
            is_member = chain.symbol.kind in (SymbolKind.METHOD, SymbolKind.VARIABLE)
            chance *= _TEMPLATE_READ_CHANCE if is_member and not is_code(user.symbol.path) else 1
            chain = replace(chain, http_method=method_required_by(conditions) or chain.http_method)
        elif chain.symbol.is_test:
            # What a shared fixture runs only sets a test up, so the tests that run the code themselves come first.
            is_set_up = (
                chain.distance > 0 and user.edge_kind is EdgeKind.REFERENCES and chain.symbol.kind in CALLABLE_KINDS
            )
            is_shared = user.symbol.file_id != chain.symbol.file_id and (
                is_set_up or chain.chance < _MIN_CERTAIN_CHANCE
            )
            chance = _SHARED_HELPER_CHANCE if is_shared and not chain.is_from_tests else _HELPER_CHANCE
        elif chain.override is not None:
            chance *= self._dispatch_chance(user.symbol, chain.override)
            chain = replace(chain, override=None)
        confidence = max(chain.confidence, user.confidence)
        longer = replace(chain, symbol=user.symbol, step=user, confidence=confidence)
        return replace(longer, chance=chain.chance * chance, distance=chain.distance + 1)

    def _dispatch_chance(self, test: Symbol, override: Symbol) -> float:
        """A test runs one of a method's overrides, and its path or name often has the word that sets that one apart."""
        bases = [base.symbol for base in self._neighbours.outward(override, EdgeKind.OVERRIDES)]
        siblings = {n.symbol for base in bases for n in self._neighbours.inward(base, EdgeKind.OVERRIDES)} - {override}
        others = [set(split_identifier(symbol.id)) for symbol in (*siblings, *bases)]
        uses = {word: sum(word in words for words in others) for word in split_identifier(override.id)}
        rarest = {word for word, count in uses.items() if count == min(uses.values()) < len(others)}
        return 1.0 if rarest.intersection(split_identifier(test.id)) else 1 / (len(siblings) + 1)

"""The parts of a packet that an intent asks for by name. Each adds candidates or notes about the focus."""

from collections.abc import Callable
from itertools import chain, zip_longest

from msgspec import Struct

from synapses_graph.context.draft import CHANGED, HITS, Draft, Note
from synapses_graph.context.intents import SHOW, Intent
from synapses_graph.context.neighbours import INHERITANCE, SITE_KINDS, SUBTYPE_KINDS, Neighbour, Neighbours, no_callers
from synapses_graph.context.reply import counted, first_few
from synapses_graph.context.siblings import common_base, siblings_of
from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, TYPE_KINDS, Confidence, EdgeKind, Symbol, symbol_key

_MAX_HIERARCHY = 200
_CALL_LINES = 3  # Shown for one caller.
_DIRECT_CALLERS_FOR_DEBUG = 3
_CHAIN_LENGTH = 3
_TEST_HOPS = 3
_TEST_SEARCH_WIDTH = 30
_SIBLINGS = 3
_SIBLING_SOURCE_WORTH = 0.5
_NAMES_IN_A_NOTE = 6
_MODULES = 8
_FUNCTIONS_LOOKED_AT = 30

Groups = dict[Symbol, list[Neighbour]]  # For each symbol of the focus, best first.


class Surroundings(Struct, frozen=True):
    graph: Graph
    neighbours: Neighbours
    intent: Intent
    draft: Draft
    room: int  # The most entities that one section could fit in the budget.

    def offer(self, section: str, score: float, groups: Groups, limit: int | None = None) -> None:
        """Add neighbours, taking turns between the symbols of the focus so that none goes without."""
        for symbol, group in groups.items():
            in_scope = self.draft.found.setdefault((section, symbol), set())
            for other in (neighbour.symbol for neighbour in group):
                (in_scope if self.draft.allows(other) else self.draft.out_of_scope).add(other.key)
        limit = limit or self.room
        taken: set[int] = set()
        for neighbour in filter(None, chain.from_iterable(zip_longest(*groups.values()))):
            if self.draft.allows(neighbour.symbol) and (neighbour.symbol.key in taken or len(taken) < limit):
                taken.add(neighbour.symbol.key)
                more = len(neighbour.own_lines) - _CALL_LINES
                why = neighbour.why + (f" (and on {counted(more, 'more line')})" if more > 0 else "")
                self.draft.add(neighbour.symbol, score, why, section, neighbour.own_lines[:_CALL_LINES])
                if neighbour.confidence is Confidence.POSSIBLE:
                    self.draft.guessed_edges.append(neighbour.inward_edge)

    @property
    def site_kinds(self) -> list[EdgeKind]:
        return [kind for kind in SITE_KINDS if self.intent.inward[kind]]

    @property
    def sample_size(self) -> int:
        """Return how many to list where a sample will do. A larger budget gets more."""
        return max(self.room // 25, 3)

    def users(self, symbol: Symbol) -> list[Neighbour]:
        return self.neighbours.users(symbol, self.site_kinds)


def callers(s: Surroundings) -> None:
    """Direct callers, then those of the methods that it overrides, which reach it at run time."""
    groups: Groups = {}
    for symbol in s.draft.focus:
        users = s.users(symbol) or [user for twin in _twins(s.graph, symbol) for user in s.users(twin)]
        users += s.neighbours.dispatching_users(symbol, s.site_kinds)
        groups[symbol] = [n for n in users if n.symbol != symbol and (symbol.is_test or not n.symbol.is_test)]
        if not users and symbol.kind in CALLABLE_KINDS and s.intent.inward[EdgeKind.CALLS]:
            s.draft.remark(no_callers(s.graph, symbol))
    s.offer("callers", 0.6, groups)


def _twins(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """A property's setter, or a second definition under an `if`, is used through the same name."""
    in_file = [other for other in graph.named(symbol.name) if other.path == symbol.path and other != symbol]
    return [other for other in in_file if other.qualified_name == symbol.qualified_name]


def possible_callers(s: Surroundings) -> None:
    if s.intent.inward[EdgeKind.CALLS]:
        is_telling = all(map(s.neighbours.has_a_rare_name, s.draft.focus))
        groups = {symbol: s.neighbours.possible_callers(symbol) for symbol in s.draft.focus}
        s.offer("possible_callers", 0.3, groups, limit=None if is_telling else s.sample_size)


def add_caller_chain(s: Surroundings) -> None:
    """A few direct callers, and one chain of calls further up."""
    if not s.intent.inward[EdgeKind.CALLS]:
        return

    def product_callers(symbol: Symbol) -> list[Neighbour]:
        proven = [n for n in s.users(symbol) if symbol.is_test or not n.symbol.is_test]
        if proven or not s.neighbours.has_a_rare_name(symbol):
            return proven
        return [n for n in s.neighbours.possible_callers(symbol) if not n.symbol.is_test]

    direct = {symbol: product_callers(symbol) for symbol in s.draft.focus}
    s.offer("callers", 0.6, direct, limit=_DIRECT_CALLERS_FOR_DEBUG)
    above = next(iter(direct.values()), [])[:1]
    while 0 < len(above) < min(_CHAIN_LENGTH, s.intent.depth + 1) and above[-1].confidence is not Confidence.POSSIBLE:
        seen = {step.origin.key for step in above}
        further = [n for n in s.neighbours.inward(above[-1].symbol, EdgeKind.CALLS) if not n.symbol.is_test]
        if not (step := next((n for n in further if n.symbol.key not in seen), None)):
            break
        above.append(step)
    s.offer("callers", 0.4, {step.origin: [step] for step in above[1:]})


def callees(s: Surroundings) -> None:
    kinds = [kind for kind in EdgeKind if kind.properties.is_listed_as_callee]
    groups = {symbol: [n for kind in kinds for n in s.neighbours.outward(symbol, kind)] for symbol in s.draft.focus}
    s.offer("callees", 0.4, {symbol: sorted(group, key=lambda n: n.lines[0]) for symbol, group in groups.items()})


def members(s: Surroundings) -> None:
    """Those declared outside their type, which its source does not show."""
    groups = {symbol: s.neighbours.outward(symbol, EdgeKind.CONTAINS) for symbol in s.draft.focus}
    outside = {owner: [n for n in group if n.symbol.parent != owner.key] for owner, group in groups.items()}
    s.offer("members", 0.7, outside)


def overrides(s: Surroundings) -> None:
    groups: Groups = {symbol: [] for symbol in s.draft.focus}
    for symbol, group in groups.items():
        for weights, is_inward in ((s.intent.outward, False), (s.intent.inward, True)):
            kinds = [kind for kind in INHERITANCE if weights[kind]]
            group += s.neighbours.transitive(symbol, kinds, is_inward=is_inward, limit=_MAX_HIERARCHY)
        group.sort(key=lambda neighbour: neighbour.symbol.is_test)
    s.offer("overrides", 0.5, groups)


def contracts(s: Surroundings) -> None:
    """What the focus has to fit: the types that it names, and the signatures of what it calls."""
    groups = {
        symbol: [n for n in s.neighbours.outward(symbol, EdgeKind.REFERENCES) if n.symbol.kind in TYPE_KINDS]
        + s.neighbours.outward(symbol, EdgeKind.CALLS)
        for symbol in s.draft.focus
    }
    s.offer("contracts", 0.45, groups, limit=s.sample_size)


def tests(s: Surroundings) -> None:
    groups = {symbol: nearest_tests(s.neighbours, symbol) for symbol in s.draft.focus}
    for symbol, found in groups.items():
        if not found and not symbol.is_test:
            s.draft.remark(f"No test is known to reach {symbol.qualified_name} within {_TEST_HOPS} calls.")
    s.offer("tests", 0.4, groups, limit=None if s.intent is SHOW else s.sample_size)


def nearest_tests(neighbours: Neighbours, symbol: Symbol) -> list[Neighbour]:
    """Tests that use it, or else the nearest ones that reach it through its callers."""
    found: list[Neighbour] = []
    frontier, seen = [symbol], {symbol.key}
    for _ in range(_TEST_HOPS):
        users = {n.symbol.key: n for current in frontier[::-1] for n in neighbours.users(current)}
        new = [neighbour for key, neighbour in users.items() if key not in seen]
        found += [neighbour for neighbour in new if neighbour.symbol.is_test]
        if any(neighbour.symbol.kind in CALLABLE_KINDS for neighbour in found):
            break
        frontier = [neighbour.symbol for neighbour in new[:_TEST_SEARCH_WIDTH]]
        seen |= users.keys()
    words = set(parts_of(symbol.name))
    return sorted(found, key=lambda n: -len(words.intersection(parts_of(n.symbol.id))))


def untested(s: Surroundings) -> None:
    """The functions among the hits, and in the focus, that no test is known to reach."""
    hits = [c.symbol for c in s.draft.candidates.values() if c.section in (HITS, CHANGED) and c.source_worth]
    inside = [(member, symbol) for symbol in s.draft.focus for member in s.graph.members(symbol)]
    shown_by = dict(inside) | {hit: hit for hit in hits}
    functions = [f for f in shown_by if f.kind in CALLABLE_KINDS and f.outer == f.key and not f.is_test]
    for function in functions[:_FUNCTIONS_LOOKED_AT]:
        through = [function, *(user.origin for user in s.neighbours.dispatching_users(function)[:1])]
        if not any(nearest_tests(s.neighbours, symbol) for symbol in through):
            guesses = sum(s.graph.symbol(edge.source).is_test for edge in s.graph.possible_calls_to(function))
            text = f"{function.id}: no test is known to reach it"
            text += f"; tests make {counted(guesses, 'unresolved call')} of that name" if guesses else ""
            data = {"id": function.id, "unresolved_calls": guesses}
            s.draft.notes.append(Note("untested", text, frozenset({shown_by[function].key}), data))


def siblings(s: Surroundings) -> None:
    """If the hits have a base, or one is, that is what to fit, and its subclasses are the best models."""
    hits = [c for c in s.draft.candidates.values() if c.source_worth and c.section == HITS]
    bases = [h.symbol for h in hits if any(s.graph.count_edges_to(h.symbol.key, kind) for kind in SUBTYPE_KINDS)]
    if (base := common_base(s.neighbours, hits)) and s.draft.allows(base):
        s.draft.add(base, 0.7, "base of several hits", "siblings").source_worth = 1.0
        bases.insert(0, base)
    for symbol in list(dict.fromkeys(bases[:1] + s.draft.focus))[:2]:
        allowed = [(sibling, why) for sibling, why in siblings_of(s.neighbours, symbol) if s.draft.allows(sibling)]
        for rank, (sibling, why) in enumerate(allowed[:_SIBLINGS], 1):
            known = s.draft.candidates.get(sibling.key)
            candidate = known if known and known.section == "siblings" else s.draft.add(sibling, 0.5, why, "siblings")
            candidate.source_worth = max(candidate.source_worth, _SIBLING_SOURCE_WORTH / rank)


def raises(s: Surroundings) -> None:
    """What the focus raises, and what it calls does."""
    called = [n.symbol for symbol in s.draft.focus for n in s.neighbours.outward(symbol, EdgeKind.CALLS)]
    functions = dict.fromkeys(s.draft.focus + called)
    raising = [(symbol, raised) for symbol in functions if (raised := s.graph.raises(symbol))]
    for symbol, raised in raising[:_NAMES_IN_A_NOTE]:
        first_lines = {exception: line for line, exception in reversed(raised)}
        listed = first_few([f"{name} (line {line})" for name, line in reversed(first_lines.items())], _NAMES_IN_A_NOTE)
        data = {"id": symbol.id, "raises": [{"exception": exception, "line": line} for line, exception in raised]}
        about = frozenset(focused.key for focused in s.draft.focus)
        s.draft.notes.append(Note("raises", f"{symbol.id} raises {listed}", about, data))


def flow(s: Surroundings) -> None:
    """What the focus calls, in source order, and what those call."""
    pending, seen = [(symbol, 1) for symbol in s.draft.focus], set(s.draft.focus)
    for symbol, depth in pending:
        called = s.neighbours.outward(symbol, EdgeKind.CALLS) if s.intent.outward[EdgeKind.CALLS] else []
        if called and depth <= s.intent.depth:
            ordered = [n.symbol for n in sorted(called, key=lambda n: (n.lines[0], n.symbol.id))]
            text = f"{symbol.qualified_name} -> {first_few([callee.qualified_name for callee in ordered], 10)}"
            data = {"id": symbol.id, "calls": [callee.id for callee in ordered[:10]]}
            s.draft.notes.append(Note("flow", text, frozenset({symbol.key}), data))
            pending += [(callee, depth + 1) for callee in ordered if callee not in seen and len(seen) < s.room]
            seen.update(ordered)


def modules(s: Surroundings) -> None:
    """The files of the hits, with what they import and what imports them."""
    hits = [candidate.symbol for candidate in s.draft.candidates.values() if candidate.section == HITS]
    for hit in list({hit.file_id: hit for hit in reversed(hits)}.values())[::-1][:_MODULES]:
        file = s.graph.symbol(symbol_key(hit.file_id))
        imports = [n.symbol.path for n in s.neighbours.outward(file, EdgeKind.IMPORTS)]
        importers = [n.symbol.path for n in s.neighbours.inward(file, EdgeKind.IMPORTS) if not n.symbol.is_test]
        text = f"{file.path} ({counted(file.end_line, 'line')})" + (f": {file.doc}" if file.doc else "")
        for label, paths in (("imports", imports), ("imported by", importers)):
            text += f"\n  {label} {first_few(paths, _NAMES_IN_A_NOTE)}" if paths else ""
        data = {"id": file.id, "imports": imports[: s.room], "imported_by": importers[: s.room]}
        s.draft.notes.append(Note("modules", text, frozenset(h.key for h in hits if h.path == file.path), data))


_ALL = (
    *(callers, possible_callers, add_caller_chain, callees, members, overrides, contracts),
    *(tests, untested, siblings, raises, flow, modules),
)
SECTIONS: dict[str, Callable[[Surroundings], None]] = {add.__name__.removeprefix("add_"): add for add in _ALL}

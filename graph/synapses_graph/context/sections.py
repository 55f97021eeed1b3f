"""The sections that an intent asks for by name. Each adds candidates or notes about the draft's focus symbols."""

from synapses_graph.context.draft import HITS_SECTION, PacketNote
from synapses_graph.context.flow.calls import add_flow
from synapses_graph.context.nearest_tests import add_tests, nearest_tests
from synapses_graph.context.neighbours import HIERARCHY_KINDS, Neighbour
from synapses_graph.context.reply import count_noun, join_first_few
from synapses_graph.context.section_inputs import NeighboursByFocus, SectionInputs
from synapses_graph.context.siblings import add_siblings
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, TYPE_KINDS, Confidence, EdgeKind, Symbol, symbol_key

_MAX_HIERARCHY_SIZE = 200
_MAX_DEBUG_CALLERS = 3
_MAX_CALLER_CHAIN_LENGTH = 3
_MAX_NAMES_PER_NOTE = 6
_MAX_MODULE_NOTES = 8
_MAX_CHECKED_FOR_TESTS = 30


def add_callers(s: SectionInputs) -> None:
    """Add the direct callers, what requests its routes, and the callers of the methods that it overrides."""
    groups: NeighboursByFocus = {}
    for symbol in s.draft.focus:
        users = s.users(symbol) or [user for other in _redefinitions(s.graph, symbol) for user in s.users(other)]
        routes = [user.symbol for user in users if user.edge_kind is EdgeKind.HANDLES]
        users += [requester for route in routes for requester in s.users(route)]
        users += s.neighbours.users_of_overridden(symbol, s.followed_use_kinds)
        groups[symbol] = [n for n in users if n.symbol != symbol and (symbol.is_test or not n.symbol.is_test)]
        if not users and symbol.kind in CALLABLE_KINDS and s.intent.inward[EdgeKind.CALLS]:
            s.draft.remark(s.neighbours.no_callers_remark(symbol))
    s.add_section("callers", 0.6, groups)


def _redefinitions(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """Return the definitions that are used through the same name, such as a property's setter."""
    in_file = [other for other in graph.symbols_named(symbol.name) if other.path == symbol.path and other != symbol]
    return [other for other in in_file if other.qualified_name == symbol.qualified_name]


def add_possible_callers(s: SectionInputs) -> None:
    if s.intent.inward[EdgeKind.CALLS]:
        has_rare_names = all(map(s.neighbours.has_a_rare_name, s.draft.focus))
        groups = {symbol: s.neighbours.possible_callers(symbol) for symbol in s.draft.focus}
        s.add_section("possible_callers", 0.3, groups, limit=None if has_rare_names else s.sample_size)


def add_caller_chain(s: SectionInputs) -> None:
    if not s.intent.inward[EdgeKind.CALLS]:
        return

    def product_callers(symbol: Symbol) -> list[Neighbour]:
        proven = [n for n in s.users(symbol) if symbol.is_test or not n.symbol.is_test]
        if proven or not s.neighbours.has_a_rare_name(symbol):
            return proven
        return [n for n in s.neighbours.possible_callers(symbol) if not n.symbol.is_test]

    direct = {symbol: product_callers(symbol) for symbol in s.draft.focus}
    s.add_section("callers", 0.6, direct, limit=_MAX_DEBUG_CALLERS)
    above = next(iter(direct.values()), [])[:1]
    max_length = min(_MAX_CALLER_CHAIN_LENGTH, s.intent.depth + 1)
    while 0 < len(above) < max_length and above[-1].confidence is not Confidence.POSSIBLE:
        seen = {step.origin.key for step in above}
        further = [n for n in s.neighbours.inward(above[-1].symbol, EdgeKind.CALLS) if not n.symbol.is_test]
        if not (step := next((n for n in further if n.symbol.key not in seen), None)):
            break
        above.append(step)
    s.add_section("callers", 0.4, {step.origin: [step] for step in above[1:]})


def add_callees(s: SectionInputs) -> None:
    kinds = [kind for kind in EdgeKind if kind.properties.is_listed_as_callee]
    groups = {symbol: [n for kind in kinds for n in s.neighbours.outward(symbol, kind)] for symbol in s.draft.focus}
    s.add_section("callees", 0.4, {symbol: sorted(group, key=lambda n: n.lines[0]) for symbol, group in groups.items()})


def add_members(s: SectionInputs) -> None:
    """Add the members declared outside their type, which the type's source does not show."""
    groups = {symbol: s.neighbours.outward(symbol, EdgeKind.CONTAINS) for symbol in s.draft.focus}
    outside = {owner: [n for n in group if n.symbol.parent_key != owner.key] for owner, group in groups.items()}
    s.add_section("members", 0.7, outside)


def add_overrides(s: SectionInputs) -> None:
    groups: NeighboursByFocus = {symbol: [] for symbol in s.draft.focus}
    for symbol, group in groups.items():
        for weights, is_inward in ((s.intent.outward, False), (s.intent.inward, True)):
            kinds = [kind for kind in HIERARCHY_KINDS if weights[kind]]
            group += s.neighbours.reachable(symbol, kinds, is_inward=is_inward, limit=_MAX_HIERARCHY_SIZE)
        group.sort(key=lambda neighbour: neighbour.symbol.is_test)
    s.add_section("overrides", 0.5, groups)


def add_contracts(s: SectionInputs) -> None:
    """Add what the focus has to fit: the types that it names, and the signatures of what it calls."""
    groups: NeighboursByFocus = {}
    for symbol in s.draft.focus:
        types = [n for n in s.neighbours.outward(symbol, EdgeKind.REFERENCES) if n.symbol.kind in TYPE_KINDS]
        groups[symbol] = types + s.neighbours.outward(symbol, EdgeKind.CALLS)
    s.add_section("contracts", 0.45, groups, limit=s.sample_size)


def add_untested(s: SectionInputs) -> None:
    hits = [c.symbol for c in s.draft.hits_and_changes() if c.snippet_priority]
    inside = [(member, symbol) for symbol in s.draft.focus for member in s.graph.members(symbol)]
    shown_by = dict(inside) | {hit: hit for hit in hits}
    functions = [f for f in shown_by if f.kind in CALLABLE_KINDS and f.outermost_key == f.key and not f.is_test]
    for function in functions[:_MAX_CHECKED_FOR_TESTS]:
        through = [function, *(user.origin for user in s.neighbours.users_of_overridden(function)[:1])]
        if not any(nearest_tests(s.neighbours, symbol) for symbol in through):
            guesses = sum(s.graph.symbol(edge.source).is_test for edge in s.graph.possible_calls_to(function))
            text = f"{function.id}: no test is known to reach it"
            text += f"; tests make {count_noun(guesses, 'unresolved call')} of that name" if guesses else ""
            data = {"id": function.id, "unresolved_calls": guesses}
            s.draft.notes.append(PacketNote("untested", text, frozenset({shown_by[function].key}), data))


def add_raises(s: SectionInputs) -> None:
    called = [n.symbol for symbol in s.draft.focus for n in s.neighbours.outward(symbol, EdgeKind.CALLS)]
    functions = dict.fromkeys(s.draft.focus + called)
    raising = [(symbol, raised) for symbol in functions if (raised := s.graph.raised_exceptions(symbol))]
    for symbol, raised in raising[:_MAX_NAMES_PER_NOTE]:
        first_lines = {exception: line for line, exception in reversed(raised)}
        places = {name: s.graph.cell_line(symbol.path, line) or f"line {line}" for name, line in first_lines.items()}
        listed = [f"{name} ({place})" for name, place in reversed(places.items())]
        data = {"id": symbol.id, "raises": [{"exception": exception, "line": line} for line, exception in raised]}
        about = frozenset(focused.key for focused in s.draft.focus)
        text = f"{symbol.id} raises {join_first_few(listed, _MAX_NAMES_PER_NOTE)}"
        s.draft.notes.append(PacketNote("raises", text, about, data))


def add_modules(s: SectionInputs) -> None:
    hits = [candidate.symbol for candidate in s.draft.in_sections(HITS_SECTION)]
    for hit in list({hit.file_id: hit for hit in reversed(hits)}.values())[::-1][:_MAX_MODULE_NOTES]:
        file = s.graph.symbol(symbol_key(hit.file_id))
        imports = [n.symbol.path for n in s.neighbours.outward(file, EdgeKind.IMPORTS)]
        importers = [n.symbol.path for n in s.neighbours.inward(file, EdgeKind.IMPORTS) if not n.symbol.is_test]
        text = f"{file.path} ({count_noun(file.end_line, 'line')})" + (f": {file.doc}" if file.doc else "")
        for label, paths in (("imports", imports), ("imported by", importers)):
            text += f"\n  {label} {join_first_few(paths, _MAX_NAMES_PER_NOTE)}" if paths else ""
        data = {"id": file.id, "imports": imports[: s.max_entities], "imported_by": importers[: s.max_entities]}
        s.draft.notes.append(PacketNote("modules", text, frozenset(h.key for h in hits if h.path == file.path), data))


_SECTION_FUNCTIONS = (
    *(add_callers, add_possible_callers, add_caller_chain, add_callees, add_members, add_overrides, add_contracts),
    *(add_tests, add_untested, add_siblings, add_raises, add_flow, add_modules),
)
SECTION_BUILDERS = {add.__name__.removeprefix("add_"): add for add in _SECTION_FUNCTIONS}

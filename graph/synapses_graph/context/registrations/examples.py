"""Show the sibling's source, and centre the excerpts of the hits on the lines that name it."""

from collections.abc import Sequence

from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.registrations.choice import Choice
from synapses_graph.context.registrations.family import Shape
from synapses_graph.context.registrations.names import words_of
from synapses_graph.context.registrations.places import Place
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.languages import may_be_template
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, EdgeKind, Symbol, SymbolKind

_MAX_MEMBERS_SHOWN = 3
_MAX_CALLEES = 3
_MAX_WHOLE_LINES = 45  # A longer class or file is shown as an outline, so its main functions are added.


def add_example(draft: PacketDraft, graph: Graph, choice: Choice, places: Sequence[Place]) -> None:
    lines = {place.path: place.lines for place in places}
    for candidate in draft.candidates.values():
        symbol = candidate.symbol
        candidate.preferred_lines.update(n for n in lines.get(symbol.path, ()) if n in symbol.line_numbers)
    example = _definition(graph, choice, places)
    if example is None or not draft.is_in_scope(example):
        return
    _show(draft, example, "nearest sibling", 2.0)
    if example.kind not in CALLABLE_KINDS and example.line_count > _MAX_WHOLE_LINES:
        inside = [s for s in graph.symbols_of_file(example.file_id) if s.name_line in example.line_numbers]
        functions = [s for s in inside if s.kind in CALLABLE_KINDS and s.outermost_key == s.key]
        for rank, function in enumerate(sorted(functions, key=lambda s: -s.line_count)[:_MAX_MEMBERS_SHOWN], 1):
            _show(draft, function, "part of the nearest sibling", 1.5 / rank)
    if choice.family.shape is Shape.ROUTES:
        for callee in filter(draft.is_in_scope, _own_callees(graph, example, choice.sibling.label)):
            _show(draft, callee, f"called by {example.qualified_name}", 0.3)


def _show(draft: PacketDraft, symbol: Symbol, why: str, priority: float) -> None:
    candidate = draft.add(symbol, 0.7, why, "siblings")
    candidate.snippet_priority = max(candidate.snippet_priority, priority)


def _definition(graph: Graph, choice: Choice, places: Sequence[Place]) -> Symbol | None:
    """A definition of one line is already among the places. A file or a folder is stood for by its largest source."""
    sibling = choice.sibling
    if choice.family.shape is not Shape.FILES:
        symbol = sibling.member.symbol
        return symbol if symbol and symbol.line_count > 1 and symbol.kind is not SymbolKind.FILE else None
    own = [place for place in places if place.is_own and not place.file.is_test and not may_be_template(place.path)]
    files = [place.file for place in own if place.path.startswith(sibling.member.path)]
    classes = [s for s in graph.symbols_named("".join(words_of(sibling.label)), any_case=True) if s.kind in CLASS_KINDS]
    return max(files or classes, key=lambda s: (not s.is_test, s.line_count, s.id), default=None)


def _own_callees(graph: Graph, handler: Symbol, route: str) -> list[Symbol]:
    """Return the callees in other files that share a word with the route. They are its layers, and not helpers."""
    terms = count_terms(f"{handler.name} {route}").keys() - {"get", "post", "put", "api"}
    edges = sorted((e for e in graph.edges_leaving_body(handler) if e.kind is EdgeKind.CALLS), key=lambda e: e.line)
    callees = [s for s in dict.fromkeys(graph.symbols(edge.target for edge in edges)) if s.path != handler.path]
    shared = {callee: len(terms & count_terms(callee.qualified_name).keys()) for callee in callees}
    return sorted((s for s in callees if shared[s]), key=lambda s: (-shared[s], s.id))[:_MAX_CALLEES]

"""Choose where an event enters the code: by the names of routes, and by climbing up from the best hits."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from synapses_graph.context.flow.links import symbols_before
from synapses_graph.context.flow.question import FlowQuestion, says_only_its_role
from synapses_graph.context.flow.roles import is_helper_for, is_named_for_query, is_scaffolding
from synapses_graph.index.entry_points import framework_callers
from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import all_routes
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, Symbol, SymbolKind
from synapses_graph.search.ranking import Hit

# The weights are judged on questions about a dozen applications, and not fitted.
_NAME_SHARE_OF_HIT, _NAME_SHARE_OF_ENTRY, _FURTHER_HIT_SHARE = 0.65, 0.45, 0.06
_DECAY_PER_CALL = 0.93
_MIN_SCORE = 0.14  # Below this, the hits are a better answer than a flow.
_ROUTE_PRIOR, _FRAMEWORK_PRIOR, _UNCALLED_PRIOR, _INNER_PRIOR = 1.0, 0.9, 0.6, 0.48
_WRONG_METHOD_FACTOR, _ADMIN_FACTOR = 0.65, 0.65
_OTHER_THING_FACTOR = 0.75
_MAX_ANCHORS, _MAX_ROUTE_ANCHORS, _MAX_CLIMB_DEPTH, _MAX_CLIMBED = 10, 6, 6, 40
_MAX_CALLERS = 25  # What has more callers than this is part of every flow.
_MIN_SURE_FIT, _MIN_SURE_ANCHOR = 0.6, 0.4
_BESIDE_FACTOR, _QUERY_FACTOR, _TEMPLATE_FACTOR = 0.85, 0.6, 0.5
_ACTION_SEGMENTS = ("new", "add", "create", "edit", "update", "delete", "remove")
_PARAMETER = re.compile(r"<[^>]*>|\{[^}]*\}|\[[^]]*\]|:\w+")


class Entry(Struct, frozen=True):
    symbol: Symbol
    score: float
    leads_through: frozenset[int] = frozenset()  # These symbols lie between it and the hits that it reaches.
    is_outermost: bool = True  # Nothing in the project calls it.


def rank_entries(
    graph: Graph, question: FlowQuestion, hits: Sequence[Hit], is_in_scope: Callable[[Symbol], bool]
) -> list[Entry]:
    """Return the places where the event may start, likeliest first."""
    anchors = _anchors(graph, question, hits, is_in_scope)
    before: dict[int, list[Symbol]] = {}
    reached: dict[Symbol, list[tuple[float, list[Symbol]]]] = defaultdict(list)
    for anchor, score in anchors:
        for chain in _chains_to(graph, anchor, before, is_in_scope):
            factor = math.prod(_share_of_caller(symbol, before[symbol.key]) for symbol in chain[:-1])
            reached[chain[-1]].append((score * factor, chain))
    entries = [_entry(graph, question, chains, before[symbol.key]) for symbol, chains in reached.items()]
    entries = [entry for entry in entries if entry.score >= _MIN_SCORE]
    return sorted(entries, key=lambda entry: (-entry.score, len(entry.symbol.name), entry.symbol.id))


def _entry(
    graph: Graph, question: FlowQuestion, chains: list[tuple[float, list[Symbol]]], before: list[Symbol]
) -> Entry:
    """Score the symbol at which some chains end, by its own name and by the hits that they start from."""
    (best, chain), *further = sorted(chains, key=lambda scored: -scored[0])
    symbol = chain[-1]
    support = best + _FURTHER_HIT_SHARE * sum(score for score, _ in further[:3])
    # A command's `handle` says nothing, but the methods beside it that it calls do.
    beside = {step for _, other in chains for step in other[-3:] if step.file_id == symbol.file_id} - {symbol}
    fits = [_BESIDE_FACTOR * _name_fit(graph, question, step) for step in beside]
    fit = max([_name_fit(graph, question, symbol), *fits])
    score = (_NAME_SHARE_OF_ENTRY * fit + (1 - _NAME_SHARE_OF_ENTRY) * support) * _prior(
        graph, question, symbol, before
    )
    sure = [other for _, other in chains if _name_fit(graph, question, other[0]) >= _MIN_SURE_FIT]
    sure += [chain] if best >= _MIN_SURE_ANCHOR else []
    return Entry(
        symbol,
        round(score, 6),
        frozenset(step.key for other in sure for step in other),
        not before and not symbol.is_constructor,
    )


def _anchors(
    graph: Graph, question: FlowQuestion, hits: Sequence[Hit], is_in_scope: Callable[[Symbol], bool]
) -> list[tuple[Symbol, float]]:
    """Return the functions that are likeliest to be on the flow, and the routes whose names say the event."""
    odds = {hit.symbol: hit.odds for hit in hits if hit.symbol.kind in CALLABLE_KINDS and not hit.symbol.is_test}
    odds = {symbol: value for symbol, value in odds.items() if not is_scaffolding(symbol.path)}
    routes = [route for route in all_routes(graph) if not route.is_test and route.handler is not None]
    graph.symbols(key for route in routes for key in (route.key, route.handler) if key)  # One query reads them all.
    fits = {
        graph.symbol(route.key): _route_fit(question, graph.symbol(route.key), graph.symbol(route.handler))
        for route in routes
        if route.handler is not None
    }
    named = sorted((r for r in fits if fits[r] and is_in_scope(r)), key=lambda route: (-fits[route], route.id))
    scores = {
        symbol: _NAME_SHARE_OF_HIT * _name_fit(graph, question, symbol) + (1 - _NAME_SHARE_OF_HIT) * value**0.5
        for symbol, value in odds.items()
    }
    for symbol in scores:
        if symbol.is_constructor or ("GET" not in question.methods and is_named_for_query(symbol)):
            scores[symbol] *= _QUERY_FACTOR
    best = sorted(scores, key=lambda symbol: (-scores[symbol], symbol.id))[:_MAX_ANCHORS]
    return [(s, scores[s]) for s in best] + [(r, _NAME_SHARE_OF_HIT * fits[r]) for r in named[:_MAX_ROUTE_ANCHORS]]


def _chains_to(
    graph: Graph, anchor: Symbol, before: dict[int, list[Symbol]], is_in_scope: Callable[[Symbol], bool]
) -> Iterator[list[Symbol]]:
    """Yield the shortest chain from the anchor up to each symbol that leads to it."""
    chains, seen = [[anchor]], {anchor.key}
    for chain in chains:
        top = chain[-1]
        if top.key not in before:
            before[top.key] = [] if top.kind is SymbolKind.ROUTE else symbols_before(graph, top)
        yield chain
        if len(chain) <= _MAX_CLIMB_DEPTH and len(chains) < _MAX_CLIMBED and len(before[top.key]) <= _MAX_CALLERS:
            chains += [[*chain, caller] for caller in before[top.key] if caller.key not in seen and is_in_scope(caller)]
            seen.update(caller.key for caller in before[top.key])


def _share_of_caller(symbol: Symbol, callers: list[Symbol]) -> float:
    """A hit says less about each of many callers than about its only one."""
    if callers[0].kind is SymbolKind.ROUTE:
        return 1.0
    if symbol.kind is SymbolKind.FILE:
        return _TEMPLATE_FACTOR
    return _DECAY_PER_CALL * float(min(2 / len(callers), 1.0) ** 0.35)


def _name_fit(graph: Graph, question: FlowQuestion, symbol: Symbol) -> float:
    if symbol.kind is not SymbolKind.ROUTE:
        place = _end_of_path(symbol)
        own = place.rpartition(" ")[2] if says_only_its_role(symbol.qualified_name) else symbol.qualified_name
        return question.fit(own, place)
    handlers = graph.symbols(edge.target for edge in graph.edges_from(symbol.key) if edge.kind is EdgeKind.HANDLES)
    return max((_route_fit(question, symbol, handler) for handler in handlers), default=0.0)


def _route_fit(question: FlowQuestion, route: Symbol, handler: Symbol) -> float:
    method, _, pattern = route.name.partition(" ")
    pattern = _PARAMETER.sub("", pattern).replace("-", "_")
    own = handler.qualified_name if handler.name.isidentifier() else ""
    place = f"{_end_of_path(handler)} {pattern}"
    both = question.fit(f"{own} {pattern}", place, method)
    # Either may be enough, but a handler that has several routes is best entered by the one that says the event.
    fit = 0.5 * both + 0.5 * max(both, question.fit(own, place, method))
    # The last noun says what the route acts on: `/bookmarks/{id}/tags` and `/bookmarks/{id}/tags/new` add a tag.
    last = next((part for part in reversed(pattern.split("/")) if part and part not in _ACTION_SEGMENTS), "")
    return fit if not fit or question.fit(last) or says_only_its_role(last) else fit * _OTHER_THING_FACTOR


def _end_of_path(symbol: Symbol) -> str:
    return " ".join(symbol.path.rpartition(".")[0].split("/")[-2:]).replace("-", "_")


def _prior(graph: Graph, question: FlowQuestion, symbol: Symbol, before: list[Symbol]) -> float:
    if symbol.kind is SymbolKind.ROUTE:
        # Unless the question is about reading, `GET` shows the form and another method does the work.
        method = symbol.name.partition(" ")[0]
        is_wrong = method != "*" and (method in ("GET", "HEAD", "OPTIONS")) != ("GET" in question.methods)
        is_admin = "/admin/" in symbol.name and not question.is_about_admin
        return _ROUTE_PRIOR * (_WRONG_METHOD_FACTOR if is_wrong else 1.0) * (_ADMIN_FACTOR if is_admin else 1.0)
    callers = framework_callers(graph, symbol)
    is_handler = bool(before) and before[0].kind is SymbolKind.ROUTE
    if (
        is_handler
        or is_scaffolding(symbol.path)
        or is_helper_for(question, symbol)
        or any("preview" in caller for caller in callers)
    ):
        return 0.0
    if before:
        return _UNCALLED_PRIOR if callers else _INNER_PRIOR
    return _FRAMEWORK_PRIOR if callers else _UNCALLED_PRIOR

"""Find the most certain chain of calls from one symbol to another."""

import heapq
from collections.abc import Callable, Iterator
from pathlib import Path

from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.neighbours import Neighbour, NeighbourFinder
from synapses_graph.context.unread import files_mentioning, files_that_could_use, referring_names
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import unread_files
from synapses_graph.model import CONTAINER_KINDS, Confidence, EdgeKind, Symbol
from synapses_graph.sources.selection import PathPredicate

# The costs make a longer chain of real calls beat a shorter one that relies on weaker edges.
_STEP_COSTS = {kind: cost for kind in EdgeKind if (cost := kind.properties.call_path_cost) is not None}
_FORWARD_EDGE_KINDS = [kind for kind in _STEP_COSTS if kind not in (EdgeKind.OVERRIDES, EdgeKind.CONTAINS)]
_UNCERTAINTY_COSTS = {Confidence.EXACT: 0.0, Confidence.LIKELY: 0.2, Confidence.POSSIBLE: 10.0}
_MAX_VISITED_SYMBOLS = 20_000


def draft_call_path(
    graph: Graph, root: Path, starts: list[Symbol], goals: list[Symbol], in_scope: PathPredicate | None
) -> PacketDraft:
    draft = PacketDraft("Call path", section_share=1.0, in_scope=in_scope)
    names, ends = (starts[0].qualified_name, goals[0].qualified_name), starts + goals
    starts, goals = _with_members(graph, starts), _with_members(graph, goals)
    steps, is_exhausted = _find_cheapest_chain(graph, starts, goals, draft.is_in_scope)
    if steps is None:
        limit = "" if is_exhausted else f" among the nearest {_MAX_VISITED_SYMBOLS:,} callers"
        draft.remarks.append(f"No chain of calls is known from {names[0]} to {names[1]}{limit}.")
        if _find_cheapest_chain(graph, goals, starts, draft.is_in_scope)[0] is not None:
            draft.remarks.append("There is one the other way.")
        possible_links = files_that_could_use(unread_files(graph), (symbol.path for symbol in ends))
        draft.unread = files_mentioning(graph, root, possible_links, referring_names(ends))
        return draft
    for step in steps:
        if step.edge_kind is EdgeKind.OVERRIDES:
            draft.add(step.symbol, 1.0, f"dispatches to {step.origin.qualified_name}, which overrides it", "chain")
        else:
            draft.add(step.symbol, 1.0, step.why, "chain", step.use_lines[:1])
        if step.confidence is Confidence.POSSIBLE:
            draft.possible_edges.append(step.inward_edge)
    goal = steps[-1].origin if steps else next(s for s in goals if s in starts)
    draft.add(goal, 1.0, "the goal", "chain")
    if draft.possible_edges:
        draft.remarks.append("No proven chain is known. The steps marked `possibly` rest on a name alone.")
    shown = {candidate.symbol.path for candidate in draft.candidates.values()}
    draft.unread = [file for file in unread_files(graph) if file.is_in_conflict and file.path in shown]
    return draft


def _with_members(graph: Graph, symbols: list[Symbol]) -> list[Symbol]:
    expanded = list(symbols)
    for symbol in expanded:
        if symbol.kind in CONTAINER_KINDS:
            expanded += graph.members(symbol)
    return expanded


def _find_cheapest_chain(
    graph: Graph, starts: list[Symbol], goals: list[Symbol], is_in_scope: Callable[[Symbol], bool]
) -> tuple[list[Neighbour] | None, bool]:
    """Return a chain, if any, and whether the search was complete.

    It runs backward from the goal, because unresolved calls are stored by the name that they call.
    """
    neighbours, start_keys = NeighbourFinder(graph), {symbol.key for symbol in starts}
    queue: list[tuple[float, str, int, Symbol, list[Neighbour]]] = [
        (0.0, goal.id, -order, goal, []) for order, goal in enumerate(goals)
    ]
    heapq.heapify(queue)
    visited: set[int] = set()
    pushed, from_test = 0, any(start.is_test for start in starts)
    while queue and len(visited) < _MAX_VISITED_SYMBOLS:
        cost, _, _, symbol, steps = heapq.heappop(queue)
        if symbol.key in start_keys:
            return steps, True
        if symbol.key not in visited:
            visited.add(symbol.key)
            for step in _call_path_predecessors(neighbours, symbol):
                may_visit = is_in_scope(step.symbol) and (from_test or not step.symbol.is_test)
                if step.symbol.key in start_keys or (may_visit and step.symbol.key not in visited):
                    pushed += 1
                    total = cost + _STEP_COSTS[step.edge_kind] + _UNCERTAINTY_COSTS[step.confidence]
                    heapq.heappush(queue, (total, step.symbol.id, pushed, step.symbol, [step, *steps]))
    return None, not queue


def _call_path_predecessors(neighbours: NeighbourFinder, symbol: Symbol) -> Iterator[Neighbour]:
    yield from neighbours.users(symbol, _FORWARD_EDGE_KINDS)
    if neighbours.has_a_rare_name(symbol):
        yield from neighbours.possible_callers(symbol)
    if not symbol.is_constructor:
        yield from neighbours.outward(symbol, EdgeKind.OVERRIDES)
    if symbol.outermost_key != symbol.key:
        yield from neighbours.inward(symbol, EdgeKind.CONTAINS)

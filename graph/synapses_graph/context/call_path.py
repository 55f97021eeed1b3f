"""The most certain chain of calls from one symbol to another."""

import heapq
from collections.abc import Callable, Iterator
from pathlib import Path

from synapses_graph.context.draft import Draft
from synapses_graph.context.neighbours import Neighbour, Neighbours
from synapses_graph.context.unread import holding, names_of, possible_users
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import unread_files
from synapses_graph.model import CONTAINER_KINDS, Confidence, EdgeKind, Symbol
from synapses_graph.sources.selection import PathTest

# The cost of a step. A longer chain of real calls beats a shorter one that leans on weaker edges.
_COSTS = {kind: cost for kind in EdgeKind if (cost := kind.properties.call_path_cost) is not None}
_FORWARD_KINDS = [kind for kind in _COSTS if kind not in (EdgeKind.OVERRIDES, EdgeKind.CONTAINS)]
_DOUBT = {Confidence.EXACT: 0.0, Confidence.LIKELY: 0.2, Confidence.POSSIBLE: 10.0}
_MAX_VISITED = 20_000


def assemble_path(
    graph: Graph, root: Path, starts: list[Symbol], goals: list[Symbol], in_scope: PathTest | None
) -> Draft:
    draft = Draft("Call path", section_share=1.0, in_scope=in_scope)
    names = starts[0].qualified_name, goals[0].qualified_name
    steps, is_exhausted = _search(graph, starts, goals, draft.allows)
    if steps is None:
        limit = "" if is_exhausted else f" among the nearest {_MAX_VISITED:,} callers"
        draft.remarks.append(f"No chain of calls is known from {names[0]} to {names[1]}{limit}.")
        if _search(graph, goals, starts, draft.allows)[0] is not None:
            draft.remarks.append("There is one the other way.")
        links = possible_users(unread_files(graph), (symbol.path for symbol in starts + goals))
        draft.unread = holding(graph, root, links, names_of(starts + goals))
        return draft
    for step in steps:
        if step.kind is EdgeKind.OVERRIDES:
            draft.add(step.symbol, 1.0, f"dispatches to {step.origin.qualified_name}, which overrides it", "chain")
        else:
            draft.add(step.symbol, 1.0, step.why, "chain", step.own_lines[:1])
        if step.confidence is Confidence.POSSIBLE:
            draft.guessed_edges.append(step.inward_edge)
    goal = steps[-1].origin if steps else next(s for s in _inside(graph, goals) if s in _inside(graph, starts))
    draft.add(goal, 1.0, "the goal", "chain")
    if draft.guessed_edges:
        draft.remarks.append("No proven chain is known. The steps marked `possibly` rest on a name alone.")
    shown = {candidate.symbol.path for candidate in draft.candidates.values()}
    draft.unread = [file for file in unread_files(graph) if file.is_in_conflict and file.path in shown]
    return draft


def _inside(graph: Graph, symbols: list[Symbol]) -> list[Symbol]:
    """A class or file stands for its members too."""
    found = list(symbols)
    for symbol in found:
        if symbol.kind in CONTAINER_KINDS:
            found += graph.members(symbol)
    return found


def _search(
    graph: Graph, starts: list[Symbol], goals: list[Symbol], allows: Callable[[Symbol], bool]
) -> tuple[list[Neighbour] | None, bool]:
    """Go backwards from the goal, as calls known only by name are stored by that name."""
    neighbours, wanted = Neighbours(graph), {symbol.key for symbol in _inside(graph, starts)}
    queue: list[tuple[float, str, int, Symbol, list[Neighbour]]] = [
        (0.0, goal.id, -order, goal, []) for order, goal in enumerate(_inside(graph, goals))
    ]
    heapq.heapify(queue)
    visited: set[int] = set()
    pushed, from_test = 0, any(start.is_test for start in starts)
    while queue and len(visited) < _MAX_VISITED:
        cost, _, _, symbol, steps = heapq.heappop(queue)
        if symbol.key in wanted:
            return steps, True
        if symbol.key not in visited:
            visited.add(symbol.key)
            for step in _steps_back(neighbours, symbol):
                is_open = allows(step.symbol) and (from_test or not step.symbol.is_test)
                if step.symbol.key in wanted or (is_open and step.symbol.key not in visited):
                    pushed += 1
                    total = cost + _COSTS[step.kind] + _DOUBT[step.confidence]
                    heapq.heappush(queue, (total, step.symbol.id, pushed, step.symbol, [step, *steps]))
    return None, not queue


def _steps_back(neighbours: Neighbours, symbol: Symbol) -> Iterator[Neighbour]:
    yield from neighbours.users(symbol, _FORWARD_KINDS)
    if neighbours.has_a_rare_name(symbol):
        yield from neighbours.possible_callers(symbol)
    if not symbol.is_constructor:
        yield from neighbours.outward(symbol, EdgeKind.OVERRIDES)
    if symbol.outer != symbol.key:
        yield from neighbours.inward(symbol, EdgeKind.CONTAINS)

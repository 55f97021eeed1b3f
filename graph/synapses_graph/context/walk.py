"""Walk the graph best first from the top hits, to find related code that the task's words did not match."""

import heapq
import math
from collections.abc import Iterator

from synapses_graph.context.draft import RELATED_SECTION, PacketDraft
from synapses_graph.context.intents import Intent
from synapses_graph.context.neighbours import Neighbour, NeighbourFinder
from synapses_graph.model import Confidence, EdgeKind, Symbol, SymbolKind

_MAX_SEED_HITS = 5
_MAX_RELATED_SYMBOLS = 12
_MIN_NEIGHBOUR_SCORE = 0.2
_MAX_NEIGHBOURS_PER_STEP = 6  # The limit is for one symbol and kind of edge, so no hub fills the packet.
# More neighbours than this make a hub, and each of them counts for less.
_MAX_UNDAMPED_DEGREE = 12
# However many callers the focus has, this many of them are kept.
_MIN_CALLERS_KEPT = 2
_CONFIDENCE_FACTORS = {Confidence.EXACT: 1.0, Confidence.LIKELY: 0.9}
# A neighbour with none of the task's words keeps this much of its score.
_UNMATCHED_FACTOR = 0.7
# The source of a neighbour is worth less than that of a hit with the same score.
_SNIPPET_PRIORITY_FACTOR = 0.1
_MIN_SCORE_FOR_SOURCE = 0.4


def walk_from_hits(draft: PacketDraft, intent: Intent, neighbours: NeighbourFinder) -> None:
    focus = {symbol.key for symbol in draft.focus}
    ranked = enumerate(draft.candidates.values())
    seeds = [c for rank, c in ranked if c.symbol.key in focus or (rank < _MAX_SEED_HITS and c.snippet_priority)]
    # An entry has the negated score, the id, the depth, a unique tie-breaker, the symbol and the step to it.
    queue: list[tuple[float, str, int, int, Symbol, Neighbour | None]] = [
        (-1.0 if seed.symbol.key in focus else -math.sqrt(seed.score), seed.symbol.id, 0, order, seed.symbol, None)
        for order, seed in enumerate(seeds)
    ]
    heapq.heapify(queue)
    visited: set[int] = set()
    added, pushed = 0, len(queue)
    while queue and added < _MAX_RELATED_SYMBOLS:
        negated, _, depth, _, symbol, reached_by = heapq.heappop(queue)
        if symbol.key in visited:
            continue
        visited.add(symbol.key)
        own_score, is_focus = -negated, symbol.key in focus
        if reached_by is not None and symbol.key not in draft.candidates:
            candidate = draft.add(symbol, own_score, reached_by.why, RELATED_SECTION, reached_by.use_lines[:1])
            if own_score >= _MIN_SCORE_FOR_SOURCE:
                candidate.snippet_priority = own_score * _SNIPPET_PRIORITY_FACTOR
            added += 1
        if depth < intent.depth:
            for weight, neighbour in _weighted_neighbours(symbol, intent, neighbours, draft, is_focus=is_focus):
                if (score := own_score * weight) >= _MIN_NEIGHBOUR_SCORE:
                    pushed += 1
                    heapq.heappush(queue, (-score, neighbour.symbol.id, depth + 1, pushed, neighbour.symbol, neighbour))


def _weighted_neighbours(
    symbol: Symbol, intent: Intent, neighbours: NeighbourFinder, draft: PacketDraft, *, is_focus: bool
) -> Iterator[tuple[float, Neighbour]]:
    for weights, step in ((intent.inward, neighbours.inward), (intent.outward, neighbours.outward)):
        for kind, edge_weight in weights.items():
            reached = [n for n in step(symbol, kind) if _may_visit(n, draft)] if edge_weight else []
            for rank, neighbour in enumerate(reached[:_MAX_NEIGHBOURS_PER_STEP]):
                weight = edge_weight * intent.decay * _CONFIDENCE_FACTORS[neighbour.confidence]
                weight *= _UNMATCHED_FACTOR + (1 - _UNMATCHED_FACTOR) * min(2 * neighbour.relevance, 1.0)
                damped = weight * _hub_damping(len(reached))
                if not neighbour.is_inward:  # A callee that everything calls says little about this caller.
                    damped *= _hub_damping(neighbours.graph.count_edges_to(neighbour.symbol.key, kind) // 2)
                elif is_focus and kind is EdgeKind.CALLS and rank < _MIN_CALLERS_KEPT:
                    damped = max(damped, min(weight, _MIN_NEIGHBOUR_SCORE))
                yield damped, neighbour


def _may_visit(neighbour: Neighbour, draft: PacketDraft) -> bool:
    symbol = neighbour.symbol
    if neighbour.edge_kind is EdgeKind.CONTAINS and (
        symbol.kind is SymbolKind.FILE or symbol.outermost_key != symbol.key
    ):
        return False
    # Tests have a section of their own, for the intents that want them.
    return draft.is_in_scope(symbol) and (neighbour.origin.is_test or not symbol.is_test)


def _hub_damping(degree: int) -> float:
    return 1 / math.sqrt(max(degree / _MAX_UNDAMPED_DEGREE, 1.0))

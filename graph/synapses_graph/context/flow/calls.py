"""The small section that says what the focus calls, in order, for a task that does not ask about an event."""

from synapses_graph.context.draft import PacketNote
from synapses_graph.context.flow.roles import helper_mark
from synapses_graph.context.reply import join_first_few
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.model import EdgeKind

_MAX_LISTED_CALLEES = 10
_MAX_SHARED_CALLS = 25  # A callee with more calls than this is named, and not followed.


def add_flow(s: SectionInputs) -> None:
    if s.draft.flow_steps or not s.intent.outward[EdgeKind.CALLS]:
        return
    pending, seen = [(symbol, 1) for symbol in s.draft.focus], set(s.draft.focus)
    for symbol, depth in pending:
        if depth > s.intent.depth or (
            depth > 1 and s.graph.count_edges_to(symbol.key, EdgeKind.CALLS) > _MAX_SHARED_CALLS
        ):
            continue
        called = sorted(s.neighbours.outward(symbol, EdgeKind.CALLS), key=lambda n: (n.lines[0], n.symbol.id))
        if ordered := [neighbour.symbol for neighbour in called if not helper_mark(neighbour.symbol)]:
            names = join_first_few([callee.qualified_name for callee in ordered], _MAX_LISTED_CALLEES)
            data = {"id": symbol.id, "calls": [callee.id for callee in ordered[:_MAX_LISTED_CALLEES]]}
            s.draft.notes.append(
                PacketNote("flow", f"{symbol.qualified_name} -> {names}", frozenset({symbol.key}), data)
            )
            pending += [(callee, depth + 1) for callee in ordered if callee not in seen and len(seen) < s.max_entities]
            seen.update(ordered)

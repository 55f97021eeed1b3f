"""The section that says what the focus calls, in order."""

from synapses_graph.context.draft import PacketNote
from synapses_graph.context.reply import join_first_few
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.model import EdgeKind


def add_flow(s: SectionInputs) -> None:
    pending, seen = [(symbol, 1) for symbol in s.draft.focus], set(s.draft.focus)
    for symbol, depth in pending:
        called = s.neighbours.outward(symbol, EdgeKind.CALLS) if s.intent.outward[EdgeKind.CALLS] else []
        if called and depth <= s.intent.depth:
            ordered = [n.symbol for n in sorted(called, key=lambda n: (n.lines[0], n.symbol.id))]
            text = f"{symbol.qualified_name} -> {join_first_few([callee.qualified_name for callee in ordered], 10)}"
            data = {"id": symbol.id, "calls": [callee.id for callee in ordered[:10]]}
            s.draft.notes.append(PacketNote("flow", text, frozenset({symbol.key}), data))
            pending += [(callee, depth + 1) for callee in ordered if callee not in seen and len(seen) < s.max_entities]
            seen.update(ordered)

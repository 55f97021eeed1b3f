"""Render a draft within its budget, as Markdown and as JSON with the same entities.

Invariant: the Markdown never exceeds the budget, and what was cut is counted in it.
"""

from synapses_graph.context.draft import Candidate, Draft
from synapses_graph.context.render import markdown
from synapses_graph.context.render.budget import Selection
from synapses_graph.context.render.omissions import footer, omissions
from synapses_graph.context.reply import REDACTION_REMARK, Reply, bytes_allowed, size_of, tokens_in
from synapses_graph.context.unread import unread_json, unread_remarks
from synapses_graph.index.graph import Graph, containing_edges
from synapses_graph.model import REDACTED, Edge, EdgeKind, Json

# Shares of the budget.
_RELATIONSHIPS = 0.02
_REMARKS = 0.3

_LABEL_BYTES = 150
_RELATIONSHIPS_LISTED = 10  # In the Markdown. The JSON has them all.
# The application fills these through notes. They are in every packet, so that readers need not check for them.
_ALWAYS_PRESENT = ("rules", "adrs", "episodes", "claims")


def labelled(packet: Reply, line: str, budget: int, data: Json) -> Reply:
    """Put a line under the title. Every packet has room for it, so what it says never changes the entities."""
    title, _, rest = packet.markdown.partition("\n")
    room = bytes_allowed(budget) - size_of(packet.markdown) - 1
    line = line if size_of(line) <= room else line.encode()[: room - 3].decode(errors="ignore") + "..."
    text = f"{title}\n{line}\n{rest}"
    return Reply(text, packet.data | data | {"tokens": tokens_in(text)})


def render(graph: Graph, draft: Draft, budget: int, held_back: int = 0) -> Reply:
    """`held_back` bytes of the budget are left for the caller to fill, beside those for `labelled`."""
    remarks = unread_remarks(draft.unread) + draft.remarks
    packet = _render(graph, draft, remarks, budget, held_back)
    if REDACTED in packet.markdown:
        return _render(graph, draft, [REDACTION_REMARK, *remarks], budget, held_back)
    return packet


def _render(graph: Graph, draft: Draft, remarks: list[str], budget: int, held_back: int) -> Reply:
    allowed = bytes_allowed(budget) - held_back - min(_LABEL_BYTES, bytes_allowed(budget) // 10)
    head = markdown.head(draft.title, remarks, int(allowed * _REMARKS))
    room = allowed - size_of(head) - min(int(allowed * _RELATIONSHIPS) + 200, allowed // 4)
    while True:
        selection = Selection(graph, draft, room)
        selection.choose()
        entities = [candidate for key, candidate in draft.candidates.items() if key in selection.entities]
        omitted = omissions(draft, selection, budget)
        body, foot = _body(selection, entities), footer(omitted, with_calls=room > allowed // 2)
        excess = size_of(head + body + foot) - allowed
        if excess <= 0 or room <= 0:
            break
        room = max(room - excess, allowed // 2) if room > allowed // 2 else room - excess
    edges = _edges_among(graph, draft, entities)
    text = head + body + _relationships(graph, draft, edges, -excess) + foot
    text = text.encode()[:allowed].decode(errors="ignore")  # Only a long remark under the least budget gets here.
    data: Json = {
        "entities": [_entity_json(graph, c, selection.entities[c.symbol.key]) for c in entities],
        "relationships": [edge.to_json(graph.symbol(edge.source).id, graph.symbol(edge.target).id) for edge in edges],
        **{section: [] for section in _ALWAYS_PRESENT},
        "unread": unread_json(draft.unread),
    }
    for note in selection.notes:
        data.setdefault(note.section, []).append(note.data)
    return Reply(text, data | {"remarks": remarks, "tokens": tokens_in(text), "omitted": omitted})


def _body(selection: Selection, entities: list[Candidate]) -> str:
    """Source by file, the best file first; then the lists; then the notes."""
    groups: dict[str, list[str]] = {}
    shown = [candidate for candidate in entities if selection.entities[candidate.symbol.key]]
    for candidate in shown:
        groups.setdefault(markdown.file_heading(candidate.symbol.path), [])
    for candidate in sorted(shown, key=lambda candidate: candidate.symbol.key):
        text = selection.text_of(candidate, selection.entities[candidate.symbol.key])
        groups[markdown.file_heading(candidate.symbol.path)].append(text)
    for candidate in entities:
        if not selection.entities[candidate.symbol.key]:
            groups.setdefault(markdown.heading(candidate.section), []).append(selection.text_of(candidate, None))
    for note in selection.notes:
        groups.setdefault(markdown.heading(note.section), []).append(markdown.note(note))
    return "".join(heading + "".join(items) for heading, items in groups.items())


def _edges_among(graph: Graph, draft: Draft, entities: list[Candidate]) -> list[Edge]:
    """One edge for each pair and kind, at its first line."""
    rank = {candidate.symbol.key: position for position, candidate in enumerate(entities)}
    edges = [edge for key in rank for edge in graph.edges_from(key)] + draft.guessed_edges
    edges += containing_edges(candidate.symbol for candidate in entities)
    among = [edge for edge in edges if edge.source in rank and edge.target in rank]
    among.sort(key=lambda e: (rank[e.source] + rank[e.target], rank[e.source], e.kind, e.confidence, e.line))
    first: dict[tuple[int, EdgeKind, int], Edge] = {}
    for edge in among:
        first.setdefault((edge.source, edge.kind, edge.target), edge)
    return list(first.values())


def _relationships(graph: Graph, draft: Draft, edges: list[Edge], room: int) -> str:
    """List the edges that the names and the reasons have not already told."""
    heading = markdown.heading("relationships")
    lines: list[str] = []
    room -= size_of(heading)
    for edge in sorted(edges, key=lambda edge: edge.kind is EdgeKind.REFERENCES):
        source, target = graph.symbol(edge.source), graph.symbol(edge.target)
        is_told = any(
            f" {other.qualified_name};" in draft.candidates[one.key].why.partition(" (")[0] + ";"
            for one, other in ((source, target), (target, source))
        )
        if edge.kind is not EdgeKind.CONTAINS and not is_told:
            line = markdown.relationship(edge, source.qualified_name, target.qualified_name)
            if (room := room - size_of(line)) < 0 or len(lines) == _RELATIONSHIPS_LISTED:
                break
            lines.append(line)
    return heading + "".join(lines) if lines else ""


def _entity_json(graph: Graph, candidate: Candidate, numbers: list[int] | None) -> Json:
    symbol = candidate.symbol
    entity = symbol.to_json() | {"score": candidate.score, "why": candidate.why, "section": candidate.section}
    if numbers:
        entity["source"] = markdown.source(symbol, numbers, graph.lines(symbol.file_id))
    if candidate.marked_lines:
        entity["lines"] = markdown.lines_json(sorted(candidate.marked_lines), graph.lines(symbol.file_id))
    return entity

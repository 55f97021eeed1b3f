"""Render a draft within its budget, as Markdown and as JSON with the same entities.

Invariant: the Markdown never exceeds the budget, and what was cut is counted in it.
"""

from collections import defaultdict

from synapses_graph.context.draft import Candidate, PacketDraft
from synapses_graph.context.render import markdown, other_lines
from synapses_graph.context.render.budget import BudgetSelection
from synapses_graph.context.render.more import MoreList
from synapses_graph.context.render.omissions import list_omissions, omissions_footer
from synapses_graph.context.render.source_options import SourceOptions
from synapses_graph.context.reply import REDACTION_REMARK, Reply, bytes_allowed, tokens_in, utf8_size
from synapses_graph.context.sent_lines import SentLines
from synapses_graph.context.unread import unread_json, unread_remarks
from synapses_graph.index.graph import Graph, containing_edges
from synapses_graph.index.handle_store import KEY_LENGTH
from synapses_graph.model import REDACTED, Edge, EdgeKind, Json

# A share is a fraction of the budget.
_REMARKS_SHARE = 0.3
_MORE_LENT_TO_SOURCE = 0.75  # The last names under `more` are worth less than the source of a hit.

_TIER_LINE_RESERVED_BYTES = 150
_FOOTER_BYTES = 220
_MIN_BUDGET_FOR_HANDLE = 300  # A smaller packet needs the room for its answer, and has little to repeat.
_UNKNOWN_HANDLE_REMARK = "The handle is unknown or too old, so nothing is left out for it."
_MAX_LISTED_RELATIONSHIPS = 10  # The limit is for the Markdown. The JSON has them all.
# The application fills these JSON fields through notes. Every packet has them, so readers need not check.
_ALWAYS_PRESENT_FIELDS = ("rules", "adrs", "episodes", "claims")


def insert_under_title(packet: Reply, line: str, budget: int, data: Json) -> Reply:
    """Put a line under the title. Every packet has room for it, so what it says never changes the entities."""
    title, _, rest = packet.markdown.partition("\n")
    room = bytes_allowed(budget) - utf8_size(packet.markdown) - 1
    line = line if utf8_size(line) <= room else line.encode()[: room - 3].decode(errors="ignore") + "..."
    text = f"{title}\n{line}\n{rest}"
    return Reply(text, packet.data | data | {"tokens": tokens_in(text)})


def render_packet(graph: Graph, draft: PacketDraft, budget: int, held_back: int = 0) -> Reply:
    """Render a draft, leaving `held_back` bytes of the budget for the caller, beside those kept for the status line."""
    sent = SentLines(graph, draft.handles)
    remarks = unread_remarks(draft.unread) + draft.remarks
    remarks += [_UNKNOWN_HANDLE_REMARK] if sent.has_unknown_handle else []
    packet = _render_within_budget(graph, draft, sent, remarks, budget, held_back)
    if REDACTED in packet.markdown:
        return _render_within_budget(graph, draft, sent, [REDACTION_REMARK, *remarks], budget, held_back)
    return packet


def _render_within_budget(
    graph: Graph, draft: PacketDraft, sent: SentLines, remarks: list[str], budget: int, held_back: int
) -> Reply:
    allowed = bytes_allowed(budget) - held_back - min(_TIER_LINE_RESERVED_BYTES, bytes_allowed(budget) // 10)
    names_handle = budget >= _MIN_BUDGET_FOR_HANDLE
    allowed -= utf8_size(_handle_line(" " * KEY_LENGTH)) if names_handle else 0
    head = markdown.title_and_remarks(draft.title, remarks, int(allowed * _REMARKS_SHARE))
    more_list = MoreList(graph, draft, allowed)
    fitted = allowed - more_list.reserved_bytes - other_lines.bytes_to_reserve(graph, draft, allowed)
    room = fitted - utf8_size(head) - min(_FOOTER_BYTES, allowed // 4)
    options = SourceOptions(graph, draft, sent)
    while True:
        selection = BudgetSelection(graph, draft, options, room)
        selection.fill_budget(int(more_list.reserved_bytes * _MORE_LENT_TO_SOURCE))
        borrowed = max(selection.spent - max(room, 0), 0)
        entities = [candidate for key, candidate in draft.candidates.items() if key in selection.shown_lines]
        omitted = list_omissions(draft, selection, budget)
        body = _format_packet_sections(graph, selection, entities)
        foot = omissions_footer(omitted, with_calls=room > fitted // 2)
        excess = utf8_size(head + body + foot) - fitted - borrowed
        if excess <= 0 or room <= 0:
            break
        room = max(room - excess, fitted // 2) if room > fitted // 2 else room - excess
    edges = _edges_among(graph, draft, entities)
    printed = {c.symbol: lines for c in entities if (lines := selection.printed_lines(c))}
    for file, numbers in selection.import_lines.items():
        printed[file] = [*printed.get(file, ()), *numbers]
    quoted = [line for note in selection.notes for line in note.quoted_lines]
    known = {(symbol.file_id, number) for symbol, numbers in printed.items() for number in numbers}
    others = other_lines.list_other_lines(
        graph,
        draft.occurrences,
        lambda file, number: (file.file_id, number) in known or number in sent.in_file_of(file),
        min(allowed - utf8_size(head + body + foot), other_lines.largest_size(allowed)),
    )
    for file, number in others.printed:
        printed[file] = [*printed.get(file, ()), number]
    body += others.text
    more = more_list.choose(allowed - utf8_size(head + body + foot), selection.shown_lines)
    foot += more_list.format(more)
    relationships = _format_relationships(graph, draft, selection, edges, allowed - utf8_size(head + body + foot))
    # This cuts only a long remark in a tiny budget.
    text = (head + body + relationships + foot).encode()[:allowed].decode(errors="ignore")
    handle = sent.save_handle(printed, quoted) if excess <= 0 else sent.save_handle({}, [])
    text += _handle_line(handle) if names_handle and (printed or quoted) else ""
    data: Json = {
        "handle": handle,
        "entities": [_entity_json(graph, c, selection.shown_lines[c.symbol.key], sent) for c in entities],
        "imports": [
            {"path": file.path, "lines": markdown.lines_json(numbers, graph.lines(file.file_id))}
            for file, numbers in selection.import_lines.items()
        ],
        "occurrences": others.data,
        "more": [symbol.to_json() for symbol in more],
        "relationships": [edge.to_json(graph.symbol(edge.source).id, graph.symbol(edge.target).id) for edge in edges],
        **{section: [] for section in _ALWAYS_PRESENT_FIELDS},
        "unread": unread_json(draft.unread),
    }
    for note in selection.notes:
        data.setdefault(note.section, []).append(note.data)
    return Reply(text, data | {"remarks": remarks, "tokens": tokens_in(text), "omitted": omitted})


def _handle_line(handle: str) -> str:
    return f"\nHandle: {handle} (a follow-up that gives it skips the lines sent so far)\n"


def _format_packet_sections(graph: Graph, selection: BudgetSelection, entities: list[Candidate]) -> str:
    shown = [candidate for candidate in entities if selection.shown_lines[candidate.symbol.key]]
    headings = [markdown.section_heading(selection.notes[0].section)] if selection.has_leading_notes else []
    headings += [markdown.file_heading(candidate.symbol.path) for candidate in shown]
    groups = defaultdict[str, list[str]](list, {heading: [] for heading in headings})
    for file, numbers in selection.import_lines.items():
        groups[markdown.file_heading(file.path)].append(markdown.format_imports(numbers, graph.lines(file.file_id)))
    for candidate in sorted(shown, key=lambda candidate: candidate.symbol.key):
        text = selection.format_entity(candidate, selection.shown_lines[candidate.symbol.key])
        groups[markdown.file_heading(candidate.symbol.path)].append(text)
    for candidate in entities:
        if not selection.shown_lines[candidate.symbol.key] and candidate.symbol.key not in selection.listed_by_note:
            groups[selection.heading_of(candidate, None)].append(selection.format_entity(candidate, None))
    for note in selection.notes:
        groups[markdown.section_heading(note.section)].append(markdown.note_entry(note))
    return "".join(heading + "".join(items) for heading, items in groups.items())


def _edges_among(graph: Graph, draft: PacketDraft, entities: list[Candidate]) -> list[Edge]:
    """Return one edge for each pair of entities and each kind, at its first line."""
    rank = {candidate.symbol.key: position for position, candidate in enumerate(entities)}
    edges = [edge for key in rank for edge in graph.edges_from(key)] + draft.possible_edges
    edges += containing_edges(candidate.symbol for candidate in entities)
    among = [edge for edge in edges if edge.source in rank and edge.target in rank]
    among.sort(key=lambda e: (rank[e.source] + rank[e.target], rank[e.source], e.kind, e.confidence, e.line))
    first: dict[tuple[int, EdgeKind, int], Edge] = {}
    for edge in among:
        first.setdefault((edge.source, edge.kind, edge.target), edge)
    return list(first.values())


def _format_relationships(
    graph: Graph, draft: PacketDraft, selection: BudgetSelection, edges: list[Edge], room: int
) -> str:
    """List the edges that the entities' names, reasons and source do not already state."""
    heading = markdown.section_heading("relationships")
    lines: list[str] = []
    room -= utf8_size(heading)
    for edge in sorted(edges, key=lambda edge: edge.kind is EdgeKind.REFERENCES):
        source, target = graph.symbol(edge.source), graph.symbol(edge.target)
        is_stated = (source.key in draft.flow_steps and target.key in draft.flow_steps) or any(
            f" {other.qualified_name};" in draft.candidates[one.key].why.partition(" (")[0] + ";"
            for one, other in ((source, target), (target, source))
        )
        is_in_sight = source.path == target.path and edge.line in (selection.shown_lines[source.key] or ())
        if edge.kind is not EdgeKind.CONTAINS and not is_stated and not is_in_sight:
            line = markdown.relationship_entry(edge, source.qualified_name, target.qualified_name)
            if (room := room - utf8_size(line)) < 0 or len(lines) == _MAX_LISTED_RELATIONSHIPS:
                break
            lines.append(line)
    return heading + "".join(lines) if lines else ""


def _entity_json(graph: Graph, candidate: Candidate, numbers: list[int] | None, sent: SentLines) -> Json:
    symbol = candidate.symbol
    entity = symbol.to_json() | {"score": candidate.score, "why": candidate.why, "section": candidate.section}
    repeated = sent.in_file_of(symbol) & {*(numbers or ()), *candidate.pinned_lines}
    if numbers and not repeated.issuperset(numbers):
        entity["source"] = markdown.numbered_source(symbol, numbers, graph.lines(symbol.file_id), repeated)
    if pinned := sorted(candidate.pinned_lines - repeated):
        entity["lines"] = markdown.lines_json(pinned, graph.lines(symbol.file_id))
    if repeated:
        entity["already_sent"] = list(map(list, markdown.line_runs(repeated)))
    return entity

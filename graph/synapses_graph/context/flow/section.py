"""Answer a question about an event: its steps lead the packet, each with its place and the line that calls it."""

from msgspec.structs import replace

from synapses_graph.context.draft import HITS_SECTION, PacketDraft, PacketNote
from synapses_graph.context.flow.entries import Entry, rank_entries
from synapses_graph.context.flow.links import symbols_before
from synapses_graph.context.flow.main_line import MainLine, Step
from synapses_graph.context.flow.question import FlowQuestion
from synapses_graph.context.flow.roles import writes_or_sends
from synapses_graph.context.render.budget import FLOW_STEP_SHARE
from synapses_graph.context.render.markdown import describe_lines, line_label
from synapses_graph.context.reply import bytes_allowed, join_first_few, utf8_size
from synapses_graph.context.request import PacketRequest
from synapses_graph.context.sent_lines import SentLines
from synapses_graph.index.entry_points import framework_callers
from synapses_graph.index.fulltext.words import stem
from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import routes_with_keys
from synapses_graph.model import CALLABLE_KINDS, Confidence, EdgeKind, Json, Symbol, SymbolKind
from synapses_graph.search.documents import load_documents
from synapses_graph.search.ranking import Hit, Ranking
from synapses_graph.search.task import TaskQuery, parse_task_text
from synapses_graph.text import one_line

FLOW_SECTION = "flow"
_OTHER_ENTRIES_SECTION = "other_entries"
_BYTES_PER_STEP, _MIN_STEPS, _MAX_STEPS = 900, 4, 100
_OUTLINE_SHARE, _MIN_OUTLINE_BYTES = 0.3, 1200
_SOURCE_SHARE, _HEADING_BYTES = 0.86, 40
_MAX_CALL_CHARS = 90
_MAX_NAMES, _MAX_OTHER_ENTRIES, _MAX_TRIED_ENTRIES = 3, 3, 3
_MIN_RELATIVE_ENTRY_SCORE, _MIN_RELATIVE_RIVAL_SCORE = 0.55, 0.65
_MAIN_PRIORITY, _SIDE_PRIORITY, _OTHER_HIT_PRIORITY = 1.0, 0.5, 0.02
_MAX_HITS, _MAX_OTHER_HITS, _MAX_HITS_WITH_SOURCE = 40, 4, 1


def event_to_rank(graph: Graph, question: FlowQuestion) -> TaskQuery:
    """Add the event's other name, unless the project lacks it, which would make the match look weak."""
    name = question.other_name
    if not name or not load_documents(graph).read_postings(graph, [stem(name)]).document_ids.size:
        return question.event
    title, _, rest = question.event.text.partition("\n")
    return parse_task_text(f"{title} {name}\n{rest}")


def add_main_line(
    draft: PacketDraft, graph: Graph, request: PacketRequest, question: FlowQuestion, ranking: Ranking | None
) -> None:
    """Put the flow before the hits. The draft stays as it is if no flow is found."""
    entries, allowed = _named_entries(draft), bytes_allowed(request.budget)
    if not entries and ranking and question.is_about(ranking.term_weights):
        hits = [Hit(chosen.candidate.symbol, chosen.odds) for chosen in request.chosen_hits]
        entries = rank_entries(graph, question, hits or ranking.hits(_MAX_HITS, draft.in_scope), draft.is_in_scope)
    chosen: tuple[list[Step], list[PacketNote]] | None = None
    for entry in entries[:_MAX_TRIED_ENTRIES]:
        if chosen and entry.score < entries[0].score * _MIN_RELATIVE_RIVAL_SCORE:
            break
        steps, notes = _steps_within(graph, MainLine(graph, question, entry, draft.is_in_scope), allowed)
        # An event changes something, so a flow that only calculates gives way to one that is nearly as likely.
        is_whole = steps[0].symbol.kind is SymbolKind.ROUTE or any(
            writes_or_sends(graph, step.symbol) for step in steps
        )
        if len(steps) > 1 and (is_whole or not chosen):
            chosen = steps, notes
            if is_whole:
                break
    if chosen:
        steps, notes = chosen
        outline_bytes = sum(utf8_size(note.text) for note in notes)
        sent = SentLines(graph, request.handles)
        notes = [_without_sent_call(graph, note, sent) for note in notes]
        _add_steps(draft, steps, notes, _main_steps(graph, steps, allowed, outline_bytes))
        _add_other_entries(draft, graph, entries, steps)


def _steps_within(graph: Graph, line: MainLine, allowed: int) -> tuple[list[Step], list[PacketNote]]:
    """Return as many steps as leave most of the budget to their source."""
    limit = min(max(allowed // _BYTES_PER_STEP, _MIN_STEPS), _MAX_STEPS)
    room = max(allowed * _OUTLINE_SHARE, min(_MIN_OUTLINE_BYTES, allowed // 2))
    while True:
        steps = line.follow(limit).in_order()
        notes = _step_notes(graph, steps)
        size = sum(utf8_size(note.text) for note in notes)
        if size <= room or limit <= _MIN_STEPS:
            return steps, notes
        limit = max(min(int(len(steps) * room / size), limit - 1), _MIN_STEPS)


def _named_entries(draft: PacketDraft) -> list[Entry]:
    """A flow starts at the route or the function that the question names."""
    subjects = [candidate.symbol for candidate in draft.candidates.values() if candidate.is_subject]
    routes = [symbol for symbol in subjects if symbol.kind is SymbolKind.ROUTE]
    # A URL without a method reaches several routes, and `GET` does the least.
    routes.sort(key=lambda route: route.name.startswith("GET "))
    return [Entry(symbol, 1.0) for symbol in routes or [s for s in subjects if s.kind in CALLABLE_KINDS]]


def _main_steps(graph: Graph, steps: list[Step], allowed: int, outline_bytes: int) -> set[Step]:
    """Return the best steps whose source fits, so that an early side branch does not crowd out the store."""
    room, main = allowed * _SOURCE_SHARE - outline_bytes, set[Step]()
    for step in sorted(steps, key=lambda step: -step.gain):
        symbol = step.symbol
        lines = graph.lines(symbol.file_id)[symbol.start_line - 1 : symbol.end_line]
        size = min(sum(len(line) + 5 for line in lines), allowed * FLOW_STEP_SHARE) + len(symbol.id) + _HEADING_BYTES
        if symbol.kind is not SymbolKind.ROUTE and (size <= room or not main):
            room -= size
            main.add(step)
    return main


def _add_steps(draft: PacketDraft, steps: list[Step], notes: list[PacketNote], main: set[Step]) -> None:
    others, draft.candidates = draft.candidates, {}
    for number, (step, note) in enumerate(zip(steps, notes, strict=True), 1):
        lines = [following.link.line for following in step.next_steps if following.link]
        candidate = draft.add(step.symbol, step.gain, f"step {number}", HITS_SECTION, lines)
        if step.symbol.kind is not SymbolKind.ROUTE:  # Its one line is shown as the call of its handler.
            candidate.snippet_priority = _MAIN_PRIORITY if step in main else _SIDE_PRIORITY
        draft.flow_steps[step.symbol.key] = note
        draft.overflow_counts["steps"] += len(step.left_out)
    rest = [candidate for key, candidate in others.items() if key not in draft.candidates]
    for rank, candidate in enumerate(rest):
        if not candidate.is_subject:
            is_shown = candidate.snippet_priority and rank < _MAX_HITS_WITH_SOURCE
            candidate.snippet_priority = _OTHER_HIT_PRIORITY if is_shown else 0.0
        if candidate.is_subject or rank < _MAX_OTHER_HITS:
            draft.candidates[candidate.symbol.key] = candidate
    draft.focus = [next(step.symbol for step in steps if step.symbol.kind is not SymbolKind.ROUTE)]


def _step_notes(graph: Graph, steps: list[Step]) -> list[PacketNote]:
    numbers = {step: number for number, step in enumerate(steps, 1)}
    paths: dict[str, str] = {}
    notes = []
    for step, number in numbers.items():
        symbol, name = step.symbol, step.symbol.path.rpartition("/")[2]
        # A file's folder is given once, unless two files share a name.
        path = name if paths.get(name) == symbol.path else symbol.path
        paths.setdefault(name, symbol.path)
        text = (
            symbol.path if symbol.kind is SymbolKind.FILE else f"{symbol.qualified_name} ({path}:{symbol.line_range})"
        )
        text = ", ".join([f"{number}. {text}", *_how_reached(graph, step, numbers)])
        if step.left_out:
            text += f"; also calls {join_first_few([other.name for other in step.left_out], _MAX_NAMES)}"
        data: Json = {"id": symbol.id, "calls": [following.symbol.id for following in step.next_steps], "step": number}
        data |= {"path": symbol.path, "line": symbol.start_line, "from": None}
        quoted = [(step.caller.symbol, step.link.line)] if step.caller and step.link else []
        if step.caller and step.link:
            caller, line, lines = step.caller.symbol, step.link.line, graph.lines(step.caller.symbol.file_id)
            call = one_line(lines[line - 1], _MAX_CALL_CHARS)
            text += f"\n{line_label(line, lines)}\t{call}"
            data["from"] = {"id": caller.id, "line": line, "text": call, "confidence": step.link.confidence.label}
        notes.append(PacketNote(FLOW_SECTION, text, frozenset({symbol.key}), data, quoted_lines=quoted))
    return notes


def _without_sent_call(graph: Graph, note: PacketNote, sent: SentLines) -> PacketNote:
    for caller, line in note.quoted_lines:
        if sent.was_printed_or_quoted(caller, line):
            step = note.text.rpartition("\n")[0]
            text = f"{step}\n... {describe_lines([line], graph.lines(caller.file_id))} already sent"
            return replace(note, text=text, data=note.data | {"from": note.data["from"] | {"text": None}})
    return note


def _how_reached(graph: Graph, step: Step, numbers: dict[Step, int]) -> list[str]:
    symbol, link, phrases = step.symbol, step.link, []
    if link and step.caller:
        adverb = {Confidence.EXACT: "", Confidence.LIKELY: "likely ", Confidence.POSSIBLE: "possibly "}[link.confidence]
        through = f" through {link.via.qualified_name}" if link.via else ""
        among = f" (one of {link.alternatives})" if link.alternatives > 1 else ""
        phrases.append(f"{adverb}{link.verb} {numbers[step.caller]}{through}{among}")
    if symbol.kind is SymbolKind.ROUTE:
        before = [other.name for route in routes_with_keys(graph, [symbol.key]) for other in route.steps]
        phrases += [f"after {join_first_few(before, 2 * _MAX_NAMES)}"] if before else []
        edges = [] if link else graph.edges_to(symbol.key, EdgeKind.REQUESTS)
        senders = sorted({s.id for s in graph.symbols(edge.source for edge in edges) if not s.is_test})
        phrases += [f"requested by {join_first_few(senders, 2)}"] if senders else []
        return phrases
    phrases += [f"run by {caller}" for caller in framework_callers(graph, symbol)[:1]]
    before = [] if link else [other.id for other in symbols_before(graph, symbol)]
    phrases += [f"reached from {join_first_few(before, 2)}"] if before else []
    return phrases


def _add_other_entries(draft: PacketDraft, graph: Graph, entries: list[Entry], steps: list[Step]) -> None:
    """Name the other routes, commands and jobs that fit the question, since the choice among them is a guess."""
    seen = {step.symbol for step in steps}
    added = 0
    for entry in entries:
        symbol = entry.symbol
        handlers = graph.symbols(edge.target for edge in graph.edges_from(symbol.key) if edge.kind is EdgeKind.HANDLES)
        start: Symbol = min(handlers, key=lambda handler: handler.id, default=symbol)
        is_entry = entry.is_outermost and entry.score >= entries[0].score * _MIN_RELATIVE_ENTRY_SCORE
        if is_entry and start not in seen and added < _MAX_OTHER_ENTRIES:
            seen.add(start)
            added += 1
            text = f"{symbol.name} -> {start.id}" if handlers else start.id
            data = {"id": symbol.id, "handler": start.id if handlers else None}
            draft.notes.append(PacketNote(_OTHER_ENTRIES_SECTION, text, frozenset(), data))

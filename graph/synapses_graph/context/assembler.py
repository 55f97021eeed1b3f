"""Gather the candidates for a request: what it names, what its words match, and what surrounds those."""

from msgspec.structs import replace

from synapses_graph import hints
from synapses_graph.context.draft import (
    CHANGED_SECTION,
    PacketDraft,
)
from synapses_graph.context.flow.question import flow_question
from synapses_graph.context.flow.section import add_main_line, event_to_rank
from synapses_graph.context.intents import SHOW_SEVERAL_INTENT
from synapses_graph.context.neighbours import NeighbourFinder
from synapses_graph.context.registrations.section import add_registrations
from synapses_graph.context.request import PacketRequest, path_filter
from synapses_graph.context.requested_symbols import add_requested_symbols
from synapses_graph.context.routes import add_handlers_of_focus, add_route_notes, handlers_of, with_handlers_for_urls
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.context.sections import SECTION_BUILDERS
from synapses_graph.context.settings import add_users_of_settings, settings_in_task
from synapses_graph.context.task_hits import (
    ALREADY_SEEN_SUFFIX,
    MAX_UNKNOWN_WORDS,
    add_hits_under_path,
    add_task_hits,
    use_chosen_hits,
)
from synapses_graph.context.uncommitted_changes import add_uncommitted_changes
from synapses_graph.context.unread import add_unread_files, files_mentioning
from synapses_graph.context.walk import walk_from_hits
from synapses_graph.index.fulltext.words import WORD, split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import UnreadFile, unread_files
from synapses_graph.search import lookup
from synapses_graph.search.occurrences import find_occurrences
from synapses_graph.search.phrases.finder import ProjectFolder
from synapses_graph.search.ranking import Ranking

_EMPTY_INDEX_REMARK = "No match: the index is empty, as no source file was found."


def no_match_remark() -> str:
    return f"No match: nothing in the index fits these words. Try other words, or {hints.EXACT_SEARCH}."


def assemble_draft(graph: Graph, request: PacketRequest) -> PacketDraft:
    draft = PacketDraft(f"Context: {request.intent.name}", request.intent.section_share, handles=request.handles)
    draft.in_scope = path_filter(graph, request.root, request.scope)
    if request.entities and not add_requested_symbols(draft, graph, request.root, request.entities):
        return draft
    unread = unread_files(graph)
    is_review = CHANGED_SECTION in request.intent.sections and not request.entities
    has_changes = is_review and add_uncommitted_changes(draft, graph, request, unread)
    if is_review and not has_changes:
        draft.remark("No uncommitted change was found.")
    question = flow_question(request.task) if request.task and "flow" in request.intent.sections else None
    asked = event_to_rank(graph, question) if question else request.task
    task, routes = with_handlers_for_urls(graph, asked) if asked else (None, [])
    for route in routes:
        draft.add_subjects(handlers_of(graph, route), f"handler of {route.name}")
    draft.add_subjects(routes, "matches a URL in the task")
    draft.add_subjects(settings_in_task(graph, task.text) if task else [], "named in the task")
    add_users_of_settings(draft, graph)
    folder = ProjectFolder(request.root, request.is_included_path)
    ranking = Ranking(graph, task, request.disabled_signals, folder) if task else None
    if ranking:
        add_task_hits(draft, graph, request, ranking, has_routes=bool(routes), named_only=has_changes)
        add_users_of_settings(draft, graph)
    for path in request.files:
        add_hits_under_path(draft, graph, request, ranking, path)
    if request.chosen_hits:
        use_chosen_hits(draft, request.chosen_hits)
    if question:
        add_main_line(draft, graph, request, question, ranking)
    add_registrations(draft, graph, request)
    _add_neighbours(draft, graph, request, NeighbourFinder(graph, ranking.relevance if ranking else None), unread)
    if task and draft.further_hits and "occurrences" in request.intent.sections and not draft.leads_with_notes:
        draft.occurrences = find_occurrences(graph, task, draft.in_scope)
    if ranking and not draft.candidates and not draft.notes:
        draft.remark(no_match_remark() if graph.file_keys() else _EMPTY_INDEX_REMARK)
    # What the task names and the index lacks may be in code that was skipped or is not checked out.
    if ranking and (skipped := [file for file in unread if not file.has_text and (file.family or file.is_folder)]):
        draft.unread += files_mentioning(graph, request.root, skipped, _unindexed_words(draft, graph, ranking))
    draft.unread = list(dict.fromkeys(draft.unread))
    return draft


def _unindexed_words(draft: PacketDraft, graph: Graph, ranking: Ranking) -> list[str]:
    compound_words = {word for word in WORD.findall(ranking.task.text) if len(split_identifier(word)) > 1}
    names = sorted(word for word in compound_words if not graph.symbols_named(word))
    return names + ([] if draft.focus else ranking.unknown_words[:MAX_UNKNOWN_WORDS])


def assemble_around_entity(graph: Graph, request: PacketRequest) -> PacketDraft:
    draft = PacketDraft("Symbol", request.intent.section_share, handles=request.handles)
    draft.in_scope = path_filter(graph, request.root, request.scope)
    if add_requested_symbols(draft, graph, request.root, request.entities):
        subjects = list(dict.fromkeys(draft.focus + [c.symbol for c in draft.candidates.values() if c.is_subject]))
        draft.title = subjects[0].kind.value.capitalize() if len(subjects) == 1 else f"{len(subjects)} symbols"
        request = request if len(subjects) == 1 else replace(request, intent=SHOW_SEVERAL_INTENT)
        _add_neighbours(draft, graph, request, NeighbourFinder(graph), unread_files(graph))
    return draft


def _add_neighbours(
    draft: PacketDraft, graph: Graph, request: PacketRequest, neighbours: NeighbourFinder, unread: list[UnreadFile]
) -> None:
    add_handlers_of_focus(draft, graph)
    add_route_notes(draft, graph)
    # Several symbols get about one neighbour of each kind apiece. Asking for one alone gives all of its neighbours.
    limit = len(draft.focus) + 1 if request.intent is SHOW_SEVERAL_INTENT else request.max_listed_entities
    inputs = SectionInputs(graph, neighbours, request.intent, draft, limit, request.root)
    for name in request.intent.sections:
        if name in SECTION_BUILDERS:
            SECTION_BUILDERS[name](inputs)
    if not request.chosen_hits and not draft.flow_steps:
        walk_from_hits(draft, request.intent, neighbours)
    for written in request.exclude:  # An id that no longer exists is not an error.
        draft.already_seen_keys.update(symbol.key for symbol in lookup.matching_symbols(graph, request.root, written))
    for key in draft.already_seen_keys & draft.candidates.keys():
        draft.candidates[key].snippet_priority = 0.0
        draft.candidates[key].why += ALREADY_SEEN_SUFFIX
    add_unread_files(draft, graph, request.root, unread)

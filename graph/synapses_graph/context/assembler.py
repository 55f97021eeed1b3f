"""Gather the candidates for a request: what it names, what its words match, and what surrounds those."""

from collections.abc import Sequence

from synapses_graph import hints
from synapses_graph.context.draft import (
    CHANGED_SECTION,
    HITS_SECTION,
    MIN_RELEVANT_SCORE,
    Candidate,
    FurtherHit,
    PacketDraft,
)
from synapses_graph.context.flow.question import flow_question
from synapses_graph.context.flow.section import add_main_line
from synapses_graph.context.intents import SHOW_COMMAND_INTENT
from synapses_graph.context.named_symbols import find_named_symbols
from synapses_graph.context.neighbours import NeighbourFinder
from synapses_graph.context.registrations.section import add_registrations
from synapses_graph.context.request import ChosenHit, PacketRequest, files_in_scope, path_filter
from synapses_graph.context.requested_symbols import add_requested_symbols
from synapses_graph.context.resource_hits import complete_resource_hits
from synapses_graph.context.routes import add_handlers_of_focus, add_route_notes, handlers_of, with_handlers_for_urls
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.context.sections import SECTION_BUILDERS
from synapses_graph.context.settings import add_users_of_settings, settings_in_task
from synapses_graph.context.uncommitted_changes import add_uncommitted_changes
from synapses_graph.context.unread import add_unread_files, files_mentioning
from synapses_graph.context.walk import walk_from_hits
from synapses_graph.context.word_leads import add_lines_with_texts, missing_word_remarks
from synapses_graph.index.fulltext.words import WORD, split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import UnreadFile, unread_files
from synapses_graph.model import symbol_key
from synapses_graph.search import lookup
from synapses_graph.search.ranking import Hit, Ranking

_HITS_PER_4000_TOKENS = 12
# Odds are relative to the best hit's. A hit below _MIN_HIT_ODDS is dropped, so that a clear answer makes a short
# packet. One below _MIN_SOURCE_ODDS is only listed, and one that reaches _MIN_FOCUS_ODDS joins the focus.
_MIN_HIT_ODDS = 0.002
_MIN_SOURCE_ODDS = 0.01
_MIN_FOCUS_ODDS = 0.5
_FURTHER_ODDS_FACTOR = 1 / 40  # A name costs about this share of a listed hit and its source.
_MAX_FOCUS_SYMBOLS = 3
_MIN_FILES_WITH_HITS, _MIN_HITS_RANKED = 5, 190
_MAX_HITS_PER_PATH = 3
_MAX_WEAK_HITS = 3
_NEIGHBOURS_OF_EACH_SUBJECT = 2
_MAX_UNKNOWN_WORDS = 6
_ALREADY_SEEN_SUFFIX = "; already seen"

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
    asked = question.event if question else request.task
    task, routes = with_handlers_for_urls(graph, asked) if asked else (None, [])
    for route in routes:
        draft.add_subjects(handlers_of(graph, route), f"handler of {route.name}")
    draft.add_subjects(routes, "matches a URL in the task")
    draft.add_subjects(settings_in_task(graph, task.text) if task else [], "named in the task")
    add_users_of_settings(draft, graph)
    ranking = Ranking(graph, task, request.disabled_signals, request.root) if task else None
    if ranking:
        _add_task_hits(draft, graph, request, ranking, has_routes=bool(routes), named_only=has_changes)
        add_users_of_settings(draft, graph)
    for path in request.files:
        _add_hits_under_path(draft, graph, request, ranking, path)
    if request.chosen_hits:
        _use_chosen_hits(draft, request.chosen_hits)
    if question:
        add_main_line(draft, graph, request, question, ranking)
    add_registrations(draft, graph, request)
    _add_neighbours(draft, graph, request, NeighbourFinder(graph, ranking.relevance if ranking else None), unread)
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
    return names + ([] if draft.focus else ranking.unknown_words[:_MAX_UNKNOWN_WORDS])


def assemble_around_entity(graph: Graph, request: PacketRequest) -> PacketDraft:
    draft = PacketDraft("Symbol", request.intent.section_share, handles=request.handles)
    draft.in_scope = path_filter(graph, request.root, request.scope)
    if add_requested_symbols(draft, graph, request.root, request.entities):
        subjects = list(dict.fromkeys(draft.focus + [c.symbol for c in draft.candidates.values() if c.is_subject]))
        draft.title = subjects[0].kind.value.capitalize() if len(subjects) == 1 else f"{len(subjects)} symbols"
        _add_neighbours(draft, graph, request, NeighbourFinder(graph), unread_files(graph))
    return draft


def _add_task_hits(
    draft: PacketDraft,
    graph: Graph,
    request: PacketRequest,
    ranking: Ranking,
    *,
    has_routes: bool,
    named_only: bool,
) -> None:
    draft.term_weights = ranking.term_weights
    subjects, other_words = find_named_symbols(graph, request.root, ranking.task)
    in_focus = {symbol.name for symbol in draft.focus} if has_routes else set()
    draft.add_subjects([symbol for symbol in subjects if symbol.name not in in_focus], "named in the task")
    if named_only or ((subjects or has_routes) and not other_words):
        return
    limit = max(_HITS_PER_4000_TOKENS * min(request.budget, 10_000) // 4000, 5)
    ranked = ranking.hits(
        max(limit, request.spare_hit_count, _MIN_HITS_RANKED), draft.in_scope, request.paths_shown_as_notes
    )
    # A bug is often not in the function that the task names, so `debug` keeps more of the other hits.
    min_odds = MIN_RELEVANT_SCORE if subjects and request.intent.name != "debug" else _MIN_HIT_ODDS
    likely = _sort_containers_last([hit for hit in ranked if hit.odds >= min_odds])
    hits = likely[:limit] + _best_hits_of_other_files(likely, limit)
    if is_weak := bool(hits and not draft.focus and ranking.is_weak(hits[0].symbol)):
        draft.remark(f"Weak match. Not in the code: {', '.join(ranking.unknown_words[:_MAX_UNKNOWN_WORDS])}.")
        is_rare_match = len(hits) <= _MAX_WEAK_HITS  # A word with so few hits is a real lead.
        for hit in hits[:_MAX_WEAK_HITS]:
            candidate = draft.add(hit.symbol, hit.odds, ranking.why(hit.symbol), HITS_SECTION)
            candidate.snippet_priority = hit.odds if is_rare_match else 0.0
    else:
        _add_hits(draft, ranking, hits)
        draft.further_hits = _further_hits([hit for hit in ranked if hit.odds >= min_odds * _FURTHER_ODDS_FACTOR])
        add_lines_with_texts(draft, ranking)
        complete_resource_hits(draft, graph)
    draft.remarks += missing_word_remarks(ranking.missing_words, are_listed=is_weak or not draft.candidates)
    spare = [hit for hit in ranked[: request.spare_hit_count] if hit.symbol.key not in draft.candidates]
    draft.spare_hits = [Candidate(hit.symbol, hit.odds, ranking.why(hit.symbol), HITS_SECTION) for hit in spare]


def _further_hits(likely: list[Hit]) -> list[FurtherHit]:
    """A class or a file adds nothing to the names of the hits inside it."""
    containers = {
        key for h in likely if h.symbol.parent_key for key in (h.symbol.parent_key, symbol_key(h.symbol.file_id))
    }
    return [FurtherHit(hit.symbol, hit.odds) for hit in likely if hit.symbol.key not in containers]


def _sort_containers_last(hits: list[Hit]) -> list[Hit]:
    """Move a class, file or factory to the end if a better hit is inside it, as it then adds little."""
    first_inside = {hit.symbol.parent_key: rank for rank, hit in reversed(list(enumerate(hits)))}
    redundant = {h.symbol.key for rank, h in enumerate(hits) if first_inside.get(h.symbol.key, rank) < rank}
    return sorted(hits, key=lambda hit: hit.symbol.key in redundant)


def _best_hits_of_other_files(hits: list[Hit], limit: int) -> list[Hit]:
    """Return the best hit of each leading file that has none yet, as the hits may crowd into the wrong file."""
    best = {hit.symbol.path: hit for hit in reversed(hits)}
    paths = list(dict.fromkeys(hit.symbol.path for hit in hits))[:_MIN_FILES_WITH_HITS]
    return [best[path] for path in paths if best[path] not in hits[:limit]]


def _use_chosen_hits(draft: PacketDraft, chosen: Sequence[ChosenHit]) -> None:
    """Replace the hits. The request's subjects and the changed symbols keep their places and stay in the focus."""
    fixed = {key: c for key, c in draft.candidates.items() if c.is_subject or c.section == CHANGED_SECTION}
    named = {key: c for key, c in draft.candidates.items() if c.is_named or c.section != HITS_SECTION}
    kept_focus = [symbol for symbol in draft.focus if symbol.key in fixed or symbol.key not in draft.candidates]
    draft.candidates, draft.focus = dict(fixed), list(kept_focus)
    for item in chosen:
        symbol = item.candidate.symbol
        if symbol.key not in fixed:
            why = item.candidate.why.removesuffix(_ALREADY_SEEN_SUFFIX)
            candidate = draft.add(symbol, item.odds, why, HITS_SECTION, item.candidate.pinned_lines)
            candidate.snippet_priority = item.odds if item.odds >= _MIN_SOURCE_ODDS else 0.0
            if not kept_focus and item.odds >= _MIN_FOCUS_ODDS and len(draft.focus) < _MAX_FOCUS_SYMBOLS:
                draft.focus.append(symbol)
        draft.candidates[symbol.key].is_listed_first = item.is_listed_first
        draft.candidates[symbol.key].why += f"; {item.extra_reason}" if item.extra_reason else ""
    draft.candidates |= {key: candidate for key, candidate in named.items() if key not in draft.candidates}


def _add_hits(draft: PacketDraft, ranking: Ranking, hits: list[Hit]) -> None:
    has_focus = bool(draft.focus)
    for hit in hits:
        known = draft.candidates.get(hit.symbol.key)
        candidate = known or draft.add(hit.symbol, hit.odds, ranking.why(hit.symbol), HITS_SECTION)
        candidate.is_named = candidate.is_named or bool(ranking.mention_reason(hit.symbol))
        candidate.snippet_priority = max(candidate.snippet_priority, hit.odds if hit.odds >= _MIN_SOURCE_ODDS else 0.0)
        if not has_focus and hit.odds >= _MIN_FOCUS_ODDS and len(draft.focus) < _MAX_FOCUS_SYMBOLS:
            draft.focus.append(hit.symbol)


def _add_hits_under_path(
    draft: PacketDraft, graph: Graph, request: PacketRequest, ranking: Ranking | None, path: str
) -> None:
    """Start from the best hits in a file or folder too, or from its largest files if it has no hit."""
    is_inside = path_filter(graph, request.root, [path])
    hits = ranking.hits(_MAX_HITS_PER_PATH, is_inside) if ranking else []
    if ranking and hits:
        _add_hits(draft, ranking, [h for h in hits if h.odds >= _MIN_SOURCE_ODDS and draft.is_in_scope(h.symbol)])
        draft.candidates = dict(sorted(draft.candidates.items(), key=lambda pair: -pair[1].score))
    else:
        files = sorted(files_in_scope(graph, is_inside), key=lambda file: (-file.end_line, file.id))
        draft.add_subjects(files[:_MAX_HITS_PER_PATH], "asked for")


def _add_neighbours(
    draft: PacketDraft, graph: Graph, request: PacketRequest, neighbours: NeighbourFinder, unread: list[UnreadFile]
) -> None:
    add_handlers_of_focus(draft, graph)
    add_route_notes(draft, graph)
    # One who asks to see several symbols wants their source, and can ask about one of them for all its neighbours.
    is_sample = request.intent is SHOW_COMMAND_INTENT and sum(c.is_subject for c in draft.candidates.values()) > 1
    limit = _NEIGHBOURS_OF_EACH_SUBJECT * len(draft.focus) if is_sample else request.max_listed_entities
    limit = min(limit, request.max_listed_entities)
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
        draft.candidates[key].why += _ALREADY_SEEN_SUFFIX
    add_unread_files(draft, graph, request.root, unread)

"""Gather the candidates for a request: what it names, what its words match, and what surrounds those."""

from synapses_graph.context.draft import HITS, Draft
from synapses_graph.context.neighbours import Neighbours, no_relevance
from synapses_graph.context.reply import bytes_allowed, counted
from synapses_graph.context.request import Request, path_filter
from synapses_graph.context.sections import SECTIONS, Surroundings
from synapses_graph.context.subjects import changed_symbols, named_subjects
from synapses_graph.context.walk import walk
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search import lookup
from synapses_graph.search.ranking import Hit, Ranking
from synapses_graph.search.task import Task

_RANKED = 30
_HITS_PER_4000_TOKENS = 12
# Next to the best hit's chance of being the answer. Below the first a hit is dropped, so that a clear answer makes
# a short packet; below the second it is only listed; above the third, sections are about it too.
_MIN_HIT = 0.002
_MIN_SOURCE = 0.02
_MIN_FOCUS = 0.5
_MAX_FOCUS = 3
_HITS_FROM_FILES = 3
_BYTES_PER_LISTED_ENTITY = 80

NO_MATCH = "No match: nothing in the index fits these words. Try other words, or `search` with mode `exact`."


def assemble(graph: Graph, request: Request) -> Draft:
    draft = _new_draft(graph, request, f"Context: {request.intent.name}")
    if request.entity:
        _add_subjects(draft, lookup.find(graph, request.root, request.entity)[:_MAX_FOCUS], "asked for")
    if "changed" in request.intent.sections:
        _add_changes(draft, graph, request)
    ranking = _add_task(draft, graph, request, request.task) if request.task else None
    if not draft.candidates:
        draft.remarks = [
            NO_MATCH if graph.file_keys() else "No match: the index is empty, as no source file was found."
        ]
        return draft
    _surround(draft, graph, request, Neighbours(graph, ranking.relevance if ranking else no_relevance))
    return draft


def assemble_around(graph: Graph, request: Request) -> Draft:
    """One symbol with its neighbours, or a list of them if the name has several meanings."""
    symbols = lookup.find(graph, request.root, request.entity)
    if len(symbols) > 1:
        draft = _new_draft(graph, request, f"{len(symbols):,} matches")
        draft.remarks.append("Ask again with one of these ids.")
        for symbol in symbols:
            draft.add(symbol, 1.0, symbol.kind.value, "matches")
        return draft
    draft = _new_draft(graph, request, symbols[0].kind.value.capitalize())
    _add_subjects(draft, symbols, "asked for")
    _surround(draft, graph, request, Neighbours(graph))
    return draft


def _new_draft(graph: Graph, request: Request, title: str) -> Draft:
    return Draft(title, request.intent.section_share, in_scope=path_filter(graph, request.root, request.scope))


def _add_subjects(draft: Draft, symbols: list[Symbol], why: str) -> None:
    for symbol in filter(draft.allows, symbols):
        candidate = draft.add(symbol, 1.0, why, HITS)
        if not candidate.is_subject:
            candidate.is_subject, candidate.source_worth = True, 1.0
            draft.focus.append(symbol)


def _add_changes(draft: Draft, graph: Graph, request: Request) -> None:
    changed = {symbol: lines for symbol, lines in changed_symbols(graph, request.root).items() if draft.allows(symbol)}
    if not changed:
        draft.remarks.append("No uncommitted change was found, so this is the code that the task describes.")
    for symbol, lines in list(changed.items())[: _room(request)]:
        candidate = draft.add(symbol, 1.0, f"{counted(len(lines), 'line')} changed since the last commit", "changed")
        candidate.source_worth, candidate.telling_lines = 1.0, set(lines)
        if not symbol.is_test and len(draft.focus) < _room(request) // 10 + 1:
            draft.focus.append(symbol)
    draft.overflow["changed"] += max(len(changed) - _room(request), 0)


def _add_task(draft: Draft, graph: Graph, request: Request, task: Task) -> Ranking:
    ranking = Ranking(graph, task, request.disabled_signals)
    draft.term_weights = ranking.term_weights
    has_changes = any(candidate.section == "changed" for candidate in draft.candidates.values())
    subjects, other_words = named_subjects(graph, request.root, task)
    _add_subjects(draft, subjects, "named in the task")

    from_files: list[Hit] = []
    for path in request.files:
        hits = ranking.hits(_HITS_FROM_FILES, path_filter(graph, request.root, [path]))
        from_files += _likely(hits, _MIN_SOURCE)
        if not hits and (file := graph.file(lookup.relative_path(request.root, path))):
            _add_subjects(draft, [file], "asked for")
    limit = max(_HITS_PER_4000_TOKENS * min(request.budget, 10_000) // 4000, 5)
    is_settled = has_changes or (bool(subjects) and not other_words)
    ranked = [] if is_settled else _likely(ranking.hits(_RANKED, draft.in_scope), _MIN_HIT)[:limit]

    has_focus = bool(draft.focus)
    for hit in sorted(from_files + ranked, key=lambda hit: -hit.odds):
        if hit.symbol.key not in draft.candidates and draft.allows(hit.symbol):
            candidate = draft.add(hit.symbol, hit.odds, ranking.why(hit.symbol), HITS)
            candidate.source_worth = hit.odds if hit.odds >= _MIN_SOURCE else 0.0
            if not has_focus and hit.odds >= _MIN_FOCUS and len(draft.focus) < _MAX_FOCUS:
                draft.focus.append(hit.symbol)
    return ranking


def _likely(hits: list[Hit], least: float) -> list[Hit]:
    return [hit for hit in hits if hit.odds >= least]


def _room(request: Request) -> int:
    return bytes_allowed(request.budget) // _BYTES_PER_LISTED_ENTITY


def _surround(draft: Draft, graph: Graph, request: Request, neighbours: Neighbours) -> None:
    surroundings = Surroundings(graph, neighbours, request.intent, draft, _room(request))
    for name in request.intent.sections:
        if name in SECTIONS:
            SECTIONS[name](surroundings)
    walk(draft, request.intent, neighbours)
    seen = set(request.exclude)
    for candidate in draft.candidates.values():
        if candidate.symbol.id in seen:
            candidate.source_worth = 0.0
            candidate.why += "; already seen"

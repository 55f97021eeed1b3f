"""Add to a draft the symbols that a task names and those that its words match."""

from collections.abc import Sequence

from synapses_graph.context.draft import (
    CHANGED_SECTION,
    HITS_SECTION,
    MIN_RELEVANT_SCORE,
    Candidate,
    FurtherHit,
    PacketDraft,
)
from synapses_graph.context.named_symbols import find_named_symbols, types_named_in_title
from synapses_graph.context.request import ChosenHit, PacketRequest, files_in_scope, path_filter
from synapses_graph.context.resource_hits import complete_resource_hits, count_resource_hits
from synapses_graph.context.word_leads import add_lines_with_texts, missing_word_remarks
from synapses_graph.index.graph import Graph
from synapses_graph.model import SymbolKind, symbol_key
from synapses_graph.search.ranking import Hit, Ranking
from synapses_graph.search.task import TaskQuery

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
_MAX_NAMED_TYPES, _NAMED_TYPE_ODDS = 3, 0.2
MAX_UNKNOWN_WORDS = 6
ALREADY_SEEN_SUFFIX = "; already seen"


def add_task_hits(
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
    limit += count_resource_hits(likely[:limit])
    hits = likely[:limit] + _best_hits_of_other_files(likely, limit)
    if is_weak := bool(hits and not draft.focus and ranking.is_weak(hits[0].symbol)):
        draft.remark(f"Weak match. Not in the code: {', '.join(ranking.unknown_words[:MAX_UNKNOWN_WORDS])}.")
        is_rare_match = len(hits) <= _MAX_WEAK_HITS  # A word with so few hits is a real lead.
        for hit in hits[:_MAX_WEAK_HITS]:
            candidate = draft.add(hit.symbol, hit.odds, ranking.why(hit.symbol), HITS_SECTION)
            candidate.snippet_priority = hit.odds if is_rare_match else 0.0
    else:
        _add_hits(draft, ranking, hits)
        draft.further_hits = _further_hits(graph, [h for h in ranked if h.odds >= min_odds * _FURTHER_ODDS_FACTOR])
        _add_named_types(draft, graph, ranking.task)
        add_lines_with_texts(draft, ranking)
        complete_resource_hits(draft, graph)
    # A flow's question is ranked with words that the caller did not write, such as "signup" for "signs up".
    written = [word for word in ranking.missing_words if request.task and word.word in request.task.text]
    draft.remarks += missing_word_remarks(written, are_listed=is_weak or not draft.candidates)
    spare = [hit for hit in ranked[: request.spare_hit_count] if hit.symbol.key not in draft.candidates]
    draft.spare_hits = [Candidate(hit.symbol, hit.odds, ranking.why(hit.symbol), HITS_SECTION) for hit in spare]


def _add_named_types(draft: PacketDraft, graph: Graph, task: TaskQuery) -> None:
    """The ranking favours functions, so it can miss a record or a constant that a task names among much else."""
    hits = [candidate.symbol for candidate in draft.candidates.values()]
    covered = {key for symbol in hits for key in (symbol.key, symbol.parent_key)}
    named = [s for s in types_named_in_title(graph, task) if s.key not in covered and draft.is_in_scope(s)]
    for symbol in named[:_MAX_NAMED_TYPES]:
        candidate = draft.add(symbol, _NAMED_TYPE_ODDS, "named in the task", HITS_SECTION)
        candidate.is_named, candidate.snippet_priority = True, _NAMED_TYPE_ODDS


def _further_hits(graph: Graph, likely: list[Hit]) -> list[FurtherHit]:
    """A class or a file adds nothing to the hits inside it, and a section's name says less than its file's."""
    named = [hit.symbol for hit in likely if hit.symbol.parent_key and hit.symbol.kind is not SymbolKind.SECTION]
    containers = {key for symbol in named for key in (symbol.parent_key, symbol_key(symbol.file_id))}
    further: dict[int, FurtherHit] = {}
    for hit in likely:
        symbol = graph.symbol(symbol_key(hit.symbol.file_id)) if hit.symbol.kind is SymbolKind.SECTION else hit.symbol
        if symbol.key not in containers:
            further.setdefault(symbol.key, FurtherHit(symbol, hit.odds))
    return list(further.values())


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


def use_chosen_hits(draft: PacketDraft, chosen: Sequence[ChosenHit]) -> None:
    """Replace the hits. The request's subjects and the changed symbols keep their places and stay in the focus."""
    fixed = {key: c for key, c in draft.candidates.items() if c.is_subject or c.section == CHANGED_SECTION}
    named = {key: c for key, c in draft.candidates.items() if c.is_named or c.section != HITS_SECTION}
    kept_focus = [symbol for symbol in draft.focus if symbol.key in fixed or symbol.key not in draft.candidates]
    draft.candidates, draft.focus = dict(fixed), list(kept_focus)
    for item in chosen:
        symbol = item.candidate.symbol
        if symbol.key not in fixed:
            why = item.candidate.why.removesuffix(ALREADY_SEEN_SUFFIX)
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


def add_hits_under_path(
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

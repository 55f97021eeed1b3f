"""Add to the hits in templates and settings their relevant lines, and the code that renders or reads them."""

from collections.abc import Mapping

from synapses_graph.context.draft import HITS_SECTION, RELATED_SECTION, Candidate, PacketDraft
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.file_roles import FileRole, role_of
from synapses_graph.search.ranking import Hit
from synapses_graph.search.resources import RESOURCE_ROLES, renderers_of
from synapses_graph.search.settings import users_of_setting

_MAX_PINNED_LINES = 2
_MIN_SHARE_OF_BEST_LINE = 0.6
_MAX_EXTRA_HITS = 4
_MAX_HITS_WITH_SOURCE, _MIN_SCORE_FOR_SOURCE = 2, 0.5
_SPARE_ROOM_PRIORITY = 0.005
_MAX_USERS = 3
_USER_SCORE_RATIO = 0.5
_USER_SOURCE_RATIO = 0.05


def count_resource_hits(hits: list[Hit]) -> int:
    """Return how many more hits a packet may have, so that these take no function's place."""
    return min(sum(_is_resource(hit.symbol) for hit in hits), _MAX_EXTRA_HITS)


def _is_resource(symbol: Symbol) -> bool:
    return symbol.kind in (SymbolKind.SECTION, SymbolKind.FILE) and role_of(symbol.path) in RESOURCE_ROLES


def complete_resource_hits(draft: PacketDraft, graph: Graph) -> None:
    every = draft.in_sections(HITS_SECTION)
    hits = [hit for hit in every if _is_resource(hit.symbol) and not hit.is_subject]
    # Markup is long. Unless the task is first of all about it, its best lines do, and the budget goes to the code.
    leads = bool(hits) and hits[0].score == max(hit.score for hit in every)
    with_source = [hit for hit in hits if hit.score >= _MIN_SCORE_FOR_SOURCE][: _MAX_HITS_WITH_SOURCE if leads else 1]
    for hit in hits:
        hit.pinned_lines = hit.pinned_lines or set(_best_lines(graph, hit.symbol, draft.term_weights))
        if hit not in with_source:
            hit.snippet_priority = min(hit.snippet_priority, _SPARE_ROOM_PRIORITY)
    for hit in with_source:
        users = (
            renderers_of(graph, hit.symbol) if role_of(hit.symbol.path) is FileRole.TEMPLATE else _readers(graph, hit)
        )
        users = [user for user in users if draft.is_in_scope(user[0]) and not user[0].is_test]
        users.sort(key=lambda user: (user[0].key not in draft.candidates, role_of(user[0].path), user[0].id, user[1]))
        for user, line, why in users[:_MAX_USERS]:
            candidate = draft.add(user, hit.score * _USER_SCORE_RATIO, why, RELATED_SECTION, [line])
            candidate.snippet_priority = max(candidate.snippet_priority, hit.score * _USER_SOURCE_RATIO)


def _best_lines(graph: Graph, symbol: Symbol, weights: Mapping[str, float]) -> list[int]:
    lines = graph.lines(symbol.file_id)
    scores = {n: sum(weights.get(term, 0.0) for term in count_terms(lines[n - 1])) for n in symbol.line_numbers}
    best = sorted(scores, key=lambda number: (-round(scores[number], 6), number))[:_MAX_PINNED_LINES]
    return [number for number in best if scores[number] > _MIN_SHARE_OF_BEST_LINE * scores[best[0]]]


def _readers(graph: Graph, hit: Candidate) -> list[tuple[Symbol, int, str]]:
    """Return the code that reads the settings which the pinned lines define or override."""
    symbols = graph.symbols_of_file(hit.symbol.file_id, with_joined=True)
    overridden = graph.symbols(e.target for e in graph.edges_from(hit.symbol.key) if e.line in hit.pinned_lines)
    settings = [s for s in symbols if s.name_line in hit.pinned_lines] + overridden
    return [
        (user, line, f"uses {setting.name}")
        for setting in sorted(set(settings), key=lambda setting: setting.id)
        if setting.kind is SymbolKind.SETTING
        for user, line in users_of_setting(graph, setting)
        if is_code(user.path)
    ]

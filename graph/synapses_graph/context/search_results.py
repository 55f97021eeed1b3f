"""Answer a search with a list of symbols."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph import hints
from synapses_graph.context.render import markdown
from synapses_graph.context.reply import REDACTION_REMARK, Reply, bytes_allowed, count_noun, tokens_in, utf8_size
from synapses_graph.context.request import path_filter
from synapses_graph.context.unread import files_mentioning, unread_json, unread_remarks
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import unread_files
from synapses_graph.model import REDACTED, Symbol
from synapses_graph.search import lookup
from synapses_graph.search.literal import search_source
from synapses_graph.search.phrases.finder import ProjectFolder
from synapses_graph.search.ranking import Ranking
from synapses_graph.search.task import parse_task_text
from synapses_graph.search.urls import find_routes
from synapses_graph.sources.selection import PathPredicate

SEARCH_MODES = ("ranked", "exact", "regex")
_MAX_RESULTS = 500
_MAX_LINES_PER_RESULT = 3
_MIN_RELATIVE_ODDS = 0.002  # The best hit's odds are 1.
_TITLE_AND_FOOTER_BYTES = 120

_SearchHit = tuple[Symbol, str, list[int]]  # A symbol, the reason for it and its matching lines.


class SearchRequest(Struct, frozen=True):
    query: str
    mode: str
    limit: int
    budget: int
    scope: Sequence[str]
    disabled_signals: Sequence[str]
    is_included_path: PathPredicate  # A catalogue that the index lacks is read only if it passes.

    def __post_init__(self) -> None:
        require_choice("search mode", self.mode, SEARCH_MODES)
        if not self.query.strip():
            raise SynapsesError("the query is empty")
        if self.limit < 1:
            raise SynapsesError(f"the limit must be at least 1, not {self.limit}")


def search(graph: Graph, root: Path, request: SearchRequest) -> Reply:
    request = replace(request, query=request.query.encode(errors="replace").decode())
    query, mode, limit = request.query, request.mode, min(request.limit, _MAX_RESULTS)
    in_scope = path_filter(graph, root, request.scope)
    if mode == "ranked":
        matches = _ranked_hits(graph, root, request, in_scope)
    else:
        matches = [
            (symbol, count_noun(len(lines), "line") if len(lines) > _MAX_LINES_PER_RESULT else "", lines)
            for symbol, lines in search_source(graph, query, is_regex=mode == "regex").items()
        ]
    matches = [result for result in matches if in_scope is None or in_scope(result[0].path)]

    unread = []
    if mode == "exact" or (mode == "ranked" and not matches):  # The query may be a name in a file that was skipped.
        skipped = [f for f in unread_files(graph) if not f.has_text and (in_scope is None or in_scope(f.path))]
        unread = files_mentioning(graph, root, skipped, [query])
    remarks = unread_remarks(unread)
    if utf8_size("".join(remarks)) >= bytes_allowed(request.budget) / 2:
        remarks = []
    room = bytes_allowed(request.budget) - _TITLE_AND_FOOTER_BYTES - utf8_size("".join(remarks))
    entries, results = [], []
    for symbol, why, numbers in matches[:limit]:
        numbers = numbers[:_MAX_LINES_PER_RESULT]
        lines = graph.lines(symbol.file_id) if numbers else []
        entry = markdown.format_symbol_bullet(symbol, why, numbers, lines)
        new_remarks = [REDACTION_REMARK] if REDACTED in entry and REDACTION_REMARK not in remarks else []
        if (room := room - utf8_size(entry + "".join(new_remarks))) < 0:
            break
        remarks += new_remarks
        entries.append(entry)
        results.append(symbol.to_json() | {"why": why, "lines": markdown.lines_json(numbers, lines)})
    text = f"# {count_noun(len(results), 'result')}\n{''.join(entries)}" if matches else "No match.\n"
    text += "".join(f"{remark}\n" for remark in remarks)
    omitted = []
    if cut := len(matches) - len(results):
        hint = (hints.LARGER_LIMIT if len(results) == limit else hints.LARGER_BUDGET).followed_by(" or a scope")
        omitted.append(hint.to_omission("results", cut))
        text += f"\nOmitted: {cut:,} more -> {hint}\n"
    data = {"results": results, "unread": unread_json(unread), "tokens": tokens_in(text), "omitted": omitted}
    return Reply(text, data)


def _ranked_hits(graph: Graph, root: Path, request: SearchRequest, in_scope: PathPredicate | None) -> list[_SearchHit]:
    query, limit = request.query, request.limit
    try:
        exact = lookup.matching_symbols(graph, root, query.strip()) if len(query.split()) == 1 else []
    except SynapsesError:
        exact = []
    exact = exact or graph.symbols(route.key for route in find_routes(graph, query))
    exact.sort(key=lambda symbol: (symbol.is_test, symbol.name not in query))
    folder = ProjectFolder(root, request.is_included_path)
    ranking = Ranking(graph, parse_task_text(query), request.disabled_signals, folder)
    hits = [h for h in ranking.hits(_MAX_RESULTS, in_scope) if h.odds >= _MIN_RELATIVE_ODDS and h.symbol not in exact]
    results: list[_SearchHit] = [(symbol, "exact match", []) for symbol in exact]
    sure = [place for place in ranking.text_places if place.is_sure and place.symbol not in exact]
    for symbol in dict.fromkeys(place.symbol for place in sure):
        results.append((symbol, ranking.why(symbol), ranking.lines_with_text(symbol)))
    hits = [hit for hit in hits if all(hit.symbol != result[0] for result in results)]
    # A reason needs the source to be read, so only the hits that will be listed get one.
    listed = [(hit.symbol, ranking.why(hit.symbol), ranking.lines_with_text(hit.symbol)) for hit in hits[:limit]]
    return results + listed + [(hit.symbol, "", []) for hit in hits[limit:]]

"""Choose the lines to show of a symbol that is too long to show whole."""

from collections.abc import Collection, Mapping

from synapses_graph.context.draft import Candidate
from synapses_graph.context.render.markdown import numbered_line
from synapses_graph.context.reply import utf8_size
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CONTAINER_KINDS, Symbol, SymbolKind
from synapses_graph.search.file_roles import FileRole, role_of

_MAX_SIGNATURE_LINES = 8
_CONTEXT_LINES = 5  # A match draws in this many lines on each side.
_DOCSTRING_LINE_WEIGHT = 0.2  # A docstring repeats the task's words, but the work is in the code.
_PREFERRED_LINE_WEIGHT = 1000.0
_GAP_MARKER_BYTES = 16
_MIN_OUTLINE_LINES = 5  # A file that is one long function has no outline worth the name.


def is_outlined(symbol: Symbol) -> bool:
    """A class or a file is cut to its members' names. A template or a file of settings has none that would do."""
    is_flat = symbol.kind is SymbolKind.FILE and is_code(symbol.path) and role_of(symbol.path) is not FileRole.CODE
    return symbol.kind in CONTAINER_KINDS and not is_flat


def choose_excerpt_lines(
    graph: Graph, candidate: Candidate, term_weights: Mapping[str, float], allowance: int
) -> list[int]:
    """Return the header and the lines around the best matches, in about `allowance` bytes."""
    return take_best_lines(graph, candidate, rank_lines(graph, candidate, term_weights), allowance)


def rank_lines(graph: Graph, candidate: Candidate, term_weights: Mapping[str, float]) -> list[int]:
    rank = _rank_outline_lines if is_outlined(candidate.symbol) else _rank_lines_by_match
    ranked = sorted(candidate.requested_lines) or rank(graph, candidate, term_weights)
    if candidate.is_subject and len(ranked) < _MIN_OUTLINE_LINES and not candidate.requested_lines:
        ranked += _rank_lines_by_match(graph, candidate, term_weights)
    return ranked


def take_best_lines(
    graph: Graph, candidate: Candidate, ranked: list[int], allowance: int, taken: Collection[int] = ()
) -> list[int]:
    symbol, lines = candidate.symbol, graph.lines(candidate.symbol.file_id)
    first = max(symbol.start_line, symbol.name_line - 2)
    last = min(symbol.header_end, symbol.name_line + _MAX_SIGNATURE_LINES)
    chosen = {*range(first, last + 1), *candidate.pinned_lines}
    chosen = set() if candidate.requested_lines else chosen
    spent = sum(utf8_size(numbered_line(number, lines)) for number in chosen)
    for number in ranked:
        if number not in chosen and number not in taken:
            is_adjacent = number - 1 in chosen or number + 1 in chosen
            spent += utf8_size(numbered_line(number, lines)) + (0 if is_adjacent else _GAP_MARKER_BYTES)
            if spent > allowance:
                break
            chosen.add(number)
    # A gap of one line takes about as much room to mention as to show.
    if not is_outlined(symbol):
        chosen |= {number + 1 for number in chosen if number + 2 in chosen}
    return sorted(chosen)


def _line_match_score(line: str, term_weights: Mapping[str, float]) -> float:
    return sum(term_weights.get(term, 0.0) for term in count_terms(line)) if term_weights else 0.0


def _rank_lines_by_match(graph: Graph, candidate: Candidate, term_weights: Mapping[str, float]) -> list[int]:
    symbol, lines = candidate.symbol, graph.lines(candidate.symbol.file_id)
    scores = dict.fromkeys(range(symbol.header_end + 1, symbol.end_line + 1), 0.0)
    for number in scores:
        weight = _line_match_score(lines[number - 1], term_weights) ** 2
        weight += _PREFERRED_LINE_WEIGHT if number in candidate.preferred_lines else 0.0
        weight *= _DOCSTRING_LINE_WEIGHT**2 if number < symbol.body_line else 1.0
        for near in range(number - _CONTEXT_LINES, number + _CONTEXT_LINES + 1) if weight else ():
            if near in scores and (near < symbol.body_line) == (number < symbol.body_line):
                scores[near] += weight / (1 + abs(near - number) / 2)
    return sorted(scores, key=lambda number: (-scores[number], number < symbol.body_line, number))


def _rank_outline_lines(graph: Graph, candidate: Candidate, term_weights: Mapping[str, float]) -> list[int]:
    """Rank the lines of a class or file: the start of its docstring, then the line that names each member."""
    symbol = candidate.symbol
    doc = range(symbol.header_end + 1, min(symbol.body_line, symbol.header_end + 4, symbol.end_line + 1))
    members = graph.members(symbol)
    inner = [member for outer in members if outer.kind in CONTAINER_KINDS for member in graph.members(outer)]
    named = [
        (-_line_match_score(m.name, term_weights), m.parent_key != symbol.key, m.name.startswith("_"), m.name_line)
        for m in members + inner
        if m.file_id == symbol.file_id and symbol.start_line <= m.name_line <= symbol.end_line
    ]
    return [*sorted(candidate.preferred_lines), *doc, *(line for *_, line in sorted(named))]

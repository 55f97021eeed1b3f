"""List the lines with a task's rare words that the rest of a packet does not print, or say that there are none."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from synapses_graph import hints
from synapses_graph.context.draft import MIN_LEADING_SCORE, PacketDraft
from synapses_graph.context.render import markdown
from synapses_graph.context.reply import count_noun, utf8_size
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json, Symbol
from synapses_graph.search.occurrences import Occurrences

_BUDGET_SHARE = 0.12


class OtherLines(NamedTuple):
    text: str
    printed: list[tuple[Symbol, int]]
    data: list[Json]


def bytes_to_reserve(graph: Graph, draft: PacketDraft, allowed: int) -> int:
    """The leading hits will probably be printed, so their lines need no room here."""
    leading = [c.symbol for c in draft.candidates.values() if c.snippet_priority >= MIN_LEADING_SCORE]

    def is_in_a_leading_hit(file: Symbol, line: int) -> bool:
        return any(symbol.file_id == file.file_id and line in symbol.line_numbers for symbol in leading)

    return utf8_size(list_other_lines(graph, draft.occurrences, is_in_a_leading_hit, largest_size(allowed)).text)


def largest_size(allowed: int) -> int:
    return int(allowed * _BUDGET_SHARE)


def list_other_lines(
    graph: Graph, words: Sequence[Occurrences], is_known: Callable[[Symbol, int], bool], room: int
) -> OtherLines:
    text, printed, data = "", list[tuple[Symbol, int]](), []
    for occurrences in words:
        lines = [place for place in occurrences.lines if not is_known(*place) and place not in printed]
        for count in range(len(lines), -1, -1):
            section = _format(graph, occurrences, lines[:count], len(lines) - count)
            if utf8_size(text + section) <= room:
                text, printed = text + section, printed + lines[:count]
                listed = [
                    {"path": f.path} | markdown.lines_json([n], graph.lines(f.file_id))[0] for f, n in lines[:count]
                ]
                unlisted = len(lines) - count + occurrences.other_count
                data.append({"word": occurrences.word, "lines": listed, "unlisted": unlisted})
                break
    return OtherLines(text, printed, data)


def _format(graph: Graph, occurrences: Occurrences, lines: list[tuple[Symbol, int]], cut: int) -> str:
    text = f"\n## {'Other' if cut else 'All other'} lines with {occurrences.word}\n"
    for file, places in groupby(lines, lambda place: place[0]):
        source = graph.lines(file.file_id)
        text += f"- {file.path}\n" + "".join(f"  {markdown.numbered_line(number, source)}" for _, number in places)
    if cut:
        text += f"And {cut:,} more: {hints.EXACT_SEARCH} lists them.\n"
    elif occurrences.other_count:
        aside = count_noun(occurrences.other_count, "line")
        text += f"{'And' if lines else 'Only'} {aside} in tests, docs and translations, or out of scope.\n"
    elif not lines:
        text += "None in the indexed files.\n"
    return text

"""Work out the ways to show one candidate's source, whole or in part, and what each costs and is worth."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from synapses_graph.context.draft import HITS_SECTION, Candidate, PacketDraft
from synapses_graph.context.render import markdown
from synapses_graph.context.render.excerpts import is_outlined, rank_lines, take_best_lines
from synapses_graph.context.reply import utf8_size
from synapses_graph.context.sent_lines import SentLines
from synapses_graph.index.graph import Graph
from synapses_graph.model import CONTAINER_KINDS, Symbol

OUTLINE_BYTES = 800
# An excerpt is sized in lines, as deeply indented code would otherwise get too few of them to be understood.
_EXCERPT_LINES, _MIN_EXCERPT_BYTES, _MAX_EXCERPT_BYTES = 34, 1300, 2400
_MAX_WHOLE_TO_EXCERPT_RATIO = 1.3  # A function that is hardly longer than its excerpt is shown whole or not at all.
# An excerpt is worth this fraction of the whole source, from which an agent can edit.
_EXCERPT_VALUE_RATIO = 0.7
_MIN_COUNTED_BYTES = 400  # Without this floor, getters would be the best value.


class SourceOption(NamedTuple):
    """A step towards showing the whole source."""

    value_per_byte: float  # The whole source has a value of 1.
    numbers: list[int]


class SourceOptions:
    def __init__(self, graph: Graph, draft: PacketDraft, sent: SentLines) -> None:
        self._graph = graph
        self._draft = draft
        self._sent = sent
        # A packet tries the same choices many times before it fits.
        self._whole_sizes: dict[int, int] = {}
        self._ranked_lines: dict[int, list[int]] = {}
        self._entries_with_source: dict[tuple[int, tuple[int, ...]], str] = {}
        self._hits_with_source = {c.symbol.key for c in draft.in_sections(HITS_SECTION) if c.snippet_priority}

    def steps(self, candidate: Candidate) -> Iterator[SourceOption]:
        whole, size = self.whole_lines(candidate), self.whole_size(candidate)
        is_container = is_outlined(candidate.symbol)
        by_lines = 0 if is_container else size * _EXCERPT_LINES // candidate.symbol.line_count
        excerpt = min(max(by_lines, _MIN_EXCERPT_BYTES), _MAX_EXCERPT_BYTES)
        if whole and size <= excerpt * _MAX_WHOLE_TO_EXCERPT_RATIO:
            yield SourceOption(1 / max(size, _MIN_COUNTED_BYTES), whole)
        elif is_container:
            yield SourceOption(_EXCERPT_VALUE_RATIO / 2 / OUTLINE_BYTES, self.excerpt_lines(candidate, OUTLINE_BYTES))
        else:
            yield SourceOption(_EXCERPT_VALUE_RATIO / excerpt, self.excerpt_lines(candidate, excerpt))
            if whole:
                yield SourceOption((1 - _EXCERPT_VALUE_RATIO) / max(size - excerpt, excerpt // 2), whole)

    def whole_lines(self, candidate: Candidate) -> list[int] | None:
        """Return all the lines that are wanted of a candidate, or None if they would repeat another entity's."""
        seen = self._draft.already_seen_keys
        repeated = seen if candidate.is_subject else seen | self._hits_with_source
        if not candidate.requested_lines and self.nested_in(candidate.symbol, repeated, with_members=True):
            return None
        return candidate.wanted_lines

    def whole_size(self, candidate: Candidate) -> int:
        if (key := candidate.symbol.key) not in self._whole_sizes:
            self._whole_sizes[key] = utf8_size(self.format(candidate, candidate.wanted_lines))
        return self._whole_sizes[key]

    def excerpt_lines(self, candidate: Candidate, allowance: int) -> list[int]:
        """Choose lines to show, without the bodies of inner symbols that are hits themselves or were already seen."""
        elsewhere = self._hits_with_source | self._draft.already_seen_keys
        inner = self.nested_in(candidate.symbol, elsewhere, with_members=True) if not candidate.requested_lines else []
        taken = {number for other in inner for number in other.line_numbers}
        taken -= {other.name_line for other in inner if candidate.symbol.kind in CONTAINER_KINDS}
        sent = self._sent.in_file_of(candidate.symbol).intersection(candidate.wanted_lines)
        if (key := candidate.symbol.key) not in self._ranked_lines:
            self._ranked_lines[key] = rank_lines(self._graph, candidate, self._draft.term_weights)
        chosen = take_best_lines(self._graph, candidate, self._ranked_lines[key], allowance, taken | sent)
        return sorted(sent.union(chosen))

    def unsent(self, symbol: Symbol, numbers: list[int]) -> list[int]:
        return [number for number in numbers if number not in self._sent.in_file_of(symbol)]

    def has_hits_inside(self, candidate: Candidate) -> bool:
        return bool(self.nested_in(candidate.symbol, self._hits_with_source, with_members=True))

    def nested_in(self, symbol: Symbol, keys: Iterable[int], *, with_members: bool = False) -> list[Symbol]:
        """Keep the functions nested in a function at any depth, or `with_members` also those in a class or file."""
        others = self._graph.symbols(keys) if with_members or symbol.kind not in CONTAINER_KINDS else []
        return [
            inner
            for inner in others
            if inner.parent_key == symbol.key
            or (
                inner.outermost_key == symbol.outermost_key
                and symbol.key < inner.key
                and inner.end_line <= symbol.end_line
            )
        ]

    def format(self, candidate: Candidate, numbers: list[int] | None, *, with_path: bool = True) -> str:
        symbol = candidate.symbol
        lines = self._graph.lines(symbol.file_id) if numbers or candidate.pinned_lines else []
        sent = self._sent.in_file_of(symbol)
        if numbers:
            if (key := (symbol.key, tuple(numbers))) not in self._entries_with_source:
                self._entries_with_source[key] = markdown.format_with_source(candidate, numbers, lines, sent)
            return self._entries_with_source[key]
        why, unsent = candidate.why, sorted(candidate.pinned_lines - sent)
        if repeated := candidate.pinned_lines & sent:
            why += f" ({markdown.describe_lines(repeated, lines)}, already sent)"
        # A neighbour's signature says how to call it. A hit is there to be edited, and that takes its source.
        with_signature = not repeated and symbol.name_line not in sent and candidate.section != HITS_SECTION
        return markdown.format_symbol_bullet(
            symbol, why, unsent, lines, with_signature=with_signature, with_path=with_path
        )

"""Keep count of what a packet holds and of the bytes that it takes, as entities and notes are placed in it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from synapses_graph.context.draft import (
    HITS_SECTION,
    Candidate,
    PacketDraft,
    PacketNote,
)
from synapses_graph.context.render import markdown
from synapses_graph.context.render.source_options import SourceOptions
from synapses_graph.context.reply import utf8_size
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol

_MIN_EXCERPT_BYTES = 120
# With a power above 1, a likely hit is shown whole before several unlikely ones. It was chosen on replayed commits.
_PRIORITY_POWER = 1.25


class Placement:
    def __init__(self, graph: Graph, draft: PacketDraft, options: SourceOptions, room: int) -> None:
        self.shown_lines: dict[int, list[int] | None] = {}  # The value is None for a symbol that is only listed.
        self.notes: list[PacketNote] = []
        self.listed_by_note: set[int] = set()  # These symbols need no bullet of their own.
        self.has_leading_notes = False  # The section of the first note comes before the source.
        self.import_lines: dict[Symbol, list[int]] = {}  # Each key is a file.
        self.spent = 0
        self._graph = graph
        self._draft = draft
        self._options = options
        self._max_bytes = self._byte_limit = room
        self._entity_bytes: dict[int, int] = {}
        self._used_headings: set[str] = set()
        self._guidance_bytes = int(room * draft.guidance_share)

    @contextmanager
    def _spend_at_most(self, allowance: int) -> Iterator[None]:
        self._byte_limit = min(self.spent + allowance, self._max_bytes)
        yield
        self._byte_limit = self._max_bytes

    def _try_spend_bytes(self, cost: int, heading: str) -> bool:
        cost += 0 if heading in self._used_headings else utf8_size(heading)
        if self.spent + cost > self._byte_limit:
            return False
        self.spent += cost
        self._used_headings.add(heading)
        return True

    def count_shown_lines(self, candidate: Candidate) -> int:
        return len(self.shown_lines.get(candidate.symbol.key) or ())

    def printed_lines(self, candidate: Candidate) -> list[int]:
        """A symbol that a note lists has no bullet, and so none of its pinned lines are printed."""
        key = candidate.symbol.key
        return self.shown_lines[key] or ([] if key in self.listed_by_note else sorted(candidate.pinned_lines))

    def format_entity(self, candidate: Candidate, numbers: list[int] | None) -> str:
        is_under_file = self.heading_of(candidate, numbers) == markdown.file_heading(candidate.symbol.path)
        return self._options.format(candidate, numbers, with_path=not is_under_file)

    def heading_of(self, candidate: Candidate, numbers: list[int] | None) -> str:
        """A hit without source stands under its file's heading if there is one, which saves repeating the path."""
        heading = markdown.file_heading(candidate.symbol.path)
        is_under_file = numbers or (candidate.section == HITS_SECTION and heading in self._used_headings)
        return heading if is_under_file else markdown.section_heading(candidate.section)

    def _try_place(self, candidate: Candidate, numbers: list[int] | None) -> bool:
        is_whole = numbers and len(numbers) == candidate.symbol.line_count
        with_source = (key for key, lines in self.shown_lines.items() if lines)
        if is_whole and self._options.nested_in(candidate.symbol, with_source):
            return False
        key, cost = candidate.symbol.key, utf8_size(self.format_entity(candidate, numbers))
        heading = self.heading_of(candidate, numbers)
        is_first_source_in_file = bool(numbers) and heading not in self._used_headings
        if not self._try_spend_bytes(cost - self._entity_bytes.get(key, 0), heading):
            return False
        self.shown_lines[key], self._entity_bytes[key] = numbers or None, cost
        if is_first_source_in_file:
            self._recount_listed_hits(candidate.symbol.path)
        return True

    def _recount_listed_hits(self, path: str) -> None:
        for hit in self._draft.in_sections(HITS_SECTION):
            if hit.symbol.path == path and (key := hit.symbol.key) in self._entity_bytes and not self.shown_lines[key]:
                size = utf8_size(self.format_entity(hit, None))
                self.spent += size - self._entity_bytes[key]
                self._entity_bytes[key] = size

    def _list_without_source(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if candidate.symbol.key not in self.shown_lines and not self._try_place(candidate, None):
                return

    def unplaced_notes(self) -> list[PacketNote]:
        belonging = (n for n in self._draft.notes if not n.about_keys or not n.about_keys.isdisjoint(self.shown_lines))
        placed = set(map(id, self.notes))
        return [note for note in belonging if id(note) not in placed]

    def _add_notes(self, limit: int | None = None, *, is_guidance: bool = False) -> None:
        self._place_notes([note for note in self.unplaced_notes() if note.is_guidance == is_guidance][:limit])

    def _place_notes(self, notes: Iterable[PacketNote]) -> None:
        for note in notes:
            if self._try_spend_bytes(utf8_size(markdown.note_entry(note)), markdown.section_heading(note.section)):
                self.notes.append(note)

    def _add_guidance(self) -> None:
        before = self.spent
        with self._spend_at_most(self._guidance_bytes):
            self._add_notes(is_guidance=True)
        self._guidance_bytes -= self.spent - before

    def _is_already_shown(self, candidate: Candidate) -> bool:
        symbol = candidate.symbol
        others = ((self._graph.symbol(k), lines) for k, lines in self.shown_lines.items() if lines and k != symbol.key)
        return any(other.path == symbol.path and set(lines).issuperset(symbol.line_numbers) for other, lines in others)

    def _show_within(self, candidate: Candidate, allowance: int) -> None:
        whole = self._options.whole_lines(candidate)
        if whole and utf8_size(self.format_entity(candidate, whole)) <= allowance and self._try_place(candidate, whole):
            return
        while allowance >= _MIN_EXCERPT_BYTES:
            numbers = self._options.excerpt_lines(candidate, allowance - _MIN_EXCERPT_BYTES)
            if len(numbers) <= self.count_shown_lines(candidate) or self._try_place(candidate, numbers):
                return
            allowance = allowance * 4 // 5

    def _show_by_value(self, candidates: list[Candidate]) -> None:
        options = [
            (-(candidate.snippet_priority**_PRIORITY_POWER) * step.value_per_byte, rank, candidate, step.numbers)
            for rank, candidate in enumerate(candidates)
            if candidate.snippet_priority
            for step in self._options.steps(candidate)
        ]
        for _, _, candidate, numbers in sorted(options, key=lambda option: option[:2]):
            if len(numbers) > self.count_shown_lines(candidate) and not self._is_already_shown(candidate):
                self._try_place(candidate, numbers)

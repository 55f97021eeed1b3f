"""Decide what of a draft is shown, and how fully, within a number of bytes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from synapses_graph.context.draft import CHANGED, HITS, RELATED, Candidate, Draft, Note
from synapses_graph.context.render import markdown
from synapses_graph.context.render.excerpts import excerpt
from synapses_graph.context.reply import size_of
from synapses_graph.index.graph import Graph
from synapses_graph.model import CONTAINER_KINDS, Symbol

# Shares of the budget.
SUBJECT_SHARE = 0.6
_BEST_HIT = 0.3
_LISTED_HITS = 0.25
# A function longer than this is first shown as an excerpt of the second size.
_LONG_BYTES = 1700
_EXCERPT_BYTES = 1300
_OUTLINE_BYTES = 800
_MIN_EXCERPT_BYTES = 120
# What an excerpt is worth next to the whole, which an agent can edit from.
_EXCERPT_WORTH = 0.7
# Source that is worth less than this waits until the neighbours are listed.
_WORTH_A_LIST = 0.03


class Selection:
    def __init__(self, graph: Graph, draft: Draft, room: int) -> None:
        self.entities: dict[int, list[int] | None] = {}  # The lines of source shown, or None if only listed.
        self.notes: list[Note] = []
        self.spent = 0
        self._graph = graph
        self._draft = draft
        self._room = self._limit = room
        self._costs: dict[int, int] = {}
        self._hits_with_source = {key for key, c in draft.candidates.items() if c.source_worth and c.section == HITS}
        self._headings: set[str] = set()
        self._guidance_room = int(room * draft.guidance_share)

    def choose(self) -> None:
        candidates = list(self._draft.candidates.values())
        hits = [candidate for candidate in candidates if candidate.section in (HITS, CHANGED)]
        leading = [c for c in hits if c.is_subject and c.source_worth] or [c for c in hits[:1] if c.source_worth]
        share = SUBJECT_SHARE if any(candidate.is_subject for candidate in leading) else _BEST_HIT
        for done, candidate in enumerate(leading):
            self._show_within(candidate, (int(self._room * share) - self.spent) // (len(leading) - done))
        self._list([hit for hit in hits if hit.is_safe] + hits[:1])
        with self._at_most(_LISTED_HITS):
            self._list(hits)
        self._add_guidance()
        asked_for = _in_turns([candidate for candidate in candidates if candidate.sections - {HITS, RELATED}])
        with self._at_most(self._draft.section_share):
            self._add_notes(limit=2)
            self._list(asked_for)
            self._add_notes()
        self._add_guidance()
        self._show_by_worth([candidate for candidate in candidates if candidate.source_worth >= _WORTH_A_LIST])
        self._list(hits + asked_for + candidates)
        self._show_by_worth([candidate for candidate in candidates if candidate.source_worth < _WORTH_A_LIST])
        self._add_guidance()
        self._add_notes()
        for candidate in leading:
            if candidate.is_subject:
                self._show_within(candidate, self._room - self.spent + self._costs.get(candidate.symbol.key, 0))

    @contextmanager
    def _at_most(self, share: float) -> Iterator[None]:
        self._limit = min(self.spent + int(self._room * share), self._room)
        yield
        self._limit = self._room

    def _spend(self, cost: int, heading: str) -> bool:
        cost += 0 if heading in self._headings else size_of(heading)
        if self.spent + cost > self._limit:
            return False
        self.spent += cost
        self._headings.add(heading)
        return True

    def text_of(self, candidate: Candidate, numbers: list[int] | None) -> str:
        symbol = candidate.symbol
        lines = self._graph.lines(symbol.file_id) if numbers or candidate.marked_lines else []
        if numbers:
            return markdown.shown(candidate, numbers, lines)
        return markdown.listed(symbol, candidate.why, sorted(candidate.marked_lines), lines)

    def _place(self, candidate: Candidate, numbers: list[int] | None) -> bool:
        is_whole = numbers and len(numbers) == candidate.symbol.line_count
        if is_whole and self._nested_in(candidate.symbol, (key for key, lines in self.entities.items() if lines)):
            return False
        key, cost = candidate.symbol.key, size_of(self.text_of(candidate, numbers))
        heading = markdown.file_heading(candidate.symbol.path) if numbers else markdown.heading(candidate.section)
        if not self._spend(cost - self._costs.get(key, 0), heading):
            return False
        self.entities[key], self._costs[key] = numbers or None, cost
        return True

    def _nested_in(self, symbol: Symbol, keys: Iterable[int], *, with_members: bool = False) -> list[Symbol]:
        """Keep the functions nested in a function at any depth, or `with_members` also those in a class or file."""
        others = self._graph.symbols(keys) if with_members or symbol.kind not in CONTAINER_KINDS else []
        return [
            inner
            for inner in others
            if inner.parent == symbol.key
            or (inner.outer == symbol.outer and symbol.key < inner.key and inner.end_line <= symbol.end_line)
        ]

    def _list(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if candidate.symbol.key not in self.entities and not self._place(candidate, None):
                return

    def waiting_notes(self) -> list[Note]:
        """Return the notes that belong in the packet and are not in it."""
        belonging = (note for note in self._draft.notes if not note.about or not note.about.isdisjoint(self.entities))
        placed = set(map(id, self.notes))
        return [note for note in belonging if id(note) not in placed]

    def _add_notes(self, limit: int | None = None) -> None:
        for note in [note for note in self.waiting_notes() if not note.is_guidance][:limit]:
            self._add_note(note)

    def _add_guidance(self) -> None:
        before, self._limit = self.spent, min(self.spent + self._guidance_room, self._room)
        for note in self.waiting_notes():
            if note.is_guidance:
                self._add_note(note)
        self._guidance_room -= self.spent - before
        self._limit = self._room

    def _add_note(self, note: Note) -> None:
        if self._spend(size_of(markdown.note(note)), markdown.heading(note.section)):
            self.notes.append(note)

    def _whole(self, candidate: Candidate) -> list[int] | None:
        """Return all its lines, unless those would repeat another entity's."""
        symbol = candidate.symbol
        repeated = self._draft.seen if candidate.is_subject else self._draft.seen | self._hits_with_source
        return None if self._nested_in(symbol, repeated, with_members=True) else list(symbol.line_numbers)

    def _is_covered(self, candidate: Candidate) -> bool:
        symbol = candidate.symbol
        others = ((self._graph.symbol(k), lines) for k, lines in self.entities.items() if lines and k != symbol.key)
        return any(other.path == symbol.path and set(lines).issuperset(symbol.line_numbers) for other, lines in others)

    def _excerpt(self, candidate: Candidate, allowance: int) -> list[int]:
        """A function nested in it has its own place if it is a hit, and none if it was seen."""
        inner = self._nested_in(candidate.symbol, self._hits_with_source | self._draft.seen)
        taken = {number for other in inner for number in other.line_numbers}
        return excerpt(self._graph, candidate, self._draft.term_weights, allowance, taken)

    def _show_within(self, candidate: Candidate, allowance: int) -> None:
        whole = self._whole(candidate)
        if whole and size_of(self.text_of(candidate, whole)) <= allowance and self._place(candidate, whole):
            return
        while allowance >= _MIN_EXCERPT_BYTES:
            numbers = self._excerpt(candidate, allowance - _MIN_EXCERPT_BYTES)
            if len(numbers) <= len(self.entities.get(candidate.symbol.key) or ()) or self._place(candidate, numbers):
                return
            allowance = allowance * 4 // 5

    def _show_by_worth(self, candidates: list[Candidate]) -> None:
        """Spend what is left on the source that is worth most for its size."""
        offers = [
            (-candidate.source_worth * gain / max(cost, 1), rank, candidate, numbers)
            for rank, candidate in enumerate(candidates)
            if candidate.source_worth
            for gain, cost, numbers in self._ways_to_show(candidate)
        ]
        for _, _, candidate, numbers in sorted(offers, key=lambda offer: offer[:2]):
            if len(numbers) > len(self.entities.get(candidate.symbol.key) or ()) and not self._is_covered(candidate):
                self._place(candidate, numbers)

    def _ways_to_show(self, candidate: Candidate) -> Iterator[tuple[float, int, list[int]]]:
        """Yield each step's gain, its cost and the lines that it ends with."""
        whole = self._whole(candidate)
        size = size_of(self.text_of(candidate, whole)) if whole else self._room
        if whole and size <= _LONG_BYTES:
            yield 1.0, max(size, _OUTLINE_BYTES // 2), whole
        elif candidate.symbol.kind in CONTAINER_KINDS:
            yield _EXCERPT_WORTH / 2, _OUTLINE_BYTES, self._excerpt(candidate, _OUTLINE_BYTES)
        else:
            yield _EXCERPT_WORTH, _EXCERPT_BYTES, self._excerpt(candidate, _EXCERPT_BYTES)
            if whole:
                yield 1 - _EXCERPT_WORTH, max(size - _EXCERPT_BYTES, _EXCERPT_BYTES // 2), whole


def _in_turns(candidates: list[Candidate]) -> list[Candidate]:
    """Interleave the sections, the best-scored getting most turns, so that a long one does not starve the rest."""
    position: dict[str, int] = {}

    def turn(candidate: Candidate) -> float:
        position[candidate.section] = position.get(candidate.section, 0) + 1
        return position[candidate.section] / max(candidate.score, 0.1) ** 3

    return sorted(candidates, key=turn)

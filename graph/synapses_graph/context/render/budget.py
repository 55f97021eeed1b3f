"""Decide which candidates and notes of a draft are shown, and how fully, within a number of bytes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from synapses_graph.context.draft import HITS_SECTION, RELATED_SECTION, Candidate, PacketDraft, PacketNote
from synapses_graph.context.render import markdown
from synapses_graph.context.render.excerpts import choose_excerpt_lines, is_outlined
from synapses_graph.context.reply import utf8_size
from synapses_graph.context.sent_lines import SentLines
from synapses_graph.index.graph import Graph
from synapses_graph.model import CONTAINER_KINDS, Symbol

# A share is a fraction of the budget.
SUBJECT_BUDGET_SHARE = 0.6
_SEVERAL_SUBJECTS_SHARE = 0.85
_BEST_HIT_BUDGET_SHARE = 0.3
_LISTED_HITS_SHARE = 0.25
_FLOW_SHARE, FLOW_STEP_SHARE = 0.92, 0.16
# A longer function is first shown as an excerpt.
_LONG_FUNCTION_BYTES = 1700
_EXCERPT_BYTES = 1300
_OUTLINE_BYTES = 800
_MIN_EXCERPT_BYTES = 120
# An excerpt is worth this fraction of the whole source, from which an agent can edit.
_EXCERPT_VALUE_RATIO = 0.7
# Source of less value than this waits until the neighbours are listed.
_MIN_FIRST_PASS_PRIORITY = 0.03


class BudgetSelection:
    def __init__(self, graph: Graph, draft: PacketDraft, sent: SentLines, room: int) -> None:
        self.shown_lines: dict[int, list[int] | None] = {}  # The value is None for a symbol that is only listed.
        self.notes: list[PacketNote] = []
        self.listed_by_note: set[int] = set()  # These symbols need no bullet of their own.
        self.has_leading_notes = False  # The section of the first note comes before the source.
        self.spent = 0
        self._graph = graph
        self._draft = draft
        self._sent = sent
        self._max_bytes = self._byte_limit = room
        self._entity_bytes: dict[int, int] = {}
        self._hits_with_source = {c.symbol.key for c in draft.in_sections(HITS_SECTION) if c.snippet_priority}
        self._used_headings: set[str] = set()
        self._guidance_bytes = int(room * draft.guidance_share)

    def fill_budget(self) -> None:
        if self._draft.flow_steps:
            self._show_flow()
        self._place_notes(note for note in self._draft.notes if note.section == self._draft.leading_section)
        self.has_leading_notes = bool(self.notes)
        candidates = list(self._draft.candidates.values())
        hits = self._draft.hits_and_changes()
        subjects = [c for c in hits if c.is_subject and c.snippet_priority]
        leading = subjects or [c for c in hits[:1] if c.snippet_priority]
        share = SUBJECT_BUDGET_SHARE if subjects else _BEST_HIT_BUDGET_SHARE
        if len(subjects) > 1:
            # What the short ones do not need of their equal shares goes to the long ones.
            share, leading = _SEVERAL_SUBJECTS_SHARE, sorted(subjects, key=self._whole_size)
        for done, candidate in enumerate(leading):
            self._show_within(candidate, (int(self._max_bytes * share) - self.spent) // (len(leading) - done))
        self._list_without_source([hit for hit in hits if hit.is_listed_first] + hits[:1])
        with self._spend_at_most(int(self._max_bytes * _LISTED_HITS_SHARE)):
            self._list_without_source(hits)
        self._add_guidance()
        asked_for = _interleave_sections([c for c in candidates if c.all_sections - {HITS_SECTION, RELATED_SECTION}])
        with self._spend_at_most(int(self._max_bytes * self._draft.section_share)):
            self._add_notes(limit=2)
            self._list_without_source(asked_for)
            self._add_notes()
        self._add_guidance()
        self._show_by_value([c for c in candidates if c.snippet_priority >= _MIN_FIRST_PASS_PRIORITY])
        self._list_without_source(hits + asked_for + candidates)
        self._show_by_value([c for c in candidates if c.snippet_priority < _MIN_FIRST_PASS_PRIORITY])
        self._add_guidance()
        self._add_notes()
        for candidate in subjects:
            own_bytes = self._entity_bytes.get(candidate.symbol.key, 0)
            self._show_within(candidate, self._max_bytes - self.spent + own_bytes)

    def _show_flow(self) -> None:
        """List the steps, and show the source of the main ones and then of the others, each in the flow's order."""
        steps = []
        for key, note in self._draft.flow_steps.items():
            if not self._try_spend_bytes(utf8_size(markdown.note_entry(note)), markdown.section_heading(note.section)):
                break
            self.notes.append(note)
            self.shown_lines[key] = None
            self.listed_by_note.add(key)
            steps.append(self._draft.candidates[key])
        with self._spend_at_most(int(self._max_bytes * (1 - _FLOW_SHARE))):
            self._add_notes()
        self._add_guidance()
        steps = sorted((step for step in steps if step.snippet_priority), key=lambda step: -step.snippet_priority)
        with self._spend_at_most(int(self._max_bytes * _FLOW_SHARE) - self.spent):
            for step in steps:
                allowance = min(max(int(self._max_bytes * FLOW_STEP_SHARE), _OUTLINE_BYTES), self._max_bytes)
                if self._byte_limit - self.spent >= _OUTLINE_BYTES // 2 and not self._is_already_shown(step):
                    self._show_within(step, min(allowance, self._byte_limit - self.spent))
            for step in steps:
                if self.count_shown_lines(step) and (whole := self._whole_line_numbers(step)):
                    self._try_place(step, whole)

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

    def format_entity(self, candidate: Candidate, numbers: list[int] | None) -> str:
        symbol = candidate.symbol
        lines = self._graph.lines(symbol.file_id) if numbers or candidate.pinned_lines else []
        sent = self._sent.in_file_of(symbol)
        if numbers:
            return markdown.format_with_source(candidate, numbers, lines, sent)
        why, unsent = candidate.why, sorted(candidate.pinned_lines - sent)
        if repeated := candidate.pinned_lines & sent:
            why += f" ({markdown.describe_lines(repeated, lines)}, already sent)"
        with_signature = not repeated and symbol.name_line not in sent
        return markdown.format_symbol_bullet(symbol, why, unsent, lines, with_signature=with_signature)

    def _try_place(self, candidate: Candidate, numbers: list[int] | None) -> bool:
        is_whole = numbers and len(numbers) == candidate.symbol.line_count
        if is_whole and self._nested_in(candidate.symbol, (key for key, lines in self.shown_lines.items() if lines)):
            return False
        path, key, cost = candidate.symbol.path, candidate.symbol.key, utf8_size(self.format_entity(candidate, numbers))
        heading = markdown.file_heading(path) if numbers else markdown.section_heading(candidate.section)
        if not self._try_spend_bytes(cost - self._entity_bytes.get(key, 0), heading):
            return False
        self.shown_lines[key], self._entity_bytes[key] = numbers or None, cost
        return True

    def _nested_in(self, symbol: Symbol, keys: Iterable[int], *, with_members: bool = False) -> list[Symbol]:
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

    def _whole_line_numbers(self, candidate: Candidate) -> list[int] | None:
        """Return all of a candidate's lines, or None if they would repeat another entity's."""
        symbol, seen = candidate.symbol, self._draft.already_seen_keys
        if candidate.requested_lines:
            return sorted(candidate.requested_lines)
        repeated = seen if candidate.is_subject else seen | self._hits_with_source
        return None if self._nested_in(symbol, repeated, with_members=True) else list(symbol.line_numbers)

    def _whole_size(self, candidate: Candidate) -> int:
        whole = self._whole_line_numbers(candidate)
        return utf8_size(self.format_entity(candidate, whole)) if whole else self._max_bytes

    def _is_already_shown(self, candidate: Candidate) -> bool:
        symbol = candidate.symbol
        others = ((self._graph.symbol(k), lines) for k, lines in self.shown_lines.items() if lines and k != symbol.key)
        return any(other.path == symbol.path and set(lines).issuperset(symbol.line_numbers) for other, lines in others)

    def _excerpt_lines(self, candidate: Candidate, allowance: int) -> list[int]:
        """Choose lines to show, without nested functions that are hits themselves or were already seen."""
        inner = self._nested_in(candidate.symbol, self._hits_with_source | self._draft.already_seen_keys)
        taken = {number for other in inner for number in other.line_numbers}
        sent = self._sent.in_file_of(candidate.symbol).intersection(candidate.symbol.line_numbers)
        chosen = choose_excerpt_lines(self._graph, candidate, self._draft.term_weights, allowance, taken | sent)
        return sorted(sent.union(chosen))

    def _show_within(self, candidate: Candidate, allowance: int) -> None:
        whole = self._whole_line_numbers(candidate)
        if whole and utf8_size(self.format_entity(candidate, whole)) <= allowance and self._try_place(candidate, whole):
            return
        while allowance >= _MIN_EXCERPT_BYTES:
            numbers = self._excerpt_lines(candidate, allowance - _MIN_EXCERPT_BYTES)
            if len(numbers) <= self.count_shown_lines(candidate) or self._try_place(candidate, numbers):
                return
            allowance = allowance * 4 // 5

    def _show_by_value(self, candidates: list[Candidate]) -> None:
        options = [
            (-candidate.snippet_priority * gain / max(cost, 1), rank, candidate, numbers)
            for rank, candidate in enumerate(candidates)
            if candidate.snippet_priority
            for gain, cost, numbers in self._source_options(candidate)
        ]
        for _, _, candidate, numbers in sorted(options, key=lambda option: option[:2]):
            if len(numbers) > self.count_shown_lines(candidate) and not self._is_already_shown(candidate):
                self._try_place(candidate, numbers)

    def _source_options(self, candidate: Candidate) -> Iterator[tuple[float, int, list[int]]]:
        """Yield each step towards showing the whole source: its value, its cost in bytes and the lines then shown."""
        whole, size = self._whole_line_numbers(candidate), self._whole_size(candidate)
        if whole and size <= _LONG_FUNCTION_BYTES:
            yield 1.0, max(size, _OUTLINE_BYTES // 2), whole
        elif is_outlined(candidate.symbol):
            yield _EXCERPT_VALUE_RATIO / 2, _OUTLINE_BYTES, self._excerpt_lines(candidate, _OUTLINE_BYTES)
        else:
            yield _EXCERPT_VALUE_RATIO, _EXCERPT_BYTES, self._excerpt_lines(candidate, _EXCERPT_BYTES)
            if whole:
                yield 1 - _EXCERPT_VALUE_RATIO, max(size - _EXCERPT_BYTES, _EXCERPT_BYTES // 2), whole


def _interleave_sections(candidates: list[Candidate]) -> list[Candidate]:
    """Interleave the sections, the best-scored getting most turns, so that a long one does not starve the rest."""
    position: dict[str, int] = {}

    def sort_key(candidate: Candidate) -> float:
        position[candidate.section] = position.get(candidate.section, 0) + 1
        return position[candidate.section] / max(candidate.score, 0.1) ** 3

    return sorted(candidates, key=sort_key)

"""Decide in what order the candidates and notes of a draft get their bytes, and how many."""

from msgspec.structs import replace

from synapses_graph.context.draft import (
    HITS_SECTION,
    MIN_LEADING_SCORE,
    RELATED_SECTION,
    Candidate,
)
from synapses_graph.context.render import markdown
from synapses_graph.context.render.excerpts import is_outlined
from synapses_graph.context.render.import_block import import_block
from synapses_graph.context.render.placement import Placement
from synapses_graph.context.render.source_options import OUTLINE_BYTES
from synapses_graph.context.reply import utf8_size
from synapses_graph.model import symbol_key

# A share is a fraction of the budget.
SUBJECT_BUDGET_SHARE = 0.6
_SEVERAL_SUBJECTS_SHARE = 0.92
_BEST_HIT_BUDGET_SHARE = 0.2
_LISTED_HITS_SHARE = 0.25
_FLOW_SHARE, FLOW_STEP_SHARE = 0.92, 0.16
_OUTLINE_BESIDE_HITS_SHARE = 0.12  # If a class is too long to show, the hits inside it are worth more than its outline.
_LONGEST_EXCERPT_SHARE = 0.35
_UNLIKELY_HITS_SHARE = 0.8  # The source of unlikely hits fills a packet only so far.
_RELATED_BEFORE_SOURCE, _CALLERS_BEFORE_SOURCE = 4, 2
_MAX_FILES_WITH_IMPORTS, _MAX_IMPORT_BYTES = 2, 1200
_MIN_PRIORITY_TO_BORROW, _MIN_LIKELY_PRIORITY = 0.06, 0.01


class BudgetSelection(Placement):
    def fill_budget(self, lendable: int) -> None:
        """The source of likely hits may overrun the room by `lendable` bytes, and nothing else may."""
        if self._draft.flow_steps:
            self._show_flow()
        self._place_notes(note for note in self._draft.notes if note.section == self._draft.leading_section)
        self.has_leading_notes = bool(self.notes)
        candidates = list(self._draft.candidates.values())
        hits = self._draft.hits_and_changes()
        subjects = [c for c in hits if c.is_subject and c.snippet_priority]
        if subjects:
            self._show_subjects(subjects)
        elif hits and hits[0].snippet_priority:
            self._show_within(hits[0], int(self._max_bytes * _BEST_HIT_BUDGET_SHARE) - self.spent)
        self._list_without_source([hit for hit in hits if hit.is_listed_first] + hits[:1])
        with self._spend_at_most(int(self._max_bytes * _LISTED_HITS_SHARE)):
            self._list_without_source(hits)
        self._add_guidance()
        asked_for = _interleave_sections([c for c in candidates if c.all_sections - {HITS_SECTION, RELATED_SECTION}])
        with self._spend_at_most(int(self._max_bytes * self._draft.section_share)):
            self._add_notes(limit=2)
            self._list_without_source(asked_for)
            self._add_notes()
            related = self._draft.in_sections(RELATED_SECTION)
            callers = [c for c in related if c.pinned_lines][:_CALLERS_BEFORE_SOURCE]
            self._list_without_source(related[:_RELATED_BEFORE_SOURCE] + callers)
        self._add_guidance()
        self._byte_limit += lendable
        self._show_by_value([c for c in candidates if c.snippet_priority >= _MIN_PRIORITY_TO_BORROW])
        self._byte_limit = self._max_bytes
        self._show_by_value(
            [c for c in candidates if _MIN_LIKELY_PRIORITY <= c.snippet_priority < _MIN_PRIORITY_TO_BORROW]
        )
        self._list_without_source(hits + asked_for)
        self._add_imports(hits)
        self._lengthen_excerpts(hits)
        self._show_unlikely_hits()
        self._list_without_source(candidates)
        self._add_guidance()
        self._add_notes()
        self._show_unlikely_hits()
        for candidate in subjects:
            if not self._is_already_shown(candidate):
                self._show_within(
                    candidate, self._max_bytes - self.spent + self._entity_bytes.get(candidate.symbol.key, 0)
                )

    def _show_subjects(self, subjects: list[Candidate]) -> None:
        """Give each an equal share. What the short ones do not need goes to the long ones."""
        total = int(self._max_bytes * (SUBJECT_BUDGET_SHARE if len(subjects) == 1 else _SEVERAL_SUBJECTS_SHARE))

        def order(subject: Candidate) -> tuple[bool, int]:
            # A short class goes before its own members, which it then shows too.
            size = self._options.whole_size(subject)
            return not (size <= total // len(subjects) and self._options.has_hits_inside(subject)), size

        for done, subject in enumerate(sorted(subjects, key=order)):
            allowance = (total - self.spent) // (len(subjects) - done)
            is_too_long = is_outlined(subject.symbol) and self._options.whole_size(subject) > allowance
            if is_too_long and self._options.has_hits_inside(subject):
                allowance = min(allowance, int(self._max_bytes * _OUTLINE_BESIDE_HITS_SHARE))
            if not self._is_already_shown(subject):
                self._show_within(subject, allowance)

    def _add_imports(self, hits: list[Candidate]) -> None:
        """Show the imports of the files that are likeliest to be edited, each block whole or not at all."""
        shown = (hit for hit in hits if self.count_shown_lines(hit) and not hit.requested_lines)
        leading = [hit.symbol for hit in shown if hit.score >= MIN_LEADING_SCORE]
        outer_keys = {c.symbol.key for c in self._draft.candidates.values() if c.snippet_priority}
        for key in list(dict.fromkeys(symbol_key(symbol.file_id) for symbol in leading))[:_MAX_FILES_WITH_IMPORTS]:
            file = self._graph.symbol(key)
            numbers = [] if key in outer_keys else self._options.unsent(file, import_block(self._graph, file))
            size = utf8_size(markdown.format_imports(numbers, self._graph.lines(file.file_id)))
            if numbers and size <= _MAX_IMPORT_BYTES and self._try_spend_bytes(size, markdown.file_heading(file.path)):
                self.import_lines[file] = numbers

    def _lengthen_excerpts(self, hits: list[Candidate]) -> None:
        """More of a likely function is worth more than the start of an unlikely one."""
        for hit in hits:
            if (
                hit.snippet_priority >= MIN_LEADING_SCORE
                and self.count_shown_lines(hit)
                and not is_outlined(hit.symbol)
            ):
                free = self._max_bytes - self.spent + self._entity_bytes[hit.symbol.key]
                self._show_within(hit, min(free, int(self._max_bytes * _LONGEST_EXCERPT_SHARE)))

    def _show_unlikely_hits(self) -> None:
        """If room is to spare, show what is only listed so far and has some chance of being the answer."""
        # A caller or a test stays in its section's list, where its call lines say more than its source would.
        unsectioned = {c.symbol.key for c in self._draft.in_sections(HITS_SECTION, RELATED_SECTION)}
        listed = (self.shown_lines.keys() & unsectioned) - self._draft.already_seen_keys
        hits = (
            (self._draft.candidates[h.symbol.key], h.odds) for h in self._draft.further_hits if h.symbol.key in listed
        )
        unlikely = [replace(c, snippet_priority=odds) for c, odds in hits if not c.snippet_priority]
        unlikely += [c for c in self._draft.candidates.values() if c.snippet_priority < _MIN_LIKELY_PRIORITY]
        with self._spend_at_most(int(self._max_bytes * _UNLIKELY_HITS_SHARE) - self.spent):
            self._show_by_value(unlikely)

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
                allowance = min(max(int(self._max_bytes * FLOW_STEP_SHARE), OUTLINE_BYTES), self._max_bytes)
                if self._byte_limit - self.spent >= OUTLINE_BYTES // 2 and not self._is_already_shown(step):
                    self._show_within(step, min(allowance, self._byte_limit - self.spent))
            for step in steps:
                if self.count_shown_lines(step) and (whole := self._options.whole_lines(step)):
                    self._try_place(step, whole)


def _interleave_sections(candidates: list[Candidate]) -> list[Candidate]:
    """Interleave the sections, the best-scored getting most turns, so that a long one does not starve the rest."""
    position: dict[str, int] = {}

    def sort_key(candidate: Candidate) -> float:
        position[candidate.section] = position.get(candidate.section, 0) + 1
        return position[candidate.section] / max(candidate.score, 0.1) ** 3

    return sorted(candidates, key=sort_key)

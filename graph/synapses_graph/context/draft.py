"""A packet before the budget: every candidate and note, for anyone to reorder or add to."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Final

from msgspec import Struct, field

from synapses_graph.index.unread import Unread
from synapses_graph.model import Edge, Json, Symbol
from synapses_graph.sources.selection import PathTest

HITS: Final = "hits"
RELATED: Final = "related"
CHANGED: Final = "changed"
# Scores are relative to the best hit's 1. An agent may edit a relevant hit, and will probably edit a leading one.
MIN_RELEVANT_SCORE: Final = 0.02
MIN_LEADING_SCORE: Final = 0.2


class Candidate(Struct):
    symbol: Symbol
    score: float
    why: str
    section: str
    # What showing its source is worth, next to the best hit's 1. At 0 it is only listed.
    source_worth: float = 0.0
    # The lines that tie it to the others, such as its calls. They are shown even if its source is not.
    marked_lines: set[int] = set()
    telling_lines: set[int] = set()  # Preferred when its source has to be cut.
    is_subject: bool = False  # The request names it, and is about it.
    is_named: bool = False  # The task at least mentions it, or has it in a stack trace.
    is_safe: bool = False  # It gets its room before the other hits, wherever it stands among them.
    sections: set[str] = set()  # All that asked for it. It is shown under the first, `section`.


class Note(Struct, frozen=True):
    """Text about some entities. It is budgeted and placed under its section, whatever it is."""

    section: str  # The JSON field; with spaces for underscores, the heading.
    text: str
    about: frozenset[int]  # It is left out unless one of these symbols is in the packet, if it names any.
    data: Json
    is_guidance: bool = False  # Such notes have a share of the budget to themselves, and never take more.


class Draft(Struct):
    title: str
    section_share: float
    candidates: dict[int, Candidate] = {}  # By key, most relevant first.
    spare_hits: list[Candidate] = []  # The next best, for a model to look through.
    focus: list[Symbol] = []  # What the sections are about.
    notes: list[Note] = []
    guidance_share: float = 0.0
    remarks: list[str] = []  # Said under the title.
    unread: list[Unread] = []  # The files that could change the answer and were not read.
    term_weights: Mapping[str, float] = {}  # Decides which parts of a long function are shown.
    # All that each section found for each symbol of the focus, candidates or not.
    found: dict[tuple[str, Symbol], set[int]] = {}
    out_of_scope: set[int] = set()
    seen: set[int] = set()  # The asker already has their source.
    # Found but not made candidates, as no budget of this size could hold them.
    overflow: Counter[str] = field(default_factory=Counter)
    guessed_edges: list[Edge] = []  # `possible` ones, which `Graph.edges_from` leaves out.
    in_scope: PathTest | None = None

    def add(self, symbol: Symbol, score: float, why: str, section: str, lines: Iterable[int] = ()) -> Candidate:
        """Add a candidate. One that is there already keeps its place, and gains the reason and the lines."""
        candidate = self.candidates.get(symbol.key)
        if candidate is None:
            candidate = self.candidates[symbol.key] = Candidate(symbol, round(score, 4), why, section)
        elif why not in candidate.why and candidate.why.count(";") < 2:
            candidate.why += f"; {why}"
        candidate.marked_lines.update(lines)
        candidate.sections.add(section)
        return candidate

    def sort(self) -> None:
        self.candidates = dict(sorted(self.candidates.items(), key=lambda pair: -pair[1].score))

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def allows(self, symbol: Symbol) -> bool:
        return self.in_scope is None or self.in_scope(symbol.path)

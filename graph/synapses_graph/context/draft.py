"""A draft is a packet before the budget is applied. It has every candidate and note, and can still be changed."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Final

from msgspec import Struct, field

from synapses_graph.index.unread import UnreadFile
from synapses_graph.model import Edge, Json, Symbol
from synapses_graph.sources.selection import PathPredicate

if TYPE_CHECKING:
    from synapses_graph.search.occurrences import Occurrences

HITS_SECTION: Final = "hits"
RELATED_SECTION: Final = "related"
CHANGED_SECTION: Final = "changed"
# Scores are relative to the best hit's 1. An agent may edit a relevant hit, and will probably edit a leading one.
MIN_RELEVANT_SCORE: Final = 0.02
MIN_LEADING_SCORE: Final = 0.2


class Candidate(Struct):
    symbol: Symbol
    score: float
    why: str
    section: str
    # The value of showing its source, where the best hit's is 1. At 0 the candidate is only listed.
    snippet_priority: float = 0.0
    # These lines, such as its calls, link it to other candidates. They are shown even if its source is not.
    pinned_lines: set[int] = set()
    preferred_lines: set[int] = set()  # These lines are kept first when the source has to be cut.
    requested_lines: set[int] = set()  # If there are any, the caller asked for only these lines of it.
    is_subject: bool = False  # The request names this symbol and is about it.
    is_named: bool = False  # The task mentions this symbol, if only in a stack trace.
    is_listed_first: bool = False  # It is listed before the other hits use up the budget, whatever its rank.
    all_sections: set[str] = set()  # Several sections may add a candidate. It is shown under the first, `section`.

    @property
    def wanted_lines(self) -> list[int]:
        return sorted(self.requested_lines or self.symbol.line_numbers)


class FurtherHit(Struct, frozen=True):
    symbol: Symbol
    odds: float


class PacketNote(Struct, frozen=True):
    """Text about some entities. The packet budgets it and places it under its section, whatever it says."""

    section: str  # This is the JSON field, and also the heading, with spaces for underscores.
    text: str
    about_keys: frozenset[int]  # A note about some symbols is shown only if one of them is.
    data: Json
    is_guidance: bool = False  # Guidance notes have their own share of the budget, and never take more.
    quoted_lines: Sequence[tuple[Symbol, int]] = ()  # The text quotes these lines, each in the file of its symbol.


class PacketDraft(Struct):
    title: str
    section_share: float
    candidates: dict[int, Candidate] = {}  # The keys are those of the symbols, most relevant first.
    spare_hits: list[Candidate] = []  # These are the next best hits, for a model to look through.
    further_hits: list[FurtherHit] = []  # Those of these that the packet does not list are named under `more`.
    occurrences: list["Occurrences"] = []  # Those of these lines that the packet does not print are listed.
    focus: list[Symbol] = []  # The sections are about these symbols.
    notes: list[PacketNote] = []
    # The flow that the task asks about, in order: each step's key, and the note that lists it in place of a bullet.
    flow_steps: dict[int, PacketNote] = {}
    leading_section: str = ""  # The notes of this section are the answer, so they get their room and are shown first.
    guidance_share: float = 0.0
    remarks: list[str] = []
    unread: list[UnreadFile] = []  # These files could change the answer and were not read.
    term_weights: Mapping[str, float] = {}  # The weights decide which parts of a long function are shown.
    # The keys that each section found for each focus symbol, whether or not they became candidates.
    neighbours_found: dict[tuple[str, Symbol], set[int]] = {}
    out_of_scope_keys: set[int] = set()
    already_seen_keys: set[int] = set()  # The caller already has the source of these symbols.
    handles: Sequence[str] = ()  # The caller already has the lines of the replies with these handles.
    # How many symbols each section found and dropped, because the budget could never hold them.
    overflow_counts: Counter[str] = field(default_factory=Counter)
    possible_edges: list[Edge] = []  # `Graph.edges_from` does not return these edges.
    in_scope: PathPredicate | None = None

    @property
    def leads_with_notes(self) -> bool:
        return bool(self.flow_steps or self.leading_section)

    def add(self, symbol: Symbol, score: float, why: str, section: str, lines: Iterable[int] = ()) -> Candidate:
        """Add a candidate. One that is already in the draft keeps its place, and gains the reason and the lines."""
        candidate = self.candidates.get(symbol.key)
        if candidate is None:
            candidate = self.candidates[symbol.key] = Candidate(symbol, round(score, 4), why, section)
        elif why not in candidate.why and candidate.why.count(";") < 2:
            candidate.why += f"; {why}"
        candidate.pinned_lines.update(lines)
        candidate.all_sections.add(section)
        return candidate

    def add_subjects(self, symbols: Iterable[Symbol], why: str) -> None:
        """Add symbols to the focus. One outside the scope is not shown, but its neighbours inside the scope are."""
        for symbol in symbols:
            if symbol not in self.focus:
                self.focus.append(symbol)
            if self.is_in_scope(symbol):
                candidate = self.add(symbol, 1.0, why, HITS_SECTION)
                candidate.is_subject, candidate.is_named, candidate.snippet_priority = True, True, 1.0
                candidate.requested_lines.clear()

    def in_sections(self, *sections: str) -> list[Candidate]:
        return [candidate for candidate in self.candidates.values() if candidate.section in sections]

    def hits_and_changes(self) -> list[Candidate]:
        return self.in_sections(HITS_SECTION, CHANGED_SECTION)

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def is_in_scope(self, symbol: Symbol) -> bool:
        return self.in_scope is None or self.in_scope(symbol.path)

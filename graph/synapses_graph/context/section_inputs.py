"""What each section of a packet is built from, and how it adds its neighbours to the draft."""

from itertools import chain, zip_longest
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.intents import Intent
from synapses_graph.context.neighbours import Neighbour, NeighbourFinder
from synapses_graph.context.reply import count_noun
from synapses_graph.index.graph import Graph
from synapses_graph.model import Confidence, EdgeKind, Symbol

_MAX_LINES_PER_CALLER = 3

NeighboursByFocus = dict[Symbol, list[Neighbour]]  # Each focus symbol's neighbours are best first.


class SectionInputs(Struct, frozen=True):
    graph: Graph
    neighbours: NeighbourFinder
    intent: Intent
    draft: PacketDraft
    max_entities: int  # The most entities that one section could fit in the budget.
    root: Path

    def add_section(self, section: str, score: float, groups: NeighboursByFocus, limit: int | None = None) -> None:
        """Add neighbours to a section, taking turns between the focus symbols so that each gets some."""
        for symbol, group in groups.items():
            in_scope = self.draft.neighbours_found.setdefault((section, symbol), set())
            for other in (neighbour.symbol for neighbour in group):
                (in_scope if self.draft.is_in_scope(other) else self.draft.out_of_scope_keys).add(other.key)
        limit = limit or self.max_entities
        taken: set[int] = set()
        for neighbour in filter(None, chain.from_iterable(zip_longest(*groups.values()))):
            if self.draft.is_in_scope(neighbour.symbol) and (neighbour.symbol.key in taken or len(taken) < limit):
                taken.add(neighbour.symbol.key)
                more = len(neighbour.use_lines) - _MAX_LINES_PER_CALLER
                why = neighbour.why + (f" (and on {count_noun(more, 'more line')})" if more > 0 else "")
                self.draft.add(neighbour.symbol, score, why, section, neighbour.use_lines[:_MAX_LINES_PER_CALLER])
                if neighbour.confidence is Confidence.POSSIBLE:
                    self.draft.possible_edges.append(neighbour.inward_edge)

    @property
    def followed_use_kinds(self) -> list[EdgeKind]:
        return [kind for kind in EdgeKind if kind.properties.section == "callers" and self.intent.inward[kind]]

    @property
    def sample_size(self) -> int:
        """Return how many to list where a sample will do. A larger budget gets more."""
        return max(self.max_entities // 25, 3)

    def users(self, symbol: Symbol) -> list[Neighbour]:
        return self.neighbours.users(symbol, self.followed_use_kinds)

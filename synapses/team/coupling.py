"""Find the proven edges that join two claim targets, in this worktree's graph."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from synapses.state.records import Claim, ClaimTarget
from synapses.team.targets import overlaps, symbol_target, target_covers
from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS, Edge, EdgeKind, Symbol, file_key_range

_COUPLING_RANKS = {kind: rank for kind in EdgeKind if (rank := kind.properties.coupling_rank) is not None}

SymbolKeyRangesByFile = dict[int, list[tuple[int, int]]]


class CouplingEdge(NamedTuple):
    source: Symbol
    target: Symbol
    edge: Edge
    edge_count: int  # This many edges join the two targets in all.
    place: str  # It cites the edge's line.


class ClaimCoupling(NamedTuple):
    own_target: ClaimTarget
    claim: Claim
    strongest_edge: CouplingEdge


class CouplingFinder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._symbol_key_ranges = cache(self._find_symbol_key_ranges)
        self._edge_cache: dict[ClaimTarget, dict[int, list[tuple[int, Edge]]]] = {}

    def couplings(self, targets: Iterable[ClaimTarget], claims: Iterable[Claim]) -> list[ClaimCoupling]:
        pairs = [(own, claim) for claim in claims for own in targets if not overlaps(own, claim.target)]
        return [ClaimCoupling(own, claim, link) for own, claim in pairs if (link := self.between(own, claim.target))]

    def between(self, one: ClaimTarget, other: ClaimTarget) -> CouplingEdge | None:
        edges = self.edges_between(one, other)
        if not edges:
            return None
        best = min((_COUPLING_RANKS[edge.kind], edge.confidence) for edge in edges)
        strongest = (edge for edge in edges if (_COUPLING_RANKS[edge.kind], edge.confidence) == best)
        links = (self._link(edge, len(edges)) for edge in strongest)
        return min(links, key=lambda link: (link.source.is_test, link.source.id, link.edge.line, link.target.id))

    def _link(self, edge: Edge, count: int) -> CouplingEdge:
        source, target = self._graph.symbol(edge.source), self._graph.symbol(edge.target)
        place = self._graph.cell_line(source.path, edge.line) or f"line {edge.line}"
        return CouplingEdge(source, target, edge, count, str(place))

    def edges_between(self, one: ClaimTarget, other: ClaimTarget) -> list[Edge]:
        """Search from the smaller target, so that a claim on a large folder does not slow down the others."""
        small, large = sorted((one, other), key=lambda t: (len(self._symbol_key_ranges(t)), t not in self._edge_cache))
        if not self._symbol_key_ranges(small):
            return []
        by_file, ranges = self._edges_by_far_file(small), self._symbol_key_ranges(large)
        return [
            edge
            for file in by_file.keys() & ranges.keys()
            for far, edge in by_file[file]
            if edge.kind in _COUPLING_RANKS and any(first <= far <= last for first, last in ranges[file])
        ]

    def _edges_by_far_file(self, target: ClaimTarget) -> dict[int, list[tuple[int, Edge]]]:
        """Return each edge that touches a target, with the key of its far end, grouped by the far end's file."""
        if target not in self._edge_cache:
            by_file = self._edge_cache[target] = defaultdict(list)
            for first, last in (keys for ranges in self._symbol_key_ranges(target).values() for keys in ranges):
                ends = [(edge.target, edge) for edge in self._graph.edges_from(first, last)]
                for far, edge in ends + [(edge.source, edge) for edge in self._graph.edges_to_range(first, last)]:
                    by_file[far >> ORDINAL_BITS].append((far, edge))
        return self._edge_cache[target]

    def _find_symbol_key_ranges(self, target: ClaimTarget) -> SymbolKeyRangesByFile:
        if target.kind in ("folder", "glob"):
            return {
                file: [file_key_range(file)] for file, whole in self._all_file_targets if target_covers(target, whole)
            }
        file = self._graph.file(target.path) if target.kind != "task" else None
        if file is None or target.kind == "file":
            return {file.file_id: [file_key_range(file.file_id)]} if file else {}
        symbols = self._graph.symbols_of_file(file.file_id, with_joined=True)
        inside = [s.key for s in symbols if target_covers(target, symbol_target(s))]
        return {file.file_id: [(key, key) for key in inside]} if inside else {}

    @cached_property
    def _all_file_targets(self) -> list[tuple[int, ClaimTarget]]:
        return [(key >> ORDINAL_BITS, ClaimTarget("file", path)) for key, path in self._graph.file_keys()]

"""The proven edges that join two targets, in this worktree's graph."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from synapses.state.records import Claim, Target
from synapses.team.targets import contains, overlaps, target_of
from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS, Edge, EdgeKind, Symbol, key_range

_RANKS = {kind: rank for kind in EdgeKind if (rank := kind.properties.coupling_rank) is not None}

Extent = dict[int, list[tuple[int, int]]]  # By file, the ranges of its symbols' keys.


class Link(NamedTuple):
    source: Symbol
    target: Symbol
    edge: Edge
    edges: int  # That join the two targets in all.


class Coupling(NamedTuple):
    own: Target
    claim: Claim
    link: Link


class Links:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._extents: dict[Target, Extent] = {}
        self._frontiers: dict[Target, dict[int, list[tuple[int, Edge]]]] = {}

    def couplings(self, targets: Iterable[Target], claims: Iterable[Claim]) -> list[Coupling]:
        pairs = [(own, claim) for claim in claims for own in targets if not overlaps(own, claim.target)]
        return [Coupling(own, claim, link) for own, claim in pairs if (link := self.between(own, claim.target))]

    def between(self, one: Target, other: Target) -> Link | None:
        edges = self.edges_between(one, other)
        if not edges:
            return None
        best = min((_RANKS[edge.kind], edge.confidence) for edge in edges)
        strongest = (edge for edge in edges if (_RANKS[edge.kind], edge.confidence) == best)
        links = (Link(self._graph.symbol(e.source), self._graph.symbol(e.target), e, len(edges)) for e in strongest)
        return min(links, key=lambda link: (link.source.is_test, link.source.id, link.edge.line, link.target.id))

    def edges_between(self, one: Target, other: Target) -> list[Edge]:
        """They are looked for around the smaller, so that a claim on a large folder slows nobody else."""
        small, large = sorted((one, other), key=lambda t: (len(self._extent(t)), t not in self._frontiers))
        if not self._extent(small):
            return []
        frontier, extent = self._frontier(small), self._extent(large)
        return [
            edge
            for file in frontier.keys() & extent.keys()
            for far, edge in frontier[file]
            if edge.kind in _RANKS and any(first <= far <= last for first, last in extent[file])
        ]

    def _frontier(self, target: Target) -> dict[int, list[tuple[int, Edge]]]:
        """Return each edge with its far end, by the file of that."""
        if target not in self._frontiers:
            found = self._frontiers[target] = defaultdict(list)
            for first, last in (keys for ranges in self._extent(target).values() for keys in ranges):
                ends = [(edge.target, edge) for edge in self._graph.edges_from(first, last)]
                for far, edge in ends + [(edge.source, edge) for edge in self._graph.edges_into(first, last)]:
                    found[far >> ORDINAL_BITS].append((far, edge))
        return self._frontiers[target]

    def _extent(self, target: Target) -> Extent:
        if target not in self._extents:
            self._extents[target] = self._find_extent(target)
        return self._extents[target]

    def _find_extent(self, target: Target) -> Extent:
        if target.kind in ("folder", "glob"):
            return {file: [key_range(file)] for file, whole in self._files if contains(target, whole)}
        file = self._graph.file(target.path) if target.kind != "task" else None
        if file is None or target.kind == "file":
            return {file.file_id: [key_range(file.file_id)]} if file else {}
        inside = [s.key for s in self._graph.symbols_of_file(file.file_id) if contains(target, target_of(s))]
        return {file.file_id: [(key, key) for key in inside]} if inside else {}

    @cached_property
    def _files(self) -> list[tuple[int, Target]]:
        return [(key >> ORDINAL_BITS, Target("file", path)) for key, path in self._graph.file_keys()]

"""The dependencies of a graph's files as steps of a chain, read once however many rules ask."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from synapses.knowledge.patterns import Code, Pattern
from synapses.knowledge.rules.violations import Step
from synapses_graph.index.dependencies import file_dependencies
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.languages.language import folder_of
from synapses_graph.model import ORDINAL_BITS, Edge

Chain = tuple[Step, ...]


class Dependencies:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.paths = {key >> ORDINAL_BITS: path for key, path in sorted(graph.file_keys(), key=lambda pair: pair[1])}
        self._edges: dict[int, dict[int, list[Edge]]] = {}
        self._matching: dict[str, set[int]] = {}

    def matching(self, pattern: Pattern) -> set[int]:
        if pattern.written not in self._matching:
            self._matching[pattern.written] = {file for file, path in self.paths.items() if pattern.has_file(path)}
        return self._matching[pattern.written]

    def unit(self, file: int) -> str:
        """Return what an import of it names: itself, or its package's folder."""
        path = self.paths[file]
        return folder_of(path) or "./" if (language := language_of(path)) and language.package_is_folder else path

    def files_in(self, code: Code) -> set[int]:
        return set[int]().union(*map(self.matching, code.included)).difference(*map(self.matching, code.excluded))

    def of(self, files: Collection[int]) -> dict[int, dict[int, list[Edge]]]:
        """Return the edges from each file to each other one, in order of path and line."""
        missing = [file for file in files if file not in self._edges]
        self._edges |= {file: {} for file in missing}
        for edge in file_dependencies(self.graph, missing):
            self._edges[edge.source >> ORDINAL_BITS].setdefault(edge.target >> ORDINAL_BITS, []).append(edge)
        return {file: dict(self._by_path(self._edges[file])) for file in sorted(files, key=self.paths.__getitem__)}

    def _by_path(self, edges: dict[int, list[Edge]]) -> list[tuple[int, list[Edge]]]:
        return sorted(edges.items(), key=lambda pair: self.paths[pair[0]])

    def step(self, edge: Edge) -> Step:
        target = self.graph.symbol(edge.target).id
        return Step(self.paths[edge.source >> ORDINAL_BITS], edge.line, edge.kind, target, edge.confidence)

    def reached_from(self, sources: Collection[int], *, barred: Collection[int]) -> set[int]:
        """Return the files that these lead to, but not by way of a barred one."""
        reached, frontier = set[int](), set(sources)
        while frontier:
            frontier = {file for used in self.of(frontier).values() for file in used if file not in barred} - reached
            reached |= frontier
        return reached

    def ways_to(self, goals: Mapping[int, Chain], through: Collection[int]) -> dict[int, Chain]:
        """Return the shortest chain from each of some files to a goal, which may have last steps of its own."""
        users = defaultdict(list)
        for used in self.of(through).values():
            for file, edges in used.items():
                users[file].append(edges[0])
        ways = dict(goals)
        reached = sorted(ways, key=lambda file: (len(ways[file]), self.paths[file]))
        for file in reached:
            for edge in users[file]:
                if (user := edge.source >> ORDINAL_BITS) not in ways:
                    ways[user] = (self.step(edge), *ways[file])
                    reached.append(user)
        return ways

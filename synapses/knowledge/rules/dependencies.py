"""A project's files and their dependencies as steps of a chain, read once however many rules ask."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from synapses.knowledge.patterns import OUTSIDE, Code, Pattern
from synapses.knowledge.rules.glob_imports import GlobImports
from synapses.knowledge.rules.violations import Step
from synapses_graph.index.dependencies import file_dependencies, uses_by_name
from synapses_graph.index.graph import Graph
from synapses_graph.index.unlinked_imports import UnlinkedImports
from synapses_graph.index.unread import family_of
from synapses_graph.languages import LANGUAGES, language_of
from synapses_graph.languages.language import folder_of, folders_around
from synapses_graph.model import ORDINAL_BITS, Confidence, Edge, EdgeKind, symbol_key

Chain = tuple[Step, ...]


class Dependencies:
    """Besides the indexed files, all else that an import can name has a number: other files, and folders of code."""

    def __init__(self, graph: Graph, unlisted: Iterable[str] = ()) -> None:
        """`unlisted` are the paths that the index leaves out by design, such as pictures and what is excluded."""
        self.graph = graph
        records = [record for record in graph.files() if not record.path.endswith("/")]
        self.paths = {record.file_id: record.path for record in records}
        self.indexed = {record.file_id for record in records if record.is_indexed}
        self.parsed = {r.file_id: r.family for r in records if r.is_indexed and r.family and r.family != "text"}
        self.paths |= {-number: path for number, path in enumerate(sorted({*unlisted} - {*self.paths.values()}), 1)}
        # The family of languages of each source file, whether it is parsed or not.
        self.families = {
            file: family for file, path in self.paths.items() if (family := self.parsed.get(file) or family_of(path))
        }
        own_folders = {folder_of(self.paths[file]) for file in self.families}
        folders = sorted({above for folder in own_folders for above in folders_around(folder)} - {""})
        self.folders = {-number: folder for number, folder in enumerate(folders, len(self.paths) + 1)}
        self._imports = UnlinkedImports(
            graph,
            {self.paths[file] for file in self.parsed},
            {path for file, path in self.paths.items() if file not in self.parsed},
        )
        self._globs = GlobImports(graph, set(self.paths.values()))
        self.paths |= self.folders
        self._edges: dict[int, dict[int, list[Edge]]] = {}
        self._matching: dict[str, set[int]] = {}
        self._is_outside: dict[str, bool] = {}
        self._words: dict[int, frozenset[str]] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {path: file for file, path in self.paths.items()}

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

    def families_of(self, files: Iterable[int]) -> set[str]:
        return {self.families[file] for file in files if file in self.families}

    def is_outside(self, pattern: Pattern) -> bool:
        """Whether it is plainly a name from outside the project, and not that of a folder which has gone."""
        if pattern.written not in self._is_outside:
            name, families = pattern.outside_name, set(self.families.values())
            languages = [language for language in LANGUAGES if language.family in families]
            self._is_outside[pattern.written] = bool(name) and (
                pattern.written.startswith((OUTSIDE, "@", "node:"))
                or ("python" in families and name[0] in sys.stdlib_module_names and "/" not in pattern.written)
                or any(language.is_builtin(name[0]) or language.is_library_root(name[0]) for language in languages)
                or any(uses_by_name(self.graph, self.graph.symbol(symbol_key(file)), name) for file in self.parsed)
            )
        return self._is_outside[pattern.written]

    def words(self, file: int) -> frozenset[str]:
        if file not in self._words:
            self._words[file] = frozenset(re.findall(r"\w+", self.graph.text(file)))
        return self._words[file]

    def of(self, files: Collection[int]) -> dict[int, dict[int, list[Edge]]]:
        """Return the edges from each file to each other one, in order of path and line."""
        missing = sorted((file for file in files if file not in self._edges), key=self.paths.__getitem__)
        self._edges |= {file: {} for file in missing}
        for edge in file_dependencies(self.graph, missing):
            self._edges[edge.source >> ORDINAL_BITS].setdefault(edge.target >> ORDINAL_BITS, []).append(edge)
        for file in filter(self.parsed.__contains__, missing):
            self._add_unlinked_imports(file, self._edges[file])
        return {file: dict(self._by_path(self._edges[file])) for file in sorted(files, key=self.paths.__getitem__)}

    def _add_unlinked_imports(self, file: int, uses: dict[int, list[Edge]]) -> None:
        linked = {edge.line for edges in uses.values() for edge in edges if edge.kind is EdgeKind.IMPORTS}
        found = list(self._imports.of(file, self.paths[file], linked))
        if self.parsed[file] == "typescript":
            found += self._globs.of(file, self.paths[file])
        for use, path in sorted(found, key=lambda pair: (pair[0].line, pair[0].kind is not EdgeKind.IMPORTS)):
            # A file is part of the packages around it, and does not depend on them.
            if (used := self.numbers.get(path)) is not None and not self.paths[file].startswith(path):
                edge = Edge(use.source, use.kind, symbol_key(used), use.line, Confidence.EXACT)
                uses.setdefault(used, []).append(edge)

    def _by_path(self, edges: dict[int, list[Edge]]) -> list[tuple[int, list[Edge]]]:
        return sorted(edges.items(), key=lambda pair: self.paths[pair[0]])

    def step(self, edge: Edge) -> Step:
        used = edge.target >> ORDINAL_BITS
        target = self.graph.symbol(edge.target).id if used in self.indexed else self.paths[used]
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

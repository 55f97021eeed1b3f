"""Read the dependencies between a project's files once, however many rules need them."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial

from synapses.knowledge.patterns import EXTERNAL_PREFIX, CodePattern, CodeSelection
from synapses.knowledge.rules.glob_imports import GlobImports
from synapses.knowledge.rules.violations import DependencyStep
from synapses_graph.index.dependencies import file_dependencies, uses_by_name
from synapses_graph.index.graph import Graph
from synapses_graph.index.unlinked_imports import UnlinkedImports
from synapses_graph.index.unread import language_family
from synapses_graph.languages import LANGUAGES, language_of
from synapses_graph.languages.paths import folder_and_ancestors, folder_of
from synapses_graph.model import ORDINAL_BITS, Confidence, Edge, EdgeKind, symbol_key

DependencyChain = tuple[DependencyStep, ...]


class FileDependencies:
    """Everything that an import can name has a file id here. Folders and unlisted files get negative ids."""

    def __init__(self, graph: Graph, unlisted: Iterable[str] = ()) -> None:
        """`unlisted` holds the paths that the index omits on purpose, such as images and excluded files."""
        self.graph = graph
        records = [record for record in graph.files() if not record.path.endswith("/")]
        self.paths = {record.file_id: record.path for record in records}
        self.indexed = {record.file_id for record in records if record.is_indexed}
        self.parsed = {r.file_id: r.family for r in records if r.is_indexed and r.family and r.family != "text"}
        self.paths |= {-number: path for number, path in enumerate(sorted({*unlisted} - {*self.paths.values()}), 1)}
        # Every source file has a language family, whether it is parsed or not.
        families = {file: self.parsed.get(file) or language_family(path) for file, path in self.paths.items()}
        self.families = {file: family for file, family in families.items() if family}
        own_folders = {folder_of(self.paths[file]) for file in self.families}
        folders = sorted({above for folder in own_folders for above in folder_and_ancestors(folder)} - {""})
        self.folders = {-number: folder for number, folder in enumerate(folders, len(self.paths) + 1)}
        parsed_paths = {self.paths[file] for file in self.parsed}
        self._unlinked_imports = UnlinkedImports(graph, parsed_paths, set(self.paths.values()) - parsed_paths)
        self._glob_imports = GlobImports(graph, set(self.paths.values()))
        self.paths |= self.folders
        self.id_of_path = {path: file for file, path in self.paths.items()}
        self._edges: dict[int, dict[int, list[Edge]]] = {}
        self._ids_by_pattern: dict[str, set[int]] = {}
        self._is_external_cache: dict[str, bool] = {}

    def files_matching(self, pattern: CodePattern) -> set[int]:
        if pattern.text not in self._ids_by_pattern:
            self._ids_by_pattern[pattern.text] = {file for file, path in self.paths.items() if pattern.has_file(path)}
        return self._ids_by_pattern[pattern.text]

    def importable_path(self, file: int) -> str:
        """Return the path that an import of this file names, which is the file itself or its package's folder."""
        path = self.paths[file]
        return folder_of(path) or "./" if (language := language_of(path)) and language.package_is_folder else path

    def selected_files(self, code: CodeSelection) -> set[int]:
        included = set[int]().union(*map(self.files_matching, code.included))
        return included.difference(*map(self.files_matching, code.excluded))

    def language_families(self, files: Iterable[int]) -> set[str]:
        return {self.families[file] for file in files if file in self.families}

    def is_external(self, pattern: CodePattern) -> bool:
        """Return whether a pattern clearly names something outside the project, and not a folder that was deleted."""
        if pattern.text not in self._is_external_cache:
            name, families = pattern.external_name, set(self.families.values())
            languages = [language for language in LANGUAGES if language.family in families]
            self._is_external_cache[pattern.text] = bool(name) and (
                pattern.text.startswith((EXTERNAL_PREFIX, "@", "node:"))
                or ("python" in families and name[0] in sys.stdlib_module_names and "/" not in pattern.text)
                or any(language.is_builtin(name[0]) or language.is_stdlib_namespace(name[0]) for language in languages)
                or any(uses_by_name(self.graph, self.graph.symbol(symbol_key(f)), name) for f in self.parsed)
            )
        return self._is_external_cache[pattern.text]

    def edges_from(self, files: Collection[int]) -> dict[int, dict[int, list[Edge]]]:
        """Return the edges from each of these files to each file that it uses, ordered by path and line."""
        missing = sorted((file for file in files if file not in self._edges), key=self.paths.__getitem__)
        self._edges |= {file: {} for file in missing}
        for edge in file_dependencies(self.graph, missing):
            self._edges[edge.source >> ORDINAL_BITS].setdefault(edge.target >> ORDINAL_BITS, []).append(edge)
        for file in filter(self.parsed.__contains__, missing):
            self._add_unlinked_imports(file, self._edges[file])
        by_path = partial(sorted, key=self.paths.__getitem__)
        return {file: {used: self._edges[file][used] for used in by_path(self._edges[file])} for file in by_path(files)}

    def _add_unlinked_imports(self, file: int, uses: dict[int, list[Edge]]) -> None:
        linked = {edge.line for edges in uses.values() for edge in edges if edge.kind is EdgeKind.IMPORTS}
        imports = list(self._unlinked_imports.in_file(file, self.paths[file], linked))
        if self.parsed[file] == "typescript":
            imports += self._glob_imports.expand(file, self.paths[file])
        for use, path in sorted(imports, key=lambda pair: (pair[0].line, pair[0].kind is not EdgeKind.IMPORTS)):
            # A file does not depend on the packages that contain it.
            if (used := self.id_of_path.get(path)) is not None and not self.paths[file].startswith(path):
                edge = Edge(use.source, use.kind, symbol_key(used), use.line, Confidence.EXACT)
                uses.setdefault(used, []).append(edge)

    def to_step(self, edge: Edge) -> DependencyStep:
        used = edge.target >> ORDINAL_BITS
        target = self.graph.symbol(edge.target).id if used in self.indexed else self.paths[used]
        path, line = self.paths[edge.source >> ORDINAL_BITS], edge.line
        return DependencyStep(path, line, edge.kind, target, edge.confidence, self.graph.cell_line(path, line))

    def reached_from(self, sources: Collection[int], *, barred: Collection[int]) -> set[int]:
        """Return the files that the sources depend on, directly or not, without passing through a barred file."""
        reached, frontier = set[int](), set(sources)
        while frontier:
            frontier = {f for used in self.edges_from(frontier).values() for f in used if f not in barred} - reached
            reached |= frontier
        return reached

    def chains_to(self, goals: Mapping[int, DependencyChain], through: Collection[int]) -> dict[int, DependencyChain]:
        """Return the shortest chain from each file in `through` to a goal. A goal's own chain is appended."""
        users = defaultdict(list)
        for used in self.edges_from(through).values():
            for file, edges in used.items():
                users[file].append(edges[0])
        chains = dict(goals)
        reached = sorted(chains, key=lambda file: (len(chains[file]), self.paths[file]))
        for file in reached:
            for edge in users[file]:
                if (user := edge.source >> ORDINAL_BITS) not in chains:
                    chains[user] = (self.to_step(edge), *chains[file])
                    reached.append(user)
        return chains

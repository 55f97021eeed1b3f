"""Check a graph against rules. Only proven edges count, so a call that matches by name alone breaks no rule."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from synapses.config.rule import Rule
from synapses.knowledge.patterns import CodeSelection, path_matcher
from synapses.knowledge.rules.dependencies import FileDependencies
from synapses.knowledge.rules.forbidden import ForbiddenChecker, violations_along
from synapses.knowledge.rules.violations import Violation
from synapses_graph.index.graph import Graph
from synapses_graph.model import Edge, symbol_key


class LayerChecker:
    """No part of a layer may depend on one above or beside it, directly or through files that are in no layer."""

    def __init__(self, files: FileDependencies, rule: Rule) -> None:
        self._files = files
        self._rule = rule
        parts: list[tuple[int, set[int]]] = []
        self.layered_files: set[int] = set()
        self.shadowed_patterns: list[str] = []  # These patterns match only files that belong to earlier parts.
        for depth, layer in enumerate(rule.patterns_by_layer):
            for patterns in layer:
                matched = files.selected_files(CodeSelection(files.graph, patterns))
                if (real := matched - files.folders.keys()) and real <= self.layered_files:
                    self.shadowed_patterns.append(patterns[0])
                parts.append((depth, matched - self.layered_files))
                self.layered_files |= matched
        # Each pair holds a part's files, and the files that they must not reach.
        self.bans: list[tuple[set[int], set[int]]] = []
        for depth, sources in parts:
            if above := {file for other, part in parts if other <= depth and part is not sources for file in part}:
                self.bans.append((sources, above))

    def violations(self) -> Iterator[Violation]:
        for sources, above in self.bans:
            between = self._files.reached_from(sources, barred=self.layered_files)
            chains = self._files.chains_to(dict.fromkeys(above, ()), between)
            yield from violations_along(self._files, self._rule, sources, chains)


class CycleChecker:
    def __init__(self, files: FileDependencies, rule: Rule) -> None:
        self._files = files
        self._rule = rule
        self.part_of_file = self._assign_parts()

    def violations(self) -> Iterator[Violation]:
        import networkx

        part_of = self.part_of_file
        crossings = [
            (part_of[file], part_of[used], self._files.importable_path(used), edges)
            for file, uses in self._files.edges_from(part_of).items()
            for used, edges in uses.items()
            if used in part_of and part_of[used] != part_of[file]
        ]
        first: dict[tuple[str, str], Edge] = {(start, end): edges[0] for start, end, _, edges in crossings[::-1]}
        parts = networkx.DiGraph(sorted(first))
        components = {p: n for n, group in enumerate(networkx.strongly_connected_components(parts)) for p in group}
        for start, end, used, edges in crossings:
            if components[start] == components[end]:
                cycle = (start, *networkx.shortest_path(parts, end, start))
                chain = tuple(map(self._files.to_step, [edges[0], *(first[pair] for pair in pairwise(cycle[1:]))]))
                yield Violation(self._rule, chain, used, {edge.line for edge in edges}, cycle=cycle)

    def _assign_parts(self) -> dict[int, str]:
        """Each folder that matches a pattern ending in `/` is one part, unless that leaves a single part."""
        files, patterns = self._files, self._rule.cycle_patterns
        paths = {file: files.paths[file] for file in files.selected_files(CodeSelection(files.graph, patterns))}
        matchers = [path_matcher(text) for text in patterns if text.endswith("/") and not text.startswith("!")]

        def part(path: str) -> str:
            folders = (path[: end + 1] for end, character in enumerate(path) if character == "/")
            return next((folder for folder in folders if any(matches(folder) for matches in matchers)), path)

        parts = {file: part(path) for file, path in paths.items()}
        if len({name for file, name in parts.items() if file in files.families}) == 1:
            return paths
        # A folder's tests are left out, since they may use code that uses the folder.
        indexed = files.graph.symbols(map(symbol_key, files.indexed.intersection(parts)))
        test_files = {file.file_id for file in indexed if file.is_test}
        return {file: name for file, name in parts.items() if not (name.endswith("/") and file in test_files)}


Checker = ForbiddenChecker | LayerChecker | CycleChecker
_CHECKERS: dict[str, type[Checker]] = {"forbidden": ForbiddenChecker, "layers": LayerChecker, "no_cycles": CycleChecker}


class RuleCheck:
    def __init__(self, graph: Graph, rules: Sequence[Rule], unlisted: Iterable[str] = ()) -> None:
        self.files = FileDependencies(graph, unlisted)
        self.rules = rules
        self.checkers = {rule: _CHECKERS[rule.kind](self.files, rule) for rule in rules if rule.kind != "advice"}
        self.violations = [violation for checker in self.checkers.values() for violation in checker.violations()]

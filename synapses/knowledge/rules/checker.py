"""Check a graph against rules. Only proven edges count, so a call that is known by name alone breaks nothing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from synapses.config.rule import Rule
from synapses.knowledge.patterns import Code, path_test
from synapses.knowledge.rules.dependencies import Dependencies
from synapses.knowledge.rules.forbidden import Forbidden, first_steps
from synapses.knowledge.rules.violations import Violation
from synapses_graph.index.graph import Graph
from synapses_graph.model import Edge, symbol_key


class Layers:
    """No part may reach one above or beside it, whether directly or through files that are in no layer."""

    def __init__(self, files: Dependencies, rule: Rule) -> None:
        self._files = files
        self._rule = rule
        parts: list[tuple[int, set[int]]] = []
        self.placed: set[int] = set()
        self.shadowed: list[str] = []  # The parts whose files all belong to earlier ones.
        for depth, layer in enumerate(rule.layer_parts):
            for patterns in layer:
                matched = files.files_in(Code(files.graph, patterns))
                if (real := matched - files.folders.keys()) and real <= self.placed:
                    self.shadowed.append(patterns[0])
                parts.append((depth, matched - self.placed))
                self.placed |= matched
        # Each part's files, with those that it must not reach.
        self.bans = [
            (sources, above)
            for depth, sources in parts
            if (above := {file for other, part in parts if other <= depth and part is not sources for file in part})
        ]

    def violations(self) -> Iterator[Violation]:
        for sources, above in self.bans:
            between = self._files.reached_from(sources, barred=self.placed)
            ways = self._files.ways_to(dict.fromkeys(above, ()), between)
            yield from first_steps(self._files, self._rule, sources, ways)


class Cycles:
    def __init__(self, files: Dependencies, rule: Rule) -> None:
        self._files = files
        self._rule = rule
        self.part_of = self._parts()

    def violations(self) -> Iterator[Violation]:
        import networkx

        part_of = self.part_of
        crossings = [
            (part_of[file], part_of[used], self._files.unit(used), edges)
            for file, uses in self._files.of(part_of).items()
            for used, edges in uses.items()
            if used in part_of and part_of[used] != part_of[file]
        ]
        first: dict[tuple[str, str], Edge] = {(start, end): edges[0] for start, end, _, edges in crossings[::-1]}
        parts = networkx.DiGraph(sorted(first))
        knots = {part: n for n, knot in enumerate(networkx.strongly_connected_components(parts)) for part in knot}
        for start, end, used, edges in crossings:
            if knots[start] == knots[end]:
                cycle = (start, *networkx.shortest_path(parts, end, start))
                chain = tuple(map(self._files.step, [edges[0], *(first[pair] for pair in pairwise(cycle[1:]))]))
                yield Violation(self._rule, chain, used, tuple(sorted({edge.line for edge in edges})), cycle=cycle)

    def _parts(self) -> dict[int, str]:
        """A pattern that ends in `/` makes one part of each folder that it matches, unless that leaves only one."""
        files, patterns = self._files, self._rule.parts
        paths = {file: files.paths[file] for file in files.files_in(Code(files.graph, patterns))}
        tests = [path_test(pattern) for pattern in patterns if pattern.endswith("/") and not pattern.startswith("!")]

        def part(path: str) -> str:
            folders = (path[: end + 1] for end, character in enumerate(path) if character == "/")
            return next((folder for folder in folders if any(test(folder) for test in tests)), path)

        parts = {file: part(path) for file, path in paths.items()}
        if len({name for file, name in parts.items() if file in files.families}) == 1:
            return paths
        # A folder's tests may use what uses the folder.
        indexed = files.graph.symbols(map(symbol_key, files.indexed.intersection(parts)))
        test_files = {file.file_id for file in indexed if file.is_test}
        return {file: name for file, name in parts.items() if not (name.endswith("/") and file in test_files)}


Checker = Forbidden | Layers | Cycles
_CHECKERS: dict[str, type[Checker]] = {"forbidden": Forbidden, "layers": Layers, "no_cycles": Cycles}


class Check:
    def __init__(self, graph: Graph, rules: Sequence[Rule], unlisted: Iterable[str] = ()) -> None:
        self.files = Dependencies(graph, unlisted)
        self.rules = rules
        self.checkers: dict[Rule, Checker] = {
            rule: _CHECKERS[rule.kind](self.files, rule) for rule in rules if rule.kind != "advice"
        }
        self.violations = [violation for checker in self.checkers.values() for violation in checker.violations()]

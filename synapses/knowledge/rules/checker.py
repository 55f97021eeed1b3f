"""Check a graph against rules. Only proven edges count, so a call that is known by name alone breaks nothing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from synapses.knowledge.patterns import OUTSIDE, Code, path_test
from synapses.knowledge.rules.dependencies import Dependencies
from synapses.knowledge.rules.forbidden import Forbidden, first_steps
from synapses.knowledge.rules.violations import Violation
from synapses.rule import Rule, as_tuple
from synapses_graph.errors import quoted
from synapses_graph.index.graph import Graph
from synapses_graph.model import Edge, symbol_key


class Check:
    def __init__(self, graph: Graph, rules: Sequence[Rule]) -> None:
        self._files = Dependencies(graph)
        self.violations: list[Violation] = []
        self.warnings: list[str] = []
        for rule in rules:
            for patterns in [part for layer in rule.layer_parts for part in layer] or [rule.own_patterns]:
                self._warn_of_unmatched(rule, patterns)
            if rule.kind == "forbidden":
                forbidden = Forbidden(self._files, rule)
                self.violations += forbidden.violations()
                self._warn_of_unmatched(rule, as_tuple(rule.target), forbidden.names_in_use)
            elif rule.kind != "advice":
                self.violations += self._of_layers(rule) if rule.kind == "layers" else self._of_cycles(rule)

    def _warn(self, rule: Rule, problem: str) -> None:
        self.warnings.append(f"rule {quoted(rule.id)}: {problem}")

    def _warn_of_unmatched(self, rule: Rule, patterns: Sequence[str], outside_in_use: set[str] | None = None) -> None:
        code, takes_symbols = Code(self._files.graph, patterns), rule.kind in ("forbidden", "advice")
        for pattern in code.included + code.excluded:
            if self._files.matching(pattern) or (takes_symbols and pattern.symbols):
                continue
            may_be_outside = outside_in_use is not None and pattern.outside_name and "**" not in pattern.written
            if may_be_outside and (pattern.is_outside or pattern in code.excluded):
                continue
            if pattern.written not in (outside_in_use or ()):
                hint = f"; if it is from outside the project, write {quoted(OUTSIDE + pattern.written)}"
                self._warn(rule, f"{quoted(pattern.written)} matches no file{hint if may_be_outside else ''}")
        if any(map(self._files.matching, code.included)) and not self._files.files_in(code):
            self._warn(rule, f"its exceptions leave no file of {quoted(code.included[0].written)}")

    def _of_layers(self, rule: Rule) -> Iterator[Violation]:
        """No part may reach one above or beside it, whether directly or through files that are in no layer."""
        parts: list[tuple[int, set[int]]] = []
        placed: set[int] = set()
        for depth, layer in enumerate(rule.layer_parts):
            for patterns in layer:
                files = self._files.files_in(Code(self._files.graph, patterns))
                if files and files <= placed:
                    self._warn(rule, f"{quoted(patterns[0])} has no file that an earlier layer has not taken")
                parts.append((depth, files - placed))
                placed |= files
        for depth, sources in parts:
            above = {file for other, files in parts if other <= depth and files is not sources for file in files}
            if above:
                ways = self._files.ways_to(dict.fromkeys(above, ()), self._files.reached_from(sources, barred=placed))
                yield from first_steps(self._files, rule, sources, ways)

    def _of_cycles(self, rule: Rule) -> Iterator[Violation]:
        import networkx

        part_of = self._parts(rule)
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
                yield Violation(rule, chain, used, tuple(sorted({edge.line for edge in edges})), cycle=cycle)

    def _parts(self, rule: Rule) -> dict[int, str]:
        """A pattern that ends in `/` makes one part of each folder that it matches, unless that leaves only one."""
        paths = {file: self._files.paths[file] for file in self._files.files_in(Code(self._files.graph, rule.parts))}
        tests = [path_test(pattern) for pattern in rule.parts if pattern.endswith("/") and not pattern.startswith("!")]

        def part(path: str) -> str:
            folders = (path[: end + 1] for end, character in enumerate(path) if character == "/")
            return next((folder for folder in folders if any(test(folder) for test in tests)), path)

        parts = {file: part(path) for file, path in paths.items()}
        if len(set(parts.values())) == 1:
            return paths
        # A folder's tests may use what uses the folder.
        is_test = {file.file_id: file.is_test for file in self._files.graph.symbols(map(symbol_key, parts))}
        return {file: name for file, name in parts.items() if not (name.endswith("/") and is_test[file])}

"""Find the uses of files, symbols and outside names that a rule forbids."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import product

from synapses.config.rule import Rule, as_tuple
from synapses.knowledge.patterns import Code, Pattern
from synapses.knowledge.rules.dependencies import Chain, Dependencies
from synapses.knowledge.rules.violations import Step, Violation
from synapses.output.user_text import some
from synapses_graph.errors import quoted
from synapses_graph.index.dependencies import NamedUse, is_a_use, uses_by_name
from synapses_graph.languages import language_of
from synapses_graph.model import ORDINAL_BITS, Edge, EdgeKind, Kind, Symbol, symbol_key

# An import leads to a file, so it is no use of a symbol.
_USES = [kind for kind in EdgeKind if kind.properties.counts_for_rules and kind is not EdgeKind.IMPORTS]


def first_steps(
    files: Dependencies,
    rule: Rule,
    sources: Collection[int],
    ways: Mapping[int, Chain],
    counts: Callable[[Edge], bool] = lambda _: True,
) -> Iterator[Violation]:
    """Yield a violation for each file or package that a source depends on and that has a way to what is forbidden."""
    for used in files.of(sources).values():
        by_unit: dict[str, list[Edge]] = defaultdict(list)
        for file in filter(ways.__contains__, used):
            by_unit[files.unit(file)] += filter(counts, used[file])
        for unit, edges in by_unit.items():
            if edges:
                first = min(edges, key=lambda edge: (len(ways[edge.target >> ORDINAL_BITS]), edge.line))
                lines = tuple(sorted({edge.line for edge in edges}))
                yield Violation(rule, (files.step(first), *ways[first.target >> ORDINAL_BITS]), unit, lines)


class _Overlap:
    """Decides whether two files that match both a `from` and a `to` pattern may use each other."""

    def __init__(self, files: Dependencies, source: Pattern, target: Pattern) -> None:
        self._files = files
        self._source = source
        self.sources, self.targets = files.matching(source), files.matching(target)

    @cached_property
    def _is_same_code(self) -> bool:
        differing, written = self.sources ^ self.targets, self._source.written
        stands_for_each_file = "*" in written and "**" not in written
        if stands_for_each_file:
            return differing.isdisjoint(self._files.families)
        return differing.isdisjoint(self._files.indexed)

    @cached_property
    def _packages(self) -> set[str | None]:
        """The sources' packages that the target's code is in, with None for code that is no source."""
        code = filter(self._files.families.__contains__, self.targets)
        return {self._source.package_of(self._files.paths[file]) if file in self.sources else None for file in code}

    def allows_all(self, user: int) -> bool:
        return self.allows(user, user) and len(self._packages) == 1

    def allows(self, user: int, used: int) -> bool:
        """From `app` to `app/db`, that may use itself. From `app/*/**` to `app`, each folder may use only itself."""
        if user not in self.targets or used not in self.sources:
            return False
        package, other = (self._source.package_of(self._files.paths[file]) for file in (user, used))
        # Where both patterns name the same files, the rule can only mean that those are independent.
        return package == other and bool(package or not self._is_same_code)


class Forbidden:
    def __init__(self, files: Dependencies, rule: Rule) -> None:
        self._files = files
        self._graph = files.graph
        self._rule = rule
        self.source = Code(files.graph, rule.sources)
        self.target = Code(files.graph, as_tuple(rule.target))
        self._whole_sources = files.files_in(self.source)
        self.sources = self._whole_sources | {key >> ORDINAL_BITS for key in self.source.symbols}
        self.names_in_use: set[str] = set()  # The patterns that matched something from outside.

    def violations(self) -> list[Violation]:
        between = self._files.reached_from(self.sources if self._rule.transitive else (), barred=self._whole_sources)
        by_name = {file: list(self._named_uses(file)) for file in sorted(self.sources | between)}
        ends = {file: (self._named_step(*uses[0]),) for file, uses in by_name.items() if uses and file in between}
        found = [*self._of_files(ends, between), *self._of_symbols()]
        # A pattern may be read in several ways, and one use is one violation.
        taken = {(violation.path, line) for violation in found for line in violation.lines}
        for file in self.sources:
            path = self._files.paths[file]
            uses = [(name, use) for name, use in by_name[file] if (path, use.line) not in taken]
            found += self._of_names([(name, use) for name, use in uses if self._is_source(use.source)])
        return found

    def doubts(self) -> Iterator[str]:
        """Tell of the calls that have a forbidden symbol's name, and whose target is not known."""
        for symbol in sorted(self._graph.symbols(self.target.symbols), key=lambda symbol: symbol.id):
            edges = [edge for edge in self._graph.possible_calls_to(symbol) if edge.source not in self.target.symbols]
            calls = sorted((self._outer(edge.source).path, edge.line) for edge in edges if self._is_source(edge.source))
            if calls:
                places = some([f"{path}:{line}" for path, line in calls])
                yield f"rule {quoted(self._rule.id)}: unresolved calls could mean {symbol.qualified_name}, at {places}"

    def restricts(self, file: int) -> bool:
        """Whether the rule forbids a source anything. One inside the target may use all of that."""
        if file not in self._targets or self.outside or self.target.symbols:
            return True
        own = [overlap for overlap in self._overlaps if file in overlap.sources]
        return not all(overlap.allows_all(file) for overlap in own)

    @cached_property
    def _targets(self) -> set[int]:
        return self._files.files_in(self.target)

    @cached_property
    def _overlaps(self) -> list[_Overlap]:
        """Each pair of patterns is judged alone, so that adding one never hides a violation."""
        return [_Overlap(self._files, *pair) for pair in product(self.source.included, self.target.included)]

    def _is_source(self, key: int) -> bool:
        return self.source.has(self._graph.symbol(key))

    def _of_files(self, ends: Mapping[int, Chain], between: set[int]) -> Iterator[Violation]:
        ways = self._files.ways_to({**ends, **dict.fromkeys(self._targets, ())}, between)

        def counts(edge: Edge) -> bool:
            user, used = edge.source >> ORDINAL_BITS, edge.target >> ORDINAL_BITS
            pairs = [overlap for overlap in self._overlaps if user in overlap.sources and used in overlap.targets]
            is_within = pairs and all(overlap.allows(user, used) for overlap in pairs)
            return self._is_source(edge.source) and (not is_within or edge.source in self.source.symbols)

        return first_steps(self._files, self._rule, self.sources if ways else (), ways, counts)

    def _of_symbols(self) -> Iterator[Violation]:
        """Symbols are followed from use to use, as a file that has a forbidden call does not always make it."""
        forbidden = self.target.symbols
        ways: dict[int, Chain] = dict.fromkeys(forbidden, ())
        reached = sorted(self._graph.symbols(forbidden), key=lambda symbol: symbol.id)
        uses: dict[tuple[Symbol, str], list[Edge]] = defaultdict(list)
        for symbol in reached:
            for user, edge in self._users(symbol):
                around = [pattern.symbols for pattern in self.target.included if symbol.key in pattern.symbols]
                if around and all(edge.source in symbols for symbols in around):
                    continue
                if self._is_source(edge.source):
                    uses[user, forbidden.get(symbol.key, symbol).id].append(edge)
                elif self._rule.transitive and user.key not in ways:
                    ways[user.key] = (self._files.step(edge), *ways[symbol.key])
                    reached.append(user)
        for (user, used), edges in uses.items():
            first = min(edges, key=lambda edge: (edge.line, edge.kind))
            lines = tuple(sorted({edge.line for edge in edges}))
            yield Violation(self._rule, (self._files.step(first), *ways[first.target]), used, lines, _name(user))

    def _users(self, symbol: Symbol) -> list[tuple[Symbol, Edge]]:
        users = [(self._outer(edge.source), edge) for kind in _USES for edge in self._graph.edges_to(symbol.key, kind)]
        users = [(user, edge) for user, edge in users if is_a_use(self._graph, edge, user.path, language_of(user.path))]
        return sorted(users, key=lambda pair: (pair[0].id, pair[1].line, pair[1].kind))

    def _outer(self, key: int) -> Symbol:
        return self._graph.symbol(self._graph.symbol(key).outer)

    def _named_uses(self, file: int) -> Iterator[tuple[str, NamedUse]]:
        for pattern in self.outside if file in self._files.parsed else ():
            for use in uses_by_name(self._graph, self._graph.symbol(symbol_key(file)), pattern.outside_name):
                self.names_in_use.add(pattern.written)
                if not self.target.excludes_name(use.parts):
                    yield pattern.plain, use

    @cached_property
    def outside(self) -> list[Pattern]:
        """A name of the project's own code means that code. A bare word may mean a function and a package too."""
        return [
            pattern
            for pattern in self.target.included
            if pattern.outside_name
            and self._files.matching(pattern).isdisjoint(self._files.families)
            and not (pattern.symbols and len(pattern.outside_name) > 1)
        ]

    def _named_step(self, name: str, use: NamedUse) -> Step:
        return Step(self._files.paths[use.source >> ORDINAL_BITS], use.line, use.kind, name)

    def _of_names(self, uses: list[tuple[str, NamedUse]]) -> Iterator[Violation]:
        """An import stands for all its uses. Without one, as of `os.system` or `eval`, each function has its own."""
        imported = {name for name, use in uses if use.kind is EdgeKind.IMPORTS}
        groups: dict[tuple[str, str], list[NamedUse]] = defaultdict(list)
        for name, use in uses:
            groups[name, "" if name in imported else _name(self._outer(use.source))].append(use)
        for (name, symbol), group in groups.items():
            lines = tuple(sorted({use.line for use in group}))
            yield Violation(self._rule, (self._named_step(name, group[0]),), name, lines, symbol)


def _name(symbol: Symbol) -> str:
    return "" if symbol.kind is Kind.FILE else symbol.qualified_name

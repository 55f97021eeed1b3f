"""Find the uses of files, symbols and external names that a rule forbids."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import product

from synapses.config.rule import Rule, as_tuple
from synapses.knowledge.patterns import Code, Pattern
from synapses.knowledge.rules.dependencies import Chain, Dependencies
from synapses.knowledge.rules.violations import Step, Violation
from synapses.output.user_text import join_names
from synapses_graph.errors import quoted
from synapses_graph.index.dependencies import NamedUse, is_dependency, uses_by_name
from synapses_graph.languages import language_of
from synapses_graph.model import ORDINAL_BITS, Edge, EdgeKind, Symbol, SymbolKind, symbol_key

# An import leads to a file, so it is no use of a symbol.
_SYMBOL_USE_KINDS = [kind for kind in EdgeKind if kind.properties.counts_for_rules and kind is not EdgeKind.IMPORTS]


def first_steps(
    files: Dependencies,
    rule: Rule,
    sources: Collection[int],
    chains: Mapping[int, Chain],
    is_counted: Callable[[Edge], bool] = lambda _: True,
) -> Iterator[Violation]:
    """Yield a violation for each file or package that a source depends on and that leads to something forbidden."""
    for used in files.of(sources).values():
        by_unit: dict[str, list[Edge]] = defaultdict(list)
        for file in filter(chains.__contains__, used):
            by_unit[files.unit(file)] += filter(is_counted, used[file])
        for unit, edges in by_unit.items():
            if edges:
                first = min(edges, key=lambda edge: (len(chains[edge.target >> ORDINAL_BITS]), edge.line))
                chain = (files.step(first), *chains[first.target >> ORDINAL_BITS])
                yield Violation(rule, chain, unit, {edge.line for edge in edges})


class _PatternPair:
    """Decides whether two files that match both a `from` and a `to` pattern may use each other."""

    def __init__(self, files: Dependencies, source: Pattern, target: Pattern) -> None:
        self._files = files
        self._source = source
        self.source_files, self.target_files = files.matching(source), files.matching(target)

    @cached_property
    def _matches_same_files(self) -> bool:
        stands_for_each_file = "*" in self._source.written and "**" not in self._source.written
        compared = self._files.families if stands_for_each_file else self._files.indexed
        return (self.source_files ^ self.target_files).isdisjoint(compared)

    @cached_property
    def _target_packages(self) -> set[str | None]:
        """Return the source packages that the target's code is in, with None for code that is not a source."""
        code = filter(self._files.families.__contains__, self.target_files)
        return {self._source.package_of(self._files.paths[f]) if f in self.source_files else None for f in code}

    def allows_every_target(self, user: int) -> bool:
        return self.allows_use(user, user) and len(self._target_packages) == 1

    def allows_use(self, user: int, used: int) -> bool:
        """From `app` to `app/db`, `db` may use itself. From `app/*/**` to `app`, a folder may use only itself."""
        if user not in self.target_files or used not in self.source_files:
            return False
        package, other = (self._source.package_of(self._files.paths[file]) for file in (user, used))
        # Where both patterns name the same files, the rule can only mean that those are independent.
        return package == other and bool(package or not self._matches_same_files)


class Forbidden:
    def __init__(self, files: Dependencies, rule: Rule) -> None:
        self._file_graph = files
        self._graph = files.graph
        self._rule = rule
        self.source = Code(files.graph, rule.sources)
        self.target = Code(files.graph, as_tuple(rule.target))
        self._whole_source_files = files.files_in(self.source)
        self.sources = self._whole_source_files | {key >> ORDINAL_BITS for key in self.source.symbols}
        self._target_files = files.files_in(self.target)
        # Each pair of a `from` and a `to` pattern is judged alone, so adding a pattern never hides a violation.
        self._pattern_pairs = [_PatternPair(files, *p) for p in product(self.source.included, self.target.included)]
        self.names_in_use: set[str] = set()  # These patterns matched some external name.

    def violations(self) -> list[Violation]:
        starts = self.sources if self._rule.transitive else ()
        between = self._file_graph.reached_from(starts, barred=self._whole_source_files)
        by_name = {file: list(self._external_uses(file)) for file in sorted(self.sources | between)}
        ends = {file: (self._external_step(*uses[0]),) for file, uses in by_name.items() if uses and file in between}
        violations = [*self._file_violations(ends, between), *self._symbol_violations()]
        # A pattern may match in several ways, but one use is one violation.
        taken = {(violation.path, line) for violation in violations for line in violation.lines}
        for file in self.sources:
            uses = [(name, use) for name, use in by_name[file] if (self._file_graph.paths[file], use.line) not in taken]
            violations += self._external_violations([(name, u) for name, u in uses if self._is_source(u.source)])
        return violations

    def doubts(self) -> Iterator[str]:
        for symbol in sorted(self._graph.symbols(self.target.symbols), key=lambda symbol: symbol.id):
            edges = [edge for edge in self._graph.possible_calls_to(symbol) if edge.source not in self.target.symbols]
            calls = sorted((self._outermost(e.source).path, e.line) for e in edges if self._is_source(e.source))
            if calls:
                places = join_names([f"{path}:{line}" for path, line in calls])
                yield f"rule {quoted(self._rule.id)}: unresolved calls could mean {symbol.qualified_name}, at {places}"

    def restricts(self, file: int) -> bool:
        """Return whether the rule forbids a source file anything. A file inside the target may use all the target."""
        if file not in self._target_files or self.outside or self.target.symbols:
            return True
        own = [pair for pair in self._pattern_pairs if file in pair.source_files]
        return not all(pair.allows_every_target(file) for pair in own)

    def _is_source(self, key: int) -> bool:
        return self.source.has(self._graph.symbol(key))

    def _file_violations(self, ends: Mapping[int, Chain], between: set[int]) -> Iterator[Violation]:
        chains = self._file_graph.ways_to({**ends, **dict.fromkeys(self._target_files, ())}, between)

        def is_counted(edge: Edge) -> bool:
            user, used = edge.source >> ORDINAL_BITS, edge.target >> ORDINAL_BITS
            pairs = [pair for pair in self._pattern_pairs if user in pair.source_files and used in pair.target_files]
            is_within = pairs and all(pair.allows_use(user, used) for pair in pairs)
            return self._is_source(edge.source) and (not is_within or edge.source in self.source.symbols)

        return first_steps(self._file_graph, self._rule, self.sources if chains else (), chains, is_counted)

    def _symbol_violations(self) -> Iterator[Violation]:
        """Follow forbidden symbols from use to use, since using a file does not run every call in that file."""
        forbidden = self.target.symbols
        chains: dict[int, Chain] = dict.fromkeys(forbidden, ())
        reached = sorted(self._graph.symbols(forbidden), key=lambda symbol: symbol.id)
        uses: dict[tuple[Symbol, str], list[Edge]] = defaultdict(list)
        for symbol in reached:
            for user, edge in self._users(symbol):
                around = [pattern.symbols for pattern in self.target.included if symbol.key in pattern.symbols]
                if around and all(edge.source in symbols for symbols in around):
                    continue
                if self._is_source(edge.source):
                    uses[user, forbidden.get(symbol.key, symbol).id].append(edge)
                elif self._rule.transitive and user.key not in chains:
                    chains[user.key] = (self._file_graph.step(edge), *chains[symbol.key])
                    reached.append(user)
        for (user, used), edges in uses.items():
            first = min(edges, key=lambda edge: (edge.line, edge.kind))
            chain = (self._file_graph.step(first), *chains[first.target])
            yield Violation(self._rule, chain, used, {edge.line for edge in edges}, _symbol_name(user))

    def _users(self, symbol: Symbol) -> list[tuple[Symbol, Edge]]:
        edges = [edge for kind in _SYMBOL_USE_KINDS for edge in self._graph.edges_to(symbol.key, kind)]
        users = [(self._outermost(edge.source), edge) for edge in edges]
        users = [(user, e) for user, e in users if is_dependency(self._graph, e, user.path, language_of(user.path))]
        return sorted(users, key=lambda pair: (pair[0].id, pair[1].line, pair[1].kind))

    def _outermost(self, key: int) -> Symbol:
        return self._graph.symbol(self._graph.symbol(key).outer_key)

    def _external_uses(self, file: int) -> Iterator[tuple[str, NamedUse]]:
        for pattern in self.outside if file in self._file_graph.parsed else ():
            for use in uses_by_name(self._graph, self._graph.symbol(symbol_key(file)), pattern.outside_name):
                self.names_in_use.add(pattern.written)
                if not self.target.excludes_name(use.name_parts):
                    yield pattern.plain, use

    @cached_property
    def outside(self) -> list[Pattern]:
        """Return the patterns that name external code. A bare word may mean both a project symbol and a package."""
        return [
            pattern
            for pattern in self.target.included
            if pattern.outside_name
            and self._file_graph.matching(pattern).isdisjoint(self._file_graph.families)
            and not (pattern.symbols and len(pattern.outside_name) > 1)
        ]

    def _external_step(self, name: str, use: NamedUse) -> Step:
        return Step(self._file_graph.paths[use.source >> ORDINAL_BITS], use.line, use.kind, name)

    def _external_violations(self, uses: list[tuple[str, NamedUse]]) -> Iterator[Violation]:
        """Yield one violation for an import and all its uses, or without an import one for each using function."""
        imported = {name for name, use in uses if use.kind is EdgeKind.IMPORTS}
        groups: dict[tuple[str, str], list[NamedUse]] = defaultdict(list)
        for name, use in uses:
            groups[name, "" if name in imported else _symbol_name(self._outermost(use.source))].append(use)
        for (name, symbol), group in groups.items():
            yield Violation(
                self._rule, (self._external_step(name, group[0]),), name, {use.line for use in group}, symbol
            )


def _symbol_name(symbol: Symbol) -> str:
    return "" if symbol.kind is SymbolKind.FILE else symbol.qualified_name

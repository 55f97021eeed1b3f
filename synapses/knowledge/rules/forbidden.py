"""Find the uses of files, symbols and external names that a rule forbids."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from itertools import product

from synapses.config.rule import Rule, pattern_tuple
from synapses.knowledge.patterns import CodePattern, CodeSelection
from synapses.knowledge.rules.dependencies import DependencyChain, FileDependencies
from synapses.knowledge.rules.violations import DependencyStep, Violation
from synapses.output.user_text import join_names
from synapses_graph.errors import quoted
from synapses_graph.index.dependencies import NamedUse, is_dependency_edge, uses_by_name
from synapses_graph.languages import language_of
from synapses_graph.model import ORDINAL_BITS, Confidence, Edge, EdgeKind, Symbol, SymbolKind, symbol_key

# An import leads to a file, so it does not count as a use of a symbol.
_SYMBOL_USE_KINDS = [kind for kind in EdgeKind if kind.properties.counts_for_rules and kind is not EdgeKind.IMPORTS]


def violations_along(
    files: FileDependencies,
    rule: Rule,
    sources: Collection[int],
    chains: Mapping[int, DependencyChain],
    is_counted: Callable[[Edge], bool] = lambda _: True,
) -> Iterator[Violation]:
    """Yield a violation for each file or package that a source depends on and that leads to something forbidden."""
    for used in files.edges_from(sources).values():
        by_import: dict[str, list[Edge]] = defaultdict(list)
        for file in filter(chains.__contains__, used):
            by_import[files.importable_path(file)] += filter(is_counted, used[file])
        for dependency, edges in by_import.items():
            if edges:
                first = min(edges, key=lambda edge: (len(chains[edge.target >> ORDINAL_BITS]), edge.line))
                chain = (files.to_step(first), *chains[first.target >> ORDINAL_BITS])
                yield Violation(rule, chain, dependency, {edge.line for edge in edges})


class _PatternPair:
    """Decides whether two files that match both a `from` and a `to` pattern may use each other."""

    def __init__(self, files: FileDependencies, source: CodePattern, target: CodePattern) -> None:
        self._files = files
        self._source = source
        self.source_files, self.target_files = files.files_matching(source), files.files_matching(target)

    @cached_property
    def _matches_same_files(self) -> bool:
        stands_for_each_file = "*" in self._source.text and "**" not in self._source.text
        compared = self._files.families if stands_for_each_file else self._files.indexed
        return (self.source_files ^ self.target_files).isdisjoint(compared)

    @cached_property
    def _target_packages(self) -> set[str | None]:
        """Return the source packages that the target's code is in, with None for code that is not a source."""
        code = filter(self._files.families.__contains__, self.target_files)
        return {self._source.wildcard_folder_in(self._files.paths[f]) if f in self.source_files else None for f in code}

    def allows_every_target(self, user: int) -> bool:
        return self.allows_use(user, user) and len(self._target_packages) == 1

    def allows_use(self, user: int, used: int) -> bool:
        """From `app` to `app/db`, `db` may use itself. From `app/*/**` to `app`, a folder may use only itself."""
        if user not in self.target_files or used not in self.source_files:
            return False
        package, other = (self._source.wildcard_folder_in(self._files.paths[file]) for file in (user, used))
        # Where both patterns name the same files, the rule can only mean that those are independent.
        return package == other and bool(package or not self._matches_same_files)


class ForbiddenChecker:
    def __init__(self, files: FileDependencies, rule: Rule) -> None:
        self._files = files
        self._graph = files.graph
        self._rule = rule
        self.source = CodeSelection(files.graph, rule.from_patterns)
        self.target = CodeSelection(files.graph, pattern_tuple(rule.target))
        self._whole_source_files = files.selected_files(self.source)
        self.sources = self._whole_source_files | {key >> ORDINAL_BITS for key in self.source.symbols}
        self._target_files = files.selected_files(self.target)
        # Each pair of a `from` and a `to` pattern is judged alone, so adding a pattern never hides a violation.
        self._pattern_pairs = [_PatternPair(files, *p) for p in product(self.source.included, self.target.included)]
        self.used_externals: set[str] = set()  # These `to` patterns matched some external name.

    def violations(self) -> list[Violation]:
        starts = self.sources if self._rule.transitive else ()
        between = self._files.reached_from(starts, barred=self._whole_source_files)
        external = {file: list(self._external_uses(file)) for file in sorted(self.sources | between)}
        last_steps = {file: (self._external_step(*external[file][0]),) for file in between if external[file]}
        violations = [*self._file_violations(last_steps, between), *self._symbol_violations()]
        # A pattern may match in several ways, but one use is one violation.
        reported = {(violation.path, line) for violation in violations for line in violation.lines}
        for file in self.sources:
            uses = [(name, use) for name, use in external[file] if (self._files.paths[file], use.line) not in reported]
            violations += self._external_violations([(name, u) for name, u in uses if self._is_source(u.source)])
        return violations

    def unresolved_call_warnings(self) -> Iterator[str]:
        for symbol in sorted(self._graph.symbols(self.target.symbols), key=lambda symbol: symbol.id):
            edges = [edge for edge in self._graph.possible_calls_to(symbol) if edge.source not in self.target.symbols]
            calls = sorted((self._outermost_symbol(e.source).path, e.line) for e in edges if self._is_source(e.source))
            if calls:
                places = join_names([f"{path}:{self._graph.cell_line(path, line) or line}" for path, line in calls])
                yield f"rule {quoted(self._rule.id)}: unresolved calls could mean {symbol.qualified_name}, at {places}"

    def restricts(self, file: int) -> bool:
        """Return whether anything is forbidden to a source file. A file inside the target may use all of the target."""
        if file not in self._target_files or self.external_patterns or self.target.symbols:
            return True
        pairs = [pair for pair in self._pattern_pairs if file in pair.source_files]
        return not all(pair.allows_every_target(file) for pair in pairs)

    def _is_source(self, key: int) -> bool:
        return self.source.has(self._graph.symbol(key))

    def _file_violations(self, last_steps: Mapping[int, DependencyChain], between: set[int]) -> Iterator[Violation]:
        chains = self._files.chains_to({**last_steps, **dict.fromkeys(self._target_files, ())}, between)

        def is_counted(edge: Edge) -> bool:
            user, used = edge.source >> ORDINAL_BITS, edge.target >> ORDINAL_BITS
            pairs = [pair for pair in self._pattern_pairs if user in pair.source_files and used in pair.target_files]
            is_internal = pairs and all(pair.allows_use(user, used) for pair in pairs)
            return self._is_source(edge.source) and (not is_internal or edge.source in self.source.symbols)

        return violations_along(self._files, self._rule, self.sources if chains else (), chains, is_counted)

    def _symbol_violations(self) -> Iterator[Violation]:
        """Follow forbidden symbols from use to use, since using a file does not run every call in that file."""
        forbidden = self.target.symbols
        chains: dict[int, DependencyChain] = dict.fromkeys(forbidden, ())
        reached = sorted(self._graph.symbols(forbidden), key=lambda symbol: symbol.id)
        uses: dict[tuple[Symbol, str], list[Edge]] = defaultdict(list)
        for symbol in reached:
            for user, edge in self._uses_of(symbol):
                banned_groups = [pattern.symbols for pattern in self.target.included if symbol.key in pattern.symbols]
                if banned_groups and all(edge.source in symbols for symbols in banned_groups):
                    continue
                if self._is_source(edge.source):
                    uses[user, forbidden.get(symbol.key, symbol).id].append(edge)
                elif self._rule.transitive and user.key not in chains:
                    chains[user.key] = (self._files.to_step(edge), *chains[symbol.key])
                    reached.append(user)
        for (user, used), edges in uses.items():
            first = min(edges, key=lambda edge: (edge.line, edge.kind))
            chain = (self._files.to_step(first), *chains[first.target])
            yield Violation(self._rule, chain, used, {edge.line for edge in edges}, _name_unless_file(user))

    def _uses_of(self, symbol: Symbol) -> list[tuple[Symbol, Edge]]:
        edges = [edge for kind in _SYMBOL_USE_KINDS for edge in self._graph.dependency_edges_to(symbol.key, kind)]
        users = [(self._outermost_symbol(edge.source), edge) for edge in edges]
        users = [
            (user, e) for user, e in users if is_dependency_edge(self._graph, e, user.path, language_of(user.path))
        ]
        return sorted(users, key=lambda pair: (pair[0].id, pair[1].line, pair[1].kind))

    def _outermost_symbol(self, key: int) -> Symbol:
        return self._graph.symbol(self._graph.symbol(key).outermost_key)

    def _external_uses(self, file: int) -> Iterator[tuple[str, NamedUse]]:
        for pattern in self.external_patterns if file in self._files.parsed else ():
            for use in uses_by_name(self._graph, self._graph.symbol(symbol_key(file)), pattern.external_name):
                self.used_externals.add(pattern.text)
                if not self.target.excludes_name(use.name_parts):
                    yield pattern.without_prefix, use

    @cached_property
    def external_patterns(self) -> list[CodePattern]:
        """Return the patterns that name external code. A bare word may mean both a project symbol and a package."""
        files, named = self._files, [pattern for pattern in self.target.included if pattern.external_name]
        not_files = [pattern for pattern in named if files.files_matching(pattern).isdisjoint(files.families)]
        return [pattern for pattern in not_files if len(pattern.external_name) == 1 or not pattern.symbols]

    def _external_step(self, name: str, use: NamedUse) -> DependencyStep:
        path = self._files.paths[use.source >> ORDINAL_BITS]
        return DependencyStep(path, use.line, use.kind, name, Confidence.EXACT, self._graph.cell_line(path, use.line))

    def _external_violations(self, uses: list[tuple[str, NamedUse]]) -> Iterator[Violation]:
        """Yield one violation for an import and all its uses, or without an import one for each using function."""
        imported = {name for name, use in uses if use.kind is EdgeKind.IMPORTS}
        groups: dict[tuple[str, str], list[NamedUse]] = defaultdict(list)
        for name, use in uses:
            groups[name, "" if name in imported else _name_unless_file(self._outermost_symbol(use.source))].append(use)
        for (name, symbol), group in groups.items():
            chain = (self._external_step(name, group[0]),)
            yield Violation(self._rule, chain, name, {use.line for use in group}, symbol)


def _name_unless_file(symbol: Symbol) -> str:
    return "" if symbol.kind is SymbolKind.FILE else symbol.qualified_name

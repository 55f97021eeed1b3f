"""Turn tests into the commands that run them.

Invariant: the commands run every test that was asked for. To be short they run more: a class, a file, a folder or all.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.neighbours import NeighbourFinder
from synapses_graph.context.reply import utf8_size
from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.project_files import ProjectFiles, find_test_files, folders_above
from synapses_graph.context.runners.suite import Suite, Target
from synapses_graph.context.runners.suites import suite_of
from synapses_graph.context.served_tests import is_test_case, subclasses_in_tests
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, Symbol, SymbolKind

# Each pass accepts this many needless tests for each byte that it saves. The first one only drops what is redundant.
_PRICES = (0, *(0.002 * 1.6**step for step in range(26)))
_BYTES_PER_TEST = 600  # A folder's tests are estimated from the size of its files, which saves reading them.
_MIN_BYTES_PER_FILE = 15


class Selection(Struct):
    commands: list[RunCommand] = []
    paths_without_runner: list[str] = []


def select_tests(neighbours: NeighbourFinder, root: Path, tests: Iterable[Symbol], max_bytes: int) -> Selection:
    """Return the commands for some tests, groups or files. They pass `max_bytes` only if whole suites do."""
    files, selection = ProjectFiles(neighbours.graph, root), Selection()
    finder = _TargetFinder(neighbours, files)
    by_suite: dict[Suite, set[Target]] = {}
    for test in tests:
        found = list(finder.targets(test))
        for suite, target in found:
            by_suite.setdefault(suite, set()).add(target)
        if not found and test.path not in selection.paths_without_runner:
            selection.paths_without_runner.append(test.path)
    trees = [_Tree(files, suite, targets, max_bytes) for suite, targets in by_suite.items()]
    for price in _PRICES:
        selection.commands = list(dict.fromkeys(command for tree in trees for command in tree.commands(price)))
        if size_of(selection.commands) <= max_bytes:
            return selection
    selection.commands = list(dict.fromkeys(command for suite in by_suite for command in suite.overview(files)))
    return selection


def size_of(commands: Iterable[RunCommand]) -> int:
    return sum(utf8_size(command.shell_line()) + 1 for command in commands)


class _TargetFinder:
    def __init__(self, neighbours: NeighbourFinder, files: ProjectFiles) -> None:
        self._neighbours = neighbours
        self._files = files
        self._suites: dict[str, Suite | None] = {}
        self._heirs: dict[Symbol, list[Symbol]] = {}

    def targets(self, test: Symbol) -> Iterator[tuple[Suite, Target]]:
        """A test of a base class also runs in each subclass, and perhaps only there."""
        graph = self._neighbours.graph
        own = Target(test.path, _chain(graph, test))
        heirs = self._heirs_of(own.chain[0] if test.path.endswith(".rb") else own.chain[-2]) if own.chain[1:] else []
        for target in (own, *(Target(heir.path, (*_chain(graph, heir), test)) for heir in heirs)):
            if target.path not in self._suites:
                self._suites[target.path] = suite_of(self._files, target.path)
            suite = self._suites[target.path]
            if suite and not (heirs and self._is_only_a_base(suite, target)):
                yield suite, target

    def _is_only_a_base(self, suite: Suite, target: Target) -> bool:
        is_abstract = "abstract" in target.chain[-2].signature.split()
        return is_abstract or (bool(self._heirs_of(target.chain[-2])) and not suite.can_select(self._files, target))

    def _heirs_of(self, owner: Symbol) -> list[Symbol]:
        if owner not in self._heirs:
            lineage = [owner]
            for base in lineage:
                heirs = subclasses_in_tests(self._neighbours, base)
                if "shared_" in base.signature.partition(" ")[0]:  # RSpec's groups include these by name.
                    heirs += [user.symbol for user in self._neighbours.inward(base, EdgeKind.REFERENCES)]
                lineage += [heir for heir in heirs if heir not in lineage and heir.kind is not SymbolKind.FILE]
            self._heirs[owner] = lineage[1:]
        return self._heirs[owner]


def _chain(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    return () if symbol.parent_key is None else (*_chain(graph, graph.symbol(symbol.parent_key)), symbol)


class _Tree:
    """One suite's targets, under their groups, files and folders. A price decides where the tree is cut."""

    def __init__(self, files: ProjectFiles, suite: Suite, targets: set[Target], max_bytes: int) -> None:
        self._files, self._suite = files, suite
        self._root = Target(suite.folder, is_folder=True)
        self._children: dict[Target, list[Target]] = {}
        self._counts: dict[Target, float] = {}
        paths = {target.path for target in targets}
        self._is_by_file = len(paths) * _MIN_BYTES_PER_FILE > max_bytes
        self._wanted = {self._selectable(t) for t in (map(Target, paths) if self._is_by_file else targets)}
        linked = {self._root}
        for target in sorted(self._wanted, key=lambda t: (t.path, [(s.start_line, s.id) for s in t.chain])):
            while target not in linked:
                linked.add(target)
                self._children.setdefault(parent := self._selectable(target.parent), []).append(target)
                target = parent

    def commands(self, price: float) -> list[RunCommand]:
        targets = self._cut(self._root, price)[1]
        if targets == [self._root]:
            return self._suite.run_all(self._files)
        return [self._suite.command(arguments) for arguments in self._suite.select(self._files, targets)]

    def _selectable(self, target: Target) -> Target:
        while target != self._root and target.path:
            if "".join([target.path, *target.names]).isprintable() and self._suite.can_select(self._files, target):
                return target
            target = target.parent
        return self._root

    def _cut(self, node: Target, price: float) -> tuple[float, list[Target]]:
        """Return the cheapest targets that cover what is wanted under a node, and their cost in tests and bytes."""
        parts = [] if node in self._wanted else [self._cut(child, price) for child in self._children[node]]
        apart = sum(cost for cost, _ in parts), [target for _, targets in parts for target in targets]
        if parts and node.is_folder and price == _PRICES[0]:
            return apart
        whole = self._count(node) + price * self._suite.size_of(node)
        return apart if parts and apart[0] < whole else (whole, [node])

    def _count(self, target: Target) -> float:
        """Return about how many tests a target runs."""
        if target.is_case:
            return 1
        if target not in self._counts:
            if target.is_folder:
                known = sum(self._count(child) for child in self._children.get(target, ()))
                self._counts[target] = max(self._sizes[target.path] / _BYTES_PER_TEST, known + 1)
            elif self._is_by_file:
                self._counts[target] = self._sizes[target.path] / _BYTES_PER_TEST
            else:
                self._counts[target] = self._count_in_file(target)
        return self._counts[target]

    @cached_property
    def _sizes(self) -> Counter[str]:
        """These are the bytes of test code in each file and folder."""
        sizes = Counter(find_test_files(self._files.graph, self._suite.folder))
        own: Counter[str] = Counter()
        for path, size in sizes.items():
            own[path.rpartition("/")[0]] += size
        for folder, size in own.items():
            sizes.update(dict.fromkeys((folder, *folders_above(folder)), size))
        return sizes

    def _count_in_file(self, target: Target) -> int:
        symbols = self._files.symbols(target.path)
        lines = (target.chain[-1] if target.chain else symbols[0]).line_numbers
        functions = (s for s in symbols if s.kind in CALLABLE_KINDS and s.start_line in lines)
        own = sum(is_test_case(self._files.graph, function) for function in functions)
        return own + self._count_inherited(target)

    def _count_inherited(self, target: Target) -> int:
        if target.is_case:
            return len(target.chain) > 1 and target.chain[-1].parent_key != target.chain[-2].key
        return sum(map(self._count_inherited, self._children.get(target, ())))

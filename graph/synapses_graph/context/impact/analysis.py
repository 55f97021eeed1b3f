"""Work out the impact of changing some symbols or files, or of a diff."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from synapses_graph import hints
from synapses_graph.context.impact.accessors import find_accessors
from synapses_graph.context.impact.breakages import Breakage, find_breakages
from synapses_graph.context.impact.dependents import Dependent, DependentFinder, reaching_dependents
from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff, read_symbol_diff, unread_in_diff
from synapses_graph.context.impact.imports import find_importers
from synapses_graph.context.impact.lost_entry_points import EntryPoint
from synapses_graph.context.impact.mentions import MentionList, find_mentions
from synapses_graph.context.impact.route_lines import add_later_lines_of_calls
from synapses_graph.context.impact.sought_names import Form, SoughtName, sought_names_for, sought_names_for_diff
from synapses_graph.context.impact.wiring_changes import find_wiring_changes
from synapses_graph.context.neighbours import NeighbourFinder
from synapses_graph.context.reply import count_noun, join_first_few
from synapses_graph.context.request import files_in_scope, path_filter
from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.selection import select_tests
from synapses_graph.context.served_tests import is_test_case
from synapses_graph.context.unread import files_matching, files_mentioning, files_that_could_use, referring_names
from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import UnreadFile, unread_files
from synapses_graph.languages import is_code, module_stem
from synapses_graph.model import (
    CALLABLE_KINDS,
    CONTAINER_KINDS,
    JOINED_KINDS,
    UNNAMED_KINDS,
    Confidence,
    EdgeKind,
    Symbol,
    SymbolKind,
)
from synapses_graph.search import lookup
from synapses_graph.search.settings import fields_bound_to, keys_in_section, keys_read_as, settings_read_into
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.submodules import WORKING
from synapses_graph.sources.text import BINARY_REASON
from synapses_graph.text import one_line

DEFAULT_DEPTH = 2
MAX_DEPTH = 10
_MAX_REMARKS_PER_KIND = 3
_MAX_FUNCTIONS_CHECKED_FOR_TESTS = 10
_MAX_CHANGES_SEARCHED_APART = 30
_MAX_SYMBOLS_WITH_IMPORTS = 20
_CHANGE_KIND_ORDER = list(ChangeKind)


class ImpactRequest(Struct, frozen=True):
    symbols: Sequence[str]
    files: Sequence[str]
    diff: str | None  # With no symbols or files either, None means the working tree's diff.
    depth: int
    scope: Sequence[str]
    max_command_bytes: int

    def __post_init__(self) -> None:
        if not 1 <= self.depth <= MAX_DEPTH:
            raise SynapsesError(f"the depth must be from 1 to {MAX_DEPTH}, not {self.depth}")


class Impact(Struct):
    requested: list[Symbol] = []
    changed: list[ChangedSymbol] = []
    broken: list[Dependent] = []
    callers: list[Dependent] = []
    possible_callers: list[Dependent] = []
    overrides: list[Dependent] = []
    tests: list[Dependent] = []
    commands: list[RunCommand] = []
    importers: list[Dependent] = []
    test_users: list[Dependent] = []  # These use a requested symbol on lines that `tests` does not show.
    mentions: MentionList = field(default_factory=MentionList)
    unread: list[UnreadFile] = []
    remarks: list[str] = []
    are_callee_names_rare: bool = True  # An unresolved call of a rare name is more than a wild guess.


def analyse_impact(graph: Graph, root: Path, request: ImpactRequest, is_selected: PathPredicate) -> Impact:
    """Work out the impact. `graph` must be that of the diff's new side."""
    impact, neighbours = Impact(requested=_requested_symbols(graph, root, request)), NeighbourFinder(graph)
    in_scope = path_filter(graph, root, request.scope)
    origins = [inner for symbol in impact.requested for inner in _with_members(graph, symbol)]
    accessors = [item for symbol in impact.requested for item in find_accessors(graph, symbol)]
    origins += [item.symbol for item in accessors]
    has_diff = request.diff is not None or not impact.requested
    diff = read_symbol_diff(graph, root, request.diff or WORKING, is_selected) if has_diff else SymbolDiff()
    old_linker = diff.old_linker(graph, root.name)
    breaks = find_breakages(graph, diff, old_linker)
    wiring = find_wiring_changes(graph, diff, old_linker)
    breaks += wiring.breakages
    causes = {id(item.cause) for item in breaks}
    still_used = [item for item in (*diff.unexported, *diff.ungenerated) if id(item) in causes]
    impact.changed = sorted(diff.symbols + still_used + wiring.symbols, key=_change_sort_key)
    origins += _edited_symbols(impact.changed) + [item.user for item in breaks if item.is_base_method]
    reach = DependentFinder(neighbours, list(dict.fromkeys(origins)), request.depth)
    guessed = [_as_dependent(item) for item in breaks if item.confidence is Confidence.POSSIBLE]
    impact.broken = [_as_dependent(b) for b in breaks if b.confidence is not Confidence.POSSIBLE and not b.is_uncertain]
    uncertain = [_as_dependent(item) for item in breaks if item.is_uncertain]
    impact.callers = accessors + [item for item in uncertain if not item.symbol.is_test]
    impact.callers += _not_yet_listed(reach.callers, impact.broken + uncertain)
    impact.possible_callers = guessed + _not_yet_listed(reach.possible_callers, guessed + impact.broken)
    impact.are_callee_names_rare = all(neighbours.has_a_rare_name(s) for s in origins if s.kind in CALLABLE_KINDS)
    impact.overrides, impact.tests = reach.overrides, _tests_to_run(impact, uncertain, reach)
    impact.callers += _calls_among(neighbours, impact.requested)
    _add_lines_to_rename(graph, impact, reach)
    named = [*impact.requested, *(item.symbol for item in accessors)]
    names = [*(name for s in named for name in sought_names_for(s.path, s)), *sought_names_for_diff(diff)]
    for item in (*wiring.symbols, *(breakage.cause for breakage in wiring.breakages)):
        if item.old and item.old.kind in JOINED_KINDS:
            names += sought_names_for(item.path, item.old, is_gone=True)
    impact.mentions = find_mentions(graph, names, _already_reported_lines(impact))
    impact.unread = _relevant_unread_files(graph, root, impact, diff, origins, names)
    if has_diff and not impact.changed:
        impact.remarks.append("The diff changes no indexed file.")
    impact.remarks += _lost_entry_point_remarks(wiring.lost_entry_points)
    _add_remarks(neighbours, impact, reach)
    impact.callers += _recursive_calls(graph, impact.requested)
    impact.tests = impact.tests or reach.importing_tests()
    if in_scope is not None:
        _keep_in_scope(impact, in_scope)
    inside = [symbol for symbol in origins if in_scope is None or in_scope(symbol.path)]
    _add_commands(neighbours, root, impact, inside, request.max_command_bytes)
    return impact


def _add_lines_to_rename(graph: Graph, impact: Impact, reach: DependentFinder) -> None:
    """Whoever renames a symbol also has to edit its imports, and the tests' helpers, which are no tests to run."""
    if not impact.requested:
        return
    importers = [
        item for symbol in impact.requested[:_MAX_SYMBOLS_WITH_IMPORTS] for item in find_importers(graph, symbol)
    ]
    impact.importers = [item for item in importers if not item.symbol.is_test]
    shown = {(item.symbol.key, line) for item in impact.tests if item.distance == 1 for line in item.use_lines}
    for item in [*reach.direct_test_users, *(item for item in importers if item.symbol.is_test)]:
        if lines := [line for line in item.use_lines if (item.symbol.key, line) not in shown]:
            impact.test_users.append(replace(item, use_lines=lines))
    add_later_lines_of_calls(graph, impact.requested, [*impact.callers, *impact.tests, *impact.test_users])


def _recursive_calls(graph: Graph, requested: list[Symbol]) -> Iterator[Dependent]:
    for symbol in (symbol for symbol in requested if symbol.kind in CALLABLE_KINDS):
        calls = graph.edges_to(symbol.key, EdgeKind.CALLS)
        if lines := {
            e.line for e in calls if e.source == symbol.key or graph.symbol(e.source).outermost_key == symbol.key
        }:
            yield Dependent(symbol, "calls itself", use_lines=sorted(lines))


def _calls_among(neighbours: NeighbourFinder, requested: list[Symbol]) -> Iterator[Dependent]:
    """One overload often calls another, and the search for callers leaves out all that was asked about."""
    keys = {symbol.key for symbol in requested}
    for symbol in (symbol for symbol in requested if symbol.kind in CALLABLE_KINDS):
        for caller in neighbours.inward(symbol, EdgeKind.CALLS):
            if caller.symbol.outermost_key in keys and caller.symbol.outermost_key != symbol.outermost_key:
                yield Dependent(caller.symbol, caller.why, 1, caller.confidence, caller.use_lines)


def _already_reported_lines(impact: Impact) -> set[tuple[str, int]]:
    """Return the lines that the other sections show, and those that define what the request is about."""
    users = (
        *impact.broken,
        *impact.callers,
        *impact.possible_callers,
        *impact.tests,
        *impact.importers,
        *impact.test_users,
    )
    subjects = [*impact.requested, *(item.symbol for item in impact.changed if item.symbol)]
    lines = {(item.symbol.path, line) for item in users if item.distance == 1 for line in item.use_lines}
    return lines | {(s.path, s.name_line) for s in subjects if s.kind not in (SymbolKind.FILE, *UNNAMED_KINDS)}


def _relevant_unread_files(
    graph: Graph, root: Path, impact: Impact, diff: SymbolDiff, origins: list[Symbol], sought: list[SoughtName]
) -> list[UnreadFile]:
    """Return the unread files that are subjects or mention one, and the unread code that mentions a direct caller."""
    names = {name.text for name in sought if name.form in (Form.NAME, Form.MODULE)}
    unread, paths = unread_files(graph), {*(symbol.path for symbol in origins), *diff.files, *diff.uncompared}
    direct = [item.symbol for item in impact.callers if item.distance == 1 and item.symbol.kind in CALLABLE_KINDS]
    used = names | referring_names(origins + direct) | {module_stem(p).rpartition("/")[2] for p in diff.uncompared}
    # Any large data file has the common words, so only a name of several words counts there.
    data = [f for f in unread if not (f.family or f.is_folder or f.has_text or f.reason == BINARY_REASON)]
    # In a partly parsed file, what the parser lost shows as a mention.
    mentioned = {mention.path for mention in impact.mentions.listed}
    users = {item.symbol.path for item in (*impact.broken, *impact.callers, *impact.tests)}
    relevant = unread_in_diff(diff, unread) + [file for file in unread if file.path in paths]
    relevant += files_mentioning(graph, root, files_that_could_use(unread, paths), used)
    relevant += files_mentioning(graph, root, data, [n for n in names if len(split_identifier(n)) > 1])
    relevant += files_matching(graph, root, data, {n.url_pattern: n.text for n in sought if n.form is Form.URL})
    partly_parsed = [file for file in unread if file.is_partly_parsed]
    relevant += [f for f in partly_parsed if f.path in mentioned or (f.is_in_conflict and f.path in users)]
    return list(dict.fromkeys(relevant))


def _requested_symbols(graph: Graph, root: Path, request: ImpactRequest) -> list[Symbol]:
    symbols = []
    for written in request.symbols:
        look_up = _files_under if _is_folder(graph, root, written) else lookup.find_symbols
        symbols += lookup.without_tests_and_locals(look_up(graph, root, written))
        symbols += keys_read_as(graph, written)
    symbols += [other for s in symbols for other in (*settings_read_into(graph, s), *fields_bound_to(graph, s))]
    return list(dict.fromkeys(symbols + [file for path in request.files for file in _files_under(graph, root, path)]))


def _is_folder(graph: Graph, root: Path, written: str) -> bool:
    """Return whether the text names a folder. A bare word does so only if no symbol has that name."""
    if lookup.is_request(root, written):
        return False
    is_path = written.isprintable() and not lookup.PHP_FULL_NAME.fullmatch(written)
    is_there = is_path and os.path.isdir(root / lookup.relative_path(root, written))
    return is_there and all(symbol.kind is SymbolKind.FILE for symbol in lookup.matching_symbols(graph, root, written))


def _files_under(graph: Graph, root: Path, written: str) -> list[Symbol]:
    return files_in_scope(graph, path_filter(graph, root, [written]))


def _with_members(graph: Graph, symbol: Symbol) -> list[Symbol]:
    symbols = [symbol, *keys_in_section(graph, symbol)]
    for container in symbols:
        if container.kind in CONTAINER_KINDS or container.kind is SymbolKind.TYPE:
            symbols += [member for member in graph.members(container) if member not in symbols[:1]]
    implementers = graph.symbols(edge.source for edge in graph.edges_to(symbol.key, EdgeKind.IMPLEMENTS))
    # A C++ method's calls go to its definition, not to its declaration.
    methods = [implementer for implementer in implementers if implementer.kind is SymbolKind.METHOD]
    return symbols + [method for method in methods if method.qualified_name == symbol.qualified_name]


def _edited_symbols(changed: list[ChangedSymbol]) -> list[Symbol]:
    """Return the edited symbols. A file itself counts only if nothing but its own lines, such as imports, changed."""
    symbols = [item.symbol for item in changed if item.symbol is not None]
    with_more = {item.path for item in changed if item.id != item.path}
    return [symbol for symbol in symbols if symbol.kind is not SymbolKind.FILE or symbol.path not in with_more]


def _change_sort_key(item: ChangedSymbol) -> tuple[bool, int, bool, str]:
    subject = item.symbol or item.old
    return bool(subject and subject.is_test), _CHANGE_KIND_ORDER.index(item.change), item.id == item.path, item.path


def _as_dependent(item: Breakage) -> Dependent:
    return Dependent(item.user, item.why, 1, item.confidence, sorted(item.lines))


def _not_yet_listed(reached: list[Dependent], listed: list[Dependent]) -> list[Dependent]:
    keys = {item.symbol.key for item in listed}
    return [item for item in reached if item.symbol.key not in keys]


def _tests_to_run(impact: Impact, uncertain: list[Dependent], reach: DependentFinder) -> list[Dependent]:
    """Return the tests that changed, or that reach the change or what it broke."""
    graph = reach.neighbours.graph
    edited = [item.symbol for item in impact.changed if item.symbol]
    named = [Dependent(symbol, "changed", 0) for symbol in edited]
    named += [Dependent(item.symbol, item.why, 1, item.confidence) for item in impact.broken]
    tests = [item for item in named + _not_yet_listed(uncertain, named) if is_test_case(graph, item.symbol)]
    tests += _not_yet_listed(reach.tests, tests)
    # One change's own tests must not hide those of another, which tests reach only from afar.
    for symbol in edited if 1 < len(edited) <= _MAX_CHANGES_SEARCHED_APART else ():
        if symbol.kind in CALLABLE_KINDS:
            tests += _not_yet_listed(reaching_dependents(reach.neighbours, [symbol]), tests)
    affected = (item.symbol for item in impact.broken + uncertain if not is_test_case(graph, item.symbol))
    users = [symbol for symbol in affected if symbol.is_test or symbol.kind is not SymbolKind.FILE]
    indirect = [replace(test, distance=test.distance + 1) for test in DependentFinder(reach.neighbours, users, 1).tests]
    return tests + _not_yet_listed(indirect, tests)


def _add_commands(
    neighbours: NeighbourFinder, root: Path, impact: Impact, origins: list[Symbol], max_bytes: int
) -> None:
    """The list leaves out the tests that were asked about, or that are inside what changed, but they have to run."""
    own = [symbol for symbol in origins if is_test_case(neighbours.graph, symbol)]
    selection = select_tests(neighbours, root, [*(item.symbol for item in impact.tests), *own], max_bytes)
    impact.commands = selection.commands
    if selection.paths_without_runner:
        paths = [one_line(path) for path in selection.paths_without_runner]
        impact.remarks.append(f"No test runner is known for {join_first_few(paths, _MAX_REMARKS_PER_KIND)}.")


def _lost_entry_point_remarks(lost: list[EntryPoint]) -> list[str]:
    remarks = [f"{item.name} is no longer called by {item.caller}." for item in lost[:_MAX_REMARKS_PER_KIND]]
    more = len(lost) - len(remarks)
    return [*remarks, f"A framework no longer calls {count_noun(more, 'more symbol')}."] if more else remarks


def _add_remarks(neighbours: NeighbourFinder, impact: Impact, reach: DependentFinder) -> None:
    edited = [item.symbol for item in impact.changed if item.symbol is not None and item.change is not ChangeKind.ADDED]
    functions = [symbol for symbol in impact.requested + edited if symbol.kind in CALLABLE_KINDS and not symbol.is_test]
    if not any(item.distance == 1 for item in (*impact.broken, *impact.callers, *impact.tests)):
        impact.remarks += [neighbours.no_callers_remark(symbol) for symbol in functions[:_MAX_REMARKS_PER_KIND]]
    if not impact.tests and any(map(is_code, [s.path for s in impact.requested] + [c.path for c in impact.changed])):
        impact.remarks.append("No test is known to reach this.")
    elif len(impact.requested) + len(impact.changed) > 1:
        checked = [function for function in functions if not function.is_constructor][:_MAX_FUNCTIONS_CHECKED_FOR_TESTS]
        if untested := [f.qualified_name for f in checked if not DependentFinder(neighbours, [f], 1).tests]:
            impact.remarks.append(f"No test is known to reach {', '.join(untested)}.")
    for name, count in sorted(impact.mentions.unlisted.items(), key=lambda pair: -pair[1])[:_MAX_REMARKS_PER_KIND]:
        places = f"{count_noun(count, 'more line')}, far from any `{name.owner}`"
        impact.remarks.append(
            f"`{name.text}` is a common word: it is also in {places}. {hints.EXACT_SEARCH} lists them."
        )
    if reach.is_truncated:
        impact.remarks.append("There are too many callers to follow them all further.")


def _keep_in_scope(impact: Impact, in_scope: PathPredicate) -> None:
    outside = 0
    users = (impact.broken, impact.callers, impact.possible_callers, impact.importers)
    for section in (*users, impact.overrides, impact.tests, impact.test_users):
        inside = [item for item in section if in_scope(item.symbol.path)]
        outside += len(section) - len(inside)
        section[:] = inside
    mentions = [mention for mention in impact.mentions.listed if in_scope(mention.path)]
    if cut := len(impact.mentions.listed) - len(mentions):
        impact.remarks.append(f"Outside the scope: {count_noun(cut, 'more mention')}.")
    impact.mentions.listed = mentions
    if outside:
        impact.remarks.append(f"Outside the scope: {count_noun(outside, 'more symbol')}.")

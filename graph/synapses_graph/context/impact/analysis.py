"""Answer "what does this reach?" for symbols, files or a diff."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from synapses_graph.context.impact.breaks import Break, find_breaks
from synapses_graph.context.impact.diff import Change, Changed, Diff, read_diff, unread_in
from synapses_graph.context.impact.mentions import Mentions, find_mentions, name_of, names_in
from synapses_graph.context.impact.reach import Reach, Reached
from synapses_graph.context.neighbours import Neighbours, no_callers
from synapses_graph.context.reply import counted
from synapses_graph.context.request import files_in_scope, path_filter
from synapses_graph.context.unread import holding, names_of, possible_users
from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import Unread, unread_files
from synapses_graph.languages import is_code, module_stem
from synapses_graph.model import CALLABLE_KINDS, CONTAINER_KINDS, Confidence, EdgeKind, Kind, Symbol
from synapses_graph.search import lookup
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.submodules import WORKING
from synapses_graph.sources.text import BINARY

DEFAULT_DEPTH = 2
MAX_DEPTH = 10
_MAX_REMARKS = 3
_MAX_CHECKED_FOR_TESTS = 10
_CHANGE_ORDER = list(Change)


class Question(Struct, frozen=True):
    symbols: Sequence[str]
    files: Sequence[str]
    diff: str | None  # With nothing else to go on, the working tree's.
    depth: int
    scope: Sequence[str]

    def __post_init__(self) -> None:
        if not 1 <= self.depth <= MAX_DEPTH:
            raise SynapsesError(f"the depth must be from 1 to {MAX_DEPTH}, not {self.depth}")


class Impact(Struct):
    asked: list[Symbol] = []
    changed: list[Changed] = []
    broken: list[Reached] = []
    callers: list[Reached] = []
    possible_callers: list[Reached] = []
    overrides: list[Reached] = []
    tests: list[Reached] = []
    mentions: Mentions = field(default_factory=Mentions)
    unread: list[Unread] = []
    remarks: list[str] = []
    has_rare_names: bool = True  # A call that is known by name alone is more than a wild guess.


def analyse(graph: Graph, root: Path, question: Question, wanted: PathTest) -> Impact:
    """`graph` is that of the diff's new side."""
    impact, neighbours = Impact(asked=_asked(graph, root, question)), Neighbours(graph)
    in_scope = path_filter(graph, root, question.scope)
    origins = [inner for symbol in impact.asked for inner in _with_members(graph, symbol)]
    has_diff = question.diff is not None or not impact.asked
    diff = read_diff(graph, root, question.diff or WORKING, wanted) if has_diff else Diff()
    breaks = find_breaks(graph, root.name, diff)
    causes = {id(item.cause) for item in breaks}
    impact.changed = sorted(diff.symbols + [lost for lost in diff.lost_names if id(lost) in causes], key=_change_order)
    origins += _edited(impact.changed) + [item.user for item in breaks if item.is_contract]
    reach = Reach(neighbours, list(dict.fromkeys(origins)), question.depth)
    guessed = [_broken(item) for item in breaks if item.confidence is Confidence.POSSIBLE]
    impact.broken = [_broken(b) for b in breaks if b.confidence is not Confidence.POSSIBLE and not b.is_doubt]
    doubts = [_broken(item) for item in breaks if item.is_doubt]
    impact.callers = [item for item in doubts if not item.symbol.is_test]
    impact.callers += _without(reach.callers, impact.broken + doubts)
    impact.possible_callers = guessed + _without(reach.possible, guessed + impact.broken)
    impact.has_rare_names = all(neighbours.has_a_rare_name(s) for s in origins if s.kind in CALLABLE_KINDS)
    impact.overrides, impact.tests = reach.overrides, _tests(impact, doubts, reach, neighbours)
    names = [*filter(None, (name_of(symbol.path, symbol) for symbol in impact.asked)), *names_in(diff)]
    impact.mentions = find_mentions(graph, names, _listed_lines(impact))
    impact.unread = _unread(graph, root, impact, diff, origins, {name.text for name in names})
    if has_diff and not impact.changed:
        impact.remarks.append("The diff changes no indexed file.")
    _add_remarks(neighbours, impact, reach)
    impact.tests = impact.tests or reach.importing_tests()
    if in_scope is not None:
        _keep_in_scope(impact, in_scope)
    return impact


def _listed_lines(impact: Impact) -> set[tuple[str, int]]:
    """Return the lines that the other sections show, and those that define what the question is about."""
    users = (*impact.broken, *impact.callers, *impact.possible_callers, *impact.tests)
    subjects = [*impact.asked, *(item.symbol for item in impact.changed if item.symbol)]
    lines = {(item.symbol.path, line) for item in users if item.distance == 1 for line in item.lines}
    return lines | {(s.path, s.name_line) for s in subjects if s.kind not in (Kind.FILE, Kind.SECTION)}


def _unread(
    graph: Graph, root: Path, impact: Impact, diff: Diff, origins: list[Symbol], names: set[str]
) -> list[Unread]:
    """A file counts if it is a subject, or has a subject's name, or is code that has the name of a direct caller."""
    unread, paths = unread_files(graph), {symbol.path for symbol in origins} | diff.files.keys() | diff.unread.keys()
    direct = [item.symbol for item in impact.callers if item.distance == 1 and item.symbol.kind in CALLABLE_KINDS]
    used = names | names_of(origins + direct) | {module_stem(path).rpartition("/")[2] for path in diff.unread}
    code = possible_users(unread, paths)
    # Any large file of data has the common words, so only a name of several words counts there.
    data = [file for file in unread if not (file.family or file.is_folder or file.has_text or file.reason == BINARY)]
    # In a partly parsed file, what the parser lost shows as a mention.
    mentioned = {mention.path for mention in impact.mentions.listed}
    users = {item.symbol.path for item in (*impact.broken, *impact.callers, *impact.tests)}
    found = unread_in(diff, unread) + [file for file in unread if file.path in paths]
    found += holding(graph, root, code, used) + holding(graph, root, data, [n for n in names if len(parts_of(n)) > 1])
    partly_parsed = [file for file in unread if file.is_partly_parsed]
    found += [file for file in partly_parsed if file.path in mentioned or (file.is_in_conflict and file.path in users)]
    return list(dict.fromkeys(found))


def _asked(graph: Graph, root: Path, question: Question) -> list[Symbol]:
    found = []
    for written in question.symbols:
        look_up = _files if _is_folder(graph, root, written) else lookup.find
        found += lookup.obvious(look_up(graph, root, written))
    return list(dict.fromkeys(found + [file for path in question.files for file in _files(graph, root, path)]))


def _is_folder(graph: Graph, root: Path, written: str) -> bool:
    """A bare word is a folder only if no symbol is called so."""
    is_there = written.isprintable() and os.path.isdir(root / lookup.relative_path(root, written))
    return is_there and all(symbol.kind is Kind.FILE for symbol in lookup.matches(graph, root, written))


def _files(graph: Graph, root: Path, written: str) -> list[Symbol]:
    return files_in_scope(graph, path_filter(graph, root, [written]))


def _with_members(graph: Graph, symbol: Symbol) -> list[Symbol]:
    found = [symbol]
    for holder in found:
        if holder.kind in CONTAINER_KINDS or holder.kind is Kind.TYPE:
            found += [member for member in graph.members(holder) if member not in found[:1]]
    implementers = graph.symbols(edge.source for edge in graph.edges_to(symbol.key, EdgeKind.IMPLEMENTS))
    # A C++ method's calls go to its definition, not to its declaration.
    return found + [s for s in implementers if s.qualified_name == symbol.qualified_name and s.kind is Kind.METHOD]


def _edited(changed: list[Changed]) -> list[Symbol]:
    """An edit to a file's own lines, such as its imports, concerns its importers only if it is all there is."""
    symbols = [item.symbol for item in changed if item.symbol is not None]
    with_more = {item.path for item in changed if item.id != item.path}
    return [symbol for symbol in symbols if symbol.kind is not Kind.FILE or symbol.path not in with_more]


def _change_order(item: Changed) -> tuple[bool, int, bool, str]:
    about = item.symbol or item.old
    return bool(about and about.is_test), _CHANGE_ORDER.index(item.change), item.id == item.path, item.path


def _broken(item: Break) -> Reached:
    return Reached(item.user, item.why, 1, item.confidence, sorted(item.lines))


def _without(reached: list[Reached], listed: list[Reached]) -> list[Reached]:
    keys = {item.symbol.key for item in listed}
    return [item for item in reached if item.symbol.key not in keys]


def _tests(impact: Impact, doubts: list[Reached], reach: Reach, neighbours: Neighbours) -> list[Reached]:
    """Those that were changed, or reach the change or what it broke. A call known by name alone leads to none."""
    edited = [item.symbol for item in impact.changed if item.symbol and item.symbol.kind in CALLABLE_KINDS]
    found = [Reached(symbol, "changed", 0) for symbol in edited if symbol.is_test]
    found += [Reached(item.symbol, item.why, 1, item.confidence) for item in impact.broken if item.symbol.is_test]
    found += _without([item for item in doubts if item.symbol.is_test], found)
    found += _without(reach.tests, found)
    users = [i.symbol for i in impact.broken + doubts if not i.symbol.is_test and i.symbol.kind is not Kind.FILE]
    indirect = [replace(test, distance=test.distance + 1) for test in Reach(neighbours, users, 1).tests]
    found += _without(indirect, found)
    return sorted(found, key=lambda item: item.distance)


def _add_remarks(neighbours: Neighbours, impact: Impact, reach: Reach) -> None:
    edited = [item.symbol for item in impact.changed if item.symbol is not None and item.change is not Change.ADDED]
    functions = [symbol for symbol in impact.asked + edited if symbol.kind in CALLABLE_KINDS and not symbol.is_test]
    if not any(item.distance == 1 for item in (*impact.broken, *impact.callers, *impact.tests)):
        impact.remarks += [no_callers(neighbours.graph, symbol) for symbol in functions[:_MAX_REMARKS]]
    if not impact.tests and any(map(is_code, [s.path for s in impact.asked] + [c.path for c in impact.changed])):
        impact.remarks.append("No test is known to reach this.")
    elif len(impact.asked) + len(impact.changed) > 1:
        looked_at = [function for function in functions if not function.is_constructor][:_MAX_CHECKED_FOR_TESTS]
        if untested := [each.qualified_name for each in looked_at if not Reach(neighbours, [each], 1).tests]:
            impact.remarks.append(f"No test is known to reach {', '.join(untested)}.")
    for name, count in sorted(impact.mentions.unlisted.items(), key=lambda pair: -pair[1])[:_MAX_REMARKS]:
        places = f"{counted(count, 'more line')}, far from any `{name.owner}`"
        impact.remarks.append(f"`{name.text}` is a common word: it is also in {places}. An exact `search` lists them.")
    if reach.is_cut:
        impact.remarks.append("There are too many callers to follow them all further.")


def _keep_in_scope(impact: Impact, in_scope: PathTest) -> None:
    outside = 0
    for section in (impact.broken, impact.callers, impact.possible_callers, impact.overrides, impact.tests):
        kept = [item for item in section if in_scope(item.symbol.path)]
        outside += len(section) - len(kept)
        section[:] = kept
    mentions = [mention for mention in impact.mentions.listed if in_scope(mention.path)]
    if cut := len(impact.mentions.listed) - len(mentions):
        impact.remarks.append(f"Outside the scope: {counted(cut, 'more mention')}.")
    impact.mentions.listed = mentions
    if outside:
        impact.remarks.append(f"Outside the scope: {counted(outside, 'more symbol')}.")

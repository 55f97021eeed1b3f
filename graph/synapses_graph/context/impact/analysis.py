"""Answer "what does this reach?" for symbols, files or a diff."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.impact.breaks import Break, find_breaks
from synapses_graph.context.impact.diff import Change, Changed, read_diff
from synapses_graph.context.impact.reach import Reach, Reached
from synapses_graph.context.neighbours import Neighbours, no_callers
from synapses_graph.context.reply import counted
from synapses_graph.context.request import path_filter
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, CONTAINER_KINDS, Confidence, EdgeKind, Kind, Symbol
from synapses_graph.search import lookup
from synapses_graph.sources.changes import ends_elsewhere
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.submodules import WORKING

DEFAULT_DEPTH = 2
MAX_DEPTH = 10
_MAX_REMARKS = 3
_RISKY = (Change.REMOVED, Change.SIGNATURE)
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
    remarks: list[str] = []
    has_rare_names: bool = True  # A call that is known by name alone is more than a wild guess.


def analyse(graph: Graph, root: Path, question: Question, wanted: PathTest) -> Impact:
    impact, neighbours = Impact(asked=_asked(graph, root, question)), Neighbours(graph)
    in_scope = path_filter(graph, root, question.scope)
    origins = [inner for symbol in impact.asked for inner in _with_members(graph, symbol)]
    breaks: list[Break] = []
    if question.diff is not None or not impact.asked:
        diff = read_diff(graph, root, question.diff or WORKING, wanted)
        breaks = find_breaks(graph, root.name, diff)
        missed = [lost for lost in diff.lost_names if any(item.cause is lost for item in breaks)]
        impact.changed = sorted(diff.symbols + missed, key=_change_order)
        origins += _edited(impact.changed) + [item.user for item in breaks if item.kind is None]
        if ends_elsewhere(question.diff or WORKING) and any(item.change in _RISKY for item in impact.changed):
            impact.remarks.append("Callers are those of the working tree, so a fix that is only there hides a break.")
        if not impact.changed:
            impact.remarks.append("The diff changes no indexed file.")
    reach = Reach(neighbours, list(dict.fromkeys(origins)), question.depth)
    guessed = [_broken(item) for item in breaks if item.confidence is Confidence.POSSIBLE]
    impact.broken = [_broken(item) for item in breaks if item.confidence is not Confidence.POSSIBLE]
    impact.callers = _without(reach.callers, impact.broken)
    impact.possible_callers = guessed + _without(reach.possible, guessed + impact.broken)
    impact.has_rare_names = all(neighbours.has_a_rare_name(s) for s in origins if s.kind in CALLABLE_KINDS)
    impact.overrides, impact.tests = reach.overrides, _tests(impact, reach, neighbours)
    _add_remarks(graph, impact, reach)
    if in_scope is not None:
        _keep_in_scope(impact, in_scope)
    return impact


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
    is_inside = path_filter(graph, root, [written])
    assert is_inside is not None
    return sorted(graph.symbols(key for key, path in graph.file_keys() if is_inside(path)), key=lambda file: file.path)


def _with_members(graph: Graph, symbol: Symbol) -> list[Symbol]:
    found = [symbol]
    for holder in found:
        if holder.kind in CONTAINER_KINDS or holder.kind is Kind.TYPE:
            found += [member for member in graph.members(holder) if member not in found[:1]]
    implementers = [edge.source for edge in graph.edges_to(symbol.key, EdgeKind.IMPLEMENTS)]
    # A C++ method's calls go to its definition, not to its declaration.
    return found + [
        s for s in graph.symbols(implementers) if s.qualified_name == symbol.qualified_name and s.kind is Kind.METHOD
    ]


def _edited(changed: list[Changed]) -> list[Symbol]:
    """An edit to a file's own lines, such as its imports, concerns its importers only if it is all there is."""
    symbols = [item.symbol for item in changed if item.symbol is not None]
    with_more = {item.path for item in changed if item.id != item.path}
    return [symbol for symbol in symbols if symbol.kind is not Kind.FILE or symbol.path not in with_more]


def _change_order(item: Changed) -> tuple[bool, int, bool, str]:
    about = item.symbol or item.old
    return bool(about and about.is_test), _CHANGE_ORDER.index(item.change), item.id == item.path, item.path


def _broken(item: Break) -> Reached:
    return Reached(item.user, item.why, 1, item.confidence, item.lines)


def _without(reached: list[Reached], listed: list[Reached]) -> list[Reached]:
    keys = {item.symbol.key for item in listed}
    return [item for item in reached if item.symbol.key not in keys]


def _tests(impact: Impact, reach: Reach, neighbours: Neighbours) -> list[Reached]:
    """Those that were changed, or reach the change or what it broke. Failing that, those that may."""
    edited = [item.symbol for item in impact.changed if item.symbol and item.symbol.kind in CALLABLE_KINDS]
    found = [Reached(symbol, "changed", 0) for symbol in edited if symbol.is_test]
    found += [Reached(item.symbol, item.why, 1, item.confidence) for item in impact.broken if item.symbol.is_test]
    found += _without(reach.tests, found)
    found += _without(_tests_behind(neighbours, impact.broken), found)
    if impact.has_rare_names:
        found += _without([replace(item, lines=[]) for item in impact.possible_callers if item.symbol.is_test], found)
    if not found and impact.has_rare_names:
        guesses = _tests_behind(neighbours, impact.possible_callers)
        found = [replace(t, why=f"{t.why}; not proven from there", confidence=Confidence.POSSIBLE) for t in guesses]
    return sorted(found, key=lambda item: item.distance) or reach.importing_tests()


def _tests_behind(neighbours: Neighbours, users: list[Reached]) -> list[Reached]:
    symbols = [item.symbol for item in users if not item.symbol.is_test and item.symbol.kind is not Kind.FILE]
    return [replace(test, distance=test.distance + 1) for test in Reach(neighbours, symbols, 1).tests]


def _add_remarks(graph: Graph, impact: Impact, reach: Reach) -> None:
    edited = [item.symbol for item in impact.changed if item.symbol is not None and item.change is not Change.ADDED]
    subjects = [symbol for symbol in impact.asked + edited if symbol.kind in CALLABLE_KINDS and not symbol.is_test]
    if not any(item.distance == 1 for item in (*impact.broken, *impact.callers, *impact.tests)):
        impact.remarks += [no_callers(graph, symbol) for symbol in subjects[:_MAX_REMARKS]]
    if subjects and not impact.tests:
        impact.remarks.append("No test is known to reach this.")
    if reach.is_cut:
        impact.remarks.append("There are too many callers to follow them all further.")


def _keep_in_scope(impact: Impact, in_scope: PathTest) -> None:
    outside = 0
    for section in (impact.broken, impact.callers, impact.possible_callers, impact.overrides, impact.tests):
        kept = [item for item in section if in_scope(item.symbol.path)]
        outside += len(section) - len(kept)
        section[:] = kept
    if outside:
        impact.remarks.append(f"Outside the scope: {counted(outside, 'more symbol')}.")

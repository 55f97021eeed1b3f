"""Find the routes that a diff adds, removes or alters, and the requests and renders that it leaves without a target."""

from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.impact.breakages import Breakage
from synapses_graph.context.impact.diff import ChangedSymbol, ChangeKind, SymbolDiff, removal_of
from synapses_graph.context.impact.lost_entry_points import EntryPoint, lost_entry_points
from synapses_graph.context.impact.name_changes import NameChanges
from synapses_graph.context.impact.setting_changes import SettingComparison, edited_settings
from synapses_graph.context.impact.template_changes import broken_template_reads
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.index.build.joining import possible_templates, stored_rows
from synapses_graph.index.graph import Graph
from synapses_graph.index.old_revision import OldRevisionLinker
from synapses_graph.model import ORDINAL_BITS, SymbolKind, symbol_key
from synapses_graph.wiring.join.edges import Joiner
from synapses_graph.wiring.join.names import Targets
from synapses_graph.wiring.join.route_entry import RouteEntry
from synapses_graph.wiring.rows import FileRows, RenderRow, RequestRow, Row, UsesRow
from synapses_graph.wiring.strings import ROUTE_NAME

_RouteName = tuple[str, str]  # These are the file, and the method with the pattern.


class WiringChanges(Struct):
    symbols: list[ChangedSymbol] = []
    breakages: list[Breakage] = []
    lost_entry_points: list[EntryPoint] = []


def find_wiring_changes(graph: Graph, diff: SymbolDiff, old_linker: OldRevisionLinker) -> WiringChanges:
    if not diff.files:
        return WiringChanges()
    files = stored_rows(graph.connection)
    old_files = old_linker.wiring_rows(files)
    templates = possible_templates(graph.connection)
    old_templates = old_linker.possible_templates(templates)
    is_unchanged = _rows_by_path(old_files) == _rows_by_path(files) and templates.keys() == old_templates.keys()
    changes, added = WiringChanges(), set[int]()
    if not is_unchanged and (files or old_files):
        old, new = Joiner(old_files, old_templates), Joiner(files, templates)
        changes = _Comparison(graph, diff, old_linker, old, new).run()
        settings = SettingComparison(graph, old.settings, new.settings)
        changes.symbols += settings.removed()
        changes.breakages += settings.breakages()
        added = settings.added()
    changes.symbols += edited_settings(graph, diff, added)
    changes.breakages += broken_template_reads(graph, diff, old_linker, old_files, old_templates)
    changes.breakages = _once_per_line(changes.breakages)
    return changes


def _once_per_line(breakages: list[Breakage]) -> list[Breakage]:
    """A line may reach one name in several ways, such as a setting and its environment variable. Keep the surest."""
    seen: set[tuple[int, str, int]] = set()
    for item in sorted(breakages, key=lambda item: (item.is_uncertain, item.confidence)):
        name = item.cause.old.qualified_name if item.cause.old else item.cause.id
        item.lines = {line for line in item.lines if (item.user.key, name, line) not in seen}
        seen.update((item.user.key, name, line) for line in item.lines)
    return [item for item in breakages if item.lines]


def _rows_by_path(files: list[FileRows]) -> dict[str, list[Row]]:
    return {file.path: file.rows for file in files}


class _Comparison:
    def __init__(self, graph: Graph, diff: SymbolDiff, old_linker: OldRevisionLinker, old: Joiner, new: Joiner) -> None:
        self._names = NameChanges(graph, diff, old, new)
        self._graph = graph
        self._old_linker = old_linker
        self._old, self._new = old, new
        self._old_routes = {route.key: route for route in old.routes}
        self._new_routes = {route.key: route for route in new.routes}
        self._removed: dict[_RouteName, ChangedSymbol] = {}
        self._lost_entry_points = lost_entry_points(old_linker, old.files, new.files)

    def run(self) -> WiringChanges:
        before, after = ({_name_of(route): route for route in joiner.routes} for joiner in (self._old, self._new))
        changed = []
        for name, route in after.items():
            if name not in before or self._description(before[name]) != self._description(route):
                kind = ChangeKind.EDITED if name in before else ChangeKind.ADDED
                changed.append(ChangedSymbol(route.path, kind, None, 0, self._graph.symbol(route.key)))
        self._removed = {name: removal_of(*name, SymbolKind.ROUTE) for name in before if name not in after}
        changed += self._names.changed_symbols()
        breakages: dict[tuple[int, str], Breakage] = {}
        for file in self._new.files:
            for line, breakage in self._breakages_in(file):
                breakages.setdefault((breakage.user.key, breakage.why), breakage).lines.add(line)
        broken = [*self._names.broken_models(), *breakages.values()]
        return WiringChanges([*self._removed.values(), *changed], broken, sorted(self._lost_entry_points.values()))

    def _description(self, route: RouteEntry) -> tuple[object, ...]:
        return route.name, self._handler_id(route), [step.name for step in route.steps]

    def _handler_id(self, route: RouteEntry) -> str:
        if route.handler is None:
            return ""
        path, _, handler = self._old_linker.locate(route.handler)
        return f"{path}::{handler.qualified_name}"

    def _breakages_in(self, file: FileRows) -> Iterator[tuple[int, Breakage]]:
        """Look up each use, as it is written now, in both the old wiring and the new."""
        for (row, kind, before), (_, _, after) in zip(self._old.uses(file), self._new.uses(file), strict=True):
            if type(row) is UsesRow and row.reaches_all:
                yield from ((row.line, sender) for sender in self._lost_receivers(file, row, before))
            elif type(row) is UsesRow:
                if breakage := self._names.breakage_of(file, row, before, after):
                    yield row.line, breakage
            elif before and (lost := self._loss(row, before, after)):
                confidence = min(confidence for _, confidence in before)
                user = self._graph.symbol(symbol_key(file.file_id, row.owner))
                yield row.line, Breakage(user, lost[0], f"{edge_verb(kind, confidence)} {lost[1]}", confidence, set())
            elif type(row) is RequestRow and before and after:
                yield from ((row.line, sender) for sender in self._lost_handler(file, row, before, after))

    def _lost_handler(self, file: FileRows, row: RequestRow, before: Targets, after: Targets) -> Iterator[Breakage]:
        """A route such as a resource's outlives its action. A base class from a dependency may still answer it."""
        old, confidence = self._old_routes[before[0][0]], before[0][1]
        if old.handler is not None and all(self._new_routes[key].handler is None for key, _ in after):
            path, _, handler = self._old_linker.locate(old.handler)
            user = self._graph.symbol(symbol_key(file.file_id, row.owner))
            why = f"requests {_name_of(old)[1]}, which no longer reaches {handler.qualified_name}"
            cause = removal_of(path, handler.qualified_name, handler.kind)
            yield Breakage(user, cause, why, confidence, set(), is_uncertain=True)

    def _lost_receivers(self, file: FileRows, row: UsesRow, before: Targets) -> Iterator[Breakage]:
        """An event needs no receiver, so its sender is to be checked and is not broken."""
        for key, confidence in before:
            if lost := self._lost_entry_points.get(key):
                user = self._graph.symbol(symbol_key(file.file_id, row.owner))
                cause, why = removal_of(lost.path, lost.name, SymbolKind.FUNCTION), f"no longer reaches {lost.name}"
                yield Breakage(user, cause, why, confidence, set(), is_uncertain=True)

    def _loss(self, row: Row, before: Targets, after: Targets) -> tuple[ChangedSymbol, str] | None:
        """Return the removal that breaks a use, and the words for what it used."""
        if isinstance(row, RequestRow):
            return self._lost_route(row, self._old_routes[before[0][0]], after)
        if after or not isinstance(row, RenderRow):
            return None
        path = self._old.template_path(before[0][0] >> ORDINAL_BITS)
        return removal_of(path, path, SymbolKind.FILE), f"the removed {path}"

    def _lost_route(self, row: RequestRow, old: RouteEntry, after: Targets) -> tuple[ChangedSymbol, str] | None:
        path, name = _name_of(old)
        cause, reached = self._removed.get((path, name)), [self._new_routes[key] for key, _ in after]
        named = ROUTE_NAME.search(row.url)
        if not reached:
            is_name_gone = named and all(route.name != old.name for route in self._new.routes)
            what = (
                f"the route named {named[1]}, which is gone" if named and is_name_gone else f"the removed route {name}"
            )
            return cause or removal_of(path, name, SymbolKind.ROUTE), what
        is_same = any(
            _name_of(route)[1] == name or self._handler_id(route) == self._handler_id(old) for route in reached
        )
        is_only_renamed = any(route.shape == old.shape for route in reached)
        if cause is None or named or is_same or is_only_renamed:
            return None
        return cause, f"the removed route {name}, and now reaches {_name_of(reached[0])[1]}"


def _name_of(route: RouteEntry) -> _RouteName:
    return route.path, f"{route.method} {route.written_pattern}"

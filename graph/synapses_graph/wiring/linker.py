"""Turn one file's calls into rows, by applying the frameworks' models to them.

A call inside a function may depend on the function's parameters. It is first read as it stands, with holes. Then each
caller reads it again with its own arguments, and states the rows that come out differently. So a project's wrapper
around a framework needs no description, and its routes and requests are placed where their strings are written.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from synapses_graph.languages.facts import FileBody
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.hierarchy import HierarchyEdges
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.wiring.calls import HTTP_METHODS, Call, router_identity
from synapses_graph.wiring.definitions import (
    Definition,
    is_parameter_identity,
    is_variable_identity,
    parameter_identity,
)
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import ModelSet
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, RequestRow, RouteRow, RouterRow, Row, SupersedesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import HOLE, ROUTE_NAME_START, literal_part
from synapses_graph.wiring.values import Lazy, Object

_MAX_RUNS_PER_CALL = 500
# A call is dropped if this many steps reach no framework. In mongoose, single calls took over a million.
_MAX_STEPS_WITHOUT_WIRING = 2000
_LOCAL_ORIGIN = re.compile(r"^https?://(?:localhost|127\.0\.0\.1)?[:\d]*(?=/)")


def link_wiring(resolver: Resolver, file: LoadedFile, body: FileBody, models: ModelSet) -> list[Row]:
    return _WiringLinker(TermEvaluator(resolver, file, models)).run(body)


class _WiringLinker:
    def __init__(self, evaluator: TermEvaluator) -> None:
        self._evaluator = evaluator
        self._own_rows: dict[tuple[LoadedFile, int], list[Row]] = {}
        self._possible_effects = 0  # This counts the calls read so far that could emit rows, given other arguments.
        self._without_effects: set[tuple[LoadedFile, int]] = set()

    def run(self, body: FileBody) -> list[Row]:
        evaluator, rows = self._evaluator, list[Row]()
        frame = evaluator.frame_of(evaluator.file)
        in_wrappers = {row for function in frame.terms.functions for row in function.dependent_calls}
        for place in body.calls:
            lazy, evaluator.owner = Lazy(frame, place.row), place.owner
            decorated = evaluator.definition_of(frame.file.entity(place.owner)) if place.is_decorator else None
            evaluator.allow_steps(_MAX_STEPS_WITHOUT_WIRING)
            with suppress(TooDeepError):
                for row in self._rows_of(lazy, decorated):
                    origin = _origin(lazy, row) if place.row in in_wrappers else ""
                    placed = replace(row, owner=place.owner, line=place.line, end_line=place.end_line)
                    rows.append(replace(placed, origin=origin, is_in_test=place.is_in_test))
        evaluator.allow_steps()
        for framework in evaluator.models.frameworks:
            if framework.read_file is not None:
                with suppress(TooDeepError):
                    evaluator.choices.every(
                        partial(framework.read_file, SourceFile(evaluator, body, rows)), _MAX_RUNS_PER_CALL
                    )
        with suppress(TooDeepError):
            rows += self._mounts_under_interfaces({router for row in rows for router in _routers_added_to(row)})
        return _without_repeats(rows)

    def _mounts_under_interfaces(self, used_routers: set[str]) -> Iterator[MountRow]:
        """A method that adds routes to its parameter may be called only through an interface that it implements."""
        frame = self._evaluator.frame_of(self._evaluator.file)
        for number, function in enumerate(frame.terms.functions if used_routers else ()):
            for position in range(0 if function.is_anonymous else len(function.parameters)):
                if (identity := parameter_identity(frame, number, position)) in used_routers:
                    edges = HierarchyEdges(self._evaluator.resolver).edges_from(frame.file.entity(function.ordinal))
                    for base in (base for kind, base, _ in edges if kind is EdgeKind.OVERRIDES):
                        parent = _interface_parameter(self._evaluator.definition_of(base), position)
                        yield MountRow(parent, identity, is_dispatched=True)

    def _rows_of(self, lazy: Lazy, decorated: Definition | None = None) -> list[Row]:
        runs = self._evaluator.choices.every(partial(self._rows_of_one_run, lazy, decorated), _MAX_RUNS_PER_CALL)
        return list(dict.fromkeys(row for rows in runs for row in rows if not _says_nothing(row)))

    def _rows_of_one_run(self, lazy: Lazy, decorated: Definition | None) -> list[Row]:
        call = self._evaluator.call_at(lazy, decorated)
        call.rows = rows = list[Row]()
        if self._evaluator.models.has_effects(call.path):
            self._evaluator.allow_steps()
        is_modelled, _ = self._evaluator.models.apply(call)
        if rows:
            self._evaluator.allow_steps()
        self._possible_effects += is_modelled or _may_have_effects(call)
        if not is_modelled and isinstance(callee := call.callee, Definition):
            function = callee if callee.is_function else callee.constructor() if callee.is_class else None
            if function is not None:
                self._read_wrapper(call, function)
        return rows

    def _decorated_by(self, call: Lazy) -> Definition | None:
        ordinals = (ordinal for ordinal, rows in call.frame.terms.decorators.items() if call.row in rows)
        return next((self._evaluator.definition_of(call.frame.file.entity(ordinal)) for ordinal in ordinals), None)

    def _read_wrapper(self, call: Call, function: Definition) -> None:
        if function.entity.parent.is_interface:
            for position, passed in enumerate(argument.value() for argument in call.positional):
                if isinstance(passed, Object) and passed.identity and self._is_router(passed):
                    call.emit(MountRow(call.router(passed), _interface_parameter(function, position)))
        if (entered := self._evaluator.enter(call, function)) is None:
            return
        frame, terms = entered
        own_frame, used_routers = self._evaluator.frame_of(frame.file), set[str]()
        differences = list[Row]()
        for row in terms.dependent_calls:
            own_call, decorated = Lazy(own_frame, row), self._decorated_by(Lazy(own_frame, row))
            if (frame.file, row) not in self._own_rows:
                self._own_rows[frame.file, row] = []  # A recursive function finds this.
                effects_before = self._possible_effects
                self._own_rows[frame.file, row] = self._rows_of(own_call, decorated)
                if self._possible_effects == effects_before:
                    self._without_effects.add((frame.file, row))
            if (frame.file, row) in self._without_effects:
                continue
            self._possible_effects += 1
            own = self._own_rows[frame.file, row]
            used_routers.update(router for own_row in own for router in _routers_added_to(own_row))
            differences += _differences(own_call, own, self._rows_of(Lazy(frame, row), decorated))
        if (verb := call.name.upper()) in HTTP_METHODS:  # Its name says what its options may hide.
            differences = [
                replace(r, method=verb) if type(r) is RequestRow and not r.method else r for r in differences
            ]
        call.emit(*self._on_own_router(call, differences))
        for position, parameter in enumerate(terms.parameters):
            if (identity := function.parameter_identity(position)) in used_routers:
                passed = call.argument(f"{parameter.name}|{position}")
                if isinstance(passed, Object | Definition) and router_identity(passed):
                    call.emit(MountRow(call.router(passed), identity))

    def _is_router(self, value: Object) -> bool:
        makers = self._evaluator.models.call_filter.router_makers
        return bool(value.rows or (not value.is_unknown and makers.search(value.path.encode())))

    def _on_own_router(self, call: Call, differences: list[Row]) -> list[Row]:
        """The routes that a factory makes from its arguments belong only to the router that this call returns."""
        made = call.lazy.value() if any(map(_routers_added_to, differences)) else None
        links = (row for row in made.rows if isinstance(row, MountRow)) if isinstance(made, Object) else ()
        if (link := next((row for row in links if row.is_same_router), None)) is None:
            return differences
        call.router(made)
        moved = [row for row in differences if isinstance(row, MiddlewareRow) and row.router == link.child]
        rest = [row for row in differences if row not in moved]
        return [
            *(replace(row, router=link.parent) for row in moved),
            *(replace(row, through=link.parent) if isinstance(row, RouteRow | MountRow) else row for row in rest),
        ]


def _interface_parameter(method: Definition, position: int) -> str:
    return f"{method.id}#{position}"


def _may_have_effects(call: Call) -> bool:
    """Where types are declared, a wrapper's arguments cannot change a callee that is known without them."""
    callee = call.callee
    if not call.frame.file.language.is_statically_typed or call.lazy.term[0] != TermOp.CALL:
        return True
    if isinstance(callee, Definition):
        return callee.entity.parent.is_interface
    is_passed = call.lazy.operands[0].term[0] == TermOp.PARAMETER
    return is_passed or not isinstance(callee, Object) or callee.is_unknown or call.evaluator.models.has_rules_for(call)


def _differences(own_call: Lazy, own: list[Row], bound: list[Row]) -> list[Row]:
    """Return the rows that the caller's arguments change, and supersede the wrapper's own versions of them."""
    on_parameters = {
        _meaning(row, with_router=False)
        for row in own
        if any(is_parameter_identity(router) or is_variable_identity(router) for router in _routers_added_to(row))
    }
    same = {_meaning(row) for row in own}
    new = [r for r in bound if _meaning(r) not in same and _meaning(r, with_router=False) not in on_parameters]
    if all(isinstance(row, RouterRow | MountRow | MiddlewareRow) for row in new) and len(bound) - len(new) >= len(own):
        return []  # These only describe the routers that were passed.
    kept = {_meaning(row, with_router=False) for row in bound if row not in new}
    lost = [row for row in own if _meaning(row, with_router=False) not in kept and not _stands_alone(row, new)]
    supporting = [row for row in bound if isinstance(row, RouterRow | MountRow) and row not in new] if new else []
    return [*new, *supporting, *(SupersedesRow(_origin(own_call, row)) for row in lost)]


def _stands_alone(own: Row, new: list[Row]) -> bool:
    """A request such as `/users/{id}` is complete, even though one caller fills in the hole."""
    if isinstance(own, SupersedesRow):
        return True
    urls = [_LOCAL_ORIGIN.sub("", literal_part(row.url)) for row in new if isinstance(row, RequestRow)]
    if not isinstance(own, RequestRow):
        return False
    slashes = _LOCAL_ORIGIN.sub("", literal_part(own.url)).count("/")
    return all(url.count("/") == slashes and ROUTE_NAME_START not in url for url in urls)


def _meaning(row: Row, *, with_router: bool = True) -> Row:
    """Return a row without the labels of its holes, which do not change what it says."""
    if isinstance(row, RequestRow):
        return replace(row, url=HOLE.sub("\0", row.url))
    if isinstance(row, RouteRow):  # A caller that knows the router's type is surer of the same route.
        row = replace(row, confidence=Confidence.EXACT)
    if isinstance(row, MountRow) and not with_router:
        return replace(row, parent="")
    return replace(row, router="") if isinstance(row, RouteRow | MiddlewareRow) and not with_router else row


def _routers_added_to(row: Row) -> tuple[str, ...]:
    if isinstance(row, MountRow):
        return (row.parent,)
    return (row.router,) if isinstance(row, RouteRow | MiddlewareRow) else ()


def _origin(call: Lazy, row: Row) -> str:
    return f"{call.frame.file.path}#{call.row}:{zlib.crc32(repr(row).encode(errors='replace')):x}"


def _says_nothing(row: Row) -> bool:
    return isinstance(row, MountRow) and row.parent == row.child


def _without_repeats(rows: list[Row]) -> list[Row]:
    """Keep the first of the rows that describe one router, which every route on it emits again."""
    seen, kept = Counter[Row](), []
    for row in rows:
        is_about_router = isinstance(row, RouterRow | MountRow | MiddlewareRow | SupersedesRow)
        key = replace(row, owner=0, line=0, end_line=0) if is_about_router else row
        seen[key] += 1
        kept += [row] if seen[key] == 1 else []
    return kept

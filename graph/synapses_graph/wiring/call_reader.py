"""Turn one call into rows, by applying a framework's rule to it or by following it into the project's own wrapper.

A call inside a function may depend on the function's parameters. It is first read as it stands, with holes. Then each
caller reads it again with its own arguments, and states the rows that come out differently. So a project's wrapper
around a framework needs no description, and its routes and requests are placed where their strings are written.
"""

from contextlib import closing, suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.terms import TermOp
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.wiring.calls import Call, router_identity
from synapses_graph.wiring.definitions import Definition, interface_parameter_identity, is_parameter_identity
from synapses_graph.wiring.evaluator import TermEvaluator, TooComplexError
from synapses_graph.wiring.row_differences import differences, routers_added_to
from synapses_graph.wiring.rows import HTTP_METHODS, MiddlewareRow, MountRow, RequestRow, RouteRow, Row
from synapses_graph.wiring.values import Lazy, Object

MAX_RUNS_PER_CALL = 500


class _WrappedCall(Struct, frozen=True):
    """A call in a wrapper that a caller's arguments may give another meaning."""

    row: int
    own_rows: list[Row]  # These are its rows as it stands.


class CallReader:
    def __init__(self, evaluator: TermEvaluator) -> None:
        self._evaluator = evaluator

    def rows_of(self, lazy: Lazy, decorated: Definition | None) -> list[Row]:
        runs = self._evaluator.choices.every(partial(self._rows_of_one_run, lazy, decorated), MAX_RUNS_PER_CALL)
        rows = (row for rows in runs for row in rows if not (isinstance(row, MountRow) and row.parent == row.child))
        return list(dict.fromkeys(rows))

    def _rows_of_one_run(self, lazy: Lazy, decorated: Definition | None) -> list[Row]:
        call = self._evaluator.call_at(lazy, decorated)
        call.rows = rows = list[Row]()
        if self._evaluator.models.has_effects(call.path):
            self._evaluator.found_framework()
        is_modelled, _ = self._evaluator.models.apply(call)
        if rows:
            self._evaluator.found_framework()
        if not is_modelled and (function := _function_called(call)):
            if function.entity.parent.is_interface:
                self._pass_routers_to_interface(call, function)
            if wrapped := self._wrapped_calls(function):
                self._read_wrapper(call, function, wrapped)
        return rows

    def _wrapped_calls(self, function: Definition) -> list[_WrappedCall]:
        """Most functions wrap nothing. That is found out once, by an evaluator that owes nothing to any caller."""
        found = function.function()
        if found is None or not found[2].dependent_calls:
            return []
        file, number = found[0].file, found[1]
        key = ("wrapped calls", file, number)
        return self._evaluator.resolver.memo.cached(key, partial(self._find_wrapped_calls, file, number), [])

    def _find_wrapped_calls(self, file: LoadedFile, number: int) -> list[_WrappedCall]:
        wrapped = []
        evaluator = TermEvaluator(self._evaluator.resolver, file, self._evaluator.models)
        with closing(evaluator), suppress(TooComplexError):  # The wrapper's own file reports this.
            reader, frame = CallReader(evaluator), evaluator.frame_of(file)
            evaluator.owner = frame.terms.functions[number].ordinal
            for row in frame.terms.functions[number].dependent_calls:
                lazy = Lazy(frame, row)
                with evaluator.looking_for_framework():
                    rows = reader.rows_of(lazy, _decorated_by(lazy))
                    if rows or any(evaluator.choices.every(partial(reader._may_have_rows, lazy), MAX_RUNS_PER_CALL)):
                        wrapped.append(_WrappedCall(row, rows))
        return wrapped

    def _may_have_rows(self, lazy: Lazy) -> bool:
        """Return whether a call that has no rows as it stands could have some, given a caller's arguments."""
        call, models = self._evaluator.call_at(lazy), self._evaluator.models
        if models.may_emit_rows(call):
            return True
        if function := _function_called(call):
            return function.entity.parent.is_interface or bool(self._wrapped_calls(function))
        if not isinstance(call.callee, Object) or not call.callee.is_unknown:
            return False
        is_member = lazy.term[0] == TermOp.CALL and lazy.operands[0].term[0] == TermOp.MEMBER
        return not is_member or call.name.encode() in models.call_filter.names

    def _read_wrapper(self, call: Call, function: Definition, wrapped: list[_WrappedCall]) -> None:
        if (entered := self._evaluator.enter(call, function)) is None:
            return
        frame, terms = entered
        own_frame, rows = self._evaluator.frame_of(frame.file), list[Row]()
        for inner in wrapped:
            own_call = Lazy(own_frame, inner.row)
            rows += differences(own_call, inner.own_rows, self.rows_of(Lazy(frame, inner.row), _decorated_by(own_call)))
        if (verb := call.name.upper()) in HTTP_METHODS:  # Its name says what its options may hide.
            rows = [replace(row, method=verb) if type(row) is RequestRow and not row.method else row for row in rows]
        call.emit(*_kept_to_one_call(call, rows))
        used_routers = {router for inner in wrapped for row in inner.own_rows for router in routers_added_to(row)}
        for position, parameter in enumerate(terms.parameters if used_routers else ()):
            if (identity := function.parameter_identity(position)) in used_routers:
                passed = call.argument(f"{parameter.name}|{position}")
                if isinstance(passed, Object | Definition) and router_identity(passed):
                    call.emit(MountRow(call.router(passed), identity))

    def _pass_routers_to_interface(self, call: Call, method: Definition) -> None:
        makers = self._evaluator.models.call_filter.router_makers
        for position, passed in enumerate(argument.value() for argument in call.positional):
            if not isinstance(passed, Object) or not passed.identity:
                continue
            if passed.rows or (not passed.is_unknown and makers.search(passed.path.encode())):
                call.emit(MountRow(call.router(passed), interface_parameter_identity(method, position)))


def _function_called(call: Call) -> Definition | None:
    callee = call.callee
    if not isinstance(callee, Definition):
        return None
    return callee if callee.is_function else callee.constructor() if callee.is_class else None


def _decorated_by(call: Lazy) -> Definition | None:
    ordinals = (ordinal for ordinal, rows in call.frame.terms.decorators.items() if call.row in rows)
    return next((call.frame.evaluator.definition_of(call.frame.file.entity(ordinal)) for ordinal in ordinals), None)


def _kept_to_one_call(call: Call, rows: list[Row]) -> list[Row]:
    """The routes that a wrapper makes from its arguments are only under the routers that the same call makes."""
    made = call.lazy.value() if any(map(routers_added_to, rows)) else None
    links = (row for row in made.rows if isinstance(row, MountRow)) if isinstance(made, Object) else ()
    if (link := next((row for row in links if row.is_same_router), None)) is None:
        return _kept_to_own_groups(call, rows)
    call.router(made)
    moved = [row for row in rows if isinstance(row, MiddlewareRow) and row.router == link.child]
    rest = [row for row in rows if row not in moved]
    return [
        *(replace(row, router=link.parent) for row in moved),
        *(replace(row, through=link.parent) if isinstance(row, RouteRow | MountRow) else row for row in rest),
    ]


def _kept_to_own_groups(call: Call, rows: list[Row]) -> list[Row]:
    """A group that a callback is given has one id for all callers, so each call marks its own mounts of it."""
    mounts = [row for row in rows if isinstance(row, MountRow) and is_parameter_identity(row.child)]
    if not mounts:
        return rows
    mark = call.identity(*(mount.prefix for mount in mounts))
    routes = [replace(row, through=mark) if isinstance(row, RouteRow) else row for row in rows if row not in mounts]
    return [*routes, *(replace(mount, mark=mark) for mount in mounts)]

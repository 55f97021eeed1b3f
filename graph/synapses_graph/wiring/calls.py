"""A call, as a framework's model sees it: its arguments, and the ways to state what it means.

A model names an argument with a selector. `0` is the first positional argument and `-1` the last, `name` is a keyword
argument, `1.method` is a field of an argument, and `1:-1` is a list of several. `this` is the receiver, and `@` is the
definition that the call decorates. In `0|rule`, the first one that is present counts. `callee` is what is called.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import Path, PathSyntax
from synapses_graph.wiring.rows import HTTP_METHODS, EdgeRow, MiddlewareRow, MountRow, RouterRow, Row, Step
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Frame, Lazy, ListValue, Object, Record, Value, as_text

if TYPE_CHECKING:
    from synapses_graph.wiring.evaluator import TermEvaluator

_SLICE = re.compile(r"(-?\d*):(-?\d*)")
# This finds the method in names such as `get`, `MapGet`, `GetAsync`, `postForObject` and `http.MethodPost`.
_METHOD_IN_NAME = re.compile(rf"(?:^|(?<=[._a-z]))({'|'.join(f'{m}|{m.title()}' for m in HTTP_METHODS)})(?![a-z])")
_MAX_WRAPPER_DEPTH = 6


class Call:
    def __init__(self, lazy: Lazy, callee: Value, arguments: Sequence[Lazy], decorated: Definition | None) -> None:
        self.lazy = lazy
        self.frame: Frame = lazy.frame
        self.evaluator: TermEvaluator = lazy.frame.evaluator
        self.callee = callee
        self.decorated = decorated
        self.syntax = PathSyntax()  # This is set to that of the framework whose rule is being applied.
        self.rows: list[Row] | None = None  # It is None while only the call's result is wanted.
        self._written = arguments

    @property
    def path(self) -> str:
        """Return the callee's access path, or its symbol id if it is in the project."""
        if isinstance(self.callee, Object):
            return self.callee.path
        return self.callee.id if isinstance(self.callee, Definition) else ""

    @property
    def name(self) -> str:
        return re.split(r"[./:]", self.path.removesuffix("()"))[-1]

    @property
    def receiver(self) -> Value:
        return self.callee.receiver if isinstance(self.callee, Object | Definition) else None

    @property
    def context(self) -> str:
        return f"{self.frame.context}#{self.lazy.row}"

    @cached_property
    def positional(self) -> list[Lazy]:
        arguments = []
        for argument in self._written:
            op, _, of_fields, _ = argument.term
            if op == TermOp.SPREAD and not of_fields:
                spread = argument.operands[0].value()
                parts = spread.parts if isinstance(spread, ListValue) else argument.operands
                arguments += [part for part in parts if isinstance(part, Lazy)]
            elif op not in (TermOp.KEYWORD, TermOp.SPREAD):
                arguments.append(argument)
        return arguments

    @cached_property
    def keywords(self) -> Record:
        is_keyword = [a.term[0] == TermOp.KEYWORD or a.term[:3] == (TermOp.SPREAD, "", 1) for a in self._written]
        return Record(tuple(a for a, keep in zip(self._written, is_keyword, strict=True) if keep))

    def argument(self, selector: str) -> Value:
        """Return the value that a selector names, or None if there is none."""
        for option in selector.split("|") if selector else ():
            first, *fields = option.split(".")
            value = self._top_argument(first)
            for field in fields:
                value = _field_of(value, field)
            if value is not None:
                return value
        return None

    def _top_argument(self, selector: str) -> Value:
        if selector == "callee":
            return self.callee
        if selector in ("this", "@"):
            return self.receiver if selector == "this" else self.decorated
        if bounds := _SLICE.fullmatch(selector):
            return ListValue(tuple(self.positional[int(bounds[1] or 0) : int(bounds[2]) if bounds[2] else None]))
        if selector.lstrip("-").isdecimal():
            is_there = -len(self.positional) <= int(selector) < len(self.positional)
            return self.positional[int(selector)].value() if is_there else None
        return self.keywords.get(selector)

    def items(self, selector: str) -> list[Value]:
        return self.evaluator.members.items(self.argument(selector))

    def text(self, selector: str) -> str:
        """Return an argument as a string that may have holes. An absent one is empty."""
        return "" if (value := self.argument(selector)) is None else as_text(value)

    def known_text(self, selector: str) -> str:
        return "" if has_hole(text := self.text(selector)) else text

    def pattern(self, selector: str) -> Path:
        return self.syntax.parse(self.text(selector))

    def methods(self, selector: str) -> tuple[str, ...]:
        """Return the HTTP methods in an argument, which are strings or constants such as `http.MethodPost`."""
        names = [
            item.path if isinstance(item, Object) and not item.is_unknown else item for item in self.items(selector)
        ]
        return tuple(dict.fromkeys(filter(None, (method_in_name(name) for name in names if isinstance(name, str)))))

    def steps(self, selector: str) -> tuple[Step, ...]:
        return tuple(filter(None, map(step_of, self.items(selector))))

    def emit(self, *rows: Row) -> None:
        if self.rows is not None:
            self.rows += rows

    def use(
        self, used: Value, word: str = "", kind: EdgeKind = EdgeKind.REFERENCES, *, is_likely: bool = False
    ) -> None:
        """Emit an edge to a definition, on the lines of the call that have `word`."""
        if isinstance(used, Definition) and used.key is not None and not used.is_anonymous:
            self.emit(EdgeRow(used.key, kind, Confidence.LIKELY if is_likely else Confidence.EXACT, word=word))

    def result(self, path: str = "", **options: Value) -> Object:
        """Return the call's result as a new object. By default its access path is the callee's, with parentheses."""
        canonical = self.evaluator.models.canonical(path or f"{self.path}()")
        return Object(path=canonical, label=self.lazy.label(), identity=self.identity(), call=self, options=options)

    def identity(self, *distinctions: object) -> str:
        """Return an id for what the call makes. In a loop or a wrapper, `distinctions` tell the results apart."""
        digest = zlib.crc32(repr(distinctions).encode(errors="replace")) if distinctions else 0
        return f"{self.frame.file.path}#{self.lazy.row}:{digest:x}"

    def new_router(self, path: str, row: RouterRow, parent: Value = None, steps: tuple[Step, ...] = ()) -> Object:
        """Return a new router, with the properties in `row`, whose id is filled in here."""
        router, above = self.result(path), _as_object(parent)
        router.identity = self.identity(row.prefix, row.namespace, row.methods)
        router.rows = (replace(row, id=router.identity),)
        if parent is not None:
            mount = MountRow(router_identity(parent), router.identity)
            router.rows += (mount, *(above.rows if above else ()))
        router.rows += (MiddlewareRow(router.identity, steps),) if steps else ()
        return router

    def router(self, value: Value) -> str:
        """Return the id of a router, and emit the rows that describe it. A function stands for its first parameter."""
        if found := _as_object(value):
            self.emit(*found.rows)
        return router_identity(value)


def _as_object(value: Value) -> Object | None:
    if isinstance(value, Record):
        return _as_object(value.instance)
    return value.external if isinstance(value, Definition) else value if isinstance(value, Object) else None


def router_identity(value: Value) -> str:
    if found := _as_object(value):
        return found.identity
    if isinstance(value, Definition):
        return value.parameter_identity(0) if value.is_function else value.id
    return ""


def _field_of(value: Value, name: str) -> Value:
    if isinstance(value, Record):
        return value.get(name)
    found = _as_object(value)
    return found.options.get(name) if found else None


def method_in_name(name: str) -> str:
    last = name.rpartition(".")[2]
    found = _METHOD_IN_NAME.search(last[:1].upper() + last[1:])
    return found[1].upper() if found else ""


def handler_of(value: Value, depth: int = 0) -> tuple[Definition | None, tuple[Step, ...]]:
    """Return the function or class that a value stands for, and its wrappers, as in `login_required(view)`."""
    call = value.call if isinstance(value, Object | Definition) else None
    if call is not None and depth < _MAX_WRAPPER_DEPTH and not (isinstance(value, Definition) and value.is_instance):
        for argument in reversed(call.positional):
            inner, steps = handler_of(argument.value(), depth + 1)
            if inner is not None and not inner.is_instance:
                return inner, (step_of_call(call), *steps)
        if isinstance(call.receiver, Definition) and isinstance(call.callee, Object):  # It is like `View.as_view()`.
            return call.receiver, ()
        if isinstance(call.callee, Definition) and (not isinstance(value, Definition) or value.is_anonymous):
            return call.callee, ()  # A factory's anonymous function is a part of the factory.
    if isinstance(value, Record):
        return handler_of(value.instance, depth + 1)
    return (value if isinstance(value, Definition) else None), ()


def step_of(value: Value) -> Step | None:
    """Describe a value that is used as middleware."""
    if isinstance(value, Object | Definition) and value.call is not None:
        return step_of_call(value.call)
    if isinstance(value, Definition):
        return Step("<anonymous>" if value.is_anonymous else value.name, None if value.is_anonymous else value.key)
    return Step(value.label) if isinstance(value, Object) and value.label else None


def step_of_call(call: Call) -> Step:
    return Step(call.lazy.label(), call.callee.key if isinstance(call.callee, Definition) else None)

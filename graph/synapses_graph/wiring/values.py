"""The values that terms evaluate to, as a framework's model sees them.

A value is a string, which may have holes, None for null, or one of the classes here. Lists, records and arguments
are lazy, so a model pays only for what it reads.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Final, TypeAlias

from msgspec import Struct

from synapses_graph.languages.terms import FileTerms, Function, Term, TermOp
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import Namespace, ValueSet
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.strings import hole

if TYPE_CHECKING:
    from synapses_graph.wiring.calls import Call
    from synapses_graph.wiring.definitions import Definition
    from synapses_graph.wiring.evaluator import TermEvaluator

UNKNOWN_ROOT: Final = "*"  # The access path of a value of unknown type starts with this.
Value: TypeAlias = "str | Object | Definition | ListValue | Record | Namespace | None"


class Frame:
    """A file's terms, with the arguments of the calls that have been entered."""

    __slots__ = ("bound_calls", "cache", "callers", "context", "depth", "evaluator", "file", "receiver", "terms")

    def __init__(self, evaluator: "TermEvaluator", file: LoadedFile, terms: FileTerms) -> None:
        self.evaluator = evaluator
        self.file = file
        self.terms = terms
        self.context = file.path  # It tells this frame from every other.
        self.bound_calls: dict[int, Call] = {}  # The key is a function's number.
        self.receiver: Definition | None = None
        self.depth = 0
        self.callers: tuple[Function, ...] = ()  # These functions were entered on the way here.
        self.cache: dict[int, Value] = {}

    def entered(self, context: str, calls: "dict[int, Call]", receiver: "Definition | None", depth: int) -> "Frame":
        frame = Frame(self.evaluator, self.file, self.terms)
        frame.context, frame.bound_calls = f"{self.context}<{context}>", self.bound_calls | calls
        frame.receiver, frame.depth = receiver or self.receiver, depth
        return frame

    def evaluate(self, row: int) -> Value:
        return self.evaluator.evaluate(self, row)


class Lazy(Struct, frozen=True, gc=False):
    """A term that has not been evaluated yet."""

    frame: Frame
    row: int

    @property
    def term(self) -> Term:
        return self.frame.terms.rows[self.row]

    @property
    def operands(self) -> "list[Lazy]":
        return [Lazy(self.frame, row) for row in self.term[3]]

    def value(self) -> Value:
        return self.frame.evaluate(self.row)

    def types(self) -> ValueSet:
        """Return the resolver's values, which know their type arguments. See `Framework.typed_calls`."""
        op, name, number, _ = self.term
        expression = self.frame.terms.types.get(self.row, number if op in (TermOp.NAME, TermOp.SELF) else 0)
        if values := self.frame.evaluator.members.expressions_of(self.frame).evaluate(expression):
            return values
        if op != TermOp.PARAMETER or (call := self.frame.bound_calls.get(number)) is None:
            return ()
        position = [parameter.name for parameter in self.frame.terms.functions[number].parameters].index(name)
        passed = call.keywords.lazy(name) or next(iter(call.positional[position:]), None)
        return passed.types() if passed else ()

    def label(self) -> str:
        """Return the term roughly as it is written, without arguments: `auth.require` for `auth.require("x")`."""
        op, text, _, operands = self.term
        if op == TermOp.MEMBER:
            return f"{self.operands[0].label()}.{text}".lstrip(".")
        if op in (TermOp.CALL, TermOp.KEYWORD, TermOp.SPREAD, TermOp.DEFAULT) and operands:
            return self.operands[0].label()
        return text


class Object(Struct, kw_only=True, eq=False):
    """A value from outside the project, or one whose type is unknown."""

    path: str = UNKNOWN_ROOT  # This is its access path, such as `flask.Blueprint().route`.
    label: str = ""  # It names the value in a hole.
    identity: str = ""  # This is its id as a router, which is the same from every file.
    receiver: Value = None  # It is a member of this value.
    call: "Call | None" = None  # It is the result of this call.
    rows: tuple[Row, ...] = ()  # These describe it as a router, and are emitted once something is added to it.
    options: dict[str, Value] = {}  # A model keeps here what later calls need, such as a client's base URL.

    @property
    def is_unknown(self) -> bool:
        return self.path.startswith(UNKNOWN_ROOT)


class ListValue(Struct, frozen=True):
    parts: "tuple[Lazy | Spread | Value, ...]"  # A SPREAD term or a `Spread` stands for several items.


class Spread(Struct, frozen=True):
    items: Value


class Record(Struct, frozen=True):
    """A dictionary, an object literal or a struct literal."""

    fields: "tuple[Lazy, ...]"  # Each is a KEYWORD or SPREAD term.
    instance: Value = None  # This is the instance of the type that the literal names, if it names one.

    def entries(self, _open_spreads: "tuple[tuple[str, int], ...]" = ()) -> "Iterator[tuple[str, Lazy]]":
        """A record may spread itself, as in `this.form = {...this.form}`. A wrapper may be nested in itself too."""
        for field in self.fields:
            op, name, _, operands = field.term
            if op == TermOp.KEYWORD:
                yield name, Lazy(field.frame, operands[0])
            elif op == TermOp.SPREAD and _open_spreads.count(place := (field.frame.file.path, field.row)) < 2:
                inner = field.frame.evaluate(operands[0])
                yield from inner.entries((*_open_spreads, place)) if isinstance(inner, Record) else ()

    def lazy(self, name: str) -> Lazy | None:
        return dict(self.entries()).get(name)

    def get(self, name: str) -> Value:
        return field.value() if (field := self.lazy(name)) else None


def is_unknown(value: Value) -> bool:
    return isinstance(value, Object) and value.is_unknown


def as_text(value: Value) -> str:
    """Return a value as a string. Anything but a string becomes a hole, unless a model has given it a `text`."""
    if isinstance(value, Object):
        return as_text(value.options["text"]) if "text" in value.options else hole(value.label)
    return value if isinstance(value, str) else hole()

"""What an expression can turn out to be. A result is a tuple of alternatives; the empty one is "unknown"."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.expressions import MAX_ALTERNATIVES
from synapses_graph.languages.language import Module
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, Kind
from synapses_graph.resolve.workspace import Entity


class Value(Struct, frozen=True, kw_only=True, gc=False):
    level: int = 0  # 0 is an instance, 1 its type, 2 the type of that (`type[X]` in an annotation).
    inferred: bool = False
    doubtful: bool = False  # One of several that a call could mean, with nothing to say which.


Values = tuple[Value, ...]
Bindings = dict[str, Values]  # What each type parameter stands for.


class Object(Value, frozen=True):
    """A class or its instance. The arguments are instances: a `list[Item]` holds items."""

    entity: Entity
    arguments: tuple[Values, ...] = ()


class Parameter(Value, frozen=True):
    """A type variable, and the instances that it is bound by."""

    name: str
    bound: Values = ()


class Callback(Value, frozen=True):
    """A function known only by its type."""

    result: Values
    parameters: tuple[Values, ...] = ()


class Member(Value, frozen=True):
    entity: Entity
    receiver: Value | None = None
    owner: Object | None = None  # The declaring class, with the receiver's type arguments.


class Function(Member, frozen=True):
    type_arguments: tuple[Values, ...] = ()

    @property
    def passes_receiver(self) -> bool:
        return self.entity.declaration.takes_receiver and self.receiver is not None and not self.receiver.level


class Overloads(Value, frozen=True):
    """Functions of one name, of which a call means one."""

    candidates: tuple[Function, ...]
    is_open: bool = False  # There may be more, outside the project.


class Variable(Member, frozen=True):
    """A variable or property that has been named but not yet read."""


class Namespace(Value, frozen=True):
    module: Module


class Alias(Value, frozen=True):
    """A place that holds one name, as `global using Name = Target` makes."""

    name: str
    target: Values


class Super(Value, frozen=True):
    above: Entity
    receiver: Value


class Foreign(Value, frozen=True):
    """From outside the project: an imported name, or an instance of one. Without a name, its type is not known."""

    name: str
    in_library: bool = False
    holds_ours: bool = False  # It has type arguments, which its methods may return.
    held: Values = ()  # The first of those. An outside wrapper may pass its members on.


class Opaque(Value, frozen=True):
    """Known not to be one of the project's symbols, such as a field, but it could hold anything."""


_TYPED = (Object, Parameter, Foreign, Callback, Function)
NOTHING: Values = ()
OPAQUE: Values = (Opaque(),)
OUTSIDE: Values = (Foreign(""),)


def value_of(entity: Entity) -> Value:
    """Return what a definition's name means."""
    declaration = entity.declaration
    kind = declaration.kind
    if kind in CLASS_KINDS or declaration.is_nominal:
        return Object(entity, level=1)
    if (kind in CALLABLE_KINDS and not declaration.is_property) or declaration.is_callable:
        return Function(entity)
    if kind is Kind.MODULE or kind is Kind.FILE:
        return Namespace(Module((entity.unit.path,), ordinal=entity.ordinal))
    return Variable(entity)


def name_of(value: Value) -> str:
    return (
        value.entity.declaration.name if isinstance(value, Object) else value.name if isinstance(value, Foreign) else ""
    )


def is_builtin(value: Object, name: str) -> bool:
    return value.entity.is_library and value.entity.declaration.name == name


def union(groups: Iterable[Values]) -> Values:
    merged: list[Value] = []
    for group in groups:
        for value in group:
            if value not in merged:
                merged.append(value)
    return tuple(merged[:MAX_ALTERNATIVES])


def as_inferred(values: Values) -> Values:
    return tuple([value if value.inferred else replace(value, inferred=True) for value in values])


def as_doubtful(values: Iterable[Value]) -> Values:
    return tuple([replace(value, doubtful=True) for value in values])


def shift(values: Values, levels: int) -> Values:
    """Move between types and their instances. What cannot move that way is dropped."""
    return tuple(
        [
            replace(value, level=value.level + levels)
            for value in values
            if value.level + levels >= 0 and isinstance(value, _TYPED) and not value.doubtful
        ]
    )


def is_informative(values: Values) -> bool:
    return any(not isinstance(value, Opaque) for value in values)


def is_outside(values: Values) -> bool:
    """Whether these are known to hold nothing of the project's."""
    for value in values:
        if isinstance(value, Object) and value.entity.is_library:
            is_complete = len(value.arguments) >= len(value.entity.declaration.type_parameters)
            if not (is_complete and all(map(is_outside, value.arguments))):
                return False
        elif not isinstance(value, Foreign) or value.holds_ours:
            return False
    return bool(values)


def functions_in(values: Iterable[Value]) -> list[Function]:
    found: list[Function] = []
    for value in values:
        if isinstance(value, Overloads):
            found += [replace(f, inferred=True) for f in value.candidates] if value.inferred else value.candidates
        elif isinstance(value, Function):
            found.append(value)
    return found


def gathered(values: Sequence[Value], *, is_open: bool = False) -> Values:
    """Join definitions of one name. Functions wait for a call to choose; of the others, each kind's first stands."""
    others: dict[object, Value] = {}
    for value in sorted(values, key=_is_unusual):
        if not isinstance(value, Function | Overloads):
            others.setdefault((_sort_of(value), value.doubtful), value)
    functions = sorted(dict.fromkeys(functions_in(values)), key=_is_unusual)
    if len(functions) > 1 or (functions and is_open):
        return (Overloads(tuple(functions), is_open), *others.values())
    return (*functions, *others.values())


def _sort_of(value: Value) -> object:
    if isinstance(value, Object | Member):
        return value.entity.declaration.kind, len(value.entity.declaration.type_parameters)
    return type(value)


def _is_unusual(value: Value) -> bool:
    """A variable's `extern` declaration counts, as its definition is the symbol."""
    declaration = value.entity.declaration if isinstance(value, Object | Member) else None
    return value.doubtful or (
        declaration is not None and (declaration.is_unusual or (declaration.is_prototype and type(value) is Variable))
    )

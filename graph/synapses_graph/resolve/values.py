"""What an expression can turn out to be. A result is a tuple of alternatives; the empty one is "unknown"."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.expressions import MAX_ALTERNATIVES
from synapses_graph.languages.language import Module
from synapses_graph.resolve.workspace import Entity


class Value(Struct, frozen=True, kw_only=True, gc=False):
    level: int = 0  # 0 is an instance, 1 its type, 2 the type of that (`type[X]` in an annotation).
    inferred: bool = False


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


class Member(Value, frozen=True):
    entity: Entity
    receiver: Value | None = None
    owner: Object | None = None  # The declaring class, with the receiver's type arguments.


class Function(Member, frozen=True): ...


class Variable(Member, frozen=True):
    """A variable or property that has been named but not yet read."""


class Namespace(Value, frozen=True):
    module: Module


class Super(Value, frozen=True):
    above: Entity
    receiver: Value


class Foreign(Value, frozen=True):
    """From outside the project: an imported name, or an instance of one."""

    name: str
    in_library: bool = False


class Opaque(Value, frozen=True):
    """Known not to be one of the project's symbols, such as a field, but it could hold anything."""


_TYPED = (Object, Parameter, Foreign, Callback, Function)
NOTHING: Values = ()
OPAQUE: Values = (Opaque(),)


def union(groups: Iterable[Values]) -> Values:
    merged: list[Value] = []
    for group in groups:
        for value in group:
            if value not in merged:
                merged.append(value)
    return tuple(merged[:MAX_ALTERNATIVES])


def as_inferred(values: Values) -> Values:
    return tuple([value if value.inferred else replace(value, inferred=True) for value in values])


def shift(values: Values, levels: int) -> Values:
    """Move between types and their instances. What cannot move that way is dropped."""
    return tuple(
        [
            replace(value, level=value.level + levels)
            for value in values
            if value.level + levels >= 0 and isinstance(value, _TYPED)
        ]
    )


def is_informative(values: Values) -> bool:
    return any(not isinstance(value, Opaque) for value in values)

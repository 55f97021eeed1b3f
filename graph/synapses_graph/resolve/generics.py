"""Put types in the place of type parameters, and work them out from a call's arguments."""

from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF
from synapses_graph.resolve.values import (
    Bindings,
    Callback,
    Object,
    Parameter,
    Value,
    Values,
    as_inferred,
    shift,
    union,
)
from synapses_graph.resolve.workspace import Entity

# `list[list[...]]` can grow without end through a recursive function.
MAX_TYPE_DEPTH = 5

ViewAs = Callable[[Value, Entity], Object | None]


def substitute(values: Values, bindings: Bindings, depth: int = 0) -> Values:
    if not bindings:
        return values
    if depth > MAX_TYPE_DEPTH:
        return ()
    return union([_substitute_one(value, bindings, depth) for value in values])


def _substitute_one(value: Value, bindings: Bindings, depth: int) -> Values:
    if isinstance(value, Parameter) and value.name in bindings:
        actual = bindings[value.name] or value.bound
        actual = shift(actual, value.level) if value.level else actual
        return as_inferred(actual) if value.inferred else actual
    if isinstance(value, Object) and value.arguments:
        return (replace(value, arguments=tuple([substitute(a, bindings, depth + 1) for a in value.arguments])),)
    if isinstance(value, Callback):
        return (replace(value, result=substitute(value.result, bindings, depth + 1)),)
    return (value,)


def parameters_in(values: Values) -> list[str]:
    names = []
    for value in values:
        if isinstance(value, Parameter) and value.name != SELF:
            names.append(value.name)
        elif isinstance(value, Object):
            names += [name for argument in value.arguments for name in parameters_in(argument)]
    return names


def unify(declared: Values, actual: Values, found: Bindings, view_as: ViewAs) -> None:
    """Add to `found` what the type parameters in `declared` must be for it to accept `actual`."""
    for formal in declared:
        if isinstance(formal, Parameter) and formal.name != SELF:
            matching = shift(actual, -formal.level) if formal.level else actual
            found[formal.name] = union([found.get(formal.name, ()), matching])
        elif isinstance(formal, Object) and formal.arguments:
            for value in actual:
                if viewed := view_as(value, formal.entity):
                    for inner, given in zip(formal.arguments, viewed.arguments, strict=False):
                        unify(inner, as_inferred(given) if value.inferred else given, found, view_as)

"""Put types in the place of type parameters, and work them out from a call's arguments."""

from typing import Protocol

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF
from synapses_graph.resolve.values import (
    Bindings,
    Callback,
    Foreign,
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


def substitute(values: Values, bindings: Bindings, depth: int = 0) -> Values:
    if not bindings:
        return values
    if depth > MAX_TYPE_DEPTH:
        return ()
    return union([_substitute_one(value, bindings, depth) for value in values])


def _substitute_one(value: Value, bindings: Bindings, depth: int) -> Values:
    if isinstance(value, Parameter) and value.name in bindings:
        actual = bindings[value.name] or substitute(value.bound, bindings, depth + 1)
        actual = shift(actual, value.level) if value.level else actual
        return as_inferred(actual) if value.inferred else actual
    if isinstance(value, Object) and value.arguments:
        return (replace(value, arguments=tuple([substitute(a, bindings, depth + 1) for a in value.arguments])),)
    if isinstance(value, Foreign) and value.held:
        return (replace(value, held=substitute(value.held, bindings, depth + 1)),)
    if isinstance(value, Callback):
        parameters = tuple([substitute(parameter, bindings, depth + 1) for parameter in value.parameters])
        return (replace(value, result=substitute(value.result, bindings, depth + 1), parameters=parameters),)
    return (value,)


def parameters_in(values: Values) -> list[str]:
    names = []
    for value in values:
        if isinstance(value, Parameter) and value.name != SELF:
            names += [value.name, *parameters_in(value.bound)]
        elif isinstance(value, Object):
            names += [name for argument in value.arguments for name in parameters_in(argument)]
        elif isinstance(value, Callback):
            names += parameters_in(value.result)
    return names


class Views(Protocol):
    def view_as(self, value: Value, ancestor: Entity) -> Object | None: ...

    def as_callback(self, value: Value) -> Callback | None: ...


def unify(declared: Values, actual: Values, found: Bindings, views: Views, depth: int = 0) -> None:
    """Add to `found` what the type parameters in `declared` must be for it to accept `actual`."""
    for formal in declared if depth <= MAX_TYPE_DEPTH else ():
        if isinstance(formal, Parameter) and formal.name != SELF:
            matching = shift(actual, -formal.level) if formal.level else actual
            found[formal.name] = union([found.get(formal.name, ()), matching])
            unify(formal.bound, matching, found, views, depth + 1)
        elif isinstance(formal, Callback) or (isinstance(formal, Object) and formal.arguments):
            for value in actual:
                for inner, given in _corresponding(formal, value, views):
                    unify(inner, as_inferred(given) if value.inferred else given, found, views, depth + 1)


def _corresponding(formal: Object | Callback, value: Value, views: Views) -> list[tuple[Values, Values]]:
    if isinstance(formal, Object) and (viewed := views.view_as(value, formal.entity)):
        arguments = value.arguments if isinstance(value, Object) and value.entity is formal.entity else viewed.arguments
        return list(zip(formal.arguments, arguments, strict=False))
    if (given := views.as_callback(value)) and (wanted := views.as_callback(formal)):
        return [(wanted.result, given.result)]
    return []

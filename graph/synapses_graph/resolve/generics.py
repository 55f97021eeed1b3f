"""Substitute types for type variables, and infer type variables from a call's arguments."""

from typing import Protocol

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF_TYPE
from synapses_graph.resolve.values import (
    CallableType,
    External,
    Object,
    TypeBindings,
    TypeVariable,
    Value,
    Values,
    as_inferred,
    shift_type_level,
    union,
)
from synapses_graph.resolve.workspace import Entity

# A recursive function can nest a type such as `list[list[...]]` without end.
MAX_TYPE_DEPTH = 5


def substitute(values: Values, bindings: TypeBindings, depth: int = 0) -> Values:
    if not bindings:
        return values
    if depth > MAX_TYPE_DEPTH:
        return ()
    return union([_substitute_one(value, bindings, depth) for value in values])


def _substitute_one(value: Value, bindings: TypeBindings, depth: int) -> Values:
    if isinstance(value, TypeVariable) and value.name in bindings:
        actual = bindings[value.name] or substitute(value.bound, bindings, depth + 1)
        actual = shift_type_level(actual, value.type_level) if value.type_level else actual
        return as_inferred(actual) if value.inferred else actual
    if isinstance(value, Object) and value.type_arguments:
        arguments = tuple([substitute(argument, bindings, depth + 1) for argument in value.type_arguments])
        return (replace(value, type_arguments=arguments),)
    if isinstance(value, External) and value.first_type_argument:
        return (replace(value, first_type_argument=substitute(value.first_type_argument, bindings, depth + 1)),)
    if isinstance(value, CallableType):
        parameters = tuple([substitute(parameter, bindings, depth + 1) for parameter in value.parameters])
        return (replace(value, result=substitute(value.result, bindings, depth + 1), parameters=parameters),)
    return (value,)


def type_variables_in(values: Values) -> list[str]:
    names = []
    for value in values:
        if isinstance(value, TypeVariable) and value.name != SELF_TYPE:
            names += [value.name, *type_variables_in(value.bound)]
        elif isinstance(value, Object):
            names += [name for argument in value.type_arguments for name in type_variables_in(argument)]
        elif isinstance(value, CallableType):
            names += type_variables_in(value.result)
    return names


class TypeConverter(Protocol):
    def upcast(self, value: Value, ancestor: Entity) -> Object | None: ...

    def as_callable(self, value: Value) -> CallableType | None: ...


def unify(declared: Values, actual: Values, inferred: TypeBindings, converter: TypeConverter, depth: int = 0) -> None:
    """Add to `inferred` the values that the type variables in `declared` need for it to accept `actual`."""
    for formal in declared if depth <= MAX_TYPE_DEPTH else ():
        if isinstance(formal, TypeVariable) and formal.name != SELF_TYPE:
            matching = shift_type_level(actual, -formal.type_level) if formal.type_level else actual
            inferred[formal.name] = union([inferred.get(formal.name, ()), matching])
            unify(formal.bound, matching, inferred, converter, depth + 1)
        elif isinstance(formal, CallableType) or (isinstance(formal, Object) and formal.type_arguments):
            for value in actual:
                for inner, argument in _pair_type_arguments(formal, value, converter):
                    unify(inner, as_inferred(argument) if value.inferred else argument, inferred, converter, depth + 1)


def _pair_type_arguments(formal: Value, value: Value, converter: TypeConverter) -> list[tuple[Values, Values]]:
    if isinstance(formal, Object) and (base := converter.upcast(value, formal.entity)):
        actual_type = value if isinstance(value, Object) and value.entity is formal.entity else base
        return list(zip(formal.type_arguments, actual_type.type_arguments, strict=False))
    if (actual := converter.as_callable(value)) and (expected := converter.as_callable(formal)):
        return [(expected.result, actual.result)]
    return []

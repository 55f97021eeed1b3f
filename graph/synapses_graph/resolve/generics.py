"""Find the type variables in a type, and substitute types for them."""

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF_TYPE
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    TypeBindings,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_inferred,
    shift_pointer_depth,
    shift_type_level,
    union,
)

# A recursive function can nest a type such as `list[list[...]]` without end.
MAX_TYPE_DEPTH = 5


def substitute(values: ValueSet, bindings: TypeBindings, depth: int = 0) -> ValueSet:
    if not bindings:
        return values
    if depth > MAX_TYPE_DEPTH:
        return ()
    return union([_substitute_one(value, bindings, depth) for value in values])


def _substitute_one(value: Value, bindings: TypeBindings, depth: int) -> ValueSet:
    if isinstance(value, TypeVariable) and value.name in bindings:
        actual = bindings[value.name] or substitute(value.bound, bindings, depth + 1)
        actual = shift_type_level(actual, value.type_level) if value.type_level else actual
        actual = shift_pointer_depth(actual, value.pointer_depth) if value.pointer_depth else actual
        return as_inferred(actual) if value.inferred else actual
    if isinstance(value, TypeOrInstance) and value.type_arguments:
        arguments = tuple([substitute(argument, bindings, depth + 1) for argument in value.type_arguments])
        return (replace(value, type_arguments=arguments),)
    if isinstance(value, ExternalValue) and value.first_type_argument:
        return (replace(value, first_type_argument=substitute(value.first_type_argument, bindings, depth + 1)),)
    if isinstance(value, CallableType):
        parameters = tuple([substitute(parameter, bindings, depth + 1) for parameter in value.parameters])
        return (replace(value, result=substitute(value.result, bindings, depth + 1), parameters=parameters),)
    return (value,)


def type_variables_in(values: ValueSet) -> list[str]:
    names = []
    for value in values:
        if isinstance(value, TypeVariable) and value.name != SELF_TYPE:
            names += [value.name, *type_variables_in(value.bound)]
        elif isinstance(value, TypeOrInstance):
            names += [name for argument in value.type_arguments for name in type_variables_in(argument)]
        elif isinstance(value, CallableType):
            names += type_variables_in(value.result)
    return names

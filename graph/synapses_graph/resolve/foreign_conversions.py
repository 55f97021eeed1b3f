"""Check a call such as Rust's `u64::from(x)`. A foreign type has conversions of its own, which no outline shows."""

from msgspec.structs import replace

from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    Value,
    ValueSet,
    function_values,
    value_type_name,
)

CONVERSION_NAMES = ("from", "try_from")


def fitting_conversions(members: MemberLookup, callees: ValueSet, argument: ValueSet) -> ValueSet:
    """Keep the project's conversions that take the argument. If its type is unknown, each is only possible."""
    functions = function_values(callees)
    if not functions or not all(map(_converts_to_foreign_type, functions)):
        return callees
    names = set(filter(None, map(value_type_name, argument)))
    kept: list[Value] = []
    for function in functions:
        formal = [
            v for row in function.entity.declaration.parameters for v in members.value_for_receiver(function, row)
        ]
        if not names or not any(map(value_type_name, formal)):
            kept.append(replace(function, ambiguous=True))
        elif any(_is_same_type(actual, declared) for actual in argument for declared in formal):
            kept.append(replace(function, ambiguous=False, inferred=any(value.inferred for value in argument)))
    return tuple(kept)


def _converts_to_foreign_type(function: FunctionValue) -> bool:
    target = function.receiver
    is_foreign = isinstance(target, ExternalValue) or (isinstance(target, TypeOrInstance) and target.entity.is_library)
    return is_foreign and not function.entity.is_library and function.entity.parent.declaration.is_extension


def _is_same_type(actual: Value, declared: Value) -> bool:
    if isinstance(actual, TypeOrInstance) and isinstance(declared, TypeOrInstance):
        return actual.entity is declared.entity
    return type(actual) is type(declared) and value_type_name(actual) == value_type_name(declared)

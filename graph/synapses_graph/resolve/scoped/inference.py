"""Infer the type arguments of a chosen function, to find its result and what it passes to a lambda."""

from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.resolve.calls import CallResolver
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.generics import type_variables_in
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.overloads import element_of
from synapses_graph.resolve.scoped.applicability import Arguments, is_element, parameter_positions, variadic_position
from synapses_graph.resolve.values import (
    UNKNOWN_EXTERNAL,
    CallableType,
    ExternalValue,
    FunctionValue,
    TypeBindings,
    TypeOrInstance,
    UnknownValue,
    Value,
    ValueSet,
    as_inferred,
    is_fully_external,
)


class Inference:
    def __init__(self, classes: ClassLookup, members: MemberLookup, calls: CallResolver) -> None:
        self._classes = classes
        self._members = members
        self._calls = calls

    def result(self, callee: Value, arguments: Arguments) -> ValueSet:
        if type(callee) is FunctionValue:
            bindings = self._bindings(callee, arguments)
            if constructed := _constructed(callee):
                names = constructed.entity.declaration.type_parameters
                types = constructed.type_arguments or tuple([bindings.get(name, ()) for name in names])
                return (TypeOrInstance(constructed.entity, types, inferred=callee.inferred),)
            values = self._members.result_of(callee, bindings)
            return _contents_only(values) if callee.ambiguous else values
        if type(callee) is CallableType:
            return callee.result
        if type(callee) is ExternalValue:
            return _external_result(callee, arguments)
        return (replace(callee, type_level=0),) if callee.type_level else ()

    def expected(self, callee: Value, arguments: Arguments, index: int, result: Callable[[], ValueSet]) -> ValueSet:
        """Return the type that a call expects of an argument. `result` gives the type that is expected of the call."""
        if type(callee) is TypeOrInstance and callee.type_level and callee.entity.is_interface:
            return (
                (replace(callee, type_level=0),)
                if callee.type_arguments
                else result() or (replace(callee, type_level=0),)
            )
        if type(callee) is CallableType:
            from_end = len(arguments.labels) - index
            return callee.parameters[-from_end] if from_end <= len(callee.parameters) else ()
        if type(callee) is not FunctionValue or not (rows := callee.entity.declaration.parameters):
            return ()
        positions = parameter_positions(callee.entity, arguments.labels)
        if positions is None:
            return ()
        bindings = self._bindings(callee, arguments)
        if not all(bindings.values()):
            from_result: TypeBindings = {}
            declared = self._members.declared_value(callee.entity, callee.entity.declaration.value)
            self._calls.unify(declared, result(), from_result)
            bindings = {name: known or from_result.get(name, ()) for name, known in bindings.items()}
        values = self._members.value_for_receiver(callee, rows[positions[index]], bindings)
        is_one = is_element(positions[index], variadic_position(callee.entity), arguments.labels[index])
        return element_of(values) if is_one else as_inferred(values) if callee.ambiguous else values

    def _widened(self, values: ValueSet) -> ValueSet:
        """A type that is inferred from an integer literal is the plain integer type."""
        if values and type(literal := values[0]) is TypeOrInstance and literal.is_builtin("IntegerLiteral"):
            return self._classes.ancestry(literal.entity).ancestors[1:2]
        return values

    def _bindings(self, function: FunctionValue, arguments: Arguments) -> TypeBindings:
        entity, declaration = function.entity, function.entity.declaration
        constructed = _constructed(function)
        names = constructed.entity.declaration.type_parameters if constructed else declaration.type_parameters
        explicit = dict(zip(names, function.type_arguments, strict=False))
        bindings: TypeBindings = dict.fromkeys(names, ())
        if len(explicit) == len(names) or not declaration.parameters:
            return bindings | explicit
        if declaration.takes_receiver and function.receiver and type(function.receiver) is not UnknownValue:
            declared = self._members.declared_value(entity, declaration.parameters[0])
            self._calls.unify(declared, (function.receiver,), bindings)
            if function.ambiguous and type(function.receiver) is ExternalValue:  # It may be another container.
                bindings[names[0]] = bindings[names[0]] or as_inferred(function.receiver.first_type_argument)
        from_receiver, variadic = {name: known for name, known in bindings.items() if known}, variadic_position(entity)
        for index, position in enumerate(parameter_positions(entity, arguments.labels) or ()):
            declared = self._members.declared_value(entity, declaration.parameters[position])
            if any(name not in from_receiver for name in type_variables_in(declared)):
                formal = element_of(declared) if is_element(position, variadic, arguments.labels[index]) else declared
                self._calls.unify(formal, self._widened(arguments.values[index]), bindings)
        return {name: from_receiver.get(name) or bindings[name] for name in names}


def _constructed(function: FunctionValue) -> TypeOrInstance | None:
    is_constructor = function.entity.declaration.name == CONSTRUCTOR
    return function.receiver if is_constructor and type(function.receiver) is TypeOrInstance else None


def _contents_only(values: ValueSet) -> ValueSet:
    """A guess at the standard `map` may really be another container's, so the result's own type is not known."""
    result = values[0] if values else None
    if type(result) is TypeOrInstance and result.entity.is_library and result.type_arguments:
        contents = result.type_arguments[0]
        return (ExternalValue("", False, True, contents, inferred=True),) if contents else ()
    return as_inferred(values)


def _external_result(callee: ExternalValue, arguments: Arguments) -> ValueSet:
    """A name with a capital is a constructor. A function like `mock<Mailer>()` gives what its type argument says."""
    if callee.name[:1].isupper():
        return (replace(callee, type_level=0, in_library_stub=False),)
    if callee.first_type_argument and not is_fully_external(callee.first_type_argument):
        return as_inferred(callee.first_type_argument)
    return UNKNOWN_EXTERNAL if not callee.name and all(map(is_fully_external, arguments.values)) else ()

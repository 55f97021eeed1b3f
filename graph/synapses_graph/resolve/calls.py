"""Work out which function a call reaches, what it returns, and what it expects of each argument."""

from collections.abc import Sequence

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF_TYPE
from synapses_graph.languages.language import Language
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.generics import MAX_TYPE_DEPTH, type_variables_in
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.overloads import OverloadResolver, element_of
from synapses_graph.resolve.values import (
    UNKNOWN_EXTERNAL,
    CallableType,
    ExternalValue,
    FunctionValue,
    Overloads,
    TypeBindings,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_inferred,
    function_values,
    is_fully_external,
    shift_type_level,
    union,
)

Arguments = Sequence[ValueSet]
_NON_LAMBDA_TYPES = frozenset({"Boolean", "Char", "Double", "Float", "Int", "Long", "String", "List", "Map", "Set"})


class CallResolver:
    def __init__(self, classes: ClassLookup, members: MemberLookup) -> None:
        self._classes = classes
        self._members = members
        self.overloads = OverloadResolver(classes, members, self.as_callable)

    def choose_overloads(self, callees: ValueSet, arguments: Arguments | None, language: Language) -> ValueSet:
        chosen: list[Value] = []
        for callee in callees:
            if type(callee) is Overloads:
                chosen += self.overloads.choose(callee, arguments if language.has_overloads else None)
            else:
                chosen.append(callee)
        return tuple(chosen)

    def choose_constructors(
        self, constructed: TypeOrInstance, arguments: Arguments | None, file: LoadedFile
    ) -> list[FunctionValue]:
        """Return the constructor that fits the arguments, or all candidates if the choice is ambiguous."""
        language = constructed.entity.file.language
        for name in language.constructors:
            members = self._classes.member(constructed, name, constructed)
            if functions := function_values(self.choose_overloads(members, arguments, file.language)):
                if arguments is None or not language.has_overloads or constructed.entity.is_library:
                    return functions
                return [] if self._is_implicit_constructor(constructed, members, arguments) else functions
        return []

    def _is_implicit_constructor(self, constructed: TypeOrInstance, members: ValueSet, arguments: Arguments) -> bool:
        """Detect a call of a constructor that the compiler supplies: a struct's default one, or a copy constructor."""
        declared = function_values(members)
        if not arguments:
            return not any(function.accepts_arity(0) for function in declared)
        name, language = constructed.entity.declaration.name, constructed.entity.file.language
        if len(arguments) > 1 or not language.has_includes:
            return False
        is_copy = any(isinstance(v, TypeOrInstance) and v.entity is constructed.entity for v in arguments[0])
        return is_copy and not any(f.entity.declaration.parameter_types == (f"{name}&",) for f in declared)

    def call_results(
        self, callees: ValueSet, arguments: Arguments, file: LoadedFile, *, is_new: bool = False
    ) -> ValueSet:
        chosen = self.choose_overloads(callees, arguments, file.language)
        chosen = tuple(callee for callee in chosen if not callee.ambiguous) or chosen
        results = union([self._call_result(callee, arguments, file, is_new) for callee in chosen])
        return as_inferred(results) if chosen and chosen[0].ambiguous else results

    def _call_result(self, callee: Value, arguments: Arguments, file: LoadedFile, is_new: bool) -> ValueSet:
        if isinstance(callee, FunctionValue):
            typed = self._members.typed(callee)
            return self._members.result_of(typed, self._infer_type_arguments(typed, arguments))
        if isinstance(callee, ExternalValue):
            return _external_call_result(callee, arguments, file.language, is_new)
        if callee.type_level:
            return shift_type_level((self._infer_class_type_arguments(callee, arguments, file),), -1)
        if isinstance(callee, CallableType):
            return as_inferred(callee.result) if callee.inferred else callee.result
        if isinstance(callee, TypeVariable) and (signature := self.as_callable(callee)):
            return signature.result
        return self.operator_result(callee, file.language.call_operator, arguments, file)

    def operator_result(self, receiver: Value, name: str, arguments: Arguments, file: LoadedFile) -> ValueSet:
        operators = _callable_values(self._members.lookup(receiver, name, file))
        return union([self._call_result(operator, arguments, file, False) for operator in operators])

    def expected_argument(
        self, callees: ValueSet, arguments: Arguments, position: int, result: ValueSet, file: LoadedFile
    ) -> ValueSet:
        """Return what a call expects at `position`. `result` is its expected result, which may fix a type variable."""
        expected = []
        for callee in self.choose_overloads(callees, arguments, file.language):
            functions = [callee] if isinstance(callee, FunctionValue) else []
            if isinstance(callee, TypeOrInstance) and callee.type_level:
                functions = self.choose_constructors(callee, arguments, file)
            elif not functions and (signature := self.as_callable(callee)) and position < len(signature.parameters):
                expected.append(signature.parameters[position])
            typed = map(self._members.typed, functions)
            expected += [self._parameter_value_at(function, arguments, position, result) for function in typed]
        return union(expected)

    def _parameter_value_at(
        self, function: FunctionValue, arguments: Arguments, position: int, result: ValueSet
    ) -> ValueSet:
        declaration, index = function.entity.declaration, position + function.passes_receiver
        rows = declaration.parameters
        is_variadic = declaration.is_variadic and index >= len(rows) - 1
        if not rows or (index >= len(rows) and not is_variadic):
            return ()
        # Leave out the argument itself, which is only a placeholder and must not decide its own expected type.
        others = [() if index == position else value for index, value in enumerate(arguments)]
        types = self._infer_type_arguments(function, others)
        if result and not all(types.values()):
            from_result: TypeBindings = {}
            self.unify(self._members.declared_value(function.entity, declaration.value), result, from_result)
            types = {name: known or from_result.get(name, ()) for name, known in types.items()}
        values = self._members.value_for_receiver(function, rows[min(index, len(rows) - 1)], types)
        return element_of(values) if is_variadic else values

    def as_callable(self, value: Value) -> CallableType | None:
        if isinstance(value, CallableType):
            return value
        if isinstance(value, Overloads):
            return self.as_callable(value.candidates[0])
        if isinstance(value, FunctionValue):
            declaration = value.entity.declaration
            rows = declaration.parameters or (0,) * len(declaration.parameter_types)
            rows = rows[1:] if value.passes_receiver else rows
            result = self._members.result_of(value)
            return CallableType(result, tuple([self._members.value_for_receiver(value, row) for row in rows]))
        if isinstance(value, TypeOrInstance) and value.type_level:
            return CallableType(shift_type_level((value,), -1))
        inner: Sequence[Value] = value.bound if isinstance(value, TypeVariable) else ()
        if isinstance(value, TypeOrInstance):
            inner = _callable_values(self._classes.member(value, value.entity.file.language.call_operator, value))
        return next(filter(None, map(self.as_callable, inner)), None)

    def takes_lambda(self, function: FunctionValue) -> bool:
        """Return whether the function could be called with a lambda as its only argument."""
        declaration = function.entity.declaration
        if not function.accepts_arity(1) or not _NON_LAMBDA_TYPES.isdisjoint(declaration.parameter_types[-1:]):
            return False
        last_row = declaration.parameters[-1] if declaration.parameters else 0
        formal = self._members.declared_value(function.entity, last_row)
        return not any(isinstance(v, TypeOrInstance) and not v.entity.is_interface for v in formal)

    def _infer_type_arguments(self, function: FunctionValue, arguments: Arguments) -> TypeBindings:
        entity, declaration = function.entity, function.entity.declaration
        bindings: TypeBindings = dict.fromkeys(declaration.type_parameters, ())
        for position, row in enumerate(declaration.parameters):
            declared = self._members.declared_value(entity, row)
            if names := type_variables_in(declared):
                bindings = dict.fromkeys(names, ()) | bindings
                index = position - function.passes_receiver
                if index < 0 and function.receiver and declaration.type_parameters:
                    self.unify(declared, (function.receiver,), bindings)
                elif 0 <= index < len(arguments):
                    is_variadic = declaration.is_variadic and position == len(declaration.parameters) - 1
                    self.unify(element_of(declared) if is_variadic else declared, arguments[index], bindings)
        explicit = zip(declaration.type_parameters, function.type_arguments, strict=False)
        return bindings | {name: value for name, value in explicit if value}

    def _infer_class_type_arguments(self, constructed: Value, arguments: Arguments, file: LoadedFile) -> Value:
        if not arguments or not isinstance(constructed, TypeOrInstance) or constructed.type_arguments:
            return constructed
        parameters = self._classes.ancestry(constructed.entity).type_parameters
        is_conversion = constructed.entity.is_interface and file.language.is_statically_typed
        if not parameters or is_conversion or not (chosen := self.choose_constructors(constructed, arguments, file)):
            return constructed
        bindings = self._infer_type_arguments(chosen[0], arguments)
        return replace(constructed, type_arguments=tuple([bindings.get(name, ()) for name in parameters]))

    def unify(self, declared: ValueSet, actual: ValueSet, inferred: TypeBindings, depth: int = 0) -> None:
        """Add to `inferred` the values that the type variables in `declared` need for it to accept `actual`."""
        for formal in declared if depth <= MAX_TYPE_DEPTH else ():
            if isinstance(formal, TypeVariable) and formal.name != SELF_TYPE:
                matching = shift_type_level(actual, -formal.type_level) if formal.type_level else actual
                inferred[formal.name] = union([inferred.get(formal.name, ()), matching])
                self.unify(formal.bound, matching, inferred, depth + 1)
            elif isinstance(formal, CallableType) or (isinstance(formal, TypeOrInstance) and formal.type_arguments):
                for value in actual:
                    for inner, argument in self._pair_type_arguments(formal, value):
                        self.unify(inner, as_inferred(argument) if value.inferred else argument, inferred, depth + 1)

    def _pair_type_arguments(self, formal: Value, value: Value) -> list[tuple[ValueSet, ValueSet]]:
        if isinstance(formal, TypeOrInstance) and (base := self._classes.upcast(value, formal.entity)):
            actual_type = value if isinstance(value, TypeOrInstance) and value.entity is formal.entity else base
            return list(zip(formal.type_arguments, actual_type.type_arguments, strict=False))
        if isinstance(formal, TypeOrInstance) and formal.entity.file.access_paths and _is_object_literal(value):
            return self._pair_members(formal, value)
        if (actual := self.as_callable(value)) and (expected := self.as_callable(formal)):
            return [(expected.result, actual.result)]
        return []

    def _pair_members(self, formal: TypeOrInstance, value: Value) -> list[tuple[ValueSet, ValueSet]]:
        """Match an object literal with the options that a dependency's stub declares, member by member."""
        pairs = []
        for name in formal.entity.declaration.members or ():
            declared, actual = (
                self._members.variables_to_values(self._members.lookup_declared(owner, name, formal.entity.file))
                for owner in (formal, value)
            )
            pairs.append((declared, actual))
            for expected, given in zip(map(self.as_callable, declared), map(self.as_callable, actual), strict=False):
                pairs += zip(expected.parameters, given.parameters, strict=False) if expected and given else ()
        return pairs


def _is_object_literal(value: Value) -> bool:
    if not isinstance(value, TypeOrInstance) or value.entity.file.language.is_statically_typed:
        return False
    return value.entity.ordinal < 0 and not value.type_level


def _callable_values(values: ValueSet) -> list[Value]:
    return [*function_values(values), *(value for value in values if isinstance(value, CallableType))]


def _external_call_result(callee: ExternalValue, arguments: Arguments, language: Language, is_new: bool) -> ValueSet:
    """An external function may return the project's own objects, but an external constructor does not."""
    if not language.is_statically_typed:
        return shift_type_level((callee,), -1) if callee.name[:1].isupper() else ()
    may_return_project_value = language.external_calls_may_return_project_types and (
        callee.has_project_type_arguments or not all(map(is_fully_external, arguments))
    )
    if is_new:
        return (replace(callee, type_level=0, in_library_stub=False),)
    return () if may_return_project_value else UNKNOWN_EXTERNAL

"""Choose among functions of one name, first by the number of arguments and then by how well their types fit."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from synapses_graph.languages.facts import NULL_TYPE
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.values import (
    OPAQUE,
    CallableType,
    ExternalValue,
    FunctionValue,
    Overloads,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_ambiguous,
    as_inferred,
)

# These are the costs of passing an argument to a parameter. An ancestor type costs its position in the ancestry.
_LOST_RESULT_COST = 2
_MAYBE_RELATED_COST = 30  # One of the two types is external, so they may be related.
_TYPE_VARIABLE_COST = 35
_ROOT_TYPE_COST = 40
_UNKNOWN_TYPE_COST = 45
_VARIADIC_COST = 60  # This is a penalty, because languages try variadic functions last.
_EXTENSION_METHOD_COST = 200
_NARROWING_COST = 500
CONVERSION_COST = 10_000  # The argument fits only if a constructor or an operator converts it.
MISMATCH_COST = 11_000
_MULTI_WORD_NAME = re.compile(r"[A-Z][a-z]+[A-Z]\w{3}")
_PRIMITIVE_BASE_CLASS_NAME = "Primitive"  # In each library stub, this is the base of the types that cannot be null.

_ValueToCallableType = Callable[[Value], CallableType | None]


class OverloadResolver:
    def __init__(self, classes: ClassLookup, members: MemberLookup, as_callable: _ValueToCallableType) -> None:
        self._classes = classes
        self._members = members
        self._as_callable = as_callable

    def choose(self, overloads: Overloads, arguments: Sequence[ValueSet] | None) -> ValueSet:
        """Return the overloads that fit best. If `arguments` is None, the candidates are variants of one function."""
        groups: dict[object, list[FunctionValue]] = {}
        for function in overloads.candidates:
            key = None if arguments is None else (function.entity.declaration.parameter_types, function.passes_receiver)
            groups.setdefault(key, []).append(function)
        best = list(groups.values())
        if arguments is not None and all(function.entity.file.access_paths for function in overloads.candidates):
            best = self._best_in_stub(best, arguments)
        if arguments is not None and not all(function.entity.is_library for function in overloads.candidates):
            best = [group for group in best if any(function.accepts_arity(len(arguments)) for function in group)]
            if not best:
                return OPAQUE if overloads.may_be_external else as_ambiguous(overloads.candidates)
            if len(best) > 1 or overloads.may_be_external or best[0][0].is_extension_method():
                costs = [self.call_cost(group[0], arguments) for group in best]
                best = [group for group, cost in zip(best, costs, strict=True) if cost == min(costs)]
                if min(costs) >= CONVERSION_COST and (overloads.may_be_external or best[0][0].is_extension_method()):
                    return as_ambiguous([group[0] for group in best if not group[0].is_extension_method()]) or OPAQUE
                if self._extends_another_external_type(best[0][0]):
                    guesses = tuple([group[0] for group in best])
                    is_distinctive = len(guesses) == 1 and _MULTI_WORD_NAME.match(guesses[0].entity.declaration.name)
                    return as_inferred(guesses) if is_distinctive else as_ambiguous(guesses)
        elif arguments is not None:  # A stub's overloads differ only in their number of parameters, or a lambda's.
            best = [group for group in best if group[0].accepts_arity(len(arguments))] or best
            best = self._with_fitting_lambda(best, arguments) if len(best) > 1 and len(arguments) > 1 else best
        chosen = [_prefer_definitions(group) for group in best]
        defined = [group for group in chosen if not group[0].entity.declaration.is_prototype]
        # A definition and its prototype may spell a type differently.
        if len(chosen) > 1 and len(defined) != 1 and not chosen[0][0].entity.is_library:
            return as_ambiguous([group[0] for group in defined or chosen])
        first, *variants = (defined or chosen)[0]
        is_inferred = overloads.inferred or bool(variants) or first.inferred
        return (replace(first, inferred=is_inferred), *as_ambiguous(variants))

    def _best_in_stub(
        self, groups: list[list[FunctionValue]], arguments: Sequence[ValueSet]
    ) -> list[list[FunctionValue]]:
        """A dependency's stub may leave parameters out, so the choice always keeps one overload."""
        fitting = [group for group in groups if group[0].accepts_arity(len(arguments))]
        if len(fitting) < 2:
            return fitting or groups
        return [min(fitting, key=lambda group: self.call_cost(group[0], arguments))]

    def _with_fitting_lambda(
        self, groups: list[list[FunctionValue]], arguments: Sequence[ValueSet]
    ) -> list[list[FunctionValue]]:
        """Choose by the number of parameters of the lambda that comes last, if the overloads differ in that."""
        entities = [group[0].entity for group in groups]
        formals = [self._members.declared_value(e, row) for e in entities for row in e.declaration.parameters[-1:]]
        arities = [self._arity_of(formal) for formal in formals]
        if len(arities) < len(groups) or None in arities or len(set(arities)) < 2:
            return groups
        given = self._arity_of(arguments[-1])
        return [group for group, arity in zip(groups, arities, strict=True) if arity == given] or groups

    def _arity_of(self, values: ValueSet) -> int | None:
        return next((len(signature.parameters) for signature in map(self._as_callable, values) if signature), None)

    def _extends_another_external_type(self, function: FunctionValue) -> bool:
        """The two external types may still be related. A distinctive name such as `AddMailer` makes that likely."""
        if not function.is_extension_method() or not isinstance(function.receiver, ExternalValue):
            return False
        extended = self._members.value_for_receiver(function, next(iter(function.entity.declaration.parameters), 0))
        names = {value.name for value in extended if isinstance(value, ExternalValue)}
        return bool(names) and function.receiver.name not in names

    def call_cost(self, function: FunctionValue, arguments: Sequence[ValueSet]) -> int:
        declaration = function.entity.declaration
        passed = [(function.receiver,), *arguments] if function.receiver and function.passes_receiver else arguments
        # If two overloads fit equally well, the one that needs no default value wins, as does a non-generic one.
        total = int(len(passed) < len(declaration.parameter_types)) + int(bool(declaration.type_parameters))
        total += _EXTENSION_METHOD_COST if function.is_extension_method() else 0
        last = len(declaration.parameter_types) - 1
        for position, actual in enumerate(passed):
            row = declaration.parameters[min(position, last)] if declaration.parameters else 0
            formal = self._members.value_for_receiver(function, row)
            if declaration.is_variadic and position >= last:
                as_array = self._argument_cost(actual, formal) if len(passed) == last + 1 and actual else MISMATCH_COST
                total += min(as_array, self._argument_cost(actual, element_of(formal)) + _VARIADIC_COST)
            else:
                total += self._argument_cost(actual, formal)
        return total + (_VARIADIC_COST if declaration.is_variadic and len(passed) <= last else 0)

    def _argument_cost(self, actual: ValueSet, formal: ValueSet) -> int:
        return min((self._value_cost(a, f) for a in actual for f in formal), default=_UNKNOWN_TYPE_COST)

    def _value_cost(self, value: Value, formal: Value) -> int:
        if isinstance(value, TypeVariable):
            if isinstance(formal, TypeVariable) and formal.name == value.name:
                return 0
            return self._argument_cost(value.bound or (ExternalValue("?"),), (formal,))
        if isinstance(formal, TypeVariable):
            return max(self._argument_cost((value,), formal.bound) if formal.bound else 0, _TYPE_VARIABLE_COST)
        if isinstance(formal, TypeOrInstance) and formal.is_builtin(formal.entity.file.language.root_type):
            return _ROOT_TYPE_COST
        if isinstance(value, ExternalValue):
            return self._external_value_cost(value, formal)
        if isinstance(value, TypeOrInstance) and not value.type_level:
            return self._instance_cost(value, formal)
        if isinstance(value, CallableType | FunctionValue | Overloads):
            return self._function_value_cost(value, formal)
        return _UNKNOWN_TYPE_COST

    def _external_value_cost(self, value: ExternalValue, formal: Value) -> int:
        name = "" if value.type_level else value.name
        if name == NULL_TYPE:
            return _VARIADIC_COST if self._is_primitive(formal) else 0  # Java's boxed types stand for primitives too.
        if isinstance(formal, ExternalValue):
            return 0 if name == formal.name else _MAYBE_RELATED_COST if name != "?" else MISMATCH_COST
        if isinstance(formal, TypeOrInstance) and formal.entity.is_library:
            return _MAYBE_RELATED_COST if not name or formal.entity.is_interface else MISMATCH_COST
        return CONVERSION_COST

    def _instance_cost(self, value: TypeOrInstance, formal: Value) -> int:
        ancestry = self._classes.ancestry(value.entity)
        if isinstance(formal, ExternalValue):
            if formal.name in ancestry.external_ancestors:
                return len(ancestry.ancestors)
            return _MAYBE_RELATED_COST + 1 if ancestry.external_ancestors else CONVERSION_COST
        if not isinstance(formal, TypeOrInstance):
            return CONVERSION_COST
        for distance, ancestor in enumerate(a for a in ancestry.ancestors if not a.entity.declaration.is_extension):
            if ancestor.entity is formal.entity:
                inner = self._argument_cost(element_of((value,)), element_of((formal,))) if formal.type_arguments else 0
                return min(distance, _MAYBE_RELATED_COST - 1) + (inner if inner >= CONVERSION_COST else inner > 0)
        if not formal.entity.is_library:
            return CONVERSION_COST
        if self._is_primitive(value) and self._is_primitive(formal):  # A constant may be narrowed implicitly.
            return _NARROWING_COST
        return _MAYBE_RELATED_COST + 1 if ancestry.external_ancestors and formal.entity.is_interface else MISMATCH_COST

    def _function_value_cost(self, value: Value, formal: Value) -> int:
        expected = self._as_callable(formal)
        if expected is None:
            return _MAYBE_RELATED_COST if isinstance(formal, ExternalValue) else MISMATCH_COST
        has_other_arity = isinstance(value, CallableType) and len(value.parameters) != len(expected.parameters)
        # A lambda that returns a `Task<T>` fits `Func<Task<T>>` better than `Func<Task>`.
        loses_result = isinstance(value, CallableType) and element_of(value.result) and _is_bare(expected.result)
        return MISMATCH_COST if has_other_arity else _LOST_RESULT_COST if loses_result else 0

    def _is_primitive(self, value: Value) -> bool:
        ancestors = self._classes.ancestry(value.entity).ancestors if isinstance(value, TypeOrInstance) else ()
        return any(ancestor.is_builtin(_PRIMITIVE_BASE_CLASS_NAME) for ancestor in ancestors)


def _is_bare(types: ValueSet) -> bool:
    return any(isinstance(v, TypeOrInstance) and v.entity.is_library and not v.type_arguments for v in types)


def element_of(containers: ValueSet) -> ValueSet:
    return next((v.type_arguments[0] for v in containers if isinstance(v, TypeOrInstance) and v.type_arguments), ())


def _prefer_definitions(group: list[FunctionValue]) -> list[FunctionValue]:
    """Use a prototype only if there is no definition. Function definitions come before macros of the same name."""
    functions = [f for f in group if f.entity.declaration.kind is not SymbolKind.MACRO]
    defined = [f for f in functions if not f.entity.declaration.is_prototype]
    macros = [f for f in group if f.entity.declaration.kind is SymbolKind.MACRO]
    return defined + macros or functions[:1]

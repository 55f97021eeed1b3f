"""Rate how well a value fits the type of a parameter."""

from synapses_graph.languages.facts import (
    NULL_TYPE,
)
from synapses_graph.resolve.calls import CallResolver
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    FunctionValue,
    Overloads,
    TypeOrInstance,
    TypeVariable,
    UnknownValue,
    Value,
    ValueSet,
)

# These are the costs of passing a value to a parameter. An ancestor type costs its position in the ancestry.
_FARTHEST_ANCESTOR, _TYPE_VARIABLE, _ROOT_TYPE = 20, 35, 40
MAYBE = 30  # One of the two types is external, so they may be related.
UNKNOWN = 45
UNLIKELY = 60  # An external value has a type of the project only if its class is generated.
MISMATCH = 10_000
_MAX_TYPE_DEPTH = 3
_WHOLE_NUMBERS = ("Integer", "Long", "Short", "Byte")  # An integer literal can have any of these types.


class TypeCosts:
    def __init__(self, classes: ClassLookup, calls: CallResolver) -> None:
        self._classes = classes
        self._calls = calls

    def cost(self, actual: ValueSet, formal: ValueSet, depth: int = 0) -> int:
        if len(actual) == 1 and len(formal) == 1:
            return self._value_cost(actual[0], formal[0], depth)
        return min(
            (self._value_cost(a, f, depth) for a in actual or (UnknownValue(),) for f in formal), default=UNKNOWN
        )

    def _value_cost(self, value: Value, formal: Value, depth: int) -> int:
        if type(formal) is TypeVariable:
            if type(value) is TypeVariable and value.name == formal.name and not formal.bound:
                return _FARTHEST_ANCESTOR
            bounds = [self._value_cost(value, bound, depth + 1) for bound in formal.bound if depth < _MAX_TYPE_DEPTH]
            worst = max(bounds, default=_TYPE_VARIABLE)
            return worst + 1 if worst < _FARTHEST_ANCESTOR else _TYPE_VARIABLE if worst == _ROOT_TYPE else worst
        if type(formal) is TypeOrInstance and formal.is_builtin("Object"):
            return _ROOT_TYPE
        if type(value) is TypeVariable:
            return self.cost(value.bound, (formal,), depth) if value.bound else UNKNOWN if depth else MISMATCH
        if type(value) is TypeOrInstance:
            is_vague = value.type_level or value.is_builtin("Primitive")
            return UNKNOWN if is_vague else self._instance_cost(value, formal, depth)
        if type(value) is ExternalValue:
            return self._external_cost(value, formal)
        if isinstance(value, CallableType | FunctionValue | Overloads):
            return self._function_cost(value, formal)
        return UNKNOWN

    def _instance_cost(self, value: TypeOrInstance, formal: Value, depth: int) -> int:
        ancestry = self._classes.ancestry(value.entity)
        if type(formal) is ExternalValue:
            if formal.name in ancestry.external_ancestors:
                return _FARTHEST_ANCESTOR
            is_open = value.entity.is_library and not self._is_final(value)
            return MAYBE if ancestry.external_ancestors or is_open else MISMATCH
        if type(formal) is not TypeOrInstance:
            return MAYBE if self._calls.as_callable(value) else MISMATCH
        if value.entity is not formal.entity and self._is_primitive(value) and self._is_primitive(formal):
            name = formal.entity.declaration.name
            if value.is_builtin("IntegerLiteral") and name in _WHOLE_NUMBERS:
                return _WHOLE_NUMBERS.index(name)
            return 3 if name == "Primitive" else MISMATCH
        for distance, ancestor in enumerate(ancestry.ancestors):
            if ancestor.entity is formal.entity or _are_twins(ancestor.entity, formal.entity):
                base = (
                    (self._classes.upcast(value, formal.entity) or value)
                    if distance and formal.type_arguments
                    else value
                )
                return min(distance * 3, _FARTHEST_ANCESTOR - 3) + self._type_arguments_cost(base, formal, depth)
        may_inherit = ancestry.external_ancestors and formal.entity.is_library and not self._is_final(formal)
        return MAYBE if may_inherit else MISMATCH

    def _type_arguments_cost(self, value: TypeOrInstance, formal: TypeOrInstance, depth: int) -> int:
        pairs = zip(value.type_arguments, formal.type_arguments, strict=False) if depth < _MAX_TYPE_DEPTH else ()
        costs = [
            (self.cost(actual, wanted, depth + 1), actual, wanted) for actual, wanted in pairs if actual and wanted
        ]
        # A type parameter may be contravariant, as that of a comparator is.
        if any(cost >= MISMATCH and self.cost(wanted, actual, depth + 1) >= MISMATCH for cost, actual, wanted in costs):
            return MISMATCH
        return min(sum(cost > 0 for cost, _, _ in costs), 2)

    def _external_cost(self, value: ExternalValue, formal: Value) -> int:
        if value.name in (NULL_TYPE, ""):
            is_own = type(formal) is TypeOrInstance and not formal.entity.is_library
            return UNLIKELY if is_own and not value.name else UNKNOWN
        if type(formal) is ExternalValue:
            return 0 if value.name == formal.name else MAYBE
        is_open = type(formal) is TypeOrInstance and formal.entity.is_library and not self._is_final(formal)
        return MAYBE if is_open or type(formal) is CallableType else MISMATCH

    def _function_cost(self, value: Value, formal: Value) -> int:
        expected = self._calls.as_callable(formal)
        if expected is None:
            return MAYBE if type(formal) is ExternalValue else MISMATCH
        # A reference to a function is marked as having a receiver but no parameters, because their number is unknown.
        if type(value) is CallableType and (value.parameters or not value.has_receiver):
            given, wanted = len(value.parameters), len(expected.parameters)
            # A lambda declares neither its receiver, nor a single parameter that it calls `it`.
            if given not in (wanted, wanted - expected.has_receiver) and (given or wanted - expected.has_receiver > 1):
                return MISMATCH
        return 0 if type(formal) is CallableType else 1

    def _is_primitive(self, value: TypeOrInstance) -> bool:
        if not value.entity.is_library:
            return False
        return any(ancestor.is_builtin("Primitive") for ancestor in self._classes.ancestry(value.entity).ancestors)

    def _is_final(self, value: TypeOrInstance) -> bool:
        return value.is_builtin("String") or value.is_builtin("Array") or self._is_primitive(value)


def _are_twins(one: DeclarationRef, other: DeclarationRef) -> bool:
    """Recognize the declarations of one class for two platforms."""
    return bool(one.declaration.full_names) and one.declaration.full_names == other.declaration.full_names

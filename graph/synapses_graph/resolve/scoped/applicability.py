"""Match a call's arguments with a function's parameters, by position and by name, and rate how well their types fit."""

from collections.abc import Sequence

from msgspec import Struct

from synapses_graph.languages.facts import (
    CONSTRUCTOR,
    DEFAULTS_KEY,
    HAS_DEFAULT,
    IS_VARIADIC,
    NULL_TYPE,
    OVERRIDE_SPECIFIER,
    SPREAD_ARGUMENT,
    TRAILING_ARGUMENT,
)
from synapses_graph.resolve.calls import CallResolver
from synapses_graph.resolve.classes import ClassLookup, same_signature
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.overloads import element_of
from synapses_graph.resolve.packages import PackageLookup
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
    function_values,
)

# These are the costs of passing a value to a parameter. An ancestor type costs its position in the ancestry.
_FARTHEST_ANCESTOR, _TYPE_VARIABLE, _ROOT_TYPE = 20, 35, 40
MAYBE = 30  # One of the two types is external, so they may be related.
UNKNOWN = 45
_UNLIKELY = 60  # An external value has a type of the project only if its class is generated.
MISMATCH = 10_000
_MAX_TYPE_DEPTH = 3
_WHOLE_NUMBERS = ("Integer", "Long", "Short", "Byte")  # An integer literal can have any of these types.


class Arguments(Struct):
    labels: Sequence[str]  # Each is a parameter's name, a mark such as TRAILING_ARGUMENT, or empty.
    values: Sequence[ValueSet]
    type_count: int = 0  # This many type arguments are written.


class Match(Struct):
    function: FunctionValue
    positions: list[int]  # Each argument goes to this parameter.
    costs: list[int]  # An extension's receiver comes first.
    formals: list[ValueSet]
    defaults_used: int

    @property
    def is_receiver_uncertain(self) -> bool:
        return self.function.entity.declaration.takes_receiver and self.costs[0] in (MAYBE, UNKNOWN, _UNLIKELY)


class Applicability:
    def __init__(
        self, packages: PackageLookup, classes: ClassLookup, members: MemberLookup, calls: CallResolver
    ) -> None:
        self._packages = packages
        self._classes = classes
        self._members = members
        self._calls = calls

    def match(self, function: FunctionValue, arguments: Arguments) -> Match | None:
        """Return None if the arguments do not fit in number or by name. Types that do not fit cost MISMATCH."""
        entity = function.entity
        positions = parameter_positions(entity, arguments.labels)
        declaration, variadic = entity.declaration, variadic_position(entity)
        is_generic = bool(declaration.type_parameters) or declaration.name == CONSTRUCTOR
        if positions is None or (arguments.type_count and not is_generic):
            return None
        given = {*positions, variadic}
        omitted = [p for p in range(declaration.takes_receiver, len(declaration.parameter_types)) if p not in given]
        if omitted and not self._have_defaults(entity, omitted):
            return None
        costs, formals = [], []
        if declaration.takes_receiver and function.receiver is not None:
            formals.append(self._formal(function, 0))
            costs.append(self.cost((function.receiver,), formals[0]))
        for index, position in enumerate(positions if not costs or costs[0] < MISMATCH else ()):
            formal = self._formal(function, position)
            formals.append(element_of(formal) if is_element(position, variadic, arguments.labels[index]) else formal)
            costs.append(self.cost(arguments.values[index], formals[-1]))
        return Match(function, positions, costs, formals, len(omitted))

    def can_invoke(self, function: CallableType, arguments: Arguments) -> bool:
        """The function's receiver may be implicit or the first argument. A reference has unknown parameters."""
        if function.has_receiver and not function.parameters:
            return True
        if len(function.parameters) - len(arguments.labels) not in (0, function.has_receiver):
            return False
        has_lambda = TRAILING_ARGUMENT in arguments.labels
        return (
            not has_lambda or self.cost(arguments.values[len(arguments.labels) - 1], function.parameters[-1]) < MISMATCH
        )

    def fits_receiver(self, function: FunctionValue) -> bool:
        if not function.entity.declaration.takes_receiver or function.receiver is None:
            return True
        return self.cost((function.receiver,), self._formal(function, 0)) < MISMATCH

    def _formal(self, function: FunctionValue, position: int) -> ValueSet:
        rows, owner = function.entity.declaration.parameters, function.declaring_class
        if not rows:
            return ()
        declared = self._members.declared_value(function.entity, rows[position])
        is_generic = owner is not None and any(owner.type_arguments)
        return (self._members.value_for_receiver(function, rows[position]) or declared) if is_generic else declared

    def _have_defaults(self, entity: DeclarationRef, positions: list[int]) -> bool:
        """An override cannot declare default values, and has those of the function that it overrides."""
        declared = [entity]
        if key := (entity.declaration.literals or {}).get(DEFAULTS_KEY):
            declared += self._packages.declarations_for_key(entity.file.language, key)
        if OVERRIDE_SPECIFIER in entity.declaration.specifiers:
            for ancestor in self._classes.ancestry(entity.parent).ancestors[1:]:
                inherited = function_values(self._classes.member(ancestor, entity.declaration.name, ancestor))
                declared += [function.entity for function in inherited if same_signature(entity, function.entity)]
        names = [function.declaration.parameter_names for function in declared]
        return any(written and all(written[p].endswith(HAS_DEFAULT) for p in positions) for written in names)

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
            return _UNLIKELY if is_own and not value.name else UNKNOWN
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


def variadic_position(function: DeclarationRef) -> int:
    declaration = function.declaration
    if not declaration.is_variadic:
        return -1
    marked = (position for position, name in enumerate(declaration.parameter_names) if IS_VARIADIC in name)
    return next(marked, len(declaration.parameter_types) - 1)


def is_element(position: int, variadic: int, label: str) -> bool:
    """Return whether an argument is one of a variadic parameter's values, and not an array of them."""
    return position == variadic and label in ("", TRAILING_ARGUMENT)


def parameter_positions(function: DeclarationRef, labels: Sequence[str]) -> list[int] | None:
    declaration, variadic = function.declaration, variadic_position(function)
    first, count = int(declaration.takes_receiver), len(declaration.parameter_types)
    positions, following = [], first
    for label in labels:
        if label == TRAILING_ARGUMENT:
            position = count - 1
        elif label and label != SPREAD_ARGUMENT:
            names = [name.rstrip(HAS_DEFAULT + IS_VARIADIC) for name in declaration.parameter_names]
            position = names.index(label) if label in names else -1
            following += position == following
        else:
            position = following
            following += position != variadic
        is_misplaced = position != variadic and (position in positions or label == SPREAD_ARGUMENT)
        if is_misplaced or not first <= position < count:
            return None
        positions.append(position)
    return positions


def most_specific(matches: list[Match]) -> list[Match]:
    """Return the best matches. Several are left if only a type that is not known could tell them apart."""

    def rank(match: Match) -> tuple[int, bool, bool, int]:
        declaration = match.function.entity.declaration
        return sum(match.costs), bool(declaration.type_parameters), declaration.is_variadic, match.defaults_used

    best = min(matches, key=rank)

    def is_rival(match: Match) -> bool:
        if rank(match) == rank(best):
            return True
        pairs = list(zip(match.costs, best.costs, match.formals, best.formals, strict=False))
        is_open = any(cost == UNKNOWN and lowest >= MAYBE and formal != other for cost, lowest, formal, other in pairs)
        return is_open and all(cost <= lowest or cost == UNKNOWN for cost, lowest, _, _ in pairs)

    return [
        best,
        *(match for match in matches if match.function.entity is not best.function.entity and is_rival(match)),
    ]

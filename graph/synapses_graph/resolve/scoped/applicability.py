"""Match a call's arguments with a function's parameters, by position and by name, and find the best match."""

from collections.abc import Sequence

from msgspec import Struct

from synapses_graph.languages.facts import (
    CONSTRUCTOR,
    DEFAULTS_KEY,
    HAS_DEFAULT,
    IS_VARIADIC,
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
from synapses_graph.resolve.scoped.type_costs import MAYBE, MISMATCH, UNKNOWN, UNLIKELY, TypeCosts
from synapses_graph.resolve.values import (
    CallableType,
    FunctionValue,
    ValueSet,
    function_values,
)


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
        return self.function.entity.declaration.takes_receiver and self.costs[0] in (MAYBE, UNKNOWN, UNLIKELY)


class Applicability:
    def __init__(
        self, packages: PackageLookup, classes: ClassLookup, members: MemberLookup, calls: CallResolver
    ) -> None:
        self._packages = packages
        self._classes = classes
        self._members = members
        self._cost = TypeCosts(classes, calls).cost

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
            costs.append(self._cost((function.receiver,), formals[0]))
        for index, position in enumerate(positions if not costs or costs[0] < MISMATCH else ()):
            formal = self._formal(function, position)
            formals.append(element_of(formal) if is_element(position, variadic, arguments.labels[index]) else formal)
            costs.append(self._cost(arguments.values[index], formals[-1]))
        return Match(function, positions, costs, formals, len(omitted))

    def can_invoke(self, function: CallableType, arguments: Arguments) -> bool:
        """The function's receiver may be implicit or the first argument. A reference has unknown parameters."""
        if function.has_receiver and not function.parameters:
            return True
        if len(function.parameters) - len(arguments.labels) not in (0, function.has_receiver):
            return False
        has_lambda = TRAILING_ARGUMENT in arguments.labels
        return not has_lambda or self._cost(arguments.values[-1], function.parameters[-1]) < MISMATCH

    def fits_receiver(self, function: FunctionValue) -> bool:
        if not function.entity.declaration.takes_receiver or function.receiver is None:
            return True
        return self._cost((function.receiver,), self._formal(function, 0)) < MISMATCH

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

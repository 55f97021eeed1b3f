"""Choose the nearest candidate that fits a use."""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.scoped.applicability import (
    Applicability,
    Arguments,
    Match,
    most_specific,
)
from synapses_graph.resolve.scoped.candidates import Candidates, Group, ScopedName, is_visible
from synapses_graph.resolve.scoped.doubts import Doubts
from synapses_graph.resolve.scoped.receivers import Receivers
from synapses_graph.resolve.scoped.type_costs import MAYBE, MISMATCH, UNKNOWN
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    UnknownValue,
    Value,
    ValueSet,
    Variable,
    as_inferred,
    function_values,
)

NO_ARGUMENTS = Arguments((), ())
_INVOKE = "invoke"


class Choice:
    def __init__(
        self,
        classes: ClassLookup,
        members: MemberLookup,
        receivers: Receivers,
        candidates: Candidates,
        applicability: Applicability,
    ) -> None:
        self._classes = classes
        self._members = members
        self._receivers = receivers
        self._candidates = candidates
        self._applicability = applicability

    def choose(self, use: ScopedName, arguments: Arguments) -> ValueSet:
        """Return what a use means. An external or unknown value says that it is none of the project's definitions."""
        doubts, groups = Doubts(), self._candidates.groups(use)
        for group in groups:
            if not group.values:
                continue
            matches = list(self._matches(use, group.values, arguments, doubts.misfits))
            if not all(match.is_receiver_uncertain for match in matches):
                best = most_specific(matches)
                return doubts.judge(use, best + self._farther_rivals(use, best[0], groups, arguments))
            if others := self._non_function(use, group.values, arguments):
                return as_inferred(others) if doubts.outside else others
            doubts.add(group, matches)
        return doubts.guess(use) or doubts.outside

    def _farther_rivals(
        self, use: ScopedName, best: Match, groups: Iterator[Group], arguments: Arguments
    ) -> list[Match]:
        """If the best match may not fit after all, the project's farther functions of that name may be meant."""
        unsure = [position for position, cost in enumerate(best.costs[::-1], 1) if cost in (MAYBE, UNKNOWN)]
        if not unsure or best.function.entity.is_library:
            return []
        values = [v for group in groups for v in group.values if type(v) is FunctionValue and not v.entity.is_library]
        matches = [m for m in self._matches(use, tuple(values), arguments, []) if not m.is_receiver_uncertain]
        return [m for m in matches if any(m.formals[-p : len(m.formals) - p + 1] != [best.formals[-p]] for p in unsure)]

    def _matches(
        self, use: ScopedName, values: ValueSet, arguments: Arguments, misfits: list[FunctionValue]
    ) -> Iterator[Match]:
        """Add to `misfits` the functions that would be meant if an argument's type was inferred wrongly."""
        for value in values:
            functions = (
                [value] if type(value) is FunctionValue else self._constructors(value, use.file) if use.is_call else []
            )
            for function in functions:
                match = self._applicability.match(function, arguments)
                if match and max(match.costs, default=0) < MISMATCH:
                    yield match
                elif function.entity.declaration.takes_receiver:
                    if match and match.costs[0] < MISMATCH and not match.is_receiver_uncertain:
                        misfits.append(function)
                else:
                    misfits.append(function)

    def _constructors(self, value: Value, file: LoadedFile) -> list[FunctionValue]:
        value = self._unaliased(value)
        if type(value) is not TypeOrInstance or not value.type_level or value.entity.member_row(CONSTRUCTOR) is None:
            return []
        declared = function_values(self._classes.member(value, CONSTRUCTOR, value))
        return [function for function in declared if is_visible(function, file)]

    def _unaliased(self, value: Value) -> Value:
        is_alias = type(value) is Variable and value.entity.declaration.kind is SymbolKind.TYPE
        return next(iter(self._members.variables_to_values((value,))), value) if is_alias else value

    def _non_function(self, use: ScopedName, values: ValueSet, arguments: Arguments) -> ValueSet:
        """Find a property or a type, or for a call, a value that can be invoked or a class without constructors."""
        for value in values:
            if type(value) in (FunctionValue, UnknownValue) or (type(value) is ExternalValue and value.type_level):
                continue
            if not use.is_call:
                return (value,)
            held = self._receivers.single(self._members.variables_to_values((value,)))
            if type(held) is CallableType and self._applicability.can_invoke(held, arguments):
                return (value,)
            if type(held) is TypeOrInstance and held.type_level and _has_implicit_constructor(held, arguments):
                return (held,)
            if use.name != _INVOKE and type(instance := self._receivers.as_object(held)) is not UnknownValue:
                operator = ScopedName(_INVOKE, True, use.file, use.scope, [], instance)
                if not instance.type_level and (invoked := function_values(self.choose(operator, arguments))):
                    holder = (replace(value, generated_values=()),) if type(value) is Variable else ()
                    if not invoked[0].ambiguous:
                        return (*invoked, *holder)
        return ()


def _has_implicit_constructor(constructed: TypeOrInstance, arguments: Arguments) -> bool:
    """An interface is called with the lambda that implements it."""
    entity = constructed.entity
    if entity.is_library:
        return True
    if entity.is_interface:
        return len(arguments.labels) == 1 and entity.member_row(entity.file.language.call_operator) is not None
    return not arguments.labels and entity.member_row(CONSTRUCTOR) is None

"""Choose the nearest candidate that fits a use."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.scoped.applicability import MISMATCH, Applicability, Arguments, Match, most_specific
from synapses_graph.resolve.scoped.candidates import Candidates, Group, ScopedName
from synapses_graph.resolve.scoped.receivers import Receivers
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    UnknownValue,
    Value,
    ValueSet,
    Variable,
    as_ambiguous,
    as_inferred,
    function_values,
)

NO_ARGUMENTS = Arguments((), ())
_INVOKE = "invoke"
_SEVERAL_WORDS = re.compile(r"[a-z][A-Z]")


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
        outside: ValueSet = ()  # Something that the project does not define is nearer than the candidates that follow.
        is_imported = False
        guesses: list[tuple[list[Match], Group]] = []
        misfits: list[FunctionValue] = []
        for group in self._candidates.groups(use):
            if not group.values:
                continue
            matches = list(self._matches(use, group.values, arguments, misfits))
            certain = [match for match in matches if not match.is_receiver_uncertain]
            if certain:
                is_in_doubt = is_imported and not any(map(_takes_project_type, certain))
                return _chosen(most_specific(matches), is_inferred=bool(outside), is_ambiguous=is_in_doubt)
            if matches:
                guesses.append((most_specific(matches), group))
            if others := self._non_function(use, group.values, arguments):
                return as_inferred(others) if outside else others
            if unknown := [value for value in group.values if type(value) in (ExternalValue, UnknownValue)]:
                outside = tuple(unknown[-1:]) if not outside or type(outside[0]) is UnknownValue else outside
                is_imported = is_imported or group.is_imported
        if guesses:
            return self._guess(use, guesses, is_imported)
        if misfits and (not outside or misfits[0].entity.is_library):
            return (
                as_inferred(tuple(misfits[:1]))
                if len(misfits) == 1 or misfits[0].entity.is_library
                else as_ambiguous(misfits)
            )
        return outside

    def _matches(
        self, use: ScopedName, values: ValueSet, arguments: Arguments, misfits: list[FunctionValue]
    ) -> Iterator[Match]:
        """Add to `misfits` the functions that would be meant if an argument's type was inferred wrongly."""
        for value in values:
            functions = [value] if type(value) is FunctionValue else self.constructors(value) if use.is_call else []
            for function in functions:
                match = self._applicability.match(function, arguments)
                if match and max(match.costs, default=0) < MISMATCH:
                    yield match
                elif function.entity.declaration.takes_receiver:
                    if match and match.costs[0] < MISMATCH and not match.is_receiver_uncertain:
                        misfits.append(function)
                elif match or function.entity.is_library:  # A stub may leave a method's parameters out.
                    misfits.append(function)

    def constructors(self, value: Value) -> list[FunctionValue]:
        value = self._unaliased(value)
        if type(value) is not TypeOrInstance or not value.type_level or value.entity.member_row(CONSTRUCTOR) is None:
            return []
        return function_values(self._classes.member(value, CONSTRUCTOR, value))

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
            if type(held) is CallableType or type(held) is FunctionValue:
                return (value,)
            if use.name != _INVOKE and type(instance := self._receivers.as_object(held)) is not UnknownValue:
                operator = ScopedName(_INVOKE, True, use.file, use.scope, [], instance)
                if not instance.type_level and (invoked := function_values(self.choose(operator, arguments))):
                    holder = (replace(value, generated_values=()),) if type(value) is Variable else ()
                    if not invoked[0].ambiguous:
                        return (*invoked, *holder)
            if type(held) is TypeOrInstance and held.type_level and _has_implicit_constructor(held, arguments):
                return (held,)
        return ()

    def _guess(self, use: ScopedName, guesses: list[tuple[list[Match], Group]], is_imported: bool) -> ValueSet:
        """Judge extensions whose receiver may or may not fit. An import or a long name makes one of them likely."""
        (matches, group), *farther = guesses
        if matches[0].function.entity.is_library:
            return as_ambiguous([matches[0].function])
        rivals = {match.function.entity for others, _ in farther for match in others} - {matches[0].function.entity}
        is_distinctive = group.is_imported or bool(_SEVERAL_WORDS.search(use.name))
        is_likely = (is_distinctive and not rivals and not is_imported) or any(map(_takes_project_type, matches))
        return _chosen(matches, is_inferred=True, is_ambiguous=not is_likely)


def _has_implicit_constructor(constructed: TypeOrInstance, arguments: Arguments) -> bool:
    """An interface is called with the lambda that implements it."""
    entity = constructed.entity
    if entity.is_library:
        return True
    if entity.is_interface:
        return len(arguments.labels) == 1 and entity.member_row(entity.file.language.call_operator) is not None
    return not arguments.labels and entity.member_row(CONSTRUCTOR) is None


def _takes_project_type(match: Match) -> bool:
    """No external function has a parameter of one of the project's types."""
    pairs = zip(match.costs, match.formals, strict=True)
    return any(
        not cost and type(v) is TypeOrInstance and not v.entity.is_library for cost, formal in pairs for v in formal
    )


def _chosen(matches: list[Match], *, is_inferred: bool, is_ambiguous: bool) -> ValueSet:
    functions = [match.function for match in matches]
    if functions[0].entity.is_library:
        return tuple(functions[:1])
    if is_ambiguous or len(functions) > 1:
        return as_ambiguous(functions)
    return as_inferred(tuple(functions)) if is_inferred else tuple(functions)

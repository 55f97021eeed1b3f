"""Decide how sure a choice is, given the nearer candidates that could not be ruled out."""

import re

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.resolve.scoped.applicability import Match, most_specific
from synapses_graph.resolve.scoped.candidates import Group, ScopedName
from synapses_graph.resolve.scoped.type_costs import MAYBE
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    UnknownValue,
    ValueSet,
    as_ambiguous,
    as_inferred,
)

_DISTINCTIVE = re.compile(r"[A-Z]")  # A name with a capital is a type's, or has several words.


class Doubts:
    __slots__ = ("_guesses", "_is_behind_opaque", "_is_imported", "misfits", "outside")

    def __init__(self) -> None:
        self.outside: ValueSet = ()  # Something that the project does not define may be meant.
        self.misfits: list[FunctionValue] = []  # The call may be wrong, or an inferred type, or a stub's parameters.
        self._guesses: list[tuple[list[Match], Group]] = []  # These extensions' receivers may or may not fit.
        self._is_imported = False  # An external definition of the name is imported.
        self._is_behind_opaque = False

    def add(self, group: Group, matches: list[Match]) -> None:
        if matches:
            self._guesses.append((matches, group))
            self._is_imported |= group.is_imported and matches[0].function.entity.is_library
        for value in group.values:
            if type(value) is ExternalValue or type(value) is UnknownValue:
                self.outside = self.outside if self.outside and type(self.outside[0]) is ExternalValue else (value,)
                self._is_imported |= group.is_imported
                self._is_behind_opaque |= group.is_opaque

    def judge(self, use: ScopedName, matches: list[Match]) -> ValueSet:
        """Return the functions that fit best, with their confidence."""
        best = matches[0]
        if best.function.entity.is_library:
            return (best.function,)
        # In `stream.apply { close() }`, an external type is as likely to have the method as the enclosing class.
        is_common = self._is_behind_opaque and best.function.declaring_class and not _DISTINCTIVE.search(use.name)
        if len(matches) > 1 or ((self._is_imported or is_common) and not _takes_project_type(best)):
            return as_ambiguous([match.function for match in matches])
        # Nobody writes an extension that a member of its receiver would hide.
        is_unhidden = use.receiver is not None and best.function.passes_receiver and max(best.costs) < MAYBE
        return as_inferred((best.function,)) if self.outside and not is_unhidden else (best.function,)

    def guess(self, use: ScopedName) -> ValueSet:
        """Return the likeliest function where none is sure to fit."""
        if self._guesses:
            return self._guess_extension(use)
        if self.misfits and self.misfits[0].entity.is_library:
            return as_inferred((self.misfits[0],))
        is_constructor = bool(self.misfits) and self.misfits[0].entity.declaration.name == CONSTRUCTOR
        if self._is_imported or (self.outside and not is_constructor):
            return ()
        return as_ambiguous(self.misfits) if len(self.misfits) > 1 else as_inferred(tuple(self.misfits))

    def _guess_extension(self, use: ScopedName) -> ValueSet:
        """An import, a distinctive name, or an argument of one of the project's types makes a guess likely."""
        (matches, group), *farther = self._guesses
        if matches[0].function.entity.is_library:
            return as_ambiguous([match.function for match in matches if len(matches) == 1 or _is_general(match)][:1])
        best = most_specific(matches)
        has_rivals = any(m.function.entity is not best[0].function.entity for others, _ in farther for m in others)
        # A project extends an external DSL to call it in that DSL's lambdas, as with `fun Route.orders()`.
        extends_dsl = use.receiver is None and any(type(value) is ExternalValue for value in best[0].formals[0])
        is_distinctive = (group.is_imported or extends_dsl or _DISTINCTIVE.search(use.name)) and not self._is_imported
        if len(best) == 1 and ((is_distinctive and not has_rivals) or _takes_project_type(best[0])):
            return as_inferred((best[0].function,))
        return as_ambiguous([match.function for match in best])


def _is_general(match: Match) -> bool:
    """Other containers' functions, such as `map` and `first`, treat their elements as those of `Iterable` do."""
    return match.function.entity.declaration.parameter_types[0].startswith("Iterable<")


def _takes_project_type(match: Match) -> bool:
    """No external function has a parameter of one of the project's types."""
    fitting = [
        value for cost, formal in zip(match.costs, match.formals, strict=True) if cost < MAYBE for value in formal
    ]
    return any(type(value) is TypeOrInstance and not value.entity.is_library for value in fitting)

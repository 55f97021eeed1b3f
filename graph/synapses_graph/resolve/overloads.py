"""Choose among functions of one name, by the number of arguments and then by how well their types fit."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from synapses_graph.languages.facts import NULL
from synapses_graph.model import Kind
from synapses_graph.resolve.classes import Classes
from synapses_graph.resolve.generics import Views
from synapses_graph.resolve.members import Members
from synapses_graph.resolve.values import (
    OPAQUE,
    Callback,
    Foreign,
    Function,
    Object,
    Overloads,
    Parameter,
    Value,
    Values,
    as_doubtful,
    as_inferred,
    is_builtin,
)

# What it costs to pass an argument for a parameter. An ancestor costs its place in the lineage, from 0 up.
_PERHAPS = 30  # One of the types is from outside, so the two may be related.
_GENERIC = 35
_ANYTHING = 40  # The root type.
_UNKNOWN = 45
_SPREAD = 60  # Once for a call: languages try variadic functions last.
_EXTENSION = 200
_NARROWED = 500
_CONVERTED = 10_000  # It does not fit, unless a constructor or operator converts it.
_MISFIT = 11_000
_SEVERAL_WORDS = re.compile(r"[A-Z][a-z]+[A-Z]\w{3}")
_PRIMITIVE = "Primitive"  # In each library, the base of the types that cannot be null.


class Overloading:
    def __init__(self, classes: Classes, members: Members, views: Views) -> None:
        self._classes = classes
        self._members = members
        self._views = views

    def choose(self, overloads: Overloads, arguments: Sequence[Values] | None) -> Values:
        """Without arguments, the candidates are variants of one function."""
        groups: dict[object, list[Function]] = {}
        for function in overloads.candidates:
            key = None if arguments is None else (function.entity.declaration.signature, function.passes_receiver)
            groups.setdefault(key, []).append(function)
        best = list(groups.values())
        if arguments is not None and not all(function.entity.is_library for function in overloads.candidates):
            best = [group for group in best if any(takes(function, len(arguments)) for function in group)]
            if not best:
                return OPAQUE if overloads.is_open else as_doubtful(overloads.candidates)
            if len(best) > 1 or overloads.is_open or _is_extension(best[0][0]):
                costs = [self._cost(group[0], arguments) for group in best]
                best = [group for group, cost in zip(best, costs, strict=True) if cost == min(costs)]
                if min(costs) >= _CONVERTED and (overloads.is_open or _is_extension(best[0][0])):
                    return as_doubtful([group[0] for group in best if not _is_extension(group[0])]) or OPAQUE
                if self._is_unproven_extension(best[0][0]):
                    guesses = tuple([group[0] for group in best])
                    is_telling = len(guesses) == 1 and _SEVERAL_WORDS.match(guesses[0].entity.declaration.name)
                    return as_inferred(guesses) if is_telling else as_doubtful(guesses)
        chosen = [_definitions(group) for group in best]
        defined = [group for group in chosen if not group[0].entity.declaration.is_prototype]
        # A definition and its prototype may spell a type differently.
        if len(chosen) > 1 and len(defined) != 1 and not chosen[0][0].entity.is_library:
            return as_doubtful([group[0] for group in defined or chosen])
        first, *variants = (defined or chosen)[0]
        is_inferred = overloads.inferred or bool(variants) or first.inferred
        return (replace(first, inferred=is_inferred), *as_doubtful(variants))

    def _is_unproven_extension(self, function: Function) -> bool:
        """Two outside types of different names may be related. A name such as `AddMailer` is then no coincidence."""
        if not _is_extension(function) or not isinstance(function.receiver, Foreign):
            return False
        extended = self._members.specialised(function, next(iter(function.entity.declaration.parameters), 0))
        names = {value.name for value in extended if isinstance(value, Foreign)}
        return bool(names) and function.receiver.name not in names

    def _cost(self, function: Function, arguments: Sequence[Values]) -> int:
        declaration = function.entity.declaration
        given = [(function.receiver,), *arguments] if function.receiver and function.passes_receiver else arguments
        # Of two that fit alike, the one that needs no default is meant.
        total = _EXTENSION * _is_extension(function) + (len(given) < len(declaration.signature))
        total += bool(declaration.type_parameters)
        last = len(declaration.signature) - 1
        for position, actual in enumerate(given):
            rows = declaration.parameters
            row = rows[min(position, last)] if rows else 0
            formal = self._members.specialised(function, row)
            if declaration.is_variadic and position >= last:
                whole = self._fit(actual, formal) if len(given) == last + 1 and actual else _MISFIT
                total += min(whole, self._fit(actual, element_of(formal)) + _SPREAD)
            else:
                total += self._fit(actual, formal)
        return total + _SPREAD * (declaration.is_variadic and len(given) <= last)

    def _fit(self, actual: Values, formal: Values) -> int:
        return min((self._fit_one(value, wanted) for value in actual for wanted in formal), default=_UNKNOWN)

    def _fit_one(self, value: Value, formal: Value) -> int:
        if isinstance(value, Parameter):
            if isinstance(formal, Parameter) and formal.name == value.name:
                return 0
            bounds = value.bound or (Foreign("?"),)
            return self._fit(bounds, (formal,))
        if isinstance(formal, Parameter):
            return max(self._fit((value,), formal.bound), _GENERIC) if formal.bound else _GENERIC
        if isinstance(formal, Object) and is_builtin(formal, formal.entity.unit.language.root_type):
            return _ANYTHING
        if isinstance(value, Foreign):
            return self._fit_foreign(value, formal)
        if isinstance(value, Object) and not value.level:
            return self._fit_object(value, formal)
        if isinstance(value, Callback | Function | Overloads):
            return self._fit_function(value, formal)
        return _UNKNOWN

    def _fit_foreign(self, value: Foreign, formal: Value) -> int:
        name = "" if value.level else value.name
        if name == NULL:
            return _SPREAD if self._is_primitive(formal) else 0  # Java's boxes stand for both forms.
        if isinstance(formal, Foreign):
            return 0 if name == formal.name else _PERHAPS if name != "?" else _MISFIT
        if isinstance(formal, Object) and formal.entity.is_library:
            return _PERHAPS if not name or formal.entity.declaration.kind is Kind.INTERFACE else _MISFIT
        return _CONVERTED

    def _fit_object(self, value: Object, formal: Value) -> int:
        lineage = self._classes.lineage(value.entity)
        if isinstance(formal, Foreign):
            if formal.name in lineage.foreign:
                return len(lineage.ancestors)
            return _PERHAPS + 1 if lineage.foreign else _CONVERTED
        if not isinstance(formal, Object):
            return _CONVERTED
        for distance, ancestor in enumerate(a for a in lineage.ancestors if not a.entity.declaration.is_part):
            if ancestor.entity is formal.entity:
                inner = self._fit(element_of((value,)), element_of((formal,))) if formal.arguments else 0
                return min(distance, _PERHAPS - 1) + (inner if inner >= _CONVERTED else inner > 0)
        if not formal.entity.is_library:
            return _CONVERTED
        if self._is_primitive(value) and self._is_primitive(formal):  # As a constant may narrow.
            return _NARROWED
        return _PERHAPS + 1 if lineage.foreign and formal.entity.declaration.kind is Kind.INTERFACE else _MISFIT

    def _fit_function(self, value: Value, formal: Value) -> int:
        wanted = self._views.as_callback(formal)
        if wanted is None:
            return _PERHAPS if isinstance(formal, Foreign) else _MISFIT
        return _MISFIT if isinstance(value, Callback) and len(value.parameters) != len(wanted.parameters) else 0

    def _is_primitive(self, value: Value) -> bool:
        ancestors = self._classes.lineage(value.entity).ancestors if isinstance(value, Object) else ()
        return any(is_builtin(ancestor, _PRIMITIVE) for ancestor in ancestors)


def element_of(containers: Values) -> Values:
    return next((value.arguments[0] for value in containers if isinstance(value, Object) and value.arguments), ())


def _is_extension(function: Function) -> bool:
    return function.passes_receiver and function.owner is None


def takes(function: Function, count: int) -> bool:
    declaration, count = function.entity.declaration, count + function.passes_receiver
    return declaration.required <= count and (count <= len(declaration.signature) or declaration.is_variadic)


def _definitions(group: list[Function]) -> list[Function]:
    """A prototype stands in only where there is no definition. A macro yields to a function that is declared."""
    functions = [f for f in group if f.entity.declaration.kind is not Kind.MACRO]
    defined = [f for f in functions if not f.entity.declaration.is_prototype]
    macros = [f for f in group if f.entity.declaration.kind is Kind.MACRO]
    return defined + macros or functions[:1]

"""Light type flow: work out what each row of an expression table can be."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from synapses_graph.languages.facts import SHARED_IMPORTS, Expr, Op
from synapses_graph.languages.language import Module
from synapses_graph.model import Kind
from synapses_graph.resolve.calls import Calls
from synapses_graph.resolve.classes import Classes, is_tuple
from synapses_graph.resolve.generics import substitute
from synapses_graph.resolve.global_imports import GlobalImports
from synapses_graph.resolve.members import Members
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Names
from synapses_graph.resolve.packages import Packages
from synapses_graph.resolve.values import (
    OUTSIDE,
    Callback,
    Foreign,
    Function,
    Namespace,
    Object,
    Overloads,
    Parameter,
    Super,
    Value,
    Values,
    Variable,
    as_doubtful,
    as_inferred,
    functions_in,
    gathered,
    is_informative,
    is_outside,
    shift,
    union,
    value_of,
)
from synapses_graph.resolve.workspace import Unit, Workspace

Operands = tuple[int, ...]


class Resolver:
    """What is shared by all files of one run."""

    def __init__(self, workspace: Workspace, memo: Memo) -> None:
        self.workspace = workspace
        self.memo = memo
        self.names = Names(workspace, memo, self._outline_meaning)
        self.areas = Packages(workspace, memo, self.names)
        self.classes = Classes(memo, self.areas, self._outline_meaning, self._outline_value)
        self.members = Members(memo, self.names, self.areas, self.classes, self._outline_value)
        self.calls = Calls(self.classes, self.members)
        self.global_imports = GlobalImports(workspace, memo, self.areas, self.members)

    def _outline_meaning(self, unit: Unit, row: int) -> Values:
        return Evaluator(self, unit, unit.outline.expressions).meaning(row)

    def _outline_value(self, unit: Unit, row: int) -> Values:
        return Evaluator(self, unit, unit.outline.expressions).value(row)


class _Arguments(Sequence[Values]):
    """Most calls never need theirs, so each is evaluated when asked for."""

    __slots__ = ("_evaluator", "_rows")

    def __init__(self, evaluator: "Evaluator", rows: Operands) -> None:
        self._evaluator = evaluator
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, position: Any) -> Any:
        return self._evaluator.value(self._rows[position])


class Evaluator:
    """Evaluates one table of one file."""

    __slots__ = ("_known", "_resolver", "_rows", "_unit")

    def __init__(self, resolver: Resolver, unit: Unit, rows: list[Expr]) -> None:
        self._resolver = resolver
        self._unit = unit
        self._rows = rows
        self._known: dict[int, Values] = {0: ()}

    def meaning(self, row: int) -> Values:
        """Return what the expression names, leaving variables unread."""
        found = self._known.get(row)
        if found is None:
            op, name, number, operands = self._rows[row]
            found = self._known[row] = _OPERATIONS[op](self, name, number, operands)
        return found

    def value(self, row: int) -> Values:
        return self._resolver.members.read(self.meaning(row))

    def arguments(self, rows: Operands) -> Sequence[Values]:
        return _Arguments(self, rows) if rows else ()

    def _plain(self, row: int) -> Values:
        """Where a generic type has the name of one that is not, the name alone means the latter."""
        values = self.value(row)
        if len(values) > 1 and self._rows[row][0] in (Op.LOOKUP, Op.MEMBER) and self._unit.language.is_typed:
            return _with_arity(values, 0)
        return values

    # One method an operation.

    def _unknown(self, _name: str, _number: int, _operands: Operands) -> Values:
        return ()

    _site = _unknown

    def _symbol(self, _name: str, number: int, _operands: Operands) -> Values:
        return (value_of(self._unit.entity(number)),)

    def _name(self, name: str, _number: int, _operands: Operands) -> Values:
        return self._resolver.names.free_name(self._unit, name)

    def _module(self, name: str, _number: int, _operands: Operands) -> Values:
        found = self._resolver.names.module(self._unit, name)
        return as_doubtful(found) if any(type(v) is Namespace and v.module.is_doubtful for v in found) else found

    def _area(self, name: str, _number: int, _operands: Operands) -> Values:
        if self._unit.file_id is None:  # A project's own `List` must not change what the library means by it.
            return ()
        if not name.startswith(SHARED_IMPORTS):
            return (Namespace(Module((), area=name)),)
        return self._resolver.global_imports.of(self._unit, name)

    def _builtin(self, name: str, _number: int, _operands: Operands) -> Values:
        return self._resolver.names.in_library(self._unit.language, name)

    def _places(self, _name: str, _number: int, operands: Operands) -> Values:
        return tuple([place for operand in operands for place in self.value(operand) if type(place) is not Foreign])

    def _lookup(self, name: str, types_only: int, operands: Operands) -> Values:
        resolver, unit, may_be_hidden = self._resolver, self._unit, False
        for place in self.meaning(operands[0]):
            if isinstance(place, Namespace) and place.module.area is not None:
                found = resolver.areas.member(unit, place.module.area, name)
            else:
                found = resolver.members.declared_on(place, name, unit)
            if types_only:
                found = tuple([value for value in found if _is_type(value)])
            if is_informative(found):
                if place.doubtful:
                    return as_doubtful(functions_in(found) or found)
                return as_inferred(found) if place.inferred or (may_be_hidden and type(place) is Object) else found
            may_be_hidden = may_be_hidden or bool(found)  # By a member of an inner class's outside base.
        if len(operands) == 1:
            return resolver.names.free_name(unit, name)
        bound = self.meaning(operands[1])
        if unit.language.wildcards_shadow and (functions := functions_in(bound)) and self._has_outside(operands[0]):
            return as_doubtful(functions)
        return bound

    def _has_outside(self, places: int) -> bool:
        """Whether one of the places is a dependency's module, whose names are not known. An enum has no functions."""
        op, _, _, operands = self._rows[places]
        if op == Op.PLACES:
            return any(map(self._has_outside, operands))
        outside = [value for value in self.value(places) if type(value) is Foreign and not value.in_library]
        return any(self._unit.language.could_be_namespace(value.name) for value in outside)

    def _member(self, name: str, _number: int, operands: Operands) -> Values:
        receivers, members = self._plain(operands[0]), self._resolver.members
        if len(receivers) == 1:
            return members.of(receivers[0], name, self._unit)
        return union([members.of(receiver, name, self._unit) for receiver in receivers])

    def _call(self, _name: str, is_new: int, operands: Operands) -> Values:
        callees, arguments = self.callees(operands[0]), self.arguments(operands[1:])
        return self._resolver.calls.results(callees, arguments, self._unit, is_new=bool(is_new))

    def callees(self, row: int) -> Values:
        """An interface that shares its name with a value or a function is not what is called."""
        values = self._plain(row)
        if len(values) > 1 and self._rows[row][0] != Op.INFERRED:
            return tuple([value for value in values if not _only_a_type(value, values)])
        return values

    def _expected(self, _name: str, position: int, operands: Operands) -> Values:
        callee, wanted, arguments = operands[0], operands[1], self.arguments(operands[2:])
        return self._resolver.calls.expected(self.callees(callee), arguments, position, self.value(wanted), self._unit)

    def _parameter(self, _name: str, position: int, operands: Operands) -> Values:
        callbacks = filter(None, map(self._resolver.calls.as_callback, self.value(operands[0])))
        return union([c.parameters[position] for c in callbacks if position < len(c.parameters)])

    def _index(self, _name: str, _number: int, operands: Operands) -> Values:
        results: list[Values] = []
        subjects = self.meaning(operands[0])
        for subject in _with_arity(subjects, len(operands) - 1) if len(subjects) > 1 else subjects:
            parameters = subject.entity.declaration.type_parameters if isinstance(subject, Variable) else ()
            for value in self._resolver.members.read((subject,)):
                if parameters:  # A generic alias.
                    results.append(substitute((value,), dict(zip(parameters, self._types(operands[1:]), strict=False))))
                else:
                    results.append(self._indexed(value, operands[1:]))
        return union(results)

    def _indexed(self, subject: Value, arguments: Operands) -> Values:
        if isinstance(subject, Function):
            return (replace(subject, type_arguments=self._types(arguments)),)
        if isinstance(subject, Overloads):
            given = self._types(arguments)
            generic = [f for f in subject.candidates if len(f.entity.declaration.type_parameters) >= len(given)]
            return (
                replace(
                    subject, candidates=tuple(replace(f, type_arguments=given) for f in generic or subject.candidates)
                ),
            )
        if isinstance(subject, Foreign) and subject.level and arguments:
            given = self._types(arguments)
            return (replace(subject, holds_ours=subject.holds_ours or not all(map(is_outside, given)), held=given[0]),)
        if not subject.level:
            return self._resolver.calls.operator_result(subject, self._unit.language.index_operator, (), self._unit)
        if isinstance(subject, Object) and not subject.arguments:
            return (replace(subject, arguments=self._types(arguments)),)
        return (subject,)

    def _types(self, rows: Operands) -> tuple[Values, ...]:
        return tuple([shift(self._plain(row), -1) for row in rows])

    def _item(self, _name: str, number: int, operands: Operands) -> Values:
        results = []
        for subject in self.value(operands[0]):
            if isinstance(subject, Object) and len(subject.arguments) > 1 and is_tuple(subject):
                item = subject.arguments[number] if number < len(subject.arguments) else ()
                results.append(as_inferred(item) if subject.inferred else item)
        return union(results) if results else self.value(operands[1])

    def _instance(self, _name: str, _number: int, operands: Operands) -> Values:
        return shift(self._plain(operands[0]), -1)

    def _type_of(self, _name: str, _number: int, operands: Operands) -> Values:
        return shift(self.value(operands[0]), 1)

    def _either(self, _name: str, _number: int, operands: Operands) -> Values:
        return union([self.meaning(operand) for operand in operands])

    def _all(self, _name: str, _number: int, operands: Operands) -> Values:
        return gathered([value for operand in operands for value in self.meaning(operand)])

    def _first(self, _name: str, _number: int, operands: Operands) -> Values:
        weak: Values = ()
        for found in map(self.value, operands):
            if found == OUTSIDE:
                weak = found
            elif is_informative(found):
                return found
        return weak

    def _read(self, _name: str, _number: int, operands: Operands) -> Values:
        return self._plain(operands[0])

    def _doubted(self, _name: str, _number: int, operands: Operands) -> Values:
        return as_doubtful(self.meaning(operands[0]))

    def _inferred(self, _name: str, _number: int, operands: Operands) -> Values:
        return as_inferred(self.value(operands[0]))

    def _type_parameter(self, name: str, _number: int, operands: Operands) -> Values:
        return (Parameter(name, union(self._types(operands)), level=1),)

    def _function_type(self, _name: str, _number: int, operands: Operands) -> Values:
        result, *parameters = self._types(operands)
        return (Callback(result, tuple(parameters), level=1),)

    def _super(self, _name: str, _number: int, operands: Operands) -> Values:
        classes = [value.entity for value in self.value(operands[0]) if isinstance(value, Object)]
        return tuple(Super(above, receiver) for above in classes for receiver in self.value(operands[1]))


def _is_type(value: Value) -> bool:
    if isinstance(value, Variable):
        return value.entity.declaration.kind is Kind.TYPE
    return bool(value.level) or isinstance(value, Namespace)


def _only_a_type(value: Value, namesakes: Values) -> bool:
    if not isinstance(value, Object) or not value.level:
        return False
    return value.entity.declaration.kind is Kind.INTERFACE or any(type(v) in (Function, Overloads) for v in namesakes)


def _with_arity(values: Values, count: int) -> Values:
    """Of types that differ only in their number of type parameters, keep the one that has this many."""
    types = [value for value in values if isinstance(value, Object) and value.level]
    fitting = [value for value in types if len(value.entity.declaration.type_parameters) == count]
    return tuple([value for value in values if value in fitting or value not in types]) if fitting else values


_OPERATIONS: dict[int, Callable[[Evaluator, str, int, Operands], Values]] = {
    number: getattr(Evaluator, f"_{name.lower()}") for name, number in vars(Op).items() if name.isupper()
}

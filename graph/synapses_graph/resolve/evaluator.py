"""Light type flow: work out what each row of an expression table can be."""

from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages.facts import Expr, Op
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS
from synapses_graph.resolve.classes import Classes, is_tuple
from synapses_graph.resolve.generics import parameters_in, substitute, unify
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Names
from synapses_graph.resolve.values import (
    OPAQUE,
    Bindings,
    Callback,
    Foreign,
    Function,
    Member,
    Namespace,
    Object,
    Parameter,
    Super,
    Value,
    Values,
    Variable,
    as_inferred,
    is_informative,
    shift,
    union,
)
from synapses_graph.resolve.workspace import Entity, Unit, Workspace

Operands = tuple[int, ...]


class Resolver:
    """What is shared by all files of one run."""

    def __init__(self, workspace: Workspace, memo: Memo) -> None:
        self.workspace = workspace
        self.memo = memo
        self.names = Names(workspace, memo, self._outline_meaning)
        self.classes = Classes(memo, self._outline_meaning, self._outline_value)

    def _outline_meaning(self, unit: Unit, row: int) -> Values:
        return Evaluator(self, unit, unit.outline.expressions).meaning(row)

    def _outline_value(self, unit: Unit, row: int) -> Values:
        return Evaluator(self, unit, unit.outline.expressions).value(row)

    def declared_value(self, entity: Entity, row: int) -> Values:
        """Evaluate a part of a declaration: its value, its result or one of its parameters."""
        return self.memo.get((entity, row), lambda: self._outline_value(entity.unit, row), ()) if row else ()

    def result(self, member: Member, inferred_types: Bindings | None = None) -> Values:
        """Return what a variable holds or a function returns, for this receiver."""
        values = self.declared_value(member.entity, member.entity.declaration.value)
        if values:
            bindings = self.classes.receiver_bindings(member.owner, member.receiver)
            values = substitute(values, {**inferred_types, **bindings} if inferred_types else bindings)
        return as_inferred(values) if member.inferred else values

    def read(self, values: Values) -> Values:
        """Replace variables by what they hold."""
        for value in values:
            if type(value) is Variable:
                return union([self.result(v) if type(v) is Variable else (v,) for v in values])
        return values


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
        return self._resolver.read(self.meaning(row))

    def member(self, receiver: Value, name: str) -> Values:
        found = self._member_of(receiver, name)
        return as_inferred(found) if receiver.inferred else found

    def _member_of(self, receiver: Value, name: str) -> Values:
        classes, names = self._resolver.classes, self._resolver.names
        if isinstance(receiver, Object):
            return classes.member(receiver, name, receiver)
        if isinstance(receiver, Parameter):
            bounds = receiver.bound
            return union([classes.member(b, name, receiver) if isinstance(b, Object) else OPAQUE for b in bounds])
        if isinstance(receiver, Namespace):
            return names.in_module(self._unit.language, receiver.module, name)
        if isinstance(receiver, Super):
            above = classes.lineage(receiver.above).ancestors[:1]
            found = classes.member(above[0], name, receiver.receiver, skip_own=True) if above else ()
            # Every class has a constructor somewhere above it, so a miss is the language's own.
            return found or (OPAQUE if name in self._unit.language.constructors else ())
        if isinstance(receiver, Foreign):
            if receiver.in_library:
                return names.in_library(self._unit.language, name)
            return (Foreign(name, level=1),) if receiver.level else OPAQUE
        return ()

    def _call_result(self, callee: Value, arguments: Operands) -> Values:
        if isinstance(callee, Function):
            return self._resolver.result(callee, self._infer_types(callee.entity, arguments))
        if isinstance(callee, Foreign) and callee.level:
            # An outside function may hand back the project's own objects; an outside class does not.
            return shift((callee,), -1) if callee.name[:1].isupper() else ()
        if callee.level:
            return shift((self._with_inferred_arguments(callee, arguments),), -1)
        if isinstance(callee, Callback):
            return as_inferred(callee.result) if callee.inferred else callee.result
        return self._call_operator(callee, self._unit.language.call_operator, arguments)

    def _call_operator(self, receiver: Value, name: str, arguments: Operands = ()) -> Values:
        methods = self.member(receiver, name)
        return union([self._call_result(method, arguments) for method in methods if isinstance(method, Function)])

    def _infer_types(self, function: Entity, arguments: Operands) -> Bindings:
        found: Bindings = {}
        for position, row in enumerate(function.declaration.parameters):
            declared = self._resolver.declared_value(function, row)
            if names := parameters_in(declared):
                found = dict.fromkeys(names, ()) | found
                if position < len(arguments):
                    unify(declared, self.value(arguments[position]), found, self._resolver.classes.view_as)
        return found

    def _with_inferred_arguments(self, constructed: Value, arguments: Operands) -> Value:
        if not arguments or not isinstance(constructed, Object) or constructed.arguments:
            return constructed
        parameters = self._resolver.classes.lineage(constructed.entity).parameters
        constructor = self.constructor(constructed) if parameters else None
        if constructor is None:
            return constructed
        found = self._infer_types(constructor.entity, arguments)
        return replace(constructed, arguments=tuple([found.get(name, ()) for name in parameters]))

    def constructor(self, constructed: Object) -> Function | None:
        for name in constructed.entity.unit.language.constructors:
            for value in self.member(constructed, name):
                if isinstance(value, Function):
                    return value
        return None

    # One method an operation.

    def _unknown(self, _name: str, _number: int, _operands: Operands) -> Values:
        return ()

    def _symbol(self, _name: str, number: int, _operands: Operands) -> Values:
        entity = self._unit.entity(number)
        kind = entity.declaration.kind
        if kind in CLASS_KINDS:
            return (Object(entity, level=1),)
        return (
            Function(entity) if kind in CALLABLE_KINDS and not entity.declaration.is_property else Variable(entity),
        )

    def _name(self, name: str, _number: int, _operands: Operands) -> Values:
        return self._resolver.names.free_name(self._unit, name)

    def _module(self, name: str, _number: int, _operands: Operands) -> Values:
        return self._resolver.names.module(self._unit, name)

    def _builtin(self, name: str, _number: int, _operands: Operands) -> Values:
        return self._resolver.names.in_library(self._unit.language, name)

    def _member(self, name: str, _number: int, operands: Operands) -> Values:
        receivers = self.value(operands[0])
        if len(receivers) == 1:
            return self.member(receivers[0], name)
        return union([self.member(receiver, name) for receiver in receivers])

    def _call(self, _name: str, _number: int, operands: Operands) -> Values:
        return union([self._call_result(callee, operands[1:]) for callee in self.value(operands[0])])

    def _index(self, _name: str, _number: int, operands: Operands) -> Values:
        results: list[Values] = []
        for subject in self.value(operands[0]):
            if not subject.level:
                results.append(self._call_operator(subject, self._unit.language.index_operator))
            elif isinstance(subject, Object) and not subject.arguments:
                results.append((replace(subject, arguments=tuple([shift(self.value(a), -1) for a in operands[1:]])),))
            else:
                results.append((subject,))
        return union(results)

    def _item(self, _name: str, number: int, operands: Operands) -> Values:
        results = []
        for subject in self.value(operands[0]):
            if isinstance(subject, Object) and len(subject.arguments) > 1 and is_tuple(subject):
                item = subject.arguments[number] if number < len(subject.arguments) else ()
                results.append(as_inferred(item) if subject.inferred else item)
        return union(results) if results else self.value(operands[1])

    def _instance(self, _name: str, _number: int, operands: Operands) -> Values:
        return shift(self.value(operands[0]), -1)

    def _type_of(self, _name: str, _number: int, operands: Operands) -> Values:
        return shift(self.value(operands[0]), 1)

    def _either(self, _name: str, _number: int, operands: Operands) -> Values:
        return union([self.meaning(operand) for operand in operands])

    def _first(self, _name: str, _number: int, operands: Operands) -> Values:
        return next((found for operand in operands if is_informative(found := self.value(operand))), ())

    def _inferred(self, _name: str, _number: int, operands: Operands) -> Values:
        return as_inferred(self.value(operands[0]))

    def _type_parameter(self, name: str, _number: int, operands: Operands) -> Values:
        return (Parameter(name, shift(self.value(operands[0]), -1) if operands else (), level=1),)

    def _function_type(self, _name: str, _number: int, operands: Operands) -> Values:
        return (Callback(shift(self.value(operands[0]), -1), level=1),)

    def _super(self, _name: str, _number: int, operands: Operands) -> Values:
        classes = [value.entity for value in self.value(operands[0]) if isinstance(value, Object)]
        return tuple(Super(above, receiver) for above in classes for receiver in self.value(operands[1]))


_OPERATIONS: dict[int, Callable[[Evaluator, str, int, Operands], Values]] = {
    number: getattr(Evaluator, f"_{name.lower()}") for name, number in vars(Op).items() if name.isupper()
}

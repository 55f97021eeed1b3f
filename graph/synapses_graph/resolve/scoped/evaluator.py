"""Evaluate the rows whose operations are named `SCOPE_*` and `SCOPED_*`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from synapses_graph.languages.facts import Op, Use
from synapses_graph.languages.language import Module
from synapses_graph.resolve.scoped.applicability import Applicability, Arguments
from synapses_graph.resolve.scoped.candidates import Candidates, ScopedName
from synapses_graph.resolve.scoped.choice import NO_ARGUMENTS, Choice
from synapses_graph.resolve.scoped.inference import Inference
from synapses_graph.resolve.scoped.receivers import POSSIBLE_RECEIVER, UNKNOWN_RECEIVER, Receivers
from synapses_graph.resolve.values import (
    OPAQUE,
    UNKNOWN_EXTERNAL,
    CallableType,
    ExternalValue,
    FunctionValue,
    Namespace,
    TypeOrInstance,
    UnknownValue,
    Value,
    ValueSet,
    Variable,
    as_ambiguous,
    as_inferred,
    function_values,
    is_fully_external,
    union,
)

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Evaluator, OperandRows, Resolver

_ROOT_PACKAGE = Module((), package="")
_CONTENT_MEMBERS = frozenset({"value", "get", "getValue"})  # They give what an external `LiveData<Cart>` holds.

_OBSERVERS = frozenset({"observe", "observeForever", "subscribe", "collect", "ifPresent"})  # They pass it to a lambda.


class _ArgumentValues(Sequence[ValueSet]):
    def __init__(self, rows: "Evaluator", operands: "OperandRows", receivers: Receivers) -> None:
        self._rows, self._operands, self._receivers = rows, operands, receivers

    def __len__(self) -> int:
        return len(self._operands)

    def __getitem__(self, position: Any) -> Any:
        values = self._rows.evaluate(self._operands[position])
        value = self._receivers.as_object(self._receivers.single(values)) if values else UNKNOWN_RECEIVER
        return () if type(value) is UnknownValue else (value,)


class ScopedEvaluator:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self.receivers = receivers = Receivers(resolver.memo, resolver.classes)
        self._candidates = Candidates(resolver.modules, resolver.packages, resolver.members, receivers)
        self._applicability = Applicability(resolver.packages, resolver.classes, resolver.members, resolver.calls)
        self._choice = Choice(resolver.classes, resolver.members, receivers, self._candidates, self._applicability)
        self._inference = Inference(resolver.classes, resolver.members, resolver.calls)

    def scope(self, rows: "Evaluator", is_lambda: bool, operands: "OperandRows") -> ValueSet:
        values, outer = rows.evaluate(operands[0]), rows.referents(operands[1])
        if is_lambda:
            expected = self._callable(values)
            if expected is None or not expected.has_receiver:
                return outer if expected or POSSIBLE_RECEIVER in outer[:1] else (POSSIBLE_RECEIVER, *outer)
            return (self.receivers.as_object(self.receivers.single(expected.parameters[0])), *outer)
        entry = self.receivers.single(values)
        if type(entry) is TypeOrInstance and entry.type_level:
            return (entry, *self.receivers.objects_inside(entry.entity), *outer)
        return (entry, *outer)

    def _callable(self, values: ValueSet) -> CallableType | None:
        return next(filter(None, map(self._resolver.calls.as_callable, values)), None)

    def lambda_parameter(self, rows: "Evaluator", position: int, operands: "OperandRows") -> ValueSet:
        expected = self._callable(rows.evaluate(operands[0]))
        if expected is None:
            return ()
        parameters = expected.parameters[expected.has_receiver :]
        return parameters[position] if position < len(parameters) else rows.evaluate(operands[1])

    def _use(self, rows: "Evaluator", name: str, form: int, operands: "OperandRows") -> ScopedName:
        scope, imported, receiver = operands[:3]
        use = ScopedName(name, False, rows.file, rows.referents(scope), [], is_assigned=bool(form & Use.ASSIGNED))
        for row in rows.rows[imported][3]:
            _, original, _, (container, *_) = rows.rows[row] if row else (0, "", 0, (0,))
            use.imports += [(owner, original) for owner in rows.evaluate(container)]
        if form & Use.ON_RECEIVER:
            use.receiver = self.receivers.single(rows.evaluate(receiver))
        return use

    def name(self, rows: "Evaluator", name: str, form: int, operands: "OperandRows") -> ValueSet:
        if not name:
            return _innermost_receiver(rows.referents(operands[0]))
        use = self._use(rows, name, form, operands)
        values = self._choice.choose(use, NO_ARGUMENTS)
        if functions := function_values(values):  # An extension property is chosen as a function is.
            return tuple([self._as_property(function) for function in functions])
        if not values or type(values[0]) is UnknownValue:
            return self._outside(use, values)
        return values

    def _as_property(self, function: FunctionValue) -> Variable:
        held = self._inference.result(function, NO_ARGUMENTS)
        return Variable(function.entity, None, None, held, inferred=function.inferred, ambiguous=function.ambiguous)

    def _outside(self, use: ScopedName, values: ValueSet) -> ValueSet:
        """Return what a name means if no definition has it. Nothing means that it may be any of the project's."""
        receiver, language = use.receiver, use.file.language
        if receiver is None:
            root = Namespace(_ROOT_PACKAGE)
            if use.name[:1].isupper() or not use.is_call:
                found = self._resolver.members.lookup_declared(root, use.name, use.file)
                is_package = type(found[0]) is Namespace or language.is_stdlib_namespace(use.name)
                if is_package or (use.name[:1].isupper() and type(found[0]) is ExternalValue):
                    return found
            return () if UNKNOWN_RECEIVER in use.scope else OPAQUE
        if type(receiver) is ExternalValue and (content := as_inferred(receiver.first_type_argument)):
            if use.name in _CONTENT_MEMBERS:
                return (CallableType(content),) if use.is_call else content
            if use.name in _OBSERVERS:
                return (CallableType((), ((CallableType((), (content,)),),)),)
        if type(receiver) is UnknownValue:
            return ()
        return UNKNOWN_EXTERNAL if is_fully_external((receiver,)) else values

    def _arguments(self, rows: "Evaluator", operands: "OperandRows") -> Arguments:
        labels = [rows.rows[row][1] if rows.rows[row][0] == Op.LABELLED else "" for row in operands]
        return Arguments(labels, _ArgumentValues(rows, operands, self.receivers))

    def callee(self, rows: "Evaluator", name: str, form: int, operands: "OperandRows") -> ValueSet:
        use, arguments = self._use(rows, name.removesuffix("()"), form, operands), self._arguments(rows, operands[5:])
        use.is_call, use.local = True, rows.referents(operands[3])
        arguments.type_count = len(rows.rows[operands[4]][3])
        if form & Use.AS_VALUE:
            return self._referenced(use, self._callable(rows.evaluate(operands[5])))
        if form & Use.UNNAMED:
            use.name, use.receiver, use.local, use.scope = "", None, rows.evaluate(operands[2]), ()
            return self._choice.choose(use, arguments) or tuple([v for v in use.local if v.type_level])
        values = self._choice.choose(use, arguments)
        if not values or type(values[0]) is UnknownValue:
            invoked = [value for value in use.local if type(value) is CallableType and value.has_receiver]
            values = tuple(invoked) or self._outside(use, values)
        if operands[4]:
            types = tuple([self._instances(rows, row) for row in rows.rows[operands[4]][3]])
            values = tuple([_with_type_arguments(value, types) for value in values])
        return values

    def _instances(self, rows: "Evaluator", row: int) -> ValueSet:
        return tuple([replace(value, type_level=0) for value in rows.evaluate(row) if value.type_level])

    def _referenced(self, use: ScopedName, expected: CallableType | None) -> ValueSet:
        """Resolve a function or property that is passed as a value. In `Type::name`, a parameter is the receiver."""
        parameters = expected.parameters if expected else ()
        options = [(use, parameters)]
        if type(use.receiver) in (TypeOrInstance, ExternalValue) and use.receiver and use.receiver.type_level:
            options.insert(0, (replace(use, receiver=replace(use.receiver, type_level=0)), parameters[1:]))
        for option, passed in options if expected else ():
            if functions := function_values(self._choice.choose(option, Arguments([""] * len(passed), passed))):
                return tuple(functions)
        for option, _ in options:
            for group in self._candidates.groups(option):
                functions = [f for f in function_values(group.values) if self._applicability.fits_receiver(f)]
                if others := [value for value in group.values if type(value) in (Variable, TypeOrInstance)]:
                    return tuple(others[:1])
                if functions:
                    return as_ambiguous(functions) if len(functions) > 1 else tuple(functions)
        return ()

    def result(self, rows: "Evaluator", operands: "OperandRows") -> ValueSet:
        arguments = self._arguments(rows, operands[1:])
        callees = rows.evaluate(operands[0])
        if rows.rows[operands[0]][2] & Use.AS_VALUE:
            return self._referenced_result(rows.referents(operands[0]))
        results = [self._inference.result(callee, arguments) for callee in callees]
        return results[0] if len(results) == 1 else union(results)

    def _referenced_result(self, referents: ValueSet) -> ValueSet:
        for value in referents[:1]:
            if type(value) is Variable:
                return self._resolver.members.variables_to_values(referents)
            return self._inference.result(value, NO_ARGUMENTS)
        return ()

    def expected_argument(self, rows: "Evaluator", index: int, operands: "OperandRows") -> ValueSet:
        arguments = self._arguments(rows, operands[2:])
        callees = rows.evaluate(operands[0])
        return union(
            [self._inference.expected(c, arguments, index, lambda: rows.evaluate(operands[1])) for c in callees]
        )


def _innermost_receiver(scope: ValueSet) -> ValueSet:
    for position, entry in enumerate(scope):
        if entry is not POSSIBLE_RECEIVER:
            return () if type(entry) in (UnknownValue, Namespace) else as_inferred((entry,)) if position else (entry,)
    return ()


def _with_type_arguments(callee: Value, types: tuple[ValueSet, ...]) -> Value:
    if type(callee) is FunctionValue or type(callee) is TypeOrInstance:
        return replace(callee, type_arguments=types)
    if type(callee) is UnknownValue:
        callee = ExternalValue("?")
    if type(callee) is ExternalValue and types:
        is_own = not all(map(is_fully_external, types))
        return replace(callee, first_type_argument=types[0], has_project_type_arguments=is_own)
    return callee

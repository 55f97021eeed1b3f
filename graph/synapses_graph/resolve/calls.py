"""What a call reaches, what it returns, and what it expects of an argument."""

from collections.abc import Sequence

from msgspec.structs import replace

from synapses_graph.languages.language import Language
from synapses_graph.model import Kind
from synapses_graph.resolve.classes import Classes
from synapses_graph.resolve.generics import parameters_in, unify
from synapses_graph.resolve.members import Members
from synapses_graph.resolve.overloads import Overloading, element_of, takes
from synapses_graph.resolve.values import (
    OUTSIDE,
    Bindings,
    Callback,
    Foreign,
    Function,
    Object,
    Overloads,
    Parameter,
    Value,
    Values,
    as_inferred,
    functions_in,
    is_outside,
    shift,
    union,
)
from synapses_graph.resolve.workspace import Entity, Unit

Arguments = Sequence[Values]
_PLAIN_TYPES = frozenset({"Boolean", "Char", "Double", "Float", "Int", "Long", "String", "List", "Map", "Set"})


class Calls:
    def __init__(self, classes: Classes, members: Members) -> None:
        self._classes = classes
        self._members = members
        self._overloading = Overloading(classes, members, self)

    def chosen(self, callees: Values, arguments: Arguments | None, language: Language) -> Values:
        """Replace each set of overloads by the one that these arguments mean."""
        found: list[Value] = []
        for callee in callees:
            if type(callee) is Overloads:
                found += self._overloading.choose(callee, arguments if language.has_overloads else None)
            else:
                found.append(callee)
        return tuple(found)

    def constructors(self, constructed: Object, arguments: Arguments | None, viewer: Unit) -> list[Function]:
        """Return one, or else those that are in doubt."""
        language = constructed.entity.unit.language
        for name in language.constructors:
            found = self._classes.member(constructed, name, constructed)
            if functions := functions_in(self.chosen(found, arguments, viewer.language)):
                is_checked = arguments is not None and language.has_overloads and not constructed.entity.is_library
                return (
                    []
                    if is_checked and self._is_implicit(constructed, functions_in(found), arguments or ())
                    else functions
                )
        return []

    def _is_implicit(self, constructed: Object, declared: list[Function], arguments: Arguments) -> bool:
        """Whether the call means a constructor that the language supplies: a struct's empty one, or a copy."""
        if not arguments:
            return not any(takes(function, 0) for function in declared)
        name, language = constructed.entity.declaration.name, constructed.entity.unit.language
        if len(arguments) > 1 or not language.has_includes:
            return False
        is_copy = any(isinstance(value, Object) and value.entity is constructed.entity for value in arguments[0])
        return is_copy and not any(function.entity.declaration.signature == (f"{name}&",) for function in declared)

    def results(self, callees: Values, arguments: Arguments, viewer: Unit, *, is_new: bool = False) -> Values:
        chosen = self.chosen(callees, arguments, viewer.language)
        chosen = tuple(callee for callee in chosen if not callee.doubtful) or chosen
        found = union([self._result(callee, arguments, viewer, is_new) for callee in chosen])
        return as_inferred(found) if chosen and chosen[0].doubtful else found

    def _result(self, callee: Value, arguments: Arguments, viewer: Unit, is_new: bool) -> Values:
        if isinstance(callee, Function):
            return self._members.result(callee, self._infer_types(callee, arguments))
        if isinstance(callee, Foreign):
            return _outside_result(callee, arguments, viewer.language, is_new)
        if callee.level:
            return shift((self._with_inferred_arguments(callee, arguments, viewer),), -1)
        if isinstance(callee, Callback):
            return as_inferred(callee.result) if callee.inferred else callee.result
        if isinstance(callee, Parameter) and (callback := self.as_callback(callee)):
            return callback.result
        return self.operator_result(callee, viewer.language.call_operator, arguments, viewer)

    def operator_result(self, receiver: Value, name: str, arguments: Arguments, viewer: Unit) -> Values:
        operators = _callables(self._members.of(receiver, name, viewer))
        return union([self._result(operator, arguments, viewer, False) for operator in operators])

    def expected(self, callees: Values, arguments: Arguments, position: int, wanted: Values, viewer: Unit) -> Values:
        """`wanted` is what is expected of the call's own result, which may settle a type parameter."""
        found = []
        for callee in self.chosen(callees, arguments, viewer.language):
            functions = [callee] if isinstance(callee, Function) else []
            if isinstance(callee, Object) and callee.level:
                functions = self.constructors(callee, arguments, viewer)
            elif not functions and (callback := self.as_callback(callee)) and position < len(callback.parameters):
                found.append(callback.parameters[position])
            found += [self._taken(function, arguments, position, wanted) for function in functions]
        return union(found)

    def _taken(self, function: Function, arguments: Arguments, position: int, wanted: Values) -> Values:
        declaration, index = function.entity.declaration, position + function.passes_receiver
        rows = declaration.parameters
        is_spread = declaration.is_variadic and index >= len(rows) - 1
        if not rows or (index >= len(rows) and not is_spread):
            return ()
        # The argument itself is only a placeholder here, and must not be taken for what is expected of it.
        types = self._infer_types(function, [() if n == position else value for n, value in enumerate(arguments)])
        if wanted and not all(types.values()):
            from_result: Bindings = {}
            unify(self._members.declared_value(function.entity, declaration.value), wanted, from_result, self)
            types = {name: known or from_result.get(name, ()) for name, known in types.items()}
        taken = self._members.specialised(function, rows[min(index, len(rows) - 1)], types)
        return element_of(taken) if is_spread else taken

    def as_callback(self, value: Value) -> Callback | None:
        if isinstance(value, Callback):
            return value
        if isinstance(value, Overloads):
            return self.as_callback(value.candidates[0])
        if isinstance(value, Function):
            declaration = value.entity.declaration
            rows = (declaration.parameters or (0,) * len(declaration.signature))[value.passes_receiver :]
            return Callback(self._members.result(value), tuple([self._members.specialised(value, row) for row in rows]))
        if isinstance(value, Object) and value.level:
            return Callback(shift((value,), -1))
        inner: Sequence[Value] = value.bound if isinstance(value, Parameter) else ()
        if isinstance(value, Object):
            inner = _callables(self._classes.member(value, value.entity.unit.language.call_operator, value))
        return next(filter(None, map(self.as_callback, inner)), None)

    def takes_lambda(self, function: Function) -> bool:
        """Whether a lambda alone could be its argument."""
        declaration = function.entity.declaration
        if not takes(function, 1) or not _PLAIN_TYPES.isdisjoint(declaration.signature[-1:]):
            return False
        formal = (
            self._members.declared_value(function.entity, declaration.parameters[-1]) if declaration.parameters else ()
        )
        return not any(isinstance(v, Object) and v.entity.declaration.kind is not Kind.INTERFACE for v in formal)

    def view_as(self, value: Value, ancestor: Entity) -> Object | None:
        return self._classes.view_as(value, ancestor)

    def _infer_types(self, function: Function, arguments: Arguments) -> Bindings:
        entity, declaration = function.entity, function.entity.declaration
        found: Bindings = dict.fromkeys(declaration.type_parameters, ())
        for position, row in enumerate(declaration.parameters):
            declared = self._members.declared_value(entity, row)
            if names := parameters_in(declared):
                found = dict.fromkeys(names, ()) | found
                given = position - function.passes_receiver
                if given < 0 and function.receiver and declaration.type_parameters:
                    unify(declared, (function.receiver,), found, self)
                elif 0 <= given < len(arguments):
                    is_spread = declaration.is_variadic and position == len(declaration.parameters) - 1
                    unify(element_of(declared) if is_spread else declared, arguments[given], found, self)
        written = zip(declaration.type_parameters, function.type_arguments, strict=False)
        return found | {name: value for name, value in written if value}

    def _with_inferred_arguments(self, constructed: Value, arguments: Arguments, viewer: Unit) -> Value:
        if not arguments or not isinstance(constructed, Object) or constructed.arguments:
            return constructed
        parameters = self._classes.lineage(constructed.entity).parameters
        is_conversion = constructed.entity.declaration.kind is Kind.INTERFACE and viewer.language.is_typed
        constructors = self.constructors(constructed, arguments, viewer) if parameters and not is_conversion else []
        if not constructors:
            return constructed
        found = self._infer_types(constructors[0], arguments)
        return replace(constructed, arguments=tuple([found.get(name, ()) for name in parameters]))


def _callables(values: Values) -> list[Value]:
    return [*functions_in(values), *(value for value in values if isinstance(value, Callback))]


def _outside_result(callee: Foreign, arguments: Arguments, language: Language, is_new: bool) -> Values:
    """An outside function may hand back the project's own objects; an outside class does not."""
    if not language.is_typed:
        return shift((callee,), -1) if callee.name[:1].isupper() else ()
    is_plain = not language.outside_returns_ours or (not callee.holds_ours and all(map(is_outside, arguments)))
    if is_new:
        return (replace(callee, level=0, in_library=False),)
    return OUTSIDE if is_plain else ()

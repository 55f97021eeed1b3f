"""Work out the types in an expression of a template, and record each member that it uses."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from synapses_graph.frameworks.templates._markup import Lines
from synapses_graph.frameworks.typescript._angular_directives import TemplateScope
from synapses_graph.frameworks.typescript._angular_expressions import Expression
from synapses_graph.languages.typescript.definitions import SETTER_PREFIX
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    FunctionValue,
    Member,
    TypeOrInstance,
    Value,
    ValueSet,
    Variable,
    as_inferred,
    union,
)
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.written_names import NameUse, edges_to

Locals = Mapping[str, ValueSet]


class _Literal(Value, frozen=True):
    """An object that the template writes, as in `@if ({ user: user$ | async }; as view)`."""

    fields: tuple[tuple[str, ValueSet], ...]


class TemplateTypes:
    def __init__(self, use: NameUse, component: DeclarationRef) -> None:
        self._use = use
        self._resolver = use.resolver
        self._file = component.file
        self._lines = Lines(use.text)
        self._self: ValueSet = self._resolver.classes.ancestry(component).ancestors[:1]
        self.scope = TemplateScope(use.resolver, component)

    def emit(self, row: Row, offset: int) -> None:
        line = self._lines.number(offset) - 1
        self._use.emit(replace(row, line=line))

    def use_class(self, instance: TypeOrInstance, offset: int) -> None:
        self.use((replace(instance, type_level=1),), offset)

    def use(self, members: ValueSet, offset: int, *, is_called: bool = False) -> None:
        """A member that several types of a union declare is only likely to be any one of them."""
        named = [value for value in members if isinstance(value, Member) or value.type_level]
        for value in named:
            kind = EdgeKind.CALLS if is_called and isinstance(value, FunctionValue) else EdgeKind.REFERENCES
            for edge in edges_to((value,), Confidence.LIKELY if len(named) > 1 else Confidence.EXACT, kind):
                self.emit(edge, offset)

    def members(self, receivers: ValueSet, name: str) -> ValueSet:
        """An external wrapper such as `FormControl<User>` does not have the members of what it holds."""
        if len(receivers) == 1 and isinstance(receivers[0], _Literal):
            return dict(receivers[0].fields).get(name, ())
        own = [value for value in receivers if not isinstance(value, ExternalValue)]
        return union([self._resolver.members.lookup(value, name, self._file) for value in own])

    def read(self, receivers: ValueSet, name: str) -> ValueSet:
        return self._resolver.members.variables_to_values(self.members(receivers, name))

    def element(self, iterable: ValueSet) -> ValueSet:
        return self.read(iterable, "_element")

    def emitted(self, source: ValueSet) -> ValueSet:
        """Return what an observable, a promise or an output gives."""
        observers = [value for value in self.read(source, "_observer") if isinstance(value, CallableType)]
        values = [as_inferred(o.parameters[0]) if o.inferred else o.parameters[0] for o in observers if o.parameters]
        return union([*values, self.read(source, "_awaited")])

    def narrowed(self, test: Expression, known: Locals) -> Locals:
        """Return the locals where a test such as `item.kind === "link"` holds."""
        if test.kind != "operator" or len(test.parts) != 2:
            return known
        left, right = test.parts
        if test.text == "&&":
            return self.narrowed(right, self.narrowed(left, known))
        subject = left.parts[0] if test.text in ("==", "===") and left.kind == "member" else test
        if subject.kind != "name" or subject.text not in known or right.kind not in ("string", "member"):
            return known
        tag = f"{left.text}={'.' if right.kind == 'member' else ''}{right.text}"
        tagged = tuple([value for value in self.read(known[subject.text], tag) if isinstance(value, TypeOrInstance)])
        return {**known, subject.text: tagged or known[subject.text]}

    def evaluate(self, expression: Expression, known: Locals, expected: Callable[[], ValueSet] = tuple) -> ValueSet:
        """`expected` gives the type that the place asks for, by which a literal's keys name fields."""
        parts = expression.parts
        match expression.kind:
            case "name" | "member":
                return self._resolver.members.variables_to_values(self._named(expression, known))
            case "call":
                return self._call(parts[0], parts[1:], known)
            case "pipe":
                return self._pipe(expression, known)
            case "index":
                return self._index(parts, known)
            case "assignment":
                self.assign(parts[0], known)
                return self.evaluate(parts[1], known)
            case "arrow":
                return self._arrow(expression, known, expected())
            case "key":
                fields = tuple([v for v in self.members(expected(), expression.text) if isinstance(v, Variable)])
                self.use(fields, expression.offset)
                return self.evaluate(parts[0], known, lambda: self._resolver.members.variables_to_values(fields))
            case "array":
                items = union([self.evaluate(part, known, lambda: self.element(expected())) for part in parts])
                return self._library_type("Array", items)
            case "object":
                return (_Literal(tuple([(part.text, self.evaluate(part, known, expected)) for part in parts])),)
        values = [self.evaluate(part, known) for part in parts]
        return union({"?": values[1:], "&&": values[1:], "||": values, "??": values}.get(expression.text, ()))

    def _named(self, expression: Expression, known: Locals, *, is_called: bool = False, prefix: str = "") -> ValueSet:
        name = expression.text
        if expression.kind == "name" and (name in known or name == "this"):
            return known.get(name, self._self)
        receivers = self.evaluate(expression.parts[0], known) if expression.parts else self._self
        members = self.members(receivers, prefix + name) if prefix else ()
        if not any(isinstance(value, Member) for value in members):
            members = self.members(receivers, name)
        self.use(members, expression.offset, is_called=is_called)
        return members

    def assign(self, target: Expression, known: Locals) -> None:
        if target.kind in ("name", "member"):
            self._named(target, known, prefix=SETTER_PREFIX)
        else:
            self.evaluate(target, known)

    def _call(self, callee: Expression, arguments: tuple[Expression, ...], known: Locals) -> ValueSet:
        if callee.kind == "name" and callee.text == "$any":
            # The cast silences the compiler, and the value is most likely still what it was.
            return as_inferred(union([self.evaluate(argument, known) for argument in arguments]))
        is_named = callee.kind in ("name", "member")
        found = self._named(callee, known, is_called=True) if is_named else self.evaluate(callee, known)
        return self._result(self._resolver.members.variables_to_values(found), [], arguments, known)

    def _result(
        self, callees: ValueSet, values: list[ValueSet], arguments: tuple[Expression, ...], known: Locals
    ) -> ValueSet:
        calls = self._resolver.calls
        for argument in arguments:
            expected = lambda: calls.expected_argument(callees, values, len(values), (), self._file)  # noqa: E731
            values.append(self.evaluate(argument, known, expected))
        return calls.call_results(callees, values, self._file)

    def _arrow(self, arrow: Expression, known: Locals, expected: ValueSet) -> ValueSet:
        signature = next(filter(None, map(self._resolver.calls.as_callable, expected)), CallableType(()))
        types = iter(signature.parameters)
        parameters = {name: next(types, ()) for name in arrow.text.split()}
        return (CallableType(self.evaluate(arrow.parts[0], {**known, **parameters})),)

    def _index(self, parts: tuple[Expression, ...], known: Locals) -> ValueSet:
        subject, *_ = [self.evaluate(part, known) for part in parts]
        if len(parts) > 1 and parts[1].kind == "string":
            self.use(members := self.members(subject, parts[1].text), parts[1].offset)
            if values := self._resolver.members.variables_to_values(members):
                return values if any(isinstance(value, Member) for value in members) else self._items(subject)
        return self._items(subject)

    def _items(self, subject: ValueSet) -> ValueSet:
        operator, calls = self._file.language.index_operator, self._resolver.calls
        return union([calls.operator_result(value, operator, (), self._file) for value in subject])

    def _pipe(self, pipe: Expression, known: Locals) -> ValueSet:
        value = self.evaluate(pipe.parts[0], known)
        own = self.scope.pipe(pipe.text)
        transform = self.members((own,), "transform") if own else ()
        if own is not None:
            self.use_class(own, pipe.offset)
            self.use(transform, pipe.offset, is_called=True)
        result = self._result(self._resolver.members.variables_to_values(transform), [value], pipe.parts[1:], known)
        if own is not None:
            return result
        if pipe.text == "keyvalue":
            return self._entries(value)
        return (
            self.emitted(value) if pipe.text in ("async", "ngrxPush", "push") else value if pipe.text == "slice" else ()
        )

    def _entries(self, table: ValueSet) -> ValueSet:
        maps = [value for value in table if isinstance(value, TypeOrInstance) and value.is_builtin("Map")]
        arguments = maps[0].type_arguments if maps else ((), self._items(table))
        module = self._resolver.modules.resolve_import(self._file, "@angular/common")
        pairs = [v for m in module for v in self._resolver.members.lookup(m, "KeyValue", self._file)]
        entry = tuple([TypeOrInstance(v.entity, arguments) for v in pairs if isinstance(v, TypeOrInstance)])
        return self._library_type("Array", entry)

    def _library_type(self, name: str, *arguments: ValueSet) -> ValueSet:
        types = self._resolver.modules.lookup_in_library(self._file.language, name)
        return tuple([TypeOrInstance(value.entity, arguments) for value in types if isinstance(value, TypeOrInstance)])

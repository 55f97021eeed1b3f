"""Read the members and items of values, and convert the resolver's values to those of terms."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages.facts import Op
from synapses_graph.languages.terms import EXPORT_PREFIX, TermOp
from synapses_graph.model import CALLABLE_KINDS, SymbolKind
from synapses_graph.resolve import values as resolved
from synapses_graph.resolve.evaluator import Evaluator
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import (
    UNKNOWN_ROOT,
    Frame,
    Lazy,
    ListValue,
    Object,
    Record,
    Spread,
    Value,
    is_unknown,
)

if TYPE_CHECKING:
    from synapses_graph.wiring.evaluator import TermEvaluator

_MAX_LABEL_CHARS = 40
# Models name the methods of strings, lists and records with these access paths, in every language.
_PATH_BY_TYPE: dict[type, str] = {str: "String()", ListValue: "List()", Record: "Record()"}


class Members:
    def __init__(self, evaluator: "TermEvaluator", file: LoadedFile) -> None:
        self._evaluator = evaluator
        self._resolver = evaluator.resolver
        self._file = file
        self._expression_evaluators: dict[LoadedFile, Evaluator] = {}

    def of_expression(self, frame: Frame, row: int, label: str) -> Value:
        """Evaluate a row of the resolver's expressions. An import is followed here, as it may lead to a term."""
        op, name, _, operands = frame.terms.expressions[row]
        if op == Op.MEMBER and frame.terms.expressions[operands[0]][0] == Op.MODULE:
            return self.of(self.of_expression(frame, operands[0], ""), name, label)
        if op == Op.EITHER:
            values = [self.of_expression(frame, operand, label) for operand in operands]
            return next((value for value in values if not is_unknown(value)), values[0])
        value = self.from_resolved(self.expressions_of(frame).referents(row), label)
        # No manifest declares a hoisted dependency, or a virtual module such as `$app/navigation`.
        is_undeclared = op == Op.MODULE and is_unknown(value) and name in self._evaluator.models.packages
        return self._external(name, label) if is_undeclared else value

    def expressions_of(self, frame: Frame) -> Evaluator:
        if frame.file not in self._expression_evaluators:
            self._expression_evaluators[frame.file] = Evaluator(self._resolver, frame.file, frame.terms.expressions)
        return self._expression_evaluators[frame.file]

    def from_resolved(self, values: resolved.ValueSet, label: str, receiver: Definition | None = None) -> Value:
        for value in values:
            if not value.ambiguous and (converted := self._convert(value, label, receiver)) is not None:
                return converted
        return unknown(label)

    def _convert(self, value: resolved.Value, label: str, receiver: Definition | None) -> Value:
        evaluator = self._evaluator
        if path := self._vendored_path(value):
            return replace(self._external(path, label), receiver=receiver)
        if isinstance(value, resolved.Overloads):
            return Definition(evaluator=evaluator, entity=value.candidates[0].entity, typed=value, receiver=receiver)
        if isinstance(value, resolved.TypeVariable) and value.bound:
            return self.from_resolved(resolved.shift_type_level(value.bound, value.type_level), label)
        if isinstance(value, resolved.ExternalValue) and value.name:
            path = value.access_path.removesuffix("()")  # Java looks a method up as `name()`.
            return self._external(path if value.type_level else f"{value.access_path}()", label)
        if isinstance(value, resolved.TypeOrInstance | resolved.Member) and value.entity.is_library:
            is_instance = isinstance(value, resolved.TypeOrInstance) and not value.type_level
            return self._external(value.entity.access_path + ("()" if is_instance else ""), label)
        if isinstance(value, resolved.Variable):
            return self._variable_value(value, label, receiver)
        if isinstance(value, resolved.TypeOrInstance | resolved.FunctionValue):
            is_instance = isinstance(value, resolved.TypeOrInstance) and not value.type_level
            return Definition(
                evaluator=evaluator, entity=value.entity, typed=value, is_instance=is_instance, receiver=receiver
            )
        return value if isinstance(value, resolved.Namespace) else None

    def _vendored_path(self, value: resolved.Value) -> str:
        """Return the access path that a vendored package, or something in one, would have outside the project."""
        package_of = self._file.language.vendored_package
        if isinstance(value, resolved.Namespace):
            return package_of(value.module.paths[0]) if value.module.paths else ""
        if not isinstance(value, resolved.TypeOrInstance | resolved.Member):
            return ""
        if not (package := package_of(value.entity.file.path)):
            return ""
        parent = value.entity.parent
        owner = (
            self._evaluator.models.canonical(f"{package}.{parent.declaration.name}()") if parent.ordinal else package
        )
        is_instance = isinstance(value, resolved.TypeOrInstance) and not value.type_level
        return f"{owner}.{value.entity.declaration.name}{'()' if is_instance else ''}"

    def _external(self, path: str, label: str) -> Object:
        return Object(path=self._evaluator.models.canonical(path), label=label)

    def _variable_value(self, variable: resolved.Variable, label: str, receiver: Definition | None) -> Value:
        entity = variable.entity
        if variable.generated_values:
            return self.from_resolved(variable.generated_values, label)
        value = self._assigned(entity.parent, entity.declaration.name, receiver)
        if entity.declaration.kind in CALLABLE_KINDS:  # It is a property, or a function that a call wraps.
            function = Definition(evaluator=self._evaluator, entity=entity, receiver=receiver)
            if value is not None and not entity.declaration.parent:
                is_made = isinstance(value, Record) or (isinstance(value, Object) and (value.rows or value.options))
                return value if is_made else function
            if (found := function.function()) and found[2].result:
                value = self._bound(found[0], receiver).evaluate(found[2].result)
        if value is None or is_unknown(value):
            typed = self.from_resolved(self._resolver.members.variables_to_values((variable,)), label)
            value = value if value is not None and is_unknown(typed) else typed
        if isinstance(value, Object) and not value.rows:
            return replace(value, label=label, identity=value.identity or f"{entity.file.path}#v{entity.ordinal}")
        return value

    def _assigned(self, owner: DeclarationRef, name: str, receiver: Definition | None) -> Value:
        frame = self._evaluator.frame_of(owner.file)
        row = frame.terms.members.get(owner.ordinal, {}).get(name)
        return self._bound(frame, receiver, owner).evaluate(row) if row else None

    def _bound(self, frame: Frame, receiver: Definition | None, owner: DeclarationRef | None = None) -> Frame:
        """Enter a class's terms for one instance, with the arguments that the instance was constructed from."""
        if receiver is None:
            return frame
        calls, call = {}, receiver.call
        if call is not None and owner is not None:
            constructors = (item for item in enumerate(frame.terms.functions) if item[1].is_constructor)
            owned = [n for n, f in constructors if frame.file.entity(f.ordinal).parent is owner]
            calls = dict.fromkeys(owned if owner is receiver.entity else (), call)
        return frame.entered(
            call.context if call else receiver.id, calls, receiver, call.frame.depth + 1 if call else 0
        )

    def of(self, value: Value, name: str, label: str = "") -> Value:
        """Return a member of any value. One that does not exist is an unknown value."""
        label = label or name
        if isinstance(value, Record):
            if field := _struct_field(value, name):
                return field.value()
            if value.instance is not None:
                return self._of_record_instance(value, name, label)
        if isinstance(value, Definition):
            return self._of_definition(value, name, label)
        if isinstance(value, resolved.Namespace):
            for module in self._resolver.modules.module_entities(value.module) if name in ("default", "=") else ():
                if not is_unknown(exported := self._assigned(module, name, None)) and exported is not None:
                    return exported
            return self._of_module(value, name, label)
        if isinstance(value, Object):
            is_export = name in ("default", "=") and not self._file.language.is_statically_typed
            if is_export and not value.is_unknown and value.call is None:
                return value
            label = f"{value.label}.{name.lstrip('.')}".lstrip(".")[-_MAX_LABEL_CHARS:]
        container = value.path if isinstance(value, Object) else _PATH_BY_TYPE.get(type(value), UNKNOWN_ROOT)
        models = self._evaluator.models
        member = Object(path=models.canonical(f"{container}.{name.removesuffix('()')}"), label=label, receiver=value)
        if isinstance(value, Object) and value.identity:
            member.identity = f"{value.identity}.{name}"
        read = models.member_readers.get(container)
        return member if read is None or (found := read(self._evaluator, member, name)) is None else found

    def _of_module(self, module: resolved.Namespace, name: str, label: str) -> Value:
        """What `exports.x = ...` or a destructuring pattern binds is no symbol, so only the terms know its value."""
        declared = self._resolver.members.lookup(module, name, self._file)
        found = self.from_resolved(declared, label)
        is_symbol = isinstance(found, Definition) and not found.is_instance
        if not is_symbol and not any(isinstance(value, resolved.Variable) for value in declared):
            for entity in self._resolver.modules.module_entities(module.module):
                exported = self._assigned(entity, EXPORT_PREFIX + name, None)
                if exported is not None and not is_unknown(exported):
                    return replace(exported, label=label) if isinstance(exported, Object) else exported
        for entity in self._resolver.modules.module_entities(module.module) if is_unknown(found) else ():
            if (assigned := self._assigned(entity, name, None)) is not None and not is_unknown(assigned):
                return assigned
        return found

    def _of_record_instance(self, record: Record, name: str, label: str) -> Value:
        instance = record.instance
        return self.of(replace(instance, fields=record) if isinstance(instance, Definition) else instance, name, label)

    def _of_definition(self, value: Definition, name: str, label: str) -> Value:
        if value.fields is not None and (field := _struct_field(value.fields, name)):
            return field.value()
        for ancestor in [] if value.is_function else self._resolver.classes.ancestry(value.entity).ancestors:
            entity = ancestor.entity
            has_unlisted_members = entity.declaration.is_extension or entity.declaration.kind is SymbolKind.ENUM
            if not entity.is_library and (entity.member_row(name) is not None or has_unlisted_members):
                if not is_unknown(found := self._assigned(entity, name, value)) and found is not None:
                    # A hole is named after the field, as in `check.code`, and not after what made its value.
                    return replace(found, label=label) if isinstance(found, Object) else found
                if entity.member_row(name) is not None:
                    break
        typed = value.typed or resolved.entity_value(value.entity)
        members = self._resolver.members.lookup(typed, name, self._file)
        if resolved.has_known_value(members) and members != resolved.UNKNOWN_EXTERNAL:
            member = self.from_resolved(members, label, value)
            if isinstance(member, Object) and not member.identity:
                member.identity = f"{value.id}.{name}"
            return member
        return self._of_external_base(value, name, label)

    def _of_external_base(self, value: Definition, name: str, label: str) -> Value:
        if value.external is not None:
            return self.of(value.external, name, label)
        models, suffix = self._evaluator.models, "()" if value.is_instance else ""
        paths = [] if value.is_function else [models.canonical(base + suffix) for base in value.external_bases()]
        bare = name.removesuffix("()")
        path = next((path for path in paths if models.knows(f"{path}.{bare}")), next(iter(paths), UNKNOWN_ROOT))
        return Object(
            path=models.canonical(f"{path}.{bare}"), label=label, receiver=value, identity=f"{value.id}.{name}"
        )

    def at(self, subject: Value, key: Value, place: object) -> Value:
        """Return `subject[key]`. With an unknown key, each item or field is an alternative."""
        is_known = isinstance(key, str) and not has_hole(key)
        if isinstance(subject, ListValue):
            position = int(key) if isinstance(key, str) and key.isdecimal() else len(subject.parts)
            if position < len(subject.parts) and not any(map(_is_spread, subject.parts[: position + 1])):
                return _forced(subject.parts[position])
            return self.one_item(subject, place)
        if isinstance(subject, Record) and not is_known and (entries := list(subject.entries())):
            return entries[self._evaluator.choices.choose(place, len(entries))][1].value()
        return self.of(subject, key) if isinstance(key, str) and is_known else unknown()

    def one_item(self, iterable: Value, place: object) -> Value:
        """Choose an item. A record's items are its keys."""
        choose = self._evaluator.choices.choose
        if isinstance(iterable, Record) and (entries := list(iterable.entries())):
            return entries[choose(place, len(entries))][0]
        if not isinstance(iterable, ListValue):
            return unknown(iterable.label if isinstance(iterable, Object) else "")
        index = choose(place, len(iterable.parts))
        part = iterable.parts[index]
        if isinstance(part, Lazy) and _is_spread(part):
            return self.one_item(part.operands[0].value(), (place, index))
        return self.one_item(part.items, (place, index)) if isinstance(part, Spread) else _forced(part)

    def items(self, value: Value) -> list[Value]:
        """Return the items of a list and of the lists in it, or any other value alone. Null is left out."""
        if not isinstance(value, ListValue):
            return [] if value is None else [value]
        place = object()
        items = self._evaluator.choices.every(lambda: self.one_item(value, place))
        return [inner for item in items for inner in self.items(item)]


def unknown(label: str = "") -> Object:
    """A name stays in the access path, so that a model can recognise a global such as `$`."""
    return Object(path=f"{UNKNOWN_ROOT}.{label}" if label else UNKNOWN_ROOT, label=label)


def _struct_field(record: Record, name: str) -> Lazy | None:
    """A struct literal that gives its fields in order, without their names, calls them `#0`, `#1` and so on."""
    if record.fields and record.fields[0].term[1] == "#0" and isinstance(record.instance, Definition):
        names = [field.name for field in record.instance.own_members(SymbolKind.VARIABLE)]
        name = f"#{names.index(name)}" if name in names and len(names) == len(record.fields) else name
    return record.lazy(name)


def _is_spread(part: "Lazy | Spread | Value") -> bool:
    return isinstance(part, Spread) or (isinstance(part, Lazy) and part.term[0] == TermOp.SPREAD)


def _forced(part: "Lazy | Spread | Value") -> Value:
    return part.value() if isinstance(part, Lazy) else part.items if isinstance(part, Spread) else part

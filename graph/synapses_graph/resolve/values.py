"""The values that an expression can evaluate to. A result is a tuple of alternatives, and is empty if unknown."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.expressions import MAX_ALTERNATIVES
from synapses_graph.languages.language import Module
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef


class Value(Struct, frozen=True, kw_only=True, gc=False):
    type_level: int = 0  # An instance is 0, its type is 1, and `type[X]` in an annotation is 2.
    inferred: bool = False
    ambiguous: bool = False  # It is one of several candidates, and nothing says which is meant.


ValueSet = tuple[Value, ...]
TypeBindings = dict[str, ValueSet]  # It maps the name of each type parameter to its values.


class TypeOrInstance(Value, frozen=True):
    """A class or an instance of it. The type arguments are stored as instances, as a `list[Item]` holds items."""

    entity: DeclarationRef
    type_arguments: tuple[ValueSet, ...] = ()
    pointer_depth: int = 0  # A pointer has the members of what it points to, but not its operators.
    is_sample: bool = False  # The value may also be of a related class.

    def is_builtin(self, name: str) -> bool:
        return self.entity.is_library and self.entity.declaration.name == name

    def is_tuple(self) -> bool:
        return self.is_builtin(self.entity.file.language.tuple_type)


class TypeVariable(Value, frozen=True):
    """A type variable, whose bounds are stored as instances."""

    name: str
    bound: ValueSet = ()
    pointer_depth: int = 0


class CallableType(Value, frozen=True):
    """A function known only by its type."""

    result: ValueSet
    parameters: tuple[ValueSet, ...] = ()
    has_receiver: bool = False  # The first parameter is `this` inside the function.


class Member(Value, frozen=True):
    entity: DeclarationRef
    receiver: Value | None = None
    declaring_class: TypeOrInstance | None = None  # It carries the receiver's type arguments.


class FunctionValue(Member, frozen=True):
    type_arguments: tuple[ValueSet, ...] = ()

    @property
    def passes_receiver(self) -> bool:
        return self.entity.declaration.takes_receiver and self.receiver is not None and not self.receiver.type_level

    def is_extension_method(self) -> bool:
        return self.passes_receiver and self.declaring_class is None

    def accepts_arity(self, count: int) -> bool:
        declaration, count = self.entity.declaration, count + self.passes_receiver
        has_room = count <= len(declaration.parameter_types) or declaration.is_variadic
        return has_room and count >= declaration.required_count


class Overloads(Value, frozen=True):
    """Functions of the same name, among which a call chooses one."""

    candidates: tuple[FunctionValue, ...]
    may_be_external: bool = False  # There may be more overloads outside the project.


class Variable(Member, frozen=True):
    """A reference to a variable or property, before its value is read."""

    # A member that a framework generates, such as a getter, refers to its field and has these values of its own.
    generated_values: ValueSet | None = None
    is_catch_all: bool = False  # It is the method that answers for a missing member, and may forward it anywhere.


class Namespace(Value, frozen=True):
    module: Module


class GlobalUsingAlias(Value, frozen=True):
    """An entry of a search path that binds one name, as made by `global using Name = Target`."""

    name: str
    target: ValueSet


class SuperValue(Value, frozen=True):
    subclass: DeclarationRef
    receiver: Value


class ExternalValue(Value, frozen=True):
    """A name from outside the project, or an instance of one. An empty name means that the type is unknown."""

    name: str
    in_library_stub: bool = False
    has_project_type_arguments: bool = False  # Its methods may then return the project's own objects.
    first_type_argument: ValueSet = ()  # An external wrapper may forward the members of this type.
    path: str = ""  # This is how the name was reached, such as `flask.Blueprint`, if that is more than `name` says.

    @property
    def access_path(self) -> str:
        return self.path or self.name


class UnknownValue(Value, frozen=True):
    """A value, such as a field, that exists and is not one of the project's symbols, but could hold anything."""


_TYPE_OR_INSTANCE_CLASSES = (TypeOrInstance, TypeVariable, ExternalValue, CallableType, FunctionValue)
OPAQUE: ValueSet = (UnknownValue(),)
UNKNOWN_EXTERNAL: ValueSet = (ExternalValue(""),)


def reached_through(container: str, name: str, members: ValueSet) -> ValueSet:
    """Give external members their access path. A module's default export counts as the module itself."""
    path = container if name in ("default", "=") else f"{container}.{name}" if container else name
    return tuple([replace(value, path=path) if type(value) is ExternalValue else value for value in members])


def entity_value(entity: DeclarationRef) -> Value:
    declaration = entity.declaration
    kind = declaration.kind
    if kind in CLASS_KINDS or declaration.is_instantiable:
        return TypeOrInstance(entity, type_level=1)
    if (kind in CALLABLE_KINDS and not declaration.is_property) or declaration.is_callable:
        return FunctionValue(entity)
    if kind is SymbolKind.MODULE or kind is SymbolKind.FILE:
        return Namespace(Module((entity.file.path,), ordinal=entity.ordinal))
    return Variable(entity)


def value_type_name(value: Value) -> str:
    if isinstance(value, TypeOrInstance):
        return value.entity.declaration.name
    return value.name if isinstance(value, ExternalValue) else ""


def union(groups: Iterable[ValueSet]) -> ValueSet:
    merged: list[Value] = []
    for group in groups:
        for value in group:
            if value not in merged:
                merged.append(value)
    return tuple(merged[:MAX_ALTERNATIVES])


def instances(values: ValueSet) -> list[TypeOrInstance]:
    """Return the classes and instances among the values. A type variable, such as `$this`, counts as its bounds."""
    found = [value for value in values if isinstance(value, TypeOrInstance) and not value.ambiguous]
    return found + [bound for value in values if isinstance(value, TypeVariable) for bound in instances(value.bound)]


def as_inferred(values: ValueSet) -> ValueSet:
    return tuple([value if value.inferred else replace(value, inferred=True) for value in values])


def as_ambiguous(values: Iterable[Value]) -> ValueSet:
    return tuple([replace(value, ambiguous=True) for value in values])


def with_confidence_of(source: Value, members: ValueSet) -> ValueSet:
    """Members that were found through an ambiguous or inferred value are no more certain than that value."""
    if source.ambiguous:
        return as_ambiguous(function_values(members) or members)
    return as_inferred(members) if source.inferred else members


def shift_type_level(values: ValueSet, levels: int) -> ValueSet:
    """Turn instances into types (1) or types into instances (-1). Drop the values that cannot be converted."""
    typed = [value for value in values if isinstance(value, _TYPE_OR_INSTANCE_CLASSES) and not value.ambiguous]
    return tuple([replace(v, type_level=v.type_level + levels) for v in typed if v.type_level + levels >= 0])


def shift_pointer_depth(values: ValueSet, levels: int) -> ValueSet:
    def shifted(value: Value) -> Value:
        if isinstance(value, TypeOrInstance | TypeVariable):
            return replace(value, pointer_depth=max(value.pointer_depth + levels, 0))
        return value

    return tuple(map(shifted, values))


def has_known_value(values: ValueSet) -> bool:
    return any(not isinstance(value, UnknownValue) for value in values)


def is_fully_external(values: ValueSet) -> bool:
    """Return whether the values are known to contain nothing from the project."""
    for value in values:
        if isinstance(value, TypeOrInstance) and value.entity.is_library:
            is_complete = len(value.type_arguments) >= len(value.entity.declaration.type_parameters)
            if not (is_complete and all(map(is_fully_external, value.type_arguments))):
                return False
        elif not isinstance(value, ExternalValue) or value.has_project_type_arguments:
            return False
    return bool(values)


def function_values(values: Iterable[Value]) -> list[FunctionValue]:
    functions: list[FunctionValue] = []
    for value in values:
        if isinstance(value, Overloads):
            functions += [replace(f, inferred=True) for f in value.candidates] if value.inferred else value.candidates
        elif isinstance(value, FunctionValue):
            functions.append(value)
    return functions


def merge_same_name(values: Sequence[Value], *, may_be_external: bool = False) -> ValueSet:
    """Merge definitions of one name. Functions become overloads, and for each other kind the preferred one is kept."""
    others: dict[object, Value] = {}
    for value in sorted(values, key=_is_less_preferred):
        if not isinstance(value, FunctionValue | Overloads):
            others.setdefault((_merge_key(value), value.ambiguous), value)
    functions = sorted(dict.fromkeys(function_values(values)), key=_is_less_preferred)
    if len(functions) > 1 or (functions and may_be_external):
        return (Overloads(tuple(functions), may_be_external), *others.values())
    return (*functions, *others.values())


def _merge_key(value: Value) -> object:
    if isinstance(value, TypeOrInstance | Member):
        return value.entity.declaration.kind, len(value.entity.declaration.type_parameters)
    return type(value)


def _is_less_preferred(value: Value) -> bool:
    """A variable's `extern` declaration is less preferred too, because its definition is the symbol."""
    if value.ambiguous or not isinstance(value, TypeOrInstance | Member):
        return value.ambiguous
    declaration = value.entity.declaration
    return declaration.is_conditionally_compiled or (declaration.is_prototype and type(value) is Variable)

"""Find the properties of the project's classes by name, as JPA, MyBatis and MapStruct do."""

from collections.abc import Sequence

from synapses_graph.languages.language import Module
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    Member,
    Namespace,
    TypeOrInstance,
    ValueSet,
    Variable,
    function_values,
    instances,
    shift_type_level,
    union,
)
from synapses_graph.wiring.written_names import NameUse

GETTERS, SETTERS = ("get", "is"), ("set",)


def elements(values: ValueSet) -> ValueSet:
    """Return what a collection, a map or an optional holds. Any other value is returned as it is."""
    for value in instances(values):
        if value.entity.is_library and value.type_arguments:
            return elements(value.type_arguments[-1])
    return values


def type_argument(use: NameUse, values: ValueSet, ancestor: str, position: int = 0) -> ValueSet:
    """Return a type argument of the stub's class of this name, such as the entity of a `Repository`."""
    classes = use.resolver.classes
    for value in instances(values):
        for base in classes.ancestry(value.entity).ancestors:
            is_it = base.entity.file.access_paths and base.entity.declaration.name == ancestor
            if is_it and (cast := classes.upcast(value, base.entity)) and position < len(cast.type_arguments):
                return cast.type_arguments[position]
    return ()


def methods_named(use: NameUse, owners: ValueSet, name: str) -> list[FunctionValue]:
    found = [use.resolver.classes.member(owner, f"{name}()", owner) for owner in instances(owners)]
    return [function for function in function_values(union(found)) if not function.entity.is_library]


def property_members(use: NameUse, owners: ValueSet, name: str, accessors: Sequence[str] = ()) -> list[Member]:
    """Return a property's field, and its accessors that have these prefixes. A getter alone is a property too."""
    key = ("property", owners, name, accessors)
    return use.resolver.memo.cached(key, lambda: _find_property(use, owners, name, accessors), []) if owners else []


def _find_property(use: NameUse, owners: ValueSet, name: str, accessors: Sequence[str]) -> list[Member]:
    found = union([use.resolver.classes.member(owner, name, owner) for owner in instances(owners)])
    members: list[Member] = [v for v in found if isinstance(v, Variable) and not v.entity.is_library]
    for prefix in accessors or (() if members else GETTERS):
        methods = methods_named(use, owners, prefix + name[:1].upper() + name[1:])
        members += [method for method in methods if method.accepts_arity(int(prefix in SETTERS))]
    return members


def property_value(use: NameUse, members: Sequence[Member]) -> ValueSet:
    return use.resolver.members.result_of(members[0]) if members else ()


def value_at(use: NameUse, owners: ValueSet, names: Sequence[str]) -> ValueSet:
    for name in names:
        owners = property_value(use, property_members(use, elements(owners), name))
    return owners


def use_path(use: NameUse, owners: ValueSet, path: str, accessors: Sequence[str] = (), line: int = 0) -> ValueSet:
    """Add a use of each property in a path such as `owner.address.city`, and return the value of the last."""
    names = path.split(".")
    for position, name in enumerate(names, 1):
        wanted = GETTERS if accessors and position < len(names) else accessors
        members = property_members(use, elements(owners), name.partition("[")[0].strip(), wanted)
        use.use_all(tuple(members), line=line)
        owners = property_value(use, members)
    return owners


def qualified(use: NameUse, name: str) -> ValueSet:
    """Return what a full name such as `shop.Order$Line` refers to."""

    def find() -> ValueSet:
        values: ValueSet = (Namespace(Module((), package="")),)
        for part in name.replace("$", ".").split("."):
            values = union([use.resolver.members.lookup_declared(value, part, use.file) for value in values])
        return tuple(value for value in values if isinstance(value, TypeOrInstance | Member))

    return use.resolver.memo.cached(("qualified", use.file.path, name), find, ())


def as_instances(classes: ValueSet) -> ValueSet:
    return shift_type_level(classes, -1)


def annotated(use: NameUse, *packages: str) -> DeclarationRef | None:
    """Return what a written name's annotation is on, if that is from one of these packages or a wildcard import."""
    annotation = next(iter(use.subject(0)), None)
    if isinstance(annotation, TypeOrInstance) and annotation.entity.is_library:
        path = annotation.entity.access_path
    elif isinstance(annotation, ExternalValue):
        path = annotation.access_path
    else:
        return None
    symbol = next(iter(use.referents(1)), None)
    is_meant = "." not in path or path.startswith(packages)
    return symbol.entity if is_meant and isinstance(symbol, TypeOrInstance | Member) else None


def class_literal(use: NameUse, position: int = 3) -> ValueSet:
    """Return an instance of the class in a subject such as `Order.class`, by default the one in an annotation."""
    literals = [value for value in instances(use.subject(position)) if value.is_builtin("Class")]
    return union([argument for literal in literals for argument in literal.type_arguments])


def owner_of(entity: DeclarationRef) -> ValueSet:
    """Return an instance of a class, or of the class that a member is in."""
    is_class = entity.declaration.members is not None
    return (TypeOrInstance(entity if is_class else entity.parent),)


def declared_type(use: NameUse, entity: DeclarationRef) -> ValueSet:
    return use.resolver.members.declared_value(entity, entity.declaration.value)


def parameter_types(use: NameUse, method: DeclarationRef) -> list[ValueSet]:
    return [use.resolver.members.declared_value(method, row) for row in method.declaration.parameters]


def named_parameters(use: NameUse, method: DeclarationRef) -> dict[str, ValueSet]:
    """The outline has the names only of an abstract method, or of one with an expression in an annotation."""
    rows = method.declaration.arguments or {}
    return {name: use.resolver.members.declared_value(method, row) for name, row in rows.items()}

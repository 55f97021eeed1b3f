"""What the models of Symfony and Doctrine share: attributes, services, callables and the properties of objects."""

import re
from collections.abc import Container, Iterator, Sequence

from msgspec.structs import replace

from synapses_graph.frameworks.descriptors._symfony_routing import parameter_key, service_key
from synapses_graph.frameworks.php import _laravel
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import (
    Member,
    TypeOrInstance,
    ValueSet,
    instances,
    shift_type_level,
    union,
)
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import ListValue, Value

CONTROLLER = "Symfony.Bundle.FrameworkBundle.Controller.AbstractController"
GETTERS, ACCESSORS = ("get", "is", "has"), ("get", "is", "has", "set")
_MAX_INDIRECTIONS = 5  # A service may be an alias, and a parameter may hold others.


def attributes(definition: Definition, paths: Container[str]) -> list[Call]:
    return [attribute for attribute in definition.decorators() if attribute.path in paths]


def attributed_classes(source: SourceFile) -> Iterator[Definition]:
    """Yield the file's classes, if there is an attribute or an annotation anywhere in it."""
    if source.evaluator.frame_of(source.evaluator.file).terms.decorators:
        yield from source.definitions(SymbolKind.CLASS)


def method_of(owner: Value, name: Value) -> Definition | None:
    return _laravel.method_of(owner, name) if isinstance(owner, Definition) and isinstance(name, str) else None


def callable_of(call: Call, selector: str) -> Definition | None:
    """Return the method that a closure, an array, a string or a class with `__invoke` stands for."""
    value, evaluator = call.argument(selector), call.evaluator
    if isinstance(value, ListValue) and len(items := call.items(selector)) == 2:
        return method_of(*items)
    if isinstance(value, str):
        found = next(iter(controller_named(evaluator.resolver, evaluator.file, value)), None)
        return evaluator.definition_of(found.entity) if found else None
    return value if isinstance(value, Definition) and value.is_function else method_of(value, "__invoke")


def declared_parameter(method: Definition, name: str) -> Value:
    if (function := method.function()) is None:
        return None
    return next((function[0].evaluate(p.declared) for p in function[2].parameters if p.name == name), None)


def full_name(entity: DeclarationRef) -> str:
    return _laravel.full_name_of(entity).replace(".", "\\")


def with_parameters(resolver: Resolver, text: str, depth: int = 0) -> str:
    """Fill in the container's parameters. One that has no value, or several, becomes a hole."""

    def value(found: re.Match[str]) -> str:
        values = resolver.loader.lookup(parameter_key(found[1])) if found[1] and depth < _MAX_INDIRECTIONS else ()
        return with_parameters(resolver, values[0], depth + 1) if len(values) == 1 else hole(found[1] or "")

    return re.sub(r"%([A-Za-z_][\w.:()-]*)%", value, text)


def service_class(resolver: Resolver, file: LoadedFile, name: str, depth: int = 0) -> ValueSet:
    """Return the class with a full name, or that of the service with this id."""
    name = with_parameters(resolver, name).lstrip("\\")
    if "\\" in name and (found := _laravel.find_class(resolver, file, name)):
        return (TypeOrInstance(found, type_level=1),)
    targets = resolver.loader.lookup(service_key(name)) if depth < _MAX_INDIRECTIONS else ()
    return service_class(resolver, file, targets[0], depth + 1) if len(targets) == 1 else ()


def controller_named(resolver: Resolver, file: LoadedFile, text: str) -> list[Member]:
    """Return the method that `Class::method`, `service::method`, `service:method` or a class alone stands for."""
    service, *method = re.split("::?", text, maxsplit=1)
    classes = shift_type_level(service_class(resolver, file, service), -1)
    return members_named(resolver, classes, f"{method[0] if method else '__invoke'}()")


def members_named(resolver: Resolver, owners: ValueSet, name: str) -> list[Member]:
    """Return only what the project declares, and nothing that a framework generates."""
    found = (
        replace(member, inferred=member.inferred or owner.inferred)
        for owner in instances(owners)
        for member in resolver.classes.member(owner, name, owner)
    )
    return [member for member in found if isinstance(member, Member) and not member.entity.is_library]


def accessors(resolver: Resolver, owners: ValueSet, name: str, prefixes: Sequence[str]) -> list[Member]:
    camel_case = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    return [method for prefix in prefixes for method in members_named(resolver, owners, f"{prefix}{camel_case}()")]


def type_argument(resolver: Resolver, values: ValueSet, stub_class: str) -> ValueSet:
    """Return the last type argument of a stub's class, such as the entity of an `ObjectRepository`."""
    for value in instances(values):
        for base in resolver.classes.ancestry(value.entity).ancestors:
            is_it = base.entity.file.access_paths and base.entity.declaration.name == stub_class
            if is_it and (cast := resolver.classes.upcast(value, base.entity)):
                return union(cast.type_arguments[-1:])
    return ()


def header_argument(resolver: Resolver, entity: DeclarationRef, name: str) -> ValueSet:
    """Return an instance of the class that a declaration names, as `languages/php/symfony.py` has recorded it."""
    row = (entity.declaration.arguments or {}).get(name, 0)
    return shift_type_level(resolver.members.declared_value(entity, row), -1)

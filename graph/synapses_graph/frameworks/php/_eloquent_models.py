"""What an Eloquent model is made of: its table, relations, accessors and scopes."""

from collections.abc import Iterator
from contextlib import closing
from typing import Final

from msgspec.structs import replace

from synapses_graph.frameworks import models_for
from synapses_graph.frameworks.php._laravel import find_method, framework_bases, snake_case, studly
from synapses_graph.languages.facts import VIRTUAL_PREFIX
from synapses_graph.languages.inflections import pluralize
from synapses_graph.languages.php.illuminate import SCOPE
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    TypeVariable,
    ValueSet,
    Variable,
    with_confidence_of,
)
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.strings import has_hole

ELOQUENT: Final = "Illuminate.Database.Eloquent"
MODEL, BUILDER, FACTORY = f"{ELOQUENT}.Model", f"{ELOQUENT}.Builder", f"{ELOQUENT}.Factories.Factory"
TO_ONE, TO_MANY = f"{ELOQUENT}.Relations.BelongsTo", f"{ELOQUENT}.Relations.HasMany"
COLLECTION: Final = "Illuminate.Support.Collection"


def is_model(resolver: Resolver, entity: DeclarationRef) -> bool:
    return not entity.is_library and MODEL in framework_bases(resolver, entity)


def stub_instance(resolver: Resolver, path: str, *arguments: ValueSet) -> TypeOrInstance:
    load, name = resolver.dependency_types("php").stubbed_names[path]
    stub = load()
    _, _, ordinal, _ = stub.outline.expressions[stub.entity(0).member_row(name) or 0]
    return TypeOrInstance(stub.entity(ordinal), arguments)


def instances(values: ValueSet) -> Iterator[TypeOrInstance]:
    """A class stands for its instances, and `$this` for one of its own class."""
    for value in values:
        for found in with_confidence_of(value, value.bound) if isinstance(value, TypeVariable) else (value,):
            if isinstance(found, TypeOrInstance) and not found.ambiguous:
                yield replace(found, type_level=0) if found.type_level else found


def held_by(resolver: Resolver, holder: TypeOrInstance, path: str) -> ValueSet | None:
    """Return the last type argument that a value has as the stub's class at `path`, or None if it is not one."""
    if path not in framework_bases(resolver, holder.entity):
        return None
    base = resolver.classes.upcast(holder, stub_instance(resolver, path).entity)
    return with_confidence_of(holder, base.type_arguments[-1]) if base and base.type_arguments else ()


def models_in(resolver: Resolver, values: ValueSet) -> list[TypeOrInstance]:
    """Return the models among the values, and those of the queries, collections and factories among them."""
    found: list[TypeOrInstance] = []
    for value in instances(values):
        held = (held_by(resolver, value, path) for path in (BUILDER, COLLECTION, FACTORY))
        found += instances(next(filter(None, held), (value,)))
    return [model for model in dict.fromkeys(found) if is_model(resolver, model.entity)]


def named_class(resolver: Resolver, owner: DeclarationRef, key: str) -> TypeOrInstance | None:
    """Return the class that an attribute or a cast of the owner names, as the adapter has recorded it."""
    for ancestor in (ancestor.entity for ancestor in resolver.classes.ancestry(owner).ancestors):
        if row := (ancestor.declaration.arguments or {}).get(key):
            return next(instances(resolver.members.declared_value(ancestor, row)), None)
    return None


def result_of(resolver: Resolver, owner: TypeOrInstance, method: DeclarationRef | None) -> ValueSet:
    if method is None:
        return ()
    return resolver.members.result_of(FunctionValue(method, owner, TypeOrInstance(method.parent)))


def relation_of(resolver: Resolver, model: TypeOrInstance, name: str) -> tuple[DeclarationRef, ValueSet] | None:
    """Return a relation's method, and what the property of its name holds."""
    method = find_method(resolver, model.entity, name)
    for result in instances(result_of(resolver, model, method)) if method else ():
        if method and (related := held_by(resolver, result, TO_MANY)) is not None:
            return method, (stub_instance(resolver, COLLECTION, (), related),)
        if method and (related := held_by(resolver, result, TO_ONE)) is not None:
            return method, related
    return None


def accessor_of(resolver: Resolver, model: TypeOrInstance, name: str, verb: str = "get") -> DeclarationRef | None:
    words = studly(name)
    if method := find_method(resolver, model.entity, f"{verb}{words}Attribute"):
        return method
    method = find_method(resolver, model.entity, words[:1].lower() + words[1:])
    results = result_of(resolver, model, method)
    is_accessor = any(isinstance(v, ExternalValue) and "Eloquent.Casts.Attribute" in v.access_path for v in results)
    return method if is_accessor else None


def scope_of(resolver: Resolver, model: DeclarationRef, name: str) -> DeclarationRef | None:
    marked = find_method(resolver, model, name)
    is_scope = marked is not None and SCOPE in (marked.declaration.literals or ())
    return marked if is_scope else find_method(resolver, model, f"scope{name[:1].upper()}{name[1:]}")


def documented_field(resolver: Resolver, model: TypeOrInstance, name: str) -> DeclarationRef | None:
    found = resolver.classes.member(model, f"{VIRTUAL_PREFIX}${name}", model)
    return next((value.entity for value in found if isinstance(value, Variable)), None)


def table_of(resolver: Resolver, model: DeclarationRef) -> str:
    """It is empty if the model computes it."""

    def find() -> str:
        with closing(TermEvaluator(resolver, model.file, models_for("php", ""))) as evaluator:
            definition = evaluator.definition_of(model)
            attributes = (a for owner in definition.ancestors() for a in owner.decorators() if a.name == "Table")
            named = next((attribute.argument("name|0") for attribute in attributes), None) or definition.member(
                "$table"
            )
        if isinstance(named, str):
            return "" if has_hole(named) else named
        name = snake_case(model.declaration.name)
        return name if f"{ELOQUENT}.Relations.Pivot" in framework_bases(resolver, model) else pluralize(name)

    return resolver.memo.cached((model, "table"), find, "")

"""Active Record's models: their tables, their columns, and the models that their associations lead to."""

from collections.abc import Iterator

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.languages.expressions import MAX_ALTERNATIVES
from synapses_graph.languages.inflections import pluralize, singularize
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.ruby.conventions import MACRO, table_key
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, as_inferred

BASE = "ActiveRecord.Base"
RELATION = "ActiveRecord.Relation"


def is_model(resolver: Resolver, entity: DeclarationRef) -> bool:
    """An engine's or a gem's models may inherit from the application's base, which is then not in the project."""
    return not entity.is_library and not classes.outside_bases(resolver, entity).isdisjoint((BASE, "ApplicationRecord"))


def models_with(resolver: Resolver, concern: DeclarationRef) -> ValueSet:
    """Return a record of each model that includes a module, unless they are too many to say anything."""

    def find() -> ValueSet:
        models = [heir for heir in classes.heirs(resolver, concern) if is_model(resolver, heir)]
        own = [m for m in models if not any(base.entity in models for base in resolver.classes.superclass(m))]
        return tuple(TypeOrInstance(model, inferred=True) for model in own) if len(own) <= MAX_ALTERNATIVES else ()

    is_concern = concern.declaration.kind is SymbolKind.MODULE and "models/" in concern.file.path
    return resolver.memo.cached((concern, "models"), find, ()) if is_concern else ()


def model_named(resolver: Resolver, name: str, from_path: str) -> DeclarationRef | None:
    entity = classes.named(resolver, name, from_path)
    return entity if entity and is_model(resolver, entity) else None


def relation_of(resolver: Resolver, model: DeclarationRef) -> ValueSet:
    return classes.stub_instance(resolver, RELATION, (TypeOrInstance(model),))


def records_in(resolver: Resolver, values: ValueSet) -> Iterator[TypeOrInstance]:
    """Yield a record for each model, record, relation or list of records among the values."""
    for value in classes.instances(values):
        items = value.type_arguments[0] if value.entity.is_library and value.type_arguments else (value,)
        for record in classes.instances(as_inferred(items) if value.inferred else items):
            if is_model(resolver, record.entity):
                yield record
            else:
                yield from classes.instances(models_with(resolver, record.entity))


def models_in(resolver: Resolver, values: ValueSet) -> Iterator[TypeOrInstance]:
    """Unlike `records_in`, leave out lists, whose `select` and `sum` are no queries."""
    kept = (v for v in classes.instances(values) if not v.entity.is_library or v.entity.access_path == RELATION)
    return records_in(resolver, tuple(kept))


def table_name(resolver: Resolver, model: DeclarationRef) -> str:
    """A subclass of a model shares its table. An abstract class has none."""
    owner = None
    for ancestor in classes.ancestors(resolver, model):
        if (name := classes.literal(ancestor, "table_name")) is not None:
            return name
        if classes.literal(ancestor, "abstract_class") or ancestor.declaration.name == "ApplicationRecord":
            break
        if ancestor.declaration.kind is SymbolKind.CLASS and not ancestor.is_library:
            owner = ancestor
    if owner is None:
        return ""
    # A model inside another has that one's name before its own, and one inside a module may have the module's.
    *modules, name = classes.full_name(owner).split("/")
    names = ["_".join([*modules[start:], pluralize(name)]) for start in range(len(modules) + 1)]
    return next((name for name in names if classes.published(resolver, table_key(name))), names[-1])


def table_named(resolver: Resolver, name: str, from_path: str) -> DeclarationRef | None:
    tables = classes.published(resolver, table_key(name))
    return max(tables, key=lambda table: path_proximity(table.file.path.rpartition("db/")[0], from_path), default=None)


def table_of(resolver: Resolver, model: DeclarationRef) -> DeclarationRef | None:
    def find() -> DeclarationRef | None:
        name = table_name(resolver, model)
        return table_named(resolver, name, model.file.path) if name else None

    return resolver.memo.cached((model, "table"), find, None)


def column_in(table: DeclarationRef | None, name: str) -> DeclarationRef | None:
    row = table.member_row(name) if table else None
    return table.file.entity(table.file.outline.expressions[row][2]) if table and row else None


def association_named(resolver: Resolver, model: DeclarationRef, name: str) -> DeclarationRef | None:
    """A method of the same name may replace the association's reader, and hide it from a lookup."""
    for ancestor in classes.ancestors(resolver, model):
        if ancestor.member_row(f"{name}_attributes=") and not ancestor.is_library:
            for ordinal, declared in enumerate(ancestor.file.outline.declarations):
                if declared.name == name and declared.parent == ancestor.ordinal and declared.literals:
                    return ancestor.file.entity(ordinal)
    return None


def is_collection(association: DeclarationRef) -> bool:
    return "many" in (classes.literal(association, MACRO) or "")


def target_of(resolver: Resolver, association: DeclarationRef) -> DeclarationRef | None:
    return resolver.memo.cached((association, "target"), lambda: _find_target(resolver, association), None)


def _find_target(resolver: Resolver, association: DeclarationRef) -> DeclarationRef | None:
    options, name, owner = association.declaration.literals or {}, association.declaration.name, association.parent
    if written := options.get("class_name") or options.get("source_type"):
        return classes.named_near(resolver, written.removesuffix(".name").removesuffix(".to_s"), owner)
    if "polymorphic" in options or options[MACRO] == "delegated_type":
        return None
    through = association_named(resolver, owner, options["through"]) if "through" in options else None
    if through and (joined := target_of(resolver, through)):
        for source in (options["source"],) if "source" in options else (singularize(name), name):
            if found := association_named(resolver, joined, source):
                return target_of(resolver, found)
    name = options.get("source", name)
    return classes.named_near(resolver, singularize(name) if is_collection(association) else name, owner)

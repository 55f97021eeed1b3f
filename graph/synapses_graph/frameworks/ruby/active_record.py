"""Active Record: the types of queries and associations, and the methods that a model gets from its columns."""

import re
from pathlib import Path

from msgspec.structs import replace

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby import _records as records
from synapses_graph.languages.facts import SELF_TYPE, STATIC_PREFIX
from synapses_graph.languages.inflections import singularize
from synapses_graph.languages.ruby.classes import CLASS_METHODS
from synapses_graph.languages.ruby.conventions import MACRO, VIEW_CLASS, fixtures_key, generated_name
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    OPAQUE,
    CallableType,
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    TypeVariable,
    ValueSet,
    Variable,
    as_inferred,
    has_known_value,
    union,
)
from synapses_graph.wiring.models import Framework, Stub

_ATTRIBUTE_METHOD = re.compile(
    r"(?:saved_change_to_|will_save_change_to_|restore_|reset_)?(\w+?)"
    r"(?:_was|_change|_changed|_previous_change|_previously_changed|_previously_was|_before_last_save|_in_database"
    r"|_change_to_be_saved|_before_type_cast|_for_database|_will_change)?[=?!]?"
)
_GENERATED_NAME = re.compile(generated_name(r"\w*"))
_DYNAMIC_FINDER = re.compile(r"find_by_(\w+)!?")
_TEXT_TYPES = ("string", "text", "citext", "uuid", "character", "varchar")
_OPEN_TYPES = ("json", "jsonb", "text", "binary", "column", "virtual")  # A project may give these a type of its own.


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    entity = receiver.entity
    if entity.is_library:
        is_relation = bool(entity.file.access_paths) and entity.access_path == records.RELATION
        return _member_of_relation(resolver, receiver, name) if is_relation else ()
    if _GENERATED_NAME.fullmatch(name) and entity.declaration.name != VIEW_CLASS:
        return classes.returning(_associated(resolver, entity, name[1:-1]))
    if not records.is_model(resolver, entity):
        if receiver.type_level or entity.declaration.name == CLASS_METHODS:
            return _query_in_concern(resolver, entity, name)
        return _fixtures(resolver, entity, name)
    return _member_of_model(resolver, entity, name) if receiver.type_level else _column_method(resolver, entity, name)


def _associated(resolver: Resolver, owner: DeclarationRef, name: str) -> ValueSet:
    """Without a name, return the relation on which an association's scope runs."""
    if not name:
        return records.relation_of(resolver, owner)
    if (association := records.association_named(resolver, owner, name)) is None:
        model = records.model_named(resolver, name, owner.file.path)
        return (TypeOrInstance(model, inferred=True),) if model else ()
    if (target := records.target_of(resolver, association)) is None:
        return ()
    return records.relation_of(resolver, target) if records.is_collection(association) else (TypeOrInstance(target),)


def _member_of_relation(resolver: Resolver, relation: TypeOrInstance, name: str) -> ValueSet:
    """A relation also answers its model's scopes and class methods."""
    if name == generated_name(""):
        return classes.returning((relation,))
    found = []
    for record in records.records_in(resolver, (relation,)):
        model = replace(record, type_level=1)
        members = resolver.members.lookup(model, name, model.entity.file)
        found.append(tuple(m for m in members if not (isinstance(m, FunctionValue) and m.entity.is_library)))
    return members if has_known_value(members := union(found)) else ()


def _member_of_model(resolver: Resolver, model: DeclarationRef, name: str) -> ValueSet:
    for relation in classes.instances(records.relation_of(resolver, model)):
        if has_known_value(members := resolver.classes.member(relation, name, relation)):
            return members
    if finder := _DYNAMIC_FINDER.fullmatch(name):
        result, table = (CallableType((TypeOrInstance(model),)),), records.table_of(resolver, model)
        columns = filter(None, (records.column_in(table, word) for word in finder[1].split("_and_")))
        return tuple(Variable(column, generated_values=result) for column in columns) or result
    return classes.returning(records.relation_of(resolver, model)) if name.startswith("with_attached_") else ()


def _query_in_concern(resolver: Resolver, concern: DeclarationRef, name: str) -> ValueSet:
    """The query is of whichever model the method is called on."""
    models = records.models_with(resolver, concern)
    record = (TypeVariable(SELF_TYPE, models),)
    relations = classes.instances(classes.stub_instance(resolver, records.RELATION, record) if models else ())
    members = union([resolver.classes.member(relation, name, relation) for relation in relations])
    is_replaced = any(resolver.classes.member(m, STATIC_PREFIX + name, m) != OPAQUE for m in classes.instances(models))
    return members if has_known_value(members) and not is_replaced else ()


def _column_method(resolver: Resolver, model: DeclarationRef, name: str) -> ValueSet:
    table, method = records.table_of(resolver, model), _ATTRIBUTE_METHOD.fullmatch(name)
    column = records.column_in(table, name.rstrip("=?")) or (method and records.column_in(table, method[1]))
    if not column:
        return ()
    kind = classes.literal(column, MACRO) or ""
    result: ValueSet = ()
    if kind not in _OPEN_TYPES:
        text = classes.instances(resolver.modules.lookup_in_library(classes.RUBY, "String"))
        result = tuple(text) if kind in _TEXT_TYPES else (ExternalValue(kind),)
    return (Variable(column, generated_values=(CallableType(result),)),)


def _fixtures(resolver: Resolver, test: DeclarationRef, name: str) -> ValueSet:
    """In a test, `users(:ann)` loads a record from the file of fixtures with that name."""
    if not classes.RUBY.is_test(test.file.path) or not resolver.loader.lookup(fixtures_key(name)):
        return ()
    model = records.model_named(resolver, singularize(resolver.loader.lookup(fixtures_key(name))[0]), test.file.path)
    return classes.returning(as_inferred((TypeOrInstance(model),))) if model else ()


FRAMEWORK = Framework(
    name="Active Record",
    stub=Stub(Path(__file__).with_name("active_record.rb"), exports=(records.BASE, records.RELATION)),
    generate_member=_generate_member,
)

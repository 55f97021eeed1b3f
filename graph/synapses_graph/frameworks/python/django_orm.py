"""Django's ORM: the types of managers, querysets and relations, and the fields that a query names."""

import re
from pathlib import Path

from msgspec.structs import replace

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _django_relations as relations
from synapses_graph.frameworks.python._django_lookups import QUERY, queried_models, use_lookup
from synapses_graph.languages.python.initializers import CALLEE, USER_MODEL, manager_key
from synapses_graph.languages.python.written_names import Place
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    OPAQUE,
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    TypeVariable,
    ValueSet,
    Variable,
    has_known_value,
    union,
)
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.written_names import NameUse

_MANAGER = "django.db.models.Manager"
_REGISTRY = "django.apps.registry.Apps"
_DEFAULT_MANAGERS = ("objects", "_default_manager", "_base_manager")
_GENERATED_METHOD = re.compile(r"get_(\w+)_display|get_(?:next|previous)_by_(\w+)")
_MANAGER_SUFFIX = re.compile(r"(?:Manager|Query[Ss]et)$")


def _manager_of(resolver: Resolver, model: TypeOrInstance) -> ValueSet:
    declared = resolver.classes.member(model, "objects", replace(model, type_level=1))
    managers = resolver.members.variables_to_values(declared)
    return managers if has_known_value(managers) else classes.stub_instance(resolver, _MANAGER, (model,))


def _related_value(resolver: Resolver, relation: relations.Relation) -> ValueSet:
    if relation.target is None:
        return OPAQUE
    target = TypeOrInstance(relation.target)
    return _manager_of(resolver, target) if relation.is_many else (target,)


def _read_field(resolver: Resolver, variable: Variable, declared: ValueSet) -> ValueSet | None:
    field = variable.entity
    if field.declaration.literals and classes.literal(field, CALLEE):
        relation = relations.relation_of(resolver, field)
        return _related_value(resolver, relation) if relation and relation.target else None
    if not field.declaration.arguments or variable.receiver is None or not relations.is_model(resolver, field.parent):
        return None
    model = (replace(variable.receiver, type_level=0, inferred=False),)  # For `cls`, this is any subclass.
    managers = [m for m in classes.instances(declared) if QUERY in classes.outside_bases(resolver, m.entity)]
    if managers:
        return tuple(replace(manager, type_arguments=(model,), inferred=False) for manager in managers)
    # Another package's manager, or a subclass of one, is taken to be a plain manager as well.
    own = [value for value in declared if type(value) is not ExternalValue]
    return (*own, *classes.stub_instance(resolver, _MANAGER, model))


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    entity = receiver.entity
    if classes.is_standard(entity) or not (entity.is_library or classes.is_plain_name(name)):
        return ()
    if name == "objects" and classes.is_mixin_class(receiver):
        return _manager_of(resolver, TypeOrInstance(entity))
    if not (bases := classes.outside_bases(resolver, entity)):
        return ()
    if _REGISTRY in bases:
        model = relations.find_model(resolver, name, "") if "." in name or name == USER_MODEL else None
        return (TypeOrInstance(model, type_level=1),) if model else ()
    if QUERY in bases:
        return () if entity.is_library else _member_of_custom_queryset(resolver, receiver, name)
    return _member_of_model(resolver, entity, name) if relations.is_model(resolver, entity) else ()


def _member_of_model(resolver: Resolver, model: DeclarationRef, name: str) -> ValueSet:
    if name in _DEFAULT_MANAGERS:
        return _manager_of(resolver, TypeOrInstance(model))
    method = _GENERATED_METHOD.fullmatch(name)
    field = classes.field_named(resolver, model, method[1] or method[2]) if method else None
    if field := field or relations.key_field(resolver, model, name):
        return (Variable(field, generated_values=OPAQUE),)
    if relation := relations.reverse_relation(resolver, model, name, in_query=False):
        return (Variable(relation.field, generated_values=_related_value(resolver, relation)),)
    return ()


def _member_of_custom_queryset(resolver: Resolver, manager: TypeOrInstance, name: str) -> ValueSet:
    """A manager's `filter()` gives the class that its `get_queryset` makes, whereas the stub says `Self`."""
    method = classes.member_named(resolver, manager.entity, "get_queryset")
    querysets = classes.instances(resolver.members.result_of(FunctionValue(method))) if method else ()
    querysets = (replace(queryset, type_arguments=manager.type_arguments) for queryset in querysets)
    members = union([resolver.classes.member(queryset, name, queryset) for queryset in querysets])
    return members if has_known_value(members) else ()


def _find_managed_model(resolver: Resolver, subclass: DeclarationRef, base: TypeOrInstance) -> tuple[ValueSet, ...]:
    """Make a custom manager or queryset generic. Its own methods see the models that have it as a field."""
    if QUERY not in classes.outside_bases(resolver, base.entity):
        return ()
    name = subclass.declaration.name
    models = [
        TypeOrInstance(field.parent)
        for field in classes.published(resolver, manager_key(name))
        if any(value.entity is subclass for value in classes.instances(classes.argument(resolver, field, name)))
    ]
    if not models:
        namesakes = classes.classes_named(resolver, _MANAGER_SUFFIX.sub("", name))
        models = [TypeOrInstance(model, inferred=True) for model in namesakes if model.file is subclass.file]
    return ((TypeVariable("M", union([tuple(models)])),),)


def _read_lookup(use: NameUse) -> None:
    if not relations.depends_on_django(use):
        return
    models = queried_models(use.resolver, use.subject())
    if use.place != Place.QUERY:
        models += [
            model for model in classes.instances(use.subject()) if relations.is_model(use.resolver, model.entity)
        ]
    if models and classes.is_given_to(use, "django.", "model_bakery.", "rest_framework."):
        for model in models:
            use_lookup(use, model, use.text)


def _read_keyword(use: NameUse) -> None:
    if not relations.depends_on_django(use):
        return
    for model in classes.instances(value for value in use.subject() if value.type_level):
        if relations.is_model(use.resolver, model.entity):
            use_lookup(use, model, use.text, takes_properties=True)


def _read_key(use: NameUse) -> None:
    for row in classes.instances(use.subject()):
        for argument in row.type_arguments if row.entity.is_library and row.entity.declaration.name == "Row" else ():
            for model in classes.instances(argument):
                use_lookup(use, replace(model, inferred=True), use.text)  # An annotation may have the field's name.


FRAMEWORK = Framework(
    name="Django's ORM",
    stub=Stub(
        Path(__file__).with_name("django_orm_stub.pyi"),
        exports=(
            f"{QUERY}=BaseQuery",
            "django.{db.models,db.models.query,db.models.manager,contrib.gis.db.models}.QuerySet",
            "django.{db.models,db.models.manager,contrib.gis.db.models}.Manager",
            "django.db.models.manager.BaseManager=Manager",
            "django.contrib.auth.{models.UserManager,models.BaseUserManager,base_user.BaseUserManager}=Manager",
            "model_utils.managers.{InheritanceManager,QueryManager,SoftDeletableManager}=Manager",
            "model_utils.managers.InheritanceQuerySet=QuerySet",
            "django.core.paginator.{Paginator,Page}",
            relations.DEFAULT_USER,
            _REGISTRY,
            "django.contrib.auth.{get_user_model,authenticate}",
            "django.shortcuts.{get_object_or_404,get_list_or_404}",
            "{django.shortcuts.aget_object_or_404,rest_framework.generics.get_object_or_404}=get_object_or_404",
            "django.shortcuts.aget_list_or_404=get_list_or_404",
            "model_bakery.baker.{make,prepare}=make",
        ),
    ),
    generate_member=_generate_member,
    read_field=_read_field,
    find_type_arguments=_find_managed_model,
    name_readers={f"{{{Place.QUERY},{Place.FIELD}}}": _read_lookup, Place.KEYWORD: _read_keyword, Place.KEY: _read_key},
)

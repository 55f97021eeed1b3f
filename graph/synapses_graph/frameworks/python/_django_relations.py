"""Recognize Django's models, and follow their relations in both directions."""

import builtins
import re
import sys
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.languages.python.initializers import (
    CALLEE,
    FIRST_ARGUMENT,
    USER_MODEL,
    constant_key,
    reverse_name_key,
    uses_key,
)
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance
from synapses_graph.wiring.written_names import NameUse

FOREIGN_KEY: Final = "ForeignKey"
ONE_TO_ONE: Final = "OneToOneField"
DEFAULT_USER: Final = "django.contrib.auth.models.User"
_USES_DJANGO = uses_key("django")
_is_model_base = re.compile(
    r"django\.(?:db|contrib\.[\w.]+)\.models\.(?:base\.Model|(?!\w*(?:Manager|Choices))"
    r"(?:Model|User|Abstract\w+|PermissionsMixin))"
).fullmatch
_PACKAGES_WITHOUT_MODEL_BASES = frozenset({*sys.stdlib_module_names, *dir(builtins), "django", "rest_framework"})
_is_field_path = re.compile(r"django\.(?:db|contrib)\.(?!.*forms\.).*(?:Field|Key|Relation)").fullmatch
_RELATION = re.compile(r"(?<!Generic)(ForeignKey|ParentalKey|OneToOneField|ManyToManyField|GenericRelation)$")


class Relation(Struct, frozen=True):
    """One step from a model to another. For the step to a model's subclass, `field` is that subclass."""

    field: DeclarationRef
    target: DeclarationRef | None
    is_many: bool = False
    kind: str = ""  # This is the name of Django's field class, in the forward direction only.


def is_model(resolver: Resolver, entity: DeclarationRef) -> bool:
    """A class with another package's base, such as `MPTTModel`, is recognized by its fields."""

    def check() -> bool:
        if not (bases := classes.outside_bases(resolver, entity)):
            return False
        if any(map(_is_model_base, bases)):
            return True
        is_other_package = any(path.partition(".")[0] not in _PACKAGES_WITHOUT_MODEL_BASES for path in bases)
        return is_other_package and any(True for _ in declared_fields(resolver, entity))

    return not classes.is_standard(entity) and resolver.memo.cached((entity, "is Django model"), check, False)


def depends_on_django(use: NameUse) -> bool:
    """Rule out a project in which no name can mean a field, before any query in it is typed."""

    def check() -> bool:
        modules = resolver.modules.resolve_import(use.file, "django") if resolver.loader.lookup(_USES_DJANGO) else ()
        return any(type(module) is ExternalValue for module in modules)

    resolver = use.resolver
    return resolver.memo.cached((use.file, _USES_DJANGO), check, False)


def is_field(resolver: Resolver, member: DeclarationRef) -> bool:
    if not classes.literal(member, CALLEE):
        return False
    paths = classes.outside_paths(resolver, classes.argument(resolver, member, CALLEE))
    return any(map(_is_field_path, paths))


def declared_fields(resolver: Resolver, model: DeclarationRef) -> Iterator[DeclarationRef]:
    """Yield the fields of a model and of its ancestors whose classes are Django's own, or extend those."""
    for ancestor in classes.ancestors(resolver, model):
        yield from (member for member in classes.own_members(ancestor) if is_field(resolver, member))


def meta_option(model: DeclarationRef, name: str) -> str | None:
    meta = classes.own_member(model, "Meta")
    return classes.literal(classes.own_member(meta, name)) if meta else None


def app_label(resolver: Resolver, path: str) -> str:
    """Return the label of the application that a file of models or a migration is in."""
    names = path.removesuffix(".py").split("/")
    inner = [position for position, name in enumerate(names) if name in ("models", "migrations")]
    folders = names[: inner[0]] if inner else names[:-1]
    if apps := resolver.loader.load_file("/".join((*folders, "apps.py"))):
        for config in classes.own_members(apps.entity(0)):
            if label := classes.literal(classes.own_member(config, "label")):
                return label
    return folders[-1] if folders else ""


def model_label(resolver: Resolver, model: DeclarationRef) -> str:
    return meta_option(model, "app_label") or app_label(resolver, model.file.path)


def find_model(resolver: Resolver, label: str, path: str) -> DeclarationRef | None:
    """Return the model that the file at `path` means by `app.Model` or `Model`."""
    if label == USER_MODEL:
        return user_model(resolver)
    if label.lower() == "auth.user":
        return next((user.entity for user in classes.instances(classes.stub_instance(resolver, DEFAULT_USER))), None)
    app, _, name = label.rpartition(".")
    models = [entity for entity in classes.classes_named(resolver, name) if is_model(resolver, entity)]
    wanted = app or app_label(resolver, path)
    # A migration knows only its application's folder, which differs from the label if the application sets one.
    in_app = [m for m in models if model_label(resolver, m) == wanted or f"/{wanted}/models" in f"/{m.file.path}"]
    return classes.nearest(in_app if app else in_app or models, path)


def user_model(resolver: Resolver) -> DeclarationRef | None:
    def find() -> DeclarationRef | None:
        if settings := classes.published(resolver, constant_key(USER_MODEL)):
            labelled = [(label, s.file.path) for s in settings if "." in (label := classes.literal(s) or "")]
            labelled.sort(key=lambda setting: classes.PYTHON.is_test(setting[1]))
            return find_model(resolver, *labelled[0]) if labelled else None
        is_django_project = classes.published(resolver, constant_key("INSTALLED_APPS"))
        return find_model(resolver, "auth.User", "") if is_django_project else None

    return resolver.memo.cached("Django user model", find, None)


def relation_of(resolver: Resolver, field: DeclarationRef) -> Relation | None:
    def find() -> Relation | None:
        paths = classes.outside_paths(resolver, classes.argument(resolver, field, CALLEE))
        kind = next((found[1] for path in paths if (found := _RELATION.search(path))), "")
        if not kind or not is_model(resolver, field.parent):
            return None
        kind = FOREIGN_KEY if kind == "ParentalKey" else kind
        return Relation(field, _target_of(resolver, field), kind not in (FOREIGN_KEY, ONE_TO_ONE), kind)

    return resolver.memo.cached((field, "Django relation"), find, None) if field.declaration.literals else None


def _target_of(resolver: Resolver, field: DeclarationRef) -> DeclarationRef | None:
    for key in ("to", FIRST_ARGUMENT):
        if label := classes.literal(field, key):
            return field.parent if label == "self" else find_model(resolver, label, field.file.path)
        for value in classes.argument(resolver, field, key):
            if type(value) is ExternalValue and value.name == USER_MODEL:
                return user_model(resolver)
            if type(value) is TypeOrInstance and value.type_level:
                return value.entity
    return None


def key_field(resolver: Resolver, model: DeclarationRef, name: str) -> DeclarationRef | None:
    """Return the foreign key `owner` for the name `owner_id`."""
    field = classes.field_named(resolver, model, name.removesuffix("_id")) if name.endswith("_id") else None
    return field if field and (relation := relation_of(resolver, field)) and not relation.is_many else None


def reverse_relation(resolver: Resolver, model: DeclarationRef, name: str, *, in_query: bool) -> Relation | None:
    """Return the relation that another model adds to this one, by its name as an attribute or in a query."""
    key = (model, "Django reverse", name, in_query)
    return resolver.memo.cached(key, lambda: next(_reverse_relations(resolver, model, name, in_query), None), None)


def _reverse_relations(resolver: Resolver, model: DeclarationRef, name: str, in_query: bool) -> Iterator[Relation]:
    ancestors = classes.ancestors(resolver, model)

    def leads_here(field: DeclarationRef) -> str:
        relation = relation_of(resolver, field)
        return relation.kind if relation and relation.target in ancestors else ""

    def given_name(field: DeclarationRef) -> str | None:
        query_name = classes.literal(field, "related_query_name") if in_query else None
        return query_name or classes.literal(field, "related_name")

    for field in classes.published(resolver, reverse_name_key(name)):
        if given_name(field) == name and (kind := leads_here(field)):
            yield Relation(field, field.parent, kind != ONE_TO_ONE)
    is_set = name.endswith("_set") and not in_query
    for source in classes.classes_named(resolver, name.removesuffix("_set") if is_set else name):
        if name.islower() and is_model(resolver, source):
            if not is_set and model in classes.ancestors(resolver, source)[1:] and not meta_option(model, "abstract"):
                yield Relation(source, source)
            for field in declared_fields(resolver, source):
                kind = leads_here(field) if given_name(field) is None else ""
                if kind and (in_query or is_set == (kind != ONE_TO_ONE)):
                    yield Relation(field, source, kind != ONE_TO_ONE)

"""Recognize SQLAlchemy's mapped classes, and find their relationships' targets and their tables' names."""

import re

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.languages.python.initializers import CALLEE, FIRST_ARGUMENT, reverse_name_key, uses_key
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import Variable

USES_SQLALCHEMY = uses_key("sqlalchemy")
MODEL = "sqlalchemy.orm.DeclarativeBase"
_MODEL_BASES = (MODEL, "sqlalchemy.orm.MappedAsDataclass", "sqlmodel.SQLModel", "flask_appbuilder.Model")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])")


def is_mapped(resolver: Resolver, entity: DeclarationRef) -> bool:
    """A mixin, or a class whose base cannot be followed, is recognized by its columns."""

    def check() -> bool:
        members = (m for ancestor in classes.ancestors(resolver, entity) for m in classes.own_members(ancestor))
        return classes.inherits_from(resolver, entity, *_MODEL_BASES) or any(_is_column(resolver, m) for m in members)

    if entity.is_library or not resolver.loader.lookup(USES_SQLALCHEMY):
        return False
    return resolver.memo.cached((entity, "is mapped"), check, False)


def _is_column(resolver: Resolver, member: DeclarationRef) -> bool:
    if classes.literal(member, CALLEE) not in ("Column", "mapped_column"):
        return False
    paths = classes.outside_paths(resolver, classes.argument(resolver, member, CALLEE))
    return any(path.startswith("sqlalchemy.") for path in paths)


def is_relationship(member: DeclarationRef) -> bool:
    return classes.literal(member, CALLEE) in ("relationship", "Relationship")


def find_model(resolver: Resolver, name: str, path: str) -> DeclarationRef | None:
    """The name may have its module before it."""
    name = name.rpartition(".")[2]
    named = [entity for entity in classes.classes_named(resolver, name) if entity.declaration.name == name]
    return classes.nearest([entity for entity in named if is_mapped(resolver, entity)], path)


def target_of(resolver: Resolver, relationship: DeclarationRef) -> DeclarationRef | None:
    def find() -> DeclarationRef | None:
        for key in (FIRST_ARGUMENT, "argument"):
            if name := classes.literal(relationship, key):
                return find_model(resolver, name, relationship.file.path)
            for target in classes.instances(classes.argument(resolver, relationship, key)):
                return target.entity if is_mapped(resolver, target.entity) else None
        for value in classes.instances(resolver.members.result_of(Variable(relationship))):
            # The annotation is the model, or a collection that has it as its last type argument.
            for target in classes.instances(value.type_arguments[-1]) if value.type_arguments else (value,):
                return target.entity if is_mapped(resolver, target.entity) else None
        return None

    return resolver.memo.cached((relationship, "relationship"), find, None) if is_relationship(relationship) else None


def backref_named(resolver: Resolver, model: DeclarationRef, name: str) -> DeclarationRef | None:
    """Return the relationship that adds an attribute of this name to the model."""
    for field in classes.published(resolver, reverse_name_key(name)):
        if classes.literal(field, "backref") and target_of(resolver, field) in classes.ancestors(resolver, model):
            return field
    return None


def table_names(resolver: Resolver, model: DeclarationRef) -> list[str]:
    """Return the name of a model's table, or the usual names if a method of the project computes it."""
    name, declared = model.declaration.name, classes.member_named(resolver, model, "__tablename__")
    if classes.own_member(model, "__abstract__") or classes.own_member(model, "__table__"):
        return []
    if table := classes.literal(declared):
        return [table]
    if classes.inherits_from(resolver, model, "sqlmodel.") and declared is None:
        return [name.lower()] if classes.literal(model, "table") else []
    if not classes.inherits_from(resolver, model, MODEL) or not _has_primary_key(resolver, model):
        return []
    snake_case = _WORD_START.sub("_", name).lower()
    return list(dict.fromkeys((snake_case, name.lower()))) if declared else [snake_case]


def _has_primary_key(resolver: Resolver, model: DeclarationRef) -> bool:
    members = (member for ancestor in classes.ancestors(resolver, model) for member in classes.own_members(ancestor))
    return any(classes.literal(member, "primary_key") for member in members)

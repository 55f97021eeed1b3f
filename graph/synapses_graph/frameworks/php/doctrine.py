"""Doctrine's repositories and relations: their types, their magic finders and the fields that criteria name."""

import re
from pathlib import Path

from synapses_graph.frameworks.php._symfony import header_argument, members_named, type_argument
from synapses_graph.languages.php.symfony import entity_key, is_entity
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    CallableType,
    TypeOrInstance,
    ValueSet,
    Variable,
    as_inferred,
    function_values,
    instances,
    union,
    with_confidence_of,
)
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.written_names import NameUse

REPOSITORY = "EntityRepository"
_MAGIC_FINDER = re.compile(r"(findBy|findOneBy|countBy)([A-Z]\w*)\(\)")
_COLLECTION = "Doctrine.Common.Collections.Collection"


def _is_repository_stub(entity: DeclarationRef) -> bool:
    return entity.declaration.name == REPOSITORY and bool(entity.file.access_paths)


def _find_entity(resolver: Resolver, repository: DeclarationRef, base: TypeOrInstance) -> tuple[ValueSet, ...]:
    """The repository's constructor names the entity, or else the entity names its repository."""
    if not _is_repository_stub(base.entity):
        return ()
    owners = resolver.packages.declarations_for_key(repository.file.language, entity_key(repository.declaration.name))
    named = tuple(TypeOrInstance(owner) for owner in owners if len(owners) == 1)
    entity = header_argument(resolver, repository, "entity") or named
    return (entity,) if entity else ()


def entity_of(resolver: Resolver, repositories: ValueSet) -> ValueSet:
    """The constructor is trusted before a docblock, which is often copied from another repository."""
    own = (header_argument(resolver, value.entity, "entity") for value in instances(repositories))
    entity = next(filter(None, own), ()) or tuple(instances(type_argument(resolver, repositories, REPOSITORY)))
    return as_inferred(entity) if any(repository.inferred for repository in repositories) else entity


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    """What `getRepository` returns has the methods of the entity's own repository."""
    if _is_repository_stub(receiver.entity):
        entities = instances(union(receiver.type_arguments))
        own = union([header_argument(resolver, entity.entity, "repository") for entity in entities])
        if methods := members_named(resolver, own, name):
            return with_confidence_of(entities[0], tuple(methods))
    if not (finder := _MAGIC_FINDER.fullmatch(name)) or not (entity := entity_of(resolver, (receiver,))):
        return ()
    plain = function_values(resolver.classes.member(receiver, f"{finder[1]}()", receiver))
    result = CallableType(union([resolver.members.result_of(function) for function in plain]))
    fields = members_named(resolver, entity, f"${finder[2][0].lower()}{finder[2][1:]}")
    return tuple(Variable(field.entity, generated_values=(result,)) for field in fields)


def _read_relation(resolver: Resolver, field: Variable, declared: ValueSet) -> ValueSet | None:
    """The mapping gives a relation's type where the declaration does not."""
    if not (arguments := field.entity.declaration.arguments) or arguments.keys().isdisjoint(("one", "many")):
        return None
    if any(not value.entity.is_library or any(value.type_arguments) for value in instances(declared)):
        return None
    if "one" in arguments:
        return header_argument(resolver, field.entity, "one") or None
    load_stub, name = resolver.dependency_types("php").stubbed_names[_COLLECTION]
    stub = load_stub()
    ordinal = next(n for n, declaration in enumerate(stub.outline.declarations) if declaration.name == name)
    return (TypeOrInstance(stub.entity(ordinal), ((), header_argument(resolver, field.entity, "many"))),)


def related(resolver: Resolver, field: DeclarationRef) -> ValueSet:
    """Return the entity at the other end of a relation, or an embedded object."""
    declared = instances(resolver.members.declared_value(field, field.declaration.value))
    items = union([union(value.type_arguments[-1:]) if value.entity.is_library else (value,) for value in declared])
    return header_argument(resolver, field, "one") or header_argument(resolver, field, "many") or items


def use_path(use: NameUse, owners: ValueSet, path: str, line: int = 0) -> ValueSet:
    """Add a use of each field in a path such as `address.city`, and return what the last one holds."""
    for name in path.split("."):
        fields = members_named(use.resolver, owners, f"${name}")
        use.use_all(tuple(fields), line=line)
        held = [related(use.resolver, field.entity) for field in fields]
        owners = as_inferred(union(held)) if any(field.inferred for field in fields) else union(held)
    return owners


def _read_criterion(use: NameUse) -> None:
    use_path(use, entity_of(use.resolver, use.subject()), use.text)


FRAMEWORK = Framework(
    name="Doctrine",
    stub=Stub(
        Path(__file__).with_name("doctrine.stub.php"),
        exports=(
            "Doctrine.ORM.{EntityRepository,EntityManagerInterface,QueryBuilder,Query}",
            "Doctrine.Bundle.{DoctrineBundle.Repository.ServiceEntity,MongoDBBundle.Repository.ServiceDocument}Repository"
            "=EntityRepository",
            "Doctrine.{Persistence,Common.Persistence}.ObjectRepository=EntityRepository",
            "Gedmo.Tree.Entity.Repository.{NestedTree,ClosureTree,MaterializedPath}Repository=EntityRepository",
            "Doctrine.{ORM.EntityManager,Persistence.ObjectManager,Common.Persistence.ObjectManager}"
            "=EntityManagerInterface",
            "Doctrine.{Persistence,Common.Persistence}.ManagerRegistry",
            "Doctrine.Bundle.DoctrineBundle.Registry=ManagerRegistry",
            "Doctrine.Common.Collections.{Collection,ArrayCollection}",
            "Doctrine.{Common.Collections.ReadableCollection,ORM.PersistentCollection}=Collection",
        ),
    ),
    generate_member=_generate_member,
    read_field=_read_relation,
    find_type_arguments=_find_entity,
    name_readers={"{findBy,findOneBy,count}(keys)": _read_criterion},
    is_data_model=lambda _, entity: is_entity(entity.declaration),
)

"""Ask the resolver about the classes that frameworks take as models: their bases, fields and options."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from synapses_graph.languages import language_named
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.python.initializers import CALLEE, VALUE, model_key
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.packages import declarations_under_key
from synapses_graph.resolve.values import (
    ExternalValue,
    Member,
    SuperValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    Variable,
)
from synapses_graph.wiring.rows import EdgeRow
from synapses_graph.wiring.written_names import NameUse

PYTHON = language_named("python")


def instances(values: Iterable[Value]) -> Iterator[TypeOrInstance]:
    """Yield an instance for each class or instance among the values. `self`, `cls` and `super()` are their class."""
    for value in values:
        if type(value) is SuperValue:
            value = value.receiver
        if type(value) is TypeOrInstance:
            yield replace(value, type_level=0) if value.type_level else value
        elif type(value) is TypeVariable:
            yield from (replace(bound, inferred=True) if value.inferred else bound for bound in instances(value.bound))


def confidence_of(value: Value) -> Confidence:
    return Confidence.LIKELY if value.inferred else Confidence.EXACT


def is_standard(entity: DeclarationRef) -> bool:
    """Recognize a class such as `str` or `list`, of which no framework knows anything."""
    return entity.is_library and not entity.file.access_paths


def is_mixin_class(value: TypeOrInstance) -> bool:
    """A mixin's class methods use what only the models that inherit from it have."""
    return bool(value.type_level) and value.entity.declaration.name.endswith("Mixin")


def is_plain_name(name: str) -> bool:
    """Rule out special methods and setters, which are most of the members that a class is found to lack."""
    return name.isidentifier() and not name.startswith("__")


def ancestors(resolver: Resolver, entity: DeclarationRef) -> list[DeclarationRef]:
    return [ancestor.entity for ancestor in resolver.classes.ancestry(entity).ancestors]


def outside_bases(resolver: Resolver, entity: DeclarationRef) -> tuple[str, ...]:
    """Return the access paths of a class's ancestors outside the project, with the class itself if it is in a stub."""

    def find() -> tuple[str, ...]:
        ancestry, paths = resolver.classes.ancestry(entity), [entity.access_path] if entity.is_library else []
        for row in entity.declaration.bases if ancestry.external_bases else ():
            bases = resolver.members.declared_value(entity, row)
            paths += [base.access_path for base in bases if type(base) is ExternalValue]
        paths += [path for base in ancestry.bases for path in outside_bases(resolver, base.entity)]
        return tuple(dict.fromkeys(paths))

    return () if is_standard(entity) else resolver.memo.cached((entity, "outside bases"), find, ())


def inherits_from(resolver: Resolver, entity: DeclarationRef, *prefixes: str) -> bool:
    return any(path.startswith(prefixes) for path in outside_bases(resolver, entity))


def outside_paths(resolver: Resolver, values: ValueSet) -> list[str]:
    """Return the access paths of the values, or for a project's class those of the classes that it extends."""
    paths = [value.access_path for value in values if type(value) is ExternalValue]
    paths += [value.entity.access_path for value in values if isinstance(value, Member) and value.entity.is_library]
    return paths + [path for value in instances(values) for path in outside_bases(resolver, value.entity)]


def stub_instance(resolver: Resolver, path: str, *type_arguments: ValueSet) -> ValueSet:
    stubbed = resolver.modules.with_stubs(PYTHON, (ExternalValue(path),))
    return tuple(replace(instance, type_arguments=type_arguments) for instance in instances(stubbed))


def type_arguments(resolver: Resolver, value: TypeOrInstance, path: str) -> tuple[ValueSet, ...]:
    """Return the type arguments that a value gives the class at `path` in a stub, if it is an instance of that."""
    for ancestor in ancestors(resolver, value.entity) if path in outside_bases(resolver, value.entity) else ():
        if ancestor.is_library and ancestor.access_path == path and (base := resolver.classes.upcast(value, ancestor)):
            return base.type_arguments
    return ()


def member_named(resolver: Resolver, entity: DeclarationRef, name: str) -> DeclarationRef | None:
    """Return the variable, method or class of this name that a class declares or inherits within the project."""
    instance = TypeOrInstance(entity)
    for value in resolver.classes.member(instance, name, instance):
        is_symbol = isinstance(value, Member) or (isinstance(value, TypeOrInstance) and value.type_level)
        if is_symbol and isinstance(value, Member | TypeOrInstance) and not value.entity.is_library:
            return value.entity
    return None


def field_named(resolver: Resolver, entity: DeclarationRef, name: str) -> DeclarationRef | None:
    member = member_named(resolver, entity, name)
    return member if member is not None and (is_variable(member) or literal(member, CALLEE)) else None


def is_variable(entity: DeclarationRef) -> bool:
    return entity.declaration.kind is SymbolKind.VARIABLE


def own_members(entity: DeclarationRef) -> Iterator[DeclarationRef]:
    declarations = entity.file.outline.declarations
    for ordinal in range(entity.ordinal + 1, len(declarations)):
        if (parent := declarations[ordinal].parent) < entity.ordinal:
            return
        if parent == entity.ordinal:
            yield entity.file.entity(ordinal)


def own_member(entity: DeclarationRef, name: str) -> DeclarationRef | None:
    members = own_members(entity) if entity.member_row(name) is not None else ()
    return next((member for member in members if member.declaration.name == name), None)


def value_of(resolver: Resolver, entity: DeclarationRef | None, name: str) -> ValueSet:
    """Return what a class variable holds, such as a view's `model`."""
    member = member_named(resolver, entity, name) if entity else None
    return resolver.members.result_of(Variable(member)) if member is not None and is_variable(member) else ()


def literal(entity: DeclarationRef | None, key: str = VALUE) -> str | None:
    return (entity.declaration.literals or {}).get(key) if entity else None


def argument(resolver: Resolver, entity: DeclarationRef, key: str) -> ValueSet:
    return resolver.members.declared_value(entity, (entity.declaration.arguments or {}).get(key, 0))


def published(resolver: Resolver, key: str) -> tuple[DeclarationRef, ...]:
    return resolver.packages.declarations_for_key(PYTHON, key)


def classes_named(resolver: Resolver, name: str) -> tuple[DeclarationRef, ...]:
    return published(resolver, model_key(name))


def nearest(candidates: list[DeclarationRef], path: str) -> DeclarationRef | None:
    """Return the one candidate that is nearest to a file, or None if several are as near."""

    def rank(entity: DeclarationRef) -> tuple[bool, bool, int]:
        is_visible = PYTHON.is_test(path) or not PYTHON.is_test(entity.file.path)
        return entity.file.path == path, is_visible, path_proximity(entity.file.path, path)

    best = max(map(rank, candidates), default=None)
    winners = [entity for entity in candidates if rank(entity) == best]
    return winners[0] if len(winners) == 1 else None


def possible_models(file: LoadedFile) -> Iterator[DeclarationRef]:
    for key in file.outline.published:
        yield from declarations_under_key(file, key) if key.startswith(model_key("")) else ()


def list_of(resolver: Resolver, items: ValueSet) -> ValueSet:
    lists = instances(resolver.modules.lookup_in_library(PYTHON, "list"))
    return tuple(replace(instance, type_arguments=(items,)) for instance in lists)


def edges_to(*entities: DeclarationRef | None) -> Iterator[EdgeRow]:
    return (EdgeRow(entity.symbol_key) for entity in entities if entity and entity.symbol_key is not None)


def declared_field(use: NameUse) -> DeclarationRef | None:
    """Return the field in whose declaration a name is an argument."""
    return next((value.entity for value in use.referents() if isinstance(value, Member)), None)


def is_given_to(use: NameUse, *prefixes: str) -> bool:
    """Return whether the function that takes the name, if the use has one, is from one of these packages."""
    return use.subject_count < 2 or any(p.startswith(prefixes) for p in outside_paths(use.resolver, use.subject(1)))

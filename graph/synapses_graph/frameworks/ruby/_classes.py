"""Ask the resolver about the classes that Rails finds by their names: their ancestors, methods and options."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from synapses_graph.languages import language_named
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.ruby.conventions import class_key
from synapses_graph.languages.ruby.inflections import underscore
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    FunctionValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
)

RUBY = language_named("ruby")


def instances(values: Iterable[Value]) -> Iterator[TypeOrInstance]:
    """Yield an instance for each class or instance among the values. `self` is its class."""
    for value in values:
        if type(value) is TypeOrInstance and not value.ambiguous:
            yield replace(value, type_level=0) if value.type_level else value
        elif type(value) is TypeVariable:
            yield from (replace(bound, inferred=True) if value.inferred else bound for bound in instances(value.bound))


def returning(values: ValueSet) -> ValueSet:
    """Return a generated method that is no symbol."""
    return (CallableType(values),) if values else ()


def published(resolver: Resolver, key: str) -> tuple[DeclarationRef, ...]:
    return resolver.packages.declarations_for_key(RUBY, key)


def nearest(candidates: Iterable[DeclarationRef], path: str) -> DeclarationRef | None:
    """A repository may hold several applications. The product does not see what its tests define."""
    visible = [entity for entity in candidates if RUBY.is_test(path) or not RUBY.is_test(entity.file.path)]
    if len(visible) < 2:
        return next(iter(visible), None)
    return max(visible, key=lambda entity: path_proximity(entity.file.path.rpartition("app/")[0], path))


def named(resolver: Resolver, name: str, from_path: str) -> DeclarationRef | None:
    """Return the class that is called `Admin::ApiKey` or `admin/api_key`."""
    opening = nearest(published(resolver, class_key(name)), from_path)
    return resolver.constants.class_of(opening) if opening else None


def named_near(resolver: Resolver, name: str, user: DeclarationRef) -> DeclarationRef | None:
    """Look for a class inside another, then in the modules around that, and then at the top level."""
    modules = [] if name.startswith("::") else full_name(user).split("/")
    names = ("/".join([*modules[:count], name]) for count in range(len(modules), -1, -1))
    return next(filter(None, (named(resolver, full, user.file.path) for full in names)), None)


def full_name(entity: DeclarationRef | None) -> str:
    """Return a class's name in the form `admin/api_key`."""
    return underscore(entity.declaration.full_names[-1]) if entity and entity.declaration.full_names else ""


def declared_in(file: LoadedFile) -> Iterator[DeclarationRef]:
    return (file.entity(n) for n, declared in enumerate(file.outline.declarations) if declared.kind is SymbolKind.CLASS)


def enclosing_class(resolver: Resolver, entity: DeclarationRef) -> DeclarationRef | None:
    while entity.ordinal and not entity.declaration.full_names:
        entity = entity.parent
    return resolver.constants.class_of(entity) if entity.ordinal else None


def ancestors(resolver: Resolver, entity: DeclarationRef) -> list[DeclarationRef]:
    return [ancestor.entity for ancestor in resolver.classes.ancestry(entity).ancestors]


def heirs(resolver: Resolver, entity: DeclarationRef) -> list[DeclarationRef]:
    """Return the classes that inherit from a class or mix in a module, unless there are very many."""
    found = [entity]
    for base in found:
        found += [heir for heir, _ in resolver.open_members.heirs.of(base) if heir not in found]
    return found[1:]


def outside_bases(resolver: Resolver, entity: DeclarationRef) -> frozenset[str]:
    """Return the access paths of a class's ancestors outside the project, such as `ActiveJob.Base`."""

    def find() -> frozenset[str]:
        if entity.is_library:
            return frozenset([entity.access_path] if entity.file.access_paths else [])
        ancestry = resolver.classes.ancestry(entity)
        openings = ancestry.lookup_groups[0] if ancestry.external_bases else []
        bases = (base for opening in openings for base in resolver.classes.written_bases(opening.entity))
        own = frozenset(base.access_path for base in bases if type(base) is ExternalValue)
        return own.union(*(outside_bases(resolver, base.entity) for base in ancestry.bases))

    return resolver.memo.cached((entity, "outside bases"), find, frozenset[str]())


def methods_named(resolver: Resolver, entity: DeclarationRef, name: str) -> ValueSet:
    """Return the instance method of this name that a class defines or inherits within the project."""
    members = resolver.classes.member(TypeOrInstance(entity), name, TypeOrInstance(entity))
    return tuple(member for member in members if type(member) is FunctionValue and not member.entity.is_library)


def method_named(resolver: Resolver, entity: DeclarationRef, name: str) -> DeclarationRef | None:
    methods = methods_named(resolver, entity, name)
    return next((method.entity for method in methods if isinstance(method, FunctionValue)), None)


def literal(entity: DeclarationRef | None, key: str) -> str | None:
    return (entity.declaration.literals or {}).get(key) if entity else None


def stub_instance(resolver: Resolver, path: str, *type_arguments: ValueSet) -> ValueSet:
    stubbed = resolver.modules.with_stubs(RUBY, (ExternalValue(path),))
    return tuple(replace(instance, type_arguments=type_arguments) for instance in instances(stubbed))

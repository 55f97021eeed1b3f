"""Entity Framework: the types of queries and model builders, and the strings that name an entity's members."""

from functools import partial

from synapses_graph.frameworks.csharp import _names
from synapses_graph.frameworks.csharp._names import project_class, strings, use_members
from synapses_graph.languages.csharp.written_names import TYPE_IN_STRING, Subject
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _then_include(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    """The lambda is given the navigation that was included last, or its item if it is a collection."""
    if name != "ThenInclude" or not receiver.is_builtin("IIncludableQueryable") or len(receiver.type_arguments) != 2:
        return ()
    entity, navigation = receiver.type_arguments
    file = receiver.entity.file
    ordinal = next(n for n, declaration in enumerate(file.outline.declarations) if declaration.name == "Included")
    included = TypeOrInstance(file.entity(ordinal), (entity, _names.element_or_self(resolver, navigation)))
    return resolver.classes.member(included, name, included)


def _of_receiver(use: NameUse, *stub_types: str) -> TypeOrInstance | None:
    return _names.first_type_argument(use, use.subject(Subject.RECEIVER), *stub_types)


def _include(use: NameUse) -> None:
    if names := strings(use, "0"):
        use_members(use, _of_receiver(use, "IEnumerable"), names)


def _property(use: NameUse) -> None:
    """`EF.Property<int>(order, "Total")` has the entity as its first argument."""
    if names := strings(use, "1"):
        use_members(use, project_class(_names.argument(use, 0)), names)
    elif names := strings(use, "0"):
        use_members(use, _of_receiver(use, "EntityTypeBuilder", "EntityEntry", "PropertyBuilder"), names)


def _members(use: NameUse) -> None:
    if names := strings(use) + _names.anonymous_members(use):
        use_members(use, _of_receiver(use, "EntityTypeBuilder", "PropertyBuilder"), names)


def _seed_data(use: NameUse) -> None:
    if names := _names.anonymous_members(use):
        use_members(use, _of_receiver(use, "EntityTypeBuilder"), names)


def _navigation(use: NameUse) -> None:
    """A snapshot names the other entity first, and then the navigation."""
    if names := [name for name in strings(use, "0", "1") if "." not in name]:
        use_members(use, _of_receiver(use, "EntityTypeBuilder", "Relation"), names)


def _key(use: NameUse, side: int) -> None:
    if names := [name for name in strings(use) if "." not in name]:
        sides = _names.type_arguments(use.resolver, use.subject(Subject.RECEIVER), "ForeignKey")
        written = project_class(use.subject(Subject.TYPE_ARGUMENT))
        holder = project_class(sides[side]) if len(sides) > side else _of_receiver(use, "EntityTypeBuilder")
        use_members(use, written or (None if len(names) < len(strings(use)) else holder), names)


def _named_entity(use: NameUse) -> None:
    if any("." in name for name in strings(use, "0")) and (entity := project_class(use.subject(Subject.TYPE_ARGUMENT))):
        use.use(entity.entity)


def _listed_names(use: NameUse) -> list[str]:
    return [name.strip() for names in strings(use) for name in names.split(",")]


def _other_end(use: NameUse) -> TypeOrInstance | None:
    return project_class(_names.element_or_self(use.resolver, use.subject(Subject.RECEIVER)))


def _foreign_key(use: NameUse) -> None:
    """On a collection, it names a member of the items."""
    is_collection = _names.type_arguments(use.resolver, use.subject(Subject.RECEIVER), "IEnumerable")
    use_members(use, _other_end(use) if is_collection else _names.class_of_attribute(use), _listed_names(use))


def _index(use: NameUse) -> None:
    """In Entity Framework 6, `[Index]` is on a property, and its string is the index's own name."""
    use_members(use, project_class(tuple(v for v in use.referents(Subject.RECEIVER) if v.type_level)), strings(use))


FRAMEWORK = Framework(
    name="Entity Framework",
    generate_member=_then_include,
    stub=_names.stub(
        "entity_framework",
        "{DbSet,IDbSet}=DbSet",
        "{DbContext,IdentityDbContext,ApiAuthorizationDbContext,AbpDbContext}=DbContext",
        "{EntityTypeBuilder,OwnedNavigationBuilder,ComplexPropertyBuilder}=EntityTypeBuilder",
        "{EntityEntry,IIncludableQueryable}",
        "{Specification,SingleResultSpecification}=Specification",
        "{IRepositoryBase,IReadRepositoryBase,RepositoryBase}=IRepositoryBase",
        "**.{Set,Find,FindAsync,Entries,Entity}",
        "**.{SqlQuery,SqlQueryRaw}=SqlQuery",
        "*.{Include,ToListAsync,ToArrayAsync,ToHashSetAsync,ToDictionaryAsync}",
        "*.{AsNoTracking,AsNoTrackingWithIdentityResolution,AsTracking,AsSplitQuery,AsSingleQuery,TagWith}=Same",
        "*.{IgnoreQueryFilters,IgnoreAutoIncludes,FromSql,FromSqlRaw,FromSqlInterpolated,WhereIf,Search}=Same",
        "*.{First,Single,Last}{,OrDefault}Async=One",
        "*.{Any,All,Count,LongCount,Sum,Average,ForEach}Async=Test",
        "*.{Max,Min}Async=Extreme",
        "*.ExecuteUpdate{,Async}=ExecuteUpdate",
    ),
    name_readers={
        "call Include": _include,
        "call {Property,Reference,Collection,Navigation,Ignore,HasField,HasDiscriminator}": _property,
        "call {HasKey,HasAlternateKey,HasIndex,IncludeProperties}": _members,
        "call HasData": _seed_data,
        "call {HasOne,HasMany,WithOne,WithMany,OwnsOne,OwnsMany}": _navigation,
        "call HasForeignKey": partial(_key, side=0),
        "call HasPrincipalKey": partial(_key, side=1),
        f"{TYPE_IN_STRING} {{Entity,HasOne,HasMany,OwnsOne,OwnsMany,HasBaseType,HasForeignKey}}": _named_entity,
        "attribute ForeignKey": _foreign_key,
        "attribute InverseProperty": lambda use: use_members(use, _other_end(use), strings(use)),
        "attribute {Index,PrimaryKey}": _index,
    },
)

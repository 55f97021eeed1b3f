"""Write the resolver's values into rows, and read them back in the join."""

from msgspec import Struct

from synapses_graph.languages import language_of
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, standard_library_stub
from synapses_graph.resolve.values import ExternalValue, Namespace, TypeOrInstance, TypeVariable, ValueSet, entity_value

_MAX_DEPTH = 3


class TypeRef(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A class, an instance of one, or a module. One from outside the project has no path."""

    path: str
    ordinal: int = 0
    type_level: int = 0
    is_inferred: bool = False
    arguments: "tuple[tuple[TypeRef, ...], ...]" = ()
    is_library: bool = False
    export: str = ""  # A dependency's stub is found by this, which is one of the access paths that it exports.


def type_refs(values: ValueSet, depth: int = 0) -> tuple[TypeRef, ...]:
    refs: list[TypeRef] = []
    for value in (value for value in values if not value.ambiguous and depth < _MAX_DEPTH):
        if isinstance(value, TypeOrInstance):
            entity, arguments = value.entity, tuple([type_refs(a, depth + 1) for a in value.type_arguments])
            place, export = (entity.file.path, entity.ordinal), next(iter(entity.file.access_paths.values()), "")
            refs.append(TypeRef(*place, value.type_level, value.inferred, arguments, entity.is_library, export))
        elif isinstance(value, TypeVariable):
            refs += type_refs(value.bound, depth + 1)
        elif isinstance(value, Namespace):
            refs += [TypeRef(path, value.module.ordinal, 1) for path in value.module.paths[:1]]
        elif isinstance(value, ExternalValue) and value.name and not value.has_project_type_arguments:
            refs.append(TypeRef(""))
    return tuple(refs)


def values_of(resolver: Resolver, refs: tuple[TypeRef, ...]) -> ValueSet:
    values: ValueSet = ()
    for ref in refs:
        if not ref.path:
            values += (ExternalValue(""),)
        elif (entity := _entity_of(resolver, ref)) is not None:
            arguments = tuple([values_of(resolver, argument) for argument in ref.arguments])
            instance = TypeOrInstance(entity, arguments, type_level=ref.type_level, inferred=ref.is_inferred)
            values += (instance if ref.ordinal else entity_value(entity),)
    return values


def _entity_of(resolver: Resolver, ref: TypeRef) -> DeclarationRef | None:
    language = language_of(ref.path) if ref.is_library else None
    file = standard_library_stub(language) if language else resolver.loader.load_file(ref.path)
    if language and ref.export:
        file = resolver.dependency_types(language.family).stubbed_names[ref.export][0]()
    if file is None or not -len(file.outline.hidden_declarations) <= ref.ordinal < len(file.outline.declarations):
        return None
    return file.entity(ref.ordinal)

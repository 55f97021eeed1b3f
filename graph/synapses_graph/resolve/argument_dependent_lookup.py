"""C++'s argument-dependent lookup, by which `draw(point)` also finds a `draw` in the namespace of `point`'s type."""

from collections.abc import Iterator, Sequence

from synapses_graph.languages.facts import package_key
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.packages import declarations_under_key
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, ValueSet, function_values, merge_same_name


def add_argument_dependent_overloads(
    resolver: Resolver, from_file: LoadedFile, name: str, in_scope: ValueSet, arguments: Sequence[ValueSet]
) -> ValueSet:
    """Add the functions of the arguments' namespaces, unless ordinary lookup found a method, variable or type."""
    known = {function.entity for function in function_values(in_scope)}
    is_free = all(entity.declaration.kind is SymbolKind.FUNCTION for entity in known)
    if not is_free or not all(isinstance(value, ExternalValue) or function_values([value]) for value in in_scope):
        return in_scope
    types = dict.fromkeys(entity for argument in arguments for entity in _argument_types(resolver, argument))
    namespaces = sorted({namespace for entity in types for namespace in _enclosing_namespaces(entity)})
    members = (value for namespace in namespaces for value in resolver.packages.member(from_file, namespace, name))
    added = [function for function in function_values(members) if function.entity not in known]
    if not added:
        return in_scope
    in_project = [function for function in function_values(in_scope) if not function.entity.is_library]
    # If no project function is in scope, the call may just as well mean an external one, such as `std::swap`.
    return merge_same_name([*in_project, *added], may_be_external=not in_project)


def _argument_types(resolver: Resolver, values: ValueSet) -> Iterator[DeclarationRef]:
    for value in values:
        if isinstance(value, TypeOrInstance):
            if not value.entity.is_library:
                yield value.entity
                yield from (ancestor.entity for ancestor in resolver.classes.ancestry(value.entity).ancestors)
            for argument in value.type_arguments:
                yield from _argument_types(resolver, argument)


def _enclosing_namespaces(entity: DeclarationRef) -> list[str]:
    """A nested type is in the namespace of the type around it."""
    suffix = package_key("", entity.declaration.name)
    keys = [key for key in entity.file.outline.published if key.endswith(suffix)]
    namespaces = [key.removesuffix(suffix) for key in keys if entity in declarations_under_key(entity.file, key)]
    return namespaces or (_enclosing_namespaces(entity.parent) if entity.declaration.parent > 0 else [])

"""C++'s argument-dependent lookup: `draw(point)` also means a `draw` in the namespace of the point's type."""

from collections.abc import Iterator, Sequence

from synapses_graph.languages.facts import area_key
from synapses_graph.model import Kind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.packages import published_by
from synapses_graph.resolve.values import Foreign, Function, Object, Overloads, Values, functions_in, gathered
from synapses_graph.resolve.workspace import Entity, Unit


def with_associated_functions(
    resolver: Resolver, viewer: Unit, name: str, found: Values, arguments: Sequence[Values]
) -> Values:
    """Add to what the scopes have `found`. A method, variable or type of that name ends the search."""
    known = {function.entity for function in functions_in(found)}
    is_free = all(entity.declaration.kind is Kind.FUNCTION for entity in known)
    if not is_free or not all(isinstance(value, Foreign | Function | Overloads) for value in found):
        return found
    types = dict.fromkeys(entity for argument in arguments for entity in _associated_types(resolver, argument))
    namespaces = sorted({namespace for entity in types for namespace in _namespaces_of(entity)})
    functions = functions_in(value for each in namespaces for value in resolver.areas.member(viewer, each, name))
    added = [function for function in functions if function.entity not in known]
    if not added:
        return found
    ours = [function for function in functions_in(found) if not function.entity.is_library]
    # Without any of the project's in scope, the call may as well mean an outside function, such as `std::swap`.
    return gathered([*ours, *added], is_open=not ours)


def _associated_types(resolver: Resolver, values: Values) -> Iterator[Entity]:
    """Yield the types, their bases and their type arguments."""
    for value in values:
        if isinstance(value, Object):
            if not value.entity.is_library:
                yield value.entity
                yield from (ancestor.entity for ancestor in resolver.classes.lineage(value.entity).ancestors)
            for argument in value.arguments:
                yield from _associated_types(resolver, argument)


def _namespaces_of(entity: Entity) -> list[str]:
    """A nested type is in the namespace of the type around it."""
    ending = area_key("", entity.declaration.name)
    keys = [key for key in entity.unit.outline.published if key.endswith(ending)]
    found = [key.removesuffix(ending) for key in keys if entity in published_by(entity.unit, key)]
    return found or (_namespaces_of(entity.parent) if entity.declaration.parent > 0 else [])

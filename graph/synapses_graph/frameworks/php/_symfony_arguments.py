"""The fields by which Symfony finds the entities that an action is given."""

import re
from collections.abc import Iterable, Iterator

from synapses_graph.frameworks.php._laravel_terms import entries
from synapses_graph.frameworks.php._symfony import declared_parameter, members_named
from synapses_graph.resolve.values import TypeOrInstance
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import EdgeRow
from synapses_graph.wiring.values import Value

_MAP_ENTITY = "Symfony.Bridge.Doctrine.Attribute.MapEntity"
_MAPPED_PARAMETER = re.compile(r"\{(\w+):(\w+)(?:\.(\w+))?")


def _field_of(action: Definition, argument: str, name: Value) -> Iterator[EdgeRow]:
    entity = declared_parameter(action, argument)
    if isinstance(entity, Definition) and isinstance(name, str):
        fields = members_named(action.evaluator.resolver, (TypeOrInstance(entity.entity),), f"${name}")
        yield from (EdgeRow(key, word=name) for field in fields if (key := field.entity.symbol_key))


def fields_in_paths(action: Definition, paths: Iterable[str]) -> Iterator[EdgeRow]:
    """`{slug:post}` and `{name:post.slug}` both find the argument `$post` by its field `slug`."""
    for name, argument, field in (found for path in paths for found in _MAPPED_PARAMETER.findall(path)):
        yield from _field_of(action, f"${argument}", field or name)


def fields_in_mappings(action: Definition) -> Iterator[EdgeRow]:
    for argument, annotation in action.parameter_values():
        if (call := action.evaluator.call_at(annotation)).path == _MAP_ENTITY:
            for _, field in entries(call.argument("mapping")):
                yield from _field_of(action, argument, field)

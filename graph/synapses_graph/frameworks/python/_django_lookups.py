"""Follow a path such as `owner__email__iexact` from a Django model to the fields that it names."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _django_relations as relations
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, ValueSet
from synapses_graph.wiring.written_names import NameUse

QUERY = "django.db.models.BaseQuery"  # The stub has this class for whatever can be queried further.
_SEPARATOR = re.compile(r"(?<=[^_])__|\.")
_ORDER_AND_SEARCH_PREFIXES = "-+^=@$"


def queried_models(resolver: Resolver, values: ValueSet) -> list[TypeOrInstance]:
    """Return the models of the managers and querysets among the values."""
    models = []
    for query in classes.instances(values):
        for argument in classes.type_arguments(resolver, query, QUERY):
            models += [replace(m, inferred=m.inferred or query.inferred) for m in classes.instances(argument)]
    return models


def use_lookup(use: NameUse, model: TypeOrInstance, path: str, *, takes_properties: bool = False) -> None:
    for field in fields_on_path(use.resolver, model.entity, path, takes_properties=takes_properties):
        use.use(field, classes.confidence_of(model))


def fields_on_path(
    resolver: Resolver, model: DeclarationRef | None, path: str, *, takes_properties: bool = False
) -> Iterator[DeclarationRef]:
    """Yield the field of each step. With `takes_properties`, a step may be any attribute, as in a serializer."""
    find = classes.member_named if takes_properties else classes.field_named
    for name in _SEPARATOR.split(path.lstrip(_ORDER_AND_SEARCH_PREFIXES)):
        if model is None:
            return
        if field := find(resolver, model, name) or relations.key_field(resolver, model, name):
            relation = relations.relation_of(resolver, field)
        else:  # `prefetch_related` and serializers name a reverse relation as an attribute does.
            relation = relations.reverse_relation(resolver, model, name, in_query=True)
            relation = relation or relations.reverse_relation(resolver, model, name, in_query=False)
            field = relation.field if relation else _field_of_display_method(resolver, model, name)
        if field is not None:
            yield field
        model = relation.target if relation else None


def _field_of_display_method(resolver: Resolver, model: DeclarationRef, name: str) -> DeclarationRef | None:
    is_display = name.startswith("get_") and name.endswith("_display")
    return classes.field_named(resolver, model, name[4:-8]) if is_display else None

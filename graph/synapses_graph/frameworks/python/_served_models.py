"""Find the model of a class that serves one: a form, a serializer, a filter set, an admin, a view or a factory."""

from msgspec.structs import replace

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.frameworks.python import _django_relations as relations
from synapses_graph.frameworks.python._django_lookups import queried_models
from synapses_graph.languages.python.initializers import REGISTERED_FOR
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import FunctionValue, TypeOrInstance, ValueSet


def served_model(resolver: Resolver, entity: DeclarationRef) -> TypeOrInstance | None:
    return resolver.memo.cached((entity, "served model"), lambda: _find_model(resolver, entity), None)


def _find_model(resolver: Resolver, entity: DeclarationRef) -> TypeOrInstance | None:
    if (meta := classes.member_named(resolver, entity, "Meta")) and not classes.is_variable(meta):
        if label := classes.literal(classes.member_named(resolver, meta, "model")):
            labelled = relations.find_model(resolver, label, entity.file.path)
            return TypeOrInstance(labelled) if labelled else None
        return _class_among(classes.value_of(resolver, meta, "model"))
    if model := _class_among(classes.argument(resolver, entity, REGISTERED_FOR)):
        return model
    if not classes.inherits_from(resolver, entity, "django", "rest_framework"):
        return None
    queried = queried_models(resolver, classes.value_of(resolver, entity, "queryset"))
    if model := _class_among(classes.value_of(resolver, entity, "model")) or next(iter(queried), None):
        return replace(model, inferred=False)
    for helper in ("serializer_class", "form_class"):
        if (other := _class_among(classes.value_of(resolver, entity, helper))) and (
            model := served_model(resolver, other.entity)
        ):
            return replace(model, inferred=True)
    method = classes.member_named(resolver, entity, "get_queryset")
    queried = queried_models(resolver, resolver.members.result_of(FunctionValue(method))) if method else []
    return replace(queried[0], inferred=True) if len({model.entity for model in queried}) == 1 else None


def _class_among(values: ValueSet) -> TypeOrInstance | None:
    found = [value for value in values if type(value) is TypeOrInstance and value.type_level]
    return TypeOrInstance(found[0].entity) if len(found) == 1 else None

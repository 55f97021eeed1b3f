"""The names that Django derives from a model."""

from synapses_graph.frameworks.python._django_relations import model_label
from synapses_graph.frameworks.python._settings import setting
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Object, Value


def model_names(model: Value) -> tuple[str, str]:
    """Return a model's application label and its name in lower case. What is unknown is a hole."""
    if isinstance(model, Definition) and model.is_class:
        return model_label(model.evaluator.resolver, model.entity) or hole("app_label"), model.name.lower()
    if isinstance(model, Object) and model.path == "django.contrib.auth.get_user_model()":
        chosen = setting(model.call.evaluator, "AUTH_USER_MODEL") if model.call else None
        app, _, name = (chosen if isinstance(chosen, str) else "auth.User").rpartition(".")
        return app, name.lower()
    if isinstance(model, Object) and ".models." in model.path and not model.is_unknown:
        return model.path.partition(".models.")[0].rpartition(".")[2], model.path.rpartition(".")[2].lower()
    return hole("app_label"), hole("model_name")

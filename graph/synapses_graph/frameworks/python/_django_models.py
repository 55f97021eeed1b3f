"""The names that Django derives from a model."""

from synapses_graph.frameworks.python._settings import setting
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Object, Value


def model_names(model: Value) -> tuple[str, str]:
    """Return a model's application label and its name in lower case. What is unknown is a hole."""
    if isinstance(model, Definition) and model.is_class:
        return _app_label(model), model.name.lower()
    if isinstance(model, Object) and model.path == "django.contrib.auth.get_user_model()":
        chosen = setting(model.call.evaluator, "AUTH_USER_MODEL") if model.call else None
        app, _, name = (chosen if isinstance(chosen, str) else "auth.User").rpartition(".")
        return app, name.lower()
    if isinstance(model, Object) and ".models." in model.path and not model.is_unknown:
        return model.path.partition(".models.")[0].rpartition(".")[2], model.path.rpartition(".")[2].lower()
    return hole("app_label"), hole("model_name")


def _app_label(model: Definition) -> str:
    evaluator, loader = model.evaluator, model.evaluator.resolver.loader
    if isinstance(label := evaluator.members.of(model.member("Meta"), "app_label"), str):
        return label
    names = model.path.removesuffix(".py").split("/")
    folders = names[: names.index("models")] if "models" in names else names[:-1]
    if apps := loader.load_file("/".join((*folders, "apps.py"))):
        for config in evaluator.definition_of(apps.entity(0)).own_members(SymbolKind.CLASS):
            if isinstance(label := config.member("label"), str):
                return label
    return folders[-1] if folders else hole("app_label")

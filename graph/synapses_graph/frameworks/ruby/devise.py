"""Devise: the record that is signed in, and the methods of controllers and models that it calls."""

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile

_HOOKS = frozenset({
    "after_sign_in_path_for", "after_sign_out_path_for", "after_sign_up_path_for", "after_update_path_for",
    "after_inactive_sign_up_path_for", "after_confirmation_path_for", "after_resetting_password_path_for",
    "after_omniauth_failure_path_for", "active_for_authentication?", "inactive_message", "password_required?",
    "email_required?", "send_devise_notification", "after_database_authentication", "after_confirmation",
})  # fmt: skip
_FOLDERS = ("app/controllers/", "app/views/", "app/helpers/")


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    path = receiver.entity.file.path
    if name.startswith("current_") and any(folder in path for folder in _FOLDERS):
        model = classes.named(resolver, name.removeprefix("current_"), path)
        if model and any(classes.literal(ancestor, "devise") for ancestor in classes.ancestors(resolver, model)):
            return classes.returning((TypeOrInstance(model),))
    return ()


def _read_hooks(source: SourceFile) -> None:
    for method in source.definitions(SymbolKind.METHOD) if "app/" in source.path else ():
        if method.name in _HOOKS:
            source.emit(method, EntryPointRow("Devise"))


FRAMEWORK = Framework(name="Devise", generate_member=_generate_member, read_file=_read_hooks)

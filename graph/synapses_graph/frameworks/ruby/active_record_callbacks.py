"""Saving or destroying a record runs its model's validations and callbacks."""

from collections.abc import Iterator

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._records import is_model, models_in
from synapses_graph.languages.ruby.conventions import CALLBACK, Place
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_NAMESPACE = "Active Record callback"
_SAVING = ("validation", "save", "commit")
# The first word that a method's name has gives its events. `save` may create a record or update it.
_EVENTS_BY_WORD = {
    "valid": ("validation",),
    "destroy": ("destroy", "commit"),
    "create": (*_SAVING, "create"),
    "update": (*_SAVING, "update"),
    "save": (*_SAVING, "create", "update"),
}


def _callbacks(resolver: Resolver, model: DeclarationRef, word: str) -> Iterator[DeclarationRef]:
    for ancestor in classes.ancestors(resolver, model):
        for key, events in (ancestor.declaration.literals or {}).items():
            is_run = key.startswith(CALLBACK) and any(event in _EVENTS_BY_WORD[word] for event in events.split())
            if is_run and (method := classes.method_named(resolver, model, key.rpartition(" ")[2])):
                yield method


def _provide_callbacks(source: SourceFile) -> None:
    resolver = source.evaluator.resolver
    for model in classes.declared_in(source.evaluator.file):
        for word in _EVENTS_BY_WORD if is_model(resolver, model) else ():
            keys = filter(None, (method.symbol_key for method in _callbacks(resolver, model, word)))
            source.emit(source.module, *(ProvidesRow(_NAMESPACE, f"{model.id} {word}", key) for key in keys))


def _read_save(use: NameUse) -> None:
    """The join makes these edges, because removing a callback breaks no code that saves."""
    word = next(word for word in _EVENTS_BY_WORD if word in use.text)
    for record in models_in(use.resolver, use.subject()):
        if any(_callbacks(use.resolver, record.entity, word)):
            use.emit(UsesRow(_NAMESPACE, f"{record.entity.id} {word}", confidence=Confidence.LIKELY, reaches_all=True))


FRAMEWORK = Framework(
    name="Active Record's callbacks", read_file=_provide_callbacks, name_readers={Place.SAVE: _read_save}
)

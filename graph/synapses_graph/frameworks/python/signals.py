"""Django's, Celery's and blinker's signals, and SQLAlchemy's events: a sender leads to each receiver."""

import re

from synapses_graph.frameworks.python._django_relations import find_model, user_model
from synapses_graph.languages.python.framework_names import ANY_LISTENED_MODEL, Handed, listened_model_key
from synapses_graph.languages.python.initializers import USER_MODEL
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve import values as resolved
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.uses import channel_key
from synapses_graph.wiring.values import Object, Value
from synapses_graph.wiring.written_names import NameUse

_SIGNALS = "python signal"
_SOME_SENDER = "*"  # A receiver that asks for one sender is also listed under this, for a sender that is not known.
_is_signal_path = re.compile(r".*\b(?:\w*Signal|signal)\(\)|[\w.]+\.signals\.\w+|flask(?:_\w+)?\.\w+_\w+").fullmatch
_CALLER_BY_PACKAGE = {"django": "a Django signal", "celery": "a Celery signal"}
_CHANGE_BY_EVENT = {
    **dict.fromkeys(("pre_save", "post_save", "before_insert", "after_insert"), "save"),
    **dict.fromkeys(("pre_delete", "post_delete", "before_delete", "after_delete"), "delete"),
}


def _signal_key(signal: Value) -> str:
    """A dependency's signal is known by its package and its name, however it is imported."""
    made = signal.external if isinstance(signal, Definition) else signal
    if not isinstance(made, Object) or not _is_signal_path(made.path):
        return ""
    if made.path == "blinker.signal()" and made.call is not None:
        return made.call.known_text("0|name")
    if made.path.endswith("Namespace().signal()") and made.call and (name := made.call.known_text("0|name")):
        return f"{channel_key(made.call.receiver)}.{name}"  # A namespace has one signal of each name.
    is_own = made.path.endswith("()")
    return channel_key(made) if is_own else f"{made.path.partition('.')[0]}.{made.path.rpartition('.')[2]}"


def _class_id(call: Call, sender: Value) -> str:
    """Django also takes a model's label, as in `shop.Order`."""
    if isinstance(sender, Object) and sender.path.endswith("get_user_model()"):
        sender = USER_MODEL
    if isinstance(sender, str):
        return model.id if (model := find_model(call.evaluator.resolver, sender, call.frame.file.path)) else sender
    return sender.id if isinstance(sender, Definition) and sender.is_class else ""


def _listen(call: Call, signal: Value, function: Value, sender: Value) -> None:
    receiver, _ = handler_of(function)
    if receiver is None or receiver.key is None or receiver.is_anonymous:
        return
    key, chosen = _signal_key(signal), _class_id(call, sender)
    package = signal.path.partition(".")[0] if isinstance(signal, Object) else ""
    call.emit(EntryPointRow(_CALLER_BY_PACKAGE.get(package, "a signal"), receiver.key))
    keys = [f"{key} {chosen}", f"{key} {_SOME_SENDER}"] if chosen else [key]
    if chosen and key.startswith("django.") and (change := _CHANGE_BY_EVENT.get(key.partition(".")[2])):
        keys.append(f"{change} {chosen}")
    call.emit(*(ProvidesRow(_SIGNALS, name, receiver.key) for name in keys if key))


def _receiver(call: Call) -> Value:
    for signal in call.items("0|signal") if call.rows is not None else ():
        _listen(call, signal, call.argument("@|decorated"), call.argument("sender"))
    return call.result()


def _connect(call: Call) -> Value:
    sender = call.argument("0|sender" if call.name == "connect_via" else "1|sender")
    _listen(call, call.receiver, call.argument("@|0|receiver"), sender)
    return call.result()


def _send(call: Call) -> Value:
    if call.rows is not None:
        key, sender = _signal_key(call.receiver), _class_id(call, call.argument("0|sender")) or _SOME_SENDER
        confidence = Confidence.POSSIBLE if sender == _SOME_SENDER else Confidence.LIKELY
        call.emit(_reach(key), _reach(f"{key} {sender}", confidence))
    return call.result()


def _reach(key: str, confidence: Confidence = Confidence.LIKELY) -> UsesRow:
    return UsesRow(_SIGNALS, key, EdgeKind.CALLS, confidence=confidence, reaches_all=True)


def _is_on_signal(call: Call) -> bool:
    return bool(_signal_key(call.receiver))


def _listen_to_event(call: Call) -> Value:
    listener, _ = handler_of(call.argument("@|2|fn|decorated")) if call.rows is not None else (None, ())
    if listener is not None and listener.key is not None and not listener.is_anonymous:
        call.emit(EntryPointRow("a SQLAlchemy event", listener.key))
        change, model = (
            _CHANGE_BY_EVENT.get(call.known_text("1|identifier")),
            _class_id(call, call.argument("0|target")),
        )
        call.emit(*([ProvidesRow(_SIGNALS, f"{change} {model}", listener.key)] if change and model else []))
    return call.result()


def _save(use: NameUse) -> None:
    """The ORM sends a model's signals when a record is saved or deleted. Most models have no receiver, and no row."""
    lookup, change = use.resolver.loader.lookup, "delete" if "delete" in use.text else "save"
    for value in use.subject() if lookup(ANY_LISTENED_MODEL) else ():
        for model in _models(use, value):
            is_user = lookup(listened_model_key(USER_MODEL)) and model.entity is user_model(use.resolver)
            if is_user or lookup(listened_model_key(model.entity.declaration.name)):
                use.emit(_reach(f"{change} {model.entity.id}"))


def _models(use: NameUse, value: resolved.Value) -> list[resolved.TypeOrInstance]:
    """Return a record itself, or the model of a manager or a query."""
    values = value.bound if isinstance(value, resolved.TypeVariable) else (value,)
    typed = [v for v in values if isinstance(v, resolved.TypeOrInstance)]
    if use.text.endswith(("save", "add")):
        return typed
    return [
        m for v in typed for m in (v, *resolved.union(v.type_arguments[:1])) if isinstance(m, resolved.TypeOrInstance)
    ]


FRAMEWORK = Framework(
    name="Signals and events",
    rules=[
        Custom("django.dispatch.{,dispatcher.}receiver", _receiver),
        Custom("*.{connect,connect_via}", _connect, when=_is_on_signal),
        Custom("*.{send,send_robust,asend,asend_robust,send_async}", _send, when=_is_on_signal),
        Custom("{sqlalchemy.event,*.event}.{listens_for,listen}", _listen_to_event),
    ],
    name_readers={Handed.SAVE: _save},
)

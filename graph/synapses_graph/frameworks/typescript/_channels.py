"""What the senders and the receivers of events, jobs and messages have in common."""

from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.uses import channel_key
from synapses_graph.wiring.values import Object, Record, Value


def key_of(value: Value) -> str:
    """A name may also be a pattern such as `{ cmd: "sum" }`, or come from a function such as `Event.getName()`."""
    if isinstance(value, Record):
        parts = sorted((name, channel_key(field.value())) for name, field in value.entries())
        return repr(parts) if parts and all(key for _, key in parts) else ""
    if isinstance(value, Object) and value.call is not None and isinstance(value.call.callee, Definition):
        return "" if value.call.positional else value.call.callee.id
    if isinstance(value, Object) and value.identity.endswith(")"):  # It is a wrapper's parameter.
        return ""
    return channel_key(value)


def receive(call: Call, namespace: str, keys: list[str], receiver: Value, caller: str) -> None:
    function, _ = handler_of(receiver)
    if function is not None and function.is_function and function.key is not None:
        call.emit(*(ProvidesRow(namespace, key, function.key) for key in keys if key))
        if not function.is_anonymous and function.path == call.evaluator.file.path:
            call.emit(EntryPointRow(caller, function.key))


def send(call: Call, namespace: str, *keys: str) -> None:
    for key in filter(None, keys):
        call.emit(UsesRow(namespace, key, EdgeKind.CALLS, confidence=Confidence.LIKELY, reaches_all=True))

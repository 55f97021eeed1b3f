"""The kinds of rule for code that a framework calls. A field that names an argument is a selector (`calls.py`)."""

from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.calls import Call, handler_of, router_identity
from synapses_graph.wiring.concepts import Concept
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Object, Value


class EntryPoint(Concept, frozen=True, kw_only=True):
    """The framework calls a function, which is therefore in use even if nothing else calls it."""

    caller: str  # It completes "It is called by ...".
    function: str = "@"

    def apply(self, call: Call) -> Value:
        function, _ = handler_of(call.argument(self.function))
        if function is not None and function.key is not None and not function.is_anonymous:
            call.emit(EntryPointRow(self.caller, function.key))
        return self._result(call)


class Listen(Concept, frozen=True, kw_only=True):
    """The call makes a function a receiver of a signal, an event, a topic or a queue, or of each in a list."""

    namespace: str
    channel: str = "0"
    function: str = "@"
    caller: str  # It completes "It is called by ...".

    def apply(self, call: Call) -> Value:
        function, _ = handler_of(call.argument(self.function)) if call.rows is not None else (None, ())
        if function is not None and function.key is not None:
            keys = filter(None, map(channel_key, call.items(self.channel)))
            call.emit(*(ProvidesRow(self.namespace, key, function.key) for key in keys))
            call.emit(*([] if function.is_anonymous else [EntryPointRow(self.caller, function.key)]))
        return self._result(call)


class Send(Concept, frozen=True, kw_only=True):
    """The call reaches every receiver of a channel."""

    namespace: str
    channel: str = "0"

    def apply(self, call: Call) -> Value:
        if call.rows is not None and (key := channel_key(call.argument(self.channel))):
            confidence = max(self._confidence, Confidence.LIKELY)  # A receiver may be filtered or never connected.
            call.emit(UsesRow(self.namespace, key, EdgeKind.CALLS, confidence=confidence, reaches_all=True))
        return self._result(call)


def channel_key(value: Value) -> str:
    """Return what senders and receivers have in common: a name, a message's class, or an object such as a signal."""
    if isinstance(value, str):
        return "" if has_hole(value) else value
    if isinstance(value, Definition):
        return router_identity(value) if value.external else value.id
    if isinstance(value, Object):
        return value.identity or ("" if value.is_unknown else value.path)
    return ""

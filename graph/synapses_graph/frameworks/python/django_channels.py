"""Django Channels' routers of WebSocket consumers, and the messages that reach a consumer's methods."""

from synapses_graph.frameworks.python._django_urls import entries_of, mount_rows
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Request
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import ProvidesRow, RouterRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import ListValue, Object, Value

_MESSAGES = "channels message"


def _url_router(call: Call) -> Value:
    router = call.new_router("", RouterRow("", is_application=True))
    if call.rows is not None:
        call.emit(*mount_rows(call.router(router), entries_of(call.evaluator, call.argument("0|routes")), Path()))
    return ListValue((router,))  # An entry of another router includes a list.


def _send_message(call: Call) -> Value:
    """A message's type names the method that gets it, with underscores for its dots."""
    if kind := call.known_text("1.type|message.type"):
        method = kind.replace(".", "_")
        call.emit(UsesRow(_MESSAGES, method, confidence=Confidence.LIKELY, reaches_all=True, word=kind))
    return call.result()


def _sends_through_layer(call: Call) -> bool:
    made = call.callee.call if isinstance(call.callee, Object) else None
    return made is not None and bool(made.positional) and made.positional[0].label().endswith("send")


def _provide_handlers(file: SourceFile) -> None:
    for consumer in file.definitions(SymbolKind.CLASS):
        is_named = "Consumer" in consumer.name or "consumer" in consumer.path
        if is_named and any(base.startswith("channels") for base in consumer.external_bases()):
            handlers = [method for name, method in consumer.methods().items() if not name.startswith("_")]
            file.emit(consumer, *(ProvidesRow(_MESSAGES, handler.name, handler.key) for handler in handlers))


FRAMEWORK = Framework(
    name="Django Channels",
    rules=[
        Custom("channels.routing.URLRouter", _url_router),
        Request("channels.testing.WebsocketCommunicator", url="1|path", method="WS"),
        Custom("{*.group_send,*.channel_layer.send,channels.layers.get_channel_layer().send}", _send_message),
        Custom("asgiref.sync.async_to_sync()", _send_message, when=_sends_through_layer, is_pure=True),
    ],
    callees=r"async_to_sync\(.*send\)$",
    read_file=_provide_handlers,
)

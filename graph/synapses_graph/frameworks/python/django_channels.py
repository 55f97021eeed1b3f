"""Django Channels' routers of WebSocket consumers."""

from synapses_graph.frameworks.python._django_urls import entries_of, mount_rows
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Request
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import RouterRow
from synapses_graph.wiring.values import ListValue, Value


def _url_router(call: Call) -> Value:
    router = call.new_router("", RouterRow("", is_application=True))
    if call.rows is not None:
        call.emit(*mount_rows(call.router(router), entries_of(call.evaluator, call.argument("0|routes")), Path()))
    return ListValue((router,))  # An entry of another router includes a list.


FRAMEWORK = Framework(
    name="Django Channels",
    rules=[
        Custom("channels.routing.URLRouter", _url_router),
        Request("channels.testing.WebsocketCommunicator", url="1|path", method="WS"),
    ],
)

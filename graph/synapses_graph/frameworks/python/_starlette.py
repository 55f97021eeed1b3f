"""The patterns and class-based endpoints that Starlette and FastAPI share."""

from synapses_graph.frameworks.python._views import handled_by, hooks, verb_methods
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import ANY_PATH, UUID, PathSyntax
from synapses_graph.wiring.rows import RouteRow

WEBSOCKET = "WS"
SYNTAX = PathSyntax(
    parameter=r"\{\w+(?::(?P<type>\w+))?\}",
    types={"int": r"\d+", "float": r"\d+(?:\.\d+)?", "path": ANY_PATH, "uuid": UUID},
    joining="append",
    takes_first_match=True,
)


def endpoint_routes(call: Call, route: RouteRow, endpoint: Definition) -> list[RouteRow]:
    callbacks = list(hooks([endpoint], "dispatch|__call__|on_(?:connect|receive|disconnect)"))
    handlers = verb_methods(endpoint) or {WEBSOCKET if WEBSOCKET in route.methods else "": endpoint}
    return [handled_by(call, route, verb, handler, callbacks) for verb, handler in handlers.items()]

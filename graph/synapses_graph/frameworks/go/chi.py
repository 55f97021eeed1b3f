"""chi."""

from synapses_graph.frameworks.go._handlers import CHI, target_of
from synapses_graph.frameworks.go._rules import Handle, NewRouter, add_route
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Configure, Custom, Router
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import MountRow, RouteRow
from synapses_graph.wiring.values import Value

_PACKAGE = "github.com/{go-chi,pressly}/chi{,/v4,/v5}"


def _mount(call: Call) -> Value:
    """Only another chi router matches the rest of the path. Any other handler sees the whole URL."""
    target = target_of(call.argument("1"))
    if target.router is None or target.router.path != CHI:
        path = call.syntax.parse(call.text("0").removesuffix("/") + "/*")
        return add_route(call, call.receiver, RouteRow("", "", path), target)
    call.emit(MountRow(call.router(call.receiver), call.router(target.router), call.pattern("0"), steps=target.steps))
    return None


FRAMEWORK = Framework(
    name="chi",
    syntax=PathSyntax(
        parameter=r"\{[\w-]+(?::(?P<type>(?:[^{}]|\{[^{}]*\})+))?\}|(?P<rest>\*)", has_regex_types=True, joining="slash"
    ),
    router_pattern="NewRouter|NewMux|Router|Mux",
    aliases={f"{_PACKAGE}.{{Router,Mux}}()": CHI},
    rules=[
        NewRouter(f"{_PACKAGE}.{{NewRouter,NewMux}}", returns=CHI),
        Router(f"{CHI}.Route", parent="this", prefix="0", routes="1", returns=CHI),
        Router(f"{CHI}.Group", parent="this", routes="0", returns=CHI),
        Router(f"{CHI}.With", parent="this", middleware=":", returns=CHI),
        Custom(f"{CHI}.Mount", _mount),
        Configure(f"{CHI}.Use", middleware=":"),
        Handle(f"{CHI}.{{Get,Post,Put,Patch,Delete,Head,Options,Trace,Handle,HandleFunc}}"),
        Handle(f"{CHI}.Connect", method="CONNECT"),
        Handle(f"{CHI}.{{Method,MethodFunc}}", methods="0", path="1", handler="2"),
    ],
)

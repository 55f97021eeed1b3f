"""Echo. A route's handler comes first, and its middleware after it."""

from synapses_graph.frameworks.go._handlers import ECHO
from synapses_graph.frameworks.go._rules import Handle, NewRouter
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Configure, Custom, NamedUrl, Request, Router
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.values import Object

_PACKAGE = "github.com/labstack/echo{,/v4,/v5}"
_ROUTE = "echo.Route()"
_METHODS = "GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS,TRACE,Any"


def _names_route(call: Call) -> bool:
    """This is the assignment in `e.GET("/", home).Name = "home"`."""
    field = call.argument("0")
    return isinstance(field, Object) and field.path == f"{_ROUTE}.Name"


FRAMEWORK = Framework(
    name="Echo",
    syntax=PathSyntax(parameter=r"(?<!\\):[^/]+|(?P<rest>\*)", joining="append"),
    router_pattern=r"echo\.(?:New|Echo|Group)",
    aliases={f"{_PACKAGE}.{{Echo,Group}}()": ECHO, f"{_PACKAGE}.Context().Echo()": ECHO},
    rules=[
        NewRouter(f"{_PACKAGE}.New", returns=ECHO),
        Router(f"{ECHO}.Group", parent="this", prefix="0", middleware="1:", returns=ECHO),
        Custom(f"{ECHO}.Host", lambda call: call.receiver, is_pure=True),
        Configure(f"{ECHO}.{{Use,Pre}}", middleware=":"),
        Handle(f"{ECHO}.{{{_METHODS}}}", middleware="2:", returns=_ROUTE),
        Handle(f"{ECHO}.CONNECT", method="CONNECT", middleware="2:", returns=_ROUTE),
        Handle(f"{ECHO}.{{Add,Match}}", methods="0", path="1", handler="2", middleware="3:", returns=_ROUTE),
        Handle(f"{ECHO}.{{Static,StaticFS}}", method="GET", suffix="/*", handler="", returns=_ROUTE),
        Handle(f"{ECHO}.{{File,FileFS}}", method="GET", handler="", returns=_ROUTE),
        Configure("*._store", when=_names_route, router="2", name="1"),
        Custom(f"{_PACKAGE}.{{WrapHandler,HandlerFunc}}", lambda call: call.argument("0"), is_pure=True),
        NamedUrl(f"{ECHO}.Reverse"),
        Request(f"{_PACKAGE}.Context().Redirect", url="1", is_link=True),
    ],
)

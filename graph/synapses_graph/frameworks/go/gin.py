"""Gin. The last function of a route is its handler, and those before it are middleware."""

from synapses_graph.frameworks.go._handlers import GIN
from synapses_graph.frameworks.go._rules import Handle, NewRouter
from synapses_graph.wiring.concepts import Configure, Custom, Request, Router
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax

_PACKAGE = "github.com/gin-gonic/gin"

FRAMEWORK = Framework(
    name="Gin",
    syntax=PathSyntax(parameter=r"(?<!\\):[\w-]+|(?P<rest>\*\w+)", joining="slash"),
    router_pattern=r"gin\.(?:New|Default|Engine|RouterGroup|IRouter|IRoutes)",
    aliases={f"{_PACKAGE}.{{Engine,RouterGroup,IRouter,IRoutes}}()": GIN},
    member_readers={GIN: lambda _evaluator, member, name: member.receiver if name == "RouterGroup" else None},
    rules=[
        NewRouter(f"{_PACKAGE}.{{New,Default}}", returns=GIN),
        Router(f"{GIN}.Group", parent="this", prefix="0", middleware="1:", returns=GIN),
        Configure(f"{GIN}.Use", middleware=":", is_ordered=True),
        Handle(
            f"{GIN}.{{GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS,Any}}", handler="-1", middleware="1:-1", returns="this"
        ),
        Handle(f"{GIN}.{{Handle,Match}}", methods="0", path="1", handler="-1", middleware="2:-1", returns="this"),
        Handle(f"{GIN}.{{Static,StaticFS}}", method="GET", suffix="/*filepath", handler="", returns="this"),
        Handle(f"{GIN}.{{StaticFile,StaticFileFS}}", method="GET", handler="", returns="this"),
        Custom(f"{_PACKAGE}.{{WrapH,WrapF,HandlerFunc}}", lambda call: call.argument("0"), is_pure=True),
        Custom(f"{GIN}.Handler", lambda call: call.receiver, is_pure=True),
        Request(f"{_PACKAGE}.Context().Redirect", url="1", is_link=True),
    ],
)

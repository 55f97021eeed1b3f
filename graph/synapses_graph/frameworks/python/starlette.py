"""Starlette, and the parts of it that FastAPI inherits."""

from msgspec.structs import replace

from synapses_graph.frameworks.python._contexts import RenderWith
from synapses_graph.frameworks.python._paths import VERBS, same_class
from synapses_graph.frameworks.python._starlette import SYNTAX, WEBSOCKET, endpoint_routes
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Configure, Custom, Mount, NamedUrl, Request, Route, Router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Value

_ROUTER = "{starlette.applications.Starlette,starlette.routing.Router,fastapi.FastAPI,fastapi.APIRouter}()"
_CLIENT = "starlette.testclient.TestClient()"
_TEMPLATES = "starlette.templating.Jinja2Templates()"
_ROUTE = Route(
    "",
    path="0|path",
    handler="1|endpoint|route|@",
    methods="methods",
    method="GET",
    name="name",
    is_named_after_handler=True,
    middleware="middleware",
    views=endpoint_routes,
)


def _middleware(call: Call) -> Value:
    return call.argument("0")


def _starts_with_name(call: Call) -> bool:
    """Before Starlette 0.29, the template's name came first and there was no request."""
    return isinstance(call.argument("0"), str)


def _adds_own_class(call: Call) -> bool:
    return isinstance(call.argument("0"), Definition)


FRAMEWORK = Framework(
    name="Starlette",
    syntax=SYNTAX,
    rules=[
        Router("starlette.applications.Starlette", routes="routes|1", middleware="middleware", is_application=True),
        Router("starlette.routing.Router", routes="routes|0", middleware="middleware"),
        replace(_ROUTE, call="starlette.routing.Route", router=""),
        replace(_ROUTE, call="starlette.routing.WebSocketRoute", router="", method=WEBSOCKET),
        replace(_ROUTE, call=f"{_ROUTER}.add_route"),
        replace(_ROUTE, call=f"{_ROUTER}.route", handler="@", methods="methods|1"),
        replace(_ROUTE, call=f"{_ROUTER}.{{add_websocket_route,websocket_route}}", method=WEBSOCKET),
        Mount(
            "starlette.routing.Mount",
            router="",
            prefix="0|path",
            child="routes|app|1",
            name="name",
            name_separator=":",
            middleware="middleware",
        ),
        Mount("starlette.routing.Host", router="", child="app|1", name="name", name_separator=":"),
        Mount(f"{_ROUTER}.mount", prefix="0|path", child="1|app", name="name|2", name_separator=":"),
        Custom("{starlette,fastapi}.middleware.Middleware", _middleware, is_pure=True),
        Configure(f"{_ROUTER}.add_middleware", middleware="0"),
        Configure("*.add_middleware", middleware="0", when=_adds_own_class),
        Configure(f"{_ROUTER}.middleware", middleware="@"),
        NamedUrl("{starlette.requests.Request(),fastapi.Request(),*.request}.url_for"),
        NamedUrl(f"{{{_ROUTER},*}}.url_path_for"),
        Request("{starlette,fastapi}.responses.RedirectResponse", url="0|url", is_link=True),
        RenderWith(
            f"{{{_TEMPLATES},*.templates}}.{{TemplateResponse,get_template}}",
            context="1|context",
            when=_starts_with_name,
        ),
        RenderWith(f"{{{_TEMPLATES},*.templates}}.TemplateResponse", template="name|1", context="2|context"),
        Request(f"{_CLIENT}.{VERBS}", url="0|url"),
        Request(f"{_CLIENT}.{{request,stream}}", url="1|url", methods="0|method"),
        Request(f"{{{_CLIENT},*}}.websocket_connect", url="0|url", method=WEBSOCKET),
    ],
    aliases={
        **same_class("fastapi.testclient.TestClient", "starlette.testclient.TestClient"),
        **same_class("fastapi.templating.Jinja2Templates", "starlette.templating.Jinja2Templates"),
        "fastapi.routing.Mount": "starlette.routing.Mount",
    },
)

"""axum, with the routers of aide and utoipa that wrap it.

`route`, `nest` and `merge` return the router that they were called on. `layer` returns a new router with the old one
mounted in it, so that the layer covers only the routes that were added before it.
"""

from msgspec.structs import replace

from synapses_graph.frameworks.rust import _method_routers
from synapses_graph.frameworks.rust._builders import keep_building, last_argument, layer_steps, mounted
from synapses_graph.frameworks.rust._method_routers import METHOD_ROUTER, Endpoint, MethodRouter, endpoint, endpoints_of
from synapses_graph.wiring.calls import Call, router_identity
from synapses_graph.wiring.concepts import Custom, Request
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import ANY_PATH, Path, PathSyntax, parameter
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow
from synapses_graph.wiring.values import ListValue, Object, Value, is_unknown

_ROUTER = "axum.Router()"
_OTHER_NAMES = "{axum.routing.Router,aide.axum.ApiRouter,utoipa_axum.router.OpenApiRouter}"
# Up to version 0.7 the parameters were `:id` and `*rest`. A wildcard does not match an empty path.
_SYNTAX = PathSyntax(
    parameter=r"(?:(?<=/)(?=[:*])|(?<!\{)(?P<brace>\{))(?:(?P<type>\*)|:?)\w+(?(brace)\})",
    types={"*": ".+"},
    joining="slash",
)
_ANY_REST = parameter("{*rest}", ANY_PATH)


def _path(call: Call, selector: str = "0") -> Path:
    """Under a prefix, the path `/` adds nothing, but any other keeps its trailing slash."""
    return Path() if call.text(selector) == "/" else call.pattern(selector)


def _new(call: Call) -> Value:
    return call.new_router(_ROUTER, RouterRow(""))


def _add_routes(call: Call, path: Path, endpoints: tuple[Endpoint, ...]) -> None:
    router, identity = call.router(call.receiver), call.identity(path)
    for added in endpoints:
        row = RouteRow(router, identity, path, added.methods, "", added.handler, added.steps)
        call.emit(replace(row, is_fallback=call.name.startswith("fallback")))


def _same_router(call: Call) -> Value:
    router = call.receiver
    return replace(router, path=_ROUTER) if isinstance(router, Object) and router.path != _ROUTER else router


def _route(call: Call) -> Value:
    if call.rows is not None:
        _add_routes(call, _path(call), endpoints_of(call.argument("1")))
    return _same_router(call)


def _serve_under(call: Call, prefix: Path, service: Value) -> None:
    if isinstance(service, Object) and service.path == _ROUTER:
        call.emit(MountRow(call.router(call.receiver), mounted(call, service), prefix))
    else:
        endpoints = service.endpoints if isinstance(service, MethodRouter) else (endpoint(call, service),)
        _add_routes(call, Path(Path(_ANY_REST).after(prefix.pattern)), endpoints)


def _service(call: Call) -> Value:
    """A fallback or a nested service answers every path that is left."""
    if call.rows is not None:
        _serve_under(call, _path(call) if call.name.startswith("nest") else Path(), call.argument("-1"))
    return call.receiver


def _route_service(call: Call) -> Value:
    if call.rows is not None:
        service = call.argument("1")
        is_routed = isinstance(service, MethodRouter)
        _add_routes(call, _path(call), endpoints_of(service) if is_routed else (endpoint(call, service),))
    return call.receiver


def _nest(call: Call) -> Value:
    if call.rows is not None:
        child, prefix = call.argument("-1"), _path(call) if call.name == "nest" else Path()
        is_external = isinstance(child, Object) and not child.is_unknown and child.path != _ROUTER
        if not is_external:
            call.emit(MountRow(call.router(call.receiver), mounted(call, child), prefix))
    return call.receiver


def _layer(call: Call) -> Value:
    outer = call.result(_ROUTER)
    outer.identity = call.identity(router_identity(call.receiver))
    outer.rows = (RouterRow(outer.identity),)
    if call.rows is not None:
        call.emit(MountRow(outer.identity, call.router(call.receiver), steps=layer_steps(call, call.argument("0"))))
    return outer


def _serve(call: Call) -> Value:
    router = call.argument("-1|this")
    if call.rows is not None and isinstance(router, Object) and router.rows:
        call.emit(RouterRow(call.router(router), is_application=True))
    return router


def _documented_routes(call: Call) -> Value:
    """Read utoipa's `.routes(routes!(a, b))`, whose handlers have `#[utoipa::path(get, path = "/x")]`."""
    for handler in call.items("0") if call.rows is not None else ():
        attributes = handler.decorators() if isinstance(handler, Definition) else []
        for attribute in (attribute for attribute in attributes if attribute.path == "utoipa.path"):
            path = _SYNTAX.parse(attribute.text("context_path") + attribute.text("path"))
            routed = endpoint(call, handler, attribute.methods("method|0"))
            _add_routes(call, Path() if path.pattern == "/" else path, (routed,))
    return call.receiver


def _has_method_router(call: Call) -> bool:
    return isinstance(call.argument("1"), MethodRouter) and is_unknown(call.receiver)


FRAMEWORK = Framework(
    name="axum",
    syntax=_SYNTAX,
    rules=[
        *_method_routers.RULES,
        Custom("axum.Router.{new,default,with_openapi}", _new, is_pure=True),
        Custom("axum.{Router,routing.MethodRouter}", Call.result, is_pure=True, is_router=True),
        Custom(f"{_ROUTER}.{{route,route_with_tsr,api_route,api_route_with}}", _route),
        Custom("*.route", _route, when=_has_method_router),
        Custom(f"{_ROUTER}.route_service{{,_with_tsr}}", _route_service),
        Custom(f"{_ROUTER}.{{nest_service,nest_api_service,fallback,fallback_service}}", _service),
        Custom(f"{_ROUTER}.{{nest,merge}}", _nest),
        Custom(f"{_ROUTER}.{{layer,route_layer}}", _layer),
        Custom(f"{_ROUTER}.routes", _documented_routes),
        Custom(f"{_ROUTER}.split_for_parts", lambda call: ListValue((call.receiver,)), is_pure=True),
        Custom(f"{{axum.serve,{_ROUTER}.into_make_service{{,_with_connect_info}}}}", _serve),
        Custom("axum.middleware.{from_fn,map_request,map_response}{,_with_state}", last_argument, is_pure=True),
        Request("axum.response.Redirect.{to,temporary,permanent}", is_link=True),
    ],
    aliases={
        _OTHER_NAMES: "axum.Router",
        f"{_OTHER_NAMES}()": _ROUTER,
        "{routing,axum.routing.method_routing,aide.axum.routing}": "axum.routing",
        "axum.routing.method_routing.MethodRouter()": METHOD_ROUTER,
    },
    member_readers={f"{{{_ROUTER},{METHOD_ROUTER}}}": keep_building},
)

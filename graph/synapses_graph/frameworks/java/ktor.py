"""Ktor's routing, its templates, and the requests of its client and its tests."""

from synapses_graph.frameworks.java._kotlin_dsl import add_route, is_in_router, nested_router, path_of
from synapses_graph.languages.terms import IMPLICIT_RECEIVER, TYPE_ARGUMENT
from synapses_graph.wiring.calls import Call, step_of_call
from synapses_graph.wiring.concepts import Custom, Render, Request, starts_with_url
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import RouterRow
from synapses_graph.wiring.values import Object, Value

_SERVER = "io.ktor.{server.,}"  # Ktor 1 had no `server` in its packages.
_VERBS = "get,post,put,patch,delete,head,options"
_RESOURCE_MARKS = ("Resource", "Location")
_SYNTAX = PathSyntax(parameter=r"(?P<rest>\{\w*\.\.\.\})|\*|\{\w+(?P<optional>\?)?\}", joining="slash")


def _routing(call: Call) -> Value:
    return nested_router(call, RouterRow("", is_application=True))


def _route(call: Call) -> Value:
    row = RouterRow("", _SYNTAX.parse(path_of(call)), methods=call.methods("method|1"))
    return nested_router(call, row, call.argument(IMPLICIT_RECEIVER))


def _method(call: Call) -> Value:
    return nested_router(call, RouterRow("", methods=call.methods("0")), call.argument(IMPLICIT_RECEIVER))


def _guard(call: Call) -> Value:
    return nested_router(call, RouterRow(""), call.argument(IMPLICIT_RECEIVER), (step_of_call(call),))


def _handler(call: Call) -> Value:
    method = {"handle": "", "webSocket": "GET", "sse": "GET"}.get(call.name, call.name.upper())
    return add_route(call, _SYNTAX.parse(path_of(call)), method)


def _resource_handler(call: Call) -> Value:
    path = "/" + "/".join(filter(None, _resource_paths(call.argument(TYPE_ARGUMENT))))
    return add_route(call, _SYNTAX.parse(path), call.name.upper())


def _has_resource(call: Call) -> bool:
    """In `post<Order>("/orders")`, the type is only that of the body."""
    return is_in_router(call) and bool(_resource_paths(call.argument(TYPE_ARGUMENT)))


def _resource_paths(resource: Value) -> list[str]:
    """A resource that is nested in another continues its path."""
    if not isinstance(resource, Definition) or not resource.is_class:
        return []
    own = [mark.text("value|path").strip("/") for mark in resource.decorators() if mark.name in _RESOURCE_MARKS]
    return _resource_paths(resource.evaluator.definition_of(resource.entity.parent)) + own if own else []


def _is_sent_by_client(call: Call) -> bool:
    """A client has no declared type in most tests. Spring's `mockMvc.get("/path")` has the same form."""
    label = call.receiver.label.lower() if isinstance(call.receiver, Object) else ""
    is_kotlin = call.frame.file.language.name == "kotlin"
    return is_kotlin and label.endswith(("client", "mvc")) and starts_with_url(call)


FRAMEWORK = Framework(
    name="Ktor",
    syntax=_SYNTAX,
    router_pattern="Route|Routing",
    rules=[
        Custom(f"{{{_SERVER}routing,*}}.routing", _routing, is_router=True),
        Custom(f"{_SERVER}routing.{{route,accept,contentType,param,header,host}}", _route, is_router=True),
        Custom(f"{_SERVER}routing.method", _method, is_router=True),
        Custom(f"{_SERVER}{{auth.authenticate,plugins.ratelimit.rateLimit}}", _guard, is_router=True),
        Custom(f"{_SERVER}{{routing,resources,locations}}.{{{_VERBS}}}", _resource_handler, when=_has_resource),
        Custom(f"{_SERVER}{{routing,resources,locations}}.{{{_VERBS}}}", _handler, when=is_in_router),
        Custom(f"{_SERVER}{{websocket.webSocket,sse.sse}}", _handler, when=is_in_router),
        Custom("**.handle", _handler, when=is_in_router),
        Request(f"*.{{{_VERBS},webSocket}}", when=_is_sent_by_client),
        Request(f"{_SERVER}testing.handleRequest", url="uri|1", methods="method|0"),
        Request("*.respondRedirect", method="GET", is_link=True, when=starts_with_url),
        Render(f"{_SERVER}{{freemarker.FreeMarker,mustache.Mustache,pebble.Pebble,velocity.Velocity,jte.Jte}}Content"),
        Render(f"{_SERVER}thymeleaf.ThymeleafContent", suffixes=(".html", "")),
        Render("*.respondTemplate", suffixes=("", ".html")),
    ],
)

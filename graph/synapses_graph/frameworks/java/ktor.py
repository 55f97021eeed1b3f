"""Ktor's routing, its templates, and the requests of its client and its tests."""

from synapses_graph.frameworks.java._kotlin_dsl import (
    add_route,
    has_handler,
    is_in_router,
    is_passed_in,
    nested_router,
    path_of,
)
from synapses_graph.languages.terms import IMPLICIT_RECEIVER, TYPE_ARGUMENT
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, step_of_call
from synapses_graph.wiring.concepts import Custom, Render, Request, starts_with_url
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path, PathSyntax
from synapses_graph.wiring.rows import RequestRow, RouterRow
from synapses_graph.wiring.values import Object, Value

_SERVER = "io.ktor.{server.,}"  # Ktor 1 had no `server` in its packages.
_VERBS = "get,post,put,patch,delete,head,options"
_SELECTORS = "route,accept,contentType,param,optionalParam,header,host,port,localPort"
_RESOURCE_MARKS = ("Resource", "Location")
_SYNTAX = PathSyntax(parameter=r"(?P<rest>\{\w*\.\.\.\})|\*|\{\w+(?P<optional>\?)?\}", joining="slash")


def _routing(call: Call) -> Value:
    return nested_router(call, RouterRow("", is_application=True))


def _route(call: Call) -> Value:
    row = RouterRow("", _SYNTAX.parse(path_of(call)), methods=call.methods("method|1"))
    return nested_router(call, row)


def _method(call: Call) -> Value:
    return nested_router(call, RouterRow("", methods=call.methods("0")))


def _guard(call: Call) -> Value:
    return nested_router(call, RouterRow(""), (step_of_call(call),))


def _handler(call: Call) -> Value:
    method = {"webSocket": "GET", "sse": "GET"}.get(call.name, call.name.upper())
    return add_route(call, _SYNTAX.parse(path_of(call)), method)


def _resource_path(call: Call) -> Path:
    return _SYNTAX.parse("/" + "/".join(filter(None, _resource_paths(call.argument(TYPE_ARGUMENT)))))


def _resource_handler(call: Call) -> Value:
    return add_route(call, _resource_path(call), call.name.upper())


def _resource(call: Call) -> Value:
    return nested_router(call, RouterRow("", _resource_path(call)))


def _installs_routing(call: Call) -> bool:
    return bool(call.positional) and call.positional[0].label().endswith(("Routing", "RoutingRoot"))


def _has_router_block(call: Call) -> bool:
    block = call.argument("-1") if is_in_router(call) else None
    found = block.function() if isinstance(block, Definition) and block.is_function else None
    return [p.name for p in found[2].parameters] == [IMPLICIT_RECEIVER] if found else is_passed_in(block)


def _is_own_handle(call: Call) -> bool:
    return has_handler(call) and len(call.positional) == 1 and not isinstance(call.callee, Definition)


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
    file = call.frame.file
    is_kotlin = file.language.name == "kotlin"
    url = call.argument("0")  # The client of a test takes `orders/7` for `/orders/7`.
    is_relative = label == "client" and file.language.is_test(file.path) and isinstance(url, str) and url[:1].isalpha()
    return is_kotlin and label.endswith(("client", "mvc")) and (is_relative or starts_with_url(call))


def _request(call: Call) -> Value:
    url, method = call.text("0"), "GET" if call.name == "webSocket" else call.name.upper()
    call.emit(RequestRow(url if starts_with_url(call) else f"/{url}", method, confidence=Confidence.LIKELY))
    return call.result()


FRAMEWORK = Framework(
    name="Ktor",
    syntax=_SYNTAX,
    router_pattern="Route|Routing|RoutingRoot",
    rules=[
        Custom(f"{{{_SERVER}routing,*}}.routing", _routing, is_router=True),
        Custom(f"{_SERVER}application.install", _routing, when=_installs_routing),
        Custom(f"{_SERVER}routing.{{{_SELECTORS}}}", _route, is_router=True),
        Custom(f"{_SERVER}{{resources.resource,locations.location}}", _resource, when=_has_resource, is_router=True),
        Custom("**.{apply,run,with}", lambda call: nested_router(call, RouterRow("")), when=_has_router_block),
        Custom(f"{_SERVER}routing.method", _method, is_router=True),
        Custom(f"{_SERVER}{{auth.authenticate,plugins.ratelimit.rateLimit}}", _guard, is_router=True),
        Custom(f"{_SERVER}{{routing,resources,locations}}.{{{_VERBS}}}", _resource_handler, when=_has_resource),
        Custom(f"{_SERVER}{{routing,resources,locations}}.{{{_VERBS}}}", _handler, when=has_handler),
        Custom(f"{_SERVER}{{websocket.webSocket,sse.sse}}", _handler, when=has_handler),
        Custom("**.handle", lambda call: add_route(call, Path(), ""), when=_is_own_handle),
        Custom(f"*.{{{_VERBS},webSocket}}", _request, when=_is_sent_by_client),
        Request(f"{_SERVER}testing.handleRequest", url="uri|1", methods="method|0"),
        Request("*.respondRedirect", method="GET", is_link=True, when=starts_with_url),
        Render(f"{_SERVER}{{freemarker.FreeMarker,mustache.Mustache,pebble.Pebble,velocity.Velocity,jte.Jte}}Content"),
        Render(f"{_SERVER}thymeleaf.ThymeleafContent", suffixes=(".html", "")),
        Render("*.respondTemplate", suffixes=("", ".html")),
    ],
)

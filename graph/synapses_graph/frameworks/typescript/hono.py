"""Hono, with the routes of `@hono/zod-openapi`."""

from msgspec.structs import replace

from synapses_graph.frameworks.typescript._routers import (
    VERBS,
    Endpoint,
    Use,
    has_handler,
    paths_of,
    returns_receiver,
    starts_with_path,
)
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Request, Router, mounted_router
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.values import ListValue, Object, Value

_APP = "hono.Hono()"
_SAME_CLASSES = "{hono/tiny.Hono,hono/quick.Hono,@hono/zod-openapi.OpenAPIHono,@hono/hono.Hono,jsr:@hono/hono.Hono}"
_SYNTAX = PathSyntax(
    parameter=r":\w+(?:\{(?P<type>(?:[^{}]|\{[^{}]*\})+)\})?(?P<optional>\?)?|\{\w+\}|(?P<rest>\*$)|\*",
    has_regex_types=True,
    takes_first_match=True,
)


def _with_last_path(call: Call) -> Value:
    """In `app.get("/posts", list).post(create)`, the second route has the path of the first."""
    app = call.receiver
    return replace(app, options=app.options | {"pattern": call.argument("0")}) if isinstance(app, Object) else app


def _lacks_path(call: Call) -> bool:
    return not has_handler(call) or (call.argument("this.pattern") is not None and not starts_with_path(call))


def _base_path(call: Call) -> Value:
    """The result shares its table of routes with the receiver, so to mount either is to mount both."""
    app = call.new_router(_APP, RouterRow("", call.pattern("0")), call.receiver)
    app.options["root"] = call.argument("this.root|this")
    return app


def _mount(call: Call) -> Value:
    if call.rows is not None:
        child = mounted_router(call, call.argument("1.root|1"))
        call.emit(*(MountRow(call.router(call.receiver), child, prefix) for prefix in paths_of(call, "0")))
    return call.receiver


FRAMEWORK = Framework(
    name="Hono",
    syntax=_SYNTAX,
    aliases={_SAME_CLASSES: "hono.Hono", f"{_SAME_CLASSES}()": _APP},
    rules=[
        Router("{hono.Hono,hono/factory.createFactory().createApp}", is_application=True, returns=_APP),
        Endpoint(f"{_APP}.{VERBS}", path="this.pattern", handler="0:", when=_lacks_path),
        Endpoint(f"{_APP}.{VERBS}", result=_with_last_path),
        Endpoint(f"{_APP}.on", methods="0", path="1", handler="2:"),
        Endpoint(f"{_APP}.openapi", methods="0.method", path="0.path", handler="1", middleware="0.middleware"),
        Use(f"{_APP}.use"),
        Custom(f"{_APP}.basePath", _base_path, is_pure=True),
        Custom(f"{_APP}.route", _mount),
        Custom(f"{_APP}.{{onError,notFound,doc,doc31}}", returns_receiver, is_pure=True),
        Custom("@hono/zod-openapi.createRoute", lambda call: call.argument("0"), is_pure=True),
        Custom("hono/factory.createFactory().createHandlers", lambda c: ListValue(tuple(c.positional)), is_pure=True),
        Request(f"{_APP}.request", methods="1.method|0.method", method="GET", base_url=""),
    ],
)

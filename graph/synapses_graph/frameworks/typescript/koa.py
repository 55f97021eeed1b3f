"""Koa, with its router and `koa-mount`."""

from synapses_graph.frameworks.typescript._routers import (
    EXPRESS,
    PATH_TO_REGEXP,
    VERBS,
    Endpoint,
    Use,
    returns_receiver,
)
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, NamedUrl, Router
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.values import Value

_ROUTER = "@koa/router()"


def _starts_with_name(call: Call) -> bool:
    return len(call.positional) > 2 and isinstance(call.argument("1"), str)


def _set_prefix(call: Call) -> Value:
    call.emit(RouterRow(call.router(call.receiver), call.pattern("0")))
    return call.receiver


def _mount(call: Call) -> Value:
    """`mount(path, app)` is middleware that holds the application."""
    holder = call.new_router(_ROUTER, RouterRow("", call.pattern("-2")))
    if call.rows is not None:
        call.emit(MountRow(call.router(holder), call.router(call.argument("-1"))))
    return holder


FRAMEWORK = Framework(
    name="Koa",
    syntax=EXPRESS,
    aliases={"{koa-router,@koa/router.Router}": "@koa/router", "{koa-router,@koa/router.Router}()": _ROUTER},
    rules=[
        Router("koa", is_application=True),
        Router("@koa/router", prefix="0.prefix", needs_mount=True, syntax=PATH_TO_REGEXP),
        Endpoint(f"{_ROUTER}.{VERBS}", name="0", path="1", handler="2:", when=_starts_with_name),
        Endpoint(f"{_ROUTER}.{VERBS}"),
        Endpoint(f"{_ROUTER}.register", methods="1", handler="2", name="3.name"),
        Use(f"{{koa(),{_ROUTER}}}.use"),
        Custom(f"{_ROUTER}.prefix", _set_prefix),
        Custom(f"{_ROUTER}.{{routes,middleware,param}}", returns_receiver, is_pure=True),
        Custom("koa-mount", _mount),
        NamedUrl(f"{_ROUTER}.url"),
    ],
)

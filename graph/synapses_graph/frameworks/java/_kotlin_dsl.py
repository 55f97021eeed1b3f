"""Routing DSLs in Kotlin, in which a lambda's implicit receiver is the router that its calls add to."""

from synapses_graph.languages.terms import IMPLICIT_RECEIVER
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.values import Object, Value, as_text

_PATH_CALLS = ("route", "get", "post", "put", "patch", "delete", "head", "options", "webSocket", "sse")


def is_in_router(call: Call) -> bool:
    return call.keywords.lazy(IMPLICIT_RECEIVER) is not None


def path_of(call: Call) -> str:
    """The path is optional, so the first argument may be the lambda."""
    first = call.argument("path|pattern|0")
    has_path = call.name in _PATH_CALLS or call.name.isupper()
    return as_text(first) if has_path and isinstance(first, str | Object) else ""


def nested_router(call: Call, row: RouterRow, parent: Value = None, steps: tuple[Step, ...] = ()) -> Value:
    router, block = call.new_router("", row, parent, steps), call.argument("-1")
    if isinstance(block, Definition) and block.is_function:
        call.emit(MountRow(call.router(router), call.router(block)))
    return router


def add_route(call: Call, path: Path, method: str) -> Value:
    handler, steps = handler_of(call.argument("-1"))
    router, key = call.router(call.argument(IMPLICIT_RECEIVER)), handler.key if handler else None
    methods = (method,) if method else ()
    call.emit(RouteRow(router, call.identity(path, method), path, methods, handler=key, steps=steps))
    return call.result()

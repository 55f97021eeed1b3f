"""Routing DSLs in Kotlin, in which a lambda's implicit receiver is the router that its calls add to."""

from synapses_graph.languages.terms import IMPLICIT_RECEIVER, TermOp
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.definitions import Definition, is_parameter_identity
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.values import Object, Value, as_text

_PATH_CALLS = ("route", "get", "post", "put", "patch", "delete", "head", "options", "webSocket", "sse")


def is_in_router(call: Call) -> bool:
    return call.keywords.lazy(IMPLICIT_RECEIVER) is not None


def has_handler(call: Call) -> bool:
    """A builder inside a router has a `put` or a `get` too, as in `buildMap { put("key", 1) }`."""
    if not is_in_router(call) or not call.positional:
        return False
    last = call.argument("-1")
    is_after_path = len(call.positional) > 1 and isinstance(last, Object) and call.text("0").startswith("/")
    return is_after_path or (isinstance(last, Definition) and last.is_function)


def written_name(call: Call) -> str:
    return call.lazy.operands[0].term[1].removesuffix("()")


def _receiver(call: Call) -> Value:
    """If the call that takes a lambda is not understood, the lambda's routes have an unknown prefix."""
    receiver, keyword = call.argument(IMPLICIT_RECEIVER), call.keywords.lazy(IMPLICIT_RECEIVER)
    op, name, number, _ = keyword.term if keyword else (TermOp.UNKNOWN, "", 0, ())
    is_implicit = keyword is not None and op == TermOp.PARAMETER and name == IMPLICIT_RECEIVER
    if is_implicit and call.frame.terms.functions[number].is_anonymous:
        call.emit(RouterRow(call.router(receiver), needs_mount=True))
    return receiver


def path_of(call: Call) -> str:
    """The path is optional, so the first argument may be the lambda."""
    first = call.argument("path|pattern|0")
    has_path = call.name in _PATH_CALLS or call.name.isupper()
    return as_text(first) if has_path and isinstance(first, str | Object) else ""


def is_passed_in(block: Value) -> bool:
    """Return whether a lambda is a parameter, so that each caller of the function passes its own."""
    return isinstance(block, Object) and is_parameter_identity(block.identity)


def nested_router(call: Call, row: RouterRow, steps: tuple[Step, ...] = ()) -> Value:
    parent = None if row.is_application else _receiver(call)
    router, block = call.new_router("", row, parent, steps), call.argument("-1")
    if is_passed_in(block) or (isinstance(block, Definition) and block.is_function):
        call.emit(MountRow(call.router(router), call.router(block)))
    return router


def add_route(call: Call, path: Path, method: str) -> Value:
    handler, steps = handler_of(call.argument("-1"))
    router, key = call.router(_receiver(call)), handler.key if handler else None
    methods = (method,) if method else ()
    call.emit(RouteRow(router, call.identity(path, method), path, methods, handler=key, steps=steps))
    return call.result()

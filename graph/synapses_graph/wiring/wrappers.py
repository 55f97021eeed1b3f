"""Turn the wrappers that a project describes into rules."""

from functools import partial

from msgspec import json

from synapses_graph.wiring.calls import Call, handler_of, method_in_name
from synapses_graph.wiring.concepts import Custom, decorator_steps
from synapses_graph.wiring.models import ANY_CALLEE, Rule
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import RenderRow, RequestRow, RouteRow, RouterRow
from synapses_graph.wiring.values import Value, as_text
from synapses_graph.wiring.wrapper_settings import Wrapper

# A wrapper may pass its pattern to any framework.
_ANY_SYNTAX = PathSyntax(parameter=r"\{[^/]*\}|<[^/]*>|(?<![^/]):\w+|(?P<rest>\*\w*)", joining="slash")
_ROOT_ROUTER = "<wrappers>"


def wrapper_rules(encoded: str) -> list[Rule]:
    wrappers = json.decode(encoded, type=list[Wrapper]) if encoded else []
    return [Custom(_access_path(wrapper.call), partial(_apply, wrapper)) for wrapper in wrappers]


def _access_path(call: str) -> str:
    return f"{ANY_CALLEE}.{call}" if call.isidentifier() else call


def _apply(wrapper: Wrapper, call: Call) -> Value:
    methods = call.methods(wrapper.method_argument) or (wrapper.method or method_in_name(call.lazy.label()),)
    for item in call.items(wrapper.path) if call.rows is not None else ():
        text = wrapper.prefix + as_text(item) + wrapper.suffix
        if wrapper.kind == "render":
            call.emit(RenderRow((text,)))
        elif wrapper.kind == "request":
            call.emit(*(RequestRow(text, method) for method in methods))
        else:
            handler, steps = handler_of(call.argument(wrapper.handler))
            path, key = _ANY_SYNTAX.parse(text), handler.key if handler else None
            steps += decorator_steps(call, handler)
            route = RouteRow(_ROOT_ROUTER, call.identity(text), path, tuple(filter(None, methods)), "", key, steps)
            call.emit(RouterRow(_ROOT_ROUTER, is_application=True), route)
    return call.result()

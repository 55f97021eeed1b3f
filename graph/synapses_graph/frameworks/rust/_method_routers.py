"""axum's method routers, such as `get(list).post(create)`. They declare nothing until `route` gives them a path."""

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.frameworks.rust._builders import METHODS, handler_key, layer_steps
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Rule
from synapses_graph.wiring.rows import Step
from synapses_graph.wiring.values import Object, Value

METHOD_ROUTER = "axum.routing.MethodRouter()"
_ADDING = f"{{{METHODS[1:-1]},any,on}}{{,_service,_with}}"


class Endpoint(Struct, frozen=True):
    methods: tuple[str, ...] = ()
    handler: int | None = None
    steps: tuple[Step, ...] = ()


class MethodRouter(Object, kw_only=True):
    endpoints: tuple[Endpoint, ...] = ()


def endpoints_of(value: Value) -> tuple[Endpoint, ...]:
    """A method router that could not be followed has one endpoint, of which nothing is known."""
    return value.endpoints if isinstance(value, MethodRouter) else (Endpoint(),)


def endpoint(call: Call, handler: Value, methods: tuple[str, ...] = ()) -> Endpoint:
    """A handler may have layers of its own, or have been made into a service."""
    steps: tuple[Step, ...] = ()
    while isinstance(handler, Object) and (link := handler.call) is not None:
        if link.name not in ("layer", "with_state", "into_service"):
            break
        steps += layer_steps(call, link.argument("0")) if link.name == "layer" else ()
        handler = link.receiver
    key, wrappers = handler_key(call, handler)
    return Endpoint(methods, key, steps + wrappers)


def _filtered_methods(value: Value) -> tuple[str, ...]:
    """Read `MethodFilter::GET.or(MethodFilter::POST)`."""
    if not isinstance(value, Object):
        return ()
    if value.call is not None and value.call.name == "or":
        return _filtered_methods(value.call.receiver) + _filtered_methods(value.call.argument("0"))
    return (method,) if (method := method_in_name(value.path)) else ()


def _method_router(call: Call, *endpoints: Endpoint) -> Value:
    return MethodRouter(path=METHOD_ROUTER, label=call.lazy.label(), endpoints=endpoints)


def _earlier(call: Call) -> tuple[Endpoint, ...]:
    return call.receiver.endpoints if isinstance(call.receiver, MethodRouter) else ()


def _add(call: Call) -> Value:
    name = call.name.partition("_")[0]
    methods = _filtered_methods(call.argument("0")) if name == "on" else tuple(filter(None, [method_in_name(name)]))
    return _method_router(call, *_earlier(call), endpoint(call, call.argument("1" if name == "on" else "0"), methods))


def _layer(call: Call) -> Value:
    steps = layer_steps(call, call.argument("0"))
    return _method_router(call, *(replace(e, steps=steps + e.steps) for e in endpoints_of(call.receiver)))


def _merge(call: Call) -> Value:
    return _method_router(call, *endpoints_of(call.receiver), *endpoints_of(call.argument("0")))


def _has_arguments(call: Call) -> bool:
    return bool(call.positional)


RULES: list[Rule] = [
    # After `use axum::routing::*` only the bare name is known.
    Custom(f"{{axum.routing.,{METHOD_ROUTER}.,}}{_ADDING}", _add, when=_has_arguments, is_pure=True),
    Custom(f"{METHOD_ROUTER}.fallback{{,_service}}", _add, is_pure=True),
    Custom(f"{METHOD_ROUTER}.{{layer,route_layer}}", _layer, is_pure=True),
    Custom(f"{METHOD_ROUTER}.merge", _merge, is_pure=True),
    Custom("axum.routing.MethodRouter.{new,default}", _method_router, is_pure=True),
]

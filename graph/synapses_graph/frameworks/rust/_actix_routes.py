"""actix-web's routes, such as `web::get().to(index)`. They declare nothing until they are added to a router."""

from msgspec.structs import replace

from synapses_graph.frameworks.rust._builders import METHODS, handler_key, layer_steps
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Rule
from synapses_graph.wiring.patterns import ANY_PATH, Path, parameter
from synapses_graph.wiring.rows import RequestRow, Step
from synapses_graph.wiring.values import Object, Value

ROUTE = "actix_web.Route()"
ANY_REST = Path(parameter("{tail}*", ANY_PATH))


class Route(Object, kw_only=True):
    path: str = ROUTE
    methods: tuple[str, ...] = ()
    handler: int | None = None
    steps: tuple[Step, ...] = ()
    pattern: Path = Path()  # Only a ready-made service, such as a redirect, has a pattern of its own.

    def leading_to(self, call: Call) -> "Route":
        key, wrappers = handler_key(call, call.argument("0"))
        return replace(self, handler=key, steps=self.steps + wrappers)


def guarded_methods(guard: Value) -> tuple[str, ...]:
    """Return the methods that `guard::Get()` or `guard::Any(a).or(b)` lets through. Any other guard has none."""
    call = guard.call if isinstance(guard, Object) else None
    if call is None or not isinstance(call.callee, Object):
        return ()
    if call.name == "or":
        earlier, added = guarded_methods(call.receiver), guarded_methods(call.argument("0"))
        return earlier + added if earlier and added else ()
    if call.name == "Any":
        return guarded_methods(call.argument("0"))
    return call.methods("0") if call.name == "Method" else tuple(filter(None, [method_in_name(call.name)]))


def _so_far(call: Call) -> Route:
    return call.receiver if isinstance(call.receiver, Route) else Route()


def _new(call: Call) -> Value:
    return Route(methods=tuple(filter(None, [method_in_name(call.name)])))


def _guard(call: Call) -> Value:
    route, guard = _so_far(call), call.argument("0")
    if methods := guarded_methods(guard):
        return replace(route, methods=methods)
    return replace(route, steps=route.steps + layer_steps(call, guard))


def _wrap(call: Call) -> Value:
    return replace(_so_far(call), steps=layer_steps(call, call.argument("0")) + _so_far(call).steps)


def _files(call: Call) -> Value:
    return Route(methods=("GET",), pattern=Path(ANY_REST.after(call.pattern("0").pattern)))


def _redirect(call: Call) -> Value:
    call.emit(RequestRow(call.text("1"), is_link=True))
    return Route(pattern=call.pattern("0"))


def _has_no_arguments(call: Call) -> bool:
    return not call.positional


# After `use actix_web::web::*` only the bare name is known.
RULES: list[Rule] = [
    Custom(f"{{actix_web.web.,}}{{route,{METHODS[1:-1]}}}", _new, when=_has_no_arguments, is_pure=True),
    Custom("actix_web.Route.new", _new, is_pure=True),
    Custom(f"{{actix_web.web.,{ROUTE}.,}}to", lambda call: _so_far(call).leading_to(call), is_pure=True),
    Custom(f"{{actix_web.web.,{ROUTE}.,}}method", lambda c: replace(_so_far(c), methods=c.methods("0")), is_pure=True),
    Custom(f"{ROUTE}.guard", _guard, is_pure=True),
    Custom(f"{ROUTE}.wrap", _wrap, is_pure=True),
    Custom("actix_files.Files.new", _files, is_pure=True),
    Custom("actix_web.web.redirect", _redirect),
]

"""The kinds of rule that Go's routers share. Any of them can be the handler of any other."""

from synapses_graph.frameworks.go._handlers import SERVE_MUX, Target, target_of
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Route, Router
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Object, Value


class Handle(Route, frozen=True, kw_only=True):
    """The call gives a path to a handler. The path may start with a method, as in `GET /users`."""

    handler: str = "1"
    suffix: str = ""  # The framework adds this to the path.

    def apply(self, call: Call) -> Value:
        method, path = split_method(call.text(self.path))
        methods = call.methods(self.methods) or tuple(
            filter(None, [method or self.method or method_in_name(call.name)])
        )
        path = path.removesuffix("/") + self.suffix if self.suffix else path
        target = target_of(call.argument(self.handler))
        route = RouteRow("", "", call.syntax.parse(path), methods, steps=call.steps(self.middleware))
        if self.returns == "this":
            add_route(call, call.receiver, route, target)
            return call.receiver
        return add_route(call, call.receiver, route, target, self.returns)


class NewRouter(Router, frozen=True, kw_only=True):
    """The call makes a root router. A name such as `New` is too common to mark one, so `router_pattern` does that."""

    is_application: bool = True

    @property
    def makes_router(self) -> bool:
        return False

    @property
    def has_effects(self) -> bool:
        return False


def split_method(pattern: str) -> tuple[str, str]:
    method, _, path = pattern.partition(" ")
    if not path or "/" in method:
        return "", pattern
    return "" if has_hole(method) else method, path.strip()


def add_route(call: Call, router: Value, route: RouteRow, target: Target, returns: str = "") -> Object:
    """Emit a route, or a mount if its handler is a router. Return the route, for the calls that configure it."""
    key, result = target.function.key if target.function else None, call.result(returns)
    result.identity = call.identity(route.path, route.methods, route.name, target.function and target.function.id)
    steps = (*route.steps, *target.steps)
    if call.rows is None:
        return result
    if target.router is None:
        call.emit(RouteRow(call.router(router), result.identity, route.path, route.methods, route.name, key, steps))
    else:
        # The inner router sees the whole URL, so a group's prefix does not come before its patterns.
        parent = "" if _is_group(router) else call.router(router)
        call.emit(MountRow(parent, call.router(target.router), stripped_prefix(call, target), steps=steps))
    return result


def stripped_prefix(call: Call, target: Target) -> Path:
    return call.syntax.parse(target.stripped.removesuffix("/")) if target.stripped.strip("/") else Path()


def _is_group(router: Value) -> bool:
    if not isinstance(router, Object) or router.path == SERVE_MUX:
        return False
    return any(isinstance(row, RouterRow) and row.prefix.pattern for row in router.rows)

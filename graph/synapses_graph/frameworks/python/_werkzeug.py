"""The patterns and class-based views that Flask and its extensions share."""

from msgspec.structs import replace

from synapses_graph.frameworks.python._views import handled_by, hooks, listed, listed_steps, verb_methods
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import UUID, PathSyntax
from synapses_graph.wiring.rows import RouteRow

SYNTAX = PathSyntax(
    parameter=r"<(?:(?P<type>\w+)(?:\(.*?\))?:)?\w+>",
    types={"int": r"-?\d+", "float": r"-?\d+\.\d+", "path": ".+", "uuid": UUID},
    joining="slash",
)


def class_routes(call: Call, route: RouteRow, view: Definition) -> list[RouteRow]:
    """A `MethodView` or `Resource` has a method for each verb, and a plain `View` has `dispatch_request`."""
    steps = (
        *route.steps,
        *reversed(listed_steps(view, "decorators")),
        *reversed(listed_steps(view, "method_decorators")),
    )
    route, handlers = replace(route, steps=steps), verb_methods(view)
    allowed = call.methods("methods") or [name.upper() for name in listed(view, "methods") if isinstance(name, str)]
    if not handlers:
        handlers = dict.fromkeys(allowed or ["GET"], view.methods().get("dispatch_request", view))
    callbacks = list(hooks([view], "__init__|dispatch_request"))
    return [
        handled_by(call, route, v, handler, callbacks) for v, handler in handlers.items() if not allowed or v in allowed
    ]

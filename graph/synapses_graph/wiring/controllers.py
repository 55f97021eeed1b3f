"""Routes that are declared by annotating the methods of a controller, whose own annotation gives their prefix."""

from collections.abc import Callable, Iterator

from synapses_graph.wiring.calls import Call, method_in_name, step_of_call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Rule, expand
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import RouteRow, Step
from synapses_graph.wiring.values import Record, Value, as_text

# It is given the route's annotation, the controller and the route as the annotations alone describe it.
RouteAdjuster = Callable[[Call, Definition, RouteRow], list[RouteRow]]


class ControllerRoute(Rule, frozen=True, kw_only=True):
    """The annotation makes its method a route."""

    path: str = "0"
    methods: str = ""  # By default, the method is the one in the annotation's name, if any.
    name: str = ""
    controller: str  # These are the access paths of the annotations that give a class its prefix.
    controller_path: str = "0"
    # These annotations, on the method or its class, are middleware. With a selector, their arguments are.
    guards: str = ""
    guard_arguments: str = ""
    router: str = ""  # Every such route belongs to the router with this id, to which a rule can give a global prefix.
    adjust: RouteAdjuster | None = None

    def accepts(self, call: Call) -> bool:
        return call.decorated is not None and call.decorated.is_function

    def apply(self, call: Call) -> Value:
        handler = call.decorated
        if handler is not None and call.rows is not None and (controller := handler.declaring_class) is not None:
            self.declare(call, controller, handler)
        return None

    def declare(self, call: Call, controller: Definition, handler: Definition) -> None:
        """Emit an annotation's routes for a controller, which may have inherited the handler."""
        named = method_in_name(call.name)
        methods = call.methods(self.methods) or ((named,) if named else ())
        steps = (*self._guards(controller), *self._guards(handler))
        declared = next(annotations(controller, self.controller), None)
        for prefix in _paths(call, declared, self.controller_path):
            for path in _paths(call, call, self.path):
                full = Path(path.after(prefix.after("")))
                row = RouteRow(
                    self.router, call.identity(), full, methods, call.known_text(self.name), handler.key, steps
                )
                call.emit(*(self.adjust(call, controller, row) if self.adjust else [row]))

    def _guards(self, definition: Definition) -> Iterator[Step]:
        for guard in annotations(definition, self.guards):
            yield from guard.steps(self.guard_arguments) or (step_of_call(guard),)


def annotations(definition: Definition, paths: str) -> Iterator[Call]:
    """Yield a definition's annotations that have one of these access paths. A class inherits its ancestors' too."""
    wanted = set(expand(paths))
    for owner in definition.ancestors() if definition.is_class else [definition]:
        yield from (annotation for annotation in owner.decorators() if annotation.path in wanted)


def _paths(route: Call, annotation: Call | None, selector: str) -> list[Path]:
    """A record is the annotation's options, which gave no path."""
    items = [item for item in annotation.items(selector) if not isinstance(item, Record)] if annotation else []
    return [route.syntax.parse(as_text(item)) for item in items] or [Path()]

"""Find what handles a route: a closure, `[Books::class, 'show']`, `'Books@show'`, an invokable class or a bare name."""

from synapses_graph.frameworks.php._laravel import class_named, find_classes_ending_in, method_of
from synapses_graph.frameworks.php._laravel_groups import attributes_of, outer_attributes
from synapses_graph.frameworks.php._laravel_terms import entries
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.values import ListValue, Record, Value

Found = tuple[Definition | None, Confidence]
_NOTHING: Found = (None, Confidence.EXACT)


def handler_of(call: Call, action: Value) -> Found:
    if isinstance(action, Record):
        unnamed = (value for key, value in entries(action) if key is None)
        return handler_of(call, action.get("uses") or next(unnamed, None))
    if isinstance(action, Definition) and action.is_function:
        return action, Confidence.EXACT
    if isinstance(action, ListValue):
        controller, name, *_ = *call.evaluator.members.items(action), None, None
        if isinstance(controller, Definition) and controller.is_function:
            return controller, Confidence.EXACT
        return controller_method(call, controller, name if isinstance(name, str) else "__invoke")
    if isinstance(action, str) and "@" in action:
        return controller_method(call, *action.split("@", 1))
    if isinstance(action, str) and "\\" not in action:
        groups = (attributes_of(call), *outer_attributes(call))
        if controller := next((group.controller for group in groups if group.controller), None):
            return controller_method(call, controller, action)
    return controller_method(call, action, "__invoke")


def controller_method(call: Call, controller: Value, name: str) -> Found:
    """The class stands for a method that it may get from a dependency, and for a Livewire page."""
    found, confidence = (
        _controller_named(call, controller) if isinstance(controller, str) else (controller, Confidence.EXACT)
    )
    if not isinstance(found, Definition):
        return _NOTHING
    method = method_of(found, name)
    return (method, confidence) if method else (found, Confidence.LIKELY)


def _controller_named(call: Call, written: str) -> Found:
    """Another file may give a group its namespace, so a name that is not a whole one is matched by its end."""
    name = written
    for group in (attributes_of(call), *outer_attributes(call)):
        if group.namespace and not name.startswith("\\"):
            name = group.namespace.rstrip("\\") + "\\" + name
    if found := class_named(call.evaluator, name):
        return found, Confidence.EXACT
    classes = find_classes_ending_in(call.evaluator.resolver, name)
    candidates = {full: call.evaluator.definition_of(entity) for full, entity in classes.items()}
    if len(candidates) == 1:
        return next(iter(candidates.values())), Confidence.EXACT
    # By convention, `routes/api.php` has the namespace `Controllers\Api`, or else `Controllers`.
    stem = call.frame.file.path.rpartition("/")[2].removesuffix(".php")
    for folder in (f"controllers.{stem}", "controllers"):
        ending = f"{folder}.{name.strip(chr(92)).replace(chr(92), '.')}".lower()
        if len(fitting := [c for full, c in candidates.items() if full.lower().endswith(ending)]) == 1:
            return fitting[0], Confidence.LIKELY
    return _NOTHING

"""Class-based views: a route for each HTTP method, with the hooks that the framework calls for it."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from synapses_graph.wiring.calls import Call, handler_of, step_of
from synapses_graph.wiring.concepts import decorator_steps
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import HTTP_METHODS, RouteRow, Step
from synapses_graph.wiring.values import Object, Value

_MAX_WRAPPERS = 6


def as_view_call(value: Value, depth: int = 0) -> Call | None:
    """Return the call of `as_view` that made a view, which may be wrapped as in `login_required(V.as_view())`."""
    call = value.call if isinstance(value, Object | Definition) else None
    if call is None or call.name == "as_view" or depth > _MAX_WRAPPERS:
        return call
    return next(filter(None, (as_view_call(argument.value(), depth + 1) for argument in call.positional)), None)


def view_of(value: Value) -> tuple[Definition | None, tuple[Step, ...]]:
    """Return a view's function or class, and its wrappers. The project may have an `as_view` of its own."""
    handler, wrappers = handler_of(value)
    if (made := as_view_call(value)) is None:
        return handler, wrappers
    view = made.receiver if isinstance(made.receiver, Definition) else None
    return view, tuple(step for step in wrappers if not step.name.endswith("as_view"))


def verb_methods(view: Definition) -> dict[str, Definition]:
    return {name.upper(): method for name, method in view.methods().items() if name.upper() in HTTP_METHODS}


def is_assigned(view: Definition, attribute: str) -> bool:
    """Return whether a class or one of its ancestors in the project has an attribute."""
    return any(ancestor.entity.member_row(attribute) is not None for ancestor in view.ancestors())


def listed(view: Definition, attribute: str) -> list[Value]:
    return view.evaluator.members.items(view.member(attribute)) if is_assigned(view, attribute) else []


def listed_steps(view: Definition, attribute: str) -> tuple[Step, ...]:
    return tuple(filter(None, map(step_of, listed(view, attribute))))


def hooks(classes: Iterable[Value], pattern: str) -> Iterator[int]:
    """Yield the keys of the classes' methods whose whole names match."""
    for found in classes:
        methods = found.methods() if isinstance(found, Definition) and not found.is_function else {}
        yield from (m.key for name, m in methods.items() if m.key is not None and re.fullmatch(pattern, name))


def handled_by(call: Call, route: RouteRow, verb: str, handler: Definition, callbacks: Iterable[int] = ()) -> RouteRow:
    steps = (*route.steps, *(decorator_steps(call, handler) if handler.is_function else ()))
    others = tuple(key for key in dict.fromkeys((*route.callbacks, *callbacks)) if key != handler.key)
    return replace(route, methods=(verb,) if verb else (), handler=handler.key, steps=steps, callbacks=others)

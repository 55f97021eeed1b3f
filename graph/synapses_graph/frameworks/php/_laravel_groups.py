"""The group that a route is in. A group is the closure, the method or the file in which routes are declared."""

from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.frameworks.php._laravel import method_of, project_path
from synapses_graph.frameworks.php._laravel_terms import call_given, enclosing_functions, option, written_name
from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import MountRow, Step, UsesRow
from synapses_graph.wiring.strings import with_holes_shown
from synapses_graph.wiring.values import Frame, Lazy, ListValue, Object, Record, Value, as_text

MIDDLEWARE = "Laravel middleware"
ROUTER = "Illuminate.Routing.Router()"
REGISTRAR = "Illuminate.Routing.RouteRegistrar()"
# A parameter's name serves as its type, so that `where` can give it a pattern.
SYNTAX = PathSyntax(parameter=r"\{(?P<type>[\w-]+)(?::\w+)?(?P<optional>\?)?\}", takes_first_match=True)
_MAX_DEPTH = 12


class Attributes(Struct, frozen=True):
    """What `Route::prefix(...)->name(...)` or a group's array gives to the routes under it."""

    prefix: str = ""
    name: str = ""
    middleware: tuple[Value, ...] = ()
    namespace: str = ""
    controller: Value = None


def with_attribute(call: Call) -> Value:
    """Each call of the chain keeps its argument for the route or the group that ends it."""
    earlier = call.receiver.options if isinstance(call.receiver, Object) else {}
    name = "as" if call.name == "name" else call.name
    return call.result(REGISTRAR, **{**earlier, name: call.argument("0:" if name == "middleware" else "0")})


def attributes_of(call: Call, array: Value = None) -> Attributes:
    chained = call.receiver.options if isinstance(call.receiver, Object) else {}

    def get(name: str) -> Value:
        return chained.get(name) or option(array, name)

    def text(name: str) -> str:
        return as_text(value) if (value := get(name)) else ""

    middleware = ListValue((chained.get("middleware"), option(array, "middleware")))
    items = tuple(call.evaluator.members.items(middleware))
    return Attributes(text("prefix"), text("as"), items, text("namespace"), get("controller"))


def steps_of(call: Call, middleware: tuple[Value, ...]) -> tuple[Step, ...]:
    """Return the steps, and emit a use of each alias."""
    steps = []
    for item in middleware:
        if isinstance(item, str):
            steps.append(Step(with_holes_shown(item)))
            call.emit(UsesRow(MIDDLEWARE, item.partition(":")[0], reaches_all=True))
        elif isinstance(item, Definition) and not item.is_function:
            steps.append(Step(item.name, (method_of(item, "handle") or item).key))
        elif isinstance(item, Object) and item.label:
            steps.append(Step(item.label.removesuffix("()")))
    return tuple(steps)


def file_group(path: str) -> str:
    return f"{path}#routes"


def function_group(frame: Frame, number: int) -> str:
    return f"{frame.file.path}#routes{number}"


def _groups_around(call: Lazy) -> Iterator[tuple[str, Lazy | None]]:
    """Yield each group's id with the call that opens it. Any other closure runs where it is written."""
    frame = call.frame
    for number in enclosing_functions(call):
        opening = call_given(frame, number)
        if opening and written_name(opening) == "group":
            yield function_group(frame, number), opening
        elif caller := frame.bound_calls.get(number):  # A wrapper's routes are in its caller's group.
            yield from _groups_around(caller.lazy)
        elif not frame.terms.functions[number].is_anonymous:
            yield function_group(frame, number), None
    yield file_group(frame.file.path), None


def group_of(call: Lazy) -> str:
    return next(_groups_around(call))[0]


def outer_attributes(call: Call) -> Iterator[Attributes]:
    """Yield those of the groups that are written around a call, innermost first."""
    for _, (_, opening) in zip(range(_MAX_DEPTH), _groups_around(call.lazy), strict=False):
        if opening is not None:
            group = call.evaluator.call_at(opening)
            yield attributes_of(group, group.argument("attributes|0"))


def mount(call: Call, routes: Value, attributes: Attributes) -> None:
    """Put closures or files of routes under the group that a call is in."""
    for item in call.evaluator.members.items(routes):
        function = item.function() if isinstance(item, Definition) and item.is_function else None
        path = project_path(call, item) if isinstance(item, str) else None
        if child := function_group(*function[:2]) if function else path and file_group(path):
            prefix, steps = SYNTAX.parse(attributes.prefix.strip("/")), steps_of(call, attributes.middleware)
            call.emit(MountRow(group_of(call.lazy), child, prefix, attributes.name, steps))


def group(call: Call) -> Value:
    if call.rows is not None:
        array = call.argument("attributes|0")
        mount(
            call, call.argument("routes|callback|-1"), attributes_of(call, array if isinstance(array, Record) else None)
        )
    return call.result(ROUTER)


def declares_routes(frame: Frame) -> bool:
    return any(term[0] == TermOp.NAME and term[1] == "Route" for term in frame.terms.rows)

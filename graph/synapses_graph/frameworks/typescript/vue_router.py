"""Vue Router's route records and links. A route's handler is the component that it shows."""

import re

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.frameworks.typescript._components import component_of, loaded_by
from synapses_graph.frameworks.typescript._file_routes import Exports
from synapses_graph.frameworks.typescript._requests import emit_link
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import ANY_PATH, ANY_SEGMENT, Path, PathSyntax, parameter
from synapses_graph.wiring.rows import RequestRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.strings import has_hole, hole, url_of_route
from synapses_graph.wiring.values import Record, Value, as_text

_PARAMETER = re.compile(r":\w+(?:\((?P<type>(?:[^()]|\([^()]*\))+)\))?(?P<count>[?*+])?|\*")
_ROUTER = "vue-router.Router()"
_NAVIGATORS = f"{{{_ROUTER},*.$router}}.{{push,replace,resolve}}"
_MAX_DEPTH = 12


def _parse(path: str) -> Path:
    def encode(found: re.Match[str]) -> str:
        repeated = {"*": ANY_PATH, "+": ".+"}.get(found["count"] or found[0])
        written_type = "" if has_hole(found["type"] or "") else found["type"]
        return parameter(found[0], repeated or written_type or ANY_SEGMENT, is_optional=found["count"] == "?")

    return PathSyntax(ignores_case=True).parse(_PARAMETER.sub(encode, path))


def _component(record: Record) -> Definition | None:
    views = record.get("components")
    value = views.get("default") if isinstance(views, Record) else record.get("component")
    if isinstance(loaded := loaded_by(value), Exports):
        return loaded.handler("default")[0] or loaded.file
    component = component_of(value)[0]
    return None if component is None or component.is_function else component


class _Parent(Struct, frozen=True):
    path: str = ""
    steps: tuple[Step, ...] = ()
    names: tuple[str, ...] = ()  # A link by one of these names leads to the child that has the parent's own URL.
    depth: int = 0


def _declare(call: Call, routes: Value, parent: _Parent) -> None:
    """A parent's component is the layout of its children. A child with an empty path has the parent's own URL."""
    items, router = call.evaluator.members.items, call.identity()
    for record in items(routes) if parent.depth < _MAX_DEPTH else ():
        if not isinstance(record, Record) or record.get("path") is None:
            continue
        written = [as_text(path) for path in (record.get("path"), *items(record.get("alias")))]
        paths = [path if path.startswith("/") else f"{parent.path.removesuffix('/')}/{path}" for path in written]
        guards = (guard for guard in items(record.get("beforeEnter")) if isinstance(guard, Definition))
        steps = (*parent.steps, *(Step(guard.name, guard.key) for guard in guards))
        component, name = _component(record), record.get("name")
        children = [child for child in items(record.get("children")) if isinstance(child, Record)]
        name = name if isinstance(name, str) and not has_hole(name) else ""
        aliases = parent.names if written[0] in ("", parent.path) else ()
        has_index = any(child.get("path") in ("", paths[0]) for child in children)
        is_route = not has_index and (name or component or not children or record.lazy("redirect"))
        for number, path in enumerate(paths if is_route else ()):
            key = component.key if component else None
            route = RouteRow(router, call.identity(path, name), _parse(path), ("GET",), "", key, steps, is_page=True)
            call.emit(
                RouterRow(router, is_application=True), route if number else replace(route, name=name, aliases=aliases)
            )
        steps += (Step(component.name, component.key),) if component else ()
        names = (*aliases, name) if name else aliases
        _declare(call, record.get("children"), _Parent(paths[0], steps, names, parent.depth + 1))


def _create(call: Call) -> Value:
    if call.rows is not None:
        _declare(call, call.argument("0.routes"), _Parent())
    return call.result(_ROUTER)


def _add_route(call: Call) -> Value:
    """The first of two arguments is the name of a parent, whose path is not looked up."""
    if call.rows is not None:
        _declare(call, call.argument("1|0"), _Parent(hole("parent") if len(call.positional) > 1 else ""))
    return call.result()


def _navigate(call: Call) -> Value:
    target = call.argument("0") if call.rows is not None else None
    if isinstance(target, Record) and isinstance(name := target.get("name"), str) and not has_hole(name):
        call.emit(RequestRow(url_of_route(name), "GET", is_link=True))
    elif target is not None:
        emit_link(call, target.get("path") if isinstance(target, Record) else target, "GET", Confidence.EXACT)
    return call.result()


FRAMEWORK = Framework(
    name="Vue Router",
    aliases={
        "{vue-router,vue-router/composables,#imports,#app,*}.useRouter()": _ROUTER,
        "@ionic/vue-router.createRouter": "vue-router.createRouter",
    },
    rules=[
        Custom("{vue-router.createRouter,vue-router}", _create),
        Custom(f"{_ROUTER}.{{addRoute,addRoutes}}", _add_route),
        Custom(f"{{{_NAVIGATORS},{{*,#imports,#app}}.navigateTo}}", _navigate),
    ],
)

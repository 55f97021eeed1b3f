"""Vue Router's route records and links. A route's handler is the component that it shows."""

import re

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


def _declare(call: Call, routes: Value, prefix: str, above: tuple[Step, ...] = (), depth: int = 0) -> None:
    """A parent's component is the layout of its children. A child with an empty path has the parent's own URL."""
    members, router = call.evaluator.members, call.identity()
    for record in members.items(routes) if depth < _MAX_DEPTH else ():
        if not isinstance(record, Record) or record.get("path") is None:
            continue
        written = [as_text(path) for path in (record.get("path"), *members.items(record.get("alias")))]
        paths = [path if path.startswith("/") else f"{prefix.removesuffix('/')}/{path}" for path in written]
        guards = (guard for guard in members.items(record.get("beforeEnter")) if isinstance(guard, Definition))
        steps = (*above, *(Step(guard.name, guard.key) for guard in guards))
        component, name = _component(record), record.get("name")
        children = [child for child in members.items(record.get("children")) if isinstance(child, Record)]
        name = name if isinstance(name, str) and not has_hole(name) else ""
        has_index = any(child.get("path") in ("", paths[0]) for child in children)
        if name or (not has_index and (component or not children or record.lazy("redirect"))):
            key = component.key if component else None
            for number, path in enumerate(paths):
                identity, own_name = call.identity(path, name), "" if number else name
                call.emit(RouterRow(router, is_application=True))
                call.emit(RouteRow(router, identity, _parse(path), ("GET",), own_name, key, steps, is_page=True))
        layout = (Step(component.name, component.key),) if component else ()
        _declare(call, record.get("children"), paths[0], steps + layout, depth + 1)


def _create(call: Call) -> Value:
    if call.rows is not None:
        _declare(call, call.argument("0.routes"), "")
    return call.result(_ROUTER)


def _add_route(call: Call) -> Value:
    """The first of two arguments is the name of a parent, whose path is not looked up."""
    if call.rows is not None:
        _declare(call, call.argument("1|0"), hole("parent") if len(call.positional) > 1 else "")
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

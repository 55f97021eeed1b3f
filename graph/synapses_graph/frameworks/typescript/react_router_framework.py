"""React Router's framework mode and Remix: the routes of `routes.ts`, and those that the files' names declare."""

import re

from synapses_graph.frameworks.typescript._file_routes import Exports, depends_on, emit_route
from synapses_graph.frameworks.typescript._route_tree import (
    Screen,
    declare,
    handlers,
    is_route,
    parse,
    route_value,
    screen_of_module,
)
from synapses_graph.languages.paths import folder_and_ancestors, join_path
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import ListValue, Object, Value

_HELPERS = "{@react-router/dev/routes,@remix-run/route-config}"
_FLAT_ROUTE = re.compile(r"(?P<package>(?:.*/)?)app/routes/(?P<name>[^/]+?)(?:/(?:route|index))?\.[jt]sx?")
_SEGMENT = re.compile(r"(?:\[[^\]]*\]|[^.])+")


def _module(call: Call, selector: str) -> Exports | None:
    """A module's path is relative to the folder of `routes.ts`, which may import its routes from a folder below."""
    paths = (join_path(folder, call.text(selector)) for folder in folder_and_ancestors(call.frame.file.path))
    return next(filter(None, (Exports.find(call.evaluator, path, [""]) for path in paths)), None)


def _children(call: Call) -> list[Object]:
    return [child for child in call.items("1:") if isinstance(child, Object) and is_route(child)]


def _configured_route(call: Call) -> Value:
    has_path, is_index = call.name == "route", call.name == "index"
    paths = [call.text("0")] if has_path else []
    route = route_value(call, call.identity(paths), paths, is_index=is_index)
    if call.rows is not None:
        screen = screen_of_module(_module(call, "1" if has_path else "0"))
        declare(call, route, [""] if is_index else paths, screen, _children(call))
    return route


def _prefix(call: Call) -> Value:
    """A prefix also goes before an absolute path."""
    path = call.text("0")
    group = route_value(call, call.identity(path), [path])
    call.emit(RouterRow(group.identity, parse(path), is_application=True))
    for child in _children(call) if call.rows is not None else ():
        call.emit(*(MountRow(group.identity, child.identity + suffix) for suffix in ("", "/")))
    return ListValue((group,))


def _read_flat_route(file: SourceFile) -> None:
    if "app/routes/" not in file.path or (found := _FLAT_ROUTE.fullmatch(file.path)) is None:
        return
    evaluator, package, segments = file.evaluator, found["package"], _SEGMENT.findall(found["name"])
    is_flat = any(depends_on(evaluator, package, name) for name in ("@react-router/fs-routes", "@remix-run/dev"))
    is_layout = not segments or (segments[-1].startswith("_") and segments[-1] != "_index")
    if not is_flat or is_layout or depends_on(evaluator, package, "remix-flat-routes"):
        return
    screen = screen_of_module(Exports(evaluator, file.path))
    index = f"{package}app/routes/{found['name']}._index"
    has_index = bool(Exports.find(evaluator, index) or Exports.find(evaluator, f"{index}/route"))
    pattern = parse("/" + "/".join(_flat_segment(s) for s in segments if not s.startswith("_"))).pattern
    for method, handler, callbacks in handlers(screen, is_shown=not has_index) if screen != Screen() else ():
        emit_route(
            file, pattern, method, handler, (), callbacks, is_page=method == "GET" and handler is screen.component
        )


def _flat_segment(segment: str) -> str:
    """`$id` is a parameter, `(en)` is optional, and brackets keep their text as it is."""
    segment = segment.removesuffix("_")
    if segment.startswith("(") and segment.endswith(")"):
        return _flat_segment(segment[1:-1]) + "?"
    return "*" if segment == "$" else re.sub(r"\[([^\]]*)\]|\$", lambda found: found[1] or ":", segment)


FRAMEWORK = Framework(
    name="React Router's framework mode",
    rules=[
        Custom(f"{_HELPERS}.{{route,index,layout}}", _configured_route),
        Custom(f"{_HELPERS}.prefix", _prefix),
    ],
    read_file=_read_flat_route,
)

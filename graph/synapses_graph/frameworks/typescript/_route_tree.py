"""React Router's tree of routes, which elements, objects and route modules all describe.

Each route is two routers. Its relative children are mounted on the one that has its path. Its absolute children
repeat that path, so they are mounted on the other, which only passes its layout on.
"""

import re
from collections.abc import Sequence

from msgspec import Struct

from synapses_graph.frameworks.typescript._file_routes import Exports
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import ANY_PATH, Path, PathSyntax, parameter
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.values import Object, Value

ROUTE = "react-router.Route()"
SYNTAX = PathSyntax(
    parameter=r":[\w-]+(?:\((?P<type>(?:[^()]|\([^()]*\))+)\))?(?:(?P<optional>\?)|(?P<rest>[*+]))?|\*",
    has_regex_types=True,
)


class Screen(Struct, frozen=True):
    """The code that a route runs."""

    component: Definition | None = None
    wrappers: tuple[Step, ...] = ()
    loader: Definition | None = None
    action: Definition | None = None


def screen_of_module(module: Exports | None) -> Screen:
    if module is None:
        return Screen()

    def first(*names: str) -> Definition | None:
        return next(filter(None, (module.handler(name)[0] for name in names)), None)

    return Screen(first("Component", "default"), (), first("loader", "clientLoader"), first("action", "clientAction"))


def route_value(call: Call, identity: str, paths: Sequence[str], *, is_index: bool = False) -> Object:
    route = call.result(ROUTE, own_path=paths[0] if paths else None, is_index="true" if is_index else None)
    route.identity = identity
    return route


def is_route(value: Value) -> bool:
    return isinstance(value, Object) and value.path == ROUTE


def declare(call: Call, route: Object, paths: Sequence[str], screen: Screen, children: Sequence[Object]) -> None:
    """A route without a path is a layout. One with an index route leaves its own URL to that."""
    identity, component = route.identity, screen.component
    prefix = parse(paths[0].removesuffix("*")) if len(paths) == 1 else Path()
    call.emit(RouterRow(identity, prefix, is_application=True), RouterRow(f"{identity}/", is_application=True))
    layout = (*screen.wrappers, *(Step(part.name, part.key) for part in (component, screen.loader) if part))
    for child in children:
        is_absolute = str(child.options["own_path"]).startswith("/")
        call.emit(MountRow(f"{identity}/" if is_absolute else identity, child.identity, steps=layout))
        call.emit(MountRow(f"{identity}/", f"{child.identity}/", steps=layout))
    has_index = any(child.options["is_index"] or child.options["own_path"] in ("", "/", *paths) for child in children)
    has_index = has_index or (bool(children) and list(paths) == [""])
    for path in paths if len(paths) > 1 else ["*" if path.endswith("*") else "" for path in paths]:
        for method, handler, callbacks in handlers(screen, is_shown=not has_index and bool(component or not children)):
            key, is_page = handler.key if handler else None, method == "GET" and handler is component
            steps = screen.wrappers if is_page else ()
            call.emit(RouteRow(identity, f"{identity}:", parse(path), (method,), "", key, steps, callbacks, is_page))


def handlers(screen: Screen, *, is_shown: bool = True) -> list[tuple[str, Definition | None, tuple[int, ...]]]:
    """Return each method of a route, with its handler and callbacks. Without a component, the loader answers."""
    found: list[tuple[str, Definition | None, tuple[int, ...]]] = []
    if is_shown and (screen.component or screen.loader or not screen.action):
        loader = screen.loader.key if screen.component and screen.loader else None
        found.append(("GET", screen.component or screen.loader, () if loader is None else (loader,)))
    return [*found, ("POST", screen.action, ())] if screen.action else found


def parse(path: str) -> Path:
    """Any segment may be optional, and `*` takes the rest."""
    segments = [_parse_segment(segment) for segment in path.removesuffix("/").split("/")]
    return Path("/".join(segments))


def _parse_segment(segment: str) -> str:
    if segment == "*":
        return parameter(segment, ANY_PATH)
    if segment.endswith("?") and ":" not in segment:
        return parameter(segment, re.escape(segment[:-1]), is_optional=True)
    return SYNTAX.parse(segment).pattern

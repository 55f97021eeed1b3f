"""React Router's route elements, route objects and links. A route's handler is the component that it shows."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.typescript._components import component_of, elements, loaded_by, result_of, shown_by
from synapses_graph.frameworks.typescript._requests import Link, emit_link, method_of
from synapses_graph.frameworks.typescript._route_tree import Screen, declare, is_route, route_value, screen_of_module
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.values import Lazy, Object, Record, Value, as_text

_PACKAGE = "react-router"
_TABLES = (f"{_PACKAGE}.Routes", f"{_PACKAGE}.useRoutes")
_QUERY = re.compile(r"\?[^/]")  # A function that builds links also gives a path, but only without a query.
_MAX_DEPTH = 12


def _element(call: Call) -> Value:
    return _route(call, call.keywords, (), is_element=True)


def _route(call: Call, fields: Record, position: tuple[int, ...], *, is_element: bool = False) -> Object:
    items = call.evaluator.members.items
    paths = [as_text(path).replace("//", "/") for path in items(fields.get("path"))]
    is_index = isinstance(fields.get("index"), str)
    route = route_value(call, call.identity(position, paths), paths, is_index=is_index)
    if call.rows is not None and not any(_QUERY.search(path) for path in paths):
        children = _routes_in(call, fields.get("children"), position)
        screen = _screen(fields)
        if is_element and screen == Screen() and not children:  # Before version 6, the children were the page.
            if _only_tests_the_path(fields.lazy("children")):
                return route
            screen = Screen(*shown_by(fields.lazy("children")))
        declare(call, route, paths or ([""] if is_index else []), screen, children)
        if any(path.endswith("*") for path in paths):
            tables = _tables_below(fields.lazy("element") or result_of(screen.component), 0)
            call.emit(*(MountRow(route.identity, table) for table in tables))
    return route


def _only_tests_the_path(children: Lazy | None) -> bool:
    """A function as the child runs at every URL, and is told whether the path matches."""
    return children is not None and any(child.term[0] == TermOp.FUNCTION for child in children.operands)


def _routes_in(call: Call, routes: Value, position: tuple[int, ...]) -> list[Object]:
    """An element declares itself. An object is declared by the call that it is passed to."""
    items = call.evaluator.members.items(routes) if len(position) < _MAX_DEPTH else []
    found = [_route(call, item, (*position, n)) if isinstance(item, Record) else item for n, item in enumerate(items)]
    return [route for route in found if isinstance(route, Object) and is_route(route)]


def _screen(fields: Record) -> Screen:
    loaded = loaded_by(fields.get("lazy"))
    lazy = _screen(loaded) if isinstance(loaded, Record) and not loaded.lazy("lazy") else None
    lazy = lazy or screen_of_module(None if isinstance(loaded, Record) else loaded)
    component, wrappers = shown_by(fields.lazy("element"))
    if component is None:
        component, wrappers = component_of(fields.get("Component") or fields.get("component") or fields.get("render"))
    loader, action = handler_of(fields.get("loader"))[0], handler_of(fields.get("action"))[0]
    return Screen(component or lazy.component, wrappers or lazy.wrappers, loader or lazy.loader, action or lazy.action)


def _tables_below(markup: Lazy | None, depth: int) -> Iterator[str]:
    """The routes that a component shows under a path such as `users/*` are relative to that path."""
    for element in elements(markup) if depth < _MAX_DEPTH else ():
        if element.path in _TABLES:
            yield element.identity()
        elif element.path != f"{_PACKAGE}.Route":
            yield from _tables_below(element.keywords.lazy("children"), depth + 1)
            yield from _tables_below(result_of(component_of(element.callee)[0]), depth + 4)


def _table(call: Call) -> Value:
    table = call.result()
    for route in _routes_in(call, call.argument("children|0"), ()) if call.rows is not None else ():
        mounts = (MountRow(table.identity, route.identity + suffix) for suffix in ("", "/"))
        call.emit(RouterRow(table.identity, is_application=True), *mounts)
    return table


def _submit(call: Call) -> Value:
    options = call.argument("1|0")
    if isinstance(options, Record):
        emit_link(call, options.get("action"), method_of(options, "GET"), Confidence.EXACT)
    return call.result()


_NAMES = (
    "Route,Routes,useRoutes,createBrowserRouter,createHashRouter,createMemoryRouter,createRoutesFromElements,"
    "Link,NavLink,Navigate,Redirect,Form,redirect,redirectDocument,replace,useNavigate,useHistory,useFetcher,useSubmit"
)

FRAMEWORK = Framework(
    name="React Router",
    aliases={
        f"{{react-router-dom,react-router-native,@remix-run/{{react,node,cloudflare}}}}.{name}": f"{_PACKAGE}.{name}"
        for name in _NAMES.split(",")
    }
    | {f"{{{_PACKAGE}.useHistory,history.{{createBrowserHistory,createHashHistory,History}}}}()": "history()"},
    rules=[
        Custom(f"{_PACKAGE}.Route", _element),
        Custom(f"{_PACKAGE}.{{Routes,useRoutes,create{{Browser,Hash,Memory}}Router}}", _table),
        Custom(f"{_PACKAGE}.createRoutesFromElements", lambda call: call.argument("0"), is_pure=True),
        Link(f"{_PACKAGE}.{{Link,NavLink,Navigate,Redirect}}", url="to"),
        Link(f"{_PACKAGE}.{{redirect,redirectDocument,replace,useNavigate(),useFetcher().load}}"),
        Link(f"{{history().{{push,replace}},{_PACKAGE}.createBrowserRouter().navigate,*.history.{{push,replace}}}}"),
        Custom(f"{_PACKAGE}.{{Form,useFetcher().{{Form,submit}},useSubmit()}}", _submit),
    ],
)

"""Angular's router. The term reader gives each route's object as a call of `Route`, so each declares itself."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.typescript._angular_directives import class_in, option_items
from synapses_graph.frameworks.typescript._angular_links import link_to, url_of
from synapses_graph.frameworks.typescript._components import exports_of
from synapses_graph.wiring.calls import Call, step_of
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.values import Object, Record, Value

_ROUTER = "@angular/router"
_SYNTAX = PathSyntax(parameter=r":[^/]+|(?P<rest>\*\*)")
_GUARDS = ("canMatch", "canLoad", "canActivate")
_MAX_MODULE_DEPTH = 4


def _route(call: Call) -> Value:
    """A route is a router with its path as the prefix. One with a child at the empty path leaves its URL to that."""
    route = call.result()
    route.identity = call.identity(call.text("0.path"))
    if call.rows is None:
        return route
    children = [*call.items("0.children"), *_routes_in(call, _loaded(call, "loadChildren"))]
    routes = [child for child in children if isinstance(child, Object) and child.path == route.path]
    component = call.argument("0.component") or _loaded(call, "loadComponent")
    page = component if isinstance(component, Definition) else None
    steps = (*(step for guard in _GUARDS for step in _steps(call, guard)), *_steps(call, "resolve"))
    around = (*steps, *([Step(page.name, page.key)] if page else []), *_steps(call, "canActivateChild"))
    prefix = call.pattern("0.path|0.matcher")
    call.emit(RouterRow(route.identity, prefix, is_application=True))
    call.emit(*(MountRow(route.identity, child.identity, steps=around) for child in routes))
    has_index = any(child.call and not child.call.text("0.path|0.matcher|0.outlet") for child in routes)
    is_shown = component is not None and not has_index and call.text("0.outlet") in ("", "primary")
    if is_shown or call.argument("0.redirectTo") is not None:
        leaving = tuple(step.symbol for step in _steps(call, "canDeactivate") if step.symbol is not None)
        call.emit(
            RouteRow(
                route.identity,
                f"{route.identity}:",
                methods=("GET",),
                handler=page.key if page else None,
                steps=steps,
                callbacks=leaving,
                is_page=True,
                is_fallback=call.text("0.path") == "**",
            )
        )
        call.emit(*link_to(call.known_text("0.redirectTo")))
    return route


def _loaded(call: Call, option: str) -> Value:
    """Return what `() => import("./x")` or `() => import("./x").then((m) => m.X)` gives."""
    loader = call.argument(f"0.{option}")
    loaded = next(iter(loader.results()), None) if isinstance(loader, Definition) else None
    module = exports_of(call.evaluator, loaded)
    return module.value("default") if module else loaded


def _routes_in(call: Call, loaded: Value, depth: int = 0) -> Iterator[Value]:
    """A module has the routes of each `RouterModule.forChild` that it imports, directly or not."""
    if isinstance(loaded, Definition) and loaded.is_class:
        for item in option_items(loaded, "imports") if depth < _MAX_MODULE_DEPTH else ():
            if isinstance(item, Object) and item.call and item.call.path == f"{_ROUTER}.RouterModule.forChild":
                yield from item.call.items("0")
            elif isinstance(module := class_in(item), Definition):
                yield from _routes_in(call, module, depth + 1)
    else:
        yield from call.evaluator.members.items(loaded)


def _steps(call: Call, option: str) -> Iterator[Step]:
    """Of a guard or a resolver that is a class, the router calls the method that is named after the option."""
    written = call.argument(f"0.{option}")
    values = [field.value() for _, field in written.entries()] if isinstance(written, Record) else [written]
    for guard in (item for value in values for item in call.evaluator.members.items(value)):
        if isinstance(guard, Definition) and guard.is_class:
            yield Step(guard.name, guard.methods().get(option, guard).key)
        elif step := step_of(guard):
            yield step


def _navigate(call: Call) -> Value:
    if call.rows is not None:
        is_from_root = call.argument("1.relativeTo") is None
        call.emit(*link_to(url_of(call.evaluator, call.argument("0")), is_from_root=is_from_root))
    return call.result()


def _localized(call: Call) -> Value:
    """A translated path is shown in the source's language, without the description before it."""
    return re.sub(r"^:[^:]*:", "", call.text("0"))


FRAMEWORK = Framework(
    name="Angular Router",
    syntax=_SYNTAX,
    rules=[
        Custom(f"{_ROUTER}.Route", _route),
        Custom(f"{_ROUTER}.Router().{{navigate,navigateByUrl,createUrlTree,parseUrl}}", _navigate),
        Custom("{*.,}$localize", _localized, is_pure=True),
    ],
)

"""FastAPI's routers, operations and dependencies. `starlette.py` has the rest."""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.python._paths import VERBS, same_class
from synapses_graph.frameworks.python._starlette import SYNTAX, WEBSOCKET
from synapses_graph.model import EdgeKind
from synapses_graph.wiring.calls import Call, handler_of, step_of
from synapses_graph.wiring.concepts import Custom, Mount, Route, Router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RouteRow
from synapses_graph.wiring.strings import HOLE_START
from synapses_graph.wiring.values import Lazy, ListValue, Object, Value

_ROUTER = "fastapi.{FastAPI,APIRouter}()"


class _Dependency(ListValue, frozen=True):
    """The result of `Depends(f)`: what `f` depends on, and then `f`. It is empty for `Depends()`."""


def _depends(call: Call) -> Value:
    target = call.argument("0|dependency")
    if call.rows is not None:
        call.use(_function_of(target), call.positional[0].label() if call.positional else "", EdgeKind.CALLS)
    return _Dependency(() if target is None else (*_dependencies_of(target), target))


def _function_of(target: Value) -> Value:
    if isinstance(target, Definition) and not target.is_function:
        return target.methods().get("__call__" if target.is_instance else "__init__")
    return target


def _dependencies_of(target: Value) -> Iterator[Value]:
    target = _function_of(target)
    parameters = list(target.parameter_values()) if isinstance(target, Definition) else []
    for name, written in parameters:
        value = written.value()
        is_annotated = isinstance(value, ListValue) and not isinstance(value, _Dependency)
        parts = (
            [p.value() for p in value.parts if isinstance(p, Lazy)]
            if is_annotated and isinstance(value, ListValue)
            else [value]
        )
        for dependency in (part for part in parts if isinstance(part, _Dependency)):
            if dependency.parts:
                yield dependency
            else:  # The parameter's own type is the dependency.
                declared = parts[0] if is_annotated else [w for n, w in parameters if n == name][-1].value()
                yield from (declared,) if isinstance(declared, Definition) else ()


class _Operation(Route, frozen=True, kw_only=True):
    """A route whose handler's parameters may declare more dependencies."""

    path: str = "0|path"
    handler: str = "@|decorated"
    name: str = "name"
    is_named_after_handler: bool = True
    middleware: str = "dependencies"

    def apply(self, call: Call) -> Value:
        result = Route.apply(self, call)
        if call.rows:
            handler, _ = handler_of(call.argument(self.handler))
            dependencies = call.evaluator.members.items(ListValue(tuple(_dependencies_of(handler))))
            steps = tuple(filter(None, map(step_of, dependencies)))
            call.rows[:] = [replace(r, steps=r.steps + steps) if isinstance(r, RouteRow) else r for r in call.rows]
        return result


def _decorates_with_path(call: Call) -> bool:
    if call.decorated is None:
        return False
    path = call.text("0|path")
    is_path = path.startswith("/") or call.argument("0|path") == "" or (path.startswith(HOLE_START) and "/" in path)
    is_unknown = isinstance(call.callee, Object) and (call.callee.is_unknown or "router" in call.lazy.label().lower())
    return is_path and is_unknown and "<" not in path and "mock" not in call.path


FRAMEWORK = Framework(
    name="FastAPI",
    syntax=SYNTAX,
    rules=[
        Router("fastapi.FastAPI", routes="routes", middleware="dependencies", is_application=True),
        Router("fastapi.APIRouter", prefix="prefix", routes="routes", middleware="dependencies", needs_mount=True),
        Mount(f"{{{_ROUTER},*}}.include_router", child="0|router", prefix="prefix", middleware="dependencies"),
        _Operation(f"{_ROUTER}.{VERBS}"),
        _Operation(f"*.{VERBS}", when=_decorates_with_path),
        _Operation(f"{{{_ROUTER},*}}.api_route", methods="methods", method="GET"),
        _Operation(f"{{{_ROUTER},*}}.add_api_route", handler="1|endpoint", methods="methods", method="GET"),
        _Operation("fastapi.routing.APIRoute", router="", handler="1|endpoint", methods="methods", method="GET"),
        _Operation(f"{_ROUTER}.websocket", method=WEBSOCKET),
        _Operation("*.websocket", method=WEBSOCKET, when=_decorates_with_path),
        _Operation(f"{_ROUTER}.add_api_websocket_route", handler="1|endpoint", method=WEBSOCKET),
        # This is not marked as pure, so that a function keeps its terms if it has dependencies.
        Custom("fastapi.{,params.,param_functions.}{Depends,Security}", _depends),
    ],
    aliases={
        **same_class("fastapi.applications.FastAPI", "fastapi.FastAPI"),
        **same_class("{fastapi.routing.APIRouter,fastapi_utils.inferring_router.InferringRouter}", "fastapi.APIRouter"),
    },
    member_readers={"fastapi.FastAPI()": lambda _, member, name: member.receiver if name == "router" else None},
)

"""NestJS's controllers. `_nest_settings.py` finds what the application puts before their paths."""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.typescript import _nest_settings
from synapses_graph.frameworks.typescript._nest_settings import ApplicationSettings
from synapses_graph.frameworks.typescript._routers import PATH_TO_REGEXP
from synapses_graph.frameworks.typescript.any_router import VIEW_SUFFIXES
from synapses_graph.frameworks.typescript.nestjs_messages import declare_hooks
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Render, Request
from synapses_graph.wiring.controllers import ControllerRoute, annotations
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.patterns import Path, unknown_part
from synapses_graph.wiring.rows import RouteRow, RouterRow, Step
from synapses_graph.wiring.values import ListValue, Object, Value

_COMMON = "@nestjs/common"
_APPLICATION = f"{_COMMON}.INestApplication()"
_ROUTER = "nestjs"


def _in_application(call: Call, controller: Definition, route: RouteRow) -> list[RouteRow]:
    """The parts of a path are in this order: the global prefix, the version, the module's path and the route's own."""
    settings = ApplicationSettings(call.evaluator, controller)
    own = next(annotations(call.decorated or controller, f"{_COMMON}.Version"), None)
    declared = next(annotations(controller, f"{_COMMON}.Controller"), None)
    if declared is None and not any(isinstance(d.callee, Definition) for d in controller.decorators()):
        return []
    # Without `@Controller`, a decorator of the project's own must have made the class a controller.
    own_path = route.path if declared else Path(route.path.after(unknown_part()))
    versions = own.items("0") if own else declared.items("0.version") if declared else []
    path = own_path.after(PATH_TO_REGEXP.parse(settings.module_path()).after(""))
    methods = ("GET",) if call.name == "Sse" else route.methods
    prefix = PATH_TO_REGEXP.parse(settings.global_prefix(path, methods)).after("")
    composed = (*_composed_guards(controller), *_composed_guards(call.decorated or controller))
    route = replace(route, methods=methods, steps=(*settings.global_steps(), *route.steps, *composed))
    call.emit(RouterRow(_ROUTER, is_application=True))
    on_express = not settings.runs_on_fastify()
    matching = Path(ignores_case=on_express, takes_first_match=on_express)
    return [
        replace(route, path=replace(matching, pattern=Path(path).after(PATH_TO_REGEXP.parse(version).after(prefix))))
        for version in settings.version_segments(versions)
    ]


_ROUTE = ControllerRoute(
    f"{_COMMON}.{{Get,Post,Put,Patch,Delete,Head,Options,All,Sse}}",
    controller=f"{_COMMON}.Controller",
    controller_path="0.path|0",
    guards=f"{_COMMON}.{{UseGuards,UseInterceptors,UsePipes}}",
    guard_arguments="0:",
    router=_ROUTER,
    adjust=_in_application,
)


def _composed_guards(definition: Definition) -> Iterator[Step]:
    """A decorator of the project's own may apply guards through `applyDecorators`."""
    for decorator in definition.decorators():
        is_own = isinstance(decorator.callee, Definition)
        for part in definition.evaluator.members.items(decorator.lazy.value()) if is_own else ():
            if isinstance(part, Object) and part.call is not None and part.call.path in expand(_ROUTE.guards):
                yield from part.call.steps("0:")


def _inherit_routes(call: Call) -> Value:
    """A base class that is no controller itself gives its routes to each controller that extends it."""
    if (controller := call.decorated) is not None and controller.is_class and call.rows is not None:
        for method in controller.methods().values():
            for route in annotations(method, _ROUTE.call) if method.entity.parent is not controller.entity else ():
                route.rows, route.syntax = call.rows, call.syntax
                _ROUTE.declare(route, controller, method)
    return declare_hooks(call)


def _provider(call: Call) -> Value:
    token = call.argument("0")
    return token.instance() if isinstance(token, Definition) else call.result(f"{getattr(token, 'path', '*')}()")


def _setting(call: Call) -> Value:
    """A setting is known only at run time, so it is its default, or else a hole that is named after its key."""
    default = call.argument("1")
    return default if isinstance(default, str) else Object(label=call.known_text("0"))


FRAMEWORK = Framework(
    name="NestJS",
    syntax=PATH_TO_REGEXP,
    aliases={
        "@nestjs/core.NestFactory.create()": _APPLICATION,
        "@nestjs/platform-{express.NestExpress,fastify.NestFastify}Application()": _APPLICATION,
    },
    callees=_nest_settings.CALLEES,
    indexed_patterns=[
        _nest_settings.SETTING_PATTERN,
        _nest_settings.APPLICATION_PATTERN,
        _nest_settings.FASTIFY_PATTERN,
    ],
    rules=[
        _ROUTE,
        Custom(f"{_COMMON}.Controller", _inherit_routes),
        Custom(f"{_APPLICATION}.get", _provider, is_pure=True),
        Custom("@nestjs/config.ConfigService().{get,getOrThrow}", _setting, is_pure=True),
        Custom(f"{_COMMON}.applyDecorators", lambda call: ListValue(tuple(call.positional)), is_pure=True),
        Render(f"{_COMMON}.Render", suffixes=VIEW_SUFFIXES),
        Request(f"{_COMMON}.Redirect", method="GET", is_link=True),
    ],
)

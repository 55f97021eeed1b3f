"""actix-web's applications, scopes and resources. Each method returns its receiver, and `wrap` covers all of it."""

from msgspec.structs import replace

from synapses_graph.frameworks.rust import _actix_attributes, _actix_routes
from synapses_graph.frameworks.rust._actix_attributes import is_route_attribute
from synapses_graph.frameworks.rust._actix_routes import ANY_REST, ROUTE, Route, guarded_methods
from synapses_graph.frameworks.rust._builders import (
    METHODS,
    as_function,
    keep_building,
    last_argument,
    layer_steps,
    mounted,
)
from synapses_graph.wiring.calls import Call, method_in_name, router_identity
from synapses_graph.wiring.concepts import Custom, NamedUrl
from synapses_graph.wiring.definitions import Definition, is_parameter_identity
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path, PathSyntax
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, RouteRow, RouterRow
from synapses_graph.wiring.values import Object, Value, as_text, is_unknown

_APP, _SCOPE, _RESOURCE = "actix_web.App()", "actix_web.Scope()", "actix_web.Resource()"
_PARENT = f"{{{_APP},{_SCOPE},actix_web.web.ServiceConfig()}}"
_SYNTAX = PathSyntax(
    parameter=r"\{\w+(?::(?P<type>(?:[^{}]|\{[^{}]*\})+))?\}(?P<rest>\*)?",
    has_regex_types=True,
    joining="slash",
    takes_first_match=True,
)


def _app(call: Call) -> Value:
    return call.new_router(_APP, RouterRow("", is_application=True))


def _scope(call: Call) -> Value:
    """A resource may have a list of patterns."""
    paths, kind = call.items("0") or [""], _SCOPE if "scope" in call.path.lower() else _RESOURCE
    path = paths[call.evaluator.choices.choose(call.context, len(paths))]
    return call.new_router(kind, RouterRow("", _SYNTAX.parse(as_text(path))))


def _is_resource(value: Value) -> bool:
    return isinstance(value, Object) and value.path == _RESOURCE


def _add_route(call: Call, path: Path, route: Value) -> Value:
    """A resource's routes share one id, under which `name` finds them."""
    if call.rows is not None:
        known, router = route if isinstance(route, Route) else Route(), call.router(call.receiver)
        identity = f"{router}/routes" if _is_resource(call.receiver) else call.identity(path)
        row = RouteRow(router, identity, path, known.methods, "", known.handler, known.steps)
        call.emit(replace(row, is_fallback=path is ANY_REST))
    return call.receiver


def _route(call: Call) -> Value:
    return _add_route(call, call.pattern("0") if len(call.positional) > 1 else Path(), call.argument("-1"))


def _resource_handler(call: Call) -> Value:
    methods = tuple(filter(None, [method_in_name(call.name)]))
    return _add_route(call, Path(), Route(methods=methods).leading_to(call))


def _default_service(call: Call) -> Value:
    return _add_route(call, Path() if _is_resource(call.receiver) else ANY_REST, call.argument("0"))


def _service(call: Call) -> Value:
    for item in call.items("0") if call.rows is not None else ():
        child = as_function(call, item)
        if isinstance(child, Definition):
            call.emit(MountRow(call.router(call.receiver), child.id))
        elif isinstance(child, Route):
            _add_route(call, child.pattern, child)
        elif isinstance(child, Object) and (child.is_unknown or child.path in (_SCOPE, _RESOURCE) or child.rows):
            call.emit(MountRow(call.router(call.receiver), mounted(call, child)))
    return call.receiver


def _configure(call: Call) -> Value:
    if call.rows is not None:
        function = as_function(call, call.argument("0"))
        child = router_identity(function) if isinstance(function, Definition) else ""
        call.emit(MountRow(call.router(call.receiver), child))
    return call.receiver


def _wrap(call: Call) -> Value:
    if call.rows is not None and (steps := layer_steps(call, call.argument("0"))):
        call.emit(MiddlewareRow(call.router(call.receiver), steps, is_outermost=True))
    return call.receiver


def _guard(call: Call) -> Value:
    if call.rows is not None:
        router, guard = call.router(call.receiver), call.argument("0")
        methods = guarded_methods(guard)
        call.emit(RouterRow(router, methods=methods) if methods else MiddlewareRow(router, layer_steps(call, guard)))
    return call.receiver


def _name(call: Call) -> Value:
    call.emit(RouterRow(f"{call.router(call.receiver)}/routes", namespace=call.known_text("0")))
    return call.receiver


def _has_path(call: Call) -> bool:
    return "." in call.path or isinstance(call.argument("0"), str)


def _is_untyped_configuration(call: Call) -> bool:
    """The closure that `configure` is given seldom declares the type of its parameter."""
    if not (is_unknown(call.receiver) and is_parameter_identity(router_identity(call.receiver))):
        return False
    added = call.argument("-1")
    if isinstance(added, Definition) and call.name == "service":
        return any(is_route_attribute(attribute) for attribute in added.decorators())
    if isinstance(added, Definition):
        return call.name == "configure" and added.is_function
    return isinstance(added, Object) and added.path in (ROUTE, _SCOPE, _RESOURCE)


FRAMEWORK = Framework(
    name="actix-web",
    syntax=_SYNTAX,
    rules=[
        _actix_attributes.RULE,
        *_actix_routes.RULES,
        Custom("actix_web.App.new", _app, is_pure=True),
        Custom("{actix_web.web.,}{scope,resource}", _scope, when=_has_path, is_pure=True),
        Custom("actix_web.{Scope,Resource}.new", _scope, is_pure=True),
        Custom(
            "actix_web.{App,Scope,Resource,web.ServiceConfig,dev.HttpServiceFactory}",
            Call.result,
            is_pure=True,
            is_router=True,
        ),
        Custom(f"{{{_PARENT},{_RESOURCE}}}.route", _route),
        Custom(f"{_PARENT}.service", _service),
        Custom(f"{_PARENT}.configure", _configure),
        Custom("*.route", _route, when=_is_untyped_configuration),
        Custom("*.service", _service, when=_is_untyped_configuration),
        Custom("*.configure", _configure, when=_is_untyped_configuration),
        Custom(f"{{{_PARENT},{_RESOURCE}}}.default_service", _default_service),
        Custom(f"{_RESOURCE}.{{to,{METHODS[1:-1]}}}", _resource_handler),
        Custom(f"{{{_APP},{_SCOPE},{_RESOURCE}}}.{{wrap,wrap_fn}}", _wrap),
        Custom(f"{{{_SCOPE},{_RESOURCE}}}.guard", _guard),
        Custom(f"{_RESOURCE}.name", _name),
        Custom("{actix_web.middleware.,actix_web_lab.middleware.,middleware.,}from_fn", last_argument, is_pure=True),
        Custom("actix_web.middleware.{Condition,Compat}.new", last_argument, is_pure=True),
        NamedUrl("actix_web.HttpRequest().url_for{,_static}"),
    ],
    aliases={"web": "actix_web.web", "guard": "actix_web.guard"},
    member_readers={f"{{{_PARENT},{_RESOURCE},{ROUTE}}}": keep_building},
)

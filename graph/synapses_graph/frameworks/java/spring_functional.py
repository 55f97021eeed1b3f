"""The functional endpoints of Spring WebFlux and WebMvc.fn."""

from synapses_graph.frameworks.java._spring import SYNTAX
from synapses_graph.frameworks.java._urls import builder_member, changed
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.concepts import Configure, Custom, ends_with_function
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS, MountRow, RouteRow, RouterRow
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Object, Value

_PACKAGE = "org.springframework.web.{reactive.function.server,servlet.function}"
_VERBS = ",".join(HTTP_METHODS)
# A router function and its builder are one object here.
_ROUTER, _PREDICATE = "spring.router()", "spring.predicate()"


def _predicate(call: Call) -> Value:
    if call.name == "method":
        return call.result(_PREDICATE, method=next(iter(call.methods("0")), ""))
    if call.name == "path":
        return call.result(_PREDICATE, pattern=call.text("0"))
    if call.name in HTTP_METHODS:
        return call.result(_PREDICATE, pattern=call.text("0"), method=call.name)
    return call.result(_PREDICATE, pattern=None)


def _both(call: Call) -> Value:
    other = call.argument("0")
    return changed(call, **{key: value for key, value in getattr(other, "options", {}).items() if value})


def _path_of(call: Call) -> str:
    """The first argument is a pattern or a predicate. One that the project computes may hold any path."""
    first = call.argument("0")
    if isinstance(first, Object):
        return call.text("0.pattern") if first.path == _PREDICATE else hole(first.label)
    return first if isinstance(first, str) else ""


def _router(call: Call) -> Value:
    is_static = not isinstance(call.receiver, Object) or call.receiver.path.endswith("RouterFunctions")
    return call.new_router(_ROUTER, RouterRow("", is_application=True)) if is_static else call.receiver


def _route(call: Call) -> Value:
    router = _router(call)
    if call.rows is not None and call.positional:
        handler, steps = handler_of(call.argument("-1"))
        method = call.name if call.name in HTTP_METHODS else call.text("0.method")
        path, key = SYNTAX.parse(_path_of(call) if len(call.positional) > 1 else ""), handler.key if handler else None
        methods = (method,) if method else ()
        call.emit(RouteRow(call.router(router), call.identity(path, method), path, methods, handler=key, steps=steps))
    return router


def _nest(call: Call) -> Value:
    router, child = _router(call), call.argument("-1")
    if call.rows is not None:
        is_supplier = isinstance(child, Definition) and (found := child.function()) and not found[2].parameters
        prefix = SYNTAX.parse(_path_of(call) if len(call.positional) > 1 else "")
        for inner in child.results() if isinstance(child, Definition) and is_supplier else [child]:
            if mounted := call.router(inner):
                call.emit(MountRow(call.router(router), mounted, prefix))
    return router


def _is_on_parameter(call: Call) -> bool:
    """The builder that a lambda is given has no declared type, but the file imports Spring's functional types."""
    is_untyped = isinstance(call.receiver, Object) and call.receiver.is_unknown
    return is_untyped and bool(call.receiver and ends_with_function(call)) and _has_router_function(call)


def _has_router_function(call: Call) -> bool:
    if call.frame.file.language.name == "kotlin":  # It has a DSL for these, and Ktor has a `route` too.
        return False
    return any(text in ("route", "route()") for _, text, _, _ in call.frame.terms.rows)


FRAMEWORK = Framework(
    name="Spring's functional endpoints",
    syntax=SYNTAX,
    aliases={f"{_PACKAGE}.{{RouterFunction,RouterFunctions.Builder}}()": _ROUTER},
    member_readers={f"{{{_ROUTER},{_PREDICATE}}}": builder_member},
    rules=[
        Custom(
            f"{_PACKAGE}.RequestPredicates.{{{_VERBS},path,method,accept,contentType,headers,queryParam,param,all}}",
            _predicate,
            is_pure=True,
        ),
        Custom(f"{_PREDICATE}.and", _both, is_pure=True),
        Custom(f"{_PACKAGE}.RouterFunctions.route", _route, is_router=True),
        Custom(f"{_PACKAGE}.RouterFunctions.nest", _nest, is_router=True),
        Custom(f"{_ROUTER}.{{{_VERBS},route,andRoute}}", _route),
        Custom(f"{_ROUTER}.{{path,nest,andNest,add,and,andOther}}", _nest),
        Configure(f"{_ROUTER}.{{filter,before}}", middleware="0"),
        Custom(f"*.{{{_VERBS},route}}", _route, when=_is_on_parameter),
        Custom("*.{path,nest}", _nest, when=_is_on_parameter),
    ],
)

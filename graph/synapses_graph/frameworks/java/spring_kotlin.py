"""Spring's router DSL for Kotlin: `router { "/api".nest { GET("/orders", handler::list) } }`."""

from synapses_graph.frameworks.java._kotlin_dsl import add_route, is_in_router, nested_router, path_of, written_name
from synapses_graph.frameworks.java._spring import SYNTAX
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS, RouterRow
from synapses_graph.wiring.values import Lazy, ListValue, Object, Value, as_text


def _nest(call: Call) -> Value:
    """The receiver is a path, or a predicate such as `path("/api")` or `accept(JSON)`."""
    path = "".join(_path_in(receiver.value()) for receiver in call.lazy.operands[0].operands[:1])
    return nested_router(call, RouterRow("", SYNTAX.parse(path)))


def _path_in(predicate: Value) -> str:
    if isinstance(predicate, ListValue):
        return "".join(_path_in(part.value()) for part in predicate.parts if isinstance(part, Lazy))
    if isinstance(predicate, Object) and predicate.call is not None:
        return predicate.call.text("0") if written_name(predicate.call) == "path" else ""
    return as_text(predicate)


def _route(call: Call) -> Value:
    return add_route(call, SYNTAX.parse(path_of(call)), written_name(call))


FRAMEWORK = Framework(
    name="Spring's router DSL",
    syntax=SYNTAX,
    router_pattern="(?:Co)?RouterFunctionDsl",
    rules=[
        Custom(
            "org.springframework.web.{reactive.function.server,servlet.function}.{router,coRouter}",
            lambda call: nested_router(call, RouterRow("", is_application=True)),
            is_router=True,
        ),
        Custom("**.nest()", _nest, when=is_in_router, is_router=True),
        Custom(f"**.{{{','.join(HTTP_METHODS)}}}", _route, when=is_in_router),
    ],
)

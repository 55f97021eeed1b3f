"""Spring's router DSL for Kotlin: `router { "/api".nest { GET("/orders", handler::list) } }`."""

from synapses_graph.frameworks.java._kotlin_dsl import add_route, is_in_router, nested_router, path_of
from synapses_graph.frameworks.java._spring import SYNTAX
from synapses_graph.languages.terms import IMPLICIT_RECEIVER
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS, RouterRow
from synapses_graph.wiring.values import Object, Value


def _nest(call: Call) -> Value:
    """The receiver is a path, or a predicate such as `path("/api")` or `accept(JSON)`."""
    predicate = call.receiver.call if isinstance(call.receiver, Object) else None
    path = predicate.text("0") if predicate and predicate.lazy.label().endswith("path") else call.receiver
    row = RouterRow("", SYNTAX.parse(path if isinstance(path, str) else ""))
    return nested_router(call, row, call.argument(IMPLICIT_RECEIVER))


def _route(call: Call) -> Value:
    return add_route(call, SYNTAX.parse(path_of(call)), call.lazy.operands[0].term[1])


FRAMEWORK = Framework(
    name="Spring's router DSL",
    syntax=SYNTAX,
    rules=[
        Custom(
            "org.springframework.web.{reactive.function.server,servlet.function}.{router,coRouter}",
            lambda call: nested_router(call, RouterRow("", is_application=True)),
            is_router=True,
        ),
        Custom("{String(),*}.nest", _nest, when=is_in_router, is_router=True),
        Custom(f"**.{{{','.join(HTTP_METHODS)}}}", _route, when=is_in_router),
    ],
)

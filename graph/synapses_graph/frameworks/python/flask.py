"""Flask and Quart."""

from msgspec.structs import replace

from synapses_graph.wiring.calls import HTTP_METHODS, Call
from synapses_graph.wiring.concepts import Configure, Mount, NamedUrl, Render, Route, Router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import UUID, PathSyntax
from synapses_graph.wiring.rows import RouteRow

_ROUTER = "flask.{Flask,Blueprint}()"
_SYNTAX = PathSyntax(
    parameter=r"<(?:(?P<type>\w+)(?:\([^>]*\))?:)?\w+>",
    types={"int": r"-?\d+", "float": r"-?\d+\.\d+", "path": ".+", "uuid": UUID},
    joining="slash",
)


def _method_view_routes(call: Call, route: RouteRow, view: Definition) -> list[RouteRow]:
    handlers = {name.upper(): method for name, method in view.methods().items() if name.upper() in HTTP_METHODS}
    return [replace(route, methods=(name,), handler=method.key) for name, method in handlers.items()] or [route]


FRAMEWORK = Framework(
    name="Flask",
    syntax=_SYNTAX,
    rules=[
        Router("flask.Flask", is_application=True),
        Router("flask.Blueprint", name="0|name", prefix="url_prefix"),
        Mount(f"{_ROUTER}.register_blueprint", child="0", prefix="url_prefix", name="name", replaces_prefix=True),
        Route(
            f"{_ROUTER}.route",
            path="0|rule",
            methods="methods",
            method="GET",
            name="endpoint",
            is_named_after_handler=True,
        ),
        Route(f"{_ROUTER}.{{get,post,put,patch,delete}}", path="0|rule", name="endpoint", is_named_after_handler=True),
        Route(
            f"{_ROUTER}.add_url_rule",
            path="0|rule",
            handler="2|view_func",
            methods="methods",
            method="GET",
            name="1|endpoint",
            is_named_after_handler=True,
            views=_method_view_routes,
        ),
        Configure(f"{_ROUTER}.before_request", middleware="0|@"),
        NamedUrl("flask.url_for", name="0|endpoint"),
        Render("flask.render_template"),
    ],
)

"""Flask-RESTful, and Flask-RESTX with its namespaces."""

import re

from msgspec.structs import replace

from synapses_graph.frameworks.python._paths import same_class
from synapses_graph.frameworks.python._werkzeug import SYNTAX, class_routes
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Ignore, Mount, Route, Router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RouteRow, RouterRow
from synapses_graph.wiring.values import Value

_API = "{flask_restful,flask_restx}.Api()"
_HOLDER = "{flask_restful.Api,flask_restx.{Api,Namespace}}()"
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])")


def _resource_routes(call: Call, route: RouteRow, resource: Definition) -> list[RouteRow]:
    name = resource.name
    if call.path.startswith("flask_restx"):
        namespace = call.known_text("this.name")
        name = (f"{namespace}_" if namespace else "") + _WORD_START.sub("_", name)
    return class_routes(call, replace(route, name=route.name or name.lower()), resource)


def _new_namespace(call: Call) -> Value:
    prefix = call.pattern("path|2") if call.text("path|2") else call.pattern("0|name")
    row = RouterRow("", replace(prefix, pattern=prefix.pattern.rstrip("/")))
    parent = call.receiver if call.name == "namespace" else None
    namespace = call.new_router("flask_restx.Namespace()", row, parent, call.steps("decorators"))
    namespace.options = {"name": call.argument("0|name")}
    return namespace


def _decorates_class(call: Call) -> bool:
    return call.decorated is not None and call.decorated.is_class and call.text("0")[:1] in ("/", "")


def _adds_class(call: Call) -> bool:
    return isinstance(call.argument("0"), Definition) and "/" in call.text("1")


FRAMEWORK = Framework(
    name="Flask-RESTful and Flask-RESTX",
    syntax=SYNTAX,
    rules=[
        Router("{flask_restful,flask_restx}.Api", parent="0|app", prefix="prefix", middleware="decorators"),
        Mount(f"{_API}.init_app", router="0|app", child="this"),
        Custom("flask_restx.{Namespace,Api().namespace}", _new_namespace, is_pure=True, is_router=True),
        Mount(f"{_API}.add_namespace", child="0|ns", prefix="1|path", replaces_prefix=True),
        Route(f"{_HOLDER}.add_resource", handler="0", path="1:", name="endpoint", views=_resource_routes),
        Route("*.add_resource", handler="0", path="1:", name="endpoint", views=_resource_routes, when=_adds_class),
        Route(f"{_HOLDER}.{{route,resource}}", path="0:", name="endpoint", views=_resource_routes),
        Route("*.route", name="endpoint", views=_resource_routes, when=_decorates_class),
        Ignore(f"{_HOLDER}.{{doc,param,response,header,produces,deprecated,hide,marshal_with,marshal_list_with}}"),
    ],
    aliases={
        "flask_restplus": "flask_restx",
        **same_class("{flask_restplus,flask_restx.api}.Api", "flask_restx.Api"),
        **same_class("{flask_restplus,flask_restx.namespace}.Namespace", "flask_restx.Namespace"),
    },
)

"""Flask and Quart."""

from msgspec.structs import replace

from synapses_graph.frameworks.python._contexts import RenderWith
from synapses_graph.frameworks.python._paths import VERBS, same_class
from synapses_graph.frameworks.python._settings import read_setting, setting
from synapses_graph.frameworks.python._views import as_view_call
from synapses_graph.frameworks.python._werkzeug import SYNTAX, class_routes
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Configure, Custom, Mount, NamedUrl, Request, Route, Router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.rows import RouteRow
from synapses_graph.wiring.strings import HOLE_START
from synapses_graph.wiring.values import Object, Value

_ROUTER = "flask.{Flask,Blueprint}()"
_CLIENT = "flask.testing.FlaskClient()"
_CONFIG = "{flask.Flask(),*.app,*.application,*.current_app,*.flask_app,*.self.app}.config"


def _view_routes(call: Call, route: RouteRow, view: Definition) -> list[RouteRow]:
    made = as_view_call(call.argument("2|view_func|decorated"))
    name = call.known_text("1|endpoint") or (made.known_text("0|name") if made else "")
    return class_routes(call, replace(route, name=name), view)


def _read_config(call: Call) -> Value:
    value = setting(call.evaluator, call.known_text("0"))
    return value if value is not None else call.argument("1") or Object(label=call.known_text("0"))


def _decorates_with_path(call: Call) -> bool:
    return (
        call.decorated is not None and call.decorated.is_function and call.text("0|rule").startswith(("/", HOLE_START))
    )


def _has_flask_parameter(call: Call) -> bool:
    return _decorates_with_path(call) and "<" in call.text("0|rule")


def _is_named_app(call: Call) -> bool:
    return isinstance(call.receiver, Object) and call.receiver.label.endswith(("app", "application"))


def _router_rules(router: str, *, is_known: bool) -> list[Rule]:
    route = Route(
        "",
        path="0|rule",
        handler="@|decorated",
        methods="methods",
        method="GET",
        name="endpoint",
        is_named_after_handler=True,
    )
    return [
        Mount(
            f"{router}.register_blueprint", child="0|blueprint", prefix="url_prefix", name="name", replaces_prefix=True
        ),
        replace(route, call=f"{router}.route", views=_view_routes, when=None if is_known else _decorates_with_path),
        replace(route, call=f"{router}.{VERBS}", method="", when=None if is_known else _has_flask_parameter),
        replace(route, call=f"{router}.add_url_rule", handler="2|view_func", name="1|endpoint", views=_view_routes),
        Configure(f"{router}.before_app_request", router="", middleware="0|@"),
        Configure(f"{router}.{{before_request,url_value_preprocessor}}", middleware="0|@"),
    ]


FRAMEWORK = Framework(
    name="Flask",
    syntax=SYNTAX,
    rules=[
        Router("flask.Flask", is_application=True),
        Router("flask.Blueprint", name="0|name", prefix="url_prefix", needs_mount=True),
        *_router_rules(_ROUTER, is_known=True),
        # An application is often an untyped parameter, which a plugin system may be the only one to pass.
        Configure("*.{before_request,url_value_preprocessor}", router="", middleware="0|@", when=_is_named_app),
        *_router_rules("*", is_known=False),
        Route(f"{_ROUTER}.websocket", path="0|rule", method="WS", name="endpoint", is_named_after_handler=True),
        Custom(f"{_CONFIG}.get", _read_config, is_pure=True),
        NamedUrl("{flask,flask.helpers,flask.Flask()}.url_for", name="0|endpoint"),
        Request("{flask,werkzeug.utils}.redirect", url="0|location", is_link=True),
        RenderWith(
            "{flask,flask.templating}.{render_template,stream_template}",
            template="0|template_name_or_list",
            takes_keywords=True,
        ),
        RenderWith("flask_themes2.render_theme_template", template="1|template_name", takes_keywords=True),
        Custom("*.test_client", lambda call: call.result(_CLIENT), is_pure=True),
        Request(f"{_CLIENT}.{VERBS}", url="0|path"),
        Request(f"{_CLIENT}.open", url="0|path", methods="method", method="GET"),
    ],
    aliases={
        "quart": "flask",
        **same_class("{flask.Quart,flask.app.Flask,apiflask.APIFlask}", "flask.Flask"),
        **same_class("{flask.blueprints.Blueprint,flask_smorest.Blueprint,apiflask.APIBlueprint}", "flask.Blueprint"),
        "{flask,flask.globals}.current_app": "flask.Flask()",
        "{werkzeug.test.Client(),flask_testing.TestCase().client}": _CLIENT,
    },
    member_readers={_CONFIG: read_setting},
)

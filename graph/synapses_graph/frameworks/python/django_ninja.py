"""Django Ninja."""

from synapses_graph.frameworks.python._paths import VERBS, same_class
from synapses_graph.frameworks.python._settings import import_string
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Request, Route, Router, mounted_router
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import UUID, PathSyntax
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import ListValue, Object, Value

_ROUTER = "ninja.{NinjaAPI,Router}()"
_CLIENT = "ninja.testing.TestClient()"
_SYNTAX = PathSyntax(
    parameter=r"\{(?:(?P<type>\w+):)?\w+\}",
    types={"int": r"\d+", "slug": r"[-\w]+", "path": ".+", "uuid": UUID},
    joining="slash",
    takes_first_match=True,
)


def _new_api(call: Call) -> Value:
    namespace = call.known_text("urls_namespace") or f"api-{call.known_text('version') or '1.0.0'}"
    return call.new_router("", RouterRow("", namespace=f"{namespace}:"), steps=call.steps("auth"))


def _add_router(call: Call) -> Value:
    """The router may be given by its dotted name."""
    child = call.argument("1|router")
    router = mounted_router(call, import_string(call.evaluator, child) if isinstance(child, str) else child)
    call.emit(MountRow(call.router(call.receiver), router, call.pattern("0|prefix"), steps=call.steps("auth")))
    return None


def _read_urls(_: TermEvaluator, member: Object, name: str) -> Value:
    return ListValue((member.receiver,)) if name == "urls" else None


FRAMEWORK = Framework(
    name="Django Ninja",
    syntax=_SYNTAX,
    rules=[
        Custom("ninja.NinjaAPI", _new_api, is_pure=True, is_router=True),
        # Its URLs are relative to the router that it is given.
        Custom("ninja.testing.Test{,Async}Client", lambda call: call.result(_CLIENT, base_url=hole()), is_pure=True),
        Request(f"{_CLIENT}.{VERBS}", url="0|path"),
        Router("ninja.Router", middleware="auth"),
        Custom(f"{_ROUTER}.add_router", _add_router),
        Route(f"{_ROUTER}.{VERBS}", path="0|path", name="url_name", is_named_after_handler=True, middleware="auth"),
        Route(
            f"{_ROUTER}.api_operation",
            path="1|path",
            methods="0|methods",
            name="url_name",
            is_named_after_handler=True,
            middleware="auth",
        ),
        Route(
            "ninja.Router().add_api_operation",
            path="0|path",
            methods="1|methods",
            handler="2|view_func",
            name="url_name",
            is_named_after_handler=True,
            middleware="auth",
        ),
    ],
    aliases={
        **same_class("{ninja.main.NinjaAPI,ninja_extra.NinjaExtraAPI}", "ninja.NinjaAPI"),
        **same_class("{ninja.router.Router,ninja.pagination.RouterPaginated}", "ninja.Router"),
    },
    member_readers={"ninja.NinjaAPI()": _read_urls},
)

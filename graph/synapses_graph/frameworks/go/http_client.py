"""net/http's client, and httptest."""

import re

from synapses_graph.frameworks.go._handlers import is_router, target_of
from synapses_graph.frameworks.go.strings import url_text
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START, hole
from synapses_graph.wiring.values import Object, Record, Value

_CLIENT = "net/http.Client()"
_REQUEST = "net/http.Request()"
_TEST = "net/http/httptest"
_SERVER = f"{_TEST}.Server()"
_ORIGIN = re.compile(r"^https?://[^/]*")
_PLACEHOLDER = re.compile(r"(?:https?://[^/]*)?/?(?:\?.*)?")


def _emit(call: Call, url: str, method: str) -> None:
    """Outside a test, a URL needs a host. If it seems to have none, code that was not followed gives it one."""
    if url.startswith("/") and not call.evaluator.file.path.endswith("_test.go"):
        url = hole() + url
    if url.startswith(("/", HOLE_START, ROUTE_NAME_START)) or _ORIGIN.match(url):
        call.emit(RequestRow(url, method))


def _request(call: Call) -> Value:
    _emit(call, call.text("0"), method_in_name(call.name))
    return call.result()


def _new_request(call: Call) -> Value:
    """A test that calls a handler directly must still give its request some URL, which is most often `/`."""
    first = int(call.name.endswith("WithContext"))
    url, methods = call.text(str(first + 1)), call.methods(str(first))
    if call.path.startswith(_TEST):  # It never leaves the process, whatever its host.
        url = _ORIGIN.sub("", url) or "/"
    method = "GET" if call.argument(str(first)) == "" else next(iter(methods), "")
    if _PLACEHOLDER.fullmatch(url):
        return call.result(_REQUEST, unsent_url=url, method=method)
    _emit(call, url, method)
    return call.result(_REQUEST)


def _send(call: Call) -> Value:
    request = call.argument("-1")
    if isinstance(request, Record) and (url := request.get("URL")) is not None:
        is_default = request.get("Method") is None
        _emit(call, url_text(url), "GET" if is_default else next(iter(call.methods("-1.Method")), ""))
    elif url := call.text("-1.unsent_url"):
        _emit(call, url, call.text("-1.method"))
    return call.result()


def _is_sent_to_router(call: Call) -> bool:
    return is_router(call.receiver)


def _new_server(call: Call) -> Value:
    """A server whose handler is written in the test stands in for another service."""
    target = target_of(call.argument("0"))
    if target.router is not None:
        return call.result(_SERVER, URL="http://localhost")
    is_mock = target.function is not None and (
        target.function.is_anonymous or target.function.path.endswith("_test.go")
    )
    return call.result(_SERVER, URL="http://mock.invalid" if is_mock else None)


def _server_member(_evaluator: object, member: Object, name: str) -> Value:
    return member.receiver.options.get(name) if isinstance(member.receiver, Object) else None


FRAMEWORK = Framework(
    name="net/http's client",
    aliases={"net/http.DefaultClient": _CLIENT, f"{_SERVER}.Client()": _CLIENT},
    member_readers={_SERVER: _server_member},
    rules=[
        Custom(f"{{net/http,{_CLIENT}}}.{{Get,Head,Post,PostForm}}", _request),
        Custom(f"{{net/http,{_TEST}}}.{{NewRequest,NewRequestWithContext}}", _new_request),
        Custom(f"{_CLIENT}.Do", _send),
        Custom("*.ServeHTTP", _send, when=_is_sent_to_router),
        Custom(f"{_REQUEST}.{{WithContext,Clone}}", lambda call: call.receiver, is_pure=True),
        Custom(f"{_TEST}.{{NewServer,NewTLSServer,NewUnstartedServer}}", _new_server, is_pure=True),
    ],
)

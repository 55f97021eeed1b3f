"""HTTP clients, the frameworks' test clients, and redirects that are written as headers."""

import re

from synapses_graph.frameworks.rust._builders import METHODS, first_argument, keep_building, request_builder
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Client, Custom, Request, starts_with_url
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.values import ListValue, Object, Value, as_text, is_unknown

_CLIENT, _CLIENT_BUILDER = "reqwest.Client()", "reqwest.ClientBuilder()"
_TEST_REQUEST = "actix_web.test.TestRequest()"
_AXUM_TEST = "axum_test.TestServer()"
_CLIENT_NAME = re.compile(r"(?:client|server|srv|request)$")
_MOCK_ORIGIN = "http://mock.invalid"  # Like every other host, it leads to no route.
_MOCK_SERVER = "{wiremock.MockServer,httpmock.MockServer,mockito.Server,mockito.ServerGuard}"


def _is_client(call: Call) -> bool:
    """A map also has `get`, and may have paths as its keys."""
    client = call.receiver
    is_named = isinstance(client, Object) and is_unknown(client) and _CLIENT_NAME.search(client.label)
    return bool(is_named) and starts_with_url(call)


def _header(call: Call) -> Value:
    """Read `.insert_header((LOCATION, "/login"))` as a link."""
    header = call.argument("0")
    if call.rows is not None and isinstance(header, ListValue) and len(header.parts) == 2:
        name, value = (call.evaluator.members.at(header, position, None) for position in "01")
        written = name.path if isinstance(name, Object) else as_text(name)
        if written.rpartition(".")[2].lower() == "location":
            call.emit(RequestRow(as_text(value), is_link=True))
    return call.result()


def _mock_server(call: Call) -> Value:
    return call.result("mockito.Server()")


FRAMEWORK = Framework(
    name="Rust's HTTP clients",
    rules=[
        Request("reqwest{,.blocking}.get"),
        Client("reqwest.Client.{new,default}", returns=_CLIENT),
        Client("reqwest.{Client.builder,ClientBuilder.new}", returns=_CLIENT_BUILDER),
        Client(f"{_CLIENT_BUILDER}.{{build,finish}}", returns=_CLIENT),
        Client("axum_test.TestServer.{new,new_with_config,try_new}", returns=_AXUM_TEST),
        Client("axum_test.TestServer.builder", returns=_CLIENT_BUILDER),
        Client("actix_test.{start,start_with}", returns=_CLIENT),
        Request(f"{{{_CLIENT},{_AXUM_TEST}}}.{METHODS}"),
        Request(f"{{{_CLIENT}.request,{_AXUM_TEST}.method}}", methods="0", url="1"),
        Request(f"{_AXUM_TEST}.get_websocket", method="GET"),
        Custom(f"{_CLIENT}.url", first_argument, is_pure=True),
        Request(f"*.{METHODS}", when=_is_client),
        *request_builder(
            _TEST_REQUEST,
            starts=f"actix_web.test.TestRequest.{{default,with_uri,{METHODS[1:-1]}}}",
            ends=f"{_TEST_REQUEST}.{{to_request,send_request}}",
            default_uri="/",
        ),
        Request("actix_web.web.Redirect.to", is_link=True),
        Custom("*.{insert_header,append_header}", _header),
        Custom(f"{_MOCK_SERVER}.{{start,start_async,new,new_async}}", _mock_server, is_pure=True),
        Custom(f"{_MOCK_SERVER}().{{uri,url,base_url}}", lambda call: _MOCK_ORIGIN + call.text("0"), is_pure=True),
    ],
    aliases={
        "{reqwest.blocking.Client,awc.Client}": "reqwest.Client",
        "reqwest.blocking.ClientBuilder": "reqwest.ClientBuilder",
        "{reqwest.blocking.Client,awc.Client,reqwest_middleware.ClientWithMiddleware,actix_test.TestServer}()": _CLIENT,
        "test": "actix_web.test",
    },
    member_readers={f"{{{_CLIENT_BUILDER},{_TEST_REQUEST}}}": keep_building},
)

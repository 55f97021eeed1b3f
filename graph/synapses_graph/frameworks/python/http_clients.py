"""requests, httpx, aiohttp's client and urllib."""

import re

from synapses_graph.frameworks.python._paths import VERBS, same_class
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Client, Custom, Request
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Object, Value

_SENDER = "{requests,requests.Session(),httpx,httpx.Client(),aiohttp.ClientSession()}"
_ORIGIN = re.compile(r"^\w+://[^/]*")


def _serves_in_process(call: Call) -> bool:
    transport = call.argument("transport")
    return call.argument("app") is not None or (isinstance(transport, Object) and "SGITransport" in transport.path)


def _in_process_client(call: Call) -> Value:
    """The application gets every request, whatever the host is."""
    return call.result(base_url=_ORIGIN.sub("", call.text("base_url")))


def _has_body(call: Call) -> bool:
    return call.argument("1|data") is not None


FRAMEWORK = Framework(
    name="HTTP clients",
    rules=[
        Custom("httpx.Client", _in_process_client, is_pure=True, when=_serves_in_process),
        Custom("starlette.testclient.TestClient", _in_process_client, is_pure=True),
        Client("httpx.Client", base_url="base_url"),
        Client("aiohttp.ClientSession", base_url="0|base_url"),
        Request(f"{_SENDER}.{VERBS}", url="0|url"),
        Request(f"{{{_SENDER},aiohttp}}.request", url="1|url", methods="0|method"),
        Request("{httpx,httpx.Client()}.stream", url="1|url", methods="0|method"),
        Request("aiohttp.ClientSession().ws_connect", url="0|url", method="WS"),
        Request("urllib.request.{urlopen,Request}", url="0|url", methods="method", method="POST", when=_has_body),
        Request("urllib.request.{urlopen,Request}", url="0|url", methods="method", method="GET"),
    ],
    aliases={
        **same_class("requests.{session,sessions.Session}", "requests.Session"),
        **same_class("httpx.AsyncClient", "httpx.Client"),
        **same_class("aiohttp.client.ClientSession", "aiohttp.ClientSession"),
    },
)

"""HTTP clients whose type is unknown, such as a pytest fixture."""

import re

from synapses_graph.frameworks.python._paths import VERBS
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Request
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START
from synapses_graph.wiring.values import Object

_CLIENT_NAME = re.compile(r"client|session|http|api|app|browser|\ba?c\b", re.IGNORECASE)
_DATA_NAME = re.compile(r"(?:s|data|json|dict|map|ping|spec|schema|config|table|registry|tree|store)\b", re.IGNORECASE)
# These take a URL as a client does, and send nothing.
_MOCK_NAME = re.compile(r"mock|factory|respons|respx|rsps|httpretty|pook|cache|redis|\b(?:a?rf|m)\b", re.IGNORECASE)


def _is_url(text: str) -> bool:
    return text.startswith(("/", "http", HOLE_START, ROUTE_NAME_START)) and ("/" in text or ROUTE_NAME_START in text)


def _is_client(call: Call) -> bool:
    """A dictionary has `get` too, so outside tests the receiver must be named like a client."""
    receiver, file = call.receiver, call.frame.file
    if call.decorated is not None or not isinstance(receiver, Object | Definition):
        return False
    written = call.lazy.label().rpartition(".")[0].rpartition(".")[2]
    names = f"{written} {receiver.label}" if isinstance(receiver, Object) else written
    if _MOCK_NAME.search(names) or (
        isinstance(receiver, Object) and not receiver.is_unknown and _MOCK_NAME.search(receiver.path)
    ):
        return False
    if _CLIENT_NAME.search(names):
        return True
    is_lookup = call.name == "get" and (not written or bool(_DATA_NAME.search(names)))
    return file.language.is_test(file.path) and not is_lookup


def _sends_url(call: Call) -> bool:
    return _is_client(call) and _is_url(call.text("0|url|path"))


def _sends_method_and_url(call: Call) -> bool:
    return _is_client(call) and bool(method_in_name(call.text("0|method"))) and _is_url(call.text("1|url|path"))


FRAMEWORK = Framework(
    name="Any client",
    rules=[
        Request(f"*.{VERBS}", url="0|url|path", when=_sends_url),
        Request("*.{request,generic}", url="1|url|path", methods="0|method", when=_sends_method_and_url),
        Request("*.client.open", url="0|path", methods="method", method="GET", when=_sends_url),
    ],
)

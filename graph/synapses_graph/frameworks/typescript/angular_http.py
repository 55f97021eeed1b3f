"""Angular's HttpClient. An interceptor often adds the base URL."""

from pathlib import Path

from synapses_graph.frameworks.typescript._requests import VERBS, Send
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.values import Object, Value

_CLIENT = "@angular/common/http.HttpClient()"


def _injected(call: Call) -> Value:
    token = call.argument("0")
    if isinstance(token, Definition) and token.is_class:
        return token.instance()
    return call.result(f"{token.path}()" if isinstance(token, Object) and token.call is None else "*")


FRAMEWORK = Framework(
    name="Angular HttpClient",
    stub=Stub(Path(__file__).with_name("angular_http.d.ts"), ("@angular/common/http.HttpClient",)),
    rules=[
        Custom("@angular/core.inject", _injected, is_pure=True),
        Send(f"{_CLIENT}.{VERBS}", has_hidden_base=True),
        Send(f"{_CLIENT}.request", url="1", methods="0", has_hidden_base=True),
        Send("@angular/common/http.httpResource", url="0.url|0", options="0", method="GET", has_hidden_base=True),
    ],
)

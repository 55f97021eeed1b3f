"""Retrofit, in which an annotated method of an interface sends a request."""

import re

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS, RequestRow
from synapses_graph.wiring.strings import hole


def _request(call: Call) -> None:
    """The base URL is given where the client is built."""
    if url := re.sub(r"\{(\w+)\}", lambda found: hole(found[1]), call.text("value")):
        base = "" if "://" in url else f"{hole('baseUrl')}/"
        call.emit(RequestRow(base + url.removeprefix("/"), call.name))


def _has_path(call: Call) -> bool:
    """JAX-RS has annotations of the same names, which take no value."""
    return call.decorated is not None and call.argument("value") is not None


_VERBS = ",".join(HTTP_METHODS)
FRAMEWORK = Framework(name="Retrofit", rules=[Custom(f"retrofit2.http.{{{_VERBS}}}", _request, when=_has_path)])

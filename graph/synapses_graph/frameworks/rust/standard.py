"""The parts of the standard library and of the `url`, `http` and `tower` crates that wiring passes through."""

from synapses_graph.frameworks.rust._builders import (
    METHODS,
    SAME_BUILDER,
    first_argument,
    keep_building,
    receiver,
    request_builder,
)
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import ListValue, Object, Spread, Value

_REQUEST_BUILDER = "http.request.Builder()"
_HTTP = "{hyper,axum.http,hyper.http}"


def _environment_variable(call: Call) -> Value:
    """Its value is unknown, so a default that follows it is used."""
    return Object(label=call.known_text("0"))


def _trimmed(call: Call) -> Value:
    text, trimmed = call.text("this"), call.text("0")
    return text.removeprefix(trimmed) if "start" in call.name else text.removesuffix(trimmed)


def _is_url_join(call: Call) -> bool:
    base = call.receiver
    return isinstance(base, Object) or (isinstance(base, str) and "://" in base)


def _joined_url(call: Call) -> Value:
    """An absolute path replaces the base's path, and a relative one only its last segment."""
    path = call.text("0")
    if "://" in path:
        return path
    scheme, separator, rest = call.text("this").rpartition("://")
    host, *segments = rest.split("/")
    kept = [] if path.startswith("/") else segments[:-1]
    return "/".join((scheme + separator + host, *kept, path.removeprefix("/")))


def _more_layers(call: Call) -> Value:
    earlier = call.argument("this.layers") or ListValue(())
    return call.result("tower.ServiceBuilder()", layers=ListValue((Spread(earlier), *call.positional[:1])))


FRAMEWORK = Framework(
    name="Rust's common crates",
    rules=[
        Custom(SAME_BUILDER, receiver, is_pure=True),
        Custom("std.env.var", _environment_variable, is_pure=True),
        Custom("String().trim_{start,end}_matches", _trimmed, is_pure=True),
        Custom("{url,reqwest}.Url.parse", first_argument, is_pure=True),
        Custom("http.Uri.{from_static,try_from,from_str}", first_argument, is_pure=True),
        Custom("{String(),url.Url(),reqwest.Url()}.join", _joined_url, when=_is_url_join, is_pure=True),
        Custom("tower.ServiceBuilder().{layer,option_layer}", _more_layers, is_pure=True),
        *request_builder(
            _REQUEST_BUILDER,
            starts=f"{{http.Request.{{builder,{METHODS[1:-1]}}},http.request.Builder.new}}",
            ends=f"{_REQUEST_BUILDER}.body",
        ),
    ],
    aliases={
        f"{{{_HTTP}.Request,axum.extract.Request}}": "http.Request",
        f"{_HTTP}.request.Builder": "http.request.Builder",
        f"{_HTTP}.request.Builder()": _REQUEST_BUILDER,
        f"{_HTTP}.Uri": "http.Uri",
        "tower.ServiceBuilder.new()": "tower.ServiceBuilder()",
        "tower.builder.ServiceBuilder": "tower.ServiceBuilder",
    },
    member_readers={f"{{{_REQUEST_BUILDER},tower.ServiceBuilder()}}": keep_building},
)

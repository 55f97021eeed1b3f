"""HttpClient, the test clients that are made of it, and Refit."""

import re

from msgspec.structs import replace

from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START, hole
from synapses_graph.wiring.values import Object, Value, as_text

_CLIENT = "HttpClient()"
_SENDING = (
    "{{Get,GetString,GetStream,GetByteArray,Post,Put,Patch,Delete}Async,{Get,Delete}FromJsonAsync,"
    "{Post,Put,Patch}AsJsonAsync,GetFromJsonAsAsyncEnumerable}"
)
_ORIGIN = re.compile(r"[^/]*//[^/]*")
_IS_CLIENT = re.compile(r"(?i)(?:client|http)_?$").search


def _absolute(base: str, url: str) -> str:
    """A leading slash discards the base address's path, and any other URL replaces its last segment."""
    if "://" in url or ROUTE_NAME_START in url or (url.startswith(HOLE_START) and "//" not in base):
        return url
    origin = (
        found[0] if (found := _ORIGIN.match(base)) else base if base.startswith(HOLE_START) and "/" not in base else ""
    )
    if url.startswith("/") or base == origin:
        return f"{origin or (hole() if base.startswith(HOLE_START) else '')}/{url.removeprefix('/')}"
    return f"{base.rpartition('/')[0]}/{url}"


def _emit_request(call: Call, url: str, method: str) -> None:
    """A client that is handed in may have any base address. In a test, that is the application's."""
    base, file = call.argument("this.BaseAddress"), call.evaluator.file
    if base is None and url.startswith("/") and file.language.is_test(file.path):
        call.emit(RequestRow(url, method, confidence=Confidence.LIKELY))
    else:
        call.emit(RequestRow(_absolute(hole("BaseAddress") if base is None else as_text(base), url), method))


def _send_to_url(call: Call) -> Value:
    _emit_request(call, call.text("requestUri|0"), method_in_name(call.name))
    return call.result()


def _send_message(call: Call) -> Value:
    if url := call.text("0.RequestUri"):
        _emit_request(call, url, next(iter(call.methods("0.Method")), "") if call.argument("0.Method") else "GET")
    return call.result()


def _message(call: Call) -> Value:
    return call.result(Method=call.argument("Method|method|0"), RequestUri=call.argument("RequestUri|requestUri|1"))


def _set_property(call: Call) -> Value:
    subject = call.receiver
    if not isinstance(subject, Object):
        return subject
    return replace(subject, options=subject.options | {call.name.removeprefix("set_"): call.argument("0")})


def _test_client(call: Call) -> Value:
    """A test server takes every request, whatever host it names."""
    return call.result(_CLIENT, BaseAddress="")


def _created_client(call: Call) -> Value:
    """`IHttpClientFactory` has a method of this name too, whose clients are configured elsewhere."""
    is_test = call.frame.file.language.is_test(call.frame.file.path) and not isinstance(call.argument("0"), str)
    return _test_client(call) if is_test else call.result(_CLIENT)


def _is_named_as_client(call: Call) -> bool:
    """Caches and repositories have a `GetAsync` too."""
    receiver = call.lazy.operands[0].operands
    is_untyped = (
        not isinstance(call.receiver, Object) or call.receiver.is_unknown or not call.receiver.path.endswith("()")
    )
    return "Json" in call.name or (is_untyped and bool(receiver) and bool(_IS_CLIENT(receiver[0].label())))


def _refit_request(call: Call) -> Value:
    url = re.sub(r"\{\**([\w.]+)\}", lambda found: hole(found[1]), call.text("0"))
    call.emit(RequestRow(hole("BaseAddress") + url, method_in_name(call.name)))
    return None


def _is_on_interface(call: Call) -> bool:
    return call.decorated is not None and call.decorated.entity.parent.is_interface


FRAMEWORK = Framework(
    name="HttpClient",
    aliases={
        **{
            f"System.Net.Http.{name}{end}": name + end
            for name in ("HttpClient", "HttpRequestMessage", "HttpMethod")
            for end in ("", "()")
        },
    },
    rules=[
        Custom("HttpClient", lambda call: call.result(BaseAddress=call.argument("BaseAddress")), is_pure=True),
        Custom("HttpMethod", lambda call: call.argument("0"), is_pure=True),
        Custom("HttpRequestMessage", _message, is_pure=True),
        Custom("*.set_{BaseAddress,Method,RequestUri}", _set_property),
        Custom("IHttpClientFactory().CreateClient", lambda call: call.result(_CLIENT), is_pure=True),
        Custom("*.{CreateDefaultClient,GetTestClient}", _test_client, is_pure=True),
        Custom("{,*.}CreateClient", _created_client, is_pure=True),
        Custom("*.CreateHttpClient", lambda call: call.result(_CLIENT), is_pure=True),
        Custom(f"{_CLIENT}.{_SENDING}", _send_to_url),
        Custom(f"*.{_SENDING}", _send_to_url, when=_is_named_as_client),
        Custom("*.{Send,SendAsync}", _send_message),
        Custom("{Get,Post,Put,Patch,Delete,Head,Options}Attribute", _refit_request, when=_is_on_interface),
    ],
)

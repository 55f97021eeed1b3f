"""The web platform: fetch, XMLHttpRequest, sockets, the location, and links and forms in JSX."""

from synapses_graph.frameworks.typescript._requests import Link, Send, emit_link, method_of
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Value


def _request(call: Call) -> Value:
    return call.result("Request()", text=call.text("0"), method=method_of(call.argument("1"), "GET"))


def _submit_form(call: Call) -> Value:
    method = method_of(call.keywords, "GET")
    emit_link(call, call.argument("action"), method, Confidence.EXACT)
    return call.result()


def _is_link_component(call: Call) -> bool:
    """A library's button or menu item takes its URL as a link does. `<link>` and `<use>` only load files."""
    has_url = any(field.term[1] in ("href", "to") or not field.term[1] for field in call.keywords.fields)
    return has_url and bool(call.positional) and call.text("href.pathname|to.pathname|href|to").startswith("/")


def _has_method_first(call: Call) -> bool:
    return str(call.argument("0")).upper() in call.methods("0")


FRAMEWORK = Framework(
    name="Browser",
    callees=r"Link$|(?:[fF]etch|[rR]equest)\w*[\s)]*$",
    aliases={
        "{node-fetch,cross-fetch,cross-fetch.fetch,isomorphic-fetch,isomorphic-unfetch,unfetch,undici.fetch}": "fetch",
        "{fetch-retry,fetch-cookie}()": "fetch",
        "{*.,}{window,globalThis,self}.fetch": "fetch",
        "{*.,}{window,document,globalThis}.location": "location",
        "next/server.NextRequest": "Request",
    },
    rules=[
        Send("fetch", options="1", method="GET"),
        Send("undici.request", options="1", method="GET"),
        Custom("Request", _request, is_pure=True),
        Send("XMLHttpRequest().open", url="1", methods="0"),
        Send("*.open", url="1", methods="0", when=_has_method_first),
        Send("{WebSocket,ws,ws.WebSocket,EventSource,*.EventSource,eventsource}", method="GET"),
        Send("@microsoft/fetch-event-source.fetchEventSource", options="1", method="GET"),
        Send("{navigator,*.navigator}.sendBeacon", method="POST"),
        Link("{location.{assign,replace},window.open,*.window.open}"),
        Link("{Response,next/server.NextResponse}.{redirect,rewrite}"),
        Link("{*.a,*.area}", url="href"),
        Link("*.*", url="href|to", when=_is_link_component),
        Link("*.iframe", url="src"),
        Custom("*.form", _submit_form),
    ],
)

"""The requests of `java.net.http`, OkHttp and Apache HttpClient."""

from synapses_graph.frameworks.java._urls import builder_member, changed, send
from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom, Request
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Value

_BUILDER = "java.net.http.HttpRequest.Builder()"
_METHODS = "GET,POST,PUT,DELETE,HEAD,get,post,put,patch,delete,head,method"


def _set_method(call: Call) -> Value:
    return changed(call, method=method_in_name(call.name) or next(iter(call.methods("0")), ""))


def _build(call: Call) -> Value:
    if url := call.text("this.url"):
        method = call.argument("this.method")
        send(call, "", url, [method if isinstance(method, str) else "GET" if _is_one_chain(call) else ""])
    return call.result()


def _is_one_chain(call: Call) -> bool:
    """If the builder is kept in a variable, another statement may have set its method."""
    link = call.lazy
    while link.term[0] in (TermOp.CALL, TermOp.MEMBER):
        link = link.operands[0]
    return link.term[0] == TermOp.NAME


FRAMEWORK = Framework(
    name="Java's HTTP clients",
    member_readers={_BUILDER: builder_member},
    rules=[
        Custom(
            "{java.net.http.HttpRequest.newBuilder,okhttp3.Request.Builder}",
            lambda call: call.result(_BUILDER, url=call.text("0")),
            is_pure=True,
        ),
        Custom(f"{_BUILDER}.{{uri,url}}", lambda call: changed(call, url=call.text("0")), is_pure=True),
        Custom(f"{_BUILDER}.{{{_METHODS}}}", _set_method, is_pure=True),
        Custom(f"{_BUILDER}.build", _build),
        Request("org.apache.{http.client,hc.client5.http.classic}.methods.Http{Get,Post,Put,Patch,Delete,Head}"),
    ],
)

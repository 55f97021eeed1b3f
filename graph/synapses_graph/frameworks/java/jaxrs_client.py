"""The client of JAX-RS, also as Jersey's and Dropwizard's tests provide it."""

from synapses_graph.frameworks.java._urls import UNKNOWN_BASE, builder_member, changed, expand_template, join_url, send
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Value

_TARGET = "jakarta.ws.rs.client.WebTarget()"
_REQUEST = "jakarta.ws.rs.client.Invocation.Builder()"


def _target(call: Call) -> Value:
    """A test's container chooses the base of a relative URL, and leaves out the application's own path."""
    url = call.text("0")
    return call.result(_TARGET, url=url if "://" in url else join_url(UNKNOWN_BASE, url))


def _path(call: Call) -> Value:
    return changed(call, url=join_url(call.text("this.url") or UNKNOWN_BASE, call.text("0")))


def _invoke(call: Call) -> Value:
    methods = [method] if (method := method_in_name(call.name)) else call.methods("0") or [""]
    if url := call.text("this.url"):
        send(call, "", expand_template(url), methods)
    return call.result()


FRAMEWORK = Framework(
    name="JAX-RS client",
    aliases={"{javax.ws.rs.client.WebTarget,org.glassfish.jersey.client.JerseyWebTarget}()": _TARGET},
    member_readers={f"{{{_TARGET},{_REQUEST}}}": builder_member},
    rules=[
        # Only a chain that goes on with `.request()` and a method's name is taken for a request.
        Custom("{*,org.glassfish.jersey.test.JerseyTest()}.target", _target, is_pure=True),
        Custom(f"{_TARGET}.path", _path, is_pure=True),
        Custom(f"{_TARGET}.request", lambda call: changed(call, _REQUEST), is_pure=True),
        Custom(
            f"{_REQUEST}.{{get,post,put,delete,head,options,method,buildGet,buildPost,buildPut,buildDelete}}", _invoke
        ),
    ],
)

"""HTTP clients whose type is unknown, which are recognised by the shape of the call."""

import re

from synapses_graph.frameworks.typescript._fastify_plugins import is_on_plugin_parameter
from synapses_graph.frameworks.typescript._requests import VERBS, Send
from synapses_graph.wiring.calls import Call, handler_of
from synapses_graph.wiring.concepts import starts_with_url
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Object, Record

# These also have a `get` that takes a path, but they are routers, mocks or tables.
_NOT_A_CLIENT = re.compile(
    r"(?i:mock|nock|stub|pretender|mirage|intercept|cache|storage|redis|cookie|searchParams|headers)"
    r"|\b(?:msw|lodash|fs|memfs|(?:Weak)?Map|Record|List|String|Reflect|express|fastify|hono|koa)\b"
    r"|(?:\b(?:app|router|routes?|server|scope|map|store|files|_)|[a-z](?:App|Router|Routes?|Server|Scope|Map|Store))"
    r"(?:\(\))?\.\w+$"
)


def _may_be_client(call: Call) -> bool:
    """A server or a mock is given a function after the path."""
    if _NOT_A_CLIENT.search(call.path) or _NOT_A_CLIENT.search(call.lazy.label()):
        return False
    handlers = (handler_of(argument)[0] for argument in call.items("1:") if not _is_computed(argument))
    return not any(handler is not None and handler.is_function for handler in handlers)


def _is_computed(argument: object) -> bool:
    """`toPayload(form)` is a body, though `wrap(handler)` is a handler."""
    call = argument.call if isinstance(argument, Object) else None
    return call is not None and not any(handler_of(inner.value())[0] for inner in call.positional)


def _sends_url(call: Call) -> bool:
    return starts_with_url(call) and _may_be_client(call) and not is_on_plugin_parameter(call)


def _sends_options(call: Call) -> bool:
    is_url = isinstance(call.argument("0"), Record) and "/" in call.text("0.url")
    return is_url and call.argument("0.handler") is None and _may_be_client(call)


FRAMEWORK = Framework(
    name="Any client",
    rules=[
        Send(f"*.{VERBS}", has_hidden_base=True, when=_sends_url),
        Send("*.{$get,$post,$put,$patch,$delete}", has_hidden_base=True, when=_sends_url),
        Send("*.fetch", options="1", method="GET", has_hidden_base=True, when=_sends_url),
        Send("*.request", url="0.url", options="0", method="GET", has_hidden_base=True, when=_sends_options),
    ],
)

"""Fastify, with `fastify-plugin`. A plugin is a function, whose first parameter is the router that it adds to."""

from synapses_graph.frameworks.typescript import _fastify_plugins
from synapses_graph.frameworks.typescript._routers import (
    FASTIFY_PLUGIN_FILE,
    PATH_TO_REGEXP,
    VERBS,
    Endpoint,
    returns_receiver,
)
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Client, Configure, Custom, Request, Router
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Record

_APP = "fastify()"
_ANY_APP = "{fastify(),*}"  # A plugin's parameter is seldom typed, but no other library has these methods.


def _has_route_options(call: Call) -> bool:
    return isinstance(options := call.argument("0"), Record) and all(map(options.lazy, ("method", "handler")))


def _injects_url(call: Call) -> bool:
    return "/" in call.text("0.url|0.path|0")


FRAMEWORK = Framework(
    name="Fastify",
    syntax=PATH_TO_REGEXP,
    aliases={
        "fastify.fastify": "fastify",
        "fastify.FastifyInstance()": _APP,
        "fastify-plugin.fastifyPlugin": "fastify-plugin",
        "{fastify-autoload,@fastify/autoload.fastifyAutoload}": "@fastify/autoload",
    },
    indexed_patterns=[_fastify_plugins.PLUGIN_PATTERN, _fastify_plugins.REGISTER_PATTERN, FASTIFY_PLUGIN_FILE],
    rules=[
        Router("fastify", is_application=True),
        Endpoint(f"{_APP}.{VERBS}", options="1"),
        Endpoint(f"{_APP}.route", path="0.url|0.path", methods="0.method", handler="", options="0"),
        Endpoint("*.route", path="0.url|0.path", methods="0.method", handler="", options="0", when=_has_route_options),
        Custom(f"{_APP}.register", _fastify_plugins.register),
        Custom("*.register", _fastify_plugins.register, when=_fastify_plugins.is_registered_on_server),
        Custom("fastify-plugin", _fastify_plugins.unscoped_plugin, is_pure=True),
        Configure(f"{_APP}.addHook", middleware="1", when=_fastify_plugins.adds_request_hook),
        Configure("*.addHook", middleware="1", when=_fastify_plugins.adds_request_hook),
        Custom(
            f"{_ANY_APP}.{{withTypeProvider,setErrorHandler,setNotFoundHandler,setValidatorCompiler,"
            "setSerializerCompiler,decorateRequest,decorateReply,addSchema,addHook}",
            returns_receiver,
            is_pure=True,
        ),
        Custom(f"{_APP}.{{decorate,after}}", returns_receiver, is_pure=True),
        Request(f"{_APP}.inject", url="0.url|0.path|0", methods="0.method", method="GET", when=_injects_url),
        Request("*.inject", url="0.url|0.path|0", methods="0.method", method="GET", when=_injects_url),
        Client(f"{_APP}.inject", returns="light-my-request.Chain()"),
        Request(f"light-my-request.Chain().{VERBS}"),
    ],
)

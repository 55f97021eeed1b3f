"""Routers and responses whose type is unknown, which are recognised by their names and the shape of the call."""

import re

from synapses_graph.frameworks.typescript._fastify_plugins import is_on_plugin_parameter
from synapses_graph.frameworks.typescript._routers import (
    PATH_TO_REGEXP,
    SYNTAX_BY_IMPORT,
    VERBS,
    Endpoint,
    Use,
    declare_for_any_method,
    has_computed_method,
    has_handler,
    has_router_name,
    route_at_path,
    starts_with_path,
)
from synapses_graph.wiring.calls import Call, handler_of, router_identity
from synapses_graph.wiring.concepts import Custom, Render, Request, ends_with_function
from synapses_graph.wiring.definitions import is_parameter_identity
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.values import Record, is_unknown

_RESPONSE_NAME = re.compile(r"(?:_?res|resp|response|reply|ctx|context|c)\.(?:(?:response|status|code|type)\.)*\w+")
_HANDLER_PARAMETERS = re.compile(r"_?req(?:uest)? (?:res|response|reply)(?: next)?")
_VIEW_EXTENSIONS = ("ejs", "pug", "jade", "hbs", "handlebars", "njk", "nunjucks", "mustache", "liquid", "eta", "html")
VIEW_SUFFIXES = ("", *(f"{index}.{extension}" for index in ("", "/index") for extension in _VIEW_EXTENSIONS))


def _declares_route(call: Call) -> bool:
    if not has_handler(call) or not starts_with_path(call):
        return False
    if not (has_router_name(call) or _takes_request(call)):
        return is_on_plugin_parameter(call)
    options = call.argument("1")
    has_own_handler = isinstance(options, Record) and options.lazy("handler") is not None
    return ends_with_function(call) or has_own_handler or is_on_plugin_parameter(call)


def _takes_request(call: Call) -> bool:
    """Whatever a parameter is called, it is a router if it is given a function of a request and a response."""
    if not is_parameter_identity(router_identity(call.receiver)) or not is_unknown(call.receiver):
        return False
    handler, _ = handler_of(call.argument("-1"))
    found = handler.function() if handler is not None and handler.is_function else None
    return found is not None and bool(_HANDLER_PARAMETERS.fullmatch(" ".join(p.name for p in found[2].parameters)))


def _is_chain_start(call: Call) -> bool:
    return has_router_name(call) and len(call.positional) == 1 and starts_with_path(call)


def _is_response(call: Call) -> bool:
    return bool(_RESPONSE_NAME.fullmatch(call.lazy.label()))


def _starts_with_status(call: Call) -> bool:
    return _is_response(call) and has_handler(call) and "/" not in call.text("0") and "/" in call.text("1")


FRAMEWORK = Framework(
    name="Any router",
    syntax=PATH_TO_REGEXP,
    indexed_patterns=list(SYNTAX_BY_IMPORT),
    rules=[
        Endpoint(f"*.{VERBS}", options="1", when=_declares_route),
        Use("*.use", when=has_router_name),
        Custom("*.route", route_at_path, is_pure=True, when=_is_chain_start),
        Custom("*.*", declare_for_any_method, when=has_computed_method),
        Render("*.{render,view,viewAsync}", suffixes=VIEW_SUFFIXES, when=_is_response),
        Request("*.redirect", url="1", method="GET", is_link=True, when=_starts_with_status),
        Request("*.redirect", method="GET", is_link=True, when=_is_response),
    ],
)

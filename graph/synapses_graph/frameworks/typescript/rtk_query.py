"""RTK Query. The API's definition sends each endpoint's request, and so does a component that uses its hook."""

import re

from synapses_graph.frameworks.typescript._requests import joined_url, method_of, request_row
from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Client, Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.strings import hole
from synapses_graph.wiring.values import Lazy, Object, Record, Value

_PACKAGE = "@reduxjs/toolkit/query{,/react}"
_API = "@reduxjs/toolkit/query.createApi()"
_HOOK = f"{_API}.useEndpoint"
_HOOK_NAME = re.compile(r"use(?:Lazy)?(\w+?)(?:InfiniteQuery|Query|Mutation)")


def _api(call: Call) -> Value:
    """A custom base query hides the base URL."""
    base_query, endpoints = call.argument("0.baseQuery"), call.argument("0.endpoints")
    is_standard = isinstance(base_query, Object) and "base_url" in base_query.options
    base = call.argument("0.baseQuery.base_url|this.base_url") if is_standard or base_query is None else hole()
    tables = endpoints.results() if isinstance(endpoints, Definition) else []
    table = next((table for table in tables if isinstance(table, Record)), Record(()))
    for _, endpoint in table.entries() if call.rows is not None else ():
        _send(call, base, endpoint)
    return call.result(_API, base_url=base, endpoints=table)


def _send(call: Call, base: Value, endpoint: Lazy) -> None:
    query = call.evaluator.call_at(endpoint).argument("0.query") if endpoint.term[0] == TermOp.CALL else None
    for request in query.results() if isinstance(query, Definition) else []:
        url, options = (request.get("url"), request) if isinstance(request, Record) else (request, None)
        if isinstance(url, str):
            call.emit(request_row(joined_url(base, url), method_of(options, "GET")))


def _hook(_: TermEvaluator, member: Object, name: str) -> Value:
    if (found := _HOOK_NAME.fullmatch(name)) and isinstance(api := member.receiver, Object):
        return Object(path=_HOOK, label=name, options=api.options | {"name": found[1]})
    return None


def _use_hook(call: Call) -> Value:
    endpoints = call.argument("callee.endpoints")
    for name, endpoint in endpoints.entries() if isinstance(endpoints, Record) and call.rows is not None else ():
        if name[:1].upper() + name[1:] == call.argument("callee.name"):
            _send(call, call.argument("callee.base_url"), endpoint)
    return call.result("*")


FRAMEWORK = Framework(
    name="RTK Query",
    callees=r"\buse\w+(?:Query|Mutation)$",
    member_readers={_API: _hook},
    rules=[
        Client(f"{_PACKAGE}.fetchBaseQuery", base_url="0.baseUrl"),
        Custom(f"{_PACKAGE}.retry", lambda call: call.argument("0"), is_pure=True),
        Custom(f"{{{_PACKAGE}.createApi,{_API}.injectEndpoints}}", _api),
        Custom(f"{_API}.enhanceEndpoints", lambda call: call.receiver, is_pure=True),
        Custom(_HOOK, _use_hook),
    ],
)

"""net/http's server: `ServeMux`, the default mux and redirects."""

import re

from synapses_graph.frameworks.go._handlers import SERVE_MUX, target_of
from synapses_graph.frameworks.go._rules import Handle, NewRouter, stripped_prefix
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Request
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import ANY_PATH, Path, PathSyntax, marker, parameter
from synapses_graph.wiring.rows import MountRow, RouterRow
from synapses_graph.wiring.values import Object, Value

_HOST = re.compile(r"^[\w.:-]+(?=/)")
_DEFAULT_MUX_ID = "net/http.DefaultServeMux"


class _MuxSyntax(PathSyntax, frozen=True, kw_only=True):
    """A pattern that ends with a slash matches everything below it, unless `{$}` follows."""

    def parse(self, text: str) -> Path:
        path = super().parse(_HOST.sub("", text).removesuffix("{$}")).pattern
        return Path(
            path + (marker("{$}") if text.endswith("{$}") else parameter("", ANY_PATH) if text.endswith("/") else "")
        )


def _default_mux() -> Object:
    return Object(path=SERVE_MUX, identity=_DEFAULT_MUX_ID, rows=(RouterRow(_DEFAULT_MUX_ID, is_application=True),))


def _package_member(_evaluator: object, _member: Object, name: str) -> Value:
    if name.startswith("Method"):
        return name.removeprefix("Method").upper()
    return _default_mux() if name == "DefaultServeMux" else None


class _HandleByDefault(Handle, frozen=True, kw_only=True):
    def apply(self, call: Call) -> Value:
        call.callee = Object(path=call.path, receiver=_default_mux())
        return super().apply(call)


def _serve(call: Call, selector: str) -> Value:
    """The wrappers around a server's router are the middleware of all its routes."""
    target = target_of(call.argument(selector))
    if target.router is not None and (target.steps or target.stripped):
        call.emit(MountRow("", call.router(target.router), stripped_prefix(call, target), steps=target.steps))
    return call.result()


def _sets_server_handler(call: Call) -> bool:
    holder = call.argument("2")
    holder = getattr(holder, "instance", holder)
    return isinstance(holder, Object) and holder.path == "net/http.Server()"


FRAMEWORK = Framework(
    name="net/http",
    syntax=_MuxSyntax(parameter=r"\{\w+(?P<rest>\.\.\.)?\}", joining="slash"),
    router_pattern=r"(?:New)?ServeMux",
    member_readers={"net/http": _package_member},
    rules=[
        NewRouter("net/http.NewServeMux", returns=SERVE_MUX),
        Handle(f"{SERVE_MUX}.{{Handle,HandleFunc}}"),
        _HandleByDefault("net/http.{Handle,HandleFunc}"),
        Custom("net/http.{HandlerFunc,Handler}", lambda call: call.argument("0"), is_pure=True),
        Custom("net/http.{ListenAndServe,Serve}", lambda call: _serve(call, "1")),
        Custom("net/http.ListenAndServeTLS", lambda call: _serve(call, "3")),
        Custom("*._store", lambda call: _serve(call, "1"), when=_sets_server_handler),
        Request("net/http.Redirect", url="2", is_link=True),
        Request("net/http.RedirectHandler", is_link=True),
    ],
)

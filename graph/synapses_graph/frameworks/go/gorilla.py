"""gorilla/mux. A route is built by a chain of calls in any order, and exists once it has a handler."""

from synapses_graph.frameworks.go._handlers import GORILLA, target_of
from synapses_graph.frameworks.go._rules import Handle, NewRouter, add_route
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Configure, Custom, NamedUrl
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import ANY_PATH, BRACES, Path, PathSyntax, parameter, unknown_part
from synapses_graph.wiring.rows import RouteRow, RouterRow
from synapses_graph.wiring.values import Object, Value

_PACKAGE = "github.com/gorilla/mux"
_DRAFT = "gorilla.Route()"  # It has no handler yet.
_ROUTE = "gorilla.HandledRoute()"
_MATCHERS = "Host,Schemes,Headers,HeadersRegexp,Queries,MatcherFunc,BuildVarsFunc"


def _build(call: Call) -> Value:
    draft = call.receiver
    options = dict(draft.options) if isinstance(draft, Object) and draft.path == _DRAFT else {"router": draft}
    if call.name in ("Path", "PathPrefix"):
        options["pattern"] = call.text("this.pattern" if "pattern" in options else "").removesuffix("/") + call.text(
            "0"
        )
        options["open_ended"] = "yes" if call.name == "PathPrefix" else None
    elif call.name in ("Methods", "Name"):
        options[call.name] = call.argument(":" if call.name == "Methods" else "0")
    return call.result(_DRAFT, **options)


def _handle(call: Call) -> Value:
    """Without a path, the route is chosen by a function, or by a call that comes later."""
    rest = parameter("", ANY_PATH) if call.argument("this.open_ended") else ""
    has_path = call.argument("this.pattern") is not None
    path = Path(call.pattern("this.pattern").pattern + rest if has_path else unknown_part())
    route = RouteRow("", "", path, call.methods("this.Methods"), call.known_text("this.Name"))
    return add_route(call, call.argument("this.router|this"), route, target_of(call.argument("0")), _ROUTE)


def _subrouter(call: Call) -> Value:
    row = RouterRow("", call.pattern("this.pattern"), methods=call.methods("this.Methods"))
    return call.new_router(GORILLA, row, call.argument("this.router|this"))


def _same(call: Call) -> Value:
    return call.receiver


FRAMEWORK = Framework(
    name="gorilla/mux",
    syntax=PathSyntax(
        parameter=BRACES.parameter.replace(r"\w+", r"[\w-]+"),
        has_regex_types=True,
        joining="slash",
        takes_first_match=True,
    ),
    router_pattern="NewRouter|Router|Subrouter",
    aliases={f"{_PACKAGE}.Router()": GORILLA, f"{_PACKAGE}.Route()": _DRAFT},
    rules=[
        NewRouter(f"{_PACKAGE}.NewRouter", returns=GORILLA),
        Handle(f"{GORILLA}.{{Handle,HandleFunc}}", returns=_ROUTE),
        Custom(f"{{{GORILLA},{_DRAFT}}}.{{NewRoute,Path,PathPrefix,Methods,Name,{_MATCHERS}}}", _build, is_pure=True),
        Custom(f"{_DRAFT}.{{Handler,HandlerFunc}}", _handle),
        Custom(f"{_DRAFT}.Subrouter", _subrouter, is_pure=True),
        Configure(f"{_ROUTE}.Methods", methods=":"),
        Configure(f"{_ROUTE}.Name", name="0"),
        Configure(f"{GORILLA}.Use", middleware=":"),
        NamedUrl(f"{GORILLA}.{{Get,GetRoute}}"),
        Custom(f"{_ROUTE}.{{Path,PathPrefix,{_MATCHERS}}}", _same, is_pure=True),
        Custom(f"{GORILLA}.{{StrictSlash,SkipClean,UseEncodedPath}}", _same, is_pure=True),
        Custom("String().{URL,URLPath}", _same, is_pure=True),
    ],
)

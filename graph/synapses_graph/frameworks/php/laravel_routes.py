"""Laravel's routes, the files that they are in, and the names of middleware."""

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.frameworks.php import _laravel_groups as groups
from synapses_graph.frameworks.php._laravel import LARAVEL, facade, method_of
from synapses_graph.frameworks.php._laravel_actions import Found, controller_method, handler_of
from synapses_graph.frameworks.php._laravel_groups import REGISTRAR, ROUTER, SYNTAX, Attributes
from synapses_graph.frameworks.php._laravel_resources import Resource
from synapses_graph.frameworks.php._laravel_terms import chained_calls, entries, option
from synapses_graph.frameworks.php.laravel_inertia import inertia_page
from synapses_graph.frameworks.templates._blade_names import view_paths
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import ANY_PATH, UUID
from synapses_graph.wiring.rows import MountRow, ProvidesRow, RenderRow, RequestRow, RouteRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Lazy, Record, Value, as_text

_ANY_ROUTER = f"{{{ROUTER},{REGISTRAR},*.$router}}"
_ATTRIBUTES = (
    "prefix,name,as,middleware,namespace,controller,domain,where,whereNumber,whereAlpha,whereAlphaNumeric,whereUuid,"
    "whereUlid,whereIn,withoutMiddleware,scopeBindings,withoutScopedBindings,missing,can"
)
_CONSTRAINTS = {
    "whereNumber": "[0-9]+",
    "whereAlpha": "[a-zA-Z]+",
    "whereAlphaNumeric": "[a-zA-Z0-9]+",
    "whereUuid": UUID,
    "whereUlid": "[0-9A-Za-z]{26}",
}
_NO_HANDLER: Found = (None, Confidence.EXACT)
# `Auth::routes()` declares these. Each has the option that turns it off or on, a method, a path, an action and a name.
_AUTH_ROUTES = """
    login GET login LoginController@showLoginForm login
    login POST login LoginController@login
    logout POST logout LoginController@logout logout
    register GET register RegisterController@showRegistrationForm register
    register POST register RegisterController@register
    reset GET password/reset ForgotPasswordController@showLinkRequestForm password.request
    reset POST password/email ForgotPasswordController@sendResetLinkEmail password.email
    reset GET password/reset/{token} ResetPasswordController@showResetForm password.reset
    reset POST password/reset ResetPasswordController@reset password.update
    confirm GET password/confirm ConfirmPasswordController@showConfirmForm password.confirm
    confirm POST password/confirm ConfirmPasswordController@confirm
    verify GET email/verify VerificationController@show verification.notice
    verify GET email/verify/{id}/{hash} VerificationController@verify verification.verify
    verify POST email/resend VerificationController@resend verification.resend
"""


class _Details(Struct):
    """What the calls before and after a route's own add to it."""

    prefix: str
    name: str
    middleware: list[Value]
    patterns: dict[str, str]
    is_fallback: bool = False


def _details(call: Call, array: Value) -> _Details:
    given = groups.attributes_of(call, array)
    details = _Details(given.prefix, given.name, list(given.middleware), {})
    _add_patterns(details, option(array, "where"))
    for name, later in chained_calls(call):
        if name == "name":
            details.name += later.text("0")
        elif name == "prefix":
            details.prefix = f"{later.text('0').strip('/')}/{details.prefix}"
        elif name in ("middleware", "can"):
            details.middleware += later.items("0:") if name == "middleware" else [f"can:{later.text('0')}"]
        elif name == "where" and isinstance(later.argument("0"), str):
            details.patterns[later.text("0")] = later.text("1")
        elif name == "where":
            _add_patterns(details, later.argument("0"))
        elif name in _CONSTRAINTS:
            details.patterns.update(dict.fromkeys(map(as_text, later.items("0")), _CONSTRAINTS[name]))
        details.is_fallback = details.is_fallback or name == "fallback"
    return details


def _add_patterns(details: _Details, array: Value) -> None:
    details.patterns.update((key, as_text(value)) for key, value in entries(array) if isinstance(key, str))


def _declare(call: Call, methods: tuple[str, ...], uri: str, found: Found, details: _Details) -> None:
    patterns = {name: regex.strip("^$") for name, regex in details.patterns.items() if not has_hole(regex)}
    path = replace(SYNTAX, types=patterns).parse("/".join(filter(None, (details.prefix.strip("/"), uri.strip("/")))))
    steps, (handler, confidence) = groups.steps_of(call, tuple(details.middleware)), found
    route = RouteRow(groups.group_of(call.lazy), call.identity(uri, methods), path, methods, details.name)
    key = handler.key if handler else None
    call.emit(replace(route, handler=key, steps=steps, confidence=confidence, is_fallback=details.is_fallback))


def _route(call: Call) -> Value:
    if call.rows is not None and call.argument("uri|0") is not None:
        start = int(call.name in ("match", "addRoute"))
        methods = call.methods("methods|0" if start else "") or (
            () if start or call.name == "any" else (call.name.upper(),)
        )
        action = call.argument(f"action|{start + 1}")
        action = next((later.argument("0") for name, later in chained_calls(call) if name == "uses"), action)
        methods = tuple(method for method in methods if method != "HEAD") or methods
        _declare(call, methods, call.text(f"uri|{start}"), handler_of(call, action), _details(call, action))
    return call.result()


def _fallback(call: Call) -> Value:
    if call.rows is not None:
        details = replace(_details(call, None), patterns={"fallbackPlaceholder": ANY_PATH}, is_fallback=True)
        _declare(call, ("GET",), "{fallbackPlaceholder}", handler_of(call, call.argument("0")), details)
    return call.result()


def _route_without_action(call: Call) -> Value:
    if call.rows is not None:
        is_redirect = call.name.lower().endswith("redirect")
        _declare(call, () if is_redirect else ("GET",), call.text("uri|0"), _NO_HANDLER, _details(call, None))
        if call.name == "view":
            call.emit(RenderRow(view_paths(call.text("view|1"))))
        elif call.name == "inertia":
            call.emit(*inertia_page(call, call.known_text("component|1")))
        elif is_redirect and (url := call.text("destination|1")).startswith("/"):
            call.emit(RequestRow(url, is_link=True))
    return call.result()


def _resources(call: Call) -> Value:
    if call.rows is not None:
        is_several = call.name.endswith("s")
        options = call.argument("options|1" if is_several else "options|2")
        resource, details = Resource(call, options), _details(call, options)
        one = [(call.argument("name|0"), call.argument("controller|1"))]
        for name, controller in entries(call.argument("0")) if is_several else one:
            for route in resource.routes(as_text(name)):
                own = _Details("", route.name, [*details.middleware, *route.middleware], details.patterns)
                _declare(call, route.methods, route.uri, controller_method(call, controller, route.action), own)
    return call.result()


def _auth_routes(call: Call) -> Value:
    options = dict(entries(call.argument("0")))
    for line in _AUTH_ROUTES.strip().splitlines() if call.rows is not None else ():
        switch, method, uri, action, name, *_ = *line.split(), ""
        found = handler_of(call, f"Auth\\{action}")
        if options.get(switch, found[0] if switch == "confirm" else switch != "verify"):
            _declare(call, (method,), uri, found, _Details("", name, [], {}))
    return None


def _with_routing(call: Call) -> Value:
    if call.rows is not None:
        prefix = call.text("apiPrefix") if call.argument("apiPrefix") is not None else "api"
        groups.mount(call, call.argument("web|1"), Attributes(middleware=("web",)))
        groups.mount(call, call.argument("api|2"), Attributes(prefix, middleware=("api",)))
        if health := call.text("health"):
            _declare(call, ("GET",), health, _NO_HANDLER, _Details("", "", [], {}))
    return call.result()


def _load(call: Call) -> Value:
    if call.rows is not None and "route" in (call.text("0") + call.frame.file.path).lower():
        groups.mount(call, call.argument("0"), Attributes())
    return call.result()


def _provide_middleware(call: Call) -> Value:
    has_name = isinstance(call.argument("0"), str)
    for name, value in [(call.argument("0"), call.argument("1"))] if has_name else entries(call.argument("0")):
        call.emit(*_middleware_rows(name, call.evaluator.members.items(value)))
    return call.result()


def _middleware_rows(name: Value, classes: list[Value]) -> list[ProvidesRow]:
    handlers = (method_of(item, "handle") or item for item in classes if isinstance(item, Definition))
    return [ProvidesRow(groups.MIDDLEWARE, name, handler.key) for handler in handlers if isinstance(name, str)]


def _read_file(source: SourceFile) -> None:
    evaluator = source.evaluator
    for field in ("$middlewareAliases", "$routeMiddleware", "$middlewareGroups"):
        for kernel, arrays in source.assignments(field):
            for name, value in (entry for array in arrays if isinstance(array, Record) for entry in entries(array)):
                source.emit(kernel, *_middleware_rows(name, evaluator.members.items(value)))
    # A function that declares routes is in the group that calls it.
    frame = evaluator.frame_of(evaluator.file)
    for row, term in enumerate(frame.terms.rows if groups.declares_routes(frame) else ()):
        callee = Lazy(frame, term[3][0]).value() if term[0] == TermOp.CALL else None
        function = callee.function() if isinstance(callee, Definition) and callee.is_function else None
        if function and not function[2].is_anonymous and groups.declares_routes(function[0]):
            source.emit(
                source.module, MountRow(groups.group_of(Lazy(frame, row)), groups.function_group(*function[:2]))
            )


FRAMEWORK = Framework(
    name=LARAVEL,
    aliases={
        facade("Route"): ROUTER,
        "Illuminate.Contracts.Routing.Registrar()": ROUTER,
        "Laravel.Lumen.Routing.Router()": ROUTER,
    },
    router_pattern=r"Route(?=::)|router(?<=\$router)",
    rules=[
        Custom(f"{_ANY_ROUTER}.{{{_ATTRIBUTES}}}", groups.with_attribute, is_pure=True),
        Custom(f"{_ANY_ROUTER}.group", groups.group),
        Custom(f"{_ANY_ROUTER}.{{get,post,put,patch,delete,options,any,match,addRoute}}", _route),
        Custom(f"{_ANY_ROUTER}.fallback", _fallback),
        Custom(f"{_ANY_ROUTER}.{{view,redirect,permanentRedirect,inertia,livewire}}", _route_without_action),
        Custom("Livewire.Volt.Volt.route", _route_without_action),
        Custom(f"{_ANY_ROUTER}.{{resource,apiResource,singleton,apiSingleton}}{{,s}}", _resources),
        Custom(facade("Auth.routes"), _auth_routes),
        Custom("**.withRouting()", _with_routing),
        Custom("**.{require,loadRoutesFrom()}", _load),
        Custom(
            "Illuminate.Foundation.Configuration.Middleware().{alias,group,appendToGroup,prependToGroup}",
            _provide_middleware,
        ),
        Custom("**.{aliasMiddleware,middlewareGroup,pushMiddlewareToGroup}()", _provide_middleware),
    ],
    read_file=_read_file,
)

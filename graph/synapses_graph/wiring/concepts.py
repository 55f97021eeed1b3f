"""The kinds of rule that frameworks are described with. A field that names an argument is a selector (`calls.py`)."""

from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, handler_of, method_in_name, step_of_call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Rule
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import (
    ANY_METHOD,
    MiddlewareRow,
    MountRow,
    ProvidesRow,
    RenderRow,
    RequestRow,
    RouteRow,
    RouterRow,
    Step,
)
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START, has_hole, url_of_route
from synapses_graph.wiring.values import UNKNOWN_ROOT, Object, Value, as_text

# It is given a route whose handler is a class or an instance, and returns a route for each method that handles it.
ViewExpander = Callable[[Call, RouteRow, Definition], list[RouteRow]]


class Concept(Rule, frozen=True, kw_only=True):
    when: Callable[[Call], bool] | None = None
    # This is the access path of the result. With `this`, the call returns its receiver, so that calls can be chained.
    returns: str = ""
    syntax: PathSyntax | None = None  # It replaces the framework's.

    def accepts(self, call: Call) -> bool:
        return self.when is None or self.when(call)

    @property
    def own_syntax(self) -> PathSyntax | None:
        return self.syntax

    def _result(self, call: Call) -> Value:
        return call.receiver if self.returns == "this" else call.result(self.returns)

    @property
    def _confidence(self) -> Confidence:
        """A rule for any receiver goes by the call's shape alone."""
        return Confidence.LIKELY if self.call.startswith(UNKNOWN_ROOT) else Confidence.EXACT


class Router(Concept, frozen=True, kw_only=True):
    """The call makes a router: an application, a blueprint, or a group within the router `parent`."""

    parent: str = ""
    prefix: str = ""
    name: str = ""
    name_separator: str = "."
    methods: str = ""
    middleware: str = ""
    routes: str = ""  # These routers, routes or functions are mounted on the new one.
    is_application: bool = False
    needs_mount: bool = False  # It serves nothing by itself, so its prefix is unknown unless a mount is found.

    @property
    def makes_router(self) -> bool:
        return True

    def apply(self, call: Call) -> Value:
        namespace = name + self.name_separator if (name := call.known_text(self.name)) else ""
        row = RouterRow("", call.pattern(self.prefix), namespace, call.methods(self.methods), self.is_application)
        row = replace(row, needs_mount=self.needs_mount)
        router = call.new_router(self.returns, row, call.argument(self.parent), call.steps(self.middleware))
        for child in call.items(self.routes) if call.rows is not None else ():
            call.emit(MountRow(call.router(router), call.router(child)))
        return router


class Mount(Concept, frozen=True, kw_only=True):
    """The call puts routers under another. Without `router`, it makes a new one to hold them, and returns that."""

    router: str = "this"
    child: str
    prefix: str = ""
    name: str = ""
    name_separator: str = "."
    middleware: str = ""
    replaces_prefix: bool = False

    def apply(self, call: Call) -> Value:
        prefix = call.pattern(self.prefix)
        parent = call.argument(self.router) if self.router else _holder(call, self.returns, prefix)
        namespace = name + self.name_separator if (name := call.known_text(self.name)) else ""
        replaces = self.replaces_prefix and call.argument(self.prefix) is not None
        for child in call.items(self.child) if call.rows is not None else ():
            steps = call.steps(self.middleware)
            call.emit(MountRow(call.router(parent), mounted_router(call, child), prefix, namespace, steps, replaces))
        return self._result(call) if self.router else parent


class Route(Concept, frozen=True, kw_only=True):
    """The call declares a route. Unless it returns `this`, its result is the route, which later calls can use."""

    router: str = "this"
    path: str = "0"
    handler: str = "@"
    methods: str = ""
    method: str = ""  # This applies if `methods` gives none. By default it is the one in the callee's name, if any.
    name: str = ""
    is_named_after_handler: bool = False
    middleware: str = ""
    views: ViewExpander | None = None
    is_page: bool = False

    def apply(self, call: Call) -> Value:
        paths = [call.syntax.parse(as_text(path)) for path in call.items(self.path)] or [call.syntax.parse("")]
        route = _holder(call, "" if self.returns == "this" else self.returns, paths)
        if call.rows is not None:
            handler, wrappers = handler_of(call.argument(self.handler))
            steps = (*call.steps(self.middleware), *wrappers, *decorator_steps(call, handler))
            method = self.method or method_in_name(call.name)
            methods = call.methods(self.methods) or ((method,) if method not in ("", ANY_METHOD) else ())
            name = call.known_text(self.name) or (handler.name if handler and self.is_named_after_handler else "")
            router, key = call.router(call.argument(self.router)), handler.key if handler else None
            for path in paths:
                row = RouteRow(
                    router, route.identity, path, methods, name, key, steps, (), self.is_page, self._confidence
                )
                is_view = handler is not None and not handler.is_function
                call.emit(*(self.views(call, row, handler) if self.views and handler and is_view else [row]))
        return call.receiver if self.returns == "this" else route


class Configure(Concept, frozen=True, kw_only=True):
    """The call adds middleware to a router or a route, or gives a route its name or its methods."""

    router: str = "this"  # If this is empty, the middleware runs before every route.
    middleware: str = ""
    is_guard: bool = False  # The call itself is the middleware, as with `.RequireAuthorization()`.
    prefix: str = ""  # The middleware applies only under this path.
    is_ordered: bool = False
    name: str = ""
    methods: str = ""
    returns: str = "this"

    def apply(self, call: Call) -> Value:
        if call.rows is not None:
            router = call.router(call.argument(self.router))
            steps = (Step(call.name),) if self.is_guard else call.steps(self.middleware)
            if steps and (router or not self.router):
                call.emit(MiddlewareRow(router, steps, call.pattern(self.prefix), self.is_ordered))
            if router and (self.name or self.methods):
                call.emit(RouterRow(router, namespace=call.known_text(self.name), methods=call.methods(self.methods)))
        return self._result(call)


class Client(Concept, frozen=True, kw_only=True):
    """The call makes an HTTP client, whose requests start with `base_url`."""

    base_url: str = ""

    @property
    def has_effects(self) -> bool:
        return False

    def apply(self, call: Call) -> Value:
        return call.result(self.returns, base_url=call.argument(self.base_url))


class Request(Concept, frozen=True, kw_only=True):
    """The call sends a request, or with `is_link` only leads the browser to a URL."""

    url: str = "0"
    methods: str = ""
    method: str = ""  # This applies if `methods` is absent. By default it is the one in the callee's name, if any.
    base_url: str = "this.base_url"
    is_link: bool = False

    def apply(self, call: Call) -> Value:
        if call.rows is not None and (url := call.text(self.url)):
            base = "" if "://" in url else call.text(self.base_url)
            url = f"{base.removesuffix('/')}/{url.removeprefix('/')}" if base else url
            is_given = call.argument(self.methods) is not None
            for method in (
                (call.methods(self.methods) or [""]) if is_given else [self.method or method_in_name(call.name)]
            ):
                call.emit(RequestRow(url, method, self.is_link, self._confidence))
        return self._result(call)


class NamedUrl(Concept, frozen=True, kw_only=True):
    """The call returns the URL of the route with a name."""

    name: str = "0"

    def apply(self, call: Call) -> Value:
        name = call.text(self.name)
        if not name or has_hole(name):
            return call.result()
        call.emit(RequestRow(url_of_route(name), is_link=True, confidence=self._confidence))
        return url_of_route(name)


class Render(Concept, frozen=True, kw_only=True):
    """The call renders a template. If the argument is a list, it renders the first one that exists."""

    template: str = "0"
    suffixes: tuple[str, ...] = ("",)  # The framework adds one of these to the name.

    def apply(self, call: Call) -> Value:
        if call.rows is not None and (names := [as_text(item) for item in call.items(self.template)]):
            call.emit(RenderRow(tuple(name + suffix for name in names for suffix in self.suffixes), self._confidence))
        return self._result(call)


class Register(Concept, frozen=True, kw_only=True):
    """The call registers a function under a name, as for a template filter. By default that is the function's own."""

    namespace: str
    function: str = "@"
    name: str = ""

    def apply(self, call: Call) -> Value:
        function, _ = handler_of(call.argument(self.function))
        if function is not None and function.key is not None:
            name = call.argument(self.name)
            call.emit(ProvidesRow(self.namespace, name if isinstance(name, str) else function.name, function.key))
        return self._result(call)


class Custom(Concept, frozen=True):
    """The call means something that no other rule can say, so a function emits its rows and returns its result."""

    function: Callable[[Call], Value]
    is_pure: bool = False  # The function emits no rows.
    is_router: bool = False  # The function makes a router.

    @property
    def has_effects(self) -> bool:
        return not self.is_pure

    @property
    def makes_router(self) -> bool:
        return self.is_router

    def apply(self, call: Call) -> Value:
        return self.function(call)


def Ignore(call: str) -> Rule:  # noqa: N802
    """The call only looks like a route or a request, as a mock's does, so no rule for any receiver applies to it."""
    return Custom(call, Call.result, is_pure=True)


def _holder(call: Call, path: str, distinction: object) -> Object:
    holder = call.result(path)
    holder.identity = call.identity(distinction)
    return holder


def mounted_router(call: Call, child: Value) -> str:
    """Return the id of what is mounted, which is empty if it is the result of code that could not be followed."""
    if isinstance(child, Object) and not child.is_unknown:
        return call.router(child) or child.path
    return "" if isinstance(child, Object) and not child.rows and child.call is not None else call.router(child)


def decorator_steps(call: Call, handler: Definition | None) -> tuple[Step, ...]:
    """Return a handler's decorators, other than those that declare its routes."""
    decorators = handler.decorators() if handler and not handler.is_anonymous else []
    knows = call.evaluator.models.knows
    return tuple(step_of_call(d) for d in decorators if not (knows(d.path) or knows(f"{UNKNOWN_ROOT}.{d.name}")))


# These conditions suit a rule for any receiver.


def starts_with_url(call: Call) -> bool:
    url = call.argument("0")
    if not isinstance(url, str):
        return False
    return url.startswith(("/", "http", HOLE_START, ROUTE_NAME_START)) and ("/" in url or ROUTE_NAME_START in url)


def ends_with_function(call: Call) -> bool:
    handler, _ = handler_of(call.argument("-1"))
    return handler is not None and handler.is_function

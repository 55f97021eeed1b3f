"""What Express and the frameworks modelled on it share: a path that is followed by a chain of functions."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, handler_of, method_in_name, step_of
from synapses_graph.wiring.concepts import Configure, Route, mounted_router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import REGEX, Path, PathSyntax, as_written, has_unknown_part, unknown_part
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.strings import HOLE_START
from synapses_graph.wiring.values import Lazy, Object, Record, Value, as_text, is_unknown

VERBS = "{get,post,put,patch,delete,del,head,options,all}"
# Versions of path-to-regexp write an optional part as `/:id?` or `{/:id}`, and the rest as `*`, `(.*)` or `/:path*`.
PATH_TO_REGEXP = PathSyntax(
    parameter=r"(?P<rest>\{/?\*\w+\}|\*\w*|(?::\w+)?\(\.\*\)|(?<=/):\w+[*+](?=/|$))"
    r"|:[a-zA-Z_]\w*(?:\((?P<type>(?:[^()]|\([^()]*\))+)\))?(?P<optional>\?)?",
    has_regex_types=True,
)
EXPRESS = replace(PATH_TO_REGEXP, ignores_case=True, takes_first_match=True)
_IMPORT = r"""["']{}["']"""
FASTIFY_IMPORT = _IMPORT.format(r"(?:fastify(?:-[\w-]+)?|@fastify/[\w-]+)")
# These are the ways of matching that a router of unknown type may have. The first wins a tie.
SYNTAX_BY_IMPORT = {
    _IMPORT.format("(?:express|koa)"): EXPRESS,
    _IMPORT.format(r"hono(?:/\w+)?"): replace(PATH_TO_REGEXP, takes_first_match=True),
    FASTIFY_IMPORT: PATH_TO_REGEXP,
}
FASTIFY_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
_ROUTER_TYPES = ("express()", "express.Router()", "koa()", "@koa/router()", "hono.Hono()")
_APPLICATION_TYPES = ("express()", "koa()")
_OPTIONAL_GROUP = re.compile(r"\{([/.][^{}]*)\}")
_PATH_NAME = re.compile(r"(?i:path|prefix|ur[li]|base|root|endpoint|namespace)\w*$|\b[A-Z_\d]{2,}$")
_ROUTER_NAME = re.compile(r"(?i)(?:app|application|router|\broutes?|fastify|server|\binstance)$")
FASTIFY_PLUGIN_FILE = r"FastifyPlugin|fastify-plugin"
_REQUEST_AND_RESPONSE = re.compile(r"_?req(?:uest)? _?res(?:p|ponse)?")
_MAX_OPTIONAL_GROUPS = 3


class Endpoint(Route, frozen=True, kw_only=True):
    """The call declares a route. The last function of `handler` is the handler, and those before it are middleware."""

    handler: str = "1:"
    returns: str = "this"
    options: str = ""  # This is a record of Fastify's options, which may hold hooks and the handler.
    result: Callable[[Call], Value] | None = None

    def apply(self, call: Call) -> Value:
        if call.rows is not None:
            options = call.argument(self.options)
            chain = [item for item in call.items(self.handler) if not _is_options(item)]
            if isinstance(options, Record):
                fields = map(options.get, (*FASTIFY_HOOKS, "handler"))
                chain = [item for field in fields for item in call.evaluator.members.items(field)] + chain
            handler, wrappers = handler_of(chain[-1]) if chain else (None, ())
            steps = (*call.steps(self.middleware), *_steps(call, chain[:-1]), *wrappers)
            key = handler.key if handler and handler.is_function else None
            router, name = router_id(call, call.argument(self.router)), call.known_text(self.name)
            for path in _route_paths(call, self.path, call.argument(self.router)):
                row = RouteRow(router, call.identity(path), path, self._methods(call), name, key, steps)
                call.emit(replace(row, confidence=self._confidence))
        return self.result(call) if self.result else self._result(call)

    def _methods(self, call: Call) -> tuple[str, ...]:
        if self.methods:
            names = (item.upper() for item in call.items(self.methods) if isinstance(item, str) and item.isalpha())
            return tuple(name for name in names if name != "ALL")
        method = "DELETE" if call.name == "del" else self.method or method_in_name(call.name)
        return (method,) if method else ()


class Use(Configure, frozen=True, kw_only=True):
    """The call takes an optional path, and then any mixture of middleware and routers."""

    def apply(self, call: Call) -> Value:
        if call.rows is None:
            return call.receiver
        has_path = starts_with_path(call)
        router, items = router_id(call, call.receiver), call.items("1:" if has_path else "0:")
        children = [call.router(item) for item in items if _is_router(item)]
        last = items[-1] if items else None
        if isinstance(last, Object) and not _is_router(last) and (last.is_unknown or _is_computed_import(last)):
            children.append(_unknown_router(call, last))
        if has_path and not children and _ends_request(call, last):
            _declare_subtree(call, router, items)
            return call.receiver
        steps = _steps(call, [item for item in items if not _is_router(item) and not _is_no_step(item)])
        for prefix in paths_of(call, "0") if has_path else [Path()]:
            # Every later route would seem to be under a prefix with an unknown end, so only the mounts get the steps.
            is_for_children = bool(children) and has_unknown_part(prefix.pattern.rpartition("/")[2])
            if steps and not is_for_children:
                call.emit(MiddlewareRow(router, steps, prefix, is_ordered=True))
            call.emit(*(MountRow(router, child, prefix, steps=steps if is_for_children else ()) for child in children))
        return call.receiver


def _ends_request(call: Call, value: Value) -> bool:
    """A function that takes no `next` cannot pass the request on. Koa's and Hono's take a context and `next`."""
    handler, wrappers = handler_of(value)
    if any(step.symbol is None and "async" not in step.name.lower() for step in wrappers):
        return False  # A library is given the function as an option, as in `cors((req, res) => ...)`.
    function = handler if wrappers else value
    found = function.function() if isinstance(function, Definition) and function.is_function else None
    if found is None or len(parameters := found[2].parameters) != 2 or parameters[1].is_rest:
        return False
    if call.path.startswith("express") and not wrappers:
        return parameters[1].name != "next"
    return bool(_REQUEST_AND_RESPONSE.fullmatch(" ".join(parameter.name for parameter in parameters)))


def _declare_subtree(call: Call, router: str, chain: list[Value]) -> None:
    """A handler that is given to `use` answers every method, at its path and below."""
    handler, wrappers = handler_of(chain[-1])
    key = handler.key if handler and not handler.is_anonymous else None
    steps = (*_steps(call, chain[:-1]), *wrappers)
    confidence = Confidence.LIKELY if is_unknown(call.receiver) else Confidence.EXACT
    for own in _route_paths(call, "0", call.receiver):
        below = replace(own, pattern=EXPRESS.parse("/*").after(own.pattern))
        for path in [own] if as_written(own.pattern).endswith(("*", "*}")) else [own, below]:
            call.emit(RouteRow(router, call.identity(path), path, handler=key, steps=steps, confidence=confidence))


def _route_paths(call: Call, selector: str, router: Value) -> list[Path]:
    """Return a route's paths, which are matched as its router matches them."""
    syntax = _assumed_syntax(call) or call.syntax
    maker = router.call if isinstance(router, Object) and router.rows else None
    is_sensitive = maker is not None and maker.text("0.caseSensitive|0.sensitive") == "true"
    ignores_case = syntax.ignores_case and not is_sensitive
    return [
        replace(path, ignores_case=ignores_case and not path.is_appended, takes_first_match=syntax.takes_first_match)
        for path in paths_of(call, selector)
    ]


def _assumed_syntax(call: Call) -> PathSyntax | None:
    """A router of unknown type is taken to be of the framework that is imported nearest.

    That holds even for a caller that knows the type, or the route would differ and move to the caller's line.
    """
    evaluator, file = call.evaluator, call.frame.file
    own = evaluator.call_at(Lazy(evaluator.frame_of(file), call.lazy.row)) if call.frame.bound_calls else call
    if not is_unknown(own.receiver):
        return None
    nearness = {
        pattern: max(path_proximity(path, file.path) for path in paths)
        for pattern in SYNTAX_BY_IMPORT
        if (paths := evaluator.files_matching(pattern))
    }
    return SYNTAX_BY_IMPORT[max(nearness, key=nearness.__getitem__)] if nearness else PATH_TO_REGEXP


def _indexed_router(call: Call) -> Value:
    is_indexed = call.lazy.term[0] == TermOp.CALL and call.lazy.operands[0].term[0] == TermOp.INDEX
    return call.lazy.operands[0].operands[0].value() if is_indexed and call.receiver is None else None


def has_computed_method(call: Call) -> bool:
    """Return whether the call is like `app[route.method](route.path, route.handler)`, with a method that is unknown."""
    router = _indexed_router(call)
    if not isinstance(router, Object) or router.path not in (*_ROUTER_TYPES, "fastify()") or not has_handler(call):
        return False
    return not isinstance(call.argument("0"), Definition) and call.text("0").startswith(("/", "*", HOLE_START))


def declare_for_any_method(call: Call) -> Value:
    router = _indexed_router(call)
    any_method = Call(call.lazy, call.evaluator.members.of(router, "all"), call.lazy.operands[1:], None)
    any_method.rows = call.rows
    call.evaluator.models.apply(any_method)
    return router


def router_id(call: Call, router: Value) -> str:
    """An application that a function is given serves requests itself, like one that the function makes."""
    identity = call.router(router)
    if not isinstance(router, Object) or router.rows or not identity:
        return identity
    if router.path in _APPLICATION_TYPES or (router.is_unknown and router.label == "app"):
        call.emit(RouterRow(identity, is_application=True))
    return identity


def _unknown_router(call: Call, value: Object) -> str:
    """Return nothing for a value that could be any router, unless routes can be added to it under its own id."""
    return mounted_router(call, value) if isinstance(value.receiver, Definition) else ""


def paths_of(call: Call, selector: str) -> list[Path]:
    paths = []
    for item in call.items(selector):
        if isinstance(item, Object) and item.path == "RegExp()":
            paths.append(_regex_path(as_text(item.options.get("source"))))
        else:
            paths += map(call.syntax.parse, _with_and_without_groups(as_text(item)))
    return paths or [Path(unknown_part() if selector else "")]


def _regex_path(source: str) -> Path:
    """An expression matches anywhere in the path, unless it is anchored."""
    start = "" if source.startswith(("^", "/", "\\/", ".*")) else ".*"
    end = "" if source.endswith(("$", ".*", "(.*)")) else ".*"
    return REGEX.parse(start + source + end)


def _with_and_without_groups(text: str) -> list[str]:
    """In Express 5, `/files{/:name}` stands for two patterns."""
    groups = list(_OPTIONAL_GROUP.finditer(text))
    if not 0 < len(groups) <= _MAX_OPTIONAL_GROUPS or "*" in groups[0][1] or re.search(r":\w+\{\.[+*]", text):
        return [text]
    before, after = text[: groups[0].start()], text[groups[0].end() :]
    return [before + inner + rest for inner in ("", groups[0][1]) for rest in _with_and_without_groups(after)]


def _steps(call: Call, values: list[Value]) -> tuple[Step, ...]:
    """Middleware is named as the call writes it, so that `auth.optional` differs from `auth.required`."""
    names = (argument for argument in call.positional if argument.term[0] in (TermOp.NAME, TermOp.MEMBER))
    labels = {id(argument.value()): argument.label() for argument in names}
    steps = ((step_of(value), labels.get(id(value))) for value in values)
    return tuple(replace(step, name=label or step.name) for step, label in steps if step is not None)


def starts_with_path(call: Call) -> bool:
    first = next(iter(call.items("0")), None)
    if len(call.positional) < 2 or not isinstance(first, Object):
        return isinstance(first, str)
    is_string = first.path in ("RegExp()", "String()") or "text" in first.options
    return is_string or (not _is_router(first) and bool(_PATH_NAME.search(first.label)))


def has_router_name(call: Call) -> bool:
    """Return whether the receiver is of unknown type, and is named as a router is or is a plugin's parameter."""
    receiver = call.receiver
    if not isinstance(receiver, Object) or not receiver.is_unknown or not receiver.identity:
        return False
    if _ROUTER_NAME.search(receiver.label):
        return receiver.call is None  # A mock server is made by a call.
    return receiver.identity.endswith("(0)") and call.frame.file.path in call.evaluator.files_matching(
        FASTIFY_PLUGIN_FILE
    )


def has_handler(call: Call) -> bool:
    return len(call.positional) > 1


def _is_router(value: Value) -> bool:
    value = value.external if isinstance(value, Definition) else value
    return isinstance(value, Object) and (bool(value.rows) or value.path in _ROUTER_TYPES)


def _is_options(value: Value) -> bool:
    return isinstance(value, Record | str)


def _is_no_step(value: Value) -> bool:
    """Express calls a function of four parameters only after an error, and Koa's `routes` are no middleware."""
    if isinstance(value, Object):
        return value.path.endswith((".allowedMethods()", ".routes()")) or _is_computed_import(value)
    found = value.function() if isinstance(value, Definition) and value.is_function else None
    return found is not None and len(found[2].parameters) == 4


def _is_computed_import(value: Object) -> bool:
    """`require(name)` and its members stand for a module that is unknown, and `require` is not their name."""
    while value.call is None and isinstance(value.receiver, Object):
        value = value.receiver
    return value.call is not None and value.call.lazy.label() in ("require", "import")


def returns_receiver(call: Call) -> Value:
    return call.receiver


def route_at_path(call: Call) -> Value:
    """Return what `router.route(path)` does, to which each method's handlers are then added."""
    return call.result("express.Route()", router=call.receiver, pattern=call.argument("0"))

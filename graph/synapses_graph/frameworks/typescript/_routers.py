"""What Express and the frameworks modelled on it share: a path that is followed by a chain of functions."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call, handler_of, method_in_name, step_of
from synapses_graph.wiring.concepts import Configure, Route, mounted_router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.patterns import REGEX, Path, PathSyntax, unknown_part
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, RouteRow, RouterRow, Step
from synapses_graph.wiring.values import Object, Record, Value, as_text

VERBS = "{get,post,put,patch,delete,del,head,options,all}"
# Versions of path-to-regexp write an optional part as `/:id?` or `{/:id}`, and the rest as `*`, `(.*)` or `/:path*`.
PATH_TO_REGEXP = PathSyntax(
    parameter=r"(?P<rest>\{/?\*\w+\}|\*\w*|(?::\w+)?\(\.\*\)|(?<=/):\w+[*+](?=/|$))"
    r"|:[a-zA-Z_]\w*(?:\((?P<type>(?:[^()]|\([^()]*\))+)\))?(?P<optional>\?)?",
    has_regex_types=True,
)
FASTIFY_HOOKS = ("onRequest", "preParsing", "preValidation", "preHandler")
_ROUTER_TYPES = ("express()", "express.Router()", "koa()", "@koa/router()", "hono.Hono()")
_APPLICATION_TYPES = ("express()", "koa()")
_OPTIONAL_GROUP = re.compile(r"\{([/.][^{}]*)\}")
_PATH_NAME = re.compile(r"(?i:path|prefix|ur[li]|base|root|endpoint|namespace)\w*$|\b[A-Z_\d]{2,}$")
_ROUTER_NAME = re.compile(r"(?i)(?:app|application|router|\broutes?|fastify|server|\binstance)$")
FASTIFY_PLUGIN_FILE = r"FastifyPlugin|fastify-plugin"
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
            for path in paths_of(call, self.path):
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
        for prefix in paths_of(call, "0") if has_path else [Path()]:
            if steps := _steps(call, [item for item in items if not _is_router(item) and not _is_no_step(item)]):
                call.emit(MiddlewareRow(router, steps, prefix, is_ordered=True))
            for item in items:
                if _is_router(item):
                    call.emit(MountRow(router, call.router(item), prefix))
                elif item is items[-1] and isinstance(item, Object) and item.is_unknown:
                    call.emit(MountRow(router, _unknown_router(call, item), prefix))
        return call.receiver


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
        return value.path.endswith((".allowedMethods()", ".routes()"))
    found = value.function() if isinstance(value, Definition) and value.is_function else None
    return found is not None and len(found[2].parameters) == 4


def returns_receiver(call: Call) -> Value:
    return call.receiver


def route_at_path(call: Call) -> Value:
    """Return what `router.route(path)` does, to which each method's handlers are then added."""
    return call.result("express.Route()", router=call.receiver, pattern=call.argument("0"))

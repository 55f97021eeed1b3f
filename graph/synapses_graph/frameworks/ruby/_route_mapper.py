"""Run a Rails routes file. Its calls mean something only in their order and nesting, so no rule can read one alone."""

import re
from collections import defaultdict
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._devise import devise_routes
from synapses_graph.frameworks.ruby._route_calls import (
    Statement,
    option_of,
    path_text,
    read_statement,
    target_of,
    with_known_path,
)
from synapses_graph.frameworks.ruby._route_scope import (
    RESOURCE_OPTIONS,
    Options,
    RouteScope,
    joined,
    text_of,
    words_of,
)
from synapses_graph.languages.inflections import singularize
from synapses_graph.languages.ruby.conventions import PAIR, STATEMENTS, STRING_LITERAL
from synapses_graph.languages.terms import TermOp
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.rows import ANY_METHOD
from synapses_graph.wiring.values import Lazy, Object

_MAX_NESTING = 40  # A concern or a drawn file may name itself.
_MAX_CALLS = 50_000
_MAX_ALTERNATIVES = 500
_VERBS = ("get", "post", "put", "patch", "delete", "options")
_is_action = re.compile(r"[\w/-]+").fullmatch
_SHORTHAND = re.compile(r"/?([\w-]+(?:/[\w-]+)*)/([\w-]+)(?:\(\.:format\))?")
# Each has its level, its methods and its action. Rails declares them in this order.
_STANDARD_ROUTES = (
    ("collection", "get", "index"),
    ("collection", "post", "create"),
    ("new", "get", "new"),
    ("member", "get", "edit"),
    ("member", "get", "show"),
    ("member", "patch", "update"),
    ("member", "put", "update"),
    ("member", "delete", "destroy"),
)


class DrawnRoute(Struct, frozen=True):
    call: Lazy
    scope: RouteScope
    methods: tuple[str, ...]
    path: str
    name: str = ""
    controller: str = ""
    action: str = ""
    mounted: str = ""  # This is the constant of the engine or the Rack application that gets the requests.


class RouteMapper:
    def __init__(self, evaluator: TermEvaluator, folder: str, *, is_api: bool) -> None:
        """`draw` finds its files in `folder`. An application that is only an API has no routes for forms."""
        self.routes: list[DrawnRoute] = []
        self.other_names: dict[str, list[str]] = defaultdict(list)  # The key is a route's own name.
        self._evaluator = evaluator
        self._folder = folder
        self._is_api = is_api
        self._names: set[tuple[str, str]] = set()
        self._concerns: dict[str, Lazy] = {}
        self._depth = self._count = 0

    def run_file(self, path: str, scope: RouteScope) -> None:
        if file := self._evaluator.resolver.loader.load_file(path):
            frame = self._evaluator.frame_of(file)
            if row := frame.terms.members.get(0, {}).get(STATEMENTS):
                self._run(Lazy(frame, row), scope)

    def _run(self, block: Lazy | None, scope: RouteScope) -> None:
        self._depth += 1
        for lazy in block.operands if block and self._depth < _MAX_NESTING else ():
            if lazy.term[0] == TermOp.CALL:
                self._evaluator.choices.every(partial(self._run_call, lazy, scope), _MAX_ALTERNATIVES)
        self._depth -= 1

    def _run_call(self, lazy: Lazy, scope: RouteScope) -> None:
        self._count += 1
        if self._count > _MAX_CALLS:
            return
        statement = read_statement(lazy)
        if statement.name in _VERBS:
            self._match(replace(statement, options={**statement.options, "via": statement.name}), scope)
        elif run := getattr(self, f"_on_{statement.name}", None):
            run(statement, scope)
        else:  # A loop, or a gem's block such as `authenticate :user do`, leaves the routes inside as they are.
            self._run(statement.block, scope)

    # Each method of the router has an `_on_*` method, which is found by its name.

    def _on_draw(self, statement: Statement, scope: RouteScope) -> None:
        if statement.block:
            owner = statement.call.lazy.label().removesuffix(".routes.draw")
            self._run(statement.block, RouteScope(router=owner if owner.endswith("Engine") else ""))
        for name in () if statement.block else statement.words:
            self.run_file(f"{self._folder}{name}.rb", scope)

    def _on_direct(self, statement: Statement, _scope: RouteScope) -> None:
        """Its block declares no route. It builds a URL, often that of a route with another name."""
        for lazy in statement.block.operands if statement.block else ():
            callee, *arguments = lazy.operands
            target = arguments[0].term[1] if callee.term[1] == "route_for" and arguments else callee.term[1]
            self.other_names[re.sub("_(?:path|url)$", "", target)] += statement.words

    _on_resolve = _on_direct

    def _on_scope(self, statement: Statement, scope: RouteScope) -> None:
        path = {"path": "/".join(map(path_text, statement.arguments))} if statement.arguments else {}
        self._run(statement.block, scope.with_options(with_known_path({**statement.options, **path})))

    def _on_with_options(self, statement: Statement, scope: RouteScope) -> None:
        self._run(statement.block, scope.with_options(statement.options))

    def _on_namespace(self, statement: Statement, scope: RouteScope) -> None:
        for word in statement.words[:1]:
            self._run(statement.block, scope.namespace(word, with_known_path(statement.options)))

    def _on_controller(self, statement: Statement, scope: RouteScope) -> None:
        self._run(statement.block, scope.with_options({"controller": "".join(statement.words[:1])}))

    def _on_constraints(self, statement: Statement, scope: RouteScope) -> None:
        self._run(statement.block, scope.constrained({"constraints": statement.options or ...}))

    def _on_shallow(self, statement: Statement, scope: RouteScope) -> None:
        self._run(statement.block, replace(scope, is_shallow=True))

    def _on_member(self, statement: Statement, scope: RouteScope) -> None:
        self._run(statement.block, scope.at(statement.name))

    _on_collection = _on_new = _on_nested = _on_member

    def _on_concern(self, statement: Statement, _scope: RouteScope) -> None:
        if statement.block:
            self._concerns.update(dict.fromkeys(statement.words[:1], statement.block))

    def _on_concerns(self, statement: Statement, scope: RouteScope) -> None:
        limits = {key: value for key, value in statement.options.items() if key in ("only", "except")}
        for name in statement.words:
            self._run(self._concerns.get(name), scope.with_options(limits))

    def _on_resources(self, statement: Statement, outer: RouteScope) -> None:
        options = with_known_path(statement.options)
        outer = replace(outer, is_shallow=True) if options.get("shallow") else outer
        outer = outer.at("nested") if outer.is_in_resource else outer
        outer = outer.with_options({key: value for key, value in options.items() if key not in RESOURCE_OPTIONS})
        limits = options if options.get("only") is not None or options.get("except") is not None else outer.options
        is_singular = statement.name == "resource"
        for word in statement.words:
            scope = outer.with_resource(word, options, is_singular=is_singular)
            self._run(statement.block, scope)
            for concern in words_of(options.get("concerns")):
                self._run(self._concerns.get(concern), scope)
            routes = (*_STANDARD_ROUTES[2:], _STANDARD_ROUTES[1]) if is_singular else _STANDARD_ROUTES
            for level, via, action in routes:
                if self._has_action(limits, action):
                    self._add(statement.call, scope.at(level), action, None, {"via": via})

    _on_resource = _on_resources

    def _has_action(self, limits: Options, action: str) -> bool:
        if action in words_of(limits.get("except")):
            return False
        if limits.get("only") is not None:
            return action in words_of(limits["only"])
        return not (self._is_api and action in ("new", "edit"))

    def _on_root(self, statement: Statement, scope: RouteScope) -> None:
        if scope.level == "resources" and scope.resource:
            scope = replace(scope, level="root", path=joined("/", scope.path, scope.resource.path))
        target = {"to": statement.arguments[0]} if statement.arguments else {}
        options = {"as": "root", "via": "get", **target, **statement.options}
        self._add(statement.call, _at_default_level(scope, options), "/", "/", options)

    def _on_devise_for(self, statement: Statement, scope: RouteScope) -> None:
        resolver, path = self._evaluator.resolver, self._evaluator.file.path
        for word in statement.words:
            model = classes.named(resolver, text_of(statement.options.get("class_name")) or singularize(word), path)
            listed = (classes.literal(a, "devise") or "" for a in (classes.ancestors(resolver, model) if model else ()))
            for route in devise_routes(scope, word, statement.options, " ".join(listed).split()):
                self._add(statement.call, *route)

    def _on_mount(self, statement: Statement, scope: RouteScope) -> None:
        pair = statement.call.keywords.lazy(PAIR)
        application = pair.operands[0] if pair else next(iter(statement.call.positional), None)
        at = option_of(self._evaluator, pair.operands[1].value()) if pair else statement.options.get("at")
        if application and at is not None:
            path = scope.path_of("", path_text(at))
            self.routes.append(DrawnRoute(statement.call.lazy, scope, (ANY_METHOD,), path, mounted=application.label()))

    def _match(self, statement: Statement, outer: RouteScope) -> None:
        options, paths = dict(statement.options), statement.arguments
        is_string = any(argument.term[2] == STRING_LITERAL for argument in statement.call.positional)
        if not paths and (pair := statement.call.keywords.lazy(PAIR)):
            path, target = (option_of(self._evaluator, part.value()) for part in pair.operands)
            is_symbol = pair.operands[1].term[2] != STRING_LITERAL and _is_action(text_of(target))
            key = "action" if is_symbol else "controller" if _is_action(text_of(target)) else "to"
            options[key], paths, is_string = target, [path], True
        scope = _at_default_level(outer, options).constrained(options)
        for path in map(path_text, paths):
            is_path = is_string or not re.fullmatch(r"\w+", path)
            own = dict(options)
            is_open = not any(options.get(key) or scope.options.get(key) for key in ("to", "action"))
            if is_path and is_open and (shorthand := _SHORTHAND.fullmatch(path)):
                own["to"] = f"{shorthand[1]}#{shorthand[2]}".replace("-", "_")
            given = path_text(own["path"]) if own.get("path") is not None else path if is_path else None
            self._add(statement.call, scope, path, given, own)

    _on_match = _match

    def _add(self, call: Call, scope: RouteScope, word: str, path: str | None, own: Options) -> None:
        options, action = {**scope.options, **own}, word if _is_action(word) else ""
        given = text_of(own["as"]) if "as" in own else None
        name = "" if own.get("as", "") is None else scope.name_of(given, action)
        if given is None and (not re.match(r"[A-Za-z_]", name) or (scope.router, name) in self._names):
            name = ""
        self._names.add((scope.router, name))
        controller, action = target_of(options, "" if "/" in action else action.replace("-", "_"))
        if controller:
            controller = controller[1:] if controller.startswith("/") else joined("/", scope.module, controller)
        verbs = [verb.upper() for verb in words_of(options.get("via"))]
        methods = (ANY_METHOD,) if "ALL" in verbs or not verbs else tuple(verbs)
        path, wanted = scope.path_of(word, path), options.get("format")
        path += ".:format" if isinstance(wanted, Object) and wanted.label == "true" and ":format" not in path else ""
        self.routes.append(DrawnRoute(call.lazy, scope, methods, path, name, controller, action))


def _at_default_level(scope: RouteScope, options: Options) -> RouteScope:
    level = text_of(options.get("on")) or {"resources": "nested", "resource": "member"}.get(scope.level)
    return scope.at(level) if level else scope

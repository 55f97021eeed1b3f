"""Rails' routes, with their actions and the filters that run before those."""

from collections import defaultdict
from collections.abc import Iterator

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._controllers import action_alias, controller_named, filters_before
from synapses_graph.frameworks.ruby._route_mapper import DrawnRoute, RouteMapper
from synapses_graph.frameworks.ruby._route_patterns import patterns_of
from synapses_graph.frameworks.ruby._route_scope import RouteScope
from synapses_graph.frameworks.ruby._views import templates_of_action
from synapses_graph.languages.ruby.conventions import ROUTES_FILE, STATEMENTS
from synapses_graph.languages.ruby.inflections import underscore
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MountRow, RouteRow, Row
from synapses_graph.wiring.source_file import SourceFile

_API_ONLY = r"config\.api_only = true"


def _read_routes(source: SourceFile) -> None:
    evaluator = source.evaluator
    if STATEMENTS not in evaluator.frame_of(evaluator.file).terms.members.get(0, {}):
        return
    if (mapper := _mapped(source)) is None:
        return
    routes = mapper.routes
    # A name belongs to one route, but its helper gives the path, which every method shares.
    names: dict[tuple[str, str], list[str]] = defaultdict(list)
    for route in routes:
        names[route.scope.router, route.path] += [route.name, *mapper.other_names[route.name]] if route.name else []
    for number, route in enumerate(routes):
        if route.call.frame.file is evaluator.file:
            aliases = [name for name in names[route.scope.router, route.path] if name != route.name]
            source.emit_at_call(route.call, *_rows(source, route, f"{source.path}#{number}", aliases))


def _mapped(source: SourceFile) -> RouteMapper | None:
    """A file that the main one draws gets its prefixes from there."""
    place = ROUTES_FILE.match(source.path)
    config = place["config"] if place else ""
    is_api = f"{config}application.rb" in source.evaluator.files_matching(_API_ONLY)
    for path in dict.fromkeys((f"{config}routes.rb", source.path) if place else (source.path,)):
        mapper = RouteMapper(source.evaluator, f"{config}routes/", is_api=is_api)
        mapper.run_file(path, RouteScope())
        if any(route.call.frame.file is source.evaluator.file for route in mapper.routes):
            return mapper
    return None


def _rows(source: SourceFile, route: DrawnRoute, identity: str, aliases: list[str]) -> Iterator[Row]:
    resolver, scope = source.evaluator.resolver, route.scope
    paths = patterns_of(route.path, scope.constraints, is_ordered=not scope.is_conditional)
    if route.mounted.endswith("Engine"):
        yield from (MountRow("", route.mounted, path) for path in paths)
    controller = _controller(resolver, route, source.path)
    handler = _handler(resolver, controller, route.action) if controller else None
    if route.mounted:
        application = classes.named(resolver, route.mounted, source.path)
        handler = application.symbol_key if application else None
    steps = filters_before(resolver, controller, route.action) if controller else ()
    if route.controller and route.action:
        aliases = [*aliases, action_alias(classes.full_name(controller) or route.controller, route.action)]
    for path in paths:
        yield RouteRow(
            scope.router or identity.partition("#")[0],
            identity,
            path,
            route.methods,
            route.name,
            handler,
            steps,
            aliases=tuple(aliases),
            is_unordered=scope.is_conditional,
            takes_format=True,
        )


def _controller(resolver: Resolver, route: DrawnRoute, path: str) -> DeclarationRef | None:
    """An engine usually has its controllers in its own module."""
    module = underscore(route.scope.router).rpartition("/")[0]
    names = [f"{module}/{route.controller}", route.controller] if module else [route.controller]
    return next(filter(None, (controller_named(resolver, name, path) for name in names if route.controller)), None)


def _handler(resolver: Resolver, controller: DeclarationRef, action: str) -> int | None:
    """An action needs no method if it has a template."""
    if method := classes.method_named(resolver, controller, action):
        return method.symbol_key
    files = map(resolver.loader.load_file, templates_of_action(resolver, controller, action))
    return next((file.entity(0).symbol_key for file in files if file), None)


FRAMEWORK = Framework(name="Rails' routes", read_file=_read_routes, indexed_patterns=[_API_ONLY])

"""Read routes and imports from PHP: the options of an attribute, and the chains of a `RoutingConfigurator`."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Final

from msgspec.structs import asdict, replace

from synapses_graph.frameworks.descriptors._symfony_routing import RouteImport, Routing
from synapses_graph.frameworks.descriptors._yaml_tree import YamlNode
from synapses_graph.frameworks.descriptors.symfony_routes import declarations
from synapses_graph.frameworks.php._laravel_terms import chain_start, chained_calls, entries, written_name
from synapses_graph.frameworks.php._symfony import full_name
from synapses_graph.frameworks.settings._documents import ITEM
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.patterns import UUID
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Lazy, ListValue, Object, Record, Value, as_text

CONFIGURATOR: Final = "Rout(?:ingConfigurator|es::config)"
_MAX_ARRAY_DEPTH = 5
_REQUIREMENTS = {
    "DIGITS": "[0-9]+",
    "POSITIVE_INT": "[1-9][0-9]*",
    "CATCH_ALL": ".+",
    "DATE_YMD": r"\d{4}-\d\d-\d\d",
    "UUID": UUID,
}


def localized(path: Value) -> dict[str, str]:
    if isinstance(path, Record):
        return {as_text(locale): as_text(text) for locale, text in entries(path)}
    return {"": "" if path is None else as_text(path)}


def requirements_in(array: Value) -> dict[str, str]:
    def regex(value: Value) -> str:
        if isinstance(value, Object):
            return _REQUIREMENTS.get(value.path.partition(".Requirement.Requirement.")[2], "")
        return value if isinstance(value, str) and not has_hole(value) else ""

    return {name: regex(value) for name, value in entries(array) if isinstance(name, str)}


def keys_of(array: Value) -> tuple[str, ...]:
    return tuple(name for name, _ in array.entries()) if isinstance(array, Record) else ()


def _calls(evaluator: TermEvaluator, name: str) -> Iterator[Call]:
    frame = evaluator.frame_of(evaluator.file)
    for lazy in (Lazy(frame, row) for row in range(len(frame.terms.rows))):
        start = chain_start(lazy).value() if written_name(lazy) == name else None
        # The kernel writes the class `Routes` into the project, in `config/reference.php`.
        path = start.path if isinstance(start, Object) else start.name if isinstance(start, Definition) else ""
        if path.rpartition(".")[2] in ("RoutingConfigurator()", "Routes"):
            yield _plain_call(lazy)


def _plain_call(lazy: Lazy) -> Call:
    return Call(lazy, None, lazy.operands[1:], None)


def options_of(call: Call) -> dict[str, Call]:
    """Return the calls that follow in the chain, as far as the next route."""
    return dict(takewhile(lambda item: item[0] not in ("add", "collection"), chained_calls(call)))


def _configured(routing: Routing, options: dict[str, Call]) -> Routing:
    def given(name: str) -> Value:
        return options[name].argument("0") if name in options else None

    return replace(
        routing,
        methods=options["methods"].methods("0") if "methods" in options else routing.methods,
        requirements=routing.requirements | requirements_in(given("requirements")),
        defaults=routing.defaults + keys_of(given("defaults")),
    )


def _collections_around(call: Call) -> Iterator[Routing]:
    """Yield the collections that a route is added to, from the innermost."""
    link = call.lazy
    while link.operands:
        link = link.operands[0]
        if written_name(link) == "collection":
            calls = dict(chained_calls(collection := _plain_call(link)))
            paths = localized(calls["prefix"].argument("0") if "prefix" in calls else None)
            yield Routing(name=collection.known_text("0"), paths=paths)


def _as_tree(key: str, value: Value, depth: int = 0) -> YamlNode:
    if isinstance(value, Record | ListValue) and depth < _MAX_ARRAY_DEPTH:
        children = [_as_tree(k if isinstance(k, str) else ITEM, item, depth + 1) for k, item in entries(value)]
        conditional = [inner for child in children if child.key.startswith("when@") for inner in child]
        return YamlNode(key, children=children + conditional)
    text = full_name(value.entity) if isinstance(value, Definition) else "false" if value is None else as_text(value)
    return YamlNode(key, text)


def listed_routings(evaluator: TermEvaluator) -> Iterator[tuple[Call, Routing]]:
    """Yield the routes and imports of `Routes::config([...])`."""
    for call in _calls(evaluator, "config"):
        yield from ((call, found) for _, found in declarations(evaluator.file.path, _as_tree("", call.argument("0"))))


def declared_routes(evaluator: TermEvaluator) -> Iterator[tuple[Call, Routing, list[Routing]]]:
    for call in _calls(evaluator, "add"):
        route = Routing(name=call.known_text("0|name"), paths=localized(call.argument("1|path")))
        yield call, _configured(route, options_of(call)), list(_collections_around(call))


def declared_imports(evaluator: TermEvaluator) -> Iterator[RouteImport]:
    yield from (routing for _, routing in listed_routings(evaluator) if isinstance(routing, RouteImport))
    for call in _calls(evaluator, "import"):
        options = options_of(call)
        prefix, resource = options.get("prefix"), call.argument("0|resource")
        shared = Routing(
            name=options["namePrefix"].known_text("0") if "namePrefix" in options else "",
            paths=localized(prefix.argument("0") if prefix else None),
            keeps_root_slash=prefix is None or len(prefix.positional) < 2 or prefix.argument("1") is not None,
        )
        yield RouteImport(
            importer=evaluator.file.path,
            position=call.lazy.row,
            resource=as_text(resource.get("path") if isinstance(resource, Record) else resource),
            type=call.known_text("1|type"),
            excluded=tuple(map(as_text, call.items("3|exclude"))),
            **asdict(_configured(shared, options)),
        )

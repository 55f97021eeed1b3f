"""The values that Rails takes for a URL: a string, a hash that names an action, a record, or a list with records."""

from collections.abc import Iterator

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.frameworks.ruby._controllers import action_alias, controller_named, is_controller, renderer_of
from synapses_graph.frameworks.ruby._records import is_model
from synapses_graph.languages.inflections import pluralize
from synapses_graph.languages.ruby.conventions import view_name
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START, has_hole, url_of_route
from synapses_graph.wiring.values import Lazy, Record


def is_bare(call: Call) -> bool:
    """Return whether a call is written without a receiver."""
    return call.lazy.term[0] == TermOp.CALL and call.lazy.operands[0].term[0] == TermOp.NAME


def written_name(call: Call) -> str:
    return call.lazy.operands[0].term[1] if call.lazy.term[0] == TermOp.CALL else ""


def enclosing_renderer(call: Call) -> DeclarationRef | None:
    """Return the controller of a view, or else the class that a call is written in."""
    resolver, file = call.evaluator.resolver, call.evaluator.file
    if view_name(file.path):
        return renderer_of(resolver, file.path)
    return classes.enclosing_class(resolver, file.entity(call.evaluator.owner))


def requests_to(call: Call, target: Lazy | None, method: str) -> Iterator[RequestRow]:
    value, is_link = target.value() if target else None, method == "GET"
    if isinstance(value, str):
        if value.startswith(("/", "http", ROUTE_NAME_START)) or (value.startswith(HOLE_START) and "/" in value):
            yield RequestRow(value, method, is_link)
    elif isinstance(value, Record):
        yield from requests_to_action(call, value, method)
    elif target and (name := record_route(call, target)):
        yield RequestRow(url_of_route(name), method, is_link, Confidence.LIKELY)


def requests_to_action(call: Call, options: Record, method: str) -> Iterator[RequestRow]:
    """A controller's name is relative to the current one's module, and the action is `index` unless it is given."""
    name, action, current = options.get("controller"), options.get("action"), enclosing_renderer(call)
    own = classes.full_name(current).removesuffix("_controller") if current and is_controller(current) else ""
    if isinstance(name, str) and "/" in own and not name.startswith("/"):
        nested = f"{own.rpartition('/')[0]}/{name}"
        name = nested if controller_named(call.evaluator.resolver, nested, call.evaluator.file.path) else name
    confidence = Confidence.LIKELY if name is None and view_name(call.evaluator.file.path) else Confidence.EXACT
    name, action = own if name is None and action else name, "index" if action is None else action
    if isinstance(name, str) and isinstance(action, str) and name and not has_hole(name + action):
        yield RequestRow(url_of_route(action_alias(name, action)), method, method == "GET", confidence)


def record_route(call: Call, target: Lazy, *, is_collection: bool = False) -> str:
    """Return `admin_story` for `[:admin, story]`."""
    parts, words = target.operands if target.term[0] == TermOp.LIST else [target], []
    for part in parts:
        if part.term[0] == TermOp.TEXT:
            words.append(part.term[1])
            continue
        models = [m for m in classes.instances(part.types()) if is_model(call.evaluator.resolver, m.entity)]
        if len(models) != 1:
            return ""
        word = classes.full_name(models[0].entity).replace("/", "_")
        words.append(pluralize(word) if is_collection and part is parts[-1] else word)
    return "_".join(words)

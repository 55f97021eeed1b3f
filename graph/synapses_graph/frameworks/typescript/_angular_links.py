"""Turn the commands of Angular's router, such as `["/users", id, "edit"]`, into links."""

from collections.abc import Container, Iterator
from contextlib import suppress

from synapses_graph.frameworks.typescript._angular_directives import term_evaluator
from synapses_graph.frameworks.typescript._angular_expressions import Expression
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator, TooComplexError
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE_START
from synapses_graph.wiring.values import ListValue, Object, Record, Value, as_text


def url_of(evaluator: TermEvaluator, commands: Value) -> str:
    """A record among the commands holds matrix parameters or outlets, which add no segment."""
    if not isinstance(commands, ListValue):
        return as_text(commands)
    parts = [evaluator.members.one_item(ListValue((part,)), (id(commands), n)) for n, part in enumerate(commands.parts)]
    segments = [url_of(evaluator, part) for part in parts if not isinstance(part, Record)]
    return "/".join(segment.removesuffix("/") for segment in segments) or ("/" if segments and segments[0] else "")


def link_to(url: str, *, is_from_root: bool = False) -> Iterator[RequestRow]:
    """A relative link depends on the route that shows the component, and one that starts with a hole could be any."""
    if url.startswith("/") or (is_from_root and url and not url.startswith((".", HOLE_START))):
        yield RequestRow("/" + url.removeprefix("/"), "GET", is_link=True)


def template_links(
    resolver: Resolver, component: DeclarationRef, commands: Expression, known: Container[str]
) -> list[RequestRow]:
    with term_evaluator(resolver, component) as evaluator, suppress(TooComplexError):
        instance = evaluator.definition_of(component).instance()
        urls = evaluator.choices.every(lambda: url_of(evaluator, _value(commands, instance, known)))
        return [link for url in urls for link in link_to(url)]
    return []


def _value(expression: Expression, component: Definition, known: Container[str]) -> Value:
    evaluator, text, parts = component.evaluator, expression.text, expression.parts
    match expression.kind:
        case "string":
            return text
        case "name" if text not in known:
            return component if text == "this" else component.member(text)
        case "member" if isinstance(owner := _value(parts[0], component, known), Definition | Record):
            return evaluator.members.of(owner, text)
        case "array":
            return ListValue(tuple([_value(part, component, known) for part in parts]))
        case "object":
            return Record(())
        case "operator" if text == "+":
            return "".join(as_text(_value(part, component, known)) for part in parts)
        case "operator" if text == "?":
            return _value(parts[1 + evaluator.choices.choose(id(expression), 2)], component, known)
    return Object(label=text if text.isidentifier() else "")

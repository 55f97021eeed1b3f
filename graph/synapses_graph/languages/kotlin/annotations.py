"""Read Kotlin's annotations in the form that Java's have, so that the same frameworks serve both."""

from collections.abc import Mapping

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.grammar import child, children_of_type, subnodes
from synapses_graph.languages.kotlin.types import first_child, name_of

STRING_NODES = ("string_literal", "multiline_string_literal")


class Annotation(Struct):
    node: Node
    type: Node
    name: str
    elements: dict[str, list[Node]]  # The arguments without a name are the items of `value`.

    def text(self, element: str = "value") -> str:
        first = next(iter(self.elements.get(element, ())), None)
        return (first.text or b"").decode(errors="replace").strip('"') if first else ""


def read_annotation(node: Node) -> Annotation | None:
    invocation = first_child(node, "constructor_invocation")
    if (written := first_child(invocation or node, "user_type")) is None:
        return None
    elements: dict[str, list[Node]] = {}
    for argument in subnodes(first_child(invocation, "value_arguments")):
        *label, value = subnodes(argument) or [argument]
        elements.setdefault(name_of(label[-1]) if label else "value", []).extend(_items(value))
    names = children_of_type(written, "identifier") or [written]
    return Annotation(node, written, name_of(names[-1]), elements)


def _items(value: Node) -> list[Node]:
    if value.type == "call_expression" and (value.text or b"").startswith(b"arrayOf("):
        return [item for argument in subnodes(child(value, -1)) if (item := child(argument, -1))]
    return subnodes(value) if value.type == "collection_literal" else [value]


def annotations_in(modifiers: Mapping[str, Node]) -> dict[str, Annotation]:
    found = (read_annotation(node) for node in modifiers.values() if node.type == "annotation")
    return {annotation.name: annotation for annotation in found if annotation}


def class_in_literal(node: Node) -> Node | None:
    """Return `Order` of `Order::class`."""
    return child(node, 0) if (node.text or b"").endswith(b"::class") else None

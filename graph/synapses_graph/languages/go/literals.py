"""Tie the keys of Go's composite literals to fields, also where a literal leaves out its type."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor
from synapses_graph.languages.grammar import Captures, child, nth_parent
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import NameBinding
from synapses_graph.model import EdgeKind

_TYPES_WITH_COMPUTED_KEYS = frozenset({"map_type", "slice_type", "array_type", "implicit_length_array_type"})


class GoLiterals(BlockExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._literals: dict[int, tuple[Node | None, NameBinding]] = {}  # Each has its written type and its value.

    def on_literal(self, body: Node, captures: Captures) -> None:
        """Record the type of a literal. One that leaves it out has the type of its container's keys or elements."""
        if "written_type" in captures:
            type_node: Node | None = captures["written_type"][0]
            make = partial(self.instance, type_node)
        else:
            element = body.parent or body
            holder = element.parent or element
            is_keyed = holder.type == "keyed_element"
            is_key = is_keyed and holder.start_byte == body.start_byte
            if (outer := self._literals.get(((holder.parent or holder) if is_keyed else holder).id)) is None:
                return
            type_node = child(outer[0], "key") if is_key else child(outer[0], "element") or child(outer[0], "value")
            make = partial(self._part_of_container, outer[1], "_key" if is_key else "_element")
        self._literals[body.id] = type_node, self.lazy_value(make)

    def _part_of_container(self, container: NameBinding, part: str) -> int:
        return self.table.call_method(self.bound_expr(container), part)

    def on_literal_key(self, name: Node, _: Captures) -> None:
        """In a struct literal, a key is a field of the struct and not a name in scope."""
        type_node, value = self._literals.get((nth_parent(name, 3) or name).id, (None, None))
        if type_node is None or type_node.type not in _TYPES_WITH_COMPUTED_KEYS:
            self.claim(name)
            if value is not None:
                self.use(EdgeKind.REFERENCES, name, lambda: self.member_named(self.bound_expr(value), name))

"""Give types to C#'s anonymous objects and to its tuples with named items.

Each has a hidden generic class with one type parameter for each member, so the members' values stay out of the outline.
"""

from functools import partial
from itertools import pairwise

from tree_sitter import Node

from synapses_graph.languages.csharp.expected import CSharpExpectedTypes
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.model import SymbolKind

_Member = tuple[Node | None, Node | None]  # The fields are the name and the value or type.
_MEMBER_ACCESS_NODES = ("member_access_expression", "conditional_access_expression")


class CSharpShapes(CSharpExpectedTypes):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._shape_ordinals: dict[int, int] = {}  # The key is a node's id.

    def on_shape(self, node: Node, _: Captures) -> None:
        members = _members(node)
        if not any(name for name, _ in members):
            return
        shape = self.define_hidden(SymbolKind.CLASS, "")
        self._shape_ordinals[node.id] = shape.ordinal
        shape.declaration.type_parameters = tuple(f"<{position}>" for position in range(len(members)))
        for parameter, (name, value) in zip(shape.declaration.type_parameters, members, strict=True):
            if name is not None:
                # `new { order.Total }` takes the property's name, so renaming the property renames its readers too.
                is_copied = value is not None and value.type in _MEMBER_ACCESS_NODES and name.end_byte == value.end_byte
                make = partial(self._member_expr, parameter, value if is_copied else None)
                shape.fields[text_of(name)] = [self.lazy_value(make, is_declared=True)]

    def _member_expr(self, parameter: str, copied: Node | None) -> int:
        return self.table.either(
            [self.lower(copied), self.table.instance(self.table.add(Op.TYPE_PARAMETER, parameter))]
        )

    def _shape_instance(self, node: Node, values: list[int]) -> list[int]:
        if node.id not in self._shape_ordinals:
            return []
        shape = self.table.symbol(self._shape_ordinals[node.id])
        return [self.table.instance(self.table.add_if_known(Op.INDEX, shape, *map(self.table.type_of, values)))]

    def lower_anonymous_object_creation_expression(self, node: Node) -> int:
        return self.table.either(self._shape_instance(node, [self.lower(value) for _, value in _members(node)]))

    def lower_tuple_expression(self, node: Node) -> int:
        values = [self.lower(value) for _, value in _members(node)]
        return self.table.either([self.tuple_of(values), *self._shape_instance(node, values)])

    def lower_tuple_type(self, node: Node) -> int:
        values = [self.instance(declared) for _, declared in _members(node)]
        return self.table.type_of(self.table.either([self.tuple_of(values), *self._shape_instance(node, values)]))


def _members(node: Node) -> list[_Member]:
    if node.type == "tuple_type":
        return [(child(item, "name"), child(item, "type")) for item in subnodes(node)]
    if node.type == "tuple_expression":
        return [(child(item, "name") or _implied_name(child(item, -1)), child(item, -1)) for item in subnodes(node)]
    members: list[_Member] = []
    name, parts = None, [part for part in node.children if not part.is_extra]
    for part, following in pairwise(parts):
        if following.type == "=":
            name = part
        elif part.is_named:
            members.append((name or _implied_name(part), part))
            name = None
    return members


def _implied_name(value: Node | None) -> Node | None:
    while value is not None and value.type in (*_MEMBER_ACCESS_NODES, "member_binding_expression"):
        value = child(value, -1)
    return value if value is not None and value.type == "identifier" else None

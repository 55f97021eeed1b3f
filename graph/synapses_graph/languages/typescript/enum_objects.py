"""Define the keys of an object of constants, such as `const Status = { PAID: "paid" } as const`, as an enum's are."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.typescript.shapes import TypeScriptShapes
from synapses_graph.model import SymbolKind

_CONSTANT_NODE_TYPES = frozenset({"string", "number", "template_string", "object"})
_MAX_KEYS = 1000


class TypeScriptEnumObjects(TypeScriptShapes):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._key_by_pair: dict[int, DefinitionDraft] = {}

    def on_object(self, node: Node, captures: Captures) -> None:
        owner = self.owner
        if owner.definition.kind is not SymbolKind.VARIABLE or not self._is_enum_object(node):
            super().on_object(node, captures)
            return
        self.open_fields(node, owner)
        keys = []
        for pair in subnodes(node):
            keys.append(key := self.define_symbol(SymbolKind.VARIABLE, pair, child(pair, "key") or pair))
            key.values.append(self.lazy_value(partial(self.lower, child(pair, "value")), is_declared=True))
            self.declare(key)
            self._key_by_pair[pair.id] = key
        self._open_drafts[-len(keys) :] = reversed(keys)  # Each is open until it ends, so the first is on top.

    def _is_enum_object(self, node: Node) -> bool:
        """With a declared type, the keys are uses of that type's fields."""
        parent = node.parent
        if parent is None or node.type != "object" or self.owner.definition.outer_ordinal != self.owner.ordinal:
            return False
        if parent.type == "pair":
            is_constant = self._key_by_pair.get(parent.id) is self.owner
        else:
            is_frozen = parent.type == "as_expression" and self.source.endswith(b"const", 0, parent.end_byte)
            holder = parent.parent if is_frozen else parent
            is_untyped = holder is not None and holder.type == "variable_declarator" and not child(holder, "type")
            is_constant = is_untyped and (is_frozen or text_of(child(holder, "name") or node).isupper())
        return is_constant and 0 < len(pairs := subnodes(node)) <= _MAX_KEYS and all(map(_is_constant_pair, pairs))


def _is_constant_pair(pair: Node) -> bool:
    key, value = child(pair, "key"), child(pair, "value")
    return bool(key and value and key.type == "property_identifier" and value.type in _CONSTANT_NODE_TYPES)

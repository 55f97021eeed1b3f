"""Define the keys of an object literal that declares a model, as in `z.object({...})` or `pgTable("t", {...})`.

The types of these libraries are computed from the literal, which no stub can say. So the shape of the call decides.
"""

import re
from functools import cached_property, partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.protocols import TypeScriptProtocols
from synapses_graph.languages.typescript.stubs import stub_type
from synapses_graph.languages.typescript.values import FUNCTION_NODE_TYPES, unquote
from synapses_graph.model import SymbolKind

DRIZZLE_TABLES = "drizzle tables"  # `db.query.users` finds a table in this package by its variable's name.
_DRIZZLE_RELATIONS = "drizzle relations"
# Each library has a word that the file must contain, and the end of the callee that the literal is passed to.
_CALLEE_BY_LIBRARY = {
    "zod": (b"zod", re.compile(rb"\.(?:object|strictObject|looseObject|extend|safeExtend)$")),
    "drizzle": (b"drizzle", re.compile(rb"(?:\wTable|\btable)(?:\.withRLS)?$")),
    "relations": (b"drizzle", re.compile(rb"\brelations$")),
    "mongoose": (b"mongoose", re.compile(rb"\bSchema$")),
    "sequelize": (b"equelize", re.compile(rb"\.define$")),
}
_AROUND_A_SHAPE = frozenset({"arguments", "call_expression", "new_expression", "member_expression", "array"})
_MAX_FIELDS = 500


class TypeScriptShapes(TypeScriptProtocols):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._library_by_field: dict[int, str] = {}  # The key is the ordinal of a shape's field.
        self._shape_by_call: dict[int, DefinitionDraft] = {}  # These calls return an instance of their shape.
        self.shape_by_variable: dict[DefinitionDraft, DefinitionDraft] = {}

    @cached_property
    def _libraries(self) -> dict[str, re.Pattern[bytes]]:
        return {name: callee for name, (word, callee) in _CALLEE_BY_LIBRARY.items() if word in self.source}

    def on_object(self, node: Node, captures: Captures) -> None:
        owner = self.owner
        may_be_shape = self._libraries and node.type == "object" and owner.definition.kind is SymbolKind.VARIABLE
        call = _call_of(node) if may_be_shape else None
        library = self._library_of(node, call) if may_be_shape else ""
        if not library or not self._is_value_of_owner(call or node):
            super().on_object(node, captures)
            return
        shape = self.shape_by_variable[owner] = self.open_fields(node, owner)
        fields = self._define_keys(node, library)
        if call is not None and library in ("drizzle", "relations", "sequelize"):
            self._shape_by_call[call.id] = shape
            self._describe_model(library, call, owner, fields)

    def _library_of(self, node: Node, call: Node | None) -> str:
        if call is None:  # In a Mongoose schema, an object without a `type` is a nested document.
            is_nested = self._library_by_field.get(self.owner.ordinal) == "mongoose"
            return (
                "mongoose" if is_nested and not any(unquote(child(p, "key")) == "type" for p in subnodes(node)) else ""
            )
        callee = self.callee_node(call)
        if callee is None or child(call, "type_arguments"):  # The keys are then uses of a declared type's fields.
            return ""
        name = self.source[max(callee.start_byte, callee.end_byte - 30) : callee.end_byte]
        library = next((library for library, pattern in self._libraries.items() if pattern.search(name)), "")
        holder = child(call, "arguments", 0 if library in ("zod", "mongoose") else 1)
        return library if holder is not None and holder.start_byte <= node.start_byte < holder.end_byte else ""

    def _is_value_of_owner(self, node: Node) -> bool:
        parent = node.parent
        while parent is not None and (parent.type in _AROUND_A_SHAPE or strip_casts(parent) != parent):
            parent = parent.parent
        name = child(parent, "name") or child(parent, "key")
        return name is not None and name.start_byte == self.name_start_bytes.get(self.owner.ordinal)

    def _define_keys(self, node: Node, library: str) -> list[tuple[DefinitionDraft, Node]]:
        fields = []
        for part in children_of_type(node, "pair", "shorthand_property_identifier")[:_MAX_FIELDS]:
            key, value = child(part, "key") or part, child(part, "value") or part
            if key.type != "computed_property_name" and value.type not in FUNCTION_NODE_TYPES:
                field = self.define_symbol(SymbolKind.VARIABLE, part, key, unquote(key))
                field.values.append(self.lazy_value(partial(self._field_value, library, value), is_declared=True))
                self.declare(field)
                self.claimed.discard(part.id)  # A shorthand key is also a use of a variable.
                self._library_by_field[field.ordinal] = library
                fields.append((field, value))
        if fields:  # Each field is open until it ends, so the first has to be on top.
            self._open_drafts[-len(fields) :] = [field for field, _ in reversed(fields)]
        return fields

    def _field_value(self, library: str, value: Node) -> int:
        if library == "zod":
            return self.table.first(self.table.member(row := self.lower(value), "_output"), row)
        if library == "relations":
            related = self.table.value_of(self.lower(child(value, "arguments", 0)))
            is_list = unquote(child(value, "function")).endswith("many")
            return self.table.builtin_instance("Array", related) if is_list else related
        inner = child(value, 0) if value.type == "array" else value
        return self.lower(value) if inner is not None and inner.id in self.objects_with_fields else UNKNOWN

    def _describe_model(
        self, library: str, call: Node, variable: DefinitionDraft, fields: list[tuple[DefinitionDraft, Node]]
    ) -> None:
        shape, first = self._shape_by_call[call.id], child(call, "arguments", 0)
        row, name = self.table.symbol(variable.ordinal), variable.definition.name
        if library == "relations":
            self.published[package_key(_DRIZZLE_RELATIONS, unquote(first).rpartition(".")[2])].append(row)
            return
        if library == "sequelize":
            shape.bases.append(self.lazy_value(partial(stub_type, self.table, "sequelize", "Model")))
            return
        self.published[package_key(DRIZZLE_TABLES, name)].append(row)
        relations = self.table.type_of(self.table.member(self.table.add(Op.PACKAGE, _DRIZZLE_RELATIONS), name))
        shape.bases.append(self.lazy_value(lambda: relations))
        shape.bases.append(self.lazy_value(partial(stub_type, self.table, "drizzle", "Table")))
        if first is not None and first.type == "string":
            self.provide("table", unquote(first), variable, first)
            for field, value in fields:
                self.provide("column", f"{unquote(first)}.{_column_name(value) or field.definition.name}", field, value)

    def provide(self, place: str, name: str, symbol: DefinitionDraft, node: Node) -> None:
        """Record the table or the column that a symbol is stored in."""
        self._open_drafts.append(symbol)
        self.add_written_name(node, name, place)
        self._open_drafts.pop()

    def shape_of_call(self, call: Node) -> int:
        shape = self._shape_by_call.get(call.id)
        return UNKNOWN if shape is None else self.table.instance(self.table.symbol(shape.ordinal))


def _call_of(literal: Node) -> Node | None:
    """Return the call that a literal is passed to, directly or as a callback's result."""
    parent = literal.parent
    if parent is not None and parent.type == "parenthesized_expression" and (function := parent.parent) is not None:
        parent = function.parent if function.type == "arrow_function" else None
    return parent.parent if parent is not None and parent.type == "arguments" else None


def _column_name(value: Node) -> str:
    """Return `user_id` for `text("user_id").notNull()`."""
    while (inner := child(value, "function", "object")) is not None and inner.type == "call_expression":
        value = inner
    first = child(value, "arguments", 0)
    return text_of(first)[1:-1] if first is not None and first.type == "string" else ""

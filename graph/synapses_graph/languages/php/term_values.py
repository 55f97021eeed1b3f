"""Read PHP's expressions as terms. An array with any key is a record.

In a record, an item without a key has its position as its name. A key that is not a literal, such as `Paid::class`,
is the second operand of its field. `require` and `include` are calls of a function named `require`.
"""

import re
from itertools import count
from typing import Final

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import child, children_of_type, subnodes, text_of
from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.php.adapter import PhpExtractor
from synapses_graph.languages.php.names import NAME_NODES, string_value
from synapses_graph.languages.php.values import METHOD_CALLS, argument_list, is_class_literal, is_first_class_callable
from synapses_graph.languages.php.variables import PROPERTY_NODES, property_key
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter, TermOp

REQUIRE: Final = "require"
# In a file that has a router, a call inside a function has this keyword. It lists the functions, innermost first.
ENCLOSING_FUNCTIONS: Final = "<in>"
_gives_url = re.compile(rb"(?i)(?:ur[il]|path|link)$").search


class PhpValueTerms(TermReader[PhpExtractor]):
    def __init__(self, adapter: PhpExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._has_router = bool(call_filter.router_makers.search(self.source))

    def arguments(self, call: Node) -> list[Node]:
        return self.adapter.arguments(call)

    def _with_type(self, node: Node) -> int:
        """Only the resolver knows that a query gives a model."""
        is_typed = node.type in METHOD_CALLS or node.type in PROPERTY_NODES or node.type == "variable_name"
        if not is_typed or self.adapter.table.is_unknown(typed := self.adapter.lower(node)):
            return self.read(node)
        return self.combine(TermOp.CAST, (self.read(node), self.name("", self.adapter.table.value_of(typed))))

    def read_variable_name(self, node: Node) -> int:
        if self.source.startswith(b"$this", node.start_byte) and node.end_byte - node.start_byte == len("$this"):
            return self.name("$this", self.adapter.this(), TermOp.SELF)
        return self.variable(node)

    def read_name(self, node: Node) -> int:
        """The paths of files start at the project's root."""
        written = text_of(node)
        if written in ("__DIR__", "__FILE__"):
            return self.text(
                f"/{folder_of(self.adapter.path)}".rstrip("/") if written == "__DIR__" else f"/{self.adapter.path}"
            )
        return self.name(written.rpartition("\\")[2], self.adapter.lower(node))

    def _class_or_value(self, node: Node | None) -> int:
        if node is None or node.type not in NAME_NODES:
            return self.read(node)
        return self.name(text_of(node).rpartition("\\")[2], self.adapter.class_or_value(node))

    def read_class_constant_access_expression(self, node: Node) -> int:
        owner = self._class_or_value(child(node, 0))
        return owner if is_class_literal(node) else self.member(owner, text_of(child(node, -1) or node))

    def read_member_access_expression(self, node: Node) -> int:
        key, receiver = property_key(node), child(node, 0)
        if key == "$value" and receiver is not None and receiver.type == "class_constant_access_expression":
            return self.read(receiver)  # An enum's case stands for its value.
        return self.member(self._class_or_value(receiver), key) if key else self.unknown(node)

    def _callee(self, call: Node) -> int:
        name = self.adapter.callee_node(call)
        if name is None or (call.type in METHOD_CALLS and name.type != "name"):
            return UNKNOWN
        if call.type in METHOD_CALLS:
            receiver = child(call, 0)
            if receiver is not None and receiver.type == "relative_scope" and receiver.text == b"parent":
                return self.name(f"{text_of(name)}()", self.adapter.callee(call))
            if receiver is not None and receiver.type not in NAME_NODES and _gives_url(name.text or b""):
                return self.member(self._with_type(receiver), f"{text_of(name)}()")
            return self.member(self._class_or_value(receiver), f"{text_of(name)}()")
        if name.type in NAME_NODES:
            return self.name(text_of(name).rpartition("\\")[2], self.adapter.callee(call))
        return self.read(name)

    def read_function_call_expression(self, node: Node) -> int:
        if node.type == "function_call_expression" and self.source.startswith(b"compact(", node.start_byte):
            return self._compacted(node)
        callee = self._callee(node)
        if is_first_class_callable(node):
            return callee
        arguments = []
        for argument in children_of_type(argument_list(node), "argument"):
            name, value = argument.child_by_field_name("name"), self.read(child(argument, -1))
            arguments.append(self.keyword(text_of(name), value) if name else value)
        return self.call(callee, [*arguments, *self._enclosing_functions(node)])

    def _enclosing_functions(self, call: Node) -> list[int]:
        if not self._has_router or call.type == "attribute":
            return []
        scopes = (scope for scope in self.adapter.scopes() if scope.kind is ScopeKind.FUNCTION)
        functions = [
            self.function_term(self._function_by_scope[s].node) for s in scopes if s in self._function_by_scope
        ]
        return [self.keyword(ENCLOSING_FUNCTIONS, self.combine(TermOp.LIST, functions))] if functions else []

    def _compacted(self, call: Node) -> int:
        """A variable that is named by a string has only its type."""
        arguments = self.arguments(call)
        listed = [
            child(item, 0) for argument in arguments for item in children_of_type(argument, "array_element_initializer")
        ]
        fields = []
        for name in filter(None, map(string_value, (*arguments, *listed))):
            value = self.adapter.value_of_bindings(self.adapter.reaching(f"${name}", call.start_byte))
            fields.append(self.keyword(name, self.name(f"${name}", value)))
        return self.record(fields)

    def read_require_expression(self, node: Node) -> int:
        return self.call(self.name(REQUIRE, UNKNOWN), [self.read(child(node, 0)), *self._enclosing_functions(node)])

    def read_variadic_unpacking(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_array_creation_expression(self, node: Node) -> int:
        if self._is_data(node) and self.source.find(b"::class", *node.byte_range) < 0:
            return UNKNOWN
        elements = [subnodes(element) for element in subnodes(node)]
        if all(len(parts) < 2 for parts in elements):
            return self.combine(TermOp.LIST, [self.read(parts[0]) for parts in elements if parts])
        fields, positions = [], count()
        for *keys, value in filter(None, elements):
            if value.type == "variadic_unpacking":
                fields.append(self.spread(self.read(child(value, 0)), of_fields=True))
            elif not keys or (name := string_value(keys[0])) is not None:
                fields.append(self.keyword(name or "" if keys else str(next(positions)), self.read(value)))
            else:
                fields.append(self.combine(TermOp.KEYWORD, (self.read(value), self.read(keys[0])), text_of(keys[0])))
        return self.record(fields)

    def read_subscript_expression(self, node: Node) -> int:
        return self.combine(TermOp.INDEX, (self.read(child(node, 0)), self.read(child(node, 1))))

    def read_string(self, node: Node) -> int:
        return self.unknown(node) if (text := string_value(node)) is None else self.text(text)

    def read_encapsed_string(self, node: Node) -> int:
        text = string_value(node)
        return self.interpolation([*map(self.read, subnodes(node))]) if text is None else self.text(text)

    def read_escape_sequence(self, node: Node) -> int:
        escaped = text_of(node)[1:]
        return self.text(escaped if escaped in ("\\", '"', "$") else f"\\{escaped}")

    def read_binary_expression(self, node: Node) -> int:
        operator = (node.child_by_field_name("operator") or node).type
        if operator not in (".", ".=", "??", "??=", "+"):
            return self.unknown(node)
        operands = self.read(left := child(node, "left")), self.read(child(node, "right"))
        if operator == "." and is_class_literal(left) and (name := child(left, 0)) and name.type != "relative_scope":
            operands = self.text("\\" + self.adapter.full_name(text_of(name), name.start_byte)), operands[1]
        if operator != "+":
            return self.combine(TermOp.INTERPOLATION if operator[0] == "." else TermOp.DEFAULT, operands)
        is_union = any(self.table.rows[row][0] == TermOp.RECORD for row in operands)
        return (
            self.record(self.spread(row, of_fields=True) for row in operands[::-1]) if is_union else self.unknown(node)
        )

    def read_conditional_expression(self, node: Node) -> int:
        if (body := child(node, "body")) is None:
            return self.combine(
                TermOp.DEFAULT, (self.read(child(node, "condition")), self.read(child(node, "alternative")))
            )
        return self.either((self.read(body), self.read(child(node, "alternative"))))

    def read_match_expression(self, node: Node) -> int:
        return self.either(self.read(child(arm, "return_expression")) for arm in subnodes(child(node, "body")))

    def read_boolean(self, node: Node) -> int:
        return self.text("true") if text_of(node).lower() == "true" else self.null()

    read_qualified_name = read_relative_name = read_name
    read_nullsafe_member_access_expression = read_scoped_property_access_expression = read_member_access_expression
    read_member_call_expression = read_nullsafe_member_call_expression = read_function_call_expression
    read_scoped_call_expression = read_object_creation_expression = read_attribute = read_function_call_expression
    read_require_once_expression = read_include_expression = read_include_once_expression = read_require_expression
    read_augmented_assignment_expression = read_binary_expression
    read_integer = read_string_content = TermReader.literal
    read_null = TermReader.null
    read_anonymous_function = read_arrow_function = TermReader.function_term
    read_parenthesized_expression = read_error_suppression_expression = term_reader.same_as_child(0)
    read_cast_expression = term_reader.same_as_child("value")
    read_assignment_expression = term_reader.same_as_child("right")

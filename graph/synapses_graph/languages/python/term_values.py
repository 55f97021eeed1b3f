"""Turn Python's expressions into terms."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.python.statements import PythonExtractor
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import TermOp

_METHOD_BY_OPERATOR = {"%": "__mod__", "/": "__truediv__"}
_as_plain_string = re.compile(rb"""(["'])([^"'\\\n]{1,300})\1""").fullmatch  # Most strings need no look at their parts.


class PythonTermValues(TermReader[PythonExtractor]):
    def read_assignment(self, node: Node) -> int:
        target, value = child(node, "left"), self.read(child(node, -1))
        if target is None or target.type != "subscript" or (node.parent or node).type == "assignment":
            return value
        setter = self.member(self.read(child(target, "value")), "__setitem__")
        return self.call(setter, (self.read(child(target, "subscript")), value))

    def read_string(self, node: Node) -> int:
        if plain := _as_plain_string(self.source, *node.byte_range):
            return self.text(plain[2].decode("utf-8", "replace"))
        parts, pieces = node.named_children, []
        prefix = text_of(parts[0]).lower() if parts else ""
        for part in parts:
            if part.type == "interpolation":
                pieces.append(self.read(child(part, "expression")))
            elif part.type == "string_content":
                text = text_of(part) if "r" in prefix else text_of(part).replace("\\\\", "\\")
                pieces.append(self.text(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text))
        return self.interpolation(pieces)

    def read_attribute(self, node: Node) -> int:
        field = node.child_by_field_name("attribute")
        name = self.adapter.source_text(field) if field else ""
        return self._applied(node.child_by_field_name("object"), lambda receiver: self.member(receiver, name))

    def read_call(self, node: Node) -> int:
        arguments = node.child_by_field_name("arguments")
        if self.source.startswith(b"super(", node.start_byte) and (receiver := _receiver_around(node)) is not None:
            owner = self.name("", self.adapter.lower(receiver))
            return self.call(self.read(child(node, "function")), (owner, self.variable(receiver)))
        written = [arguments] if arguments is not None and arguments.type != "argument_list" else subnodes(arguments)
        return self._applied(node.child_by_field_name("function"), partial(self._called, node, written))

    def _called(self, call: Node, arguments: list[Node], callee: int) -> int:
        """A decorator that is applied by hand, as in `app.route("/")(view)`, gets the view as `decorated`."""
        rows = [self.read(argument) for argument in arguments]
        if self.source.startswith(b"(", call.end_byte) and len(outer := subnodes(child(call.parent, "arguments"))) == 1:
            rows.append(self.keyword("decorated", self.read(outer[0])))
        return self.call(callee, rows)

    def _applied(self, operand: Node | None, operation: Callable[[int], int]) -> int:
        """The grammar may read `*a.b()` as a call of `*a.b`, so a star is moved to the outside."""
        op, _, _, inner = self.table.rows[row := self.read(operand)]
        return self.spread(operation(inner[0])) if op == TermOp.SPREAD else operation(row)

    def read_keyword_argument(self, node: Node) -> int:
        return self.keyword(self.adapter.source_text(node.children[0]), self.read(node.child_by_field_name("value")))

    def read_pair(self, node: Node) -> int:
        return self._field(child(node, "key"), child(node, "value"))

    def _field(self, key: Node | None, value: Node | None) -> int:
        op, text, _, _ = self.table.rows[self.read(key)]
        return self.keyword(text if op == TermOp.TEXT else "", self.read(value))

    def read_list_splat(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_dictionary_splat(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)), of_fields=True)

    def read_subscript(self, node: Node) -> int:
        subject, *keys = subnodes(node)
        if last_name(subject) == "Annotated":  # Its metadata, such as a dependency, is all that a term can use.
            return self.combine(TermOp.LIST, map(self.read, subnodes(keys[0]) if node.type == "generic_type" else keys))
        return self.combine(TermOp.INDEX, (self.read(subject), self.read(keys[0]))) if keys else self.unknown(node)

    def read_binary_operator(self, node: Node) -> int:
        operator, left, right = text_of(child(node, "operator") or node), child(node, "left"), child(node, "right")
        if operator in _METHOD_BY_OPERATOR:
            return self.call(self.member(self.read(left), _METHOD_BY_OPERATOR[operator]), [self.read(right)])
        return self.combine(TermOp.ADD, (self.read(left), self.read(right))) if operator == "+" else self.unknown(node)

    def read_boolean_operator(self, node: Node) -> int:
        is_or = text_of(child(node, "operator") or node) == "or"
        return self.combine(TermOp.DEFAULT, map(self.read, subnodes(node))) if is_or else self.unknown(node)

    def read_list_comprehension(self, node: Node) -> int:
        scope = self.adapter.scopes_by_node.get(node.id, self.adapter.scope)
        return self.combine(TermOp.LIST, [self.term_in(scope, child(node, "body"))])

    read_identifier = TermReader.variable
    read_integer = read_true = TermReader.literal
    read_none = read_false = TermReader.null
    read_lambda = TermReader.function_term
    read_generic_type = read_subscript
    read_set_comprehension = read_generator_expression = read_list_comprehension
    read_concatenated_string = term_reader.children_as(TermOp.INTERPOLATION)
    read_list = read_tuple = read_set = read_expression_list = term_reader.children_as(TermOp.LIST)
    read_dictionary = term_reader.children_as(TermOp.RECORD)
    read_parenthesized_expression = read_await = read_type = term_reader.same_as_child(0)
    read_named_expression = term_reader.same_as_child(-1)
    read_conditional_expression = term_reader.any_child(0, -1)


def _receiver_around(call: Node) -> Node | None:
    """For a call of `super`, return the first parameter of the method that it is in."""
    if text_of(child(call, "function") or call) != "super":
        return None
    node: Node | None = call
    while node is not None and node.type != "function_definition":
        node = node.parent
    first = child(node, "parameters", 0)
    return first if first is not None and first.type == "identifier" else None

"""Read Ruby's values as terms: strings, symbols, lists, hashes, and the calls that may name a URL or a template."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.ruby.adapter import RubyExtractor
from synapses_graph.languages.ruby.conventions import BLOCK, REGEX_MARK, STRING_LITERAL
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, literal_name, read_call
from synapses_graph.languages.term_builder import WrittenParameter
from synapses_graph.languages.term_reader import TermReader, any_child, children_as, same_as_child
from synapses_graph.languages.terms import TermOp

LOOPS = frozenset({"each", "each_pair", "each_with_index", "map"})
_SAME_AS_RECEIVER = frozenset({"freeze", "dup", "to_s", "to_sym", "presence"})
_URL_HELPER_ENDINGS = (b"_path", b"_url")
_TELLING_CONSTANT_VALUES = ("string", "simple_symbol", "regex", "array", "string_array", "symbol_array", "hash", "call")
# A project's own method may be a wrapper if it is given a URL first. Any method may be given a partial.
_passes_url = re.compile(rb"""[( ]\s*(?:["'](?:/|https?:)|\w+_(?:path|url)\b)""").match
_names_partial = re.compile(rb"\bpartial(?::| =>)").search


class RubyTerms(TermReader[RubyExtractor]):
    block_nodes = frozenset({"then", "else", "do", "body_statement", "block_body", "if_modifier", "unless_modifier"})
    result_pattern = re.compile(rb"_(?:path|url)\b")

    def visit_method(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        body = child(node, "body")
        last = child(body, -1) if body is not None and body.type == "body_statement" else body
        self.add_result(last, self.adapter.scopes_by_node.get(node.id))

    def visit_return(self, values: Node, _: Captures) -> None:
        self.add_result(child(values, 0))

    def visit_assignment(self, node: Node, _: Captures) -> None:
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None:
            return
        if target.type == "identifier":
            self.assign(text_of(target), partial(self.read, node), node, value)
        elif target.type == "constant" and value.type in _TELLING_CONSTANT_VALUES:
            self.assign_member(self.adapter.scope.owner, text_of(target), value)

    def visit_identifier(self, node: Node, _: Captures) -> None:
        is_helper = self.source.endswith(_URL_HELPER_ENDINGS, 0, node.end_byte)
        if is_helper and node.id not in self.adapter.claimed:
            self.add_call(node, node)

    def visit_call(self, node: Node, _: Captures) -> None:
        if (name := node.child_by_field_name("method")) is None:
            return
        self.add_call(node, name)
        if (block := node.child_by_field_name("block")) is not None:
            if (text := text_of(name)) in LOOPS:
                self._bind_loop(read_call(node), block)
            elif text in ("let", "let!"):
                self.add_function(node, block)
                self.add_result(child(block, "body", -1), self.adapter.scopes_by_node.get(block.id))

    def _bind_loop(self, call: Call, block: Node) -> None:
        """Two parameters take a hash's key and value, or else the parts of a literal list's item."""
        parameters, scope = subnodes(child(block, "parameters")), self.adapter.scopes_by_node.get(block.id)
        if not parameters or scope is None or call.receiver is None:
            return
        element = self.once(lambda: self.element(self.read(call.receiver)))
        values = [element]
        if len(parameters) > 1 and call.name != "each_with_index":
            if call.receiver.type == "array":
                values = [lambda: self.item(element(), 0), lambda: self.item(element(), 1)]
            else:
                values.append(lambda: self.combine(TermOp.INDEX, (self.read(call.receiver), element())))
        outer, self.adapter.scope = self.adapter.scope, scope
        for parameter, value in zip(parameters, values, strict=False):
            self.assign(text_of(parameter), value, None)
        self.adapter.scope = outer

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        source, callees, (start, end) = self.source, self._filter.callees, name.byte_range
        if source[start:end] in self._filter.names or (callees and callees.search(source, start, end)):
            return True
        if call.end_byte == end or (arguments := call.child_by_field_name("arguments")) is None:
            return False
        return bool(_passes_url(source, end) or _names_partial(source, end, arguments.end_byte))

    def parameters(self, function: Node) -> list[WrittenParameter]:
        written = [p for p in subnodes(child(function, "parameters")) if p.type != "block_parameter"]
        return [
            WrittenParameter(
                text_of(child(parameter, "name") or parameter),
                default=child(parameter, "value"),
                is_rest=parameter.type == "splat_parameter",
                is_keyword_rest=parameter.type == "hash_splat_parameter",
            )
            for parameter in written
        ]

    read_nil = read_false = TermReader.null
    read_integer = TermReader.literal
    read_array = read_string_array = read_symbol_array = children_as(TermOp.LIST)
    read_chained_string = children_as(TermOp.INTERPOLATION)
    read_parenthesized_statements = read_interpolation = read_then = read_else = same_as_child(-1)
    read_conditional = read_if = read_elsif = read_unless = any_child("consequence", "alternative")
    read_assignment = same_as_child("right")
    read_string_content = read_escape_sequence = TermReader.literal

    def read_simple_symbol(self, node: Node) -> int:
        return self.text(text_of(node)[1:])

    def read_string(self, node: Node) -> int:
        row = self.read_delimited_symbol(node)
        op, text, _, _ = self.table.rows[row]
        return self.table.add(op, text, STRING_LITERAL) if op == TermOp.TEXT else row

    def read_delimited_symbol(self, node: Node) -> int:
        return self.interpolation([self.read(part) for part in subnodes(node)])

    read_bare_string = read_bare_symbol = read_delimited_symbol

    def read_regex(self, node: Node) -> int:
        return self.interpolation([self.text(REGEX_MARK), *map(self.read, subnodes(node))])

    def read_hash(self, node: Node) -> int:
        return self.record(map(self.read, subnodes(node)))

    def read_pair(self, node: Node) -> int:
        key = child(node, "key")
        return self.keyword(literal_name(key), self.read(child(node, "value") or key))

    def read_splat_argument(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_hash_splat_argument(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)), of_fields=True)

    def read_element_reference(self, node: Node) -> int:
        return self.combine(TermOp.INDEX, (self.read(child(node, 0)), self.read(child(node, 1))))

    def read_binary(self, node: Node) -> int:
        operator = text_of(child(node, "operator") or node).removesuffix("=")
        if (op := {"+": TermOp.ADD, "<<": TermOp.ADD, "||": TermOp.DEFAULT}.get(operator)) is None:
            return self.unknown(node)
        return self.combine(op, (self.read(child(node, "left")), self.read(child(node, "right"))))

    read_operator_assignment = read_binary

    def read_constant(self, node: Node) -> int:
        return self._whole_name(text_of(node), self.adapter.lower(node))

    read_scope_resolution = read_instance_variable = read_self = read_constant

    def read_identifier(self, node: Node) -> int:
        name = text_of(node)
        return self.variable(node) if self.adapter.is_local(name, node.start_byte) else self.call(self._own(name), ())

    read_hash_key_symbol = read_identifier

    def _own(self, method: str) -> int:
        return self._whole_name(method, self.adapter.table.member(self.adapter.this(), method))

    def _whole_name(self, text: str, expression: int) -> int:
        """A name's text is usually shortened, but a URL helper or an engine is known by all of it."""
        return self.table.add(TermOp.NAME, text, self._expressions.copy(expression))

    def read_call(self, node: Node) -> int:
        call = read_call(node)
        if call.name in _SAME_AS_RECEIVER and call.receiver is not None:
            return self.read(call.receiver)
        arguments = [self.read(argument) for argument in call.arguments if argument.type != "block_argument"]
        if call.block is not None or call.block_argument is not None:
            arguments.append(self.keyword(BLOCK, UNKNOWN))
        if call.receiver is None:
            return self.call(self._own(call.name), arguments)
        if call.name == "new" and call.receiver.type in CONSTANT_NODES:
            return self.call(self.read(call.receiver), arguments)
        return self.call(self.member(self.read(call.receiver), call.name), arguments)

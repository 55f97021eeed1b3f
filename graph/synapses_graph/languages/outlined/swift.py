"""Swift. Only build files define modules, so all files share one package, where a name means its nearest definition."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node, Tree

from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.grammar import Captures, blank_out, child, children_of_type, subnodes, text_of, unwrap
from synapses_graph.languages.outlined.overloading import OverloadingLanguageExtractor
from synapses_graph.languages.outlined.uses import without_type_arguments

_OPERATOR_NODE_PREFIXES = ("additive", "multiplicative", "comparison", "equality", "conjunction", "disjunction")
_OTHER_NODE_PREFIXES = ("nil_coalescing", "range", "infix", "ternary", "try", "await")
_UNPARSABLE_SYNTAX = re.compile(
    rb"(?m)^[ \t]*#(?:if|elseif|else|endif)\b.*|nonisolated\(unsafe\)|@_\w+(?= )|\b(?:consume|sending)(?= [\w@])"
)


class SwiftExtractor(OverloadingLanguageExtractor):
    name_node_types = frozenset({"simple_identifier"})
    member_nodes: ClassVar = {"navigation_expression": ("target", "suffix")}
    # The grammar parses `a + f()` as a call of `a + f`, so the callee is the last operand.
    callee_wrappers: ClassVar = {f"{name}_expression": -1 for name in _OPERATOR_NODE_PREFIXES + _OTHER_NODE_PREFIXES}
    body_node_types = ("computed_property",)

    def parse(self, source: bytes) -> Tree:
        """Retry without the syntax that the grammar lacks. An `#if` inside a `switch` would lose the whole class."""
        tree = super().parse(source)
        if not tree.root_node.has_error:
            return tree
        return self.grammar.parse(_UNPARSABLE_SYNTAX.sub(lambda match: blank_out(match[0]), source))

    def on_extension(self, node: Node, captures: Captures) -> None:
        extended = captures["name"][0]
        type_name = without_type_arguments(text_of(extended))
        extension = self.define_extension(type_name.rpartition(".")[2], type_name, partial(self.type_expr, extended))
        # If the extended type is external, the extension's own members are all that is known of it.
        target, itself = self.receivers[extension.ordinal], self.table.symbol(extension.ordinal)
        self.receivers[extension.ordinal] = self.lazy_value(lambda: self.table.first(self.bound_expr(target), itself))
        self.enter_type_body(extension, node)

    def receiver_and_name(self, node: Node) -> tuple[Node | None, Node | None]:
        return child(node, "target"), child(node, "suffix", "suffix")

    def split_receiver(self, node: Node | None) -> tuple[Node | None, Node | None]:
        node = unwrap(node, self.callee_wrappers, -1)
        if node is None or node.type != "prefix_expression":
            return super().split_receiver(node)
        operand = child(node, "target")
        # The receiver of `.make()` is implicit, so its type is unknown.
        return (node, operand) if text_of(node).startswith(".") else self.split_receiver(operand)

    def lookup_value(self, receiver: Node | None, name: Node) -> int:
        return self.lookup_by_keys(receiver, name, text_of(name), f"{text_of(name)}()")

    def type_expr(self, node: Node | None) -> int:
        return self.this_type() if node is not None and node.text == b"Self" else super().type_expr(node)

    # Argument labels tell overloads apart better than types, which are seldom known, so labels are modelled as types.

    def describe_parameter(self, node: Node, captures: Captures) -> DeclaredParameter | None:
        parameter, label = super().describe_parameter(node, captures), text_of(child(node, 0) or node)
        if parameter is not None:
            parameter.typed_value = partial(self._argument_label_expr, label)
            parameter.type_text = f"{label}:{parameter.type_text}"
        return parameter

    def on_argument(self, node: Node, _: Captures) -> None:
        label = child(node, "name")
        self.set_node_value(node, partial(self._argument_label_expr, text_of(label) if label else "_"))

    def _argument_label_expr(self, label: str) -> int:
        return self.table.builtin_instance(f"{label}:")

    def arguments(self, call: Node) -> list[Node]:
        suffix = child(call, -1)
        nodes = [node for group in children_of_type(suffix, "value_arguments") for node in subnodes(group)]
        return nodes + children_of_type(suffix, "lambda_literal")

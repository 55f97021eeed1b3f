"""Swift. Build files say what a module is, so all files share one area, in which a name means the nearest."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node, Tree

from synapses_graph.languages.blocks.definitions import Parameter
from synapses_graph.languages.grammar import Captures, blank, child, children_of_type, parts, text_of
from synapses_graph.languages.outlined.compiled import CompiledExtractor
from synapses_graph.languages.outlined.uses import without_type_arguments

_OPERATIONS = ("additive", "multiplicative", "comparison", "equality", "conjunction", "disjunction")
_BEYOND_THE_GRAMMAR = re.compile(
    rb"(?m)^[ \t]*#(?:if|elseif|else|endif)\b.*|nonisolated\(unsafe\)|@_\w+(?= )|\b(?:consume|sending)(?= [\w@])"
)


class SwiftExtractor(CompiledExtractor):
    name_nodes = frozenset({"simple_identifier"})
    member_nodes: ClassVar = {"navigation_expression": ("target", "suffix")}
    # The grammar reads `a + f()` as a call of `a + f`.
    callee_wrappers: ClassVar = dict.fromkeys(
        [
            f"{name}_expression"
            for name in (*_OPERATIONS, "nil_coalescing", "range", "infix", "ternary", "try", "await")
        ],
        -1,
    )
    body_nodes = ("computed_property",)

    def parse(self, source: bytes) -> Tree:
        """An `#if` among the cases of a `switch` would cost the whole class around it."""
        tree = super().parse(source)
        if not tree.root_node.has_error:
            return tree
        return self.grammar.parse(_BEYOND_THE_GRAMMAR.sub(lambda match: blank(match[0]), source))

    def on_extension(self, node: Node, captures: Captures) -> None:
        extended = captures["name"][0]
        written = without_type_arguments(text_of(extended))
        part = self.define_part(written.rpartition(".")[2], written, partial(self.type_row, extended))
        # If the type is from outside, the extension's own members are all that we know of it.
        target, itself = self.receivers[part.ordinal], self.table.symbol(part.ordinal)
        self.receivers[part.ordinal] = self.deferred(lambda: self.table.first(self.row_of(target), itself))
        self.open_members(part, node)

    def receiver_and_name(self, node: Node) -> tuple[Node | None, Node | None]:
        return child(node, "target"), child(node, "suffix", "suffix")

    def split(self, node: Node | None) -> tuple[Node | None, Node | None]:
        while node is not None and node.type in self.callee_wrappers:
            node = child(node, -1)
        if node is None or node.type != "prefix_expression":
            return super().split(node)
        operand = child(node, "target")
        return (node, operand) if text_of(node).startswith(".") else self.split(operand)  # `.make()` has no known type.

    def valued(self, receiver: Node | None, name: Node) -> int:
        return self.find(receiver, name, text_of(name), f"{text_of(name)}()")

    def type_row(self, node: Node | None) -> int:
        return self.this_type() if node is not None and node.text == b"Self" else super().type_row(node)

    # Labels tell overloads apart better than types that we seldom know, so the resolver is given them as types.

    def described(self, node: Node, captures: Captures) -> Parameter | None:
        parameter, label = super().described(node, captures), text_of(child(node, 0) or node)
        if parameter is not None:
            parameter.value, parameter.written = partial(self._label, label), f"{label}:{parameter.written}"
        return parameter

    def on_argument(self, node: Node, _: Captures) -> None:
        label = child(node, "name")
        self.means(node, partial(self._label, text_of(label) if label else "_"))

    def _label(self, label: str) -> int:
        return self.table.builtin_instance(f"{label}:")

    def arguments(self, call: Node) -> list[Node]:
        suffix = child(call, -1)
        given = [node for listed in children_of_type(suffix, "value_arguments") for node in parts(listed)]
        return given + children_of_type(suffix, "lambda_literal")

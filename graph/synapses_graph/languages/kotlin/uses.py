"""Record the uses in Kotlin's expressions: names, calls, assignments and operators."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op, Use
from synapses_graph.languages.grammar import Captures, child, subnodes
from synapses_graph.languages.kotlin.calls import Call, KotlinCalls, is_callable_reference
from synapses_graph.languages.kotlin.types import first_child, name_of
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind

_METHOD_BY_OPERATOR = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "..": "rangeTo"}
_METHOD_BY_OPERATOR |= {"..<": "rangeUntil", **dict.fromkeys(("<", ">", "<=", ">="), "compareTo")}
_METHOD_BY_UNARY_OPERATOR = {"+": "unaryPlus", "-": "unaryMinus", "++": "inc", "--": "dec"}
_TEMPLATE_NAME = re.compile(rb"\\.|\$([^\W\d]\w*)")
_KEYWORDS = frozenset({b"true", b"false", b"null", b"it", b"break", b"continue"})


class KotlinUses(KotlinCalls):
    def on_reference_value(self, node: Node, _: Captures) -> None:
        if node.id not in self.claimed and node.text not in _KEYWORDS:
            self.use(EdgeKind.REFERENCES, node, partial(self.named_value, name_of(node), node.start_byte))

    def named_value(self, name: str, position: int, form: int = 0) -> int:
        local = self.local(name, position)
        return self.scoped_name(name, position, form=form) if local is None else local

    def on_reference_member(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed or (name := child(node, -1)) is None:
            return
        self.claimed.add(name.id)
        if is_callable_reference(node):
            self.use(EdgeKind.REFERENCES, name, partial(self.referenced_callable, node))
        else:
            self.use(EdgeKind.REFERENCES, name, partial(self.property_of, node))

    def on_reference_callable(self, node: Node, _: Captures) -> None:
        if name := first_child(node, "identifier"):
            self.claimed.add(name.id)
            self.use(EdgeKind.REFERENCES, name, partial(self.referenced_callable, node))

    def on_string(self, node: Node, _: Captures) -> None:
        """The grammar leaves `$name` in a one-line string as text."""
        for match in _TEMPLATE_NAME.finditer(node.text or b"") if b"$" in (node.text or b"") else ():
            if match[1] and match[1] != b"this":
                self.use(EdgeKind.REFERENCES, node, partial(self.named_value, match[1].decode(), node.start_byte))

    def on_call(self, node: Node, _: Captures) -> None:
        call = self.read_call(node)
        if call.node != node:
            return
        self.claimed.update([name.id for name in (call.name, *call.labels) if name])
        kind, place = EdgeKind.CALLS, call.name or call.callee
        if node.type == "call_expression" and call.name:
            self.claimed.add(call.callee.id)
        elif node.type == "constructor_invocation":
            is_annotation = node.parent is not None and node.parent.type != "delegation_specifier"
            is_delegation = self.is_rewritten(child(node, -1) and (child(node, -1) or node).child(0))
            kind = EdgeKind.REFERENCES if is_annotation or is_delegation else kind
        elif node.type in ("constructor_delegation_call", "enum_entry"):
            place = node.children[0] if node.type != "enum_entry" else first_child(node, "identifier") or node
        if kind is EdgeKind.CALLS:
            self.use(kind, place, partial(self.chosen_callee, call))
        if call.labels and (call.name is None or call.name.text == b"copy" or name_of(call.name)[:1].isupper()):
            for label in call.labels:
                self.use(EdgeKind.REFERENCES, label, partial(self._initialized_property, call, name_of(label)))

    def _initialized_property(self, call: Call, name: str) -> int:
        """A named argument of a constructor or of `copy` is a use of the property that it sets."""
        return self.table.member(self.table.add(Op.CALL, "", 0, (self.chosen_callee(call),)), name)

    def on_assignment(self, node: Node, _: Captures) -> None:
        target, operator, value = child(node, "left"), child(node, "operator"), child(node, "right")
        if target is None or operator is None:
            return
        if method := _METHOD_BY_OPERATOR.get(operator.type[:-1]):
            for name in (f"{method}Assign", method):
                self._use_operator(operator, name, target, value)
        if target.type == "index_expression":
            self.claimed.add(target.id)
            self._use_operator(target, "set", *subnodes(target), value)
        elif target.type == "identifier":
            self.claimed.add(target.id)
            self.use(
                EdgeKind.REFERENCES,
                target,
                partial(self.named_value, name_of(target), node.start_byte, Use.ASSIGNED),
            )
        elif target.type == "navigation_expression" and (property_name := child(target, -1)):
            self.claimed.update((target.id, property_name.id))
            self.use(EdgeKind.REFERENCES, property_name, partial(self.property_of, target, Use.ASSIGNED))

    def on_operator(self, node: Node, _: Captures) -> None:
        if node.id not in self.claimed and (name := self._operator_method(node)):
            operands = subnodes(node)
            self._use_operator(node.children[1], name, *(operands[::-1] if name == "contains" else operands))

    def _operator_method(self, node: Node) -> str:
        kind = node.type
        if kind == "index_expression":
            return "" if self.is_rewritten(first_child(node, "[")) else "get"
        if kind == "in_expression":
            return "contains"
        operator = child(node, "operator") or node.child(1) or node
        return (_METHOD_BY_UNARY_OPERATOR if kind == "unary_expression" else _METHOD_BY_OPERATOR).get(operator.type, "")

    def _use_operator(self, place: Node, name: str, *operands: Node | None) -> None:
        def callee() -> int:
            receiver, *arguments = [*map(self.lower, operands)] or [UNKNOWN]
            is_unknown = self.table.is_unknown(receiver)
            return UNKNOWN if is_unknown else self.callee_expr(name, place.start_byte, receiver, arguments)

        self.use(EdgeKind.REFERENCES, place, callee)

    def use_method(self, place: Node, receiver: LazyExpr, name: str, *arguments: int) -> None:
        """Record a method that the language calls, as it calls `iterator` for a loop."""
        self.use(EdgeKind.REFERENCES, place, lambda: self.callee_expr(name, place.start_byte, receiver(), arguments))

    def operator_result(self, node: Node) -> int:
        receiver, *arguments = [*map(self.lower, subnodes(node))] or [UNKNOWN]
        return self.method_result(receiver, self._operator_method(node), node.start_byte, *arguments)

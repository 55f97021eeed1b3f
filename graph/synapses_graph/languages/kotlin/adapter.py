"""Kotlin adds companion objects, extension functions and trailing lambdas."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node, Tree

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.outlined.overloading import OverloadingLanguageExtractor
from synapses_graph.languages.outlined.uses import optional_capture
from synapses_graph.languages.scopes import LazyExpr, NameBinding
from synapses_graph.model import EdgeKind, SymbolKind

_SPACE_BEFORE_BRACE = re.compile(rb'(?<=[\w)}"?]) (?=\})')
_SCOPE_FUNCTIONS = frozenset({b"apply", b"also", b"let", b"run", b"takeIf", b"takeUnless", b"use"})


class KotlinExtractor(OverloadingLanguageExtractor):
    member_nodes: ClassVar = {"navigation_expression": (0, -1)}
    callee_wrappers: ClassVar = {"unary_expression": "argument"}
    body_node_types = ("class_body", "enum_class_body", "function_body", "block")
    constructor_names = ("constructor",)

    def parse(self, source: bytes) -> Tree:
        """The grammar needs a `;` after the last member of a class that is written on one line."""
        tree = super().parse(source)
        if not tree.root_node.has_error:
            return tree
        repaired = self.grammar.parse(_SPACE_BEFORE_BRACE.sub(b";", source))
        return tree if repaired.root_node.has_error else repaired

    def after_first_pass(self) -> None:
        for node, companion in self.type_definitions:
            members = companion.scope
            owner = self.draft_at(companion.declaration.parent).scope
            if node.type == "companion_object" and members and owner:
                owner.bindings = members.bindings | owner.bindings
        super().after_first_pass()

    def on_package(self, node: Node, captures: Captures) -> None:
        self.claim_all(node)
        self.enter_package(package := ".".join(map(text_of, subnodes(captures["name"][0]))))
        self.publish_package_path(package)

    def on_import(self, node: Node, captures: Captures) -> None:
        self.claim_all(node)
        names = list(map(text_of, [*subnodes(captures["name"][0]), *children_of_type(node, "*")]))
        alias = optional_capture(captures, "alias")
        self.bind_import(node, partial(self.package_expr, ""), names, text_of(alias) if alias else "")

    def on_companion_object(self, node: Node, captures: Captures) -> None:
        name, keyword = child(node, "name"), captures["keyword"][0]
        self.define_and_enter_type(SymbolKind.CLASS, node, name or keyword, text="" if name else "Companion")

    def on_extension_function(self, node: Node, captures: Captures) -> None:
        """Declare it under a key that no call looks up, as the target depends on receiver types that are unknown."""
        name, extended = captures["name"][0], captures["receiver"][0]
        self.define_function(node, name, f"extension {text_of(name)}")
        self._bind_this(self.lazy_value(partial(self.instance, extended)))

    def _bind_this(self, receiver: NameBinding) -> None:
        self.scope.bind("this", receiver)
        self.add_to_search_path(partial(self.bound_expr, receiver))

    def on_anonymous_function(self, node: Node, captures: Captures) -> None:
        """In the lambda of `x.apply`, `x.run` and `with(x)`, `this` is `x`."""
        call = node.parent.parent if node.parent and node.parent.type == "annotated_lambda" else None
        subject = self._lambda_receiver(call)
        receiver = self.lazy_value(partial(self.lower, subject))
        super().on_anonymous_function(node, captures)
        if subject is not None:
            self._bind_this(receiver)

    def _lambda_receiver(self, call: Node | None) -> Node | None:
        callee = child(call, 0)
        if callee is not None and callee.type == "call_expression":
            return child(callee, 1, 0, 0) if text_of(child(callee, 0) or callee) == "with" else None
        receiver, name = self.split_receiver(callee)
        return receiver if name is not None and name.text in (b"apply", b"run") else None

    def add_call(self, call: Node, name: Node, callee: LazyExpr, arguments: list[Node]) -> None:
        if name.text not in _SCOPE_FUNCTIONS or [argument.type for argument in arguments] != ["annotated_lambda"]:
            super().add_call(call, name, callee, arguments)
            return
        self.use(EdgeKind.CALLS, name, lambda: self.table.add(Op.CALL_SITE, "", 1, (callee(), UNKNOWN)))
        if name.text in (b"apply", b"also"):
            self.set_node_value(call, lambda: self.table.inferred(self.lower(self.split_receiver(child(call, 0))[0])))

    def on_self(self, node: Node, _: Captures) -> None:
        nearest = next((scope for scope in self.scopes() if scope.search_path), self.scope)
        extended = nearest.bindings.get("this")
        self.set_node_value(node, partial(self.bound_expr, extended[0]) if extended else self.this)

    def on_constructor_delegation(self, call: Node, captures: Captures) -> None:
        keyword = captures["keyword"][0]
        constructed = self.this_type if keyword.type == "this" else self.super_type
        self.add_call(call, keyword, constructed, self.arguments(call))

    def on_reference_function(self, _: Node, captures: Captures) -> None:
        name = captures["name"][0]
        self.claimed.add(name.id)
        self.use(EdgeKind.REFERENCES, name, partial(self.lookup_callee, optional_capture(captures, "receiver"), name))

    def arguments(self, call: Node) -> list[Node]:
        if call.type == "infix_expression":
            return subnodes(call)[-1:]
        nodes = [node for group in children_of_type(call, "value_arguments") for node in subnodes(group)]
        # A named argument can be in any position, so it stays unknown. A trailing lambda is parsed as a second call.
        outer = call.parent if call.parent and call.parent.type == "call_expression" else None
        trailing = children_of_type(call, "annotated_lambda") or children_of_type(outer, "annotated_lambda")
        return [node if node.child_count > 1 else child(node, 0) or node for node in nodes] + trailing

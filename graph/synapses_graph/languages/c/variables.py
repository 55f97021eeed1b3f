"""Bind the local variables of C and C++."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.c.values import CValues, Declarator, read_declarator
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.model import EdgeKind

_PRIMITIVE_NODE_TYPES = ("primitive_type", "sized_type_specifier")
_FUNCTION_POINTER = re.compile(rb"\w+\s+\(\*\w+\)")


def has_storage_class(declaration: Node, keyword: str) -> bool:
    return keyword in map(text_of, children_of_type(declaration, "storage_class_specifier"))


class CVariables(CValues):
    def variable_value(self, node: Node, declarator_node: Node, declarator: Declarator) -> LazyExpr:
        initial = child(declarator_node, "value") or child(node, "value")
        return lambda: self.declarator_expr(child(node, "type"), declarator) or self.lower(initial)

    def bind_variable(self, node: Node, declarator_node: Node, name: Node, declarator: Declarator) -> None:
        type_node, initial = child(node, "type"), child(declarator_node, "value")
        if has_storage_class(node, "extern") or self._is_prototype(type_node, declarator):
            return
        self.bind_pattern(name, self.variable_value(node, declarator_node, declarator), name.end_byte)
        is_constructed = initial is None or initial.type in ("argument_list", "initializer_list")
        if self.language.has_overloads and type_node is not None and is_constructed and not declarator.pointer_symbols:
            arguments = subnodes(initial or child(declarator.function_node, "parameters"))
            self.use(EdgeKind.CALLS, self.claim(type_node), lambda: self.call_site(self.lower(type_node), arguments))

    def _is_prototype(self, type_node: Node | None, declarator: Declarator) -> bool:
        """In a C++ function, what the grammar parses as a prototype is far more often a variable: `Pen pen(ink);`."""
        if declarator.function_node is None or not self.language.has_overloads:
            return declarator.function_node is not None
        parameters = subnodes(child(declarator.function_node, "parameters"))
        if not parameters or (type_node is not None and type_node.text == b"void" and not declarator.pointer_symbols):
            return True
        primitives = (p for p in parameters if (child(p, "type") or p).type in _PRIMITIVE_NODE_TYPES)
        return any(not read_declarator(child(parameter, "declarator")).function_node for parameter in primitives)

    def lower_parameter_declaration(self, node: Node) -> int:
        """Lower a constructor's argument, in a variable declaration that the grammar parsed as a prototype."""
        return self.lookup(text_of(node), node.start_byte) if text_of(node).isidentifier() else UNKNOWN

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1) -> None:
        if pattern.type != "structured_binding_declarator":
            self.bind_local(pattern, make, start)
        for position, name in enumerate(subnodes(pattern)):
            self.bind_local(name, partial(lambda n: self.table.tuple_item(make(), n), position), start)

    def on_function_pointer(self, call: Node, captures: Captures) -> None:
        """The grammar parses the declaration `Result (*name)(Argument) = value;` as two calls."""
        name, statement = captures["name"][0], call.parent or call
        is_assigned = statement.type == "assignment_expression" and child(statement, "left") == call
        is_alone = statement.type == "expression_statement" and _FUNCTION_POINTER.match(call.text or b"")
        if is_assigned or (is_alone and not self.is_local(text_of(name), name.start_byte)):
            self.bind_local(name, lambda: UNKNOWN, name.start_byte)

    def on_lambda_capture(self, node: Node, _: Captures) -> None:
        if (name := child(node, "left")) and node.parent is not None:
            value = self.lazy_value(partial(self.lower, child(node, "right")))
            self.bind_local(name, partial(self.bound_expr, value), node.parent.end_byte)

    def on_requires_expression(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        for parameter in subnodes(child(node, "parameters")):
            self._bind_parameter(parameter)

    def on_parameter(self, node: Node, _: Captures) -> None:
        """A parameter's name is never a reference, even where it binds nothing, as in the type of a callback."""
        may_be_argument = self.language.has_overloads and self.is_in_function()  # As in `Pen pen(width * height);`.
        if not may_be_argument and (name := read_declarator(child(node, "declarator")).name):
            self.claimed.add(name.id)

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            first = self.table.call_method(self.lower(child(node, "right")), "begin")
            return self.declarator_expr(child(node, "type"), declarator) or self._operator_result(first, "operator*")

        self.enter(ScopeKind.BLOCK, node)
        if (declarator := read_declarator(child(node, "declarator"))).name is not None:
            self.bind_pattern(declarator.name, element, (self.body(node) or node).start_byte)

    def on_catch(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        self._bind_parameter(child(node, "parameters", 0))

    def _bind_parameter(self, parameter: Node | None) -> None:
        if name := read_declarator(child(parameter, "declarator")).name:
            self.bind_local(name, partial(self.instance, child(parameter, "type")))

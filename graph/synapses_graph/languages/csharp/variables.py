"""Bind the variables that C#'s statements, patterns and query clauses declare."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.csharp.values import CSharpValues
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes
from synapses_graph.languages.scopes import LazyExpr, ScopeKind

_TUPLE_NODE_TYPES = ("parenthesized_variable_designation", "tuple_pattern", "tuple_expression", "argument_list")


class CSharpVariables(CSharpValues):
    def on_variables(self, node: Node, _: Captures) -> None:
        # A variable that one section of a switch declares is in scope in the other sections too.
        statement, inner = node.parent or node, self.scope
        is_in_section = statement.parent is not None and statement.parent.type == "switch_section"
        if is_in_section and statement.type == "local_declaration_statement":
            self.scope = self.scope.parent or self.scope
        for declarator in children_of_type(node, "variable_declarator"):
            value = declarator.children[-1] if children_of_type(declarator, "=") else None
            make, name = self.typed_or(child(node, "type"), value), self.name_node(declarator)
            if node.id in self.extents:
                self.define_field(node, name, make)
            else:
                self.bind_pattern(name, partial(self.within, inner, make), name.end_byte)

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1) -> None:
        if pattern.type in _TUPLE_NODE_TYPES:
            for position, item in enumerate(subnodes(pattern)):
                self.bind_pattern(item, partial(lambda n: self.table.tuple_item(make(), n), position), start)
        elif pattern.type in ("declaration_expression", "argument") and (inner := child(pattern, -1)):
            self.claimed.add(pattern.id)
            self.bind_pattern(inner, lambda: self.instance(child(pattern, "type")) or make(), start)
        elif not pattern.named_child_count:
            self.bind_local(pattern, make, start)

    def _loop_element_expr(self, sequence: Node | None, type_node: Node | None) -> int:
        enumerator = self.table.call_method(self.lower(sequence), "GetEnumerator")
        return self.instance(type_node) or self.table.member(enumerator, "Current")

    def on_loop(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        element = partial(self._loop_element_expr, child(node, "right"), child(node, "type"))
        self.bind_pattern(child(node, "left") or node, element, (self.body(node) or node).start_byte)

    def on_local(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed:
            return
        self.enter_initializer(node)
        if name := child(node, "name"):
            self.bind_local(name, lambda: self.pattern_value_expr(node) or self.expected_value(node), name.end_byte)
        elif node.type == "declaration_expression":
            self.bind_pattern(node, partial(self.lower, child(node.parent, "right")), node.end_byte)

    def pattern_value_expr(self, pattern: Node | None) -> int:
        """Return a value of the type that the pattern names, or else the value that it is tested against."""
        test = pattern.parent if pattern else None
        subject = child(test, "expression") if test and test.type == "is_pattern_expression" else None
        return self.instance(child(pattern, "type")) or self.lower(subject)

    def on_var_pattern(self, node: Node, _: Captures) -> None:
        """The grammar parses the pattern `var (a, b)` as a call."""
        self.enter_initializer(node)
        subject = partial(self.lower, child(node, "function", "left"))
        self.bind_pattern(child(node, "arguments") or node, subject, node.end_byte)

    def on_linq_query(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        continuations = node.children_by_field_name("name")  # `into name` ends the scope of earlier variables.
        for name in continuations:
            self._bind_range_variable(name, lambda: UNKNOWN, name.end_byte, continuations)
        joins = children_of_type(node, "join_clause")
        groups = [group for join in joins for group in children_of_type(join, "join_into_clause")]
        for clause in [*children_of_type(node, "from_clause", "let_clause"), *joins, *groups]:
            name = self.name_node(clause)
            source = name.next_named_sibling
            element = partial(self._loop_element_expr, source, child(clause, "type"))
            make = partial(self.lower, source) if clause.type == "let_clause" else element
            self._bind_range_variable(name, make, (source or name).end_byte, continuations)

    def _bind_range_variable(self, name: Node, make: LazyExpr, start: int, continuations: list[Node]) -> None:
        until = next((later.start_byte for later in continuations if later.start_byte > start), self.scope.end)
        self.bind_local(name, make, start, until=until)

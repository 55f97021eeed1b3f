"""The statements, patterns and query clauses that declare a variable in C#."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.csharp.values import CSharpValues
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts
from synapses_graph.languages.scopes import Lazy, ScopeKind

_TUPLES = frozenset({"parenthesized_variable_designation", "tuple_pattern", "tuple_expression", "argument_list"})


class CSharpVariables(CSharpValues):
    def on_variables(self, node: Node, _: Captures) -> None:
        # What one section of a switch declares is in scope in the others.
        is_in_section = node.parent and node.parent.parent and node.parent.parent.type == "switch_section"
        if is_in_section and node.parent and node.parent.type == "local_declaration_statement":
            self.scope, inner = self.scope.parent or self.scope, self.scope
        else:
            inner = self.scope
        for declarator in children_of_type(node, "variable_declarator"):
            value = declarator.children[-1] if children_of_type(declarator, "=") else None
            make, name = self.typed_or(child(node, "type"), value), self.named(declarator)
            if node.id in self.extents:
                self.define_field(node, name, make)
            else:
                self.bind_pattern(name, partial(self.within, inner, make), name.end_byte)

    def bind_pattern(self, pattern: Node, make: Lazy, start: int = -1) -> None:
        if pattern.type in _TUPLES:
            for position, item in enumerate(parts(pattern)):
                self.bind_pattern(item, partial(lambda n: self.item(make(), n), position), start)
        elif pattern.type in ("declaration_expression", "argument") and (inner := child(pattern, -1)):
            self.claimed.add(pattern.id)
            self.bind_pattern(inner, lambda: self.instance(child(pattern, "type")) or make(), start)
        elif not pattern.named_child_count:
            self.bind_local(pattern, make, start)

    def _element_of(self, sequence: Node | None, declared: Node | None) -> int:
        enumerator = self.table.call_method(self.lower(sequence), "GetEnumerator")
        return self.instance(declared) or self.table.member(enumerator, "Current")

    def on_loop(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        element = partial(self._element_of, child(node, "right"), child(node, "type"))
        self.bind_pattern(child(node, "left") or node, element, (self.body(node) or node).start_byte)

    def on_local(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed:
            return
        self.enter_initializer(node)
        if name := child(node, "name"):
            self.bind_local(name, lambda: self.matched_by(node) or self.expected(node), name.end_byte)
        elif node.type == "declaration_expression":
            self.bind_pattern(node, partial(self.lower, child(node.parent, "right")), node.end_byte)

    def matched_by(self, pattern: Node | None) -> int:
        """Return a value of the type that the pattern names, or else the one that it tests."""
        test = pattern and pattern.parent
        subject = child(test, "expression") if test and test.type == "is_pattern_expression" else None
        return self.instance(child(pattern, "type")) or self.lower(subject)

    def on_var_pattern(self, node: Node, _: Captures) -> None:
        """The grammar takes the pattern `var (a, b)` for a call."""
        self.enter_initializer(node)
        subject = partial(self.lower, child(node, "function", "left"))
        self.bind_pattern(child(node, "arguments") or node, subject, node.end_byte)

    def on_query(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        continuations = node.children_by_field_name("name")  # `into name` ends the variables before it.
        for name in continuations:
            self._bind_range_variable(name, lambda: UNKNOWN, name.end_byte, continuations)
        joins = children_of_type(node, "join_clause")
        groups = [group for join in joins for group in children_of_type(join, "join_into_clause")]
        for clause in [*children_of_type(node, "from_clause", "let_clause"), *joins, *groups]:
            name = self.named(clause)
            source = name.next_named_sibling
            make = (
                partial(self.lower, source)
                if clause.type == "let_clause"
                else partial(self._element_of, source, child(clause, "type"))
            )
            self._bind_range_variable(name, make, (source or name).end_byte, continuations)

    def _bind_range_variable(self, name: Node, make: Lazy, start: int, continuations: list[Node]) -> None:
        until = next((later.start_byte for later in continuations if later.start_byte > start), self.scope.end)
        self.bind_local(name, make, start, until=until)

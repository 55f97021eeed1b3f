"""Bind the variables that C#'s statements, patterns and query clauses declare."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.csharp.shapes import CSharpShapes
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.model import EdgeKind

TUPLE_NODE_TYPES = ("parenthesized_variable_designation", "tuple_pattern", "tuple_expression", "argument_list")
_PATTERN_COMBINATORS = ("parenthesized_pattern", "negated_pattern", "or_pattern", "slice_pattern", "constant_pattern")


class CSharpVariables(CSharpShapes):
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
                self.define_field(node, name, make).declaration.is_property = statement.type.startswith("event")
            else:
                self.bind_pattern(name, partial(self.within, inner, make), name.end_byte)

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1) -> None:
        if pattern.type in TUPLE_NODE_TYPES:
            for position, item in enumerate(subnodes(pattern)):
                self.bind_pattern(item, partial(lambda n: self._deconstructed_item(make(), n), position), start)
        elif pattern.type in ("declaration_expression", "argument") and (inner := child(pattern, -1)):
            self.claimed.add(pattern.id)
            self.bind_pattern(inner, lambda: self.instance(child(pattern, "type")) or make(), start)
        elif not pattern.named_child_count:
            self.bind_local(pattern, make, start)

    def _deconstructed_item(self, subject: int, position: int) -> int:
        output = self.table.add_if_known(Op.PARAMETER, self.table.member(subject, "Deconstruct"), number=position)
        return self.table.tuple_item(subject, position, output)

    def loop_element_expr(self, sequence: Node | None, type_node: Node | None) -> int:
        return self.instance(type_node) or self.element_of(self.lower(sequence))

    def on_loop(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        element = partial(self.loop_element_expr, child(node, "right"), child(node, "type"))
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
        return self.instance(child(pattern, "type")) or (self._tested_value(pattern) if pattern else UNKNOWN)

    def _tested_value(self, pattern: Node) -> int:
        test = pattern.parent
        while test is not None and test.type in (*_PATTERN_COMBINATORS, "and_pattern"):
            left = child(test, "left") if test.type == "and_pattern" else None
            if left is not None and left != pattern and (narrowed := self._narrowed_type(left)):
                return self.instance(narrowed)
            pattern, test = test, test.parent
        match test.type if test else "":
            case "is_pattern_expression":
                return self.lower(child(test, "expression"))
            case "switch_expression_arm" if test:
                return self.lower(child(test.parent, 0))
            case "switch_section" if test and test.parent:
                return self.lower(child(test.parent.parent, "value"))
            case "list_pattern":
                sequence = self.pattern_value_expr(test)
                return sequence if pattern.type == "slice_pattern" else self.element_of(sequence)
            case "subpattern":
                return self.lower(test)
        return UNKNOWN

    def _narrowed_type(self, pattern: Node) -> Node | None:
        """The grammar takes the bare type in `Cat and { Lives: 9 }` for a constant."""
        is_bare = pattern.type == "constant_pattern" and "literal" not in (child(pattern, 0) or pattern).type
        return child(pattern, 0) if is_bare else child(pattern, "type")

    def lower_subpattern(self, node: Node) -> int:
        clause = node.parent or node
        subject = self.pattern_value_expr(clause.parent)
        if not children_of_type(node, ":"):
            return self._deconstructed_item(subject, subnodes(clause).index(node))
        for name in text_of(child(node, 0) or node).split("."):
            subject = self.table.member(subject, name.strip())
        return subject

    def on_pattern_member(self, name: Node, _: Captures) -> None:
        """In `is { Size: 1 }`, the name is a member of the matched value, and not of the enclosing class."""
        self.claim_all(name)
        self.use(EdgeKind.REFERENCES, name, partial(self.lower, name.parent))

    def on_var_pattern(self, node: Node, _: Captures) -> None:
        """The grammar parses the pattern `var (a, b)` as a call."""
        self.enter_initializer(node)
        tested = child(node, "function", "left")
        subject = partial(self.lower, tested) if tested else partial(self._tested_value, node)
        self.bind_pattern(child(node, "arguments") or node, subject, node.end_byte)

    def on_linq_query(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        continuations = node.children_by_field_name("name")  # `into name` ends the scope of earlier variables.
        clauses = subnodes(node)
        for before, clause in zip([node, *clauses], clauses, strict=False):
            if clause in continuations:
                self._bind_range_variable(clause, partial(self.lower, before), clause.end_byte, continuations)
            elif clause.type in ("from_clause", "let_clause", "join_clause"):
                name = self.name_node(clause)
                source = name.next_named_sibling
                element = partial(self.loop_element_expr, source, child(clause, "type"))
                make = partial(self.lower, source) if clause.type == "let_clause" else element
                self._bind_range_variable(name, make, (source or name).end_byte, continuations)
                for group in map(self.name_node, children_of_type(clause, "join_into_clause")):
                    self._bind_range_variable(group, partial(self._query_of, element), group.end_byte, continuations)

    def _bind_range_variable(self, name: Node, make: LazyExpr, start: int, continuations: list[Node]) -> None:
        until = next((later.start_byte for later in continuations if later.start_byte > start), self.scope.end)
        self.bind_local(name, make, start, until=until)

    def _query_of(self, element: LazyExpr) -> int:
        return self.table.builtin_instance("IQueryable", element())

    def lower_query_expression(self, node: Node) -> int:
        return self._query_of(partial(self.expr_in_scope, node, child(node, -1)))

    def lower_select_clause(self, node: Node) -> int:
        return self.lower(child(node, 0))

    def lower_group_clause(self, node: Node) -> int:
        return self.table.builtin_instance("IGrouping", self.lower(child(node, 1)), self.lower(child(node, 0)))

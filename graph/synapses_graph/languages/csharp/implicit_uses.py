"""Record the uses that C# makes without naming them: operators, indexers, conversions, disposal and iteration."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.csharp.variables import TUPLE_NODE_TYPES, CSharpVariables
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import NULL_TYPE, PASSED_AS_VALUE, Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind

# Other values nearly always have the expected type already, or have no type of their own.
_CONVERTIBLE_NODES = frozenset(
    {"identifier", "member_access_expression", "invocation_expression", "object_creation_expression", "this"}
    | {"string_literal", "integer_literal", "real_literal", "await_expression", "interpolated_string_expression"}
)


class CSharpImplicitUses(CSharpVariables):
    def _use_method(self, at: Node, name: str, receiver: LazyExpr, count: int = 0) -> None:
        self.use(EdgeKind.REFERENCES, at, lambda: self.implicit_method(name, receiver(), *[UNKNOWN] * count))

    def _use_operator(self, at: Node, name: str, operands: list[Node]) -> None:
        def operator() -> int:
            if name != "operator *" and not self._may_be_project_object(self.lower(operands[0])):
                return UNKNOWN  # Other operators are seldom defined for a built-in type on the left.
            return self.operator_call(name, *map(self._operand, operands))

        self.use(EdgeKind.REFERENCES, at, operator)

    def _operand(self, node: Node) -> int:
        return self.table.builtin_instance(NULL_TYPE) if node.type == "null_literal" else self.lower(node)

    def on_binary_operation(self, node: Node, _: Captures) -> None:
        """Beside a literal, most operators are the language's own. A query that said so would be slow to compile."""
        left, operator, *_others, right = node.children
        sign = operator.type
        has_literal = left.type.endswith("literal") or right.type.endswith("literal")
        if sign in ("*", "/") or not (has_literal or sign in ("&&", "||", "??")):
            self._use_operator(operator, f"operator {sign}", [left, right])

    def on_unary_operation(self, node: Node, _: Captures) -> None:
        first, *_others, last = node.children
        operator, operand = (first, last) if node.type.startswith("prefix") else (last, first)
        self._use_operator(operator, f"operator {operator.type}", [operand])

    def on_assignment(self, node: Node, _: Captures) -> None:
        left, operator, *_others, right = node.children
        if operator.type not in ("=", "??="):
            self._use_operator(operator, f"operator {operator.type}", [left, right])
        elif left.type in ("tuple_expression", "declaration_expression"):
            self._use_deconstruct(left, partial(self.lower, right))
        else:
            self._use_conversion(right, partial(self.lower, node))

    def on_subscript(self, node: Node, _: Captures) -> None:
        def indexer() -> int:
            subject = self.lower(child(node, "expression")) if is_direct else self.bound_receiver(node)
            return self.operator_call(self.language.index_operator, subject, *map(self._operand, arguments))

        is_direct = node.type == "element_access_expression"
        brackets = child(node, "subscript") or node
        arguments = [child(argument, -1) or argument for argument in subnodes(brackets)]
        self.use(EdgeKind.REFERENCES, brackets.children[0], indexer)

    def bound_receiver(self, binding: Node) -> int:
        """Return the `a` of `a?[0]`, or the object that `{ [0] = b }` initializes."""
        assignment = binding.parent
        outer = assignment.parent if assignment and assignment.type == "assignment_expression" else None
        if outer is not None and outer.type == "initializer_expression":
            return self.initialized_value(outer)
        return self.lower(self.conditional_receiver(binding))

    def _use_conversion(self, value: Node, expected: LazyExpr) -> None:
        if value.type in _CONVERTIBLE_NODES:
            self.use(EdgeKind.REFERENCES, value, lambda: self.conversion(self.lower(value), expected()))

    def on_cast(self, node: Node, _: Captures) -> None:
        def conversion() -> int:
            return self.conversion(self.lower(child(node, "value")), self.lower(node), is_cast=True)

        self.use(EdgeKind.REFERENCES, child(node, "type") or node, conversion)

    def on_return(self, value: Node, captures: Captures) -> None:
        super().on_return(value, captures)
        self._use_conversion(value, self.expected_result)

    def on_expression_body(self, value: Node, _: Captures) -> None:
        self._use_conversion(value, self.expected_result)

    def on_initial_value(self, value: Node, captures: Captures) -> None:
        self._use_conversion(value, partial(self.instance, captures["type"][0]))

    def on_method_group(self, name: Node, _: Captures) -> None:
        """A method that is passed as a value is the overload that fits the delegate that is expected of it."""
        is_only_named = self.source.endswith(b"nameof(", 0, name.start_byte)
        if not (is_only_named or name.id in self.claimed or self.is_local(text_of(name), name.start_byte)):
            self.use(EdgeKind.REFERENCES, self.claim(name), partial(self._method_group, name))

    def _method_group(self, name: Node) -> int:
        row, members = self.lower(name), self.draft_at(self.enclosing_type()).scope
        is_overloaded = members is not None and len(members.bindings.get(text_of(name), ())) > 1
        if not is_overloaded or self.table.is_unknown(expected := self.expected_value(name)):
            return row
        return self.table.add(Op.CALL_SITE, "", PASSED_AS_VALUE, (row, expected))

    def on_disposal(self, statement: Node, _: Captures) -> None:
        """`using` disposes of each variable that it declares, or else of its expression."""
        method = "DisposeAsync" if children_of_type(statement, "await") else "Dispose"
        resource = next((part for part in subnodes(statement) if part.type != "modifier"), statement)
        for declarator in children_of_type(resource, "variable_declarator"):
            value = self.typed_or(child(resource, "type"), declarator.children[-1])
            self._use_method(self.name_node(declarator), method, value)
        if resource.type != "variable_declaration":
            self._use_method(resource, method, partial(self.lower, resource))

    def on_loop(self, node: Node, captures: Captures) -> None:
        def enumerator() -> int:
            return self.table.call_method(sequence(), f"Get{infix}Enumerator")

        at, infix = child(node, "left") or node, "Async" if children_of_type(node, "await") else ""
        sequence = partial(self.lower, child(node, "right"))
        self._use_method(at, f"Get{infix}Enumerator", sequence)
        self._use_method(at, f"MoveNext{infix}", enumerator)
        self.use(EdgeKind.REFERENCES, at, lambda: self.table.member(enumerator(), "Current"))
        self._use_deconstruct(at, lambda: self.element_of(sequence()))
        super().on_loop(node, captures)

    def _use_deconstruct(self, pattern: Node, subject: LazyExpr) -> None:
        items = (child(pattern, -1) or pattern) if pattern.type == "declaration_expression" else pattern
        if items.type in (*TUPLE_NODE_TYPES, "positional_pattern_clause"):
            self._use_method(pattern, "Deconstruct", subject, len(subnodes(items)))

    def on_positional_pattern(self, clause: Node, _: Captures) -> None:
        self._use_deconstruct(clause, partial(self.pattern_value_expr, clause.parent))

    def on_collection_initializer(self, node: Node, _: Captures) -> None:
        """Each item is passed to the collection's `Add`. The first one stands for them all."""
        first = child(node, 0)
        if first is not None and first.type != "assignment_expression":
            items = subnodes(first) if first.type == "initializer_expression" else [first]
            collection = partial(self.initialized_value, node)
            add = partial(self.implicit_method, "Add")
            self.use(EdgeKind.REFERENCES, node.children[0], lambda: add(collection(), *map(self.lower, items)))

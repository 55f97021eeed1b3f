"""Record the uses that C and C++ make without a call or a member access: designators, operators and conversions."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.c.values import read_declarator
from synapses_graph.languages.c.variables import CVariables
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.scopes import LazyExpr, ScopeKind
from synapses_graph.model import EdgeKind

# Only a value that is written in one of these ways can be an object that a conversion operator takes.
_CONVERTIBLE_NODES = frozenset(
    {"identifier", "field_expression", "call_expression", "subscript_expression", "pointer_expression"}
)


class CImplicitUses(CVariables):
    def on_designator(self, node: Node, _: Captures) -> None:
        self.use(EdgeKind.REFERENCES, node, partial(self.lower, node))

    def lower_field_designator(self, node: Node) -> int:
        """In `{ .origin.x = 1 }`, each designator is a member of what the one before it names."""
        before = node.prev_named_sibling
        while before is not None and before.type != "field_designator":
            before = before.prev_named_sibling
        subject = self.lower(before) if before else self._initialized_value((node.parent or node).parent)
        return self.member_named(subject, child(node, 0))

    def _initialized_value(self, initializer: Node | None) -> int:
        outer = initializer.parent if initializer else None
        if initializer is None or outer is None:
            return UNKNOWN
        match outer.type:
            case "init_declarator":
                return self.declarator_expr(child(outer.parent, "type"), read_declarator(outer))
            case "field_declaration" | "optional_parameter_declaration" | "compound_literal_expression":
                return self.instance(child(outer, "type"))
            case "new_expression":
                return self.lower(outer)
            case "initializer_pair":
                named = [part for part in subnodes(outer) if part.type == "field_designator"]
                return self.lower(named[-1]) if named else self._initialized_value(outer.parent)
            case "initializer_list":  # An array has the members of its items.
                return self._operator_result(self._initialized_value(outer), "operator[]", UNKNOWN)
        return self.expected_value(initializer)

    def on_offsetof(self, node: Node, _: Captures) -> None:
        if name := child(node, "member"):
            self.use(EdgeKind.REFERENCES, name, lambda: self.member_named(self.instance(child(node, "type")), name))

    def _use_operator(self, at: Node, sign: str, operands: list[Node], *, is_postfix: bool = False) -> None:
        def operator() -> int:
            if not operands or not (sign in ("*", "<<") or self._may_be_project_object(self.lower(operands[0]))):
                return UNKNOWN  # Only these two operators are often defined for a built-in type on the left.
            rows = list(map(self.lower, operands))
            rows += [self.table.builtin_instance("Int")] if is_postfix else []
            return self.operator_call(f"operator{sign}", *rows)

        self.use(EdgeKind.REFERENCES, at, operator)

    def on_operation(self, node: Node, _: Captures) -> None:
        operator = child(node, "operator") or node
        sign, operands = "!=" if operator.type == "not_eq" else operator.type, subnodes(node)
        if sign == "=" and operands and operands[-1].type != "call_expression":
            self._use_conversion(operands[-1], partial(self.lower, operands[0]))
        is_postfix = node.type == "update_expression" and operator.start_byte > node.start_byte
        self._use_operator(operator, sign, operands, is_postfix=is_postfix)

    def on_subscript(self, node: Node, _: Captures) -> None:
        if (subject := child(node, "argument")) and (indices := child(node, "indices")):
            self._use_operator(indices.children[0], "[]", [subject, *subnodes(indices)])

    def on_arrow(self, subject: Node, _: Captures) -> None:
        """The receiver is a use of its own, as the operator breaks the chain of members that the linker follows."""
        if subject.type != "this":
            self._use_operator(subject, "->", [subject])
        if subject.type in self.member_nodes or subject.type == "identifier":
            self.claimed.discard(subject.id)
            self.on_reference_value(subject, {})

    def on_literal_suffix(self, suffix: Node, _: Captures) -> None:
        self.use(EdgeKind.REFERENCES, suffix, partial(self.lookup, f'operator""{text_of(suffix)}'))

    def _use_conversion(self, value: Node, expected: LazyExpr, *, is_cast: bool = False) -> None:
        def conversion() -> int:
            return self.conversion(self.lower(value), expected(), is_cast=is_cast)

        if value.type in _CONVERTIBLE_NODES:
            self.use(EdgeKind.REFERENCES, value, conversion)

    def on_condition(self, value: Node, _: Captures) -> None:
        self._use_conversion(value, partial(self.table.builtin_instance, "Bool"), is_cast=True)

    def on_cast(self, value: Node, captures: Captures) -> None:
        self._use_conversion(value, partial(self.instance, captures["type"][0]), is_cast=True)

    def on_initial_value(self, value: Node, captures: Captures) -> None:
        declarator = captures["declarator"][0]
        self._use_conversion(value, lambda: self.declarator_expr(captures["type"][0], read_declarator(declarator)))

    def on_return(self, value: Node, captures: Captures) -> None:
        super().on_return(value, captures)
        results = next((scope.return_values for scope in self.scopes() if scope.kind is ScopeKind.FUNCTION), None)
        if results and results[0].is_declared:
            self._use_conversion(value, partial(self.bound_expr, results[0]))

    def on_loop(self, node: Node, captures: Captures) -> None:
        def iterator() -> int:
            return self.table.call_method(self.lower(sequence), "begin")

        if sequence := child(node, "right"):
            for name in ("begin", "end"):
                self.use(EdgeKind.REFERENCES, sequence, partial(self._range_bound, name, sequence))
            self.use(EdgeKind.REFERENCES, sequence, lambda: self.operator_call("operator*", iterator()))
            self.use(EdgeKind.REFERENCES, sequence, lambda: self.operator_call("operator++", iterator()))
            self.use(EdgeKind.REFERENCES, sequence, lambda: self.operator_call("operator!=", iterator(), iterator()))
        super().on_loop(node, captures)

    def _range_bound(self, name: str, sequence: Node) -> int:
        """It is a method or a free function, so it is found in the same way as an operator."""
        return self.operator_call(name, self.lower(sequence))

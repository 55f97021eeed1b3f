"""Lower Kotlin's expressions and local variables."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.kotlin.calls import is_callable_reference
from synapses_graph.languages.kotlin.names import Receiver
from synapses_graph.languages.kotlin.types import TYPE_NODES, extended_type, first_child, name_of, node_after
from synapses_graph.languages.kotlin.uses import KotlinUses
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.model import EdgeKind


class KotlinValues(KotlinUses):
    def on_lambda(self, node: Node, _: Captures) -> None:
        expected, call = self.lazy_value(partial(self.expected_value, node)), self.call_taking(node)
        label = first_child(node.parent, "label")
        outer_it = self.lazy_value(lambda: self.local("it", node.start_byte) or UNKNOWN)
        scope = self.enter(ScopeKind.FUNCTION, node)
        if receiver := extended_type(node):
            self.add_receiver(Receiver.INSTANCE, self.lazy_value(partial(self.instance, receiver)))
        elif node.type == "lambda_literal":
            name = text_of(label).rstrip("@") if label else name_of(call.name) if call and call.name else ""
            self.add_receiver(Receiver.LAMBDA, expected, name)
        parameters = self.parameters(node)
        for position, parameter in enumerate(parameters):
            if parameter.name is not None:
                self.bind_pattern(parameter.name, parameter.typed_value or partial(self._passed, expected, position))
        if node.type == "lambda_literal" and not parameters and not first_child(node, "->"):
            scope.bind("it", self.lazy_value(partial(self._passed, expected, 0, outer_it)))
        scope.return_values = [self.lazy_value(self.declared_result(node) or partial(self.lower, child(node, -1)))]

    def _passed(self, expected: NameBinding, position: int, otherwise: NameBinding | None = None) -> int:
        fallback = self.bound_expr(otherwise) if otherwise else UNKNOWN
        return self.table.add_if_known(Op.LAMBDA_PARAMETER, self.bound_expr(expected), fallback, number=position)

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1) -> None:
        if pattern.type == "multi_variable_declaration":
            whole = self.lazy_value(make)
            for position, variable in enumerate(subnodes(pattern)):
                if variable.text != b"_":
                    self.use(EdgeKind.REFERENCES, variable, partial(self._component, whole, position, variable))
                    self.use_method(variable, partial(self.bound_expr, whole), f"component{position + 1}")
                self.bind_pattern(variable, partial(self._component_value, whole, position, variable), start)
        elif name := pattern if pattern.type == "identifier" else first_child(pattern, "identifier"):
            declared = first_child(pattern, *TYPE_NODES)
            self.bind_variable(name, partial(self.instance, declared) if declared else make, start)

    def _component(self, whole: NameBinding, position: int, variable: Node) -> int:
        """A data class lists its properties by position, as Java's records do."""
        return self.table.member(self.table.value_of(self.bound_expr(whole)), f".{position}")

    def _component_value(self, whole: NameBinding, position: int, variable: Node) -> int:
        returned = self.method_result(self.bound_expr(whole), f"component{position + 1}", variable.start_byte)
        return self.table.first(self._component(whole, position, variable), returned)

    def on_loop(self, node: Node, _: Captures) -> None:
        iterable = node_after(node, "in")
        subject = self.lazy_value(partial(self.lower, iterable))

        def element() -> int:
            iterator = self.method_result(self.bound_expr(subject), "iterator", node.start_byte)
            return self.method_result(iterator, "next", node.start_byte)

        if iterable and (variable := first_child(node, "variable_declaration", "multi_variable_declaration")):
            self.use_method(iterable, partial(self.bound_expr, subject), "iterator")
            self.enter(ScopeKind.BLOCK, node)
            self.bind_pattern(variable, element, iterable.end_byte)

    def on_catch(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.BLOCK, node)
        self.bind_pattern(node, lambda: UNKNOWN)

    def on_subject(self, variable: Node, _: Captures) -> None:
        header = variable.parent or variable
        self.bind_pattern(variable, partial(self.lower, child(header, -1)), header.end_byte)

    def initial_value(self, declaration: Node) -> LazyExpr:
        """Return the value of a variable's initializer, or what its delegate gives."""
        delegate = child(first_child(declaration, "property_delegate"), -1)
        if delegate is None:
            return partial(self.lower, node_after(declaration, "="))
        position, unknown = delegate.start_byte, (UNKNOWN, UNKNOWN)

        def provided() -> int:
            value = self.lower(delegate)
            return self.table.first(self.method_result(value, "provideDelegate", position, *unknown), value)

        def value() -> int:
            held = self.method_result(provided(), "getValue", position, *unknown)
            # An external function such as `viewModels<Cart>()` is taken to give the value itself.
            is_generic = delegate.type == "call_expression" and self.read_call(delegate).type_arguments
            return self.table.first(held, self.instance(is_generic[0])) if is_generic else held

        keyword = (delegate.parent or delegate).children[0]
        self.use_method(keyword, partial(self.lower, delegate), "provideDelegate", *unknown)
        self.use_method(keyword, provided, "getValue", *unknown)
        if first_child(declaration, "var"):
            self.use_method(keyword, provided, "setValue", *unknown, UNKNOWN)
        return value

    def lower_navigation_expression(self, node: Node) -> int:
        if first_child(node, "::") is None:
            return self.member_value(node)
        if is_callable_reference(node):
            return self.lower_callable_reference(node)
        subject = self.lower(child(node, 0))
        return self.table.builtin_instance("KClass", self.table.first(self.table.instance(subject), subject))

    def lower_binary_expression(self, node: Node) -> int:
        operator = text_of(child(node, "operator") or node)
        if operator == "?:":
            return self.table.either(map(self.lower, subnodes(node)))
        return (
            self.table.builtin_instance("Boolean") if operator[:2] in values.COMPARISONS else self.operator_result(node)
        )

    def lower_block(self, node: Node) -> int:
        return self.expr_in_scope(node, child(node, -1))

    def lower_if_expression(self, node: Node) -> int:
        return self.table.either(map(self.lower, subnodes(node)[1:]))

    def lower_when_expression(self, node: Node) -> int:
        return self.table.either(
            self.expr_in_scope(node, child(entry, -1)) for entry in children_of_type(node, "when_entry")
        )

    def lower_try_expression(self, node: Node) -> int:
        caught = [child(clause, -1) for clause in children_of_type(node, "catch_block")]
        return self.table.either(map(self.lower, [first_child(node, "block"), *caught]))

    def lower_object_literal(self, node: Node) -> int:
        scope = self.scopes_by_node.get(node.id)
        return self.table.instance(self.table.symbol(scope.owner)) if scope else UNKNOWN

    def lower_number_literal(self, node: Node) -> int:
        text = text_of(node)
        return (
            UNKNOWN if "u" in text.lower() else self.table.builtin_instance("Long" if text[-1:] == "L" else "Integer")
        )

    def lower_float_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Float" if text_of(node)[-1:] in "fF" else "Double")

    lower_lambda_literal = lower_anonymous_function = KotlinUses.function_value
    lower_index_expression = lower_range_expression = KotlinUses.operator_result
    lower_parenthesized_expression = lower_annotated_expression = lower_labeled_expression = values.same_as_child(-1)
    lower_function_body = lower_spread_expression = values.same_as_child(-1)
    lower_unary_expression = values.same_as_child("argument")
    lower_as_expression = values.instance_of("right")
    lower_string_literal = lower_multiline_string_literal = values.literal_of_type("String")
    lower_character_literal = values.literal_of_type("Character")
    lower_is_expression = lower_in_expression = values.literal_of_type("Boolean")

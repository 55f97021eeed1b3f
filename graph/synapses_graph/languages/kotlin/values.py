"""Lower Kotlin's expressions and local variables, and record the uses in them."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op, Use
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.kotlin.calls import Call, KotlinCalls, is_callable_reference
from synapses_graph.languages.kotlin.names import Receiver
from synapses_graph.languages.kotlin.types import TYPE_NODES, extended_type, first_child, name_of, node_after
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.model import EdgeKind

_METHOD_BY_OPERATOR = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "..": "rangeTo"}
_METHOD_BY_OPERATOR |= {"..<": "rangeUntil", **dict.fromkeys(("<", ">", "<=", ">="), "compareTo")}
_METHOD_BY_UNARY_OPERATOR = {"+": "unaryPlus", "-": "unaryMinus", "++": "inc", "--": "dec"}
_TEMPLATE_NAME = re.compile(rb"\\.|\$([^\W\d]\w*)")
_KEYWORDS = frozenset({b"true", b"false", b"null", b"it", b"break", b"continue"})


class KotlinValues(KotlinCalls):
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

    def _operator_result(self, node: Node) -> int:
        receiver, *arguments = [*map(self.lower, subnodes(node))] or [UNKNOWN]
        return self.method_result(receiver, self._operator_method(node), node.start_byte, *arguments)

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
            self.table.builtin_instance("Boolean")
            if operator[:2] in values.COMPARISONS
            else self._operator_result(node)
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

    lower_lambda_literal = lower_anonymous_function = KotlinCalls.function_value
    lower_index_expression = lower_range_expression = _operator_result
    lower_parenthesized_expression = lower_annotated_expression = lower_labeled_expression = values.same_as_child(-1)
    lower_function_body = lower_spread_expression = values.same_as_child(-1)
    lower_unary_expression = values.same_as_child("argument")
    lower_as_expression = values.instance_of("right")
    lower_string_literal = lower_multiline_string_literal = values.literal_of_type("String")
    lower_character_literal = values.literal_of_type("Character")
    lower_is_expression = lower_in_expression = values.literal_of_type("Boolean")

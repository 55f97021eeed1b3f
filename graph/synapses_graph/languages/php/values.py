"""Lower PHP's expressions. A method is looked up as `name()`, and a property as `$name`."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.expressions import MAX_TUPLE_ITEMS, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.php.names import NAME_NODES, RELATIVE_CLASSES, string_value
from synapses_graph.languages.php.variables import PROPERTY_NODES, PhpVariables, property_key

METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_CONTAINER_METHODS = (b"get", b"make", b"makeWith", b"resolve", b"app")
_MAX_ARRAY_BYTES = 4000  # A longer literal is data.


class PhpValues(PhpVariables):
    lambda_nodes = frozenset({"anonymous_function", "arrow_function"})
    block_nodes = frozenset({"compound_statement"})
    null_nodes = frozenset()

    def arguments(self, call: Node) -> list[Node]:
        """Return the expressions that are passed, with or without a name."""
        written = subnodes(argument_list(call))
        return [child(argument, -1) or argument for argument in written if argument.type == "argument"]

    def callee_node(self, call: Node) -> Node | None:
        if call.type in METHOD_CALLS:
            return call.child_by_field_name("name")
        return child(call, 0)

    def callee(self, call: Node) -> int:
        node, kind = self.callee_node(call), call.type
        if node is None:
            return UNKNOWN
        if kind in METHOD_CALLS:
            return self.member_of(child(call, 0), f"{text_of(node)}()", node) if node.type == "name" else UNKNOWN
        if kind == "function_call_expression":
            is_named = node.type in NAME_NODES
            return self.function_named(text_of(node), node.start_byte) if is_named else self.callable_value(node)
        if kind == "anonymous_class":
            return self.lower(call)
        return self.static_type() if node.text == b"$this" else self.class_or_value(node)

    def class_or_value(self, node: Node | None) -> int:
        """Lower what stands before `::` or after `new`, where a bare name is a class and not a constant."""
        if node is not None and node.type in NAME_NODES:
            return self.class_named(text_of(node), node.start_byte)
        return self.lower(node)

    def callable_value(self, node: Node) -> int:
        return self.table.value_of(self.lower(node))

    def member_of(self, receiver: Node | None, key: str, name: Node) -> int:
        """The linker gives a chain's receivers edges on its last line, so hide those that are uses of their own."""
        if receiver is None:
            return UNKNOWN
        table = self.table
        if receiver.type == "relative_scope" and text_of(receiver).lower() == "parent":
            return table.member(self.parent_value(), key)
        is_static = receiver.type in NAME_NODES and not self.source.startswith(b"->", receiver.end_byte)
        row = self.class_or_value(receiver) if is_static else self.lower(receiver)
        if receiver.type == "relative_scope" or receiver.end_point[0] != name.end_point[0]:
            row = table.value_of(row)
        if self.narrowed_expressions and (
            before := self.value_before_narrowing(receiver, partial(self._plain, receiver))
        ):
            return table.add(Op.LOOKUP, key, 0, (table.add(Op.SEARCH_PATH, "", 0, (row,)), table.member(before, key)))
        return table.member(row, key)

    def _plain(self, node: Node) -> int:
        """Lower an expression as if no test had narrowed it."""
        if node.type in PROPERTY_NODES:
            return self.property_value(node)
        return self.call(node) if node.type in METHOD_CALLS else self.this() if node.text == b"$this" else UNKNOWN

    def parent_value(self) -> int:
        """`parent::` skips the class's own traits, which come first among its bases."""
        owner = self.enclosing_type()
        if owner not in self.superclasses:
            return UNKNOWN
        if self.draft_at(owner).bases[0] is self.superclasses[owner]:
            return self.super_value()
        return self.table.instance(self.table.self_type(self.bound_expr(self.superclasses[owner])))

    def property_value(self, access: Node) -> int:
        key = property_key(access)
        return self.member_of(child(access, 0), key, access) if key else UNKNOWN

    def lower_member_access_expression(self, node: Node) -> int:
        return self._narrowed(node) or self.property_value(node)

    def _narrowed(self, node: Node) -> int:
        is_narrowed = self.narrowed_expressions and self.source_text(node) in self.narrowed_expressions
        return self.narrowed_value(node) if is_narrowed else UNKNOWN

    def lower_class_constant_access_expression(self, node: Node) -> int:
        """`Cart::class` is the class itself, since `new $name` and `$name::open()` use it as one."""
        scope, name = child(node, 0), child(node, -1)
        if scope is None or name is None:
            return UNKNOWN
        if not is_class_literal(node):
            return self.member_of(scope, text_of(name), name)
        return self.class_or_value(scope) if scope.type in NAME_NODES else self.table.type_of(self.lower(scope))

    def lower_name(self, node: Node) -> int:
        written = text_of(node)
        if written == "__CLASS__" or written in RELATIVE_CLASSES:
            return self.class_named("self" if written == "__CLASS__" else written, node.start_byte)
        return self.constant_named(written, node.start_byte)

    def lower_function_call_expression(self, node: Node) -> int:
        if is_first_class_callable(node):
            return self.callee(node)
        return self._narrowed(node) or self.table.first(self.call(node), self._service(node))

    def _service(self, call: Node) -> int:
        """A container that is asked for a class, as in `$container->get(Mailer::class)`, gives an instance of it."""
        name = self.callee_node(call)
        if name is None or name.text not in _CONTAINER_METHODS or not (arguments := self.arguments(call)):
            return UNKNOWN
        is_class = is_class_literal(arguments[0])
        return self.table.inferred(self.table.instance(self.lower(arguments[0]))) if is_class else UNKNOWN

    def lower_object_creation_expression(self, node: Node) -> int:
        return self.construction(node)

    def lower_subscript_expression(self, node: Node) -> int:
        return self._narrowed(node) or self.item_of(self.lower(child(node, 0)), child(node, 1))

    def lower_array_creation_expression(self, node: Node) -> int:
        if node.end_byte - node.start_byte > _MAX_ARRAY_BYTES:
            return UNKNOWN
        if method := self.method_in_array(node):
            return method
        elements = subnodes(node)
        items = [self.lower(child(element, -1)) for element in elements[:MAX_TUPLE_ITEMS]]
        if all(map(self.table.is_unknown, items)):
            return UNKNOWN
        is_tuple = len(elements) <= MAX_TUPLE_ITEMS and all(e.named_child_count == 1 for e in elements)
        if is_tuple and len(items) > 1 and b"..." not in (node.text or b""):
            return self.tuple_of(items)
        return self.array_of(self.table.either(items))

    def method_in_array(self, array: Node) -> int:
        """Return the method that `[$object, 'name']` or `[Cart::class, 'name']` would call."""
        elements = subnodes(array)
        if len(elements) != 2 or elements[0].named_child_count != 1 or elements[1].named_child_count != 1:
            return UNKNOWN
        owner, name = child(elements[0], 0), string_value(child(elements[1], 0))
        if owner is None or not name or not _IDENTIFIER.fullmatch(name):
            return UNKNOWN
        written = string_value(owner)
        row = self.lower(owner) if written is None else self.class_in_string(written, owner)
        return UNKNOWN if self.table.is_unknown(row) else self.table.member(self.table.value_of(row), f"{name}()")

    def class_in_string(self, written: str, string: Node) -> int:
        """A string always holds the full name."""
        if written in RELATIVE_CLASSES:
            return self.class_named(written, string.start_byte)
        is_class = re.fullmatch(r"\\?(?:\w+\\)*[A-Z]\w*", written)
        return self.class_named("\\" + written.lstrip("\\"), string.start_byte) if is_class else UNKNOWN

    def lower_variadic_unpacking(self, node: Node) -> int:
        return self.element_of(self.lower(child(node, 0)))

    def lower_binary_expression(self, node: Node) -> int:
        operator = node.child_by_field_name("operator")
        if operator is None or operator.type not in ("??", "??=", "|>"):
            return UNKNOWN
        left, right = self.lower(child(node, "left")), self.lower(child(node, "right"))
        return (
            self.table.add_if_known(Op.CALL, right, left) if operator.type == "|>" else self.table.either((left, right))
        )

    def lower_conditional_expression(self, node: Node) -> int:
        branches = child(node, "body") or child(node, "condition"), child(node, "alternative")
        return self.table.either(map(self.lower, branches))

    def lower_match_expression(self, node: Node) -> int:
        return self.table.either(self.lower(child(arm, "return_expression")) for arm in subnodes(child(node, "body")))

    def lower_clone_expression(self, node: Node) -> int:
        return self.lower(child(node, "arguments", 0, -1) or child(node, 0))

    def lower_cast_expression(self, node: Node) -> int:
        is_array = text_of(child(node, "type") or node) == "array"
        return self.array_of(self.element_of(self.lower(child(node, "value")))) if is_array else UNKNOWN

    lower_qualified_name = lower_relative_name = lower_name
    lower_nullsafe_member_access_expression = lower_scoped_property_access_expression = lower_member_access_expression
    lower_member_call_expression = lower_nullsafe_member_call_expression = lower_function_call_expression
    lower_scoped_call_expression = lower_function_call_expression
    lower_augmented_assignment_expression = lower_binary_expression
    lower_anonymous_function = lower_arrow_function = PhpVariables.function_value
    lower_parenthesized_expression = lower_error_suppression_expression = lower_by_ref = values.same_as_child(0)
    lower_assignment_expression = lower_reference_assignment_expression = values.same_as_child("right")


def argument_list(call: Node) -> Node | None:
    if call.type == "object_creation_expression" and (first := child(call, 0)) and first.type == "anonymous_class":
        call = first
    return call.child_by_field_name("arguments") or next((c for c in call.children if c.type == "arguments"), None)


def is_first_class_callable(call: Node) -> bool:
    arguments = call.child_by_field_name("arguments")
    first = arguments.named_child(0) if arguments is not None and arguments.named_child_count else None
    return first is not None and first.type == "variadic_placeholder"


def is_class_literal(node: Node | None) -> bool:
    if node is None or node.type != "class_constant_access_expression":
        return False
    return text_of(node.children[-1]).lower() == "class"

"""Lower the expressions, types and declarators of C and C++. A pointer has the members of what it points to."""

import re
from functools import partial
from typing import ClassVar

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters, plain_type
from synapses_graph.languages.c.new_syntax import INFERRED_TYPE
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, children_of_type, subnodes, text_of, unwrap
from synapses_graph.languages.scopes import LazyExpr

_STUB_TYPE_NAMES = {"bool": "Bool", "char": "Char", "int": "Int", "float": "Double", "double": "Double", "void": ""}
_MACRO_WRAPPED_NAME = re.compile(r"(\w+)\((?:\w+, *)*([A-Za-z_]\w*)\)")
_POINTER_FACTORIES = (b"make_unique", b"make_shared")


class Declarator(Struct):
    name: Node | None = None
    function_node: Node | None = None  # This is set for a function, but not for a pointer to one.
    pointer_symbols: str = ""  # These are its `*` and `&` symbols.
    is_function_pointer: bool = False
    name_macro: Node | None = None  # This is `SYM` in `SYM(fill)(void)`, with any qualifier.


def read_declarator(node: Node | None) -> Declarator:
    result = Declarator()
    while node is not None and node.type.endswith("declarator") and node.type != "structured_binding_declarator":
        if "function" in node.type and result.function_node is not None and (name := _macro_wrapped_name(node)):
            result.name, result.name_macro = name, child(node, "declarator")  # A function cannot return a function.
            return result
        if "function" in node.type:
            result.function_node = node
        elif "pointer" in node.type or "array" in node.type or "reference" in node.type:
            result.pointer_symbols += text_of(node.children[0]) if "reference" in node.type else "*"
            result.is_function_pointer |= result.function_node is not None
            result.function_node = None
        lacks_field_name = node.type.startswith(("reference", "parenthesized", "attributed", "variadic"))
        node = child(node, 0 if "attributed" in node.type else -1) if lacks_field_name else child(node, "declarator")
    if node is not None and (pointer := child(node, "name")) and pointer.type == "pointer_type_declarator":
        # This is a pointer to a member, as in `(Pen::*method)()`.
        return Declarator(child(pointer, "declarator"), pointer_symbols=result.pointer_symbols + "*")
    result.name = node
    if node is not None and node.type == "operator_cast":
        result.function_node = child(node, "declarator")
    return result


def _macro_wrapped_name(declarator: Node) -> Node | None:
    last = child(declarator, "parameters", -1)
    return child(last, "type") or last if last is not None and text_of(last).isidentifier() else None


class CValues(BlockExtractor):
    hoists_local_definitions = False
    has_implicit_receiver = binds_through_packages = True
    member_nodes: ClassVar = {
        "field_expression": ("argument", "field"),
        "qualified_identifier": ("scope", "name"),
        "nested_namespace_specifier": (0, -1),
    }
    generic_nodes = frozenset({"template_type", "template_function", "template_method"})
    lambda_nodes = frozenset({"lambda_expression"})
    block_nodes = frozenset({"compound_statement"})

    def declarator_expr(self, type_node: Node | None, declarator: Declarator) -> int:
        if declarator.pointer_symbols.startswith("*") and type_node is not None and type_node.text == b"char":
            return self.table.builtin_instance("Chars")
        row = (
            UNKNOWN
            if type_node is not None and type_node.text == INFERRED_TYPE and self._is_c
            else self.instance(type_node)
        )
        if declarator.is_function_pointer:
            return self.table.function(row)
        return self.pointer(row, declarator.pointer_symbols.count("*"))

    def pointer(self, row: int, levels: int = 1) -> int:
        """Only C++ has to tell a pointer from an object, whose class may define operators."""
        return self.table.add_if_known(Op.POINTER, row, number=levels) if levels and not self._is_c else row

    @property
    def _is_c(self) -> bool:
        return not self.language.has_overloads

    def function_declarator(self, node: Node) -> Node | None:
        return node if "declarator" in node.type else read_declarator(child(node, "declarator")).function_node

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        parameter_list, result = child(self.function_declarator(function), "parameters"), []
        for node in subnodes(parameter_list):
            type_node, declarator = child(node, "type"), read_declarator(child(node, "declarator"))
            type_text = plain_type(text_of(type_node)) + declarator.pointer_symbols if type_node else ""
            if type_text != "void":
                value = partial(self.declarator_expr, type_node, declarator)
                is_optional = node.type.startswith("optional")
                name = node if node.type == "identifier" else declarator.name
                result.append(DeclaredParameter(name, value, type_text, is_optional, node.type.startswith("variadic")))
        ellipses = children_of_type(parameter_list, "...")
        return result + [DeclaredParameter(None, None, "...", is_variadic=True) for _ in ellipses]

    def declared_result(self, function: Node) -> LazyExpr | None:
        trailing = children_of_type(self.function_declarator(function), "trailing_return_type")
        type_node = child(trailing[0], 0) if trailing else child(function, "type")
        if type_node is None and (cast := _conversion_name(function)):
            return partial(self.declarator_expr, child(cast, "type"), read_declarator(child(cast, "declarator")))
        if type_node is None or type_node.type == "placeholder_type_specifier":
            return None
        return partial(self.declarator_expr, type_node, read_declarator(child(function, "declarator")))

    def type_parameters(self, definition: Node) -> TypeParameters:
        template = child(definition, "template_parameters") or child(self.extents.get(definition.id), "parameters")
        return [(text_of(_template_parameter_name(node)), ()) for node in subnodes(template)]

    def callee_node(self, call: Node) -> Node | None:
        node = child(call, "function") or child(call, "type") or child(call, 0)
        return unwrap(node, ("parenthesized_expression", "pointer_expression"), -1)

    def callee(self, call: Node) -> int:
        node = self.callee_node(call)
        # `Name(...)` in an initializer list calls a base's constructor. If it names a field, it is not a call.
        if node is not None and call.type == "field_initializer":
            return self.lookup(text_of(node), types_only=True) if node.type == "field_identifier" else self.lower(node)
        row = self.lower(self._first_template_argument(node, _POINTER_FACTORIES) or node)
        if node and node.type == "call_expression" and (wrapped := _MACRO_WRAPPED_NAME.fullmatch(text_of(node))):
            op, name, _, operands = self.table.rows[self.lookup(f"{wrapped[1]}({wrapped[2]})")]
            if op == Op.LOOKUP and not self.is_local(wrapped[2], node.start_byte):
                return self.table.add(op, name, 0, (operands[0], row))
        return row

    def _first_template_argument(self, callee: Node | None, endings: tuple[bytes, ...]) -> Node | None:
        """Return `T` for `std::name<T>`, if the name has one of the endings."""
        callee = child(callee, "name") if callee is not None and callee.type == "qualified_identifier" else callee
        if callee is None or callee.type != "template_function":
            return None
        return child(callee, -1, 0) if (self.name_node(callee).text or b"").endswith(endings) else None

    def arguments(self, call: Node) -> list[Node]:
        node = child(call, "arguments") or child(call, -1)
        return subnodes(node) if node is not None and node.type in ("argument_list", "initializer_list") else []

    def lower_call_expression(self, node: Node) -> int:
        cast = self._first_template_argument(child(node, "function"), (b"_cast",))
        if cast or self._first_template_argument(child(node, "function"), _POINTER_FACTORIES):
            return self.instance(cast) if cast else self.pointer(self.call(node))
        return self.call(node)

    def lower_new_expression(self, node: Node) -> int:
        return self.pointer(self.construction(node))

    def lower_this(self, _: Node) -> int:
        return self.pointer(self.this())

    def member_named(self, receiver: int, name: Node | None) -> int:
        if name is not None and name.type == "dependent_name":
            name = child(name, 0)
        return super().member_named(receiver, name)

    def _operator_result(self, row: int, operator: str, *arguments: int) -> int:
        if self._is_c or self.table.is_unknown(row):
            return row
        built_in = self.pointer(row, -1) if operator in ("operator*", "operator[]") else row
        method = self.table.add(Op.IMPLICIT_METHOD, operator, 0, (row, *arguments))
        return self.table.first(self.table.add_if_known(Op.CALL, method, *arguments), built_in)

    def lower_field_expression(self, node: Node) -> int:
        receiver, name = self.receiver_and_name(node)
        if name is not None and name.type == "qualified_identifier":  # As in `pen.Tool::use()`.
            return self.lower(name)
        operator = (child(node, "operator") or node).type
        if operator == ".*":  # The name is that of a variable, which holds a pointer to a member.
            return self.lookup(text_of(name), name.start_byte) if name else UNKNOWN
        row, is_arrow = self.lower(receiver), operator == "->"
        is_this = receiver is not None and receiver.type == "this"
        return self.member_named(self._operator_result(row, "operator->") if is_arrow and not is_this else row, name)

    def lower_pointer_expression(self, node: Node) -> int:
        row = self.lower(child(node, "argument"))
        return self._operator_result(row, "operator*") if node.children[0].type == "*" else self.pointer(row)

    def lower_subscript_expression(self, node: Node) -> int:
        indices = map(self.lower, () if self._is_c else subnodes(child(node, "indices")))
        return self._operator_result(self.lower(child(node, "argument")), "operator[]", *indices)

    def lower_qualified_identifier(self, node: Node) -> int:
        scope, name = self.receiver_and_name(node)
        return self.member_named(self.lower(scope) if scope else self.table.add(Op.PACKAGE), name)

    def lower_type_descriptor(self, node: Node) -> int:
        declarator = read_declarator(child(node, "declarator"))
        if declarator.function_node is not None:
            return self.function_type(node, child(node, "type"))
        return self.table.type_of(self.declarator_expr(child(node, "type"), declarator))

    def lower_primitive_type(self, node: Node) -> int:
        name = _STUB_TYPE_NAMES.get(text_of(node), "Long")
        return self.table.add(Op.BUILTIN, name) if name else UNKNOWN

    def lower_number_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Double" if "." in text_of(node) else "Int")

    def lower_binary_expression(self, node: Node) -> int:
        operator = text_of(child(node, "operator") or node)
        if operator in values.COMPARISONS:
            return self.table.builtin_instance("Bool")
        right = UNKNOWN if self._is_c else self.lower(child(node, "right"))
        return self._operator_result(self.lower(child(node, "left")), f"operator{operator}", right)

    lower_namespace_identifier = BlockExtractor.lower_type_identifier
    lower_nested_namespace_specifier = BlockExtractor.member_access
    lower_template_type = lower_template_function = BlockExtractor.generic
    lower_compound_literal_expression = BlockExtractor.construction
    lower_lambda_expression = BlockExtractor.function_value
    lower_sized_type_specifier = lower_primitive_type
    lower_parenthesized_expression = lower_dependent_type = values.same_as_child(0)
    lower_assignment_expression = values.same_as_child("left")
    lower_update_expression = values.same_as_child("argument")
    lower_conditional_expression = values.any_child("consequence", "alternative")
    lower_cast_expression = values.instance_of("type")
    lower_string_literal = lower_concatenated_string = lower_raw_string_literal = values.literal_of_type("Chars")
    lower_char_literal = values.literal_of_type("Char")
    lower_true = lower_false = values.literal_of_type("Bool")
    lower_sizeof_expression = values.literal_of_type("Long")


def _conversion_name(function: Node) -> Node | None:
    name = unwrap(child(function, "declarator"), ("qualified_identifier",), "name")
    return name if name is not None and name.type == "operator_cast" else None


def _template_parameter_name(node: Node) -> Node:
    if node.type == "template_template_parameter_declaration":
        node = child(node, -1) or node
    return read_declarator(child(node, "declarator")).name or child(node, "name") or child(node, -1) or node

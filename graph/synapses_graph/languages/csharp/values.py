"""Lower C#'s expressions and types."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import (
    BlockExtractor,
    BoundParameters,
    DeclaredParameter,
    TypeParameters,
)
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope
from synapses_graph.model import EdgeKind

_DOTNET_TYPE_BY_KEYWORD = {"bool": "Boolean", "int": "Int32", "long": "Int64", "short": "Int16", "float": "Single"}
_DOTNET_TYPE_BY_KEYWORD |= {"uint": "UInt32", "ulong": "UInt64", "ushort": "UInt16", "sbyte": "SByte"}
_TYPE_BY_REAL_SUFFIX = {"f": "Single", "m": "Decimal"}
_EXPRESSION_TREES = (b"Expression<Func<", b"Expression<Action<")  # A lambda is passed for one as for its delegate.
# An external method with such a name, as in `cache.GetItemAsync<Order>(key)`, likely returns its type argument.
_GETS_ONE_VALUE = re.compile(rb"(?!\w*(?:All|List|Many|Page|[^as]s(?:Async)?<))(?:Get|Read|Load|Fetch|Parse)\w*<").match
_MAX_SWITCH_ARMS = 3


class CSharpValues(BlockExtractor):
    has_implicit_receiver = binds_through_packages = True
    member_nodes: ClassVar = {
        "member_access_expression": ("expression", "name"),
        "member_binding_expression": ("", "name"),
        "qualified_name": ("qualifier", "name"),
    }
    generic_nodes = frozenset({"generic_name"})
    lambda_nodes = frozenset({"lambda_expression", "anonymous_method_expression"})
    wrapper_nodes = frozenset({"parenthesized_expression", "argument", "conditional_expression"})

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.async_scopes: set[Scope] = set()

    def bind_signature(self, node: Node, results: list[NameBinding], expected: NameBinding | None) -> BoundParameters:
        if self.source.find(b"async", node.start_byte, (child(node, "parameters") or node).start_byte) >= 0:
            self.async_scopes.add(self.scope)
        return super().bind_signature(node, results, expected)

    def type_expr(self, node: Node | None) -> int:
        """Where a type is expected, a name refers to a type even if a property has the same name."""
        if node is None or node.type == "identifier":
            return self.lookup(text_of(node), types_only=True) if node else UNKNOWN
        if node.type == "qualified_name":
            if (name := child(node, "name")) and self.source.startswith(_EXPRESSION_TREES, name.start_byte):
                return self.type_expr(name)
            return self.member_named(self.type_expr(child(node, "qualifier")), child(node, "name"))
        if node.type == "generic_name":
            if self.source.startswith(_EXPRESSION_TREES, node.start_byte):
                return self.type_expr(child(node, -1, 0))
            return self.with_type_args(self.type_expr(child(node, 0)), self.type_arguments(node))
        is_wrapped = node.type in ("nullable_type", "ref_type", "scoped_type", "primary_constructor_base_type")
        return self.type_expr(child(node, "type")) if is_wrapped else self.lower(node)

    def on_reference_type(self, name: Node, _: Captures) -> None:
        if name.id not in self.claimed:
            self.use(EdgeKind.REFERENCES, self.claim(name), partial(self.type_expr, name))

    def spell_type(self, declared: Node) -> str:
        return super().spell_type(declared).replace("string?", "string").replace("object?", "object")

    def body(self, definition: Node) -> Node | None:
        body_types = ("block", "accessor_list", "arrow_expression_clause")
        return child(definition, "body") or next(iter(children_of_type(definition, *body_types)), None)

    def declared_result(self, function: Node) -> LazyExpr | None:
        result = child(function, "returns") or child(function, "type")
        return partial(self.instance, result) if result else None

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        parameter_list = child(function, "parameters") or next(iter(children_of_type(function, "parameter_list")), None)
        if parameter_list is None or parameter_list.type in ("implicit_parameter", "modifier"):
            return list(map(DeclaredParameter, children_of_type(function, "implicit_parameter")))
        result = []
        for node in children_of_type(parameter_list, "parameter"):
            has_default = bool(children_of_type(node, "="))
            result.append(self.make_parameter(child(node, "name"), child(node, "type"), is_optional=has_default))
            result[-1].is_variadic = node.text is not None and node.text.startswith(b"params ")
        if params_type := child(parameter_list, "type"):
            result.append(self.make_parameter(child(parameter_list, "name"), params_type))
            result[-1].is_variadic = True
        return result

    def type_parameters(self, definition: Node) -> TypeParameters:
        nodes = [node for group in children_of_type(definition, "type_parameter_list") for node in subnodes(group)]
        if not nodes:
            return []
        bounds: dict[str, list[Node]] = {text_of(self.name_node(node)): [] for node in nodes}
        for clause in children_of_type(definition, "type_parameter_constraints_clause"):
            name, *constraints = subnodes(clause)
            bounds.get(text_of(name), []).extend(filter(None, (child(node, "type") for node in constraints)))
        return list(bounds.items())

    def callee_node(self, call: Node) -> Node | None:
        named = call.child_by_field_name("function") or call.child_by_field_name("type")
        return named or next(iter(children_of_type(call, "base", "this", "new")), None)

    def callee(self, call: Node) -> int:
        node = self.callee_node(call)
        if call.type == "constructor_initializer":
            return self.this_type() if node is not None and node.type == "this" else self.super_type()
        if call.type == "implicit_object_creation_expression":
            return self.table.type_of(self.expected_value(call))
        return self.lower(node) if call.type == "invocation_expression" else self.type_expr(node)

    def on_call(self, call: Node, captures: Captures) -> None:
        """An edge goes only to the callee as it is written, and not to a stub that `callee` may add for its types."""
        callee = call.child_by_field_name("function")
        if callee is None:
            super().on_call(call, captures)
            name = call.child_by_field_name("type")
        else:
            name = self.claim(callee)
            self.use(EdgeKind.CALLS, name, lambda: self.call_site(self.lower(callee), self.arguments(call)))
        if name is not None:
            self.note_call(call, name.text or b"")

    def note_call(self, call: Node, name: bytes) -> None:
        """This hook is given each call with the last name of its callee."""

    def arguments(self, call: Node) -> list[Node]:
        """Leave a named argument wrapped, and so unknown, because its position need not match its parameter's."""
        if written := call.child_by_field_name("arguments"):
            nodes = subnodes(written)
        else:
            nodes = [argument for node in children_of_type(call, "argument_list") for argument in subnodes(node)]
        return [node if node.child_by_field_name("name") else (node.children or [node])[-1] for node in nodes]

    def receiver_and_name(self, node: Node) -> tuple[Node | None, Node | None]:
        if node.type == "member_access_expression":  # This is by far the commonest, and is worth a faster way.
            return node.child_by_field_name("expression"), node.child_by_field_name("name")
        if node.type != "member_binding_expression":
            return super().receiver_and_name(node)
        return self.conditional_receiver(node), child(node, "name")

    def conditional_receiver(self, binding: Node) -> Node | None:
        """Return the `a` of `a?.b`."""
        ancestor = binding.parent
        while ancestor is not None and not _is_accessed_conditionally(binding, ancestor):
            ancestor = ancestor.parent
        return child(ancestor, "condition")

    def element_of(self, sequence: int) -> int:
        return self.table.member(self.table.call_method(sequence, "GetEnumerator"), "Current")

    def lower_element_binding_expression(self, node: Node) -> int:
        return self.table.add_if_known(Op.INDEX, self.lower(self.conditional_receiver(node)))

    def lower_element_access_expression(self, node: Node) -> int:
        subject, index = self.lower(child(node, "expression")), child(node, "subscript", 0, -1)
        return subject if index and index.type == "range_expression" else self.table.add_if_known(Op.INDEX, subject)

    def lower_switch_expression(self, node: Node) -> int:
        """An arm that takes its type from its place has none to offer."""
        results = [(arm, child(arm, -1)) for arm in children_of_type(node, "switch_expression_arm")]
        typed = [(arm, result) for arm, result in results if result and not result.type.startswith("implicit_object")]
        return self.table.either(self.expr_in_scope(arm, result) for arm, result in typed[:_MAX_SWITCH_ARMS])

    def lower_invocation_expression(self, node: Node) -> int:
        callee = child(node, "function")
        if callee is not None and callee.text == b"nameof":
            return self.table.builtin_instance("String")
        name = child(callee, "name")
        if name is None or name.type != "generic_name" or not _GETS_ONE_VALUE(name.text or b""):
            return self.call(node)
        return self.table.first(self.call(node), self.table.inferred(self.instance(child(name, -1, -1))))

    def lower_alias_qualified_name(self, node: Node) -> int:
        return self.member_named(self.table.add(Op.PACKAGE), child(node, "name"))

    def lower_predefined_type(self, node: Node) -> int:
        return self.table.add(Op.BUILTIN, _DOTNET_TYPE_BY_KEYWORD.get(text_of(node), text_of(node).capitalize()))

    def lower_integer_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Int64" if text_of(node)[-1] in "lL" else "Int32")

    def lower_real_literal(self, node: Node) -> int:
        return self.table.builtin_instance(_TYPE_BY_REAL_SUFFIX.get(text_of(node)[-1].lower(), "Double"))

    def lower_binary_expression(self, node: Node) -> int:
        operator, operands = text_of(child(node, "operator") or node), subnodes(node)
        if operator in values.COMPARISONS:
            return self.table.builtin_instance("Boolean")
        if operator == "+" and any("string" in operand.type for operand in operands):
            return self.table.builtin_instance("String")
        rows = list(map(self.lower, operands))
        overload = UNKNOWN if operator == "??" else self.operator_call(f"operator {operator}", *rows)
        return self.table.first(self.table.add_if_known(Op.CALL, overload), *rows)

    def lower_implicit_array_creation_expression(self, node: Node) -> int:
        return self.table.builtin_instance("Array", self.lower(child(node, -1, 0)))

    lower_this = BlockExtractor.this
    lower_base = BlockExtractor.super_value
    lower_generic_name = BlockExtractor.generic
    lower_member_access_expression = lower_member_binding_expression = BlockExtractor.member_access
    lower_qualified_name = BlockExtractor.member_access
    lower_object_creation_expression = lower_implicit_object_creation_expression = BlockExtractor.construction
    lower_lambda_expression = lower_anonymous_method_expression = BlockExtractor.function_value
    lower_await_expression = values.awaited
    lower_postfix_unary_expression = lower_prefix_unary_expression = values.same_as_child(0)
    lower_parenthesized_expression = lower_with_expression = lower_arrow_expression_clause = values.same_as_child(0)
    lower_conditional_access_expression = values.same_as_child(-1)
    lower_checked_expression = lower_unsafe_expression = lower_ref_expression = values.same_as_child(0)
    lower_conditional_expression = values.any_child("consequence", "alternative")
    lower_cast_expression = lower_array_creation_expression = values.instance_of("type")
    lower_declaration_expression = lower_default_expression = values.instance_of("type")
    lower_as_expression = values.instance_of("right")
    lower_array_type = values.library_type("Array", "type")
    lower_string_literal = lower_verbatim_string_literal = lower_raw_string_literal = values.literal_of_type("String")
    lower_interpolated_string_expression = values.literal_of_type("String")
    lower_character_literal = values.literal_of_type("Char")
    lower_boolean_literal = lower_is_expression = lower_is_pattern_expression = values.literal_of_type("Boolean")
    lower_typeof_expression = values.literal_of_type("Type")


def modifiers_of(node: Node | None) -> set[str]:
    return set(map(text_of, children_of_type(node, "modifier")))


def bare_type_name(written: Node | None) -> str:
    """Return the name by which the library stub or a declaration knows a type: `Int32` for `int?`."""
    text = text_of(written) if written else ""
    name = "Array" if text.endswith("]") else text.partition("<")[0].rpartition(".")[2].rstrip("?").strip()
    is_keyword = written is not None and (child(written, "type") or written).type == "predefined_type"
    return _DOTNET_TYPE_BY_KEYWORD.get(name, name.capitalize()) if is_keyword else name


def _is_accessed_conditionally(node: Node, ancestor: Node) -> bool:
    condition = child(ancestor, "condition") if ancestor.type == "conditional_access_expression" else None
    return condition is not None and condition.end_byte <= node.start_byte

"""Extract facts from Java. A method is looked up as `name()`, because a field may have the same name."""

import re
from functools import partial, reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import CONSTRUCTOR, Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.java.pattern_scope import pattern_variable_spans
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_KIND_BY_KEYWORD = {"interface": SymbolKind.INTERFACE, "annotation": SymbolKind.INTERFACE, "enum": SymbolKind.ENUM}
_BOXED_TYPE_NAMES = {"int": "Integer", "char": "Character"}
_TYPE_ARGUMENTS = re.compile(r"<.*>")


class JavaExtractor(BlockExtractor):
    has_implicit_receiver = True
    hoists_local_definitions = False
    member_nodes: ClassVar = {
        "field_access": ("object", "field"),
        "scoped_type_identifier": (0, -1),
        "scoped_identifier": ("scope", "name"),
    }
    generic_nodes = frozenset({"generic_type"})
    lambda_nodes = frozenset({"lambda_expression"})
    wrapper_nodes = frozenset({"parenthesized_expression", "ternary_expression"})

    def on_package(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self.enter_package(package := "".join(text_of(child(node, -1) or node).split()))
        self.publish_package_path(package)

    def after_first_pass(self) -> None:
        self.add_to_search_path(lambda: self.table.add(Op.PACKAGE, ""))  # Full names start at the root.

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        *path, name = "".join(text_of(child(node, 0) or node).split()).split(".")
        container = reduce(self.table.member, path, self.table.add(Op.PACKAGE, ""))
        imported = self.table.member(container, name)
        is_static = bool(children_of_type(node, "static"))
        if children_of_type(node, "asterisk"):
            self.add_to_search_path(lambda: imported)
            self.add_import(node, imported)
            return
        self.add_import(node, container if is_static else imported)
        for key in (name, f"{name}()") if is_static else (name,):
            self.bind_name(key, partial(self.table.member, container, key))

    def on_class(self, node: Node, _: Captures) -> None:
        if self.scope.kind is ScopeKind.FILE and not self.packages:
            self.enter_package("")
        clauses = children_of_type(node, "superclass", "super_interfaces", "extends_interfaces")
        types = [type_node for clause in clauses for type_node in subnodes(clause)]
        bases = [base for item in types for base in (subnodes(item) if item.type == "type_list" else [item])]
        kind = _KIND_BY_KEYWORD.get(node.type.partition("_")[0], SymbolKind.CLASS)
        draft = self.define_type(kind, node, self.name_node(node), bases)
        if node.type == "enum_declaration":
            draft.bases.append(self.lazy_value(lambda: self.table.add(Op.BUILTIN, "Enum")))
        elif node.type == "record_declaration":
            self._define_record_components(node)
        abstract = [m for m in children_of_type(self.body(node), "method_declaration") if not self.body(m)]
        if node.type == "interface_declaration" and len(abstract) == 1:  # A lambda can implement this interface.
            key, scope = f"{text_of(self.name_node(abstract[0]))}()", self.scope
            self.bind_name("()", lambda: self.bound_value(scope, key, 0) or UNKNOWN)

    def _define_record_components(self, record: Node) -> None:
        for name, value in self.define_header_constructor(self.parameters(record)):
            accessor = self.define_field(name.parent or name, name, value, f"{text_of(name)}()")
            accessor.declaration.is_callable = True
            self.bind_name(text_of(name), value, is_type=False)

    def on_anonymous_class(self, body: Node, _: Captures) -> None:
        if base := child(body.parent, "type"):
            self.open_type(self.define_hidden(SymbolKind.CLASS, text_of(self.claim(base))), body, [base])

    def on_enum_constant(self, node: Node, _: Captures) -> None:
        name, enum = self.name_node(node), self.this_type()
        self.define_field(node, name, lambda: self.table.instance(enum))
        if child(node, "arguments"):
            self.use(EdgeKind.CALLS, name, lambda: self.call_site(enum, self.arguments(node)))
        if self.body(node):
            self.open_type(subclass := self.define_hidden(SymbolKind.CLASS, text_of(name)), node)
            subclass.bases.append(self.lazy_value(lambda: enum))

    def on_method(self, node: Node, _: Captures) -> None:
        self.define_function(node, self.name_node(node), f"{text_of(self.name_node(node))}()")

    def on_constructor(self, node: Node, _: Captures) -> None:
        self.define_function(node, self.name_node(node), CONSTRUCTOR)

    def on_variables(self, node: Node, _: Captures) -> None:
        for declarator in node.children_by_field_name("declarator"):
            make = self.typed_or(child(node, "type"), child(declarator, "value"))
            if child(declarator, "dimensions"):
                make = partial(self._array_expr, child(node, "type"))
            if node.type == "local_variable_declaration":
                self.bind_local(self.name_node(declarator), make, declarator.end_byte)
            else:
                self.define_field(node, self.name_node(declarator), make)

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            iterator = self.table.call_method(self.lower(child(node, "value")), "iterator()")
            return self.instance(child(node, "type")) or self.table.call_method(iterator, "next()")

        self.enter(ScopeKind.BLOCK, node)
        self.bind_local(self.name_node(node), element, (self.body(node) or node).start_byte)

    def on_local(self, node: Node, _: Captures) -> None:
        name = child(node, "name") or child(node, -1)
        if name is None or node.named_child_count < 2:
            return
        self.claimed.add(name.id)
        self.enter_initializer(node)
        make = self.typed_or(child(node, "type") or child(node, -2), child(node, "value"))
        if node.type == "catch_formal_parameter":
            self.bind_local(name, make)
        elif node.type == "resource":  # A resource is not in scope in the `catch` and `finally` clauses.
            body = child(nth_parent(node, 2), "body") or node
            self.bind_local(name, make, name.end_byte, until=body.end_byte - 1)
        else:
            for start, end in pattern_variable_spans(node):
                self.bind_local(name, make, start, until=end - 1)

    def on_reference_method(self, node: Node, _: Captures) -> None:
        self.use(EdgeKind.REFERENCES, self.claim(node.children[-1]), partial(self.lower, node))

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        if function.type == "compact_constructor_declaration" and function.parent and function.parent.parent:
            function = function.parent.parent
        header, result = child(function, "parameters"), []
        for node in [header] if header and header.type == "identifier" else subnodes(header):
            if node.type == "spread_parameter":
                result.append(self.make_parameter(child(node, -1, "name"), child(node, -2), is_variadic=True))
            elif node.type != "receiver_parameter":
                result.append(self.make_parameter(child(node, "name") or node, child(node, "type")))
                if child(node, "dimensions"):
                    result[-1].typed_value = partial(self._array_expr, child(node, "type"))
                    result[-1].type_text += "[]"
        return result

    def spell_type(self, declared: Node) -> str:
        return _TYPE_ARGUMENTS.sub("", super().spell_type(declared))  # Java erases type arguments.

    def type_parameters(self, definition: Node) -> TypeParameters:
        return [
            (text_of(name), [bound for bounds in children_of_type(node, "type_bound") for bound in subnodes(bounds)])
            for node in subnodes(child(definition, "type_parameters"))
            for name in children_of_type(node, "type_identifier")
        ]

    def callee_node(self, call: Node) -> Node | None:
        return child(call, "name") or child(call, "type") or child(call, "constructor")

    def callee(self, call: Node) -> int:
        node = self.callee_node(call)
        if node is None or call.type == "object_creation_expression":
            return self.lower(node)
        if call.type == "explicit_constructor_invocation":
            return self.this_type() if node.type == "this" else self.super_type()
        key, receiver = f"{text_of(node)}()", child(call, "object")
        return self.table.member(self.lower(receiver), key) if receiver else self.lookup(key)

    def lower_method_reference(self, node: Node) -> int:
        receiver, name = self.lower(child(node, 0)), text_of(node.children[-1])
        return receiver if name == "new" else self.table.member(receiver, f"{name}()")

    def lower_field_access(self, node: Node) -> int:
        field = child(node, "field")
        return self.instance(child(node, "object")) if field and field.type == "this" else self.member_access(node)

    def lower_type_identifier(self, node: Node) -> int:
        return UNKNOWN if node.text == b"var" else super().lower_type_identifier(node)

    def lower_integral_type(self, node: Node) -> int:
        return self.table.add(Op.BUILTIN, _BOXED_TYPE_NAMES.get(text_of(node), text_of(node).capitalize()))

    def lower_decimal_integer_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Long" if text_of(node)[-1] in "lL" else "Integer")

    def lower_decimal_floating_point_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Float" if text_of(node)[-1] in "fF" else "Double")

    def lower_binary_expression(self, node: Node) -> int:
        operator, operands = text_of(child(node, "operator") or node), subnodes(node)
        if operator in values.COMPARISONS:
            return self.table.builtin_instance("Boolean")
        if operator == "+" and any(operand.type == "string_literal" for operand in operands):
            return self.table.builtin_instance("String")
        return self.table.first(*(self.table.member(self.lower(operand), "_promoted") for operand in operands))

    def lower_array_type(self, node: Node) -> int:
        row = self.instance(child(node, "element"))
        for _ in range(text_of(child(node, "dimensions") or node).count("[")):
            row = self.table.builtin_instance("Array", row)
        return self.table.type_of(row)

    def _array_expr(self, element: Node | None) -> int:
        return self.table.builtin_instance("Array", self.instance(element))

    def lower_array_creation_expression(self, node: Node) -> int:
        return self._array_expr(child(node, "type"))

    def lower_class_literal(self, node: Node) -> int:
        return self.table.builtin_instance("Class", self.instance(child(node, 0)))

    lower_this = BlockExtractor.this
    lower_super = BlockExtractor.super_value
    lower_generic_type = BlockExtractor.generic
    lower_scoped_type_identifier = lower_scoped_identifier = BlockExtractor.member_access
    lower_method_invocation = BlockExtractor.call
    lower_object_creation_expression = BlockExtractor.construction
    lower_lambda_expression = BlockExtractor.function_value
    lower_floating_point_type = lower_boolean_type = lower_integral_type
    lower_hex_integer_literal = lower_decimal_integer_literal
    lower_parenthesized_expression = lower_unary_expression = lower_update_expression = values.same_as_child(0)
    lower_assignment_expression = values.same_as_child("left")
    lower_annotated_type = lower_wildcard = values.same_as_child(-1)
    lower_catch_type = values.any_child()
    lower_ternary_expression = values.any_child("consequence", "alternative")
    lower_cast_expression = values.instance_of("type")
    lower_array_access = values.element_of_child("array")
    lower_string_literal = values.literal_of_type("String")
    lower_character_literal = values.literal_of_type("Character")
    lower_true = lower_false = lower_instanceof_expression = values.literal_of_type("Boolean")

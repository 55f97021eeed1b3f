"""Lower the expressions and types of TypeScript and JavaScript."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, Parameter, TypeParameters
from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN
from synapses_graph.languages.facts import SELF, Op
from synapses_graph.languages.grammar import child, children_of_type, parts, text_of
from synapses_graph.languages.scopes import Lazy, Scope
from synapses_graph.languages.typescript import jsdoc
from synapses_graph.model import Kind

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_PLAIN_VALUES = frozenset({"string", "number", "true", "false", "null", "undefined", "template_string", "regex"})
_OPERATORS = {"call_signature": "()", "construct_signature": "()", "index_signature": "[]"}
_MAX_PROPERTIES = 200
_NO_TYPES = jsdoc.Types()
_NAMES_A_TYPE = re.compile(r"\b(?!Object\b|Function\b)[A-Z]|^string$").search


def unquoted(node: Node | None) -> str:
    return text_of(node).strip("'\"`") if node else ""


class TypeScriptValues(BlockExtractor):
    member_nodes: ClassVar = {
        "member_expression": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
        "nested_identifier": ("object", "property"),
    }
    generic_nodes = frozenset({"generic_type", "instantiation_expression"})
    lambda_nodes = FUNCTIONS
    wrapper_nodes = frozenset({"parenthesized_expression", "ternary_expression", "binary_expression"})
    block_nodes = frozenset({"statement_block"})
    null_nodes: ClassVar[frozenset[str]] = frozenset()
    result_field = "return_type"

    named_values: dict[int, Draft]  # By node id, the functions, classes and objects that have a definition.

    documented: dict[int, jsdoc.Types]  # By node id, what the comment above a definition says.

    def document(self, node: Node) -> jsdoc.Types:
        """Call this in the first pass, while the comment is the latest."""
        if node.id not in self.documented:
            comment = self.preamble.last_comment(self.extent(node)) if self.language.name != "typescript" else b""
            self.documented[node.id] = (
                jsdoc.types_in(comment.decode(errors="replace")) if b"{" in comment else _NO_TYPES
            )
        return self.documented[node.id]

    def spelled_type(self, written: str) -> int:
        root = self.parse_fragment(f"type T = {written}".encode())
        return UNKNOWN if root.has_error else self.lower(child(root, 0, "value"))

    def spelled_instance(self, written: str) -> int:
        return self.table.instance(self.spelled_type(written))

    def declared_result(self, function: Node) -> Lazy | None:
        written = self.documented.get(function.id, _NO_TYPES).result
        return super().declared_result(function) or (
            partial(self.spelled_instance, written) if _NAMES_A_TYPE(written) else None
        )

    def variable_value(self, node: Node, value: Node | None) -> Lazy:
        written, otherwise = self.document(node).value, self.typed_or(child(node, "type"), value)
        return (lambda: self.spelled_instance(written) or otherwise()) if written else otherwise

    def bound(self, scope: Scope, name: str, position: int, *, types_only: bool = False) -> int | None:
        """A variable holds what a test has just shown, else its declared type, else anything that it is assigned."""
        bindings = [b for b in scope.bindings[name] if b.start <= position <= b.until]
        if types_only or not bindings or not bindings[-1].is_local:
            return super().bound(scope, name, position, types_only=types_only) if bindings else None
        if bindings[-1].start >= 0 or len(bindings) == 1:
            return self.table.read(self.row_of(bindings[-1]))
        assigned = self.table.inferred(self.table.either(map(self.row_of, bindings[:MAX_ALTERNATIVES])))
        declared = scope.declared.get(name)
        return self.table.first(self.row_of(declared), assigned) if declared else assigned

    def parameters(self, function: Node) -> list[Parameter]:
        if single := child(function, "parameter"):
            return [Parameter(single)]
        found, documented = [], self.documented.get(function.id, _NO_TYPES).parameters
        for node in parts(child(function, "parameters")):
            pattern, declared, default = child(node, "pattern"), child(node, "type"), child(node, "value")
            if pattern is not None and pattern.type != "this":
                is_telling = default is not None and default.type not in ("object", "array", "null", "undefined")
                value = self.typed_or(declared, default) if declared or is_telling else None
                if not declared and _NAMES_A_TYPE(written := documented.get(text_of(pattern), "")):
                    value = partial(self.spelled_instance, written)
                found.append(Parameter(pattern, value, is_variadic=pattern.type == "rest_pattern"))
        return found

    def type_parameters(self, definition: Node) -> TypeParameters:
        declared = parts(child(definition, "type_parameters"))
        return [
            (text_of(self.named(node)), parts(child(node, "constraint") or child(node, "value"))) for node in declared
        ]

    def callee_node(self, call: Node) -> Node | None:
        node = child(call, "function") or child(call, "constructor")
        while node is not None and node.type in ("non_null_expression", "await_expression"):
            node = child(node, 0)
        return node

    def callee(self, call: Node) -> int:
        node = self.callee_node(call)
        row = self.lookup("super") if node is not None and node.type == "super" else self.lower(node)
        return self.applied(row, parts(child(call, "type_arguments")))

    def expected(self, node: Node, depth: int = 0) -> int:
        parent = node.parent
        if node.type == "method_definition" and parent is not None:
            return self.table.member(self.expected(parent, depth), text_of(self.named(node)))
        if parent is not None and parent.type == "pair" and parent.parent is not None:
            return self.table.member(self.expected(parent.parent, depth), unquoted(child(parent, "key")))
        if parent is not None and parent.type in ("as_expression", "satisfies_expression"):
            return self.instance(child(parent, 1))
        return super().expected(node, depth)

    def function_value(self, node: Node) -> int:
        named = self.named_values.get(node.id)
        if named is not None:
            return self.table.symbol(named.ordinal)
        row = super().function_value(node)
        if children_of_type(node, "async") and not child(node, "return_type"):
            return self.table.function(self.promise_of(self.table.apply(Op.CALL, row)))
        return row

    def promise_of(self, value: int) -> int:
        return self.table.builtin_instance("Promise", self.table.first(self.table.member(value, "_awaited"), value))

    def lower_this(self, node: Node) -> int:
        return self.lookup("this", node.start_byte)

    def lower_super(self, node: Node) -> int:
        return self.table.instance(self.lookup("super"))

    def lower_this_type(self, _: Node) -> int:
        return self.table.add(Op.TYPE_PARAMETER, SELF, 0, (self.this_type(),))

    def lower_binary_expression(self, node: Node) -> int:
        operator, operands = text_of(child(node, "operator") or node), parts(node)
        if operator in ("||", "??"):
            return self.table.either(map(self.lower, operands))
        return self.lower(operands[-1]) if operator == "&&" else UNKNOWN

    def lower_as_expression(self, node: Node) -> int:
        return self.instance(child(node, 1)) if node.named_child_count > 1 else self.lower(child(node, 0))

    def lower_subscript_expression(self, node: Node) -> int:
        subject, index = self.lower(child(node, "object")), child(node, "index")
        if index is not None and index.type == "string":
            return self.table.member(subject, unquoted(index))
        element = self.table.apply(Op.INDEX, subject)
        if index is not None and index.type == "identifier" and not self.is_local(text_of(index), index.start_byte):
            return self.table.first(self.table.member(subject, f"[{text_of(index)}]"), element)  # A symbol as a key.
        return self.item(subject, int(text_of(index)), element) if index and text_of(index) in "0123" else element

    def lower_array(self, node: Node) -> int:
        items = parts(node)[:MAX_ALTERNATIVES]
        rows = [
            self.element_of(self.lower(child(i, 0))) if i.type == "spread_element" else self.lower(i) for i in items
        ]
        is_telling = len(set(rows)) < MAX_ALTERNATIVES
        return self.table.builtin_instance(
            "Array", self.table.inferred(self.table.either(rows)) if is_telling else UNKNOWN
        )

    def element_of(self, iterable: int) -> int:
        return self.table.member(iterable, "_element")

    def lower_object_type(self, node: Node) -> int:
        draft = self.named_values.get(node.id)
        if draft is None:
            draft = self.define_hidden(Kind.CLASS, "")
            self.add_properties(draft, node)
        return self.table.symbol(draft.ordinal) if draft.scope or draft.fields or draft.bases else UNKNOWN

    def lower_object(self, node: Node) -> int:
        return self.table.instance(self.lower_object_type(node))

    def add_properties(self, draft: Draft, node: Node) -> None:
        """Add the members that are not symbols."""
        for part in parts(node)[:_MAX_PROPERTIES]:
            if part.type == "spread_element":
                draft.bases.append(self.deferred(partial(self._type_of, child(part, 0))))
            elif member := self._property(part):
                draft.fields[member[0]] = [self.deferred(member[1], is_declared=True)]

    def _type_of(self, node: Node | None) -> int:
        return self.table.type_of(self.lower(node))

    def _property(self, node: Node) -> tuple[str, Lazy] | None:
        value = child(node, "value")
        if node.type == "shorthand_property_identifier":
            return text_of(node), partial(self.lower, node)
        if node.type == "pair" and value is not None and value.type not in _PLAIN_VALUES:
            return unquoted(child(node, "key")), partial(self.lower, value)
        if node.type == "property_signature":
            return unquoted(child(node, "name")), partial(self.instance, child(node, "type"))
        if node.type in _OPERATORS:
            return _OPERATORS[node.type], lambda: self.table.instance(self.lower_function_type(node))
        return None

    def lower_class(self, node: Node) -> int:
        return self.table.symbol(self.named_values[node.id].ordinal) if node.id in self.named_values else UNKNOWN

    def lower_function_type(self, node: Node) -> int:
        return self.function_type(node, child(node, "return_type") or child(node, "type"))

    def lower_generic_type(self, node: Node) -> int:
        if text_of(child(node, 0) or node) in ("ReturnType", "InstanceType"):
            return self.table.type_of(self.table.apply(Op.CALL, self.instance(child(node, -1, 0))))
        return self.generic(node)

    def lower_extends_clause(self, node: Node) -> int:
        return self.applied(self.lower(child(node, "value")), parts(child(node, "type_arguments")))

    def lower_predefined_type(self, node: Node) -> int:
        return self.table.add(Op.BUILTIN, text_of(node).title()) if node.text in (b"string", b"number") else UNKNOWN

    def lower_type_query(self, node: Node) -> int:
        return self._type_of(child(node, 0))

    def lower_tuple_type(self, node: Node) -> int:
        items = [self.instance(child(item, "type") or item) for item in parts(node)]
        return self.table.type_of(
            self.tuple_of(items) if len(items) > 1 else self.table.builtin_instance("Array", *items)
        )

    def lower_lookup_type(self, node: Node) -> int:
        subject, key = self.instance(child(node, 0)), child(node, 1)
        is_named = key is not None and key.type == "literal_type"
        return self.table.type_of(
            self.table.member(subject, unquoted(key)) if is_named else self.table.apply(Op.INDEX, subject)
        )

    def lower_type_predicate(self, node: Node) -> int:
        return self.table.type_of(self.table.builtin_instance("Guard", self.instance(child(node, "type"))))

    lower_shorthand_property_identifier = BlockExtractor.lower_identifier
    lower_nested_type_identifier = lower_nested_identifier = BlockExtractor.member_access
    lower_instantiation_expression = BlockExtractor.generic
    lower_new_expression = BlockExtractor.construction
    lower_arrow_function = lower_function_expression = function_value
    lower_await_expression = values.awaited
    lower_constructor_type = lower_function_type
    lower_parenthesized_expression = lower_non_null_expression = lower_satisfies_expression = values.same_as(0)
    lower_type_annotation = lower_parenthesized_type = lower_readonly_type = lower_optional_type = values.same_as(0)
    lower_type_predicate_annotation = values.same_as(0)
    lower_assignment_expression = lower_augmented_assignment_expression = values.same_as("right")
    lower_sequence_expression = values.same_as(-1)
    lower_type_assertion = values.instance_of(0, 0)
    lower_union_type = lower_intersection_type = values.any_of()
    lower_ternary_expression = lower_conditional_type = values.any_of("consequence", "alternative")
    lower_array_type = values.library_type("Array", 0)
    lower_string = lower_template_string = values.literal("String")
    lower_regex = values.literal("RegExp")

"""Lower the expressions and types of TypeScript and JavaScript."""

import re
from functools import partial
from typing import ClassVar, cast

from tree_sitter import Node, Tree

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, children_of_type, subnodes, text_of, unwrap
from synapses_graph.languages.scopes import LazyExpr, Scope
from synapses_graph.languages.typescript import jsdoc
from synapses_graph.languages.typescript.new_syntax import disguise_modifiers_as_names, rewrite_new_syntax
from synapses_graph.model import SymbolKind

CAST_NODE_TYPES = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})
FUNCTION_NODE_TYPES = frozenset({"arrow_function", "function_expression", "generator_function"})
_LITERAL_NODE_TYPES = frozenset({"string", "number", "true", "false", "null", "undefined", "template_string", "regex"})
_OPERATOR_BY_NODE_TYPE = {"call_signature": "()", "construct_signature": "()", "index_signature": "[]"}
_AROUND_A_CALLEE = ("non_null_expression", "await_expression")
# A mapped type such as `{ [K in keyof T]?: T[K] }` keeps the fields of `T`.
_SAME_FIELDS = re.compile(rb"\{\s*(?:-?readonly )?\[(\w+) in keyof (\w+)\b[^;{}]*?\]-?\??:[^;{}]*\b\2\[\1\]")
_MAX_OBJECT_PROPERTIES = 200
_EMPTY_JSDOC = jsdoc.JsDocTypes()
_is_useful_doc_type = re.compile(r"\b(?!Object\b|Function\b)[A-Z]|^string$").search


def unquote(node: Node | None) -> str:
    return (node.text or b"").strip(b"'\"`").decode("utf-8", "replace") if node else ""


class TypeScriptValues(BlockExtractor):
    member_nodes: ClassVar = {
        "member_expression": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
        "nested_identifier": ("object", "property"),
    }
    generic_nodes = frozenset({"generic_type", "instantiation_expression"})
    lambda_nodes = FUNCTION_NODE_TYPES
    wrapper_nodes = frozenset({"parenthesized_expression", "ternary_expression", "binary_expression"})
    block_nodes = frozenset({"statement_block"})
    null_nodes: ClassVar[frozenset[str]] = frozenset()
    result_field = "return_type"

    drafts_by_node: dict[int, DefinitionDraft]  # It has the functions, classes and objects that have a definition.
    doc_types_by_node: dict[int, jsdoc.JsDocTypes]  # Maps a definition's node id to the types in its JSDoc comment.
    written_source: bytes | None = None  # It is set if newer syntax had to be rewritten in `source`.
    _is_parsed = False
    _type_parameter_names: frozenset[str] = frozenset()

    def parse(self, source: bytes) -> Tree:
        tree = super().parse(source)
        is_first_parse, self._is_parsed = not self._is_parsed, True
        if not is_first_parse or not tree.root_node.has_error:
            return tree
        rewritten = rewrite_new_syntax(source, tree.root_node)
        disguised = disguise_modifiers_as_names(rewritten)
        if disguised == source:
            return tree
        self.source, self.written_source = rewritten, source
        # Nodes read their text from the buffer that was parsed, so the names come back when it is restored.
        buffer = bytearray(disguised.removesuffix(b"\n") + b"\n")  # Without a last newline, a copy would be parsed.
        tree = super().parse(cast("bytes", buffer))
        buffer[: len(rewritten)] = rewritten
        return tree

    def read_doc_types(self, node: Node) -> jsdoc.JsDocTypes:
        """Call this in the first pass, while the definition's comment is still the latest one read."""
        if node.id not in self.doc_types_by_node:
            uses_jsdoc = self.language.name != "typescript"
            comment = self.comments.last_comment(self.outermost_node(node)) if uses_jsdoc else b""
            types = jsdoc.parse_type_tags(comment.decode(errors="replace")) if b"{" in comment else _EMPTY_JSDOC
            self.doc_types_by_node[node.id] = types
        return self.doc_types_by_node[node.id]

    def doc_type_expr(self, type_text: str) -> int:
        root = self.parse_fragment(f"type T = {type_text}".encode())
        return UNKNOWN if root.has_error else self.lower(child(root, 0, "value"))

    def doc_instance_expr(self, type_text: str) -> int:
        return self.table.instance(self.doc_type_expr(type_text))

    def declared_result(self, function: Node) -> LazyExpr | None:
        if declared := super().declared_result(function):
            return declared
        type_text = self.doc_types_by_node.get(function.id, _EMPTY_JSDOC).return_type
        return partial(self.doc_instance_expr, type_text) if _is_useful_doc_type(type_text) else None

    def variable_value(self, node: Node, value: Node | None) -> LazyExpr:
        doc_type, otherwise = self.read_doc_types(node).variable_type, self.typed_or(child(node, "type"), value)
        return (lambda: self.doc_instance_expr(doc_type) or otherwise()) if doc_type else otherwise

    def bound_value(self, scope: Scope, name: str, position: int, *, types_only: bool = False) -> int | None:
        """A variable has its narrowed type if any, else its declared type, else that of anything assigned to it."""
        bindings = scope.bindings[name]
        if len(bindings) == 1:
            return super().bound_value(scope, name, position, types_only=types_only)
        bindings = [b for b in bindings if b.start <= position <= b.until]
        if types_only or not bindings or not bindings[-1].is_local:
            return super().bound_value(scope, name, position, types_only=types_only) if bindings else None
        if bindings[-1].start >= 0 or len(bindings) == 1:
            return self.table.value_of(self.bound_expr(bindings[-1]))
        assigned = self.table.inferred(self.table.either(map(self.bound_expr, bindings[:MAX_ALTERNATIVES])))
        declared = scope.typed_bindings.get(name)
        return self.table.first(self.bound_expr(declared), assigned) if declared else assigned

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        if single := child(function, "parameter"):
            return [DeclaredParameter(single)]
        parameters, doc_types = [], self.doc_types_by_node.get(function.id, _EMPTY_JSDOC).parameters
        for node in subnodes(child(function, "parameters")):
            pattern, declared, default = child(node, "pattern"), child(node, "type"), child(node, "value")
            if pattern is not None and pattern.type != "this":
                has_typed_default = default is not None and default.type not in ("object", "array", "null", "undefined")
                value = self.typed_or(declared, default) if declared or has_typed_default else None
                if not declared and _is_useful_doc_type(doc_type := doc_types.get(text_of(pattern), "")):
                    value = partial(self.doc_instance_expr, doc_type)
                parameters.append(DeclaredParameter(pattern, value, is_variadic=pattern.type == "rest_pattern"))
        return parameters

    def type_parameters(self, definition: Node) -> TypeParameters:
        nodes = subnodes(child(definition, "type_parameters"))
        return [(text_of(self.name_node(n)), subnodes(child(n, "constraint") or child(n, "value"))) for n in nodes]

    def callee_node(self, call: Node) -> Node | None:
        node = call.child_by_field_name("function") or call.child_by_field_name("constructor")
        return unwrap(node, _AROUND_A_CALLEE, 0) if node is not None and node.type in _AROUND_A_CALLEE else node

    def receiver_and_name(self, node: Node) -> tuple[Node | None, Node | None]:
        if node.type == "member_expression":  # This is by far the commonest, and is worth a faster way.
            return node.child_by_field_name("object"), node.child_by_field_name("property")
        return super().receiver_and_name(node)

    def callee(self, call: Node) -> int:
        node = self.callee_node(call)
        row = self.lookup("super") if node is not None and node.type == "super" else self.lower(node)
        arguments = call.child_by_field_name("type_arguments")
        return row if arguments is None else self.with_type_args(row, subnodes(arguments))

    def function_value(self, node: Node) -> int:
        if draft := self.drafts_by_node.get(node.id):
            return self.table.symbol(draft.ordinal)
        row = super().function_value(node)
        if children_of_type(node, "async") and not child(node, "return_type"):
            return self.table.function(self.promise_expr(self.table.add_if_known(Op.CALL, row)))
        props = child(node, "parameters", 0, "type")
        if props is not None and not child(node, "type_parameters"):  # A wrapped component keeps its props.
            return self.table.function(self.table.add_if_known(Op.CALL, row), self.instance(props))
        return row

    def promise_expr(self, value: int) -> int:
        return self.table.builtin_instance("Promise", self.awaited_expr(value))

    def awaited_expr(self, value: int) -> int:
        return self.table.first(self.table.member(value, "_awaited"), value)

    def lower_this(self, node: Node) -> int:
        return self.lookup("this", node.start_byte)

    def lower_super(self, node: Node) -> int:
        return self.table.instance(self.lookup("super"))

    def lower_this_type(self, _: Node) -> int:
        return self.table.self_type(self.this_type())

    def lower_binary_expression(self, node: Node) -> int:
        operator, operands = text_of(child(node, "operator") or node), subnodes(node)
        if operator in ("||", "??"):
            return self.table.either(map(self.lower, operands))
        return self.lower(operands[-1]) if operator == "&&" else UNKNOWN

    def lower_as_expression(self, node: Node) -> int:
        return self.instance(child(node, 1)) if node.named_child_count > 1 else self.lower(child(node, 0))

    def lower_subscript_expression(self, node: Node) -> int:
        subject, index = self.lower(child(node, "object")), child(node, "index")
        if index is not None and index.type == "string":
            return self.table.member(subject, unquote(index))
        element = self.table.add_if_known(Op.INDEX, subject)
        if index is not None and index.type == "identifier" and not self.is_local(text_of(index), index.start_byte):
            symbol_key = f"[{text_of(index)}]"
            return self.table.first(self.table.member(subject, symbol_key), element)
        is_position = index is not None and text_of(index) in "0123"
        return self.table.tuple_item(subject, int(unquote(index)), element) if is_position else element

    def lower_array(self, node: Node) -> int:
        rows = []
        for item in subnodes(node)[:MAX_ALTERNATIVES]:
            is_spread = item.type == "spread_element"
            rows.append(self.loop_element_expr(self.lower(child(item, 0))) if is_spread else self.lower(item))
        element = self.table.inferred(self.table.either(rows)) if len(set(rows)) < MAX_ALTERNATIVES else UNKNOWN
        return self.table.builtin_instance("Array", element)

    def loop_element_expr(self, iterable: int) -> int:
        return self.table.member(iterable, "_element")

    def iterated_expr(self, iterable: int) -> int:
        """Return what a loop yields, which the project's own iterables declare in another way than arrays."""
        return self.loop_element_expr(iterable)

    def lower_object_type(self, node: Node) -> int:
        if node.type == "object_type" and _SAME_FIELDS.match(self.source, node.start_byte, node.end_byte):
            return self.lower(child(node, 0, 0, "type", 0))
        draft = self.drafts_by_node.get(node.id)
        if draft is None:
            draft = self.define_hidden(SymbolKind.CLASS, "")
            self.add_properties(draft, node)
        if draft.declaration.type_parameters:  # It is a part of something generic, and has that one's arguments.
            return self.own_generic_type(draft)
        return self.table.symbol(draft.ordinal) if draft.scope or draft.fields or draft.bases else UNKNOWN

    def bind_type_parameters(self, declared: TypeParameters) -> tuple[str, ...]:
        names = super().bind_type_parameters(declared)
        self._type_parameter_names = self._type_parameter_names.union(names) if names else self._type_parameter_names
        return names

    def _type_parameters_in(self, node: Node) -> tuple[str, ...]:
        names = sorted(self._type_parameter_names.intersection(re.findall(r"\w+", text_of(node))))
        return tuple(n for n in names if self.table.rows[self.lookup(n, types_only=True)][0] == Op.TYPE_PARAMETER)

    def lower_object(self, node: Node) -> int:
        return self.table.instance(self.lower_object_type(node))

    def add_properties(self, draft: DefinitionDraft, node: Node) -> None:
        """Add the members of an object or type that are not symbols of their own."""
        if self._type_parameter_names and node.type == "object_type":
            draft.declaration.type_parameters = self._type_parameters_in(node)
        for part in subnodes(node)[:_MAX_OBJECT_PROPERTIES]:
            if part.type == "spread_element":
                draft.bases.append(self.lazy_value(partial(self._type_of_node_expr, child(part, 0))))
            elif member := self._read_property_definition(part):
                draft.fields[member[0]] = [self.lazy_value(member[1], is_declared=True)]

    def _type_of_node_expr(self, node: Node | None) -> int:
        return self.table.type_of(self.lower(node))

    def _read_property_definition(self, node: Node) -> tuple[str, LazyExpr] | None:
        value = child(node, "value")
        if node.type == "shorthand_property_identifier":
            return text_of(node), partial(self.lower, node)
        if node.type == "pair" and value is not None and value.type not in _LITERAL_NODE_TYPES:
            key = unquote(child(node, "key"))
            is_renamed = value.type == "member_expression" and unquote(child(value, "property")) != key
            if is_renamed or value.type in ("binary_expression", "ternary_expression"):
                return key, lambda: self.table.value_of(self.lower(value))  # A use of the key is none of that member.
            return key, partial(self.lower, value)
        if node.type == "property_signature":
            return unquote(child(node, "name")), partial(self.instance, child(node, "type"))
        if node.type in _OPERATOR_BY_NODE_TYPE:
            return _OPERATOR_BY_NODE_TYPE[node.type], lambda: self.table.instance(self.lower_function_type(node))
        return None

    def lower_class(self, node: Node) -> int:
        return self.table.symbol(self.drafts_by_node[node.id].ordinal) if node.id in self.drafts_by_node else UNKNOWN

    def lower_function_type(self, node: Node) -> int:
        return self.function_type(node, child(node, "return_type") or child(node, "type"))

    def lower_generic_type(self, node: Node) -> int:
        if text_of(child(node, 0) or node) in ("ReturnType", "InstanceType"):
            return self.table.type_of(self.table.add_if_known(Op.CALL, self.instance(child(node, -1, 0))))
        if text_of(child(node, 0) or node) == "Awaited":
            return self.table.type_of(self.awaited_expr(self.instance(child(node, -1, 0))))
        return self.generic(node)

    def lower_extends_clause(self, node: Node) -> int:
        return self.with_type_args(self.lower(child(node, "value")), subnodes(child(node, "type_arguments")))

    def lower_predefined_type(self, node: Node) -> int:
        return self.table.add(Op.BUILTIN, text_of(node).title()) if node.text in (b"string", b"number") else UNKNOWN

    def lower_type_query(self, node: Node) -> int:
        return self._type_of_node_expr(child(node, 0))

    def lower_tuple_type(self, node: Node) -> int:
        items = [self.instance(child(item, "type") or item) for item in subnodes(node)]
        value = self.tuple_of(items) if len(items) > 1 else self.table.builtin_instance("Array", *items)
        return self.table.type_of(value)

    def lower_lookup_type(self, node: Node) -> int:
        subject, key = self.instance(child(node, 0)), child(node, 1)
        is_named = key is not None and key.type == "literal_type"
        value = self.table.member(subject, unquote(key)) if is_named else self.table.add_if_known(Op.INDEX, subject)
        if key is not None and key.type == "nested_type_identifier":  # The key is a member of an enum.
            value = self.table.first(self.table.member(subject, f"[{text_of(key)}]"), value)
        return self.table.type_of(value)

    def lower_type_predicate(self, node: Node) -> int:
        return self.table.type_of(self.table.builtin_instance("Guard", self.instance(child(node, "type"))))

    lower_shorthand_property_identifier = BlockExtractor.lower_identifier
    lower_nested_type_identifier = lower_nested_identifier = BlockExtractor.member_access
    lower_instantiation_expression = BlockExtractor.generic
    lower_new_expression = BlockExtractor.construction
    lower_arrow_function = lower_function_expression = function_value
    lower_await_expression = values.awaited
    lower_constructor_type = lower_function_type
    lower_parenthesized_expression = lower_non_null_expression = lower_satisfies_expression = values.same_as_child(0)
    lower_parenthesized_type = lower_readonly_type = lower_optional_type = values.same_as_child(0)
    lower_type_annotation = lower_type_predicate_annotation = values.same_as_child(0)
    lower_assignment_expression = lower_augmented_assignment_expression = values.same_as_child("right")
    lower_sequence_expression = values.same_as_child(-1)
    lower_type_assertion = values.instance_of(0, 0)
    lower_ternary_expression = lower_conditional_type = values.any_child("consequence", "alternative")
    lower_array_type = values.library_type("Array", 0)
    lower_string = lower_template_string = values.literal_of_type("String")
    lower_regex = values.literal_of_type("RegExp")

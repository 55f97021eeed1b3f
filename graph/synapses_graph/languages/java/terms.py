"""Read Java's values as terms. An annotation is a decorator, whose arguments all have keywords."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.java.adapter import JavaExtractor
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter, TermOp

# These are common, and say nothing about wiring.
PLAIN_ANNOTATION = re.compile(
    rb"@(?:Test|ParameterizedTest|DisplayName|SuppressWarnings|Deprecated"
    rb"|Nullable|No[nt][Nn]ull|FunctionalInterface|SafeVarargs|Autowired|Inject|Transactional|Json[A-Z]\w+|Operation"
    rb"|ApiOperation|ApiResponses?)\b"
)
ENTITY_ANNOTATION = re.compile(rb"@(?:\w+\.)*(?:Entity|MappedSuperclass|Embeddable|Table(?:Name|Field|Id)?)\b")
# These methods of the standard library and of test libraries are often given a path, and never request it.
_PLAIN_METHODS_TEXT = b"""
    assertEquals assertNotEquals assertTrue assertFalse assertNull assertNotNull assertThat assertThrows isEqualTo
    append contains equals startsWith endsWith format println debug info warn error trace resolve valueOf
    andExpect andDo perform jsonPath
"""
_PLAIN_METHODS = frozenset(_PLAIN_METHODS_TEXT.split())
# Clients share these names with collections and other builders, so the call's text has to suggest HTTP as well.
_COMMON_METHODS = frozenset(b"get put add delete build execute filter and head method path before request".split())
_suggests_http = re.compile(
    rb'"/|[rR](?:equest|oute|est(?![a-z]))|[hH]ttp|[tT]arget\b|given\(|when\(\)|[cC]lient|[sS]pec\b|\bbuilder\.|Template'
    rb"|[uU]r[il]|UR[IL]|PATH|[mM]odel(?:Map)?\.put"
).search
may_be_url = re.compile(
    rb'"[\w.:%{}$-]*/|[uU]r[il]s?\b|UR[IL]|[pP]ath\b|PATH|[eE]ndpoint|ENDPOINT|[vV]iew(?:Name)?\b|VIEW|[rR]oute'
).search
_says_how_stored = re.compile(rb"[^(]*(?:Column|Table|To(?:One|Many)|Collection|Formula|[tT]ransient|static)").match
_PRIMITIVE_TYPES = frozenset({"integral_type", "floating_point_type", "boolean_type"})
_TEXT_VALUE_TYPES = frozenset({"string_literal", "binary_expression", "array_initializer"})
_STATIC_FIELD = re.compile(r"[A-Z]\w*\.\w+")
_ESCAPED_CHARACTER = re.compile(r"""\\([\\"'])""")


class JavaTerms(TermReader[JavaExtractor]):
    block_nodes = frozenset({"block", "constructor_body", "switch_block_statement_group", "switch_rule"})
    # A view's name may be one word, which is often kept in a constant.
    result_pattern = re.compile(rb'(?<=return )(?:"[\w:-]+"|[\w.]*[A-Z_]{4})$')

    def __init__(self, adapter: JavaExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._static_wildcards: list[Node] = []
        self._annotated: set[int] = set()
        self._has_entity = bool(ENTITY_ANNOTATION.search(self.source))  # Only then do fields' annotations matter.
        self._instance_fields: set[tuple[int, str]] = set()  # A constructor or a method assigns these.

    def visit_import(self, node: Node, _: Captures) -> None:
        if self.source.endswith(b"*;", 0, node.end_byte) and children_of_type(node, "static"):
            self._static_wildcards += subnodes(node)[:1]

    def visit_class(self, node: Node, _: Captures) -> None:
        self._add_annotations(node)
        if (modifiers := node.child(0)) is not None:  # A model needs to know that a class has no instances.
            for keyword in children_of_type(modifiers, "abstract"):
                self.add_decorator(keyword, self.owner)

    def visit_method(self, node: Node, _: Captures) -> None:
        self._add_annotations(node)
        self.add_function(node)
        if self.source.find(b"@ValueSource", node.start_byte, (node.child(0) or node).end_byte) >= 0:
            self._bind_value_source(node)

    visit_constructor = visit_method

    def _bind_value_source(self, test: Node) -> None:
        """JUnit runs a parameterized test once with each of the annotation's values."""
        name = child(test, "parameters", 0, "name")
        for annotation in children_of_type(test.child(0), "annotation"):
            values = child(annotation, "arguments", 0, "value")
            if name and values and self.source.startswith(b"@ValueSource", annotation.start_byte):
                self._assign_each(name, values, test)

    def _assign_each(self, name: Node, values: Node | None, scope_node: Node) -> None:
        items = partial(self.term_in, self.adapter.scope, values)
        self.adapter.scope = self.adapter.scopes_by_node[scope_node.id]
        self.assign(text_of(name), lambda: self.element(items()), None)

    def _add_annotations(self, definition: Node) -> None:
        """`@Override` matters only in a class that has an annotation, where a handler may inherit its route."""
        for annotation in children_of_type(definition.child(0), "annotation", "marker_annotation"):
            start = annotation.start_byte
            if self.source.startswith(b"@Override", start) and self.adapter.scope.owner not in self._annotated:
                continue
            if not PLAIN_ANNOTATION.match(self.source, start):
                self.add_decorator(annotation, self.owner)
                self._annotated.add(self.owner)

    def visit_lambda(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        if (body := child(node, "body")) is not None and body.type != "block":
            self.add_result(body, self.adapter.scopes_by_node.get(node.id))

    def visit_return(self, value: Node, _: Captures) -> None:
        self.add_result(value)

    def visit_call(self, call: Node, _: Captures) -> None:
        if (name := self.adapter.callee_node(call)) is None:
            return
        (start, end), call_start, call_end = name.byte_range, call.start_byte, call.end_byte
        written = self.source[start:end]
        if written in _COMMON_METHODS and call_start < start:
            is_kept = bool(_suggests_http(self.source, call_start, call_end))
        else:
            is_kept = written.rpartition(b".")[2] in self._filter.names or (
                written not in _PLAIN_METHODS and bool(may_be_url(self.source, end, call_end))
            )
        if is_kept:
            self.add_call(call, name)

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        """`visit_call` has already dropped most calls. The strings in a lambda say nothing about the call around it."""
        if (name.text or b"").rpartition(b".")[2] in self._filter.names:
            return True
        plain = (argument for argument in self.arguments(call) if argument.type != "lambda_expression")
        return any(may_be_url(self.source, *argument.byte_range) for argument in plain)

    def visit_variables(self, node: Node, _: Captures) -> None:
        if self._has_entity and node.type == "field_declaration":
            for modifier in children_of_type(node.child(0), "annotation", "marker_annotation", "static", "transient"):
                if _says_how_stored(modifier.text or b""):
                    self.add_decorator(modifier, self.owner)
        declared = node.child_by_field_name("type")
        if declared is None or declared.type in _PRIMITIVE_TYPES:
            return
        for declarator in node.children_by_field_name("declarator"):
            name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
            # The declared type says all that is needed about most new objects.
            if name and value and (value.type != "object_creation_expression" or may_be_url(node.text or b"")):
                self.assign(text_of(name), partial(self._declared_value, name, value), declarator, value)

    def _declared_value(self, name: Node, value: Node) -> int:
        if value.type in _TEXT_VALUE_TYPES:
            return self.read(value)
        declared = self.adapter.table.value_of(self.adapter.lookup(text_of(name), value.end_byte))
        return self.combine(TermOp.CAST, (self.read(value), self.name(text_of(name), declared)))

    def visit_term(self, assignment: Node, _: Captures) -> None:
        target, value = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
        if target is None or value is None:
            return
        name = text_of(target).removeprefix("this.")
        operator = text_of(assignment.child_by_field_name("operator") or assignment)
        if target.type == "identifier" and self.adapter.is_local(name, target.start_byte):
            if value.type == "decimal_integer_literal":  # A number in a URL is as good as a hole.
                return
            if operator == "=":
                self.assign(name, partial(self._declared_value, target, value), assignment, value)
            else:
                added = partial(self.combine, TermOp.ADD, map(self.read, (target, value)))
                self.assign(name, added if operator == "+=" else partial(self.unknown, target), assignment)
        elif operator == "=" and name.isidentifier() and (scope := self._class_scope()) and name in scope.bindings:
            if _suggests_http(written := assignment.text or b"") or may_be_url(written) or b'"' in written:
                self._instance_fields.add((scope.owner, name))
                self.assign_member(scope.owner, name, value)
        elif operator == "=" and _STATIC_FIELD.fullmatch(name) and (scope := self._class_scope()):
            self.assign_member(scope.owner, name, value)  # This is a setting, such as `RestAssured.basePath`.

    def visit_loop(self, node: Node, _: Captures) -> None:
        if (name := child(node, "name")) is not None:
            self._assign_each(name, child(node, "value"), node)

    def _class_scope(self) -> Scope | None:
        return next((scope for scope in self.adapter.scopes() if scope.kind is ScopeKind.CLASS), None)

    def parameters(self, function: Node) -> list[WrittenParameter]:
        parameters = []
        for declared in self.adapter.parameters(function):
            if declared.name is not None:
                parameter = WrittenParameter(text_of(declared.name), is_rest=declared.is_variadic)
                if declared.typed_value is not None:
                    parameter.declared = partial(self._typed, parameter.name, declared.typed_value)
                    parameter.type_text = declared.type_text.encode()
                parameters.append(parameter)
        return parameters

    def _typed(self, label: str, make: LazyTerm) -> int:
        return self.name(label, make())

    def read_this(self, _: Node | None = None) -> int:
        return self.name("", self.adapter.this(), TermOp.SELF)

    def read_identifier(self, node: Node) -> int:
        name, scope = text_of(node), self._class_scope()
        if scope and (scope.owner, name) in self._instance_fields and not self.adapter.is_local(name, node.start_byte):
            return self.member(self.read_this(), name)
        return self.variable(node)

    def read_field_access(self, node: Node) -> int:
        receiver, field = child(node, "object"), child(node, "field")
        if field is None or field.type == "this":
            return self.name("", self.adapter.lower(node))
        return self.member(self.read(receiver), text_of(field))

    def read_method_invocation(self, node: Node) -> int:
        name, receiver = text_of(child(node, "name") or node), child(node, "object")
        if receiver is not None and receiver.type != "super":
            callee = self.member(self.read(receiver), f"{name}()")
        elif receiver is None and (scope := self._class_scope()) and f"{name}()" in scope.bindings:
            callee = self.member(self.read_this(), f"{name}()")
        elif f"{name}()" in self.adapter.file_scope.bindings:  # It is imported by name.
            callee = self.name(name, self.adapter.callee(node))
        else:
            imported = [self.name("", self._qualified(wildcard)) for wildcard in self._static_wildcards]
            containers = (*imported, self.name("", self.adapter.this()))
            callee = self.name(name, self.adapter.callee(node), containers=containers)
        return self.call(callee, map(self.read, self.arguments(node)))

    def _qualified(self, name: Node) -> int:
        return self.adapter.within(self.adapter.file_scope, partial(self.adapter.lower, name))

    def read_object_creation_expression(self, node: Node) -> int:
        return self.call(self._type_name(child(node, "type") or node), map(self.read, self.arguments(node)))

    def _type_name(self, node: Node) -> int:
        return self.name(text_of(node).partition("<")[0], self.adapter.lower(node))

    def read_class_literal(self, node: Node) -> int:
        return self._type_name(child(node, 0) or node)

    def read_method_reference(self, node: Node) -> int:
        receiver, name = child(node, 0), text_of(node.children[-1])
        if receiver is None or name == "new" or receiver.type not in ("identifier", "this", "field_access"):
            return self.name(name, self.adapter.lower(node))
        return self.member(self.read(receiver), f"{name}()")

    def read_annotation(self, node: Node) -> int:
        arguments = []
        for argument in self.arguments(node):
            key = child(argument, "key") if argument.type == "element_value_pair" else None
            value = self.read(child(argument, "value") if key else argument)
            arguments.append(self.keyword(text_of(key) if key else "value", value))
        return self.call(self._type_name(child(node, "name") or node), arguments)

    def read_string_literal(self, node: Node) -> int:
        text = text_of(node)
        return self.unknown(node) if text.startswith('"""') else self.text(_ESCAPED_CHARACTER.sub(r"\1", text[1:-1]))

    def read_decimal_integer_literal(self, node: Node) -> int:
        return self.text(text_of(node).rstrip("lL").replace("_", ""))

    def read_binary_expression(self, node: Node) -> int:
        operands = subnodes(node)
        if text_of(child(node, "operator") or node) != "+":
            return self.unknown(node)
        if operands[-1].type == "decimal_integer_literal" and b'"' not in (node.text or b""):
            return self.unknown(node)  # It is a sum, as in `id + 1`.
        return self.combine(TermOp.ADD, map(self.read, operands))

    def read_cast_expression(self, node: Node) -> int:
        declared = self.name("", self.adapter.instance(child(node, "type")))
        return self.combine(TermOp.CAST, (self.read(child(node, "value")), declared))

    def read_array_access(self, node: Node) -> int:
        return self.combine(TermOp.INDEX, (self.read(child(node, "array")), self.read(child(node, "index"))))

    def read_switch_expression(self, node: Node) -> int:
        arms = [child(rule, -1) for rule in children_of_type(child(node, "body"), "switch_rule")]
        return self.either(self.read(child(arm, 0)) for arm in arms if arm and arm.type == "expression_statement")

    read_marker_annotation = read_annotation
    read_character_literal = read_string_literal
    read_true = TermReader.literal
    read_null_literal = read_false = TermReader.null
    read_lambda_expression = TermReader.function_term
    read_array_initializer = read_element_value_array_initializer = term_reader.children_as(TermOp.LIST)
    read_array_creation_expression = term_reader.same_as_child("value")
    read_parenthesized_expression = term_reader.same_as_child(0)
    read_ternary_expression = term_reader.any_child("consequence", "alternative")

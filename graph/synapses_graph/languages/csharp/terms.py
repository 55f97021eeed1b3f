"""Read C#'s values as terms. An attribute is a decorator, and setting a property is a call of `set_<Name>`."""

import re
from collections import defaultdict
from functools import partial

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.csharp.declarations import CSharpExtractor
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import TYPE_ARGUMENT, CallFilter, TermOp

_BUILDER_EXTENSION = re.compile(rb"\(\s*this [^{=]*?(?:Convention|Route|Group|Handler|Application)Builder\b").match
_URL_VARIABLE = re.compile(rb"(?i)\w*(?:url|uri|path)\w*\.Append\(").match
_FLUENT_NAME = re.compile(rb"(?:Map|Use|Register|Configure|Add)\w*(?:<.*>)?$").search
_ROUTER_VARIABLE = re.compile(rb"(?i)\w*(?:app|application|endpoints|routes|group|api)\.").match
_MAY_HOLD_WIRING = re.compile(rb'"|nameof|Client|Map|Build|(?i:ur[il]|path|route)').search
_PLAIN_VALUE_TYPES = frozenset(
    {"invocation_expression", "object_creation_expression", "implicit_object_creation_expression", "cast_expression"}
)
_ESCAPE = re.compile(r"\\([\\\"'])")
_TEST_CASE_ATTRIBUTES = frozenset({"InlineDataAttribute", "TestCaseAttribute", "DataRowAttribute"})
_MAX_FLUENT_BYTES = 80


class CSharpTerms(TermReader[CSharpExtractor]):
    opaque_nodes = frozenset({"invocation_expression", "lambda_expression", "anonymous_method_expression"})

    def __init__(self, adapter: CSharpExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._known_names = call_filter.names
        self._controller_end = 0
        # These assignments set a property of a field. The key is the class's ordinal and the field's name.
        self._setters: dict[tuple[int, str], list[tuple[Scope, Node]]] = defaultdict(list)

    def visit_class(self, node: Node, _: Captures) -> None:
        header_end = (child(node, "body") or node).start_byte
        if node.type == "class_declaration" and self.source.find(b"Controller", node.start_byte, header_end) >= 0:
            self._controller_end = max(self._controller_end, node.end_byte)
        self._add_attributes(node, b"abstract")

    def visit_function(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        if (body := self.adapter.body(node)) is not None and body.type == "arrow_expression_clause":
            self.add_result(child(body, 0), self.adapter.scopes_by_node.get(node.id))
        if node.type == "method_declaration":
            self._add_attributes(node, b"public")
            self._bind_test_cases(node)
            if (parameters := child(node, "parameters")) and _BUILDER_EXTENSION(
                self.source, parameters.start_byte, node.end_byte
            ):
                self.function_term(node)  # It may pass a router on, even if its body shows no sign of one.

    def _bind_test_cases(self, method: Node) -> None:
        """A parameterised test runs once for each row of arguments, which often holds the URL that it requests."""
        if not self.source.startswith(b"[", method.start_byte) or method.id not in self.adapter.scopes_by_node:
            return
        cases = [
            attribute
            for attribute in _attributes(method)
            if _attribute_name(attribute) in _TEST_CASE_ATTRIBUTES and b'"' in (attribute.text or b"")
        ]
        outer, self.adapter.scope = self.adapter.scope, self.adapter.scopes_by_node[method.id]
        if cases:
            case = self.once(lambda: self.element(self.combine(TermOp.LIST, map(self._test_case, cases))))
            for position, parameter in enumerate(self.parameters(method)):
                self.assign(parameter.name, partial(lambda at: self.item(case(), at), position), None)
        self.adapter.scope = outer

    def _test_case(self, attribute: Node) -> int:
        return self.combine(TermOp.LIST, map(self.read, subnodes(child(attribute, -1))))

    def _add_attributes(self, node: Node, modifier: bytes) -> None:
        """A controller's modifiers decide what is an action, so `modifier` is kept as an attribute too."""
        is_in_controller = node.start_byte < self._controller_end
        if not is_in_controller and not self.source.startswith(b"[", node.start_byte):
            return
        attributes = _attributes(node)
        if is_in_controller or any(_attribute_name(a).encode() in self._known_names for a in attributes):
            modifiers = {written.text: written for written in children_of_type(node, "modifier")}
            attributes += [modifiers[modifier]] if modifier in modifiers and b"static" not in modifiers else []
            for attribute in attributes:
                self.add_decorator(attribute, self.owner)

    def visit_property(self, node: Node, _: Captures) -> None:
        value = child(node, "value")
        if node.id in self.adapter.scopes_by_node:
            self.add_function(node)
            self.add_result(value, self.adapter.scopes_by_node[node.id])
            if value is not None and "string" in (child(value, 0) or value).type:
                self.function_term(node)
        elif value is not None:
            self._assign_field(self.adapter.scope.owner, text_of(self.adapter.name_node(node)), value)

    def visit_lambda(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        if (body := child(node, "body")) is not None and body.type != "block":
            self.add_result(body, self.adapter.scopes_by_node.get(node.id))
        if self.source.startswith(b"[", node.start_byte) and self.adapter.inline_handler_name(node):
            self._add_attributes(node, b"")

    def visit_return(self, value: Node, _: Captures) -> None:
        self.add_result(value)

    def visit_variables(self, node: Node, _: Captures) -> None:
        for declarator in children_of_type(node, "variable_declarator"):
            if declarator.child_count > 2:
                name, value = self.adapter.name_node(declarator), declarator.children[-1]
                if self.adapter.scope.kind is ScopeKind.CLASS:
                    self._assign_field(self.adapter.scope.owner, text_of(name), value)
                elif name.type == "identifier":
                    self.assign(text_of(name), partial(self._initial_value, node, name, value), declarator, value)
                else:
                    self.bind_pattern(name, partial(self.read, value), declarator)

    def _assign_field(self, owner: int, name: str, value: Node) -> None:
        """The declared type says all about a field that holds an object which is made without any string."""
        if value.type not in _PLAIN_VALUE_TYPES or _MAY_HOLD_WIRING(self.source, *value.byte_range):
            self.assign_member(owner, name, value)

    def _initial_value(self, declaration: Node, name: Node, value: Node) -> int:
        if (declared := child(declaration, "type")) is None or declared.type == "implicit_type":
            return self.read(value)
        return self.combine(TermOp.DEFAULT, (self.read(value), self._instance(text_of(name), declared)))

    def visit_loop(self, node: Node, _: Captures) -> None:
        if (target := child(node, "left")) is not None and node.id in self.adapter.scopes_by_node:
            self.adapter.scope = self.adapter.scopes_by_node[node.id]
            self.bind_pattern(target, self.once(lambda: self.element(self.read(child(node, "right")))))

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None) -> None:
        if pattern.type == "identifier":
            self.assign(text_of(pattern), make, statement)
        elif pattern.type == "declaration_expression" and (inner := child(pattern, -1)):
            self.bind_pattern(inner, make, statement)
        elif pattern.type in ("parenthesized_variable_designation", "tuple_pattern"):
            for position, part in enumerate(subnodes(pattern)):
                self.bind_pattern(part, partial(lambda at: self.item(make(), at), position), statement)

    def visit_term(self, node: Node, _: Captures) -> None:
        """Record an assignment."""
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None:
            return
        if (name := _variable_name(target)) and target.type == "identifier" and self._is_local(name):
            self.assign(name, partial(self._assigned_value, node, target, value), node, value)
        elif name and node.children[1].type == "=":
            if self.adapter.is_in_function() and (owner := self.adapter.enclosing_type()):
                self._assign_field(owner, name, value)
        elif (subject := child(target, "expression")) and self._setter_name(node).encode() in self._known_names:
            if subject.type == "identifier" and self._is_local(name := text_of(subject)):
                self.assign(name, lambda: self._after_setting(self.read(subject), node), node)
            elif name := _variable_name(subject):
                self._setters[self.adapter.enclosing_type(), name].append((self.adapter.scope, node))

    def _is_local(self, name: str) -> bool:
        """A primary constructor's parameter is bound outside the class's scope, and counts as a field."""
        found = next((s for s in self.adapter.scopes() if name in s.bindings or s.kind is ScopeKind.CLASS), None)
        return found is not None and found.kind is not ScopeKind.CLASS

    def _assigned_value(self, assignment: Node, target: Node, value: Node) -> int:
        operator = assignment.children[1].type
        if operator == "=":
            return self.read(value)
        op = {"+=": TermOp.ADD, "??=": TermOp.DEFAULT}.get(operator)
        return self.combine(op, (self.read(target), self.read(value))) if op else self.unknown(target)

    def _setter_name(self, assignment: Node) -> str:
        return f"set_{text_of(name)}" if (name := child(assignment, "left", "name")) else ""

    def _after_setting(self, subject: int, assignment: Node) -> int:
        return self.call(self.member(subject, self._setter_name(assignment)), [self.read(child(assignment, "right"))])

    def visit_call(self, node: Node, _: Captures) -> None:
        if node.type == "invocation_expression" and (callee := node.child(0)):
            self.add_call(node, callee)
            if _URL_VARIABLE(self.source, node.start_byte) and node.parent and node.parent.type.endswith("statement"):
                self.assign(text_of(node).partition(".")[0], partial(self.read, node), node)
        elif node.type == "object_creation_expression" and (created := child(node, "type")):
            self.add_call(node, created)

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        """An extension method gets its router as the receiver, as in `app.MapOrders()`."""
        start, end = name.byte_range
        if _FLUENT_NAME(self.source, max(start, end - _MAX_FLUENT_BYTES), end) and (
            _ROUTER_VARIABLE(self.source, start)
            or self.source.find(b".Map", start, end) >= 0
            or self._mentions_wiring(start, end)
        ):
            return True
        is_given_group = self._filter.router_makers.search(
            self.source, end, min(call.end_byte, end + _MAX_FLUENT_BYTES)
        )
        return bool(is_given_group) or super().is_worth_keeping(call, name)

    def arguments(self, call: Node) -> list[Node]:
        return [argument.children[-1] for argument in subnodes(child(call, "arguments")) if argument.child_count]

    def parameters(self, function: Node) -> list[WrittenParameter]:
        written = child(function, "parameters")
        if written is None or written.type in ("implicit_parameter", "modifier"):
            return [WrittenParameter(text_of(name)) for name in children_of_type(function, "implicit_parameter")]
        block, _ = self.adapter.extension_methods.get(function.id, (None, None))
        parameters, declared_parameters = [], children_of_type(block, "receiver_parameter")
        declared_parameters += children_of_type(written, "parameter")
        for node in [*declared_parameters, written]:  # The list itself holds a `params` parameter.
            if (name := child(node, "name")) is not None:
                default = node.children[-1] if children_of_type(node, "=") else None
                parameter = WrittenParameter(text_of(name), default=default, is_rest=node is written)
                if (declared := child(node, "type")) is not None:
                    parameter.declared = partial(self._instance, parameter.name, declared)
                    parameter.type_text = declared.text or b""
                parameters.append(parameter)
        return parameters

    def _instance(self, label: str, declared: Node | None) -> int:
        return self.name(label, self.adapter.instance(declared))

    def _type(self, node: Node | None) -> int:
        return self.name(text_of(node).partition("<")[0] if node else "", self.adapter.type_expr(node))

    def read_identifier(self, node: Node) -> int:
        return self._with_setters(self.variable(node), text_of(node))

    def _with_setters(self, row: int, field: str) -> int:
        """A field's properties are usually set once, in the constructor, and then hold for every method."""
        if self._setters and not self._is_local(field):
            for scope, assignment in self._setters.get((self.adapter.enclosing_type(), field), ()):
                row = self.adapter.within(scope, partial(self._after_setting, row, assignment))
        return row

    def read_this(self, node: Node) -> int:
        return self.name("this", self.adapter.this(), TermOp.SELF)

    def read_member_access_expression(self, node: Node) -> int:
        receiver, name = self.adapter.receiver_and_name(node)
        name = child(name, 0) if name is not None and name.type == "generic_name" else name
        row = self.member(self.read(receiver), text := text_of(name) if name else "")
        return self._with_setters(row, text) if receiver is not None and receiver.type == "this" else row

    def read_generic_name(self, node: Node) -> int:
        return self.read(child(node, 0))

    def read_invocation_expression(self, node: Node) -> int:
        callee, arguments = child(node, "function"), subnodes(child(node, "arguments"))
        if callee is not None and callee.text == b"nameof" and arguments:
            return self.text(text_of(arguments[0]).partition("<")[0].rpartition(".")[2].strip())
        rows = list(map(self.read, arguments))
        return self.call(self.read(callee), rows + self._type_argument(child(callee, "name") or callee))

    def _type_argument(self, name: Node | None) -> list[int]:
        is_generic = name is not None and name.type == "generic_name"
        return [self.keyword(TYPE_ARGUMENT, self._type(child(name, -1, 0)))] if is_generic else []

    def read_attribute(self, node: Node) -> int:
        name = _attribute_name(node)
        callee = self.name(name.removesuffix("Attribute"), self.adapter.lookup(name, types_only=True))
        arguments = [a for group in children_of_type(node, "attribute_argument_list") for a in subnodes(group)]
        return self.call(callee, [*map(self.read, arguments), *self._type_argument(child(node, "name"))])

    def read_argument(self, node: Node) -> int:
        value, name = self.read(node.children[-1] if node.child_count else None), child(node, "name")
        return self.keyword(text_of(name), value) if name else value

    def read_object_creation_expression(self, node: Node) -> int:
        """The properties in an initializer become keyword arguments, and the items in one become a list."""
        written = child(node, "type")
        callee = self._type(written) if written else self.name("new", self.adapter.callee(node))
        items = [item for group in children_of_type(node, "initializer_expression") for item in subnodes(group)]
        if items and items[0].type != "assignment_expression":
            return self.combine(TermOp.LIST, map(self.read, items))
        arguments = [argument for group in children_of_type(node, "argument_list") for argument in subnodes(group)]
        properties = [self.keyword(text_of(child(i, "left") or i), self.read(child(i, "right"))) for i in items]
        return self.call(callee, [*map(self.read, arguments), *properties])

    def read_anonymous_object_creation_expression(self, node: Node) -> int:
        fields, name = [], ""
        for part in subnodes(node):
            if part.next_sibling is not None and part.next_sibling.type == "=":
                name = text_of(part)
            else:
                fields.append(self.keyword(name or text_of(part).rpartition(".")[2], self.read(part)))
                name = ""
        return self.record(fields)

    def read_tuple_expression(self, node: Node) -> int:
        return self.combine(TermOp.LIST, [self.read(child(argument, -1)) for argument in subnodes(node)])

    def read_array_creation_expression(self, node: Node) -> int:
        return next(map(self.read, children_of_type(node, "initializer_expression")), self.unknown(node))

    def read_spread_element(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_element_access_expression(self, node: Node) -> int:
        subject, key = child(node, "expression"), child(node, "subscript", 0)
        return self.combine(TermOp.INDEX, (self.read(subject), self.read(key)))

    def read_binary_expression(self, node: Node) -> int:
        op = {"+": TermOp.ADD, "??": TermOp.DEFAULT}.get(text_of(child(node, "operator") or node))
        return self.combine(op, map(self.read, subnodes(node))) if op else self.unknown(node)

    def read_switch_expression(self, node: Node) -> int:
        return self.either(self.read(child(arm, -1)) for arm in children_of_type(node, "switch_expression_arm"))

    def read_typeof_expression(self, node: Node) -> int:
        return self._type(child(node, "type"))

    def read_string_literal(self, node: Node) -> int:
        return self.text(_ESCAPE.sub(r"\1", text_of(node)[1:-1]))

    def read_verbatim_string_literal(self, node: Node) -> int:
        return self.text(text_of(node)[2:-1].replace('""', '"'))

    def read_raw_string_literal(self, node: Node) -> int:
        return self.text(text_of(node).strip('"').strip())

    def read_interpolated_string_expression(self, node: Node) -> int:
        pieces = []
        for part in node.named_children:
            if part.type == "interpolation":
                pieces.append(self.read(child(part, 1)))
            elif part.type in ("string_content", "escape_sequence"):
                pieces.append(self.text(_ESCAPE.sub(r"\1", text_of(part)).replace("{{", "{").replace("}}", "}")))
        return self.interpolation(pieces)

    def read_boolean_literal(self, node: Node) -> int:
        return self.literal(node) if node.text == b"true" else self.null()

    read_base = read_this
    read_member_binding_expression = read_qualified_name = read_member_access_expression
    read_attribute_argument = read_argument
    read_implicit_object_creation_expression = read_object_creation_expression
    read_implicit_array_creation_expression = read_array_creation_expression
    read_character_literal = read_string_literal
    read_predefined_type = read_alias_qualified_name = _type
    read_integer_literal = TermReader.literal
    read_null_literal = TermReader.null
    read_lambda_expression = read_anonymous_method_expression = TermReader.function_term
    read_collection_expression = read_initializer_expression = term_reader.children_as(TermOp.LIST)
    read_parenthesized_expression = read_arrow_expression_clause = term_reader.same_as_child(0)
    read_collection_element = read_expression_element = read_postfix_unary_expression = term_reader.same_as_child(0)
    read_await_expression = read_conditional_access_expression = read_cast_expression = term_reader.same_as_child(-1)
    read_as_expression = term_reader.same_as_child("left")
    read_assignment_expression = term_reader.same_as_child("right")
    read_conditional_expression = term_reader.any_child("consequence", "alternative")


def _attributes(definition: Node) -> list[Node]:
    groups = children_of_type(definition, "attribute_list")
    return [attribute for group in groups for attribute in children_of_type(group, "attribute")]


def _attribute_name(attribute: Node) -> str:
    """Return the name of an attribute's class, whose suffix the source may leave out."""
    written = text_of(child(attribute, "name") or attribute).partition("<")[0].rpartition(".")[2]
    return written.removesuffix("Attribute") + "Attribute"


def _variable_name(node: Node) -> str:
    """Return `x` for `x` or `this.x`, or else nothing."""
    is_field = node.type == "member_access_expression" and node.children[0].type == "this"
    return text_of(node.children[-1] if is_field else node) if is_field or node.type == "identifier" else ""

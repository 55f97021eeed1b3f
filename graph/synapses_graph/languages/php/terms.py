"""Read PHP's values as terms. An attribute is a decorator, and an array with any key is a record.

In a record, an item without a key has its position as its name. A key that is not a literal, such as `Paid::class`,
is the second operand of its field. `require` and `include` are calls of a function named `require`.
"""

import re
from functools import partial
from itertools import count
from typing import Final

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.php.adapter import PhpExtractor
from synapses_graph.languages.php.declarations import parameter_name
from synapses_graph.languages.php.names import NAME_NODES, string_value
from synapses_graph.languages.php.term_annotations import add_annotations, has_annotations
from synapses_graph.languages.php.values import METHOD_CALLS, argument_list, is_class_literal, is_first_class_callable
from synapses_graph.languages.php.variables import PROPERTY_NODES, property_key
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter, CallPlace, TermOp

REQUIRE: Final = "require"
# In a file that has a router, a call inside a function has this keyword. It lists the functions, innermost first.
ENCLOSING_FUNCTIONS: Final = "<in>"
_PLAIN_ATTRIBUTE = re.compile(rb"\\?(?:Override|Test|Deprecated|ReturnTypeWillChange|SensitiveParameter|Covers\w+)\b")
# These are often given a path, and never request it.
_is_plain_call = re.compile(
    rb"assert(?!Redirect|Location)|expect|preg_|str_|file_|is_|sprintf|[lr]?trim|[ie][mx]plode"
).match
_may_be_url = re.compile(rb"""["'][\w.:{}$>-]*/|[uU]r[il]s?\b|UR[IL]\b|[eE]ndpoint|\broute\(""").search
_NEEDS_ARGUMENTS = frozenset(b"get delete put post send render view text date time json call".split())
_gives_url = re.compile(rb"(?i)(?:ur[il]|path|link)$").search
_has_literal = re.compile(rb"""["']|::class""").search


class PhpTerms(TermReader[PhpExtractor]):
    block_nodes = frozenset({"compound_statement", "colon_block", "case_statement", "default_statement"})
    opaque_nodes = frozenset({"anonymous_function", "arrow_function"})
    result_pattern = re.compile(rb"""(?<=return )(?:[\['"]|array\(|compact\(|view\(|[\w\\]+::(?:class|[A-Z_]+)$)""")

    def __init__(self, adapter: PhpExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._has_router = bool(call_filter.router_makers.search(self.source))
        self._reads_chains = self._has_router or not adapter.drafts[0].definition.is_test
        self._chains: list[tuple[Node, Scope]] = []
        self._has_annotations = bool(has_annotations(self.source))
        self._configures_routes = b"RoutingConfigurator" in self.source or b"Routes::config" in self.source

    def visit_attribute_use(self, attribute: Node, _: Captures) -> None:
        """The attributes of a parameter are its annotations. A promoted one's are also those of its property."""
        target = nth_parent(attribute, 3)
        is_symbol = target is not None and target.type.endswith(
            ("declaration", "definition", "promotion_parameter", "case")
        )
        if is_symbol and not _PLAIN_ATTRIBUTE.match(self.source, attribute.start_byte):
            self.add_decorator(attribute, self.owner)

    def visit_function(self, node: Node, captures: Captures) -> None:
        self.add_function(node)
        self.visit_class(node, captures)

    def visit_class(self, node: Node, _: Captures) -> None:
        if self._has_annotations:
            add_annotations(self, node)

    def visit_lambda(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        if node.type == "arrow_function":
            self.add_result(child(node, "body"), self.adapter.scopes_by_node.get(node.id))

    def visit_return(self, value: Node, _: Captures) -> None:
        self.add_result(value)

    def visit_call(self, call: Node, _: Captures) -> None:
        if (name := self.adapter.callee_node(call)) is None or name.type == "anonymous_class":
            return
        (start, end), call_end = name.byte_range, call.end_byte
        written = self.source[start:end].rpartition(b"\\")[2]
        if written in self._filter.names:
            is_kept = call_end - end > 2 or written not in _NEEDS_ARGUMENTS
        elif (self._filter.callees and self._filter.callees.search(written)) or self._configures_routes:
            is_kept = True
        elif self._has_router and self.source.startswith(b";", call_end) and call.type != "object_creation_expression":
            is_kept = self.source.count(b"(", call.start_byte, start) == 0  # It may declare more routes.
        else:
            is_kept = bool(_may_be_url(self.source, end, call_end)) and not _is_plain_call(written)
            plain = (argument for argument in self.arguments(call) if argument.type not in self.opaque_nodes)
            is_kept = is_kept and any(_may_be_url(self.source, *argument.byte_range) for argument in plain)
        if is_kept and not is_first_class_callable(call):
            self.add_call(call, name)
            if self.source[call_end : call_end + 1] not in b";,)" and self._reads_chains:
                self._chains.append((call, self.adapter.scope))

    def _read_calls(self) -> list[CallPlace]:
        """The calls that are chained to a kept one may add to its meaning, as `->name('home')` does to a route's."""
        places = super()._read_calls()
        for call, scope in self._chains:
            while (outer := call.parent) is not None and outer.type in METHOD_CALLS:
                self.term_in(scope, call := outer)
        return places

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        return True  # `visit_call` has chosen.

    def visit_include(self, node: Node, _: Captures) -> None:
        if REQUIRE.encode() in self._filter.names:
            self.add_call(node, node.child(0) or node)

    def arguments(self, call: Node) -> list[Node]:
        return self.adapter.arguments(call)

    def visit_properties(self, node: Node, captures: Captures) -> None:
        self.visit_class(node, captures)
        for element in children_of_type(node, "property_element", "const_element"):
            name, value = child(element, 0), child(element, 1)
            if name is not None and value is not None:
                self.assign_member(self.adapter.enclosing_type(), text_of(name), value)

    visit_constants = visit_properties

    def visit_enum_case(self, node: Node, _: Captures) -> None:
        if (name := child(node, "name")) and (value := child(node, "value")):
            self.assign_member(self.adapter.enclosing_type(), text_of(name), value)

    def visit_define(self, call: Node, _: Captures) -> None:
        arguments = self.arguments(call)
        if len(arguments) > 1 and (name := string_value(arguments[0])):
            self.assign_member(0, name, arguments[1])

    def visit_assignment(self, node: Node, _: Captures) -> None:
        target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or value is None:
            return
        kind = target.type
        if kind == "variable_name":
            is_plain = node.type != "augmented_assignment_expression"
            self.assign(text_of(target), partial(self._with_type, value if is_plain else node), node, value)
        elif kind == "list_literal":
            self.bind_pattern(target, self.once(partial(self.read, value)), node)
        elif kind == "subscript_expression" and (array := child(target, 0)) and array.type == "variable_name":
            if (key := string_value(child(target, 1))) is not None:
                self.assign(text_of(array), partial(self._with_field, array, key, value), node, always_runs=True)
        elif kind in PROPERTY_NODES and self.source.startswith((b"$this->", b"self::", b"static::"), node.start_byte):
            is_own = (child(target, 0) or target).type not in PROPERTY_NODES and self.adapter.enclosing_type()
            if is_own and value.type != "member_call_expression" and _has_literal(self.source, *value.byte_range):
                self.assign_member(self.adapter.enclosing_type(), property_key(target), value)

    def _with_type(self, node: Node) -> int:
        """Only the resolver knows that a query gives a model."""
        is_typed = node.type in METHOD_CALLS or node.type in PROPERTY_NODES or node.type == "variable_name"
        if not is_typed or self.adapter.table.is_unknown(typed := self.adapter.lower(node)):
            return self.read(node)
        return self.combine(TermOp.CAST, (self.read(node), self.name("", self.adapter.table.value_of(typed))))

    def _with_field(self, array: Node, key: str, value: Node) -> int:
        return self.record((self.spread(self.read(array), of_fields=True), self.keyword(key, self.read(value))))

    def visit_term(self, node: Node, _: Captures) -> None:
        if (target := child(node, "left")) and target.type == "variable_name":
            self.assign(text_of(target), partial(self.read, node), node)

    def visit_loop(self, node: Node, _: Captures) -> None:
        iterable, target = child(node, 0), child(node, 1)
        if node.type != "foreach_statement" or iterable is None or target is None:
            return
        array = self.once(partial(self.read, iterable))
        key = self.once(partial(self.unknown, target))  # With an unknown key, each value is an alternative.
        if target.type == "pair" and (name := child(target, 0)):
            key = self.once(lambda: self.element(array()))
            self.bind_pattern(name, key, name)
        value = child(target, -1) if target.type == "pair" else target
        self.bind_pattern(value or target, self.once(lambda: self.combine(TermOp.INDEX, (array(), key()))), target)

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None) -> None:
        if pattern.type == "variable_name":
            self.assign(text_of(pattern), make, statement)
        elif pattern.type in ("list_literal", "by_ref"):
            position, key = 0, None
            for part in pattern.children:
                if part.type == ",":
                    position, key = position + 1, None
                elif part.is_named and (written := string_value(part)) is not None:
                    key = written
                elif part.is_named:
                    item = partial(self._item_of, make, str(position) if key is None else key)
                    self.bind_pattern(part, make if pattern.type == "by_ref" else item, statement)

    def _item_of(self, array: LazyTerm, key: str) -> int:
        return self.combine(TermOp.INDEX, (array(), self.text(key)))

    def parameters(self, function: Node) -> list[WrittenParameter]:
        parameters = []
        for node in subnodes(function.child_by_field_name("parameters")):
            if (name := parameter_name(node)) is not None:
                groups = subnodes(node.child_by_field_name("attributes"))
                parameter = WrittenParameter(text_of(name), None, node.child_by_field_name("default_value"))
                parameter.annotations = [attribute for group in groups for attribute in subnodes(group)]
                parameter.is_rest = node.type == "variadic_parameter"
                if (declared := node.child_by_field_name("type")) is not None:
                    parameter.declared = partial(self._typed, parameter.name, declared)
                parameters.append(parameter)
        return parameters

    def _typed(self, label: str, declared: Node) -> int:
        return self.name(label, self.adapter.instance(declared))

    def read_variable_name(self, node: Node) -> int:
        if self.source.startswith(b"$this", node.start_byte) and node.end_byte - node.start_byte == len("$this"):
            return self.name("$this", self.adapter.this(), TermOp.SELF)
        return self.variable(node)

    def read_name(self, node: Node) -> int:
        """The paths of files start at the project's root."""
        written = text_of(node)
        if written in ("__DIR__", "__FILE__"):
            return self.text(
                f"/{folder_of(self.adapter.path)}".rstrip("/") if written == "__DIR__" else f"/{self.adapter.path}"
            )
        return self.name(written.rpartition("\\")[2], self.adapter.lower(node))

    def _class_or_value(self, node: Node | None) -> int:
        if node is None or node.type not in NAME_NODES:
            return self.read(node)
        return self.name(text_of(node).rpartition("\\")[2], self.adapter.class_or_value(node))

    def read_class_constant_access_expression(self, node: Node) -> int:
        owner = self._class_or_value(child(node, 0))
        return owner if is_class_literal(node) else self.member(owner, text_of(child(node, -1) or node))

    def read_member_access_expression(self, node: Node) -> int:
        key, receiver = property_key(node), child(node, 0)
        if key == "$value" and receiver is not None and receiver.type == "class_constant_access_expression":
            return self.read(receiver)  # An enum's case stands for its value.
        return self.member(self._class_or_value(receiver), key) if key else self.unknown(node)

    def _callee(self, call: Node) -> int:
        name = self.adapter.callee_node(call)
        if name is None or (call.type in METHOD_CALLS and name.type != "name"):
            return UNKNOWN
        if call.type in METHOD_CALLS:
            receiver = child(call, 0)
            if receiver is not None and receiver.type == "relative_scope" and receiver.text == b"parent":
                return self.name(f"{text_of(name)}()", self.adapter.callee(call))
            if receiver is not None and receiver.type not in NAME_NODES and _gives_url(name.text or b""):
                return self.member(self._with_type(receiver), f"{text_of(name)}()")
            return self.member(self._class_or_value(receiver), f"{text_of(name)}()")
        if name.type in NAME_NODES:
            return self.name(text_of(name).rpartition("\\")[2], self.adapter.callee(call))
        return self.read(name)

    def read_function_call_expression(self, node: Node) -> int:
        if node.type == "function_call_expression" and self.source.startswith(b"compact(", node.start_byte):
            return self._compacted(node)
        callee = self._callee(node)
        if is_first_class_callable(node):
            return callee
        arguments = []
        for argument in children_of_type(argument_list(node), "argument"):
            name, value = argument.child_by_field_name("name"), self.read(child(argument, -1))
            arguments.append(self.keyword(text_of(name), value) if name else value)
        return self.call(callee, [*arguments, *self._enclosing_functions(node)])

    def _enclosing_functions(self, call: Node) -> list[int]:
        if not self._has_router or call.type == "attribute":
            return []
        scopes = (scope for scope in self.adapter.scopes() if scope.kind is ScopeKind.FUNCTION)
        functions = [
            self.function_term(self._function_by_scope[s].node) for s in scopes if s in self._function_by_scope
        ]
        return [self.keyword(ENCLOSING_FUNCTIONS, self.combine(TermOp.LIST, functions))] if functions else []

    def _compacted(self, call: Node) -> int:
        """A variable that is named by a string has only its type."""
        arguments = self.arguments(call)
        listed = [
            child(item, 0) for argument in arguments for item in children_of_type(argument, "array_element_initializer")
        ]
        fields = []
        for name in filter(None, map(string_value, (*arguments, *listed))):
            value = self.adapter.value_of_bindings(self.adapter.reaching(f"${name}", call.start_byte))
            fields.append(self.keyword(name, self.name(f"${name}", value)))
        return self.record(fields)

    def read_require_expression(self, node: Node) -> int:
        return self.call(self.name(REQUIRE, UNKNOWN), [self.read(child(node, 0)), *self._enclosing_functions(node)])

    def read_variadic_unpacking(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_array_creation_expression(self, node: Node) -> int:
        if self._is_data(node) and self.source.find(b"::class", *node.byte_range) < 0:
            return UNKNOWN
        elements = [subnodes(element) for element in subnodes(node)]
        if all(len(parts) < 2 for parts in elements):
            return self.combine(TermOp.LIST, [self.read(parts[0]) for parts in elements if parts])
        fields, positions = [], count()
        for *keys, value in filter(None, elements):
            if value.type == "variadic_unpacking":
                fields.append(self.spread(self.read(child(value, 0)), of_fields=True))
            elif not keys or (name := string_value(keys[0])) is not None:
                fields.append(self.keyword(name or "" if keys else str(next(positions)), self.read(value)))
            else:
                fields.append(self.combine(TermOp.KEYWORD, (self.read(value), self.read(keys[0])), text_of(keys[0])))
        return self.record(fields)

    def read_subscript_expression(self, node: Node) -> int:
        return self.combine(TermOp.INDEX, (self.read(child(node, 0)), self.read(child(node, 1))))

    def read_string(self, node: Node) -> int:
        return self.unknown(node) if (text := string_value(node)) is None else self.text(text)

    def read_encapsed_string(self, node: Node) -> int:
        text = string_value(node)
        return self.interpolation([*map(self.read, subnodes(node))]) if text is None else self.text(text)

    def read_escape_sequence(self, node: Node) -> int:
        escaped = text_of(node)[1:]
        return self.text(escaped if escaped in ("\\", '"', "$") else f"\\{escaped}")

    def read_binary_expression(self, node: Node) -> int:
        operator = (node.child_by_field_name("operator") or node).type
        if operator not in (".", ".=", "??", "??=", "+"):
            return self.unknown(node)
        operands = self.read(left := child(node, "left")), self.read(child(node, "right"))
        if operator == "." and is_class_literal(left) and (name := child(left, 0)) and name.type != "relative_scope":
            operands = self.text("\\" + self.adapter.full_name(text_of(name), name.start_byte)), operands[1]
        if operator != "+":
            return self.combine(TermOp.INTERPOLATION if operator[0] == "." else TermOp.DEFAULT, operands)
        is_union = any(self.table.rows[row][0] == TermOp.RECORD for row in operands)
        return (
            self.record(self.spread(row, of_fields=True) for row in operands[::-1]) if is_union else self.unknown(node)
        )

    def read_conditional_expression(self, node: Node) -> int:
        if (body := child(node, "body")) is None:
            return self.combine(
                TermOp.DEFAULT, (self.read(child(node, "condition")), self.read(child(node, "alternative")))
            )
        return self.either((self.read(body), self.read(child(node, "alternative"))))

    def read_match_expression(self, node: Node) -> int:
        return self.either(self.read(child(arm, "return_expression")) for arm in subnodes(child(node, "body")))

    def read_boolean(self, node: Node) -> int:
        return self.text("true") if text_of(node).lower() == "true" else self.null()

    read_qualified_name = read_relative_name = read_name
    read_nullsafe_member_access_expression = read_scoped_property_access_expression = read_member_access_expression
    read_member_call_expression = read_nullsafe_member_call_expression = read_function_call_expression
    read_scoped_call_expression = read_object_creation_expression = read_attribute = read_function_call_expression
    read_require_once_expression = read_include_expression = read_include_once_expression = read_require_expression
    read_augmented_assignment_expression = read_binary_expression
    read_integer = read_string_content = TermReader.literal
    read_null = TermReader.null
    read_anonymous_function = read_arrow_function = TermReader.function_term
    read_parenthesized_expression = read_error_suppression_expression = term_reader.same_as_child(0)
    read_cast_expression = term_reader.same_as_child("value")
    read_assignment_expression = term_reader.same_as_child("right")

"""Record PHP's functions, assignments and attributes, which are decorators, and choose the calls to keep."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.php.adapter import PhpExtractor
from synapses_graph.languages.php.declarations import parameter_name
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.term_annotations import add_annotations, has_annotations
from synapses_graph.languages.php.term_values import REQUIRE, PhpValueTerms
from synapses_graph.languages.php.values import METHOD_CALLS, is_first_class_callable
from synapses_graph.languages.php.variables import PROPERTY_NODES, property_key
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.terms import CallFilter, CallPlace, TermOp

_PLAIN_ATTRIBUTE = re.compile(rb"\\?(?:Override|Test|Deprecated|ReturnTypeWillChange|SensitiveParameter|Covers\w+)\b")
# These are often given a path, and never request it.
_is_plain_call = re.compile(
    rb"assert(?!Redirect|Location)|expect|preg_|str_|file_|is_|sprintf|[lr]?trim|[ie][mx]plode"
).match
_may_be_url = re.compile(rb"""["'][\w.:{}$>-]*/|[uU]r[il]s?\b|UR[IL]\b|[eE]ndpoint|\broute\(""").search
_NEEDS_ARGUMENTS = frozenset(b"get delete put post send render view text date time json call".split())
_has_literal = re.compile(rb"""["']|::class""").search


class PhpTerms(PhpValueTerms):
    block_nodes = frozenset({"compound_statement", "colon_block", "case_statement", "default_statement"})
    opaque_nodes = frozenset({"anonymous_function", "arrow_function"})
    result_pattern = re.compile(rb"""(?<=return )(?:[\['"]|array\(|compact\(|view\(|[\w\\]+::(?:class|[A-Z_]+)$)""")

    def __init__(self, adapter: PhpExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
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

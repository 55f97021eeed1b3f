"""Work out the type that the surrounding code expects of an expression, which gives a literal's keys their meaning."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, subnodes, text_of, unwrap
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import NameBinding, Scope
from synapses_graph.languages.typescript.values import CAST_NODE_TYPES, FUNCTION_NODE_TYPES, TypeScriptValues, unquote

_TRANSPARENT_NODE_TYPES = frozenset(
    {"parenthesized_expression", "ternary_expression", "binary_expression", "jsx_expression", "await_expression"}
)
_NAMED_VALUE_TYPES = frozenset({"identifier", "member_expression", "this"})
_EQUALITY_MATCHER = re.compile(rb"\.(?:to(?:Strict)?Equal|toMatchObject|(?:deep\.)?(?:equal|eql|include))$")
_CALL_MATCHER = re.compile(rb"\.to(?:HaveBeen|Be)(?:Last)?CalledWith$")
_MOCKED_RESULT = re.compile(rb"\.mock(?:Resolved|Return)Value(?:Once)?$")
_MAX_USES_OF_A_LITERAL = 3


class TypeScriptExpectedValues(TypeScriptValues):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._expected_rows: dict[int, int] = {}
        # It has the places that read each variable whose literal has no declared type. The key is the declarator's id.
        self.literal_uses: dict[int, list[tuple[Node, Scope]]] = {}

    def expected_value(self, node: Node, depth: int = 0) -> int:
        if depth:
            return self._find_expected(node, depth)
        if node.id not in self._expected_rows:
            self._expected_rows[node.id] = UNKNOWN  # A variable may be used in its own value.
            self._expected_rows[node.id] = self._find_expected(node, 0)
        return self._expected_rows[node.id]

    def enter_function(self, draft: DefinitionDraft, node: Node, expected: NameBinding | None = None) -> None:
        super().enter_function(draft, node, expected)
        if expected is not None:
            result = self.lazy_value(lambda: self.table.add_if_known(Op.CALL, self.bound_expr(expected)))
            self.expected_returns[self.scope] = result

    def _find_expected(self, node: Node, depth: int) -> int:
        if (parent := node.parent) is None or node.is_error:
            return UNKNOWN
        kind = parent.type
        if kind in _TRANSPARENT_NODE_TYPES:
            return self.expected_value(parent, depth)
        match kind:
            case "pair" if parent.parent is not None:
                return self._expected_of_pair(parent, self.expected_value(parent.parent, depth))
            case "object":  # The node is a method or a shorthand key.
                return self.property_value(self.expected_value(parent, depth), text_of(child(node, "name") or node))
            case "array":
                return self.table.either((self._included_model(node), self._expected_item(parent, node, depth)))
            case "spread_element" if parent.parent is not None and parent.parent.type != "arguments":
                return self._expected_spread(parent.parent, depth)
            case "as_expression" | "satisfies_expression":
                return self.instance(child(parent, 1)) or self.expected_value(parent, depth)
            case "jsx_attribute" if parent.parent is not None:
                return self.property_value(self.props_of(parent.parent), unquote(child(parent, 0)))
            case "arguments" if node.type not in FUNCTION_NODE_TYPES and not depth and parent.parent is not None:
                return self.expected_argument(parent.parent, node)
            case "variable_declarator" | "public_field_definition" if not child(parent, "type"):
                return self._expected_of_untyped(parent.id)
        row = super().expected_value(node, depth)
        is_result = kind == "return_statement" or kind in FUNCTION_NODE_TYPES
        return self.awaited_expr(row) if is_result else row

    def _expected_of_pair(self, pair: Node, container: int) -> int:
        if self.source.startswith(b"[", pair.start_byte):  # The key may be an operator, such as `[Op.or]`.
            return self.table.first(self.table.add_if_known(Op.INDEX, container), self.loop_element_expr(container))
        return self.property_value(container, unquote(child(pair, "key")))

    def _expected_of_untyped(self, declarator: int) -> int:
        """A literal that is kept in a variable first is what the variable's users expect."""
        if (doc := self.doc_types_by_node.get(declarator)) and doc.variable_type:
            return self.doc_instance_expr(doc.variable_type)
        uses = self.literal_uses.get(declarator, [])[:_MAX_USES_OF_A_LITERAL]
        rows = [self.within(scope, partial(self.expected_value, use)) for use, scope in uses]
        return self.table.inferred(self.table.first(*rows))

    def _included_model(self, node: Node) -> int:
        """In Sequelize's `include: [{ model: User, where }]`, the options are those of the model beside them."""
        pairs = (
            node.named_children if node.type == "object" and self.source.find(b"model:", *node.byte_range) > 0 else ()
        )
        model = next((child(pair, "value") for pair in pairs if unquote(child(pair, "key")) == "model"), None)
        row = self.table.member(self.lower(model), "_included")
        return UNKNOWN if self.table.is_unknown(row) else self.table.value_of(row)

    def property_value(self, container: int, key: str) -> int:
        """A key that the type does not declare may belong to its index signature."""
        if self.table.is_unknown(container):
            return UNKNOWN
        return self.table.first(self.table.member(container, key), self.table.add_if_known(Op.INDEX, container))

    def _expected_item(self, array: Node, item: Node, depth: int) -> int:
        expected = self.expected_value(array, depth)
        element = self.table.value_of(self.loop_element_expr(expected))
        if array.named_child_count > 3:  # A longer array is seldom a tuple.
            return element
        return self.table.tuple_item(expected, array.named_children.index(item), element)

    def _expected_spread(self, container: Node, depth: int) -> int:
        if container.type == "jsx_expression":
            tag = container.parent
            return self.props_of(tag) if tag is not None and tag.type != "jsx_element" else UNKNOWN
        return self.expected_value(container, depth)

    def expected_argument(self, call: Node, argument: Node) -> int:
        """Of the other arguments, only names help to infer a type. Lowering literals would enlarge the outline."""
        arguments, callee = self.arguments(call), self.callee_node(call)
        if callee is None or argument not in arguments:
            return UNKNOWN
        position = arguments.index(argument)
        if self.drafts[0].definition.is_test and (compared := self._compared_value(call, callee, position)):
            return compared
        if position and callee.text == b"Object.assign":
            return self.table.value_of(self.lower(arguments[0]))
        if self.source.endswith(b".push", 0, callee.end_byte) and (
            lists := self.untyped_variables(child(callee, "object"))
        ):
            return self.table.value_of(self.loop_element_expr(self._expected_of_untyped(lists[0])))
        others = [self.lower(other) if other.type in _NAMED_VALUE_TYPES else UNKNOWN for other in arguments[:position]]
        return self.table.add_if_known(Op.EXPECTED_ARGUMENT, self.callee(call), UNKNOWN, *others, number=position)

    def untyped_variables(self, name: Node | None) -> list[int]:
        """Return the ids of a name's declarators that have a literal and no type."""
        raise NotImplementedError

    def _compared_value(self, call: Node, callee: Node, position: int) -> int:
        """In `expect(user).toEqual({ name })`, the literal stands for a value like `user`."""
        if callee.text in (b"expect.objectContaining", b"expect.arrayContaining"):
            return self.expected_value(call)
        if _MOCKED_RESULT.search(self.source, max(callee.start_byte, callee.end_byte - 30), callee.end_byte):
            return self.awaited_expr(self.table.add_if_known(Op.CALL, self._mocked_function(child(callee, "object"))))
        if not self.source.startswith(b"expect(", callee.start_byte):
            return UNKNOWN
        subject: Node | None = callee
        while subject is not None and subject.type == "member_expression":
            subject = child(subject, "object")
        if _CALL_MATCHER.search(self.source, *callee.byte_range):
            return self.table.add_if_known(Op.PARAMETER, self.lower(child(subject, "arguments", 0)), number=position)
        if not _EQUALITY_MATCHER.search(self.source, *callee.byte_range):
            return UNKNOWN
        return self.table.inferred(self.awaited_expr(self.lower(child(subject, "arguments", 0))))

    def _mocked_function(self, mock: Node | None) -> int:
        """Return `f` for `spyOn(x, "f")`, `mocked(f)` and `(f as Mock)`, with any results that were set before."""
        while (callee := child(mock, "function")) is not None and _MOCKED_RESULT.search(callee.text or b""):
            mock = child(callee, "object")
        if callee is None:
            return self.lower(unwrap(mock, CAST_NODE_TYPES, 0))
        subject, name = self.lower(child(mock, "arguments", 0)), child(mock, "arguments", 1)
        return self.table.member(subject, unquote(name)) if text_of(callee).endswith("spyOn") else subject

    def props_of(self, tag: Node) -> int:
        """Return the props of a JSX tag: a function's first parameter, or the `props` of a class's instances."""
        name = child(tag, "name")
        if name is None or (name.type == "identifier" and not text_of(name)[:1].isupper()):
            return UNKNOWN
        return self.props_of_component(self.lower(name))

    def props_of_component(self, component: int) -> int:
        parameter = self.table.add_if_known(Op.PARAMETER, component)
        return self.table.first(parameter, self.table.member(self.table.instance(component), "props"))

    def lower_generic_type(self, node: Node) -> int:
        name, arguments = unquote(child(node, 0)).removeprefix("React."), subnodes(child(node, -1))
        if arguments and name.startswith("ComponentProps") and arguments[0].type == "type_query":
            return self.table.type_of(self.props_of_component(self.lower(child(arguments[0], 0))))
        return super().lower_generic_type(node)

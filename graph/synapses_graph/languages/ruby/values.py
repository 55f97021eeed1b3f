"""Lower Ruby's expressions. A call passes its block as the first argument, and other arguments rarely matter."""

from tree_sitter import Node

from synapses_graph.languages.blocks.values import any_child, literal_of_type, same_as_child
from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.open_classes import AS_SAMPLE
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, camelize, literal_name, read_call
from synapses_graph.languages.ruby.types import RubyTypes
from synapses_graph.languages.ruby.written_types import parse_type
from synapses_graph.languages.scopes import NameBinding

BLOCK_RESULT = "Yielded"  # This type variable is what a method's block returns.
SENDERS = frozenset({"send", "public_send", "__send__", "try", "try!"})
LOGICAL_OPERATORS = frozenset({"&&", "||", "and", "or"})
_COMPARISONS = frozenset({"==", "!=", "===", "<", ">", "<=", ">=", "<=>", "=~", "!~"})
_METHODS_TYPED_BY_ARGUMENT = frozenset({"each_with_object", "inject", "reduce", "zip", "Array"})
_METHODS_THAT_COUNT = frozenset({"first", "last", "pop", "shift", "sample", "min", "max"})  # `first(2)` is a list.
_ENUMERATOR_METHODS = frozenset({"with_index", "with_object"})
_VARIABLES = ("identifier", "instance_variable", "class_variable")
_CLAUSES = ("rescue", "else", "ensure")


class RubyValues(RubyTypes):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.call_values: dict[int, NameBinding] = {}  # A macro knows the value of these calls. The key is a node's id.

    lower_string = lower_chained_string = lower_heredoc_beginning = lower_subshell = literal_of_type("String")
    lower_simple_symbol = lower_delimited_symbol = literal_of_type("Symbol")
    lower_integer, lower_float = literal_of_type("Integer"), literal_of_type("Float")
    lower_regex, lower_range = literal_of_type("Regexp"), literal_of_type("Range")
    lower_conditional = lower_if = lower_elsif = lower_unless = any_child("consequence", "alternative")
    lower_if_modifier = lower_unless_modifier = lower_when = lower_in_clause = same_as_child("body")
    lower_rescue_modifier = any_child("body", "handler")
    lower_parenthesized_statements = lower_then = lower_else = lower_block_body = same_as_child(-1)

    def lower_body_statement(self, node: Node) -> int:
        statements = [statement for statement in subnodes(node) if statement.type not in _CLAUSES]
        return self.lower(next(iter(children_of_type(node, "else")), statements[-1] if statements else None))

    lower_begin = lower_body_statement

    def lower_case(self, node: Node) -> int:
        return self.table.either(map(self.lower, children_of_type(node, "when", "in_clause", "else")))

    lower_case_match = lower_case

    def lower_assignment(self, node: Node) -> int:
        return self.declared_value(self.trailing_type(node.end_byte)) or self.lower(child(node, "right"))

    def lower_operator_assignment(self, node: Node) -> int:
        left, operator = child(node, "left"), text_of(child(node, "operator") or node)[:-1]
        if operator in LOGICAL_OPERATORS:
            value, is_variable = self.lower_assignment(node), left is not None and left.type in _VARIABLES
            return self.table.first(value if is_variable else self.sample(value), self.lower(left))
        return self.table.call_method(self.lower(left), operator)

    def sample(self, value: int) -> int:
        """A fallback or a default is only one of the things that a place may hold."""
        return self.table.inferred(self.table.member(self.table.value_of(value), AS_SAMPLE))

    def named_after_class(self, name: str) -> int:
        """A parameter called `line_item` likely holds a `LineItem`, if the project has that class."""
        return self.sample(self.table.instance(self.constant([camelize(name)]))) if len(name) > 2 else UNKNOWN

    def lower_array(self, node: Node) -> int:
        items = subnodes(node)[:MAX_ALTERNATIVES]
        return self.table.builtin_instance("Array", self.table.either(map(self._element, items)))

    def _element(self, item: Node) -> int:
        return self.element_of(self.lower(child(item, 0))) if item.type == "splat_argument" else self.lower(item)

    def element_of(self, collection: int) -> int:
        return self.block_parameter(self.expected_block(self.table.member(collection, "each")), 0)

    def lower_string_array(self, _: Node) -> int:
        return self.table.builtin_instance("Array", self.table.builtin_instance("String"))

    lower_symbol_array = lower_string_array

    def lower_right_assignment_list(self, node: Node) -> int:
        return self.tuple_of([self.lower(item) for item in subnodes(node)])

    lower_argument_list = lower_right_assignment_list

    def lower_hash(self, node: Node) -> int:
        """A hash whose values are all constants is a registry. Any other is more likely a record of unlike things."""
        values = [child(pair, "value") for pair in subnodes(node)[:MAX_ALTERNATIVES]]
        is_registry = all(value is not None and value.type in CONSTANT_NODES for value in values)
        value = self.table.either(map(self.lower, values)) if is_registry else UNKNOWN
        return self.table.builtin_instance("Hash", UNKNOWN, value)

    def lower_binary(self, node: Node) -> int:
        left, right, operator = child(node, "left"), child(node, "right"), text_of(child(node, "operator") or node)
        if operator in ("&&", "and"):
            return self.lower(right)
        if operator in LOGICAL_OPERATORS:
            return self.table.inferred(self.table.either((self.lower(left), self.sample(self.lower(right)))))
        return UNKNOWN if operator in _COMPARISONS else self.table.call_method(self.lower(left), operator)

    def lower_element_reference(self, node: Node) -> int:
        subject, *indexes = subnodes(node)
        element = self.table.call_method(self.lower(subject), "[]")
        is_slice = len(indexes) > 1 or any(index.type == "range" for index in indexes)
        return self._sublist_or(self.lower(subject), element) if is_slice else element

    def _sublist_or(self, collection: int, otherwise: int) -> int:
        return self.table.first(self.table.call_method(collection, "drop"), otherwise)

    def lower_lambda(self, node: Node) -> int:
        return self.function_value(node)

    def lower_yield(self, _: Node | None = None) -> int:
        return self.table.instance(self.table.add(Op.TYPE_PARAMETER, BLOCK_RESULT))

    def lower_super(self, _: Node | None = None) -> int:
        return self.table.add_if_known(Op.CALL, self.overridden_method())

    def overridden_method(self) -> int:
        context = self.context
        if context.method is None or context.self_class is None:
            return UNKNOWN
        base = self.table.add(Op.SUPER, "", 0, (self.class_expr(context.self_class), self.this()))
        return self.table.member(base, context.method.definition.name)

    def receiver_value(self, call: Call) -> int:
        if call.receiver is None:
            return self.this()
        row = self.lower(call.receiver)
        is_named_here = call.receiver.end_point[0] == call.name_node.end_point[0]
        return row if is_named_here and call.receiver.type in CONSTANT_NODES else self.table.value_of(row)

    def method_of(self, call: Call) -> int:
        if call.name == "super" and call.receiver is None:
            return self.overridden_method()
        sent = literal_name(call.first) if call.name in SENDERS else ""
        return self.table.member(self.receiver_value(call), sent or call.name)

    def block_taker(self, call: Call) -> Call:
        """In `map.with_index { ... }`, it is `map` that uses the block."""
        is_chained = call.name in _ENUMERATOR_METHODS and call.receiver is not None and call.receiver.type == "call"
        return read_call(call.receiver) if is_chained and call.receiver else call

    def expected_block(self, method: int, *arguments: int) -> int:
        return self.table.add_if_known(Op.EXPECTED_ARGUMENT, method, UNKNOWN, UNKNOWN, *arguments)

    def expected_block_of(self, call: Call) -> int:
        return self.expected_block(self.method_of(self.block_taker(call)), *self._typing_arguments(call))

    def _typing_arguments(self, call: Call) -> list[int]:
        return [self.lower(call.first)] if call.name in _METHODS_TYPED_BY_ARGUMENT else []

    def method_passed_as_block(self, call: Call, name: str) -> int:
        return self.table.member(self.block_parameter(self.expected_block_of(call), 0), name)

    def _block_value(self, call: Call) -> int:
        if call.block is not None:
            return self.function_value(call.block)
        passed = child(call.block_argument, 0)
        if name := literal_name(passed):
            return self.table.function(self.table.add_if_known(Op.CALL, self.method_passed_as_block(call, name)))
        return self.lower(passed)

    def lower_call(self, node: Node) -> int:
        if known := self.call_values.get(node.id):
            return self.bound_expr(known)
        call = read_call(node)
        if call.receiver is not None and call.receiver.text == b"T" and call.arguments:
            return self._sorbet_assertion(call)
        if call.name in ("lambda", "proc") and call.receiver is None:
            return self._block_value(call)
        if call.name == "method" and (name := literal_name(call.first)):
            return self.table.value_of(self.table.member(self.receiver_value(call), name))
        method = self.method_of(self.block_taker(call))
        if self.table.is_unknown(method):
            return UNKNOWN
        arguments = [self._block_value(call), *self._typing_arguments(call)]
        result = self.table.add(Op.CALL, "", 0, (method, *(arguments if any(arguments) else ())))
        is_count = call.name in _METHODS_THAT_COUNT and call.arguments and call.block_argument is None
        return self._sublist_or(self.receiver_value(call), result) if is_count else result

    def _sorbet_assertion(self, call: Call) -> int:
        if call.name in ("let", "cast", "bind") and len(call.arguments) > 1:
            return self.declared_value(parse_type(text_of(call.arguments[1])))
        return self.lower(call.first) if call.name in ("must", "must_because") else UNKNOWN

"""Lower Kotlin's calls and lambdas, and work out which type is expected of a lambda."""

import re
from collections.abc import Sequence

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.blocks.values import COMPARISONS
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import SPREAD_ARGUMENT, TRAILING_ARGUMENT, Op, Use
from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.kotlin.names import KotlinNames
from synapses_graph.languages.kotlin.types import TYPE_NODES, first_child, name_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import ScopeKind

CALL_NODES = (
    "call_expression",
    "infix_expression",
    "constructor_invocation",
    "constructor_delegation_call",
    "enum_entry",
)
_ARGUMENT_HOLDERS = ("value_argument", "value_arguments", "annotated_lambda")
_TRANSPARENT = ("parenthesized_expression", "labeled_expression", "annotated_expression", "if_expression")
_ARITHMETIC = frozenset({"number_literal", "unary_expression", "binary_expression", "parenthesized_expression"})
_INTEGER_LITERALS = re.compile(rb"(?:[-+*/%() ]|\b(?:0[xb][0-9a-fA-F_]+|[\d_]+)\b)+")
_MAX_ENCLOSING_CALLS = 2
_UNKNOWN_TYPE = "?"


class Call(Struct):
    node: Node  # With a trailing lambda, this is the outer of the two calls that the grammar sees.
    callee: Node
    name: Node | None = None
    receiver: Node | None = None
    type_arguments: Sequence[Node] = ()
    arguments: list[tuple[str, Node]] = []
    labels: list[Node] = []  # These are the names of the named arguments.


def is_callable_reference(node: Node) -> bool:
    if node.type != "navigation_expression":
        return node.type == "callable_reference"
    return first_child(node, "::") is not None and (child(node, -1) or node).text != b"class"


def _without_prefix(node: Node) -> Node:
    """The grammar binds a prefix operator more tightly than the call after it."""
    while node.type == "unary_expression" and (operand := child(node, "argument")):
        node = operand
    return node


def _operand(node: Node, side: str) -> Node:
    """The grammar binds a comparison more tightly than an infix call, as in `flags and (MASK == 0)`."""
    while node.type == "binary_expression" and (child(node, "operator") or node).type in COMPARISONS:
        node = child(node, side) or node.children[0]
    return node


class KotlinCalls(KotlinNames):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.calls: dict[int, Call] = {}  # The key is a node's id.
        self._callee_rows: dict[int, int] = {}

    def read_call(self, node: Node) -> Call:
        if known := self.calls.get(node.id):
            return known
        parts = subnodes(node) or [node]
        call = self.calls[node.id] = Call(node, parts[0])
        if node.type == "infix_expression":
            call.receiver, call.name, call.arguments = (
                _operand(parts[0], "right"),
                child(node, 1),
                [("", _operand(parts[-1], "left"))],
            )
            return call
        inner = (
            subnodes(parts[0]) if parts[0].type == "call_expression" and parts[-1].type == "annotated_lambda" else []
        )
        if inner and inner[-1].type != "annotated_lambda" and len(parts) == 2:
            self.calls[parts[0].id] = call
            parts = [*inner, parts[-1]]
        for part in parts:
            self._read_part(call, part)
        if node.type == "call_expression":
            self._read_callee(call, _without_prefix(parts[0]))
        return call

    def _read_part(self, call: Call, part: Node) -> None:
        kind = part.type
        if kind == "type_arguments":
            call.type_arguments = subnodes(part)
        elif kind == "annotated_lambda":
            call.arguments.append((TRAILING_ARGUMENT, child(part, -1) or part))
        for argument in subnodes(part) if kind == "value_arguments" else ():
            *before, value = subnodes(argument) or [argument]
            label = SPREAD_ARGUMENT if value.type == "spread_expression" else ""
            if before and before[-1].type == "identifier":
                label = name_of(before[-1])
                call.labels.append(before[-1])
            call.arguments.append((label, value))

    def _read_callee(self, call: Call, callee: Node) -> None:
        if callee.type == "index_expression" and self.is_rewritten(first_child(callee, "[")):
            self.claimed.add(callee.id)
            generic, *call.type_arguments = subnodes(callee)
            callee = _without_prefix(generic)
        call.callee = callee
        if callee.type == "identifier":
            call.name = callee
        elif callee.type == "navigation_expression":
            call.receiver, call.name = child(callee, 0), child(callee, -1)

    def callee_expr(
        self, name: str, position: int, receiver: int | None, arguments: Sequence[int], form: int = 0, types: int = 0
    ) -> int:
        function, variable = self.local(f"{name}()", position), self.local(name, position)
        if variable is not None and self.table.rows[variable][0] != Op.SYMBOL:  # It hides others even if it is unknown.
            variable = self.table.first(variable, self.table.builtin_instance(_UNKNOWN_TYPE))
        local = self.table.either([function or UNKNOWN, variable or UNKNOWN])
        operands = (*self.name_operands(name, position, receiver or UNKNOWN), local, types, *arguments)
        return self.table.add(
            Op.SCOPED_CALLEE, f"{name}()", form | (0 if receiver is None else Use.ON_RECEIVER), operands
        )

    def method_result(self, receiver: int, name: str, position: int, *arguments: int) -> int:
        if self.table.is_unknown(receiver):
            return UNKNOWN
        return self.table.add(Op.CALL, "", 0, (self.callee_expr(name, position, receiver, arguments), *arguments))

    def chosen_callee(self, call: Call, arguments: Sequence[int] | None = None) -> int:
        if arguments is None:
            if call.node.id not in self._callee_rows:
                self._callee_rows[call.node.id] = self.chosen_callee(call, self.argument_rows(call))
            return self._callee_rows[call.node.id]
        if call.name is None:
            return self.table.add(
                Op.SCOPED_CALLEE, "", Use.UNNAMED, (0, 0, self._unnamed_callee(call), 0, 0, *arguments)
            )
        receiver = self.lower(call.receiver) if call.receiver else None
        types = self.list_of([self.type_expr(node) for node in call.type_arguments])
        return self.callee_expr(name_of(call.name), call.node.start_byte, receiver, arguments, types=types)

    def _unnamed_callee(self, call: Call) -> int:
        kind = call.node.type
        if kind == "enum_entry" or (kind == "constructor_delegation_call" and first_child(call.node, "this")):
            return self.this_type()
        if kind == "constructor_delegation_call":
            bases = self.draft_at(self.enclosing_type()).bases
            return self.table.either(map(self.bound_expr, bases))
        return self.lower(call.callee)

    def argument_rows(self, call: Call, *, with_results: bool = False, with_calls: bool = True) -> list[int]:
        """A lambda's result may depend on types that this call infers, so it takes no part in choosing the callee."""
        rows = []
        for label, node in call.arguments:
            if node.type in self.lambda_nodes and not with_results:
                row = self.table.function(UNKNOWN, *[UNKNOWN] * self.arity(node))
            elif not with_results and is_callable_reference(node):
                row = self.any_function(UNKNOWN)
            elif node.type in _ARITHMETIC and _INTEGER_LITERALS.fullmatch(node.text or b""):
                row = self.table.builtin_instance("IntegerLiteral")
            else:
                row = self.lower(node) if with_calls or node.type in ("identifier", "string_literal") else UNKNOWN
            rows.append(self.table.add(Op.LABELLED, label, 0, (row,)) if label else row)
        return rows

    def any_function(self, result: int) -> int:
        """Add a function of which only the result is known. A receiver without parameters stands for any of them."""
        return self.table.instance(self.table.add(Op.FUNCTION_TYPE, "", 1, (self.table.type_of(result),)))

    def lower_call_expression(self, node: Node) -> int:
        call = self.read_call(node)
        return self.table.add(Op.CALL, "", 0, (self.chosen_callee(call), *self.argument_rows(call, with_results=True)))

    lower_infix_expression = lower_call_expression

    def referenced_callable(self, node: Node) -> int:
        *owners, name = subnodes(node) or [node]
        receiver = self.lower(owners[0]) if owners else None
        return self.callee_expr(name_of(name), node.start_byte, receiver, [self.expected_value(node)], Use.AS_VALUE)

    def lower_callable_reference(self, node: Node) -> int:
        if first_child(node, "class"):
            return self.table.builtin_instance("KClass", self.instance(child(node, 0)))
        return self.any_function(self.table.add(Op.CALL, "", 0, (self.referenced_callable(node),)))

    def call_taking(self, argument: Node) -> Call | None:
        holder = argument.parent
        while holder is not None and holder.type in _ARGUMENT_HOLDERS:
            holder = holder.parent
        call = self.read_call(holder) if holder is not None and holder.type in CALL_NODES else None
        return call if call and any(node == argument for _, node in call.arguments) else None

    def expected_value(self, node: Node, depth: int = 0) -> int:
        if call := self.call_taking(node):
            return self._expected_argument(call, node, depth)
        parent = node.parent
        kind = parent.type if parent else ""
        if parent is None or depth > _MAX_ENCLOSING_CALLS:
            return UNKNOWN
        if kind in _TRANSPARENT or (kind == "binary_expression" and first_child(parent, "?:")):
            return self.expected_value(parent, depth + 1)
        if kind == "when_entry":
            return self.expected_value(parent.parent or parent, depth + 1)
        if kind == "property_declaration":
            return self.instance(first_child(first_child(parent, "variable_declaration"), *TYPE_NODES))
        if kind in ("function_value_parameters", "class_parameter"):
            return self.instance(
                first_child(parent if kind == "class_parameter" else node.prev_named_sibling, *TYPE_NODES)
            )
        if kind == "assignment":
            return self.lower(child(parent, "left"))
        if kind in ("function_body", "return_expression") and child(parent, "label") is None:
            scopes = (s for s in self.scopes() if s.kind is ScopeKind.FUNCTION and s in self.expected_returns)
            return next((self.bound_expr(self.expected_returns[scope]) for scope in scopes), UNKNOWN)
        return UNKNOWN

    def _expected_argument(self, call: Call, node: Node, depth: int) -> int:
        """An argument that is not itself a lambda is left out, with its siblings, because it would depend on itself."""
        is_placeholder = node.type in self.lambda_nodes or is_callable_reference(node)
        rows = self.argument_rows(call, with_calls=is_placeholder)
        callee = self.chosen_callee(call) if is_placeholder else self.chosen_callee(call, rows)
        result = self.expected_value(call.node, depth + 1) if depth < _MAX_ENCLOSING_CALLS else UNKNOWN
        index = next(index for index, (_, argument) in enumerate(call.arguments) if argument == node)
        return self.table.add(Op.EXPECTED_ARGUMENT, "", index, (callee, result, *rows))

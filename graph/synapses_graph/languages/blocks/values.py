"""Lower the expressions that block-scoped languages have in common: members, calls and lambdas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.names import BlockNames
from synapses_graph.languages.expressions import MAX_TUPLE_ITEMS, UNKNOWN
from synapses_graph.languages.facts import NULL_TYPE, Op, operator_key
from synapses_graph.languages.grammar import Captures, ChildSelector, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import NameBinding, Scope, ScopeKind
from synapses_graph.model import EdgeKind

Lowerer = Callable[["BlockValues", Node], int]

COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
# Without overloads, arguments only serve to infer type variables, and the first few are enough for that.
_MAX_ARGUMENTS_LOWERED = 4
_MAX_ENCLOSING_CALLS = 2


# These functions build the `lower_*` methods of node types that need no code of their own.


def same_as_child(*path: ChildSelector) -> Lowerer:
    return lambda self, node: self.lower(child(node, *path))


def any_child(*children: ChildSelector) -> Lowerer:
    """Lower a node as any one of the selected children, or of all its children if none is selected."""
    return lambda self, node: self.table.either(map(self.lower, [child(node, c) for c in children] or subnodes(node)))


def literal_of_type(type_name: str) -> Lowerer:
    return lambda self, _: self.table.builtin_instance(type_name)


def instance_of(*path: ChildSelector) -> Lowerer:
    return lambda self, node: self.instance(child(node, *path))


def library_type(name: str, *arguments: ChildSelector) -> Lowerer:
    return lambda self, node: self.with_type_args(self.table.add(Op.BUILTIN, name), [child(node, a) for a in arguments])


def element_of_child(subject: ChildSelector) -> Lowerer:
    return lambda self, node: self.table.add_if_known(Op.INDEX, self.lower(child(node, subject)))


def awaited(self: "BlockValues", node: Node) -> int:
    row = self.lower(child(node, -1))
    return self.table.first(self.table.member(row, "_awaited"), row)


class BlockValues(BlockNames):
    member_nodes: ClassVar[Mapping[str, tuple[ChildSelector, ChildSelector]]] = {}  # Each is a receiver and a name.
    generic_nodes: ClassVar[frozenset[str]] = frozenset()  # These hold a name and then its type arguments.
    lambda_nodes: ClassVar[frozenset[str]] = frozenset()
    argument_list_types: ClassVar[frozenset[str]] = frozenset({"argument_list", "arguments"})
    # The type that is expected of these nodes is also expected of the expression inside them.
    wrapper_nodes: ClassVar[frozenset[str]] = frozenset({"parenthesized_expression", "argument"})
    null_nodes: ClassVar[frozenset[str]] = frozenset({"null_literal", "null"})

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.expected_returns: dict[Scope, NameBinding] = {}

    # An adapter overrides these methods where its grammar differs.

    def type_expr(self, node: Node | None) -> int:
        return self.lower(node)

    def callee_node(self, call: Node) -> Node | None:
        return call.child_by_field_name("function")

    def callee(self, call: Node) -> int:
        return self.lower(self.callee_node(call))

    def arguments(self, call: Node) -> list[Node]:
        return subnodes(call.child_by_field_name("arguments"))

    def arity(self, function: Node) -> int:
        return 0

    def on_call(self, call: Node, _: Captures) -> None:
        if callee := self.callee_node(call):
            name = self.claim(callee)
            self.use(EdgeKind.CALLS, name, lambda: self.call_site(self.callee(call), self.arguments(call)))

    def call_site(self, callee: int, arguments: list[Node]) -> int:
        if not self.language.has_overloads or self.table.is_unknown(callee):
            return callee
        return self.table.add(Op.CALL_SITE, "", 0, (callee, *self._argument_exprs(arguments, with_results=False)))

    def publish_operator(self, ordinal: int, operator: str, type_names: Iterable[str] = ()) -> None:
        """Make an operator known to its uses. One that is a method of its first operand needs no types' names."""
        self.lookup_entries.append((f"{self.language.family}:{operator_key(operator)}", ""))
        for type_name in type_names:
            self.published[operator_key(operator, type_name)].append(self.table.symbol(ordinal))

    def implicit_method(self, name: str, receiver: int, *arguments: int) -> int:
        if not self._may_be_project_object(receiver):
            return UNKNOWN
        return self.table.add(Op.IMPLICIT_METHOD, name, 0, (receiver, *arguments))

    def operator_call(self, name: str, *operands: int) -> int:
        if not any(map(self._may_be_project_object, operands)):
            return UNKNOWN
        return self.table.add(Op.OPERATOR_OVERLOAD, name, 0, operands)

    def conversion(self, value: int, expected: int, *, is_cast: bool = False) -> int:
        if value == expected or self.table.is_unknown(value) or self.table.is_unknown(expected):
            return UNKNOWN
        is_possible = self._may_be_project_object(value) or self._may_be_project_object(expected)
        return self.table.add(Op.CONVERSION, "", int(is_cast), (value, expected)) if is_possible else UNKNOWN

    def _may_be_project_object(self, row: int) -> bool:
        op, _, number, operands = self.table.rows[row]
        is_builtin = op == Op.INSTANCE and self.table.rows[operands[0]][0] == Op.BUILTIN
        return not (is_builtin or (op == Op.POINTER and number > 0) or self.table.is_unknown(row))

    def on_reference_value(self, node: Node, _: Captures) -> None:
        if node.id in self.claimed:
            return
        if node.type in self.member_nodes:
            self.use(EdgeKind.REFERENCES, self.claim(node), partial(self.lower, node))
        elif not self.is_local(text_of(node), node.start_byte):
            self.use(EdgeKind.REFERENCES, node)

    def claim(self, node: Node) -> Node:
        """Mark a name or member chain as one use, and return its last name. The linker finds the receivers itself."""
        self.claimed.add(node.id)
        kind = node.type
        if kind in self.generic_nodes and (inner := child(node, 0)):
            return self.claim(inner)
        if kind not in self.member_nodes:
            return node
        receiver, name = self.receiver_and_name(node)
        line = node.end_point[0]  # A link on an earlier line is a use of its own, so that its edge is on that line.
        while receiver is not None and receiver.id not in self.claimed and receiver.end_point[0] == line:
            self.claimed.add(receiver.id)
            if receiver.type not in self.member_nodes:
                break
            receiver, link = self.receiver_and_name(receiver)
            self.claim(link or node)
        return self.claim(name) if name else node

    def claim_all(self, node: Node) -> None:
        pending = [node]
        for current in pending:
            self.claimed.add(current.id)
            pending += current.named_children

    def on_ignored_subtree(self, node: Node, _: Captures) -> None:
        self.claim_all(node)

    def on_return(self, value: Node, _: Captures) -> None:
        results = next((s.return_values for s in self.scopes() if s.kind is ScopeKind.FUNCTION), None)
        if results is not None and not (results and results[0].is_declared):
            results.append(self.lazy_value(partial(self.lower, value)))

    def instance(self, type_node: Node | None) -> int:
        return self.table.instance(self.type_expr(type_node))

    def with_type_args(self, generic: int, arguments: Sequence[Node | None]) -> int:
        if not arguments or self.table.is_unknown(generic):
            return generic
        return self.table.add_if_known(Op.INDEX, generic, *map(self.type_expr, arguments))

    def type_arguments(self, generic: Node) -> list[Node]:
        return subnodes(child(generic, -1))

    def generic(self, node: Node) -> int:
        return self.with_type_args(self.lower(child(node, 0)), self.type_arguments(node))

    def tuple_of(self, items: list[int]) -> int:
        if len(items) == 1:
            return items[0]
        return self.table.builtin_instance(self.language.tuple_type, *items[:MAX_TUPLE_ITEMS])

    def receiver_and_name(self, node: Node) -> tuple[Node | None, Node | None]:
        receiver, name = self.member_nodes[node.type]
        return child(node, receiver), child(node, name)

    def member_access(self, node: Node) -> int:
        receiver, name = self.receiver_and_name(node)
        return self.member_named(self.receiver_expr(receiver, node), name)

    def receiver_expr(self, receiver: Node | None, access: Node) -> int:
        """The linker gives a chain's receivers edges on its last line, so hide one that is on an earlier line."""
        row = self.lower(receiver)
        return self.table.value_of(row) if receiver and receiver.end_point[0] != access.end_point[0] else row

    def member_named(self, receiver: int, name: Node | None) -> int:
        if name is None:
            return UNKNOWN
        kind = name.type
        if kind in self.generic_nodes:
            return self.with_type_args(self.member_named(receiver, child(name, 0)), self.type_arguments(name))
        if kind in self.member_nodes:  # Some grammars nest `a::b::c` to the right.
            first, rest = self.receiver_and_name(name)
            return self.member_named(self.member_named(receiver, first), rest)
        return self.table.member(receiver, text_of(name))

    def expr_in_scope(self, node: Node, inner: Node | None) -> int:
        return self.within(self.scopes_by_node.get(node.id, self.scope), partial(self.lower, inner))

    def call(self, node: Node) -> int:
        return self.invoked(self.callee(node), self.arguments(node))

    def construction(self, node: Node) -> int:
        return self.invoked(self.callee(node), self.arguments(node), is_new=True)

    def invoked(self, callee: int, arguments: list[Node], *, is_new: bool = False) -> int:
        if self.table.is_unknown(callee):
            return UNKNOWN
        rows = self._argument_exprs(arguments, with_results=True)
        return self.table.add_if_known(Op.CALL, callee, *rows, number=int(is_new))

    def _argument_exprs(self, arguments: Sequence[Node | None], *, with_results: bool) -> list[int]:
        """Without `with_results`, omit each lambda's result, because it may depend on types that this call infers."""
        rows = []
        for node in arguments if self.language.has_overloads else arguments[:_MAX_ARGUMENTS_LOWERED]:
            if node is None:
                rows.append(UNKNOWN)
            elif (kind := node.type) in self.null_nodes:
                rows.append(self.table.builtin_instance(NULL_TYPE))
            elif not with_results and kind in self.lambda_nodes:
                rows.append(self.table.function(UNKNOWN, *[UNKNOWN] * self.arity(node)))
            else:
                rows.append(self.lower(node))
        return rows

    def function_value(self, node: Node) -> int:
        scope = self.scopes_by_node.get(node.id)
        results = scope.return_values if scope else None
        result = self.table.either(map(self.bound_expr, results or ()))
        return self.table.function(result, *[UNKNOWN] * self.arity(node))

    def expected_value(self, node: Node, depth: int = 0) -> int:
        """Return the row of the value that the surrounding code expects in the place of a node."""
        parent = node.parent
        while parent is not None and parent.type in self.wrapper_nodes:
            node, parent = parent, parent.parent
        if parent is None:
            return UNKNOWN
        if parent.type in self.argument_list_types and parent.parent is not None:
            siblings, callee = subnodes(parent), self.callee(parent.parent)
            # Leave out the argument that holds the node, unless it is a lambda, because it would depend on itself.
            written = self.arguments(parent.parent)
            others = [a if a.type in self.lambda_nodes or not _nodes_overlap(a, node) else None for a in written]
            rows = self._argument_exprs(others, with_results=False)
            result = self.expected_value(parent.parent, depth + 1) if depth < _MAX_ENCLOSING_CALLS else UNKNOWN
            return self.table.add_if_known(Op.EXPECTED_ARGUMENT, callee, result, *rows, number=siblings.index(node))
        if parent.type.startswith("return") or parent.type in self.lambda_nodes:
            scope = next((scope for scope in self.scopes() if scope.kind is ScopeKind.FUNCTION), self.scope)
            declared = [binding for binding in scope.return_values or () if binding.is_declared]
            source = declared[0] if declared else self.expected_returns.get(scope)
            return self.bound_expr(source) if source else UNKNOWN
        if parent.type == "assignment_expression":
            return self.lower(parent.child_by_field_name("left"))
        is_declarator = parent.type == "variable_declarator"
        return self.instance(child(parent, "type") or (child(parent.parent, "type") if is_declarator else None))


def _nodes_overlap(node: Node, other: Node) -> bool:
    return node.start_byte < other.end_byte and other.start_byte < node.end_byte

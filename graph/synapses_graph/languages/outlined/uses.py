"""Handle the captures that use a name, and the local variables that shadow one.

    @reference.call    @callee, or @name with an optional @receiver
    @reference.new     @type
    @reference.value   a name, or a member access
    @reference.type    a type as written
    @self, @super      the receiver of the enclosing method
    @wrapper           an expression, such as one in parentheses, that evaluates to its @value
    @local             @name, with an optional @type and @value. A bare @local is its own name.
    @assignment        like @local, in a language where the first assignment declares the variable

A function is looked up as `name()`, as in Java, because a variable may have the same name.
"""

import re
from collections import defaultdict
from functools import partial, reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, ChildSelector, child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope
from synapses_graph.model import EdgeKind

_MAX_LOWERING_DEPTH = 40  # Each level takes about ten of Python's thousand stack frames.
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:<[^<>]*>|\[[^\[\]]*\])")
_NAMED_TYPE = re.compile(r"(?:(?:any|some) )?(\w+(?:\.\w+)*)[?!]?")


def optional_capture(captures: Captures, name: str) -> Node | None:
    return captures[name][0] if name in captures else None


def without_type_arguments(type_text: str) -> str:
    count = 1
    while count:
        type_text, count = _TYPE_ARGUMENTS.subn("", type_text)
    return type_text


class OutlinedUses(BlockExtractor):
    name_node_types: ClassVar[frozenset[str]] = frozenset({"identifier"})
    callee_wrappers: ClassVar[dict[str, ChildSelector]] = {}  # Maps a node type to its child that is the callee.
    null_nodes = frozenset()

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.values_by_node: dict[int, NameBinding] = {}  # The query's handlers fill this, instead of `lower_` methods.
        self.locals: dict[tuple[Scope, str], list[NameBinding]] = defaultdict(list)
        self.reassigned_locals: set[NameBinding] = set()

    # An adapter overrides these methods where its language differs.

    def lookup_callee(self, receiver: Node | None, name: Node) -> int:
        return self.lookup_by_keys(receiver, name, f"{text_of(name)}()", text_of(name))

    def lookup_value(self, receiver: Node | None, name: Node) -> int:
        return self.lookup_by_keys(receiver, name, text_of(name))

    def type_expr(self, node: Node | None) -> int:
        match = _NAMED_TYPE.fullmatch(without_type_arguments(text_of(node))) if node else None
        if match is None:
            return UNKNOWN
        first, *rest = match[1].split(".")
        return reduce(self.table.member, rest, self.lookup(first, types_only=True))

    def on_reference_call(self, call: Node, captures: Captures) -> None:
        receiver, name = optional_capture(captures, "receiver"), optional_capture(captures, "name")
        if "callee" in captures:
            receiver, name = self.split_receiver(captures["callee"][0])
        if name is not None and name.id not in self.claimed:
            self.claimed.add(name.id)
            self.add_call(call, name, partial(self.lookup_callee, receiver, name), self.arguments(call))

    def on_reference_new(self, call: Node, captures: Captures) -> None:
        constructed = captures["type"][0]
        self.claimed.add(constructed.id)
        self.add_call(call, constructed, partial(self.type_expr, constructed), self.arguments(call))

    def add_call(self, call: Node, name: Node, callee: LazyExpr, arguments: list[Node]) -> None:
        self.use(EdgeKind.CALLS, name, lambda: self.call_site(callee(), arguments))
        self.set_node_value(call, lambda: self.invoked(callee(), arguments))

    def on_reference_value(self, node: Node, _: Captures) -> None:
        receiver, name = self.split_receiver(node)
        if name is not None and name.id not in self.claimed:
            self.claimed.add(name.id)
            self.add_reference(node, receiver, name)

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        self.set_node_value(node, partial(self.lookup_value, receiver, name))
        self.use(EdgeKind.REFERENCES, name, partial(self.lower, node))

    def on_reference_type(self, node: Node, _: Captures) -> None:
        if node.id not in self.claimed:
            self.use(EdgeKind.REFERENCES, node, partial(self.type_expr, node))
        self.claimed.update(part.id for part in node.named_children)

    def on_self(self, node: Node, _: Captures) -> None:
        self.claimed.add(node.id)
        self.set_node_value(node, self.this)

    def on_super(self, node: Node, _: Captures) -> None:
        self.claimed.add(node.id)
        self.set_node_value(node, self.super_value)

    def on_wrapper(self, node: Node, captures: Captures) -> None:
        self.set_node_value(node, partial(self.lower, captures["value"][0]))

    def on_local(self, node: Node, captures: Captures) -> None:
        value = optional_capture(captures, "value")
        start = value.end_byte if value else node.start_byte
        self.add_local(optional_capture(captures, "name") or node, self.declared_or_initial_value(captures), start)

    def on_assignment(self, node: Node, captures: Captures) -> None:
        name = optional_capture(captures, "name") or node
        if name.id in self.claimed:
            return
        if earlier := self.find_local(name):
            self.claimed.add(name.id)
            self.reassigned_locals.add(earlier)
        else:
            self.add_local(name, self.declared_or_initial_value(captures), node.start_byte)

    def declared_or_initial_value(self, captures: Captures) -> LazyExpr:
        type_node, value = optional_capture(captures, "type"), optional_capture(captures, "value")
        return lambda: self.instance(type_node) if type_node else self.table.inferred(self.lower(value))

    def add_local(self, name: Node, make: LazyExpr, start: int = -1) -> None:
        if name.id not in self.claimed:
            self.claimed.add(name.id)
            self.locals[self.scope, text_of(name)].append(NameBinding(self.scope, start, make))

    def find_local(self, name: Node) -> NameBinding | None:
        text = text_of(name)
        for scope in self.scopes():
            for binding in reversed(self.locals.get((scope, text), ())):
                if binding.start <= name.start_byte:
                    return binding
            if text in scope.bindings or f"{text}()" in scope.bindings:
                break
        return None

    def local_value_expr(self, local: NameBinding) -> int:
        """Control flow is not followed, so the value of a reassigned variable is unknown."""
        return UNKNOWN if local in self.reassigned_locals else self.table.value_of(self.bound_expr(local))

    def set_node_value(self, node: Node, make: LazyExpr) -> None:
        self.values_by_node.setdefault(node.id, self.lazy_value(make))

    def lower(self, node: Node | None) -> int:
        value = self.values_by_node.get(node.id) if node else None
        return self.bound_expr(value) if value and self._depth < _MAX_LOWERING_DEPTH else UNKNOWN

    def split_receiver(self, node: Node | None) -> tuple[Node | None, Node | None]:
        """Return an expression's receiver and its last name. Either is None if the expression lacks it."""
        while node is not None and node.type in self.callee_wrappers:
            node = child(node, self.callee_wrappers[node.type])
        if node is not None and node.type in self.member_nodes:
            return self.receiver_and_name(node)
        return None, node if node is not None and node.type in self.name_node_types else None

    def lookup_by_keys(self, receiver: Node | None, name: Node, key: str, other_key: str = "") -> int:
        if receiver is not None:
            return self.member_by_keys(self.lower(receiver), key, other_key)
        if local := self.find_local(name):
            return self.local_value_expr(local)
        row = self.lookup(key)
        op, _, _, operands = self.table.rows[row]
        if other_key and op == Op.LOOKUP and len(operands) == 1:
            return self.table.add(Op.LOOKUP, key, 0, (*operands, self.lookup(other_key)))
        return row

    def member_by_keys(self, receiver: int, key: str, other_key: str = "") -> int:
        if not other_key or self.table.is_unknown(receiver):
            return self.table.member(receiver, key)
        return self.lookup_among([receiver], key, self.table.member(receiver, other_key))

    def lookup_among(self, search_path: list[int], key: str, otherwise: int = UNKNOWN) -> int:
        return self.table.add(Op.LOOKUP, key, 0, (self.table.add(Op.SEARCH_PATH, "", 0, tuple(search_path)), otherwise))

    def with_fallback_call_name(self, name: str, row: int) -> int:
        """Attach the name under which a call of this expression is stored if it stays unresolved."""
        return self.lookup_among([], name, row)

    def package_expr(self, name: str) -> int:
        return self.table.add(Op.PACKAGE, name)

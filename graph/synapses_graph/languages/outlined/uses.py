"""The captures that use a name, and the local variables that hide one.

    @reference.call    @callee, or @name with an optional @receiver
    @reference.new     @type
    @reference.value   a name, or one of the adapter's `member_nodes`
    @reference.type    a type as written
    @self, @super      the receiver of the method around it
    @same              stands for its @value
    @local             @name, with an optional @type and @value. A bare @local is its own name.
    @assignment        as @local, where the first assignment declares the variable

A function is looked up as `name()`, as in Java, since a variable may have its name.
"""

import re
from collections import defaultdict
from functools import partial, reduce
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, Where, child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Binding, Lazy, Scope
from synapses_graph.model import EdgeKind

_MAX_DEPTH = 40  # A level takes about ten of Python's thousand frames.
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:<[^<>]*>|\[[^\[\]]*\])")
_NAMED_TYPE = re.compile(r"(?:(?:any|some) )?(\w+(?:\.\w+)*)[?!]?")


def captured(captures: Captures, name: str) -> Node | None:
    return captures[name][0] if name in captures else None


def without_type_arguments(written: str) -> str:
    count = 1
    while count:
        written, count = _TYPE_ARGUMENTS.subn("", written)
    return written


class OutlinedUses(BlockExtractor):
    name_nodes: ClassVar[frozenset[str]] = frozenset({"identifier"})
    callee_wrappers: ClassVar[dict[str, Where]] = {}  # Nodes around a callee, with the way to it.
    null_nodes = frozenset()

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.meanings: dict[int, Binding] = {}  # By node id. The query fills this, in place of `lower_` methods.
        self.locals: dict[tuple[Scope, str], list[Binding]] = defaultdict(list)
        self.reassigned: set[Binding] = set()
        self.walls: set[Scope] = set()  # Those that do not see the local variables around them.

    # What an adapter overrides where its language differs.

    def called(self, receiver: Node | None, name: Node) -> int:
        return self.find(receiver, name, f"{text_of(name)}()", text_of(name))

    def valued(self, receiver: Node | None, name: Node) -> int:
        return self.find(receiver, name, text_of(name))

    def type_row(self, node: Node | None) -> int:
        written = _NAMED_TYPE.fullmatch(without_type_arguments(text_of(node))) if node else None
        if written is None:
            return UNKNOWN
        first, *rest = written[1].split(".")
        return reduce(self.table.member, rest, self.lookup(first, types_only=True))

    # Handlers.

    def on_reference_call(self, call: Node, captures: Captures) -> None:
        receiver, name = captured(captures, "receiver"), captured(captures, "name")
        if "callee" in captures:
            receiver, name = self.split(captures["callee"][0])
        if name is not None and name.id not in self.claimed:
            self.claimed.add(name.id)
            self.add_call(call, name, partial(self.called, receiver, name), self.arguments(call))

    def on_reference_new(self, call: Node, captures: Captures) -> None:
        constructed = captures["type"][0]
        self.claimed.add(constructed.id)
        self.add_call(call, constructed, partial(self.type_row, constructed), self.arguments(call))

    def add_call(self, call: Node, name: Node, callee: Lazy, arguments: list[Node]) -> None:
        self.use(EdgeKind.CALLS, name, lambda: self.site(callee(), arguments))
        self.means(call, lambda: self.invoked(callee(), arguments))

    def on_reference_value(self, node: Node, _: Captures) -> None:
        receiver, name = self.split(node)
        if name is not None and name.id not in self.claimed:
            self.claimed.add(name.id)
            self.add_reference(node, receiver, name)

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        self.means(node, partial(self.valued, receiver, name))
        self.use(EdgeKind.REFERENCES, name, partial(self.lower, node))

    def on_reference_type(self, node: Node, _: Captures) -> None:
        if node.id not in self.claimed:
            self.use(EdgeKind.REFERENCES, node, partial(self.type_row, node))
        self.claimed.update(part.id for part in node.named_children)

    def on_self(self, node: Node, _: Captures) -> None:
        self.claimed.add(node.id)
        self.means(node, self.this)

    def on_super(self, node: Node, _: Captures) -> None:
        self.claimed.add(node.id)
        self.means(node, self.above)

    def on_same(self, node: Node, captures: Captures) -> None:
        self.means(node, partial(self.lower, captures["value"][0]))

    def on_local(self, node: Node, captures: Captures) -> None:
        value = captured(captures, "value")
        start = value.end_byte if value else node.start_byte
        self.add_local(captured(captures, "name") or node, self.holding(captures), start)

    def on_assignment(self, node: Node, captures: Captures) -> None:
        name = captured(captures, "name") or node
        if name.id in self.claimed:
            return
        if earlier := self.local(name):
            self.claimed.add(name.id)
            self.reassigned.add(earlier)
        else:
            self.add_local(name, self.holding(captures), node.start_byte)

    # Local variables.

    def holding(self, captures: Captures) -> Lazy:
        declared, value = captured(captures, "type"), captured(captures, "value")
        return lambda: self.instance(declared) if declared else self.table.inferred(self.lower(value))

    def add_local(self, name: Node, make: Lazy, start: int = -1) -> None:
        if name.id not in self.claimed:
            self.claimed.add(name.id)
            self.locals[self.scope, text_of(name)].append(Binding(self.scope, start, make))

    def local(self, name: Node) -> Binding | None:
        text = text_of(name)
        for scope in self.scopes():
            for binding in reversed(self.locals.get((scope, text), ())):
                if binding.start <= name.start_byte:
                    return binding
            if scope in self.walls or text in scope.bindings or f"{text}()" in scope.bindings:
                break
        return None

    def held_by(self, local: Binding) -> int:
        """We do not follow the flow of control, so a variable with several values has no known one."""
        return UNKNOWN if local in self.reassigned else self.table.read(self.row_of(local))

    # Expressions.

    def means(self, node: Node, make: Lazy) -> None:
        self.meanings.setdefault(node.id, self.deferred(make))

    def lower(self, node: Node | None) -> int:
        meaning = self.meanings.get(node.id) if node else None
        return self.row_of(meaning) if meaning and self._depth < _MAX_DEPTH else UNKNOWN

    def split(self, node: Node | None) -> tuple[Node | None, Node | None]:
        """Return the receiver, if any, and the name, if the expression ends in one."""
        while node is not None and node.type in self.callee_wrappers:
            node = child(node, self.callee_wrappers[node.type])
        if node is not None and node.type in self.member_nodes:
            return self.receiver_and_name(node)
        return None, node if node is not None and node.type in self.name_nodes else None

    def find(self, receiver: Node | None, name: Node, key: str, other_key: str = "") -> int:
        """Look a name up under `key`, and failing that under `other_key`."""
        if receiver is not None:
            return self.select(self.lower(receiver), key, other_key)
        if local := self.local(name):
            return self.held_by(local)
        row = self.lookup(key)
        op, _, _, operands = self.table.rows[row]
        if other_key and op == Op.LOOKUP and len(operands) == 1:
            return self.table.add(Op.LOOKUP, key, 0, (*operands, self.lookup(other_key)))
        return row

    def select(self, holder: int, key: str, other_key: str = "") -> int:
        if not other_key or self.table.is_unknown(holder):
            return self.table.member(holder, key)
        return self.among([holder], key, self.table.member(holder, other_key))

    def among(self, places: list[int], key: str, otherwise: int = UNKNOWN) -> int:
        return self.table.add(Op.LOOKUP, key, 0, (self.table.add(Op.PLACES, "", 0, tuple(places)), otherwise))

    def named_as(self, name: str, row: int) -> int:
        """Give an expression the name under which a call of it is kept, if it stays unresolved."""
        return self.among([], name, row)

    def area(self, name: str) -> int:
        return self.table.add(Op.AREA, name)

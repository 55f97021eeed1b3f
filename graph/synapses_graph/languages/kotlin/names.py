"""Lower Kotlin's names. A local is found here, and any other name is left to the linker, with its scope."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import NULL_TYPE, Op, Use
from synapses_graph.languages.grammar import Captures, child
from synapses_graph.languages.kotlin.smart_casts import narrowing
from synapses_graph.languages.kotlin.types import KotlinTypes, first_child, name_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope, ScopeKind

_TYPE_BY_KEYWORD = {"true": "Boolean", "false": "Boolean", "null": NULL_TYPE, "break": NULL_TYPE, "continue": NULL_TYPE}
_CLASS, _FILE = ScopeKind.CLASS, ScopeKind.FILE


class Receiver(Enum):
    """What a scope adds to the implicit receivers."""

    INSTANCE = auto()  # This is `this` in a class or an extension.
    TYPE = auto()  # It gives a class's nested classes and companion.
    NESTED_TYPE = auto()  # It is a TYPE inside which no instance of the enclosing classes exists.
    LAMBDA = auto()


class KotlinNames(KotlinTypes):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.imports: dict[str, list[int]] = defaultdict(list)
        self.visible_packages: list[int] = []  # These are the file's own package and its wildcard imports.
        self.member_scopes: set[Scope] = set()  # These do not see the parameters of their class's constructor.
        self.labels: dict[Scope, str] = {}
        self._implicit_receivers: dict[Scope, tuple[Receiver, NameBinding]] = {}
        self._scope_rows: dict[tuple[Scope, bool], int] = {}
        self._narrowings: dict[str, list[tuple[int, int, NameBinding]]] = {}

    def add_receiver(self, kind: Receiver, receiver: NameBinding, label: str = "") -> None:
        self._implicit_receivers[self.scope] = kind, receiver
        self.labels[self.scope] = label

    def _scope_row(self, scope: Scope, is_static: bool = False) -> int:
        while scope.parent is not None and scope not in self._implicit_receivers:
            scope = scope.parent
        if (row := self._scope_rows.get((scope, is_static))) is not None:
            return row
        if scope.parent is None:
            row = self.table.add(Op.SEARCH_PATH, "", 0, tuple(self.visible_packages))
        else:
            kind, receiver = self._implicit_receivers[scope]
            row = self._scope_row(scope.parent, is_static or kind is Receiver.NESTED_TYPE)
            if not (is_static and scope.kind is _CLASS):
                row = self.table.add(Op.SCOPE, "", int(kind is Receiver.LAMBDA), (self.bound_expr(receiver), row))
        self._scope_rows[scope, is_static] = row
        return row

    def scope_at(self, position: int) -> int:
        row = self._scope_row(self.scope)
        if "this" in self._narrowings and (this := self.narrowed("this", position, UNKNOWN)):
            return self.table.add(Op.SCOPE, "", 0, (this, row))
        return row

    def name_operands(self, name: str, position: int, receiver: int) -> tuple[int, int, int]:
        imported = self.list_of(self.imports[name]) if name in self.imports else UNKNOWN
        return self.scope_at(position), imported, receiver

    def list_of(self, rows: Sequence[int]) -> int:
        return self.table.add(Op.LIST, "", 0, tuple(rows)) if rows else UNKNOWN

    def scoped_name(self, name: str, position: int, receiver: int | None = None, form: int = 0) -> int:
        form |= 0 if receiver is None else Use.ON_RECEIVER
        return self.table.add(Op.SCOPED_NAME, name, form, self.name_operands(name, position, receiver or UNKNOWN))

    def local(self, name: str, position: int) -> int | None:
        scope: Scope | None = self.scope
        is_in_member = False
        while scope is not None:
            if scope.kind is _CLASS:
                if is_in_member and scope.parent is not None:
                    scope, is_in_member = scope.parent, False
            elif name in scope.bindings and scope.kind is not _FILE:
                row = self.bound_value(scope, name, position)
                if row is not None:
                    return row
            is_in_member = is_in_member or scope in self.member_scopes
            scope = scope.parent
        return None

    def bind_variable(self, name: Node, make: LazyExpr, start: int = -1, until: int = -1) -> None:
        self.claimed.add(name.id)
        self.scope.bind(
            name_of(name), NameBinding(self.scope, start, make, until=until if until >= 0 else self.scope.end)
        )

    def on_type_test(self, test: Node, _: Captures) -> None:
        subject, tested, spans = narrowing(test)
        if subject is not None and spans:
            value = self.lazy_value(partial(self.instance, tested))
            self._narrowings.setdefault(self._written(subject), []).extend((*s, value) for s in spans)

    def _written(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="ignore").replace("?.", ".").replace("!!", "")

    def narrowed(self, written: str, position: int, row: int) -> int:
        for start, end, value in self._narrowings.get(written, ()):
            if start <= position < end:
                row = self.table.add(Op.NARROWED, "", 0, (self.bound_expr(value), row))
        return row

    def lower_identifier(self, node: Node) -> int:
        name, position = name_of(node), node.start_byte
        if name in _TYPE_BY_KEYWORD:
            return self.table.builtin_instance(_TYPE_BY_KEYWORD[name])
        row = self.local(name, position)
        row = self.scoped_name(name, position) if row is None else row
        return self.narrowed(name, position, row) if name in self._narrowings else row

    def property_of(self, node: Node, form: int = 0) -> int:
        """Return the row of `a.b`, whatever is known about its type here."""
        receiver, name = self.lower(child(node, 0)), child(node, -1)
        if name is None or (self.table.is_unknown(receiver) and not self.imports.get(name_of(name))):
            return UNKNOWN
        return self.scoped_name(name_of(name), node.start_byte, receiver, form)

    def member_value(self, node: Node) -> int:
        row = self.property_of(node)
        return self.narrowed(self._written(node), node.start_byte, row) if self._narrowings else row

    def _labelled_scope(self, node: Node) -> Scope | None:
        label = first_child(node, "identifier")
        return (
            next((scope for scope in self.scopes() if self.labels.get(scope) == name_of(label)), None)
            if label
            else None
        )

    def lower_this_expression(self, node: Node) -> int:
        scope = self._labelled_scope(node) or next(
            (s for s in self.scopes() if s in self._implicit_receivers), self.scope
        )
        kind, receiver = self._implicit_receivers.get(scope, (None, None))
        if receiver is not None and kind is Receiver.INSTANCE:
            row = self.bound_expr(receiver)
        else:
            row = self.table.add(Op.SCOPED_NAME, "", 0, (self._scope_row(scope),))
        return self.narrowed(self._written(node), node.start_byte, row)

    def lower_super_expression(self, node: Node) -> int:
        if base := first_child(node, "user_type"):
            return self.instance(base)
        return self.within(self._labelled_scope(node) or self.scope, self.super_value)

    def is_rewritten(self, token: Node | None) -> bool:
        """Return whether `new_syntax` put this token in the place of another."""
        return token is not None and self.source[token.start_byte : token.end_byte] != token.text

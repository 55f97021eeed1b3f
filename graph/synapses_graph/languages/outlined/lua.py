"""Lua. A table's members are what its own file puts in it, and a table with a `:` method is a class."""

from functools import partial
from itertools import zip_longest
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import area_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.scopes import Binding, Lazy, ScopeKind
from synapses_graph.model import Kind

_EXPORT = "return"  # The member of a file that `require` gives. No variable can have this name.


class LuaExtractor(OutlinedExtractor):
    closes_with_end = True
    member_nodes: ClassVar = {
        "dot_index_expression": ("table", "field"),
        "method_index_expression": ("table", "method"),
    }

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._symbols: dict[Binding | str, Draft] = {}  # By a local variable's binding, or a global's name.
        self._fields: dict[tuple[Draft, str], Draft] = {}
        self._tables: dict[int, Draft] = {}  # By the id of a table constructor, what it fills.
        self._parts: dict[Draft, Draft] = {}
        # Nothing says that the file which sets a global is loaded.
        self.add_place(lambda: self.table.inferred(self.area("")))

    def on_import(self, call: Node, captures: Captures) -> None:
        specifier = text_of(captures["path"][0])
        exported = self.table.member(self.import_module(call, specifier), _EXPORT)
        self.means(call, partial(self.named_as, specifier.rpartition(".")[2], exported))

    def on_export(self, value: Node, _: Captures) -> None:
        self.bind_name(_EXPORT, partial(self.lower, value))

    def on_metatable(self, call: Node, _: Captures) -> None:
        if len(given := self.arguments(call)) != 2:
            return
        table, metatable = given
        index = next((child(f, "value") for f in parts(metatable) if text_of(f).startswith("__index")), metatable)
        base = self.deferred(partial(self.lower, index))
        if draft := self._tables.get(call.id) or self._symbol(table):
            self._tables[table.id] = draft
            # A base is a class or a plain table, and the resolver keeps whichever of these two is a type.
            draft.bases += [base, self.deferred(lambda: self.table.type_of(self.row_of(base)))]
        self.means(call, lambda: self.table.first(self.lower(table), self.table.inferred(self.row_of(base))))

    # Definitions.

    def on_declaration(self, node: Node, captures: Captures) -> None:
        self._define_function(node, node, captures["name"][0], is_local=bool(children_of_type(node, "local")))

    def on_assignments(self, node: Node, _: Captures) -> None:
        targets = [target for target in parts(child(node, 0)) if target.type != "attribute"]
        is_local, statement = node.id in self.extents, self.extents.get(node.id, node)
        for target, value in zip_longest(targets, parts(child(node, 1))[: len(targets)]):
            if value is not None and value.type == "function_definition":
                self._define_function(statement, value, target, is_local=is_local)
            else:
                self._assign(statement, target, value, is_local=is_local)

    def on_table(self, node: Node, _: Captures) -> None:
        if node.id not in self._tables and node.named_child_count and not self.is_in_function():
            table = self._tables[node.id] = self.define_hidden(Kind.CLASS, "")
            self.means(node, partial(self.table.symbol, table.ordinal))

    def on_field(self, node: Node, captures: Captures) -> None:
        name, value = captures["name"][0], captures["value"][0]
        if name.start_byte > node.start_byte:  # In `[key] = value`, it is a variable.
            return
        self.claimed.add(name.id)
        table = self._tables.get(node.parent.id) if node.parent else None
        if table and value.type == "function_definition":
            self._define_member(Kind.FUNCTION, node, value, name, table)
        elif table and value.type in ("identifier", "dot_index_expression", "function_call", "table_constructor"):
            self._add_member(table, text_of(name), partial(self.lower, value))

    def _assign(self, node: Node, target: Node, value: Node | None, *, is_local: bool) -> None:
        receiver, name = self.split(target)
        if name is None:
            return
        make, table = partial(self.lower, value), self._symbol(receiver)
        is_alias = value is not None and (value.type in self.member_nodes or text_of(value).startswith("require"))
        if is_local and (is_alias or self.is_in_function()):
            self.add_local(name, make if is_alias else lambda: self.table.inferred(make()), node.end_byte)
        elif receiver is None and not is_local and (earlier := self.local(name)):
            self.reassigned.add(earlier)
        elif self.is_in_function() or (not is_local and self._symbol(target)) or (receiver and not table):
            return
        elif table and value is not None and (is_alias or value.type == "identifier"):
            self._add_member(table, text_of(name), make)
        else:
            draft = self._define_member(Kind.VARIABLE, node, node, name, table) if table else None
            draft = draft or self._bind(self.define_symbol(Kind.VARIABLE, node, name), name, node.end_byte, is_local)
            draft.values.append(self.deferred(make))
            if value is not None:
                self._tables[value.id] = draft

    def _define_function(self, node: Node, function: Node, target: Node, *, is_local: bool) -> None:
        receiver, name = self.split(target)
        if name is None:
            return
        if receiver is None:
            draft = self._bind(self._define(Kind.FUNCTION, node, function, name), name, node.start_byte, is_local)
            self._open(draft, function)
            return
        table = self._symbol(receiver)
        kind = Kind.METHOD if target.type == "method_index_expression" else Kind.FUNCTION
        if table is None:
            draft = self._define(kind, node, function, name)
            draft.definition.qualified_name = text_of(target).replace(":", ".")
            self._open(draft, function)
        else:
            draft = self._define_member(kind, node, function, name, table)
        if kind is Kind.METHOD and draft.scope:
            owner = self.deferred(partial(self.lower, receiver))
            self.locals[draft.scope, "self"].append(self.deferred(lambda: self.table.read(self.row_of(owner))))
            if table and table.definition.kind is Kind.VARIABLE:
                table.definition.kind = table.declaration.kind = Kind.CLASS

    def _define_member(self, kind: Kind, node: Node, function: Node, name: Node, table: Draft) -> Draft:
        """Its parent is a part, which gives it the table's name and an edge to the table."""
        outer = self.scope
        if table not in self._parts:
            prefix = self.draft(outer.owner).definition.qualified_name if outer.owner else ""
            part = self.define_hidden(Kind.CLASS, table.definition.qualified_name.removeprefix(prefix).lstrip("."))
            part.declaration.is_part = True
            part.values.append(self.deferred(partial(self.table.symbol, table.ordinal), is_declared=True))
            self._parts[table] = part
        self.detached_scope(ScopeKind.BLOCK, self._parts[table])
        draft = self._fields[table, text_of(name)] = self._define(kind, node, function, name)
        self.scope = outer
        self._add_member(table, text_of(name), partial(self.table.symbol, draft.ordinal))
        if kind is not Kind.VARIABLE:
            self._open(draft, function, table)
        return draft

    def _define(self, kind: Kind, node: Node, function: Node, name: Node) -> Draft:
        """`node` is the whole statement, which in `f = function() end` is more than the function."""
        draft = self.define_symbol(kind, node, name)
        if function != node and (parameters := child(function, "parameters")):
            self.end_header(draft, node, parameters)
        return draft

    def _open(self, draft: Draft, function: Node, table: Draft | None = None) -> None:
        outer, first = self.scope, child(function, "parameters", 0)
        self.enter(ScopeKind.FUNCTION, function, draft)
        if table and first is not None and first.text == b"self":
            self.add_local(first, lambda: self.table.inferred(self.table.symbol(table.ordinal)))
        self.scope = outer

    def _add_member(self, table: Draft, name: str, make: Lazy) -> None:
        table.fields.setdefault(name, []).append(self.deferred(make, is_declared=True))

    def _bind(self, draft: Draft, name: Node, start: int, is_local: bool) -> Draft:
        row, text = self.table.symbol(draft.ordinal), text_of(name)
        earlier = None if is_local else self.local(name)
        if is_local or earlier:  # `local f` may come first, so that functions above the definition can call it.
            binding = Binding(self.scope, earlier.start if earlier else start, lambda: row)
            self.locals[earlier.scope if earlier else self.scope, text].append(binding)
            self._symbols[binding] = draft
        else:
            self._symbols[text] = draft
            self.published[area_key("", text)].append(row)
            self.bind_name(text, lambda: row, scope=self.drafts[0].scope)
        return draft

    def _symbol(self, node: Node | None) -> Draft | None:
        """Return the definition of this file that a name, or a chain of them, stands for."""
        names: list[str] = []
        receiver, name = self.split(node)
        while receiver is not None and name is not None:
            names.append(text_of(name))
            receiver, name = self.split(receiver)
        draft = self._symbols.get(self.local(name) or text_of(name)) if name else None
        for field in reversed(names):
            draft = draft and self._fields.get((draft, field))
        return draft

    # Uses.

    def on_function(self, node: Node, captures: Captures) -> None:
        if node.id not in self.scopes_by_node:
            super().on_function(node, captures)

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        """After `local root = config.root` in a function, `root` is a copy and no use of `config`."""
        local = None if receiver else self.local(name)
        if local and local not in self._symbols and local.scope.kind is not ScopeKind.FILE:
            self.means(node, lambda: self.table.read(self.held_by(local)))
        else:
            super().add_reference(node, receiver, name)

    def called(self, receiver: Node | None, name: Node) -> int:
        return self.valued(receiver, name)

    def held_by(self, local: Binding) -> int:
        return UNKNOWN if local in self.reassigned and local not in self._symbols else self.row_of(local)

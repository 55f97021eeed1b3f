"""Lua. A table's members are those that its own file assigns, and a table with a `:` method is a class."""

from functools import partial
from itertools import zip_longest
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.model import SymbolKind

_MODULE_RETURN_KEY = "return"  # `require` returns this member of a file. No variable can have this name.


class LuaExtractor(OutlinedExtractor):
    uses_end_keyword = True
    member_nodes: ClassVar = {
        "dot_index_expression": ("table", "field"),
        "method_index_expression": ("table", "method"),
    }

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._drafts_by_variable: dict[NameBinding | str, DefinitionDraft] = {}  # A global's key is its name.
        self._drafts_by_field: dict[tuple[DefinitionDraft, str], DefinitionDraft] = {}
        self._drafts_by_table_node: dict[int, DefinitionDraft] = {}
        self._table_extensions: dict[DefinitionDraft, DefinitionDraft] = {}
        # A global from another file is only inferred, because that file may never be loaded.
        self.add_to_search_path(lambda: self.table.inferred(self.package_expr("")))

    def on_import(self, call: Node, captures: Captures) -> None:
        specifier = text_of(captures["path"][0])
        exported = self.table.member(self.import_module(call, specifier), _MODULE_RETURN_KEY)
        self.set_node_value(call, partial(self.with_fallback_call_name, specifier.rpartition(".")[2], exported))

    def on_module_return(self, value: Node, _: Captures) -> None:
        self.bind_name(_MODULE_RETURN_KEY, partial(self.lower, value))

    def on_setmetatable(self, call: Node, _: Captures) -> None:
        if len(arguments := self.arguments(call)) != 2:
            return
        table, metatable = arguments
        index = next((child(f, "value") for f in subnodes(metatable) if text_of(f).startswith("__index")), metatable)
        base = self.lazy_value(partial(self.lower, index))
        base_expr = partial(self.bound_expr, base)
        if draft := self._drafts_by_table_node.get(call.id) or self._find_definition(table):
            self._drafts_by_table_node[table.id] = draft
            # The base is a class or a plain table, so add both forms. The resolver keeps the one that is a type.
            draft.bases += [base, self.lazy_value(lambda: self.table.type_of(base_expr()))]
        self.set_node_value(call, lambda: self.table.first(self.lower(table), self.table.inferred(base_expr())))

    def on_function_declaration(self, node: Node, captures: Captures) -> None:
        self._define_function(node, node, captures["name"][0], is_local=bool(children_of_type(node, "local")))

    def on_assignment_statement(self, node: Node, _: Captures) -> None:
        targets = [target for target in subnodes(child(node, 0)) if target.type != "attribute"]
        is_local, statement = node.id in self.extents, self.extents.get(node.id, node)
        for target, value in zip_longest(targets, subnodes(child(node, 1))[: len(targets)]):
            if value is not None and value.type == "function_definition":
                self._define_function(statement, value, target, is_local=is_local)
            else:
                self._handle_assignment(statement, target, value, is_local=is_local)

    def on_table_constructor(self, node: Node, _: Captures) -> None:
        if node.id not in self._drafts_by_table_node and node.named_child_count and not self.is_in_function():
            table = self._drafts_by_table_node[node.id] = self.define_hidden(SymbolKind.CLASS, "")
            self.set_node_value(node, partial(self.table.symbol, table.ordinal))

    def on_table_field(self, node: Node, captures: Captures) -> None:
        name, value = captures["name"][0], captures["value"][0]
        if name.start_byte > node.start_byte:  # In `[key] = value`, the key is a variable.
            return
        self.claimed.add(name.id)
        table = self._drafts_by_table_node.get(node.parent.id) if node.parent else None
        if table and value.type == "function_definition":
            self._define_member(SymbolKind.FUNCTION, node, value, name, table)
        elif table and value.type in ("identifier", "dot_index_expression", "function_call", "table_constructor"):
            self._add_member(table, text_of(name), partial(self.lower, value))

    def _handle_assignment(self, node: Node, target: Node, value: Node | None, *, is_local: bool) -> None:
        receiver, name = self.split_receiver(target)
        if name is None:
            return
        make, table = partial(self.lower, value), self._find_definition(receiver)
        is_alias = value is not None and (value.type in self.member_nodes or text_of(value).startswith("require"))
        if is_local and (is_alias or self.is_in_function()):
            self.add_local(name, make if is_alias else lambda: self.table.inferred(make()), node.end_byte)
        elif receiver is None and not is_local and (earlier := self.find_local(name)):
            self.reassigned_locals.add(earlier)
        elif self.is_in_function() or (not is_local and self._find_definition(target)) or (receiver and not table):
            return
        elif table and value is not None and (is_alias or value.type == "identifier"):
            self._add_member(table, text_of(name), make)
        else:
            if table:
                draft = self._define_member(SymbolKind.VARIABLE, node, node, name, table)
            else:
                draft = self.define_symbol(SymbolKind.VARIABLE, node, name)
                self._bind_symbol(draft, name, node.end_byte, is_local)
            draft.values.append(self.lazy_value(make))
            if value is not None:
                self._drafts_by_table_node[value.id] = draft

    def _define_function(self, node: Node, function: Node, target: Node, *, is_local: bool) -> None:
        receiver, name = self.split_receiver(target)
        if name is None:
            return
        if receiver is None:
            draft = self._define_from_statement(SymbolKind.FUNCTION, node, function, name)
            self._bind_symbol(draft, name, node.start_byte, is_local)
            self._open_function(draft, function)
            return
        table = self._find_definition(receiver)
        kind = SymbolKind.METHOD if target.type == "method_index_expression" else SymbolKind.FUNCTION
        if table is None:
            draft = self._define_from_statement(kind, node, function, name)
            draft.definition.qualified_name = text_of(target).replace(":", ".")
            self._open_function(draft, function)
        else:
            draft = self._define_member(kind, node, function, name, table)
        if kind is SymbolKind.METHOD and draft.scope:
            owner = self.lazy_value(partial(self.lower, receiver))
            value = self.lazy_value(lambda: self.table.value_of(self.bound_expr(owner)))
            self.locals[draft.scope, "self"].append(value)
            if table and table.definition.kind is SymbolKind.VARIABLE:
                table.definition.kind = table.declaration.kind = SymbolKind.CLASS

    def _define_member(
        self, kind: SymbolKind, node: Node, function: Node, name: Node, table: DefinitionDraft
    ) -> DefinitionDraft:
        """Define the member in an extension of the table, which gives it the table's name and an edge to the table."""
        outer = self.scope
        if table not in self._table_extensions:
            prefix = self.draft_at(outer.owner).definition.qualified_name if outer.owner else ""
            table_name = table.definition.qualified_name.removeprefix(prefix).lstrip(".")
            extended = partial(self.table.symbol, table.ordinal)
            self._table_extensions[table] = self.define_extension("", table_name, extended)
        self.enter_synthetic_scope(ScopeKind.BLOCK, self._table_extensions[table])
        draft = self._drafts_by_field[table, text_of(name)] = self._define_from_statement(kind, node, function, name)
        self.scope = outer
        self._add_member(table, text_of(name), partial(self.table.symbol, draft.ordinal))
        if kind is not SymbolKind.VARIABLE:
            self._open_function(draft, function, table)
        return draft

    def _define_from_statement(self, kind: SymbolKind, node: Node, function: Node, name: Node) -> DefinitionDraft:
        """`node` is the whole statement, which in `f = function() end` is larger than the function."""
        draft = self.define_symbol(kind, node, name)
        if function != node and (parameters := child(function, "parameters")):
            self.set_header_end(draft, node, parameters)
        return draft

    def _open_function(self, draft: DefinitionDraft, function: Node, table: DefinitionDraft | None = None) -> None:
        outer, first = self.scope, child(function, "parameters", 0)
        self.enter(ScopeKind.FUNCTION, function, draft)
        if table and first is not None and first.text == b"self":
            self.add_local(first, lambda: self.table.inferred(self.table.symbol(table.ordinal)))
        self.scope = outer

    def _add_member(self, table: DefinitionDraft, name: str, make: LazyExpr) -> None:
        table.fields.setdefault(name, []).append(self.lazy_value(make, is_declared=True))

    def _bind_symbol(self, draft: DefinitionDraft, name: Node, start: int, is_local: bool) -> None:
        row, text = self.table.symbol(draft.ordinal), text_of(name)
        earlier = None if is_local else self.find_local(name)
        if is_local or earlier:  # `local f` may come first, so that functions above the definition can call it.
            binding = NameBinding(self.scope, earlier.start if earlier else start, lambda: row)
            self.locals[earlier.scope if earlier else self.scope, text].append(binding)
            self._drafts_by_variable[binding] = draft
        else:
            self._drafts_by_variable[text] = draft
            self.published[package_key("", text)].append(row)
            self.bind_name(text, lambda: row, scope=self.drafts[0].scope)

    def _find_definition(self, node: Node | None) -> DefinitionDraft | None:
        names: list[str] = []
        receiver, name = self.split_receiver(node)
        while receiver is not None and name is not None:
            names.append(text_of(name))
            receiver, name = self.split_receiver(receiver)
        draft = self._drafts_by_variable.get(self.find_local(name) or text_of(name)) if name else None
        for field in reversed(names):
            draft = self._drafts_by_field.get((draft, field)) if draft else None
        return draft

    def on_anonymous_function(self, node: Node, captures: Captures) -> None:
        if node.id not in self.scopes_by_node:
            super().on_anonymous_function(node, captures)

    def add_reference(self, node: Node, receiver: Node | None, name: Node) -> None:
        """After `local root = config.root` in a function, `root` is a copy, so using it does not use `config`."""
        local = None if receiver else self.find_local(name)
        if local and local not in self._drafts_by_variable and local.scope.kind is not ScopeKind.FILE:
            self.set_node_value(node, lambda: self.table.value_of(self.local_value_expr(local)))
        else:
            super().add_reference(node, receiver, name)

    def lookup_callee(self, receiver: Node | None, name: Node) -> int:
        return self.lookup_value(receiver, name)

    def local_value_expr(self, local: NameBinding) -> int:
        is_unknown = local in self.reassigned_locals and local not in self._drafts_by_variable
        return UNKNOWN if is_unknown else self.bound_expr(local)

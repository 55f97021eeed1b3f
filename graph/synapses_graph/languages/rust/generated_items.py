"""Define the items that well-known macros generate: the tables of Diesel's `table!`, and a derived `Deref`."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.rust import DATABASE_NAME, QUERY
from synapses_graph.languages.rust.attributes import RustAttributes
from synapses_graph.languages.rust.tokens import Tokens, split_at_commas, string_content
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_DERIVED = re.compile(r"\bderive\(([^()]*)\)")
_DERIVED_NAME = re.compile(r"\w+\b(?!::)")
_STANDARD_DERIVES = frozenset({"Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"})
_DERIVES_WITH_COLUMNS = frozenset({"Insertable", "Selectable", "AsChangeset", "HasQuery"})
_TABLE_NAME = re.compile(r'\btable_name\s*=\s*"?((?:\w+::)*\w+)')
_COLUMN_NAME = re.compile(r'\bcolumn_name\s*=\s*"?(\w+)')
_NOT_A_COLUMN = re.compile(r"diesel\([^\]]*\b(?:embed|select_expression|sql_type|skip_insertion)\b")
_SQL_NAME = re.compile(r'\[sql_name\s*=\s*"([^"]+)"')
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])")


class RustGeneratedItems(RustAttributes):
    def attribute_text(self, node: Node) -> str:
        return "".join(map(text_of, self.comments.attributes(node)))

    def apply_derives(self, draft: DefinitionDraft, node: Node) -> str:
        """Record a type's derives for the frameworks. Return the path of its Diesel table, if it has one."""
        attributes = self.attribute_text(node)
        derived = {name for names in _DERIVED.findall(attributes) for name in _DERIVED_NAME.findall(names)}
        draft.declaration.specifiers = tuple(sorted(derived - _STANDARD_DERIVES))
        if "Deref" in derived:
            self._define_deref(node)
        if table := _TABLE_NAME.search(attributes) if "diesel" in attributes or "#[table_name" in attributes else None:
            return table[1]
        has_table = not derived.isdisjoint(_DERIVES_WITH_COLUMNS)
        return _WORD_START.sub("_", draft.definition.name).lower() + "s" if has_table else ""

    def _define_deref(self, struct: Node) -> None:
        body = child(struct, "body")
        fields = children_of_type(body, "field_declaration")
        marked = [field for field in fields if text_of(field.prev_named_sibling or field).startswith("#[deref")]
        target = child(next(iter(marked or fields), body), "type")
        method = self.define_hidden(SymbolKind.METHOD, self.language.deref_method)
        method.values.append(self.lazy_value(partial(self.instance, target), is_declared=True))
        self.declare(method)

    def use_column(self, field: Node, table: str) -> None:
        name, attributes = self.name_node(field), self.attribute_text(field)
        if not _NOT_A_COLUMN.search(attributes):
            column = renamed[1] if (renamed := _COLUMN_NAME.search(attributes)) else text_of(name)
            self.use(EdgeKind.REFERENCES, name, partial(self.path_expr, f"{table}::{column}"))

    def define_table(self, tree: Node) -> bool:
        """Define the table in `table! { users (id) { id -> Int4 } }`. Return whether the tokens had one."""
        tokens = [token for token in tree.children[1:-1] if not token.is_extra]
        header = [token for token in tokens[:-1] if not text_of(token).startswith("(")]
        if not header or header[-1].type != "identifier" or b"->" not in (tokens[-1].text or b""):
            return False
        name, body = header[-1], tokens[-1]
        table = self.define(SymbolKind.CLASS, name, tree, f"table {text_of(name)}")
        self.declare(table)
        self.add_written_name(name, sql_name := _sql_name(header, name), DATABASE_NAME)
        self.enter(ScopeKind.CLASS, body, table)
        for alias in ("table", "dsl", "columns", text_of(name)):
            self.bind_name(alias, partial(self.table.symbol, table.ordinal))
        for group in split_at_commas(body):
            arrow = next((position for position, token in enumerate(group) if token.type == "->"), 0)
            if arrow:
                column = group[arrow - 1]
                signature = self.source[column.start_byte : group[-1].end_byte].decode(errors="replace")
                self.scope.bindings.pop(text_of(column), None)
                self.declare(self.define(SymbolKind.VARIABLE, column, column, signature))
                self.add_written_name(column, f"{sql_name} {_sql_name(group[:arrow], column)}", DATABASE_NAME)
                self._open_drafts.pop()
        return True

    def record_query(self, tree: Node) -> None:
        """sqlx's `query_as!(User, "SELECT name ...")` fills the fields that the statement's results are named after."""
        groups = split_at_commas(tree)
        if len(groups) > 1 and (statement := string_content(groups[1][0])):
            self.add_written_name(groups[1][0], statement, QUERY, partial(self._query_expr, tree))

    def on_query(self, call: Node, captures: Captures) -> None:
        statement = captures["statement"][0]
        self.add_written_name(statement, string_content(statement), QUERY, call)

    def _query_expr(self, tree: Node) -> int:
        row = self.tokens_expr(next(iter(split_at_commas(tree)), []))
        query = self.table.member(self.table.member(self.table.add(Op.MODULE, "sqlx"), "query"), "QueryAs")
        return self.table.instance(self.table.add(Op.INDEX, "", 0, (query, row)))

    def lower_macro_invocation(self, node: Node) -> int:
        tree = node.children[-1]
        is_query = self.source.endswith((b"query_as!", b"query_as_unchecked!", b"query_file_as!"), 0, tree.start_byte)
        return self._query_expr(tree) if is_query else super().lower_macro_invocation(node)


def _sql_name(tokens: Tokens, name: Node) -> str:
    renamed = _SQL_NAME.search("".join(map(text_of, tokens)))
    return renamed[1] if renamed else text_of(name).removeprefix("r#")

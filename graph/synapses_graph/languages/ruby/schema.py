"""Read a Rails schema, whose tables and columns become symbols, and the tables and columns that migrations name."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.inflections import pluralize
from synapses_graph.languages.ruby.callbacks import RubyCallbacks
from synapses_graph.languages.ruby.conventions import MACRO, SCHEMA_FILE, Place, table_key
from synapses_graph.languages.ruby.syntax import Call, literal_name, literal_names, read_call
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.model import SymbolKind

_TABLE_BLOCKS = ("create_table", "change_table")
_NOT_COLUMNS = re.compile(r"index|foreign_key|\w*_constraint|remove\w*|rename\w*|change\w*|timestamps")
# Each takes a table first. The number says how many of the arguments after that name its columns.
_COLUMN_COUNTS = {
    **dict.fromkeys(("add_column", "remove_column", "change_column", "change_column_null", "column_exists?"), 1),
    **dict.fromkeys(("change_column_default", "change_column_comment", "add_index", "remove_index"), 1),
    **dict.fromkeys(("add_reference", "add_belongs_to", "remove_reference", "remove_belongs_to"), 1),
    **dict.fromkeys(("drop_table", "add_timestamps", "add_check_constraint", "table_exists?", *_TABLE_BLOCKS), 0),
    **dict.fromkeys(("rename_table", "add_foreign_key", "remove_foreign_key"), 0),
    "rename_column": 2,
    "remove_columns": 99,
}
SCHEMA_CALLS = frozenset(_COLUMN_COUNTS)
_SQL_TABLE = re.compile(
    r"""CREATE (?:UNLOGGED )?TABLE (?:IF NOT EXISTS )?(?:["`]?\w+["`]?\.)?["`]?(\w+)["`]? ?\((.*)"""
)
_SQL_COLUMN = re.compile(r"""(?:^|,)\s*(?:["`](\w+)["`]|([a-z_]\w*)) +([\w.]+)""")


class RubySchema(RubyCallbacks):
    def read_schema_call(self, call: Call) -> None:
        if call.first is None or not (table := literal_name(call.first)):
            return
        if call.name == "create_table" and SCHEMA_FILE.search(self.path):
            self._define_table(call, call.first, table)
            return
        self.add_written_name(call.first, table, Place.NEW_COLUMN if call.name == "create_table" else Place.COLUMN)
        is_new = call.name in ("add_column", "add_reference", "add_belongs_to")
        for node, name in literal_names(call.arguments[1 : 1 + _COLUMN_COUNTS[call.name]]):
            is_new_name = call.name == "rename_column" and node != call.arguments[1]
            self._name_column(node, table, call.name, name, is_new=is_new or is_new_name)
        if call.name in ("rename_table", "add_foreign_key", "remove_foreign_key"):
            for node, other in literal_names(call.arguments[1:2]):
                self.add_written_name(node, other, Place.COLUMN)
            for node, name in literal_names([column] if (column := call.options().get("column")) else []):
                self._name_column(node, table, "", name, is_new=False)
        for inner in _calls_on_table(call) if call.name in _TABLE_BLOCKS else ():
            for node, name in _columns_of(inner):
                self._name_column(node, table, inner.name, name, is_new=not _NOT_COLUMNS.fullmatch(inner.name))

    def _name_column(self, node: Node, table: str, method: str, name: str, *, is_new: bool) -> None:
        is_reference = method.endswith(("reference", "references", "belongs_to"))
        column = f"{name}_id" if is_reference else name
        self.add_written_name(node, f"{table}.{column}", Place.NEW_COLUMN if is_new else Place.COLUMN)
        if is_reference:
            self.add_written_name(node, pluralize(name), Place.COLUMN)

    def _define_table(self, call: Call, name: Node, text: str) -> None:
        """The key `id` is not written, and gets no symbol."""
        table = self.define_symbol(SymbolKind.VARIABLE, call.node, name, text)
        self.set_header_end(table, call.node, name)
        table.declaration.literals = {MACRO: call.name}
        self.published[table_key(text)].append(self.table.symbol(table.ordinal))
        outer = self.scope
        self.scope = Scope(ScopeKind.BLOCK, outer, table.ordinal, 0, 0)
        for inner in _calls_on_table(call):
            self.claim_all(inner.node)
            for node, word in () if _NOT_COLUMNS.fullmatch(inner.name) else _columns_of(inner):
                column = self.define_symbol(SymbolKind.VARIABLE, inner.node, node, word)
                column.end = call.node.start_byte  # The next column must not be nested in this one.
                column.declaration.literals = {MACRO: inner.name}
                self.members[table.ordinal][word] = partial(self.table.symbol, column.ordinal)
        self.scope = outer


def _calls_on_table(call: Call) -> list[Call]:
    statements = subnodes(child(call.block, "body"))
    return [read_call(node) for node in statements if node.type == "call" and child(node, "receiver")]


def _columns_of(call: Call) -> list[tuple[Node, str]]:
    if call.name == "timestamps":
        return [(call.name_node, "created_at"), (call.name_node, "updated_at")]
    has_one = call.name in ("column", "change", "change_default", "change_null", "virtual", "index")
    return (
        []
        if call.name.endswith(("_constraint", "foreign_key"))
        else literal_names(call.arguments[: 1 if has_one else None])
    )


def schema_of_dump(sql: str) -> str:
    """Rewrite the tables of a `structure.sql` as `schema.rb` has them, each column on the line where it is."""
    lines, is_open = [], False
    for line in sql.split("\n"):
        table = _SQL_TABLE.match(line)
        written = table[2] if table else line if is_open else ""
        pieces = [f'create_table "{table[1]}" do |t|'] if table else []
        columns = _SQL_COLUMN.findall(re.sub(r"\([^()]*\)|'[^']*'", "", written))
        pieces += [f't.{kind.rpartition(".")[2].lower()} "{quoted or bare}";' for quoted, bare, kind in columns]
        is_open = is_open or table is not None
        if is_open and line.rstrip().endswith(";"):
            pieces, is_open = [*pieces, "end"], False
        lines.append(" ".join(pieces))
    return "\n".join(lines)

"""Say which table or column each name in a parsed statement means."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace
from sqlglot import exp

from synapses_graph.languages.sql_strings import SQL_HOLE
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.wiring.rows import DeclaresRow, DropsRow, Row
from synapses_graph.wiring.tables import COLUMNS, TABLES, table_key, uses_column, uses_table

_SCOPES = (exp.Select, exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Alter, exp.Reference)
_LISTS_OF_COLUMNS = (exp.Schema, exp.ForeignKey, exp.PrimaryKey, exp.AlterColumn, exp.Join, exp.ColumnDef)
_CREATED, _ADDED = range(2)  # A name's symbol is where it is created with its table, if it is anywhere.
_MAX_SIGNATURE_CHARS = 120
_MAX_QUERY_DEPTH = 3


def columns_in(statement: exp.Expr) -> Iterator[tuple[str, str]]:
    columns = statement.find_all(exp.Column, bfs=False)
    return ((column.table, column.name) for column in columns if not column.is_star and SQL_HOLE not in column.name)


def rows_of_statement(statement: exp.Expr) -> Iterator[Row]:
    is_about_table = str(statement.args.get("kind") or "TABLE").upper() in ("TABLE", "VIEW", "INDEX")
    if is_about_table or not isinstance(statement, exp.Create | exp.Drop | exp.Alter):
        yield from _StatementReader(statement).rows()


class _StatementReader:
    def __init__(self, statement: exp.Expr) -> None:
        self._statement = statement
        self._named_queries = {cte.alias.lower(): cte.this for cte in statement.find_all(exp.CTE)}
        self._sources: dict[int, dict[str, exp.Expr]] = defaultdict(dict)  # These are each query's, by their aliases.
        for source in statement.find_all(exp.Table, exp.Subquery, bfs=False):
            is_source = isinstance(source, exp.Table) or isinstance(source.parent, exp.From | exp.Join)
            if is_source and not isinstance(source.parent, exp.AlterRename):
                self._sources[id(source.find_ancestor(*_SCOPES))][source.alias_or_name.lower()] = source

    def _is_stored(self, source: exp.Expr) -> bool:
        is_named = isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier)
        return is_named and source.name.lower() not in self._named_queries and SQL_HOLE not in source.name

    def rows(self) -> Iterator[Row]:
        for name in self._statement.find_all(exp.Identifier, bfs=False):
            if (line := name.meta.get("line")) and SQL_HOLE not in name.name and name.name.isprintable():
                yield from (replace(row, line=line, word="") for row in self._rows_of(name))

    def _rows_of(self, name: exp.Identifier) -> Iterator[Row]:
        parent = name.parent
        if isinstance(parent, exp.Table) and name.arg_key == "this" and self._is_stored(parent):
            yield from self._table_rows(parent)
        elif isinstance(parent, exp.Column) and name.arg_key == "this":
            yield from self._column_rows(parent, name.name, parent.table)
        elif isinstance(parent, exp.Column) and name.arg_key == "table":
            if name.name.lower() in map(str.lower, self._tables_for(parent, name.name, parent.name)):
                yield uses_table(name.name)
        elif isinstance(parent, _LISTS_OF_COLUMNS):
            yield from self._column_rows(parent if isinstance(parent, exp.ColumnDef) else name, name.name, "")

    def _table_rows(self, table: exp.Table) -> Iterator[Row]:
        holder = table.parent.parent if isinstance(table.parent, exp.Schema) else table.parent
        key, kind = table_key(table.name), str(self._statement.args.get("kind")).upper()
        if isinstance(holder, exp.Create | exp.AlterRename) and kind != "INDEX":
            rank = _CREATED if isinstance(holder, exp.Create) else _ADDED
            yield DeclaresRow(TABLES, key, SymbolKind.TABLE, table.name, "", f"{kind.lower()} {table.name}", rank=rank)
        elif not (isinstance(holder, exp.Drop | exp.Alter | exp.AlterRename) and kind == "INDEX"):
            yield uses_table(table.name)
            if isinstance(holder, exp.Drop) or (isinstance(holder, exp.Alter) and holder.find(exp.AlterRename)):
                yield DropsRow(TABLES, key)

    def _column_rows(self, node: exp.Expr, name: str, qualifier: str) -> Iterator[Row]:
        tables = self._tables_for(node, qualifier, name)
        if not tables or (not qualifier and _is_output_alias(node, name)):
            return
        is_new_name = isinstance(node.parent, exp.RenameColumn) and node.arg_key == "to"
        is_created = isinstance(self._statement, exp.Create) and node.parent is self._statement.this
        if isinstance(node, exp.ColumnDef) or is_new_name or is_created:
            kind = node.args.get("kind")
            signature = f"{tables[0]}.{name} {kind.sql() if kind else ''}".rstrip()[:_MAX_SIGNATURE_CHARS]
            key, rank = table_key(tables[0], name), _CREATED if is_created else _ADDED
            yield DeclaresRow(COLUMNS, key, SymbolKind.COLUMN, name, tables[0], signature, rank=rank)
            return
        use = uses_column(tables[-1], name, Confidence.EXACT if len(tables) == 1 else Confidence.LIKELY)
        yield replace(use, preferred_keys=tuple(table_key(table, name) for table in tables[:-1]))
        if isinstance(node.parent, exp.Drop | exp.RenameColumn):
            yield DropsRow(COLUMNS, use.key)

    def _tables_behind(self, source: exp.Expr, column: str, depth: int = 0) -> list[str]:
        """Return the tables that a source may take a column from. An empty name stands for anything else."""
        if self._is_stored(source):
            return [source.name]
        query = source.this if isinstance(source, exp.Subquery) else self._named_queries.get(source.name.lower())
        if not isinstance(query, exp.Select) or depth > _MAX_QUERY_DEPTH:
            return [""]
        named = [item for item in query.expressions if item.alias_or_name.lower() == column.lower()]
        tables = []
        for item in named or [item for item in query.expressions if item.is_star]:
            if not isinstance(item, exp.Column | exp.Star):
                return [""]
            wanted = item.table.lower() if isinstance(item, exp.Column) else ""
            inner = [source for alias, source in self._sources[id(query)].items() if wanted in ("", alias)]
            tables += [table for source in inner for table in self._tables_behind(source, column, depth + 1)]
        return list(dict.fromkeys(tables))

    def _tables_for(self, node: exp.Expr, qualifier: str, column: str) -> list[str]:
        """Return the tables that a column may be in, from the innermost query outwards."""
        tables: list[str] = []
        scope, qualifier = node.find_ancestor(*_SCOPES), qualifier.lower()
        while scope is not None:
            sources = self._sources[id(scope)]
            if qualifier in sources:
                return list(filter(None, self._tables_behind(sources[qualifier], column)))
            if not qualifier or (qualifier == "excluded" and isinstance(scope, exp.Insert)):
                found = [table for source in sources.values() for table in self._tables_behind(source, column)]
                tables += filter(None, found)
                if not all(found):
                    break
            outer = scope.find_ancestor(*_SCOPES)
            is_correlated = isinstance(scope, exp.Select) and not isinstance(scope.parent, exp.CTE | exp.Insert)
            scope = outer if is_correlated and not isinstance(outer, exp.Create) else None
        return list(dict.fromkeys(tables))


def _is_output_alias(node: exp.Expr, name: str) -> bool:
    clause = node.find_ancestor(exp.Order, exp.Select)
    query = clause.parent if isinstance(clause, exp.Order) else None
    aliases = (
        [item for item in query.expressions if isinstance(item, exp.Alias)] if isinstance(query, exp.Select) else []
    )
    return any(alias.alias.lower() == name.lower() for alias in aliases)

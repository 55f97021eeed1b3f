"""Liquibase's XML changelogs: the tables and columns that each change declares, uses or drops."""

import html
from collections.abc import Iterator

from synapses_graph.frameworks.descriptors._xml import Element, parse_xml
from synapses_graph.frameworks.sql.statements import sql_rows
from synapses_graph.frameworks.templates._markup import Lines
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import DeclaresRow, DropsRow, Row
from synapses_graph.wiring.tables import COLUMNS, TABLES, table_key, uses_column, uses_table

# Each attribute that names a table, and those that name its columns.
_COLUMNS_BY_TABLE = {
    "tableName": ("columnName", "columnNames", "oldColumnName"),
    "baseTableName": ("baseColumnNames",),
    "referencedTableName": ("referencedColumnNames",),
    "oldTableName": (),
}
_RANK_BY_CHANGE = {"createTable": 0, "addColumn": 1}  # A name's symbol is where it is created, if it is anywhere.

_Placed = tuple[Row, int]


def _declared_table(name: str, rank: int) -> Row:
    return DeclaresRow(TABLES, table_key(name), SymbolKind.TABLE, name, "", f"table {name}", rank=rank)


def _declared_column(table: str, name: str, written_type: str, rank: int) -> Row:
    signature = f"{table}.{name} {written_type}".rstrip()
    return DeclaresRow(COLUMNS, table_key(table, name), SymbolKind.COLUMN, name, table, signature, rank=rank)


def _uses(change: Element) -> Iterator[_Placed]:
    for table_attribute, column_attributes in _COLUMNS_BY_TABLE.items():
        if table := change.value(table_attribute):
            is_new = change.name == "createTable"
            yield _declared_table(table, 0) if is_new else uses_table(table), change.attributes[table_attribute].offset
            for written in filter(None, map(change.attributes.get, column_attributes)):
                yield from ((uses_column(table, name.strip()), written.offset) for name in written.value.split(","))


def _changes(change: Element) -> Iterator[_Placed]:
    table, rank = change.value("tableName"), _RANK_BY_CHANGE.get(change.name)
    for column in change.children("column") if table else ():
        if name := column.value("name"):
            row = (
                uses_column(table, name) if rank is None else _declared_column(table, name, column.value("type"), rank)
            )
            yield row, column.attributes["name"].offset
            yield from (
                [(DropsRow(COLUMNS, table_key(table, name)), column.offset)] if change.name == "dropColumn" else ()
            )
    if change.name in ("dropTable", "renameTable"):
        yield DropsRow(TABLES, table_key(table or change.value("oldTableName"))), change.offset
    if change.name in ("dropColumn", "renameColumn") and (
        old := change.value("oldColumnName") or change.value("columnName")
    ):
        yield DropsRow(COLUMNS, table_key(table, old)), change.offset
    if new := change.value("newTableName") if change.name == "renameTable" else "":
        yield _declared_table(new, 1), change.attributes["newTableName"].offset
    if new := change.value("newColumnName") if change.name == "renameColumn" else "":
        yield _declared_column(table, new, change.value("columnDataType"), 1), change.attributes["newColumnName"].offset


def _scan(path: str, text: str) -> Iterator[Row]:
    if not path.endswith(".xml") or "<databaseChangeLog" not in text:
        return
    lines, root = Lines(text), parse_xml(text)
    undone = {inner for element in root.descendants() if element.name == "rollback" for inner in element.descendants()}
    for change in root.descendants():
        rows = [*_uses(change), *([] if change in undone else _changes(change))]
        yield from (lines.place(row, offset) for row, offset in rows)
        for sql in change.texts() if change.name in ("sql", "createView") and change not in undone else ():
            yield from sql_rows(html.unescape(sql.value), lines.number(sql.offset))


FRAMEWORK = Framework(name="Liquibase", scan_text=_scan)

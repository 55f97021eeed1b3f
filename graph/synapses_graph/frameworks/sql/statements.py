"""Read SQL text. sqlglot is slow to import, so only this module is imported before there is any SQL to read."""

from msgspec.structs import replace

from synapses_graph.wiring.rows import Row


def sql_rows(sql: str, first_line: int = 1) -> list[Row]:
    """Return the declarations and uses of tables and columns in some statements, each on its own line."""
    from synapses_graph.frameworks.sql.names import rows_of_statement
    from synapses_graph.frameworks.sql.parsing import parse_statements

    rows = []
    for statement, lines_before in parse_statements(sql):
        offset = first_line - 1 + lines_before
        rows += [
            replace(row, line=row.line + offset, end_line=row.line + offset) for row in rows_of_statement(statement)
        ]
    return list(dict.fromkeys(rows))


def fragment_columns(sql: str) -> list[tuple[str, str]]:
    """Return the qualifier and the name of each column in a condition, an ordering or a list of columns."""
    from synapses_graph.frameworks.sql.names import columns_in
    from synapses_graph.frameworks.sql.parsing import parse_statements

    statements = parse_statements(f"SELECT 1 FROM t ORDER BY {sql}")
    return list(dict.fromkeys(column for statement, _ in statements for column in columns_in(statement)))

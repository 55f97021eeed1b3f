"""Find the tables and columns that a diff takes out of the database, by a migration or by editing a schema."""

import re
from collections.abc import Iterator, Sequence

from synapses_graph.context.impact.diff import SymbolDiff
from synapses_graph.wiring.rows import DeclaresRow, DropsRow, FileRows, Row
from synapses_graph.wiring.tables import COLUMNS, TABLES

_Name = tuple[str, str]  # These are a namespace and a key.
_ROLLBACK_PATH = re.compile(r"(?i:(?:^|[/._-])(?:down|rollback)\.sql$)|(?:^|/)U[\d._]+__")  # The last is Flyway's.
# The markers of goose, dbmate and sql-migrate, or the header of a migration's function.
_DIRECTION = re.compile(
    r"(?i)\s*(?:--\s*(?:\+goose |\+?migrate[: ])(?=up|down)|(?:\w+[ .])*?(?=\w+\s*[(=:]))(up|down)(?:grade)?\b"
)


def dropped_names(diff: SymbolDiff, old: Sequence[FileRows], new: Sequence[FileRows]) -> dict[_Name, str]:
    """Map each dropped name to the path of the file that drops it."""
    old_rows = {file.path: file.rows for file in old if file.path in diff.files}
    declared = declared_names(new)
    dropped: dict[_Name, str] = {}
    for file in sorted((f for f in new if f.path in diff.files and not f.is_test), key=lambda file: file.path):
        before, kept = old_rows.get(file.path, []), _declared_in(file.rows)
        for namespace, key in sorted(_declared_in(before) - declared):
            # A file that is left with no table may have given way to a schema that is not SQL.
            if kept and (namespace == TABLES or (TABLES, key.partition(".")[0]) in kept):
                dropped.setdefault((namespace, key), file.path)
        old_drops = {row.key for row in before if type(row) is DropsRow}
        for row in _forward_rows(file, diff.files[file.path].new_text):
            if type(row) is DropsRow and row.key not in old_drops:
                dropped[row.namespace, row.key] = file.path
            elif type(row) is DeclaresRow:  # A migration may drop a table only to make it again.
                dropped.pop((row.namespace, row.key), None)
    return dropped


def declared_names(files: Sequence[FileRows]) -> set[_Name]:
    return {name for file in files if not file.is_test for name in _declared_in(file.rows)}


def _declared_in(rows: list[Row]) -> set[_Name]:
    return {(row.namespace, row.key) for row in rows if type(row) is DeclaresRow and row.namespace in (TABLES, COLUMNS)}


def _forward_rows(file: FileRows, text: str) -> Iterator[Row]:
    """Leave out a migration's rollback, which drops what the migration adds and adds what it drops."""
    rows = [row for row in file.rows if type(row) in (DropsRow, DeclaresRow)]
    if not rows or _ROLLBACK_PATH.search(file.path):
        return
    turns = [(n, found[1].lower()) for n, line in enumerate(text.split("\n"), 1) if (found := _DIRECTION.match(line))]
    for row in rows:
        if next((direction for line, direction in reversed(turns) if line <= row.line), "up") == "up":
            yield row

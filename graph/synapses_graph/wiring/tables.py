"""The rows by which models provide tables and columns, and by which SQL and migrations use them."""

import re
from typing import Final

from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.values import Value
from synapses_graph.wiring.rows import ProvidesRow, UsesRow

TABLES: Final = "table"
COLUMNS: Final = "column"
_MIGRATION_PATH = re.compile(
    r"(?i)(?:^|/)(?:[\w.-]*migrations?|migrate|alembic|changelogs?|drizzle)(?:/|\.(?:go|sql)$)"
)
_ROLE_OF_CLASS = re.compile(r"(?<=[a-z\d])(?:DTO|Dto|Model|Entity|Record|Row)$")


class Column(Value, frozen=True):
    """What a template reads from a model whose fields no code declares."""

    table: str
    name: str


def without_role(class_name: str) -> str:
    """Return what a class such as `OrderDTO` or `OrderRow` stands for, which its table is named after."""
    return _ROLE_OF_CLASS.sub("", class_name)


def is_migration(path: str) -> bool:
    return bool(_MIGRATION_PATH.search(path))


def table_key(table: str, column: str = "") -> str:
    """Most databases ignore case, and a schema's name is often left out."""
    name = table.rpartition(".")[2]
    return (f"{name}.{column}" if column else name).lower()


def provides_table(table: str, model: int) -> ProvidesRow:
    return ProvidesRow(TABLES, table_key(table), model)


def provides_column(table: str, column: str, field: int, *, is_guess: bool = False) -> ProvidesRow:
    return ProvidesRow(COLUMNS, table_key(table, column), field, is_guess)


def uses_table(table: str, confidence: Confidence = Confidence.EXACT) -> UsesRow:
    return UsesRow(TABLES, table_key(table), EdgeKind.REFERENCES, confidence=confidence, word=table)


def uses_column(table: str, column: str, confidence: Confidence = Confidence.EXACT) -> UsesRow:
    return UsesRow(COLUMNS, table_key(table, column), EdgeKind.REFERENCES, confidence=confidence, word=column)

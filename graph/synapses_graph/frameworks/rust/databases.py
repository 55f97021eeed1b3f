"""Diesel's tables and columns, and the fields that sqlx fills from a statement's results."""

import re

from synapses_graph.languages.rust import DATABASE_NAME, QUERY
from synapses_graph.resolve.values import TypeOrInstance, Variable
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow, ProvidesRow
from synapses_graph.wiring.tables import COLUMNS, TABLES, table_key
from synapses_graph.wiring.written_names import NameUse

_COMMENT = re.compile(r"--.*")
_PARENTHESES = re.compile(r"\([^()]*\)")
_RESULTS = re.compile(r"(?is)\breturning\b(.*)|^(?!.*\breturning\b).*?\bselect\b(.*?)(?:\bfrom\b|\Z)")
# sqlx lets an alias end in a mark or a type, as in `"name!"` and `"id: Uuid"`.
_LAST_NAME = re.compile(r'(\w+)(?:[!?]?(?::[^"]*)?\\?")?[\s;\\]*\Z')
_MAX_NESTING = 8


def _provide(use: NameUse) -> None:
    table, _, column = use.text.partition(" ")
    use.emit(ProvidesRow(COLUMNS if column else TABLES, table_key(table, column)))


def _result_names(statement: str) -> list[str]:
    statement = _COMMENT.sub("", statement)
    for _ in range(_MAX_NESTING):
        statement = _PARENTHESES.sub(" ", statement)
    results = _RESULTS.search(statement)
    items = (results[1] or results[2] or "").split(",") if results else []
    return [found[1] for item in items if (found := _LAST_NAME.search(item))]


def _use_fields(use: NameUse) -> None:
    queries = [query for query in use.subject() if isinstance(query, TypeOrInstance) and query.is_builtin("QueryAs")]
    for row in (row for query in queries for rows in query.type_arguments for row in rows):
        for name in _result_names(use.text):
            for field in use.resolver.members.lookup_declared(row, f".{name}", use.file):
                if isinstance(field, Variable) and field.entity.symbol_key is not None:
                    use.emit(EdgeRow(field.entity.symbol_key, word=name))


FRAMEWORK = Framework(name="Diesel and sqlx", name_readers={DATABASE_NAME: _provide, QUERY: _use_fields})

"""Diesel's tables and columns, and the fields that sqlx fills from a statement's results."""

from synapses_graph.frameworks.sql.results import result_names
from synapses_graph.languages.rust import DATABASE_NAME, QUERY
from synapses_graph.resolve.values import TypeOrInstance, Variable
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EdgeRow, ProvidesRow
from synapses_graph.wiring.tables import COLUMNS, TABLES, table_key
from synapses_graph.wiring.written_names import NameUse


def _provide(use: NameUse) -> None:
    table, _, column = use.text.partition(" ")
    use.emit(ProvidesRow(COLUMNS if column else TABLES, table_key(table, column)))


def _use_fields(use: NameUse) -> None:
    queries = [query for query in use.subject() if isinstance(query, TypeOrInstance) and query.is_builtin("QueryAs")]
    for row in (row for query in queries for rows in query.type_arguments for row in rows):
        for name in result_names(use.text):
            for field in use.resolver.members.lookup_declared(row, f".{name}", use.file):
                if isinstance(field, Variable) and field.entity.symbol_key is not None:
                    use.emit(EdgeRow(field.entity.symbol_key, word=name))


FRAMEWORK = Framework(name="Diesel and sqlx", name_readers={DATABASE_NAME: _provide, QUERY: _use_fields})

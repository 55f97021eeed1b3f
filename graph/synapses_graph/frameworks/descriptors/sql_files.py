"""Files of SQL, such as a schema, a migration or a set of named queries."""

from collections.abc import Iterable

from synapses_graph.frameworks.sql.statements import sql_rows
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row


def _scan(path: str, text: str) -> Iterable[Row]:
    return sql_rows(text) if path.lower().endswith((".sql", ".psql", ".ddl")) else ()


FRAMEWORK = Framework(name="SQL files", scan_text=_scan)

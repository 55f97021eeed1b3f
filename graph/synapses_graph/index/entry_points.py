"""Read which frameworks call a symbol, and how much of the project does."""

import json
from collections.abc import Collection

from synapses_graph.index.graph import Graph
from synapses_graph.model import Confidence, EdgeKind, EdgeOrigin, Symbol, symbol_key
from synapses_graph.wiring.rows import EntryPointRow, Row, decode_rows

_MAX_COUNTED_CALLERS = 40


def stored_rows(graph: Graph, file_ids: Collection[int]) -> dict[int, list[Row]]:
    query = "SELECT file, rows FROM wiring WHERE file IN (SELECT value FROM json_each(?))"
    stored = graph.connection.execute(query, (json.dumps(list(file_ids)),)).fetchall()
    return {file_id: decode_rows(rows) for file_id, rows in stored}


def framework_callers(graph: Graph, symbol: Symbol) -> list[str]:
    """Return phrases that complete "It is called by ..."."""
    rows = stored_rows(graph, [symbol.file_id]).get(symbol.file_id, ())
    entries = [row for row in rows if type(row) is EntryPointRow]
    return sorted(
        {row.caller for row in entries if (row.symbol or symbol_key(symbol.file_id, row.owner)) == symbol.key}
    )


def count_callers(graph: Graph, keys: Collection[int]) -> dict[int, int]:
    """Count what calls or renders each symbol, up to a limit. Tests do not count, nor does what sets off a hook."""
    is_call = f"edges.kind = {EdgeKind.CALLS.value} AND origin = {EdgeOrigin.CODE}"
    query = f"""
        SELECT value, (SELECT count(*) FROM (
            SELECT DISTINCT source FROM edges CROSS JOIN symbols ON symbols.key = source
            WHERE target = value AND ({is_call} OR edges.kind = {EdgeKind.RENDERS.value})
                AND confidence < {Confidence.POSSIBLE.value} AND NOT is_test LIMIT {_MAX_COUNTED_CALLERS}
        )) FROM json_each(?)
    """
    return dict(graph.connection.execute(query, (json.dumps(list(keys)),))) if keys else {}

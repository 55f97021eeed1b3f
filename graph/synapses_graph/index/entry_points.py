"""Read which frameworks call a symbol, and how much of the project does."""

import json
from collections.abc import Collection

from synapses_graph.index.graph import Graph
from synapses_graph.model import Confidence, EdgeKind, EdgeOrigin, Symbol, symbol_key

_MAX_COUNTED_CALLERS = 40


def framework_callers(graph: Graph, symbol: Symbol) -> list[str]:
    """Return phrases that complete "It is called by ..."."""
    stored = graph.connection.execute("SELECT rows FROM wiring WHERE file = ?", (symbol.file_id,)).fetchone()
    if stored is None:
        return []
    from synapses_graph.wiring.rows import EntryPointRow, decode_rows

    entries = [row for row in decode_rows(stored[0]) if type(row) is EntryPointRow]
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

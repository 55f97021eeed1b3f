"""Read which frameworks call a symbol."""

from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, symbol_key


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

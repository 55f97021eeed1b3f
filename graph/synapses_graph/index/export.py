"""Write out the whole graph, sorted, so that two exports can be compared line by line."""

import json
import shutil
from collections.abc import Iterator
from functools import cache, partial
from tempfile import SpooledTemporaryFile
from typing import TextIO

from synapses_graph.errors import require_choice
from synapses_graph.index.graph import Graph, containing_edges
from synapses_graph.index.index import Index
from synapses_graph.model import Confidence, Edge, EdgeKind, Json, Symbol, file_key_range

# An unresolved call whose name has more definitions than this gets no `possible` edges, as they would be noise.
MAX_POSSIBLE_TARGETS = 3
_MAX_SPOOL_MEMORY_BYTES = 100_000_000


def export_graph(index: Index, format_name: str, stream: TextIO) -> None:
    """The export is spooled first, as a slow reader of the stream would keep SQLite from truncating its log."""
    require_choice("format", format_name, EXPORT_FORMATS)
    with SpooledTemporaryFile(_MAX_SPOOL_MEMORY_BYTES, "w+", encoding="utf-8", newline="") as spool:

        def write_to_spool(graph: Graph, _: object) -> None:
            spool.seek(0)
            spool.truncate(0)
            for line in EXPORT_FORMATS[format_name](graph):
                spool.write(f"{line}\n")

        index.read(write_to_spool)
        spool.seek(0)
        shutil.copyfileobj(spool, stream)


def _all_symbols(graph: Graph) -> Iterator[Symbol]:
    for file in graph.files():
        yield from graph.symbols_of_file(file.file_id, with_joined=True)


def _all_edges(graph: Graph) -> Iterator[Json]:
    files = graph.files()
    families = {file.file_id: file.family for file in files}

    @cache
    def possible_targets(name: str, family: str | None, from_test: bool) -> list[Symbol]:
        in_family = (symbol for symbol in graph.symbols_named(name) if families[symbol.file_id] == family)
        targets = [symbol for symbol in in_family if symbol.is_possible_call_target(from_test=from_test)]
        return targets if len(targets) <= MAX_POSSIBLE_TARGETS else []

    def sort_key(edge: Edge) -> tuple[str, int, int, int, str, int]:
        source = graph.symbol(edge.source)
        return source.path, source.key, edge.line, edge.kind, graph.symbol(edge.target).id, edge.confidence

    for file in files:
        edges = graph.edges_stored_for_file(file.file_id)
        edges += containing_edges(graph.symbols_of_file(file.file_id, with_joined=True))
        edges += [
            Edge(source, EdgeKind.CALLS, target.key, line, Confidence.POSSIBLE)
            for source, name, line in graph.unresolved_calls(*file_key_range(file.file_id))
            for target in possible_targets(name, file.family, graph.symbol(source).is_test)
        ]
        edges.sort(key=sort_key)
        for edge in edges:
            yield edge.to_json(graph.symbol(edge.source).id, graph.symbol(edge.target).id)


def _export_jsonl(graph: Graph) -> Iterator[str]:
    yield from (json.dumps({"type": "symbol", **symbol.to_json()}) for symbol in _all_symbols(graph))
    yield from (json.dumps({"type": "edge", **edge}) for edge in _all_edges(graph))


def _export_graphml(graph: Graph) -> Iterator[str]:
    import networkx

    network: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    for symbol in _all_symbols(graph):
        network.add_node(symbol.id, **{k: _strip_unprintable(v) for k, v in symbol.to_json().items() if k != "id"})
    for number, edge in enumerate(_all_edges(graph)):
        network.add_edge(edge.pop("source"), edge.pop("target"), key=number, **edge)
    yield from networkx.generate_graphml(network)


def _strip_unprintable(value: object) -> object:
    """XML cannot hold control characters, but docstrings can."""
    return "".join(filter(str.isprintable, value)) if isinstance(value, str) else value


def _distinct_edges(graph: Graph) -> Iterator[tuple[str, str, str, bool]]:
    """Yield each edge once, as a drawing needs one arrow for a pair of symbols and not one for each call site."""
    arrows = ((row["source"], row["target"], row["kind"], row["confidence"] == "possible") for row in _all_edges(graph))
    yield from dict.fromkeys(arrows)


def _export_dot(graph: Graph) -> Iterator[str]:
    quote = partial(json.dumps, ensure_ascii=False)
    yield "digraph synapses {"
    yield from (f"  {quote(symbol.id)} [label={quote(symbol.qualified_name)}];" for symbol in _all_symbols(graph))
    for source, target, kind, is_guess in _distinct_edges(graph):
        yield f'  {quote(source)} -> {quote(target)} [label="{kind}"{", style=dashed" if is_guess else ""}];'
    yield "}"


def _export_mermaid(graph: Graph) -> Iterator[str]:
    yield "flowchart LR"
    nodes: dict[str, str] = {}
    for symbol in _all_symbols(graph):
        nodes[symbol.id] = f"n{len(nodes)}"
        label = "".join(char if char.isalnum() or char in "./ " else f"#{ord(char)};" for char in symbol.qualified_name)
        yield f'  {nodes[symbol.id]}["{label}"]'
    for source, target, kind, is_guess in _distinct_edges(graph):
        yield f"  {nodes[source]} {'-.->' if is_guess else '-->'}|{kind}| {nodes[target]}"


EXPORT_FORMATS = {"jsonl": _export_jsonl, "graphml": _export_graphml, "dot": _export_dot, "mermaid": _export_mermaid}

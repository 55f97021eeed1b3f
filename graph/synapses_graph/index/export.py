"""Write out the whole graph, sorted, so that two exports can be compared line by line."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import TextIO

from synapses_graph.errors import require_choice
from synapses_graph.index.graph import Graph, containing_edges, could_be_called
from synapses_graph.index.index import Index
from synapses_graph.model import Confidence, Edge, EdgeKind, Json, Symbol, key_range

# An unresolved call with more namesakes than this gets no `possible` edges: they would be noise.
MAX_POSSIBLE_TARGETS = 3
_SPOOL_IN_MEMORY_BYTES = 100_000_000


def write_export(index: Index, format_name: str, stream: TextIO) -> None:
    """Spooled, as a slow reader of the stream would keep SQLite from shortening its log for as long as it took."""
    require_choice("format", format_name, FORMATS)
    with SpooledTemporaryFile(_SPOOL_IN_MEMORY_BYTES, "w+", encoding="utf-8", newline="") as spool:

        def fill(graph: Graph, _: object) -> None:
            spool.seek(0)
            spool.truncate(0)
            for line in FORMATS[format_name](graph):
                spool.write(f"{line}\n")

        index.read(fill)
        spool.seek(0)
        shutil.copyfileobj(spool, stream)


def _symbols(graph: Graph) -> Iterator[Symbol]:
    for file in graph.files():
        yield from graph.symbols_of_file(file.file_id)


def _edges(graph: Graph) -> Iterator[Json]:
    files = graph.files()
    families = {file.file_id: file.family for file in files}

    @cache
    def namesakes(name: str, family: str | None, from_test: bool) -> list[Symbol]:
        in_family = (symbol for symbol in graph.named(name) if families[symbol.file_id] == family)
        found = [symbol for symbol in in_family if could_be_called(symbol, from_test=from_test)]
        return found if len(found) <= MAX_POSSIBLE_TARGETS else []

    def order(edge: Edge) -> tuple[str, int, int, int, str, int]:
        source = graph.symbol(edge.source)
        return source.path, source.key, edge.line, edge.kind, graph.symbol(edge.target).id, edge.confidence

    for file in files:
        edges = graph.file_edges(file.file_id)
        edges += containing_edges(graph.symbols_of_file(file.file_id))
        edges += [
            Edge(source, EdgeKind.CALLS, target.key, line, Confidence.POSSIBLE)
            for source, name, line in graph.unresolved_calls(*key_range(file.file_id))
            for target in namesakes(name, file.family, graph.symbol(source).is_test)
        ]
        edges.sort(key=order)
        for edge in edges:
            yield edge.to_json(graph.symbol(edge.source).id, graph.symbol(edge.target).id)


def _jsonl(graph: Graph) -> Iterator[str]:
    yield from (json.dumps({"type": "symbol", **symbol.to_json()}) for symbol in _symbols(graph))
    yield from (json.dumps({"type": "edge", **edge}) for edge in _edges(graph))


def _graphml(graph: Graph) -> Iterator[str]:
    import networkx

    network: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    for symbol in _symbols(graph):
        # XML cannot hold control characters, and docs can.
        details = {k: _printable(v) if isinstance(v, str) else v for k, v in symbol.to_json().items() if k != "id"}
        network.add_node(symbol.id, **details)
    for number, edge in enumerate(_edges(graph)):
        network.add_edge(edge.pop("source"), edge.pop("target"), key=number, **edge)
    yield from networkx.generate_graphml(network)


def _printable(text: str) -> str:
    return "".join(char for char in text if char.isprintable())


def _distinct_edges(graph: Graph) -> Iterator[tuple[str, str, str, bool]]:
    """A drawing needs one arrow for a pair, not one for each call site."""
    arrows = ((row["source"], row["target"], row["kind"], row["confidence"] == "possible") for row in _edges(graph))
    yield from dict.fromkeys(arrows)


def _dot(graph: Graph) -> Iterator[str]:
    def quote(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    yield "digraph synapses {"
    yield from (f"  {quote(symbol.id)} [label={quote(symbol.qualified_name)}];" for symbol in _symbols(graph))
    for source, target, kind, is_guess in _distinct_edges(graph):
        yield f'  {quote(source)} -> {quote(target)} [label="{kind}"{", style=dashed" if is_guess else ""}];'
    yield "}"


def _mermaid(graph: Graph) -> Iterator[str]:
    yield "flowchart LR"
    nodes: dict[str, str] = {}
    for symbol in _symbols(graph):
        nodes[symbol.id] = f"n{len(nodes)}"
        label = "".join(char if char.isalnum() or char in "./ " else f"#{ord(char)};" for char in symbol.qualified_name)
        yield f'  {nodes[symbol.id]}["{label}"]'
    for source, target, kind, is_guess in _distinct_edges(graph):
        yield f"  {nodes[source]} {'-.->' if is_guess else '-->'}|{kind}| {nodes[target]}"


FORMATS: dict[str, Callable[[Graph], Iterator[str]]] = {
    "jsonl": _jsonl,
    "graphml": _graphml,
    "dot": _dot,
    "mermaid": _mermaid,
}

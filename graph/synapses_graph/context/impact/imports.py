"""Find the lines that import a symbol by its name. An import's edge leads only to the file."""

import re
from collections.abc import Iterator, Sequence

from synapses_graph.context.impact.dependents import Dependent
from synapses_graph.context.impact.signature_text import statement_lines
from synapses_graph.context.neighbours import HIERARCHY_KINDS, USE_KINDS
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import (
    JOINED_KINDS,
    ORDINAL_BITS,
    UNNAMED_KINDS,
    Confidence,
    EdgeKind,
    Symbol,
    SymbolKind,
    symbol_key,
)

_STARTS_IMPORT = re.compile(r"\s*(?:(?:from|import|(?:pub\S* )?use|using)\b|export .* from |.*\brequire\()")
_CONTINUES_IMPORT = re.compile(r"[\w\s,]+(?:\)|\};?|\} from .*)?")


def is_import_line(line: str) -> bool:
    """Judge by its text alone whether a line could be a part of an import statement."""
    return bool(_STARTS_IMPORT.match(line) or _CONTINUES_IMPORT.fullmatch(line))


def import_statement_lines(lines: Sequence[str], line: int) -> range:
    """Return the statement whose edge is on a line. In `} from "./tax"` the names come before that line."""
    is_closing = lines[line - 1].lstrip().startswith("}")
    first = next((n for n in range(line - 1, 0, -1) if "{" in lines[n - 1]), line) if is_closing else line
    return range(first, statement_lines(lines, line).stop)


def find_importers(graph: Graph, symbol: Symbol) -> Iterator[Dependent]:
    if symbol.kind in (SymbolKind.FILE, *UNNAMED_KINDS, *JOINED_KINDS) or symbol.outermost_key != symbol.key:
        return
    uses = [edge for kind in (*USE_KINDS, *HIERARCHY_KINDS) for edge in graph.edges_to(symbol.key, kind)]
    is_top_level = symbol.parent_key == symbol_key(symbol.file_id)
    imports = graph.edges_to(symbol_key(symbol.file_id), EdgeKind.IMPORTS) if is_top_level else []
    # A member is imported only with its owner's name, as Java's static imports are.
    owner = "" if is_top_level else symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]
    word = re.compile(rf"(?<![\w$]){re.escape(symbol.name)}(?![\w$/'\"])(?!\S* import )")
    explained = graph.count_uses_by_line(symbol.name)
    files = graph.symbols({symbol_key(edge.source >> ORDINAL_BITS) for edge in (*uses, *imports)})
    for file in sorted(files, key=lambda file: file.path):
        if file.file_id == symbol.file_id or not is_code(file.path):
            continue
        lines = graph.lines(file.file_id)
        found = [n for n, line in enumerate(lines, 1) if symbol.name in line and owner in line and word.search(line)]
        found = [n for n in found if is_import_line(lines[n - 1]) and (file.file_id, n) not in explained]
        placed = zip(found, graph.symbols_at(file.file_id, found) if found else (), strict=True)
        if numbers := [n for n, around in placed if around.key == file.key or _STARTS_IMPORT.match(lines[n - 1])]:
            yield Dependent(file, f"imports {symbol.qualified_name}", 1, Confidence.EXACT, numbers)

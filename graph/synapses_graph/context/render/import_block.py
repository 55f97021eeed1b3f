"""Find a file's block of imports, which an edit that uses a new name has to read or extend."""

import re

from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol, SymbolKind

_IMPORT = re.compile(
    r"""\s*(?: import[\s{("'*] | from\s+\S+\s+import\b | (?:global\s+)?using\s+[\w. =]+; | \#\s*include\s*[<"]
        | (?:pub(?:\(\w+\))?\s+)?use\s+(?:function\s|const\s)?[\w\\]*(?:[;:\\{,]|\sas\s)
        | require(?:_relative|_once)?[\s(]+["'] | (?:const|let|var)\s(?:[^=]+=\s*require\(|\{$) )""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_MAX_LINES_READ = 200


def import_block(graph: Graph, symbol: Symbol) -> list[int]:
    """Return the lines from the first import of a symbol's file to the last one above the file's own code."""
    members = [s for s in graph.symbols_of_file(symbol.file_id)[1:] if s.start_line < s.end_line and not _wraps_file(s)]
    lines = graph.lines(symbol.file_id)[: min((member.start_line - 1 for member in members), default=_MAX_LINES_READ)]
    numbers, depth, is_in_string = [], 0, False
    for number, line in enumerate(lines[:_MAX_LINES_READ] if is_code(symbol.path) else (), 1):
        is_in_string ^= line.count('"""') % 2 == 1  # A docstring's examples have imports too.
        if not is_in_string and (depth > 0 or _IMPORT.match(line)):
            code = _COMMENT.sub("", line)
            depth += sum(map(code.count, "({")) - sum(map(code.count, ")}"))
            numbers.append(number)
    return list(range(numbers[0], numbers[-1] + 1)) if numbers else []


def _wraps_file(symbol: Symbol) -> bool:
    """A namespace or a single-file component starts above the imports that it holds."""
    return symbol.start_line == 1 or symbol.kind is SymbolKind.MODULE

"""Decide whether a file's syntax error could have kept a forbidden use out of the graph."""

import re
from collections.abc import Set

from synapses_graph.index.dependencies import dotted_name_at, load_file_facts
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import UnreadFile
from synapses_graph.languages.facts import Op
from synapses_graph.model import EdgeKind

_IMPORT_KEYWORD = re.compile(r"^\s*(?:#\s*include|from|use|using)\b|\b(?:import|require\w*)\b|\bfrom\s*[\"']")
_COMMENT = re.compile(r"^\s*(?:#(?!\s*include)|/?\*|--).*|(?:^|\s)//.*|\s#\s.*")
_STRING_LITERAL = re.compile(r"\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])*'")
_MODULE_NAME_SEGMENT = re.compile(r"[\w-]+")
_IDENTIFIER = re.compile(r"\w+")
_LINES_BEFORE_ERROR = 3  # The lost statement may begin above the line at which the parser gave up.


def syntax_error_may_hide_use(graph: Graph, file_id: int, file: UnreadFile, modules: Set[str], names: Set[str]) -> bool:
    """Return whether the parser missed an import of `modules` or a use of `names`, from the error's line onward."""
    error = re.search(r"syntax error near line (\d+)", file.reason)
    first = max(int(error[1]) - _LINES_BEFORE_ERROR, 1) if error else 1
    body = load_file_facts(graph, file_id, file.path)[2]
    rows = body.expressions
    imported = {word for op, name, _, _ in rows if op == Op.MODULE for word in _MODULE_NAME_SEGMENT.findall(name)}
    imported.update(*(dotted_name_at(rows, row)[0] for kind, _, _, row in body.sites if kind is EdgeKind.IMPORTS))
    import_lines = {line for kind, _, line, _ in body.sites if kind is EdgeKind.IMPORTS}
    seen = {word for _, name, _, _ in rows for word in _IDENTIFIER.findall(name)}
    seen.update(symbol.name for symbol in graph.symbols_of_file(file_id))
    for number, line in enumerate(graph.lines(file_id)[first - 1 :], first):
        code = _COMMENT.sub("", line)
        unquoted = _STRING_LITERAL.sub('""', code)
        if _IMPORT_KEYWORD.search(unquoted) and number not in import_lines:
            if modules & set(_MODULE_NAME_SEGMENT.findall(code)) - imported:
                return True
        elif names & set(_IDENTIFIER.findall(unquoted)) - seen:
            return True
    return False

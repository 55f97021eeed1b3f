"""Read the conditions under which a use runs. Indentation shows them in every language."""

import re
from collections.abc import Iterator

from synapses_graph.context.neighbours import Neighbour
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS

_MAX_LINES_SEARCHED = 300
_BRANCH = re.compile(r"[\s}]*(?:if|elif|else|except|catch|case|when|unless|rescue|default)\b")
_METHOD_TEST = re.compile(r"""(?i:method) ===? ["'](GET|POST|PUT|PATCH|DELETE)["']""")
_ALTERNATIVE = re.compile(r"\bor\b|\|\|")
_SENT_METHOD = re.compile(r"(?i)\b(get|post|put|patch|delete|options)\(")


def conditions_around(graph: Graph, user: Neighbour) -> list[str]:
    """Return, for each line of a use in a function, the headers of the branches that it is in."""
    if user.symbol.kind not in CALLABLE_KINDS:
        return []
    lines, first = graph.lines(user.symbol.file_id), user.symbol.body_line
    return ["\n".join(_headers(lines, max(first, line - _MAX_LINES_SEARCHED), line)) for line in user.lines]


def _headers(lines: list[str], first: int, line: int) -> Iterator[str]:
    indent = len(lines[line - 1]) - len(lines[line - 1].lstrip())
    for text in reversed(lines[first - 1 : line - 1]):
        if (stripped := text.lstrip()) and len(text) - len(stripped) < indent:
            indent = len(text) - len(stripped)
            if _BRANCH.match(text):
                yield stripped


def method_required_by(conditions: list[str]) -> str:
    """Return the HTTP method that all the conditions test for, as `if request.method == "POST":` does."""
    tests = (None if _ALTERNATIVE.search(condition) else _METHOD_TEST.search(condition) for condition in conditions)
    methods = {test[1] if test else "" for test in tests}
    return methods.pop() if len(methods) == 1 else ""


def methods_sent_by(graph: Graph, requester: Neighbour) -> set[str]:
    lines = graph.lines(requester.symbol.file_id)
    return {found[1].upper() for line in requester.lines for found in _SENT_METHOD.finditer(lines[line - 1])}

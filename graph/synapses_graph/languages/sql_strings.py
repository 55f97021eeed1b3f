"""Find the strings in source code that are SQL statements, in the same way for every grammar."""

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from synapses_graph.languages.grammar import text_of

SQL_HOLE: Final = "_hole_"  # It replaces a part of a statement that is known only at run time.
_VERBS = (
    r"SELECT\s|(?:INSERT|REPLACE|MERGE)(?:\s+[A-Z]+){0,2}\s+INTO\s|UPDATE\s+\S+\s+(?:\w+\s+){0,2}SET\s|DELETE\s+FROM\s"
    r"|(?:CREATE|ALTER|DROP|TRUNCATE)(?:\s+[A-Z]+){0,3}\s+(?:TABLE|INDEX|VIEW)\s|WITH\s+(?:RECURSIVE\s+)?\w+\s+AS\s*\("
)
# A sentence such as "Select a user from the list" has a capital and small letters, and SQL hardly ever does.
_LOWER_CASE_VERBS = re.sub(r"(?<!\\)[A-Z]", lambda letter: letter[0].lower(), _VERBS)
_STATEMENT_START = re.compile(rf"""["'`][\s(]*+(?:--.*+\s*+)*+(?={_VERBS}|{_LOWER_CASE_VERBS})""".encode())
_STRING_TYPE = re.compile(r"string|heredoc|escape_sequence")
_CONTENT_TYPE = re.compile(r"(?:content|fragment)$")
_DELIMITER_TYPE = re.compile(r"(?:start|end|quote|comment)$")
_SUM_TYPES = frozenset({"binary_expression", "binary_operator"})
_ESCAPE = re.compile(r"""\\(?:(["'`])|[nrt]|(?=\n))""")
_MAX_STATEMENT_BYTES = 100_000


def find_sql_strings(root: Node, source: bytes) -> Iterator[tuple[int, str]]:
    """Yield the first line and the text of each. The text has the same line breaks as the source."""
    done_until = 0
    for found in _STATEMENT_START.finditer(source):
        node = root.descendant_for_byte_range(found.end(), found.end() + 1) if found.start() >= done_until else None
        if node is None or not _STRING_TYPE.search(node.type):
            continue
        while node.parent is not None and (_STRING_TYPE.search(node.parent.type) or _is_first_summand(node)):
            node = node.parent
        done_until = node.end_byte
        if node.end_byte - node.start_byte <= _MAX_STATEMENT_BYTES:
            yield node.start_point[0] + 1, _joined_text(node)


def _is_first_summand(node: Node) -> bool:
    operator = node.next_sibling
    while operator is not None and operator.is_extra:
        operator = operator.next_sibling
    return node.prev_sibling is None and operator is not None and operator.type == "+"


def _joined_text(whole: Node) -> str:
    pieces, line, pending = [], whole.start_point[0], [whole]
    while pending:
        node = pending.pop()
        if _DELIMITER_TYPE.search(node.type):
            continue
        if _CONTENT_TYPE.search(node.type) or node.type == "escape_sequence":
            text = _ESCAPE.sub(lambda escape: escape[1] or " ", text_of(node))
        elif node.type == "verbatim_string_literal":
            text = text_of(node)[2:-1].replace('""', '"')
        elif node.type in _SUM_TYPES or (_STRING_TYPE.search(node.type) and "interpolation" not in node.type):
            pending += node.named_children[::-1]
            continue
        else:
            text = SQL_HOLE
        pieces.append("\n" * (node.start_point[0] - line) + text)
        line = node.start_point[0] + text.count("\n")
    return "".join(pieces)

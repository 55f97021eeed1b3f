"""Read the text of strings so that each word stays on its line, as a query that spans lines needs."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from synapses_graph.languages.grammar import subnodes, text_of

_ESCAPE = re.compile(r"\\[^\n]?")
_QUERY_START = re.compile(rb'"+[\s\\]*(?:select|from|update|delete|insert|with)\b', re.IGNORECASE)
_MEMBER_BODIES = frozenset({"class_body", "interface_body", "enum_body_declarations", "program"})
_MAX_NODES_SEARCHED = 2000


def is_text(node: Node) -> bool:
    return node.type == "string_literal" or (node.type == "binary_expression" and b'"' in (node.text or b""))


def laid_out(expressions: Sequence[Node]) -> str:
    """Join strings and concatenations, with `;` between them, and `?` for each operand that is no literal."""
    pieces, line = [], expressions[0].start_point[0]
    for expression in expressions:
        for operand in _operands(expression):
            text = "?"
            if operand.type == "string_literal":
                text = _ESCAPE.sub(lambda found: '"' if found[0] == '\\"' else " ", _unquoted(text_of(operand)))
            pieces += ["\n" * (operand.start_point[0] - line), text]
            line = operand.start_point[0] + text.count("\n")
        pieces.append(";")
    return "".join(pieces[:-1])


def _unquoted(literal: str) -> str:
    return literal[3:-3] if literal.startswith('"""') else literal[1:-1]


def _operands(expression: Node) -> Iterator[Node]:
    pending = [expression]
    while pending:
        node = pending.pop()
        if node.type == "binary_expression":
            pending += reversed(subnodes(node))
        else:
            yield node


def query_at(string: Node) -> list[Node]:
    """Return the expression that a query begins in, and the later strings of its block that may be appended to it."""
    while string.parent is not None and string.parent.type == "binary_expression":
        string = string.parent
    statement = string
    while statement.parent is not None and statement.parent.type != "block":
        if statement.parent.type in _MEMBER_BODIES:
            return [string]
        statement = statement.parent
    parts, pending = [string], subnodes(statement.parent)[::-1]
    for _ in range(_MAX_NODES_SEARCHED):
        if not pending:
            break
        node = pending.pop()
        if node.end_byte <= string.end_byte:
            continue
        if not is_text(node):
            pending += reversed(node.named_children)
        elif _QUERY_START.match(node.text or b""):
            break
        elif b" " in (node.text or b"") and node.start_byte > string.end_byte:
            parts.append(node)
    return parts

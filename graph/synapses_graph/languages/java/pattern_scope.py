"""Where a pattern's variable is in scope: only where the pattern is sure to have matched (JLS 6.3.1 and 6.3.2)."""

from collections.abc import Iterator

from tree_sitter import Node

from synapses_graph.languages.grammar import child, text_of

_JUMPS = frozenset({"return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement"})
_LOOPS = frozenset({"while_statement", "for_statement", "do_statement"})


def spans_in_scope(pattern: Node) -> Iterator[tuple[int, int]]:
    """Yield ranges of bytes."""
    node = pattern
    while node.type not in ("instanceof_expression", "switch_label") and node.parent is not None:
        node = node.parent
    if node.type == "switch_label":
        yield pattern.end_byte, (node.parent or node).end_byte
        return
    when = True  # The value that `node` has if the pattern matched.
    while (parent := node.parent) is not None:
        operator = text_of(written) if (written := child(parent, "operator")) else ""
        if operator == "!":
            when = not when
        elif operator == ("&&" if when else "||"):
            yield node.end_byte, parent.end_byte
        elif parent.type != "parenthesized_expression":
            if child(parent, "condition") == node:
                yield from _guarded_by(parent, when=when)
            return
        node = parent


def _guarded_by(statement: Node, *, when: bool) -> Iterator[tuple[int, int]]:
    rest_of_block = statement.end_byte, (statement.parent or statement).end_byte
    if statement.type in _LOOPS:
        yield ((child(statement, "condition") or statement).end_byte, statement.end_byte) if when else rest_of_block
        return
    branches = child(statement, "consequence"), child(statement, "alternative")
    matched, failed = branches if when else branches[::-1]
    if matched is not None:
        yield matched.byte_range
    if _always_jumps(failed):
        yield rest_of_block


def _always_jumps(statement: Node | None) -> bool:
    while statement is not None and statement.type in ("block", "try_statement", "synchronized_statement"):
        statement = child(statement, "body") or child(statement, -1)
    if statement is not None and statement.type == "if_statement":
        return all(_always_jumps(child(statement, branch)) for branch in ("consequence", "alternative"))
    return statement is not None and statement.type in _JUMPS

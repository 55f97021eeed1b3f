"""A pattern's variable is in scope only where the pattern is sure to have matched (JLS 6.3.1 and 6.3.2)."""

from collections.abc import Iterator

from tree_sitter import Node

from synapses_graph.languages.grammar import child, text_of

_JUMP_NODE_TYPES = ("return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement")
_LOOP_NODE_TYPES = frozenset({"while_statement", "for_statement", "do_statement"})


def pattern_variable_spans(pattern: Node) -> Iterator[tuple[int, int]]:
    node = pattern
    while node.type not in ("instanceof_expression", "switch_label") and node.parent is not None:
        node = node.parent
    if node.type == "switch_label":
        yield pattern.end_byte, (node.parent or node).end_byte
        return
    value_on_match = True  # This is what `node` evaluates to if the pattern matched.
    while (parent := node.parent) is not None:
        operator = text_of(operator_node) if (operator_node := child(parent, "operator")) else ""
        if operator == "!":
            value_on_match = not value_on_match
        elif operator == ("&&" if value_on_match else "||"):
            yield node.end_byte, parent.end_byte
        elif parent.type != "parenthesized_expression":
            if child(parent, "condition") == node:
                yield from _spans_guarded_by(parent, if_true=value_on_match)
            return
        node = parent


def _spans_guarded_by(statement: Node, *, if_true: bool) -> Iterator[tuple[int, int]]:
    rest_of_block = statement.end_byte, (statement.parent or statement).end_byte
    if statement.type in _LOOP_NODE_TYPES:
        yield ((child(statement, "condition") or statement).end_byte, statement.end_byte) if if_true else rest_of_block
        return
    branches = child(statement, "consequence"), child(statement, "alternative")
    matched, failed = branches if if_true else branches[::-1]
    if matched is not None:
        yield matched.byte_range
    if _always_jumps(failed):
        yield rest_of_block


def _always_jumps(statement: Node | None) -> bool:
    while statement is not None and statement.type in ("block", "try_statement", "synchronized_statement"):
        statement = child(statement, "body") or child(statement, -1)
    if statement is not None and statement.type == "if_statement":
        return all(_always_jumps(child(statement, branch)) for branch in ("consequence", "alternative"))
    return statement is not None and statement.type in _JUMP_NODE_TYPES

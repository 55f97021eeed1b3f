"""Find the code in which a test such as `$x instanceof Cart` is known to be true."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of

BLOCKS = frozenset({"compound_statement", "colon_block", "case_statement", "default_statement", "program"})
_JUMPS = frozenset({"return_statement", "continue_statement", "break_statement", "exit_statement", "goto_statement"})
_NEVER_RETURNS = re.compile(
    r"(?:throw|die|exit)\b|(?:\$this->|self::|static::)?(?:abort|fail|markTest\w+|throw\w*)\(", re.IGNORECASE
)
_ASSERTS_TRUE = re.compile(r"\\?(?:assert|abort_unless|throw_unless)|assertTrue")
_ASSERTS_FALSE = re.compile(r"\\?(?:abort_if|throw_if)|assertFalse")

Span = tuple[int, int]


def spans_where_true(test: Node) -> Iterator[Span]:
    """Walk outwards from a test. `outcome` is the value of the current node that implies the test's truth."""
    node, outcome = test, True
    while (parent := node.parent) is not None:
        kind = parent.type
        if kind == "unary_op_expression" and text_of(parent).startswith("!"):
            outcome = not outcome
        elif kind == "binary_expression":
            operator = text_of(child(parent, "operator") or parent).lower()
            if operator in ("===", "==") and b"false" in [(side.text or b"").lower() for side in subnodes(parent)]:
                outcome = not outcome
            elif operator not in (("&&", "and") if outcome else ("||", "or")):
                return
            elif node.end_byte < parent.end_byte:
                yield node.end_byte, parent.end_byte
        elif kind != "parenthesized_expression":
            yield from _spans_of_branches(node, parent, outcome)
            return
        node = parent


def _spans_of_branches(condition: Node, parent: Node, outcome: bool) -> Iterator[Span]:
    kind, body = parent.type, child(parent, "body")
    if kind == "conditional_expression" and condition == child(parent, "condition"):
        if branch := body if outcome else child(parent, "alternative"):
            yield branch.byte_range
    elif kind in ("if_statement", "else_if_clause", "while_statement") and body is not None:
        yield from _spans_of_statement(condition, parent, body, outcome)
    elif kind == "case_statement" and outcome:
        previous = parent.prev_named_sibling
        if previous is None or previous.type != "case_statement" or _leaves(previous):
            yield condition.end_byte, parent.end_byte
    elif kind == "match_condition_list" and outcome and parent.named_child_count == 1 and parent.parent:
        yield condition.end_byte, parent.parent.end_byte
    elif kind == "argument" and (call := parent.parent and parent.parent.parent):
        name = child(call, "function") or child(call, "name")
        if name and (_ASSERTS_TRUE if outcome else _ASSERTS_FALSE).fullmatch(text_of(name)):
            yield rest_of_block(call)


def _spans_of_statement(condition: Node, clause: Node, body: Node, outcome: bool) -> Iterator[Span]:
    statement = (clause.parent or clause) if clause.type == "else_if_clause" else clause
    if outcome:
        yield body.byte_range
        others = clause.children_by_field_name("alternative")
        is_sure = len(others) == 1 and others[0].type == "else_clause" and _leaves(child(others[0], "body"))
    else:
        if body.end_byte < statement.end_byte:
            yield body.end_byte, statement.end_byte
        is_sure = clause.type == "if_statement" and (_leaves(body) or _assigns(body, condition))
    if is_sure:
        yield rest_of_block(clause)


def rest_of_block(node: Node) -> Span:
    block = node.parent
    while block is not None and block.type not in BLOCKS:
        block = block.parent
    return node.end_byte, (block or node).end_byte


def _leaves(body: Node | None) -> bool:
    last = child(body, -1) if body is not None and body.type in BLOCKS else body
    return last is not None and (last.type in _JUMPS or bool(_NEVER_RETURNS.match(text_of(last))))


def _assigns(body: Node, condition: Node) -> bool:
    """Recognize `if (!$x instanceof Cart) { $x = ...; }`, which converts the value."""
    target = child(body, -1, 0, "left") if body.type in BLOCKS else None
    return target is not None and f"{text_of(target)} instanceof" in text_of(condition)

"""Find where a type test is known to hold, so that the tested value has that type."""

from collections.abc import Iterator

from tree_sitter import Node

from synapses_graph.languages.grammar import child, children_of_type, nth_parent, subnodes
from synapses_graph.languages.kotlin.types import first_child, node_after

Span = tuple[int, int]
_STATEMENT_LISTS = ("block", "lambda_literal", "source_file")
_ASSERTIONS = (b"require", b"check", b"assertTrue")
_NEVER_RETURNING = (b"error", b"fail", b"TODO", b"break", b"continue")


def narrowing(test: Node) -> tuple[Node | None, Node | None, list[Span]]:
    """Return the tested expression, its type, and the spans in which it has that type."""
    if test.type == "type_test":
        return _tested_by_when(test)
    subject, tested = child(test, "left"), child(test, "right")
    if test.type == "as_expression":
        is_asserted = first_child(test, "as") is not None or _is_left_of_jump(test)
        return subject, tested, [_rest_of_block(test)] if is_asserted else []
    return subject, tested, list(_spans_where(test, holds=first_child(test, "is") is not None))


def _tested_by_when(test: Node) -> tuple[Node | None, Node | None, list[Span]]:
    entry, when = test.parent, nth_parent(test, 2)
    header = first_child(when, "when_subject")
    subject = child(first_child(header, "variable_declaration"), 0) or child(header, -1)
    if entry is None or when is None or len(children_of_type(entry, "type_test")) > 1:
        return None, None, []
    is_negated = first_child(test, "is") is None
    return (
        subject,
        child(test, -1),
        [(entry.end_byte, when.end_byte) if is_negated else (test.end_byte, entry.end_byte)],
    )


def _spans_where(condition: Node, *, holds: bool) -> Iterator[Span]:
    """Yield the spans that are reached only if the condition has the value `holds`."""
    while (parent := condition.parent) is not None:
        kind, operator = parent.type, child(parent, "operator")
        if kind == "binary_expression" and operator is not None and operator.type == ("&&" if holds else "||"):
            yield condition.end_byte, parent.end_byte
        elif kind == "unary_expression" and operator is not None and operator.type == "!":
            holds = not holds
        elif kind != "parenthesized_expression":
            yield from _branches(parent, condition, holds=holds)
            return
        condition = parent


def _branches(statement: Node, condition: Node, *, holds: bool) -> Iterator[Span]:
    kind = statement.type
    if kind in ("if_expression", "while_statement") and child(statement, "condition") == condition:
        keyword = first_child(statement, "else")
        middle = keyword.start_byte if keyword else statement.end_byte
        yield (condition.end_byte, middle) if holds else (middle, statement.end_byte)
        if _is_jump(node_after(statement, "else" if holds else ")")):
            yield statement.end_byte, _rest_of_block(statement)[1]
    elif kind == "when_entry" and condition in statement.children_by_field_name("condition"):
        yield (
            (condition.end_byte, statement.end_byte)
            if holds
            else (statement.end_byte, (statement.parent or statement).end_byte)
        )
    elif (
        kind == "value_argument"
        and holds
        and (callee := child(nth_parent(statement, 2), 0))
        and callee.text in _ASSERTIONS
    ):
        yield _rest_of_block(statement)


def _is_jump(node: Node | None) -> bool:
    if node is not None and node.type == "block":
        node = next(reversed(subnodes(node)), None)
    if node is not None and node.type == "call_expression":
        node = child(node, 0)
    return node is not None and (
        node.type in ("return_expression", "throw_expression") or node.text in _NEVER_RETURNING
    )


def _is_left_of_jump(node: Node) -> bool:
    parent = node.parent
    return parent is not None and parent.type == "binary_expression" and _is_jump(child(parent, "right"))


def _rest_of_block(node: Node) -> Span:
    block = node
    while block.parent is not None and block.type not in (*_STATEMENT_LISTS, "function_body", "when_entry"):
        block = block.parent
    return node.end_byte, block.end_byte

"""Record the strings of Go code that may name a symbol: struct tags, and the arguments of a few methods."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.go import MEMBER_NAME, SCANNED_FIELD, STATEMENT, TAG
from synapses_graph.languages.grammar import child, text_of

STRING_NODES = frozenset({"interpreted_string_literal", "raw_string_literal"})
_DATABASE_TAG = re.compile(r'\b(gorm|db):"([^"]*)"')
_NAMES_A_FIELD = re.compile(r"(?i)foreignkey:|references:|field=|required_(?:if|unless|with)").search
_ONLY_RETURN = re.compile(rb'\{\s*return (?:["`]([\w.]+)["`]|(\w+))\s*\}')
_MAX_CONCATENATIONS = 40


def string_of(node: Node | None) -> str:
    """Return the text of a string, a concatenation or a `fmt.Sprintf`. A part that is not a literal becomes `?`."""
    if (
        node is not None
        and node.type == "call_expression"
        and text_of(child(node, "function") or node) == "fmt.Sprintf"
    ):
        return re.sub(r"%[sdvq]", "?", string_of(child(node, "arguments", 0)))
    parts: list[Node | None] = []
    while node is not None and node.type == "binary_expression" and len(parts) < _MAX_CONCATENATIONS:
        parts.append(child(node, "right"))
        node = child(node, "left")
    texts = [_content(part) if part and part.type in STRING_NODES else None for part in (node, *reversed(parts))]
    return "".join("?" if text is None else text for text in texts) if any(texts) else ""


def _content(literal: Node) -> str:
    text = text_of(literal)[1:-1]
    return text if literal.type == "raw_string_literal" else text.replace('\\"', '"').replace("\\n", " ")


def returned_string(function: Node, source: bytes) -> str:
    """Return the string that is a function's only result. It may be a constant of the same file."""
    body = child(function, "body")
    found = _ONLY_RETURN.fullmatch(source, *body.byte_range) if body else None
    if found and found[2]:
        found = re.search(rb'\b%s\b[\w ]*= *"([\w.]+)"' % found[2], source)
    return found[1].decode() if found else ""


def record_tag(adapter: BlockExtractor, field: DefinitionDraft, tag: Node) -> None:
    text = _content(tag)
    field.declaration.literals = dict(_DATABASE_TAG.findall(text)) or None
    if _NAMES_A_FIELD(text):
        symbols = (partial(adapter.table.symbol, ordinal) for ordinal in (field.ordinal, field.declaration.parent))
        adapter.add_written_name(tag, text, TAG, *symbols)


def _record_own_members(position: int, adapter: BlockExtractor, callee: Node, arguments: list[Node]) -> None:
    """The argument may name a method of the receiver, as in `mock.On("Save")`."""
    if position < len(arguments) and (name := string_of(arguments[position])).isidentifier():
        receiver = child(callee, "operand") or callee
        adapter.add_written_name(arguments[position], name, MEMBER_NAME, receiver, receiver)


def _record_members_of_first(adapter: BlockExtractor, callee: Node, arguments: list[Node]) -> None:
    """The later arguments may name members of the first, as in `wire.Struct(new(App), "DB")`."""
    for argument in arguments[1:]:
        if (name := string_of(argument)).isidentifier():
            adapter.add_written_name(argument, name, MEMBER_NAME, child(callee, "operand") or callee, arguments[0])


def _record_statement(sql: int, value: int, adapter: BlockExtractor, callee: Node, arguments: list[Node]) -> None:
    if max(sql, value) < len(arguments) and " " in (text := string_of(arguments[sql])):
        adapter.add_written_name(arguments[sql], text, STATEMENT, child(callee, "operand") or callee, arguments[value])


def _record_scanned_fields(adapter: BlockExtractor, _callee: Node, arguments: list[Node]) -> None:
    for target in (child(argument, "operand") for argument in arguments if argument.type == "unary_expression"):
        holder, field = child(target, "operand"), child(target, "field")
        if holder is not None and field is not None:
            adapter.add_written_name(field, text_of(field), SCANNED_FIELD, holder)


RECORDER_BY_METHOD: dict[bytes, Callable[[BlockExtractor, Node, list[Node]], None]] = {
    b"Scan": _record_scanned_fields,
    **dict.fromkeys((b"On", b"MethodCalled"), partial(_record_own_members, 0)),
    **dict.fromkeys((b"AssertCalled", b"AssertNotCalled", b"AssertNumberOfCalls"), partial(_record_own_members, 1)),
    **dict.fromkeys((b"Struct", b"FieldsOf", b"IgnoreFields"), _record_members_of_first),
    **dict.fromkeys((b"Get", b"Select"), partial(_record_statement, 1, 0)),
    **dict.fromkeys((b"GetContext", b"SelectContext"), partial(_record_statement, 2, 1)),
    **dict.fromkeys((b"NamedExec", b"NamedQuery"), partial(_record_statement, 0, 1)),
    **dict.fromkeys((b"NamedExecContext", b"NamedQueryContext"), partial(_record_statement, 1, 2)),
}

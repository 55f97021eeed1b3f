"""Split an ADR into statements. A statement is a line with the lines that it wraps onto, or a table cell."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from synapses.knowledge.adrs.markdown import MarkdownDocument

_MARKDOWN_BLOCK_START = re.compile(r"(?:[-*+]|\d+[.)]|#+)\s|\||[-=_*]{3,}$")
_FIELD_LABEL = re.compile(r"(?:[-*+] +)?[*_]{0,2}\w[\w -]{0,30}[*_]{0,2}:(?:[*_ ]|$)")
_ONE_WORD = re.compile(r"[\W\d_]*[^\W\d_]+[\W\d_]*")
_SENTENCE_END_OR_BREAK = re.compile(r"(?:[.!?][*_~)]*|\\|<br ?/?>)$")
_UNFINISHED_LINE_END = re.compile(
    r"(?i)(?:\b(?:a|and|are|be|been|being|by|in|is|longer|never|nor|not|of|or|partially|partly|the|to|was|were"
    r"|super[sc]edes)|[,&(]|n't)$"
)
_LABEL_WITHOUT_VALUE = re.compile(r"(?i)[\W_]*(?:status|super[sc]ede(?:s|d by))[*_]*:[*_]*")
_LINE_TAIL_LENGTH = 20  # Only this many characters are searched to see how a line ends.
_TABLE_CELL = re.compile(r"(?:\\.|[^|])*")


class LineFragment(NamedTuple):
    line: int
    column: int
    text: str


class AdrStatement(NamedTuple):
    fragments: tuple[LineFragment, ...]
    is_cell: bool = False

    @property
    def text(self) -> str:
        return " ".join(fragment.text for fragment in self.fragments)

    @property
    def line(self) -> int:
        return self.fragments[0].line

    def without_prefix(self, length: int) -> "AdrStatement":
        fragments = list(self.fragments)
        while len(fragments) > 1 and length >= len(fragments[0].text):
            length = max(length - len(fragments.pop(0).text) - 1, 0)
        line, column, text = fragments[0]
        return AdrStatement((LineFragment(line, column + length, text[length:]), *fragments[1:]), self.is_cell)


MarkdownTable = list[list[AdrStatement]]  # A table is a list of rows, with the header first.


def parse_blocks(document: MarkdownDocument, span: range) -> Iterator[AdrStatement | MarkdownTable]:
    number, lines = span.start, document.prose
    while number < span.stop:
        if "|" in lines[number] and (lines[number].lstrip()[0] == "|" or _is_table_separator(document, number + 1)):
            end = next((n for n in range(number, span.stop) if "|" not in lines[n]), span.stop)
            yield [_table_cells(n, lines[n]) for n in range(number, end) if not _is_table_separator(document, n)]
            number = end
        elif (first := _line_without_indent(document, number)).text:
            fragments = [first]
            while (number := number + 1) < span.stop:
                following = _line_without_indent(document, number)
                if not _is_continuation(fragments, following) or _is_table_separator(document, number + 1):
                    break
                fragments.append(following)
            yield AdrStatement(tuple(fragments))
        else:
            number += 1


def _is_table_separator(document: MarkdownDocument, number: int) -> bool:
    line = "".join(document.prose[number : number + 1])
    return not line.strip(" \t|:-") and "|" in line and "-" in line


def _line_without_indent(document: MarkdownDocument, number: int) -> LineFragment:
    line = document.prose[number]
    text = line.lstrip(" \t>")
    return LineFragment(number, len(line) - len(text), text)


def _table_cells(number: int, line: str) -> list[AdrStatement]:
    cells, start = [], line.index("|") + 1 if line.lstrip().startswith("|") else 0
    while start < len(line) and (cell := _TABLE_CELL.match(line, start)):
        column = start + min(len(cell[0]) - len(cell[0].lstrip()), len(cell[0].rstrip()) or 1)
        cells.append(AdrStatement((LineFragment(number, column, cell[0].strip()),), is_cell=True))
        start = cell.end() + 1
    return cells


def _is_continuation(before: list[LineFragment], fragment: LineFragment) -> bool:
    """Return whether a line continues a statement. Markdown joins all adjacent lines, but authors may not mean that."""
    first, last, text = before[0], before[-1].text, fragment.text
    is_in_a_link = last.count("[") > last.count("]")
    if not text or first.text.startswith("#") or (_MARKDOWN_BLOCK_START.match(text) and not is_in_a_link):
        return False
    is_label = bool(_FIELD_LABEL.match(text))
    if _LABEL_WITHOUT_VALUE.fullmatch(last):
        return not is_label
    if is_in_a_link or _UNFINISHED_LINE_END.search(last[-_LINE_TAIL_LENGTH:]):
        return not is_label or text[0].islower()
    if _SENTENCE_END_OR_BREAK.search(last[-_LINE_TAIL_LENGTH:]):
        return False
    if (_ONE_WORD.fullmatch(last) and len(before) == 1) or _FIELD_LABEL.match(first.text):
        is_indented = fragment.column > first.column
        return not is_label and (is_indented or bool(re.match(r"(?:by|and|in part)\b|\(", text)))
    return (text[0].islower() and not (last.endswith(")") and text.startswith("super"))) or text[0] in "[("


def replace_adr_statement(document: MarkdownDocument, statement: AdrStatement, text: str) -> MarkdownDocument:
    """Replace a statement's text. Comments on its lines stay, and a line that is left empty is removed."""
    for fragment in statement.fragments[::-1]:
        is_first = fragment is statement.fragments[0]
        new = (re.sub(r"(?<!\\)\|", r"\\|", text) if statement.is_cell else text) if is_first else ""
        line = document.lines[fragment.line]
        start = line.find(fragment.text, fragment.column)
        if start < 0:  # An HTML comment interrupts the fragment.
            line, start = document.prose[fragment.line], fragment.column
        line = line[:start] + new + line[start + len(fragment.text) :]
        document = document.with_lines(range(fragment.line, fragment.line + 1), [line] if line.strip(" \t>") else [])
    return document

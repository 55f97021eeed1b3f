"""What a record says, a statement at a time: a line with those that it wraps onto, or a cell of a table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from synapses.knowledge.adrs.document import Document

_BLOCK_START = re.compile(r"(?:[-*+]|\d+[.)]|#+)\s|\||[-=_*]{3,}$")
_LABEL = re.compile(r"(?:[-*+] +)?[*_]{0,2}\w[\w -]{0,30}[*_]{0,2}:(?:[*_ ]|$)")
_ONE_WORD = re.compile(r"[\W\d_]*[^\W\d_]+[\W\d_]*")
_FINISHED = re.compile(r"(?:[.!?][*_~)]*|\\|<br ?/?>)$")
_UNFINISHED = re.compile(
    r"(?i)(?:\b(?:a|and|are|be|been|being|by|in|is|longer|never|nor|not|of|or|partially|partly|the|to|was|were"
    r"|super[sc]edes)|[,&(]|n't)$"
)
_ONLY_A_LABEL = re.compile(r"(?i)[\W_]*(?:status|super[sc]ede(?:s|d by))[*_]*:[*_]*")
_TAIL = 20  # The characters of a line that say how it ends.
_CELL = re.compile(r"(?:\\.|[^|])*")


class Piece(NamedTuple):
    line: int
    column: int
    text: str


class Statement(NamedTuple):
    pieces: tuple[Piece, ...]
    is_cell: bool = False

    @property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def line(self) -> int:
        return self.pieces[0].line

    def after(self, count: int) -> "Statement":
        """Return it without its first characters."""
        pieces = list(self.pieces)
        while len(pieces) > 1 and count >= len(pieces[0].text):
            count = max(count - len(pieces.pop(0).text) - 1, 0)
        line, column, text = pieces[0]
        return Statement((Piece(line, column + count, text[count:]), *pieces[1:]), self.is_cell)


Table = list[list[Statement]]  # Its rows, the header first.


def blocks(document: Document, span: range) -> Iterator[Statement | Table]:
    number, lines = span.start, document.prose
    while number < span.stop:
        if "|" in lines[number] and (lines[number].lstrip()[0] == "|" or _is_rule(document, number + 1)):
            end = next((n for n in range(number, span.stop) if "|" not in lines[n]), span.stop)
            yield [_cells(n, lines[n]) for n in range(number, end) if not _is_rule(document, n)]
            number = end
        elif (first := _piece(document, number)).text:
            pieces = [first]
            while (number := number + 1) < span.stop and _continues(pieces, following := _piece(document, number)):
                if _is_rule(document, number + 1):
                    break
                pieces.append(following)
            yield Statement(tuple(pieces))
        else:
            number += 1


def _is_rule(document: Document, number: int) -> bool:
    line = "".join(document.prose[number : number + 1])
    return not line.strip(" \t|:-") and "|" in line and "-" in line


def _piece(document: Document, number: int) -> Piece:
    line = document.prose[number]
    text = line.lstrip(" \t>")
    return Piece(number, len(line) - len(text), text)


def _cells(number: int, line: str) -> list[Statement]:
    cells, start = [], line.index("|") + 1 if line.lstrip().startswith("|") else 0
    while start < len(line) and (cell := _CELL.match(line, start)):
        column = start + min(len(cell[0]) - len(cell[0].lstrip()), len(cell[0].rstrip()) or 1)
        cells.append(Statement((Piece(number, column, cell[0].strip()),), is_cell=True))
        start = cell.end() + 1
    return cells


def _continues(before: list[Piece], piece: Piece) -> bool:
    """Markdown would join any two lines, but people also write a statement a line with no gap between them."""
    first, last, text = before[0], before[-1].text, piece.text
    is_in_a_link = last.count("[") > last.count("]")
    if not text or first.text.startswith("#") or (_BLOCK_START.match(text) and not is_in_a_link):
        return False
    is_label = bool(_LABEL.match(text))
    if _ONLY_A_LABEL.fullmatch(last):
        return not is_label
    if is_in_a_link or _UNFINISHED.search(last[-_TAIL:]):
        return not is_label or text[0].islower()
    if _FINISHED.search(last[-_TAIL:]):
        return False
    if (_ONE_WORD.fullmatch(last) and len(before) == 1) or _LABEL.match(first.text):
        is_indented = piece.column > first.column
        return not is_label and (is_indented or bool(re.match(r"(?:by|and|in part)\b|\(", text)))
    return (text[0].islower() and not (last.endswith(")") and text.startswith("super"))) or text[0] in "[("


def rewritten(document: Document, statement: Statement, text: str) -> Document:
    """Put other text in its place. Comments on its lines stay, and a line with nothing left goes."""
    for piece in statement.pieces[::-1]:
        is_first = piece is statement.pieces[0]
        new = (re.sub(r"(?<!\\)\|", r"\\|", text) if statement.is_cell else text) if is_first else ""
        line = document.lines[piece.line]
        start = line.find(piece.text, piece.column)
        if start < 0:  # A comment stands in the middle of it.
            line, start = document.prose[piece.line], piece.column
        line = line[:start] + new + line[start + len(piece.text) :]
        document = document.replaced(range(piece.line, piece.line + 1), [line] if line.strip(" \t>") else [])
    return document

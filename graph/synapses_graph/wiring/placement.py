"""Move a row to the lines that have its word. Terms have no line numbers, and a call may span many lines."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from synapses_graph.wiring.rows import Row


def on_lines_of_words(rows: Iterable[Row], read_lines: Callable[[], list[str]]) -> Iterator[Row]:
    for row in rows:
        if row.word:
            numbers = _lines_with(row.word, read_lines(), row.line, row.end_line) if row.end_line > row.line else ()
            yield from (replace(row, word="", line=number, end_line=number) for number in numbers or (row.line,))
        else:
            yield row


def _lines_with(word: str, lines: list[str], first: int, last: int) -> list[int]:
    """Prefer the lines where the word is a whole string, a key or a keyword, since it may also name a local."""
    found = [number for number, line in enumerate(lines[first - 1 : last], first) if word in line]
    if len(found) < 2:
        return found
    name = re.escape(word)
    for pattern in (rf"""["'`]{name}["'`]|(?<![\w.]){name}\s*(?:=(?!=)|:)""", rf"(?<![^\W_]){name}(?![^\W_])"):
        if matching := [number for number in found if re.search(pattern, lines[number - 1])]:
            return matching
    return found

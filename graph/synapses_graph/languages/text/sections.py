"""Cut text into sections: at its headings, and further wherever one would be too long to show."""

import re
from collections import Counter
from collections.abc import Iterator

from synapses_graph.languages.expressions import Expressions
from synapses_graph.languages.facts import Body, Declaration, Definition, FileFacts, Outline, file_definition
from synapses_graph.model import Kind

_MAX_LINES = 60
_MIN_LINES = 20
_MAX_NAME_CHARS = 60
# A comma separates ids in a list, and `::` and `#` have their meaning within one.
_NOT_IN_A_NAME = re.compile(r"\]\([^)]*\)|::|[,#`*\[\]{}()<>\"|\\\x00-\x1f]")
_VALUE = re.compile(r"=.*|: .*")  # A setting's value has no place in an id.
_HAS_WORD = re.compile(r"[^\W\d_]{2}")


def sectioned(path: str, text: str, headings: list[tuple[int, int, str]], *, is_test: bool) -> FileFacts:
    file, lines = file_definition(path, text, is_test=is_test), text.split("\n")
    definitions, seen = [file], Counter[str]()
    starts = headings if headings and headings[0][0] == 1 else [(1, 0, ""), *headings]
    for (first, header_end, title), after in zip(starts, [*(h[0] for h in starts[1:]), file.end_line + 1], strict=True):
        for start, end in _chunks(lines, first, after - 1):
            opening = next(filter(_HAS_WORD.search, lines[start - 1 : end]), "")
            name = _name(title) or _name(_VALUE.sub("", opening)) or "text"
            seen[name] += 1
            last = max(header_end, start)
            section = Definition(name, name, Kind.SECTION, 0, len(definitions), start, end, start, last, last + 1)
            section.suffix, section.is_test = f"#{seen[name]}" if seen[name] > 1 else "", is_test
            definitions.append(section)
    file.doc = headings[0][2][:200] if headings else ""
    # The resolver sees only the file, so an edit to its text relinks nothing.
    rows = Expressions().rows
    return FileFacts(definitions, Outline(rows, [Declaration(file.name, Kind.FILE, 0)]), Body(rows, [], []), None)


def _chunks(lines: list[str], first: int, last: int) -> Iterator[tuple[int, int]]:
    """Yield first and last lines, without the blank ones around."""
    while first <= last:
        if not lines[first - 1].strip():
            first += 1
            continue
        end = last
        if last - first >= _MAX_LINES:
            end = max(range(first + _MIN_LINES, first + _MAX_LINES), key=lambda n: (_gap_after(lines, n), n))
        filled = next(number for number in range(end, first - 1, -1) if lines[number - 1].strip())
        yield first, filled
        first = end + 1


def _gap_after(lines: list[str], number: int) -> int:
    """A cut is best after a blank line and before one that is not indented."""
    return 2 * (not lines[number - 1].strip()) + bool(lines[number][:1].strip())


def _name(line: str) -> str:
    return " ".join(_NOT_IN_A_NAME.sub(" ", line[: 4 * _MAX_NAME_CHARS]).split())[:_MAX_NAME_CHARS].strip(" /;:=-")

"""Split text into sections at its headings, and again wherever a section would be too long to show."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from synapses_graph.languages.expressions import ExpressionTable
from synapses_graph.languages.facts import Declaration, Definition, FileBody, FileFacts, Outline, file_definition
from synapses_graph.model import SymbolKind

_MAX_CHUNK_LINES = 60
_MIN_LINES_BEFORE_SPLIT = 20
_MAX_SECTION_NAME_CHARS = 60
# A comma separates symbol ids in a list, and `::` and `#` have a meaning inside an id.
_FORBIDDEN_IN_SECTION_NAME = re.compile(r"\]\([^)]*\)|::|[,#`*\[\]{}()<>\"|\\\x00-\x1f]")
_SETTING_VALUE = re.compile(r"=.*|: .*")  # A setting's value must not appear in a symbol id.
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def split_into_sections(path: str, text: str, headings: list[tuple[int, int, str]], *, is_test: bool) -> FileFacts:
    file, lines = file_definition(path, text, is_test=is_test), text.split("\n")
    definitions, seen = [file], Counter[str]()
    starts = headings if headings and headings[0][0] == 1 else [(1, 0, ""), *headings]
    for (first, header_end, title), after in zip(starts, [*(h[0] for h in starts[1:]), file.end_line + 1], strict=True):
        for start, end in _split_long_section(lines, first, after - 1):
            name = _section_name(title) or _name_from_opening(lines[start - 1 : end])
            seen[name] += 1
            last = max(header_end, start)
            section = Definition(name, name, SymbolKind.SECTION, 0, len(definitions), start, end, start, last, last + 1)
            section.id_suffix, section.is_test = f"#{seen[name]}" if seen[name] > 1 else "", is_test
            definitions.append(section)
    file.doc = headings[0][2][:200] if headings else ""
    # The outline holds only the file itself, so editing the text relinks no other file.
    rows = ExpressionTable().rows
    return FileFacts(
        definitions, Outline(rows, [Declaration(file.name, SymbolKind.FILE, 0)]), FileBody(rows, [], []), None
    )


def with_macros(definitions: list[Definition], text: str, macros: list[Definition]) -> list[Definition]:
    """Cut a template's macros out of its sections, so that no line is in two symbols. The macros are in order."""
    lines, pieces, seen = text.split("\n"), list(macros), Counter[str]()
    in_macros = {number for macro in macros for number in range(macro.start_line, macro.end_line + 1)}
    for section in definitions[1:]:
        for is_in_macro, group in groupby(range(section.start_line, section.end_line + 1), in_macros.__contains__):
            if not is_in_macro and (numbers := [number for number in group if lines[number - 1].strip()]):
                start, end = numbers[0], numbers[-1]
                name = section.name if start == section.start_line else _name_from_opening(lines[start - 1 : end])
                pieces.append(Definition(name, name, SymbolKind.SECTION, 0, 0, start, end, start, start, start + 1))
    pieces.sort(key=lambda piece: piece.start_line)
    for ordinal, piece in enumerate(pieces, 1):
        seen[piece.name] += 1
        piece.id_suffix = f"#{seen[piece.name]}" if seen[piece.name] > 1 else ""
        piece.outer_ordinal, piece.is_test = ordinal, definitions[0].is_test
    return [definitions[0], *pieces]


def _name_from_opening(lines: list[str]) -> str:
    return _section_name(_SETTING_VALUE.sub("", next(filter(_TWO_LETTERS.search, lines), ""))) or "text"


def _split_long_section(lines: list[str], first: int, last: int) -> Iterator[tuple[int, int]]:
    """Yield the first and last line of each chunk, without the blank lines around it."""
    while first <= last:
        if not lines[first - 1].strip():
            first += 1
            continue
        end = last
        if last - first >= _MAX_CHUNK_LINES:
            candidates = range(first + _MIN_LINES_BEFORE_SPLIT, first + _MAX_CHUNK_LINES)
            end = max(candidates, key=lambda number: (_split_point_score(lines, number), number))
        last_nonblank = next(number for number in range(end, first - 1, -1) if lines[number - 1].strip())
        yield first, last_nonblank
        first = end + 1


def _split_point_score(lines: list[str], number: int) -> int:
    """The best place to split is after a blank line and before an unindented one."""
    return (0 if lines[number - 1].strip() else 2) + (1 if lines[number][:1].strip() else 0)


def _section_name(line: str) -> str:
    words = _FORBIDDEN_IN_SECTION_NAME.sub(" ", line[: 4 * _MAX_SECTION_NAME_CHARS]).split()
    return " ".join(words)[:_MAX_SECTION_NAME_CHARS].strip(" /;:=-")

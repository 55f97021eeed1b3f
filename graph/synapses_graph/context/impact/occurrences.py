"""Judge one place where a name stands: whether it is prose or a local, and how near the name of its owner is."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property

from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, Symbol, symbol_key

PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--|<!--)")
_BINDING = re.compile(r"^\s*(\w+) :?= |\b(?:for|as|let|const|var|val|mut) (?=(\w+))")
_NEAR_LINES = 3
_MAX_TEXT_CHARS = 200


class Nearness(IntEnum):
    QUALIFIED = 0  # As in `order.total` or `order__total`.
    SAME_LINE = 1
    NEARBY = 2
    SAME_DEFINITION = 3
    ELSEWHERE = 4


class SourceFile:
    def __init__(self, graph: Graph, file_id: int, path: str, text: str) -> None:
        self.file_id, self.path, self.text, self._graph = file_id, path, text, graph
        self.lines = text.split("\n")
        self.is_code = is_code(path)
        self._locals: dict[int, set[str]] = {}

    @property
    def is_test(self) -> bool:
        return self._graph.symbol(symbol_key(self.file_id)).is_test

    def is_prose(self, line: int) -> bool:
        return self.path.lower().endswith(PROSE) or bool(_COMMENT.match(self.lines[line - 1]))

    def around(self, word: str, line: int) -> str:
        text = self.lines[line - 1]
        start = max(text.find(word) - _MAX_TEXT_CHARS // 2, 0) if len(text) > _MAX_TEXT_CHARS else 0
        return text[start : start + _MAX_TEXT_CHARS]

    def definition_around(self, line: int) -> range:
        """Return the lines of the function, or else of the top-level definition, or in a template all of them."""
        holder = (self._functions.get(line) or self._top_level.get(line)) if self.is_code else None
        return holder.line_numbers if holder else range(1, len(self.lines) + 1)

    @cached_property
    def _top_level(self) -> dict[int, Symbol]:
        symbols = self._graph.symbols_of_file(self.file_id)
        return {line: each for each in symbols if each.parent == symbols[0].key for line in each.line_numbers}

    @cached_property
    def _functions(self) -> dict[int, Symbol]:
        functions = (each for each in self._graph.symbols_of_file(self.file_id) if each.kind in CALLABLE_KINDS)
        return {line: each for each in functions if each.outer == each.key for line in each.line_numbers}

    def is_local(self, word: str, line: int) -> bool:
        """Whether the line has the word only as a parameter or a local variable of its function."""
        text, name = self.lines[line - 1], re.escape(word)
        if not self.is_code or (function := self._functions.get(line)) is None or self.is_prose(line):
            return False
        is_in_header = line <= function.header_end and not re.search(rf"{name}\s*\(", text)
        is_not_bare = rf"""(?:[.>:@]|__){name}\b|\b{name}__|["'`].*\b{name}\b"""
        if re.search(is_not_bare, text) or (not is_in_header and re.search(rf"(?:^\s*|[(,{{]\s*){name}(?:=|:)", text)):
            return False
        return word in self._locals_of(function) or bool(re.search(rf"[(,\s]{name}\b(?!\()", function.signature))

    def _locals_of(self, function: Symbol) -> set[str]:
        if function.key not in self._locals:
            body = self.lines[function.name_line - 1 : function.end_line]
            self._locals[function.key] = {"".join(groups) for line in body for groups in _BINDING.findall(line)}
        return self._locals[function.key]


class Owner:
    """The classes or modules that have a name. `OrderLine`, `order_line` and `order-lines` all name one."""

    def __init__(self, owners: Collection[str], name: str) -> None:
        spellings = sorted({"[_-]?".join(map(re.escape, parts_of(owner))) for owner in owners} - {""}) or ["(?!)"]
        word = rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:(?:{'|'.join(spellings)})s?)(?![a-z])"
        self._anywhere = re.compile(word)
        self._qualifying = re.compile(rf"""{word}\d*(?:\??\.|__|->|::|#|:|\[["']){re.escape(name)}(?:\b|__)""")
        self._as_keyword = re.compile(rf"(?<![\w.]){re.escape(name)}(?:=|: )")
        self._as_written = re.compile(rf"""(?<![\w"'-])(?:{"|".join(map(re.escape, sorted(owners)))})\b""")
        self._lines: dict[tuple[str, bool], set[int]] = {}

    def nearness(self, file: SourceFile, line: int) -> Nearness:
        text = file.lines[line - 1]
        if self._qualifying.search(text):
            return Nearness.QUALIFIED
        # Every library has keywords with common names, so one counts only beside the class itself.
        is_keyword = file.is_code and bool(self._as_keyword.search(text))
        named = self._lines_naming(file, as_written=is_keyword)
        if line in named:
            return Nearness.SAME_LINE
        if not named.isdisjoint(range(line - _NEAR_LINES, line + _NEAR_LINES + 1)):
            return Nearness.NEARBY
        is_in_path = not is_keyword and self._anywhere.search(file.path.rpartition("/")[2])
        if is_in_path or (named and not named.isdisjoint(file.definition_around(line))):
            return Nearness.SAME_DEFINITION
        return Nearness.ELSEWHERE

    def _lines_naming(self, file: SourceFile, *, as_written: bool) -> set[int]:
        if (file.path, as_written) not in self._lines:
            pattern = self._as_written if as_written else self._anywhere
            lines = enumerate(file.lines, 1) if pattern.search(file.text) else ()
            self._lines[file.path, as_written] = {number for number, text in lines if pattern.search(text)}
        return self._lines[file.path, as_written]

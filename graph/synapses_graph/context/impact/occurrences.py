"""Judge one occurrence of a name: whether it is in prose or is a local, and how near the name of its owner is."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property

from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, Symbol, symbol_key
from synapses_graph.wiring.tables import without_role

PROSE_EXTENSIONS = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_COMMENT_START = re.compile(r"\s*(?:#|//|/?\*|--|<!--)")
_LOCAL_NAME_REGEX = re.compile(r"^\s*(\w+) :?= |\b(?:for|as|let|const|var|val|mut) (?=(\w+))")
_SQL_OVER_LINES = re.compile(r'(?is)(`|""")\s*(?:select|insert|update|delete|with)\s.{0,20000}?\1')
_MAX_LINES_FROM_OWNER = 3
_MAX_SNIPPET_CHARS = 200


class OwnerProximity(IntEnum):
    QUALIFIED = 0  # The owner qualifies the name, as in `order.total` or `order__total`.
    SAME_LINE = 1
    NEARBY = 2
    SAME_DEFINITION = 3
    ELSEWHERE = 4


class SearchedFile:
    def __init__(self, graph: Graph, file_id: int, path: str, text: str) -> None:
        self.file_id, self.path, self.text, self._graph = file_id, path, text, graph
        self.lines = text.split("\n")
        self.is_code = is_code(path)
        self._locals_cache: dict[int, set[str]] = {}

    @property
    def is_test(self) -> bool:
        return self._graph.symbol(symbol_key(self.file_id)).is_test

    def is_prose(self, line: int) -> bool:
        return self.path.lower().endswith(PROSE_EXTENSIONS) or bool(_COMMENT_START.match(self.lines[line - 1]))

    def has_as_data(self, word: str, line: int) -> bool:
        """Return whether a word is in a string, a key, SQL or a file that is not code, and so is no variable."""
        if not self.is_code:
            return not self.is_prose(line)
        text, name = self.lines[line - 1], re.escape(word)
        is_quoted = re.search(rf"""["'`][^"'`]*\b{name}\b[^"'`]*["'`]|^\s*{name}: """, text)
        return not self.is_prose(line) and bool(is_quoted or line in self._lines_of_sql)

    @cached_property
    def _lines_of_sql(self) -> set[int]:
        numbers: set[int] = set()
        for found in _SQL_OVER_LINES.finditer(self.text):
            first = self.text.count("\n", 0, found.start()) + 1
            numbers.update(range(first, first + found[0].count("\n") + 1))
        return numbers

    def snippet_around(self, word: str, line: int) -> str:
        text = self.lines[line - 1]
        start = max(text.find(word) - _MAX_SNIPPET_CHARS // 2, 0) if len(text) > _MAX_SNIPPET_CHARS else 0
        return text[start : start + _MAX_SNIPPET_CHARS]

    def enclosing_definition(self, line: int) -> range:
        """Return the lines of the enclosing function or top-level definition, or else of the whole file."""
        enclosing = (self._function_by_line.get(line) or self._top_level_by_line.get(line)) if self.is_code else None
        return enclosing.line_numbers if enclosing else range(1, len(self.lines) + 1)

    @cached_property
    def _top_level_by_line(self) -> dict[int, Symbol]:
        symbols = self._graph.symbols_of_file(self.file_id)
        return {line: s for s in symbols if s.parent_key == symbols[0].key for line in s.line_numbers}

    @cached_property
    def _function_by_line(self) -> dict[int, Symbol]:
        functions = (symbol for symbol in self._graph.symbols_of_file(self.file_id) if symbol.kind in CALLABLE_KINDS)
        return {
            line: symbol for symbol in functions if symbol.outermost_key == symbol.key for line in symbol.line_numbers
        }

    def is_local(self, word: str, line: int) -> bool:
        """Return whether the line has the word only as a parameter or a local variable of its function."""
        text, name = self.lines[line - 1], re.escape(word)
        if not self.is_code or (function := self._function_by_line.get(line)) is None or self.is_prose(line):
            return False
        is_in_header = line <= function.header_end and not re.search(rf"{name}\s*\(", text)
        is_not_bare = rf"""(?:[.>:@]|__){name}\b|\b{name}__|["'`].*\b{name}\b"""
        if re.search(is_not_bare, text) or (not is_in_header and re.search(rf"(?:^\s*|[(,{{]\s*){name}(?:=|:)", text)):
            return False
        return word in self._local_names(function) or bool(re.search(rf"[(,\s]{name}\b(?!\()", function.signature))

    def _local_names(self, function: Symbol) -> set[str]:
        if function.key not in self._locals_cache:
            body = self.lines[function.name_line - 1 : function.end_line]
            self._locals_cache[function.key] = {"".join(m) for line in body for m in _LOCAL_NAME_REGEX.findall(line)}
        return self._locals_cache[function.key]


class OwnerNameMatcher:
    """Finds the classes or modules that own a name, in any spelling: `OrderLine`, `order_line` or `order-lines`."""

    def __init__(self, owners: Collection[str], name: str) -> None:
        nouns = {*owners, *map(without_role, owners)}
        spellings = {"[_-]?".join(map(re.escape, split_identifier(noun))) for noun in nouns} - {""}
        alternatives = "|".join(sorted(spellings)) or "(?!)"  # With no owner, nothing matches.
        word = rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:(?:{alternatives})s?)(?![a-z])"
        self._any_spelling = re.compile(word)
        self._qualified_use = re.compile(rf"""{word}\d*(?:\??\.|__|->|::|#|:|\[["']){re.escape(name)}(?:\b|__)""")
        self._keyword_use = re.compile(rf"(?<![\w.]){re.escape(name)}(?:=|: )")
        self._exact_spelling = re.compile(rf"""(?<![\w"'-])(?:{"|".join(map(re.escape, sorted(owners)))})\b""")
        self._line_cache: dict[tuple[str, bool], set[int]] = {}

    def proximity_to_line(self, file: SearchedFile, line: int) -> OwnerProximity:
        text = file.lines[line - 1]
        if self._qualified_use.search(text):
            return OwnerProximity.QUALIFIED
        # Every library has keywords with common names, so one counts only beside the class itself.
        is_keyword = file.is_code and bool(self._keyword_use.search(text))
        named = self._lines_naming_owner(file, as_written=is_keyword)
        if line in named:
            return OwnerProximity.SAME_LINE
        if not named.isdisjoint(range(line - _MAX_LINES_FROM_OWNER, line + _MAX_LINES_FROM_OWNER + 1)):
            return OwnerProximity.NEARBY
        is_in_path = not is_keyword and self._any_spelling.search(file.path.rpartition("/")[2])
        if is_in_path or (named and not named.isdisjoint(file.enclosing_definition(line))):
            return OwnerProximity.SAME_DEFINITION
        return OwnerProximity.ELSEWHERE

    def _lines_naming_owner(self, file: SearchedFile, *, as_written: bool) -> set[int]:
        if (file.path, as_written) not in self._line_cache:
            pattern = self._exact_spelling if as_written else self._any_spelling
            lines = enumerate(file.lines, 1) if pattern.search(file.text) else ()
            self._line_cache[file.path, as_written] = {number for number, text in lines if pattern.search(text)}
        return self._line_cache[file.path, as_written]

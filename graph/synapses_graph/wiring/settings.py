"""The kinds of setting, and a file as a scanner of settings sees it.

A setting is named by a literal in a fixed form, in code and in a dozen kinds of text file. So its places are found in
the text, at a fraction of what terms would cost, and `join/settings.py` ties them together.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from operator import add
from typing import Any, Final

from msgspec.structs import replace

from synapses_graph.languages.facts import Definition
from synapses_graph.languages.paths import folder_of
from synapses_graph.wiring.rows import BindingRow, Role, Row, SettingRow

# These are the namespaces of settings.
ENVIRONMENT: Final = "environment variable"
PYTHON: Final = "setting"  # Its symbols are the variables of Python's settings modules.
SPRING: Final = "Spring property"
DOTNET: Final = ".NET setting"
CONFIGURATION: Final = "configuration key"
TRANSLATION: Final = "translation"
# A binding with this name says that a variable of the environment, after the binding's prefix, overrides a key.
OVERRIDDEN_BY_ENVIRONMENT: Final = "environment"
MALFORMED_SETTINGS: Final = "its keys could not be read"

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_HASH_TOKENS = rf"""(?P<comment>#.*|(?<![fF])(?:\"\"\"(?s:.*?)\"\"\"|'''(?s:.*?)'''))|\"\"\"(?s:.*?)\"\"\"|{_STRING}"""
_SLASH_TOKENS = rf"(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))|`[^`]*`|{_STRING}"
_FAMILIES_WITH_HASH_COMMENTS = ("python", "ruby", "bash")
_MAX_BRACKETED_CHARS = 100_000
_compiled = lru_cache(1000)(partial(re.compile, flags=re.MULTILINE))


class ScannedFile:
    def __init__(self, path: str, text: str, family: str, definitions: Sequence[Definition]) -> None:
        self.path = path
        self.text = text
        self.family = family
        self.definitions = definitions
        self.folder = folder_of(path)
        self.name = path[len(self.folder) :].lower()
        self.is_test = definitions[0].is_test
        self.rows: list[Row] = []
        self.problem: str | None = None
        self._bindings: set[BindingRow] = set()
        self._tokens = _HASH_TOKENS if family in _FAMILIES_WITH_HASH_COMMENTS else _SLASH_TOKENS

    def has(self, *parts: str) -> bool:
        return any(map(self.text.__contains__, parts))

    def find(self, pattern: str, span: tuple[int, int] | None = None) -> Iterator[re.Match[str]]:
        """A pattern is compiled on its first use, since most are for frameworks that a project does not have."""
        return _compiled(pattern).finditer(self.text, *span or (0, len(self.text)))

    def find_in_code(self, pattern: str, span: tuple[int, int] | None = None) -> Iterator[re.Match[str]]:
        return (found for found in self.find(pattern, span) if not self.is_in_comment(found.start()))

    def before(self, offset: int, length: int = 80) -> str:
        return self.text[max(offset - length, 0) : offset]

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate(map(partial(add, 1), map(len, self.text.split("\n"))), initial=0))

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def span_of(self, definition: Definition) -> tuple[int, int]:
        last = len(self._line_starts) - 1
        first, after = min(definition.start_line - 1, last), min(definition.end_line, last)
        return self._line_starts[first], self._line_starts[after]

    @cached_property
    def _owners(self) -> list[int]:
        owners = [0] * (len(self._line_starts) + 1)
        for ordinal, definition in enumerate(self.definitions):
            first, last = definition.start_line, min(definition.end_line, len(owners) - 1)
            owners[first : last + 1] = [ordinal] * (last + 1 - first)
        return owners

    def definition_at(self, offset: int) -> Definition:
        return self.definitions[self._owners[self.line_at(offset)]]

    def members(self, owner: Definition) -> Iterator[tuple[int, Definition]]:
        """Yield the ordinal and the definition of each symbol that is directly in another."""
        return ((n, d) for n, d in enumerate(self.definitions) if n and self.definitions[d.parent] is owner)

    @cached_property
    def _comments_and_strings(self) -> list[re.Match[str]]:
        return list(self.find(self._tokens))

    @cached_property
    def _comment_bounds(self) -> list[int]:
        return [bound for token in self._comments_and_strings if token.lastgroup for bound in token.span()]

    def is_in_comment(self, offset: int) -> bool:
        """A docstring counts as a comment. Most places are settled without reading the file's tokens."""
        text, line_start = self.text, self.text.rfind("\n", 0, offset) + 1
        if self._tokens is _HASH_TOKENS:
            is_in_quotes = text.count('"""', 0, offset) % 2 or text.count("'''", 0, offset) % 2
            may_be = is_in_quotes or "#" in text[line_start:offset]
        else:
            may_be = "//" in text[line_start:offset] or text.rfind("/*", 0, offset) > text.rfind("*/", 0, offset)
        return bool(may_be) and bisect_right(self._comment_bounds, offset) % 2 == 1

    @cached_property
    def _string_bounds(self) -> list[int]:
        return [bound for token in self._comments_and_strings if not token.lastgroup for bound in token.span()]

    def is_in_string(self, offset: int) -> bool:
        return bisect_right(self._string_bounds, offset) % 2 == 1

    def is_in_message(self, offset: int) -> bool:
        """Return whether code is only quoted, in a string with several words and outside its placeholders."""
        line = self.before(offset, 200).rpartition("\n")[2]
        if not (line.count('"') % 2 or (line.count("'") % 2 and self.family != "rust")):
            return False
        if (position := bisect_right(self._string_bounds, offset)) % 2 == 0:
            return False
        before = self.text[self._string_bounds[position - 1] : offset]
        return " " in before and before.count("{") <= before.count("}") and "\\(" not in before

    def bracketed(self, opening: int) -> tuple[int, int]:
        """Return the span inside the bracket at this offset. It is empty if the bracket is never closed."""
        depth, limit = 0, (opening, opening + _MAX_BRACKETED_CHARS)
        for token in self.find(rf"(?P<opening>[(\[{{])|(?P<closing>[)\]}}])|{self._tokens}", limit):
            depth += (token.lastgroup == "opening") - (token.lastgroup == "closing")
            if depth <= 0:
                return opening + 1, token.start()
        return opening + 1, opening + 1

    def add(self, offset: int, namespace: str, key: str, role: Role = Role.READS, **details: Any) -> None:
        self.add_on_line(self.line_at(offset), namespace, key, role, **details)

    def add_on_line(self, line: int, namespace: str, key: str, role: Role, **details: Any) -> None:
        owner = details.setdefault("owner", self._owners[min(line, len(self._owners) - 1)])
        is_in_test = self.definitions[owner].is_test and not self.is_test
        self.rows.append(SettingRow(namespace, key, role, line=line, is_in_test=is_in_test, **details))

    def place(self, row: Row, offset: int) -> None:
        """Add a row of another kind, for the symbol around an offset."""
        line = self.line_at(offset)
        self.rows.append(replace(row, owner=self._owners[line], line=line, end_line=line))

    def bind(self, name: str, namespace: str, prefix: str = "", *, via: str = "") -> bool:
        """Return whether the binding is new."""
        if is_new := (row := BindingRow(name, namespace, prefix, via)) not in self._bindings:
            self._bindings.add(row)
            self.rows.append(row)
        return is_new

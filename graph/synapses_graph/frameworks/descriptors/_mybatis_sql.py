"""Turn a MyBatis statement's dynamic SQL into plain SQL that has every branch, and remember each word's line."""

import html
import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from synapses_graph.frameworks.descriptors._xml import Element
from synapses_graph.frameworks.sql.statements import sql_rows
from synapses_graph.frameworks.templates._markup import Lines
from synapses_graph.languages.sql_strings import SQL_HOLE
from synapses_graph.wiring.rows import Row, UsesRow

_Line = tuple[str, int]  # These are some SQL, and its line in the file.
_PARAMETER = re.compile(r"#\{[^{}]*\}")
_SUBSTITUTION = re.compile(r"\$\{[^{}]*\}")
_CONNECTIVE = re.compile(r"\s*(?:and|or)\b", re.IGNORECASE)
# What `<where>` and `<set>` do can be said with the attributes of `<trim>`.
_TRIMS = {"where": ("WHERE", "and|or", "", ""), "set": ("SET", ",", "", ",")}
_MAX_VARIANTS = 4
_MAX_LINES = 5000


class DynamicSql:
    def __init__(self, lines: Lines, fragments: Mapping[str, Element]) -> None:
        self._lines = lines
        self._fragments = fragments
        self._variant = self._variant_count = self._size = 0

    def rows(self, statement: Element) -> Iterator[Row]:
        """The branches of a `<choose>` exclude each other, so the statement is read once for each."""
        self._variant, self._variant_count = 0, 1
        while self._variant < min(self._variant_count, _MAX_VARIANTS):
            self._size = 0
            lines = self._content(statement, ())
            for row in sql_rows("\n".join(sql for sql, _ in lines)):
                if type(row) is UsesRow and 0 < row.line <= len(lines):
                    yield replace(row, line=lines[row.line - 1][1], end_line=lines[row.line - 1][1])
            self._variant += 1

    def _content(self, element: Element, including: tuple[Element, ...]) -> list[_Line]:
        lines: list[_Line] = []
        for item in element.content if self._size < _MAX_LINES else ():
            self._size += 1
            if isinstance(item, Element):
                lines += self._element(item, including)
            else:
                texts = enumerate(item.value.split("\n"), self._lines.number(item.offset))
                lines += [(_plain(text), number) for number, text in texts if text.strip()]
        return lines

    def _element(self, element: Element, including: tuple[Element, ...]) -> list[_Line]:
        name, line = element.name, self._lines.number(element.offset)
        if name == "include":
            fragment = self._fragments.get(element.value("refid"))
            is_known = fragment is not None and fragment not in including
            return self._content(fragment, (*including, fragment)) if fragment and is_known else [(SQL_HOLE, line)]
        if name == "choose":
            branches = [lines for branch in element.children() if (lines := self._content(branch, including))]
            if all(_CONNECTIVE.match(lines[0][0]) for lines in branches):
                return [line for lines in branches for line in lines]
            self._variant_count = max(self._variant_count, len(branches))
            return branches[min(self._variant, len(branches) - 1)]
        lines = [] if name in ("selectKey", "bind") else self._content(element, including)
        written = ("open", "", "close", "") if name == "foreach" else _TRIM_ATTRIBUTES
        prefix, leading, suffix, trailing = _TRIMS.get(name) or map(element.value, written)
        if lines and leading:
            lines[0] = re.sub(rf"(?i)^\s*(?:{_any_of(leading)})", "", lines[0][0]), lines[0][1]
        if lines and trailing:
            lines[-1] = re.sub(rf"(?i)(?:{_any_of(trailing)})\s*$", "", lines[-1][0]), lines[-1][1]
        return [item for item in ((_plain(prefix), line), *lines, (suffix, line)) if item[0].strip()] if lines else []


_TRIM_ATTRIBUTES = ("prefix", "prefixOverrides", "suffix", "suffixOverrides")


def _any_of(overrides: str) -> str:
    words = [word.strip() for word in overrides.split("|")]
    return "|".join(rf"\b{word}\b" if word.isalpha() else re.escape(word) for word in words)


def _plain(sql: str) -> str:
    """A substitution that stands alone is a whole clause, which the statement can do without."""
    if _SUBSTITUTION.fullmatch(sql.strip()) and "." in sql:
        return ""
    return html.unescape(_SUBSTITUTION.sub(SQL_HOLE, _PARAMETER.sub("?", sql))).replace("\n", " ")

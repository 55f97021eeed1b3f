"""Read markup that has any template language mixed into it.

Every pattern here takes linear time: one that opens something either stops at the next opening or never fails.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Final, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.strings import RESERVED_CHARACTERS, hole

_AnyRow = TypeVar("_AnyRow", bound=Row)


def enclosed(opening: str, closing: str) -> str:
    """Return a pattern for text between two delimiters, which are patterns too. It fails at a second opening."""
    return rf"{opening}(?:(?!{opening}|{closing})[\s\S])*+{closing}"


HTML_COMMENT: Final = enclosed("<!--", "-->")
JINJA_COMMENT: Final = "|".join(
    [enclosed(r"\{#", r"#\}"), enclosed(r"\{%-?\s*+comment\b", r"\{%-?\s*+endcomment\s*+-?%\}")]
)
_MAX_NESTED_BRACES = 8  # A Svelte attribute may hold a whole function.
_BRACED = r"\{(?:[^{}]|" * _MAX_NESTED_BRACES + "(?!)" + r")*+\}" * _MAX_NESTED_BRACES
_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_COMMON = "|".join(
    [
        enclosed(r"\{\{", r"\}\}") + r"\}?",
        enclosed(r"\{%", r"%\}"),
        enclosed("<%", "%>"),
        enclosed(r"<\?", r"\?>"),
        rf"[$#]{_BRACED}",
    ]
)
_RAZOR = rf"(?<!\w)@(?:{_BRACKETED}|\w++(?:\??\.\w++|{_BRACKETED}|\[[^\[\]]*+\])*+)"
_ANY_ATTRIBUTE = re.compile("=")
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_NOT_NEWLINE = re.compile(r"[^\n]")
_SCRIPT_END = re.compile(r"</script|\Z", re.IGNORECASE)


class Dialect:
    """How a template language writes the expressions in its markup."""

    def __init__(self, expression: str) -> None:
        self._expression = expression

    @cached_property
    def expression(self) -> re.Pattern[str]:
        return re.compile(self._expression)

    @cached_property
    def tag(self) -> re.Pattern[str]:
        return re.compile(rf"<(/?[A-Za-z][\w:.-]*+)((?:=\s*+{self._quoted}|{self._expression}|[^<>])*+)")

    @cached_property
    def attribute(self) -> re.Pattern[str]:
        value = rf"{self._quoted}|(?:{self._expression}|\S)++"
        return re.compile(rf"(?P<name>[\w:@.\[\]-]++)\s*+=\s*+(?P<value>{value})|{self._expression}|[\w:@.-]++")

    @property
    def _quoted(self) -> str:
        """An expression in a value may itself use the value's quotes."""
        return rf"""(?:"(?:{self._expression}|[^"])*+"?|'(?:{self._expression}|[^'])*+'?)"""


COMMON: Final = Dialect(_COMMON)
RAZOR: Final = Dialect(_RAZOR)
SINGLE_BRACES: Final = Dialect(_BRACED)


class Attribute(Struct, frozen=True):
    value: str  # It is as written, without its quotes.
    offset: int


class Tag(Struct, frozen=True):
    name: str  # It is in lower case, as the attributes' names are. An end tag's name starts with a slash.
    attributes: dict[str, Attribute]
    offset: int
    script: Attribute | None = None  # This is the code in a `script` element.

    def value(self, name: str) -> str:
        return self.attributes[name].value if name in self.attributes else ""


class Lines:
    """Give rows the line that an offset in a text is on."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self._text))]

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def place(self, row: _AnyRow, offset: int) -> _AnyRow:
        line = self.number(offset)
        return replace(row, line=line, end_line=line)


def blanked(text: str, ignored: re.Pattern[str]) -> str:
    """Put spaces in place of comments and the like, so that every offset and line stays as it is."""
    return ignored.sub(lambda found: _NOT_NEWLINE.sub(" ", found[0]), RESERVED_CHARACTERS.sub(" ", text))


def hole_for(expression: str) -> str:
    return hole(name[0] if (name := _NAME.search(expression)) else "")


def with_holes(text: str, dialect: Dialect = COMMON) -> str:
    """Make a hole of each expression in a URL or a name, such as `{{ x }}`, `${x}` or `<%= x %>`."""
    return dialect.expression.sub(lambda found: hole_for(found[0]), text.strip())


def tags(text: str, dialect: Dialect = COMMON, wanted: re.Pattern[str] = _ANY_ATTRIBUTE) -> Iterator[Tag]:
    """Yield the start and end tags. Comments should have been blanked. Attributes are read where `wanted` matches."""
    position = 0
    while found := dialect.tag.search(text, position):
        name, position, script = found[1].lower(), found.end(), None
        attributes = _attributes(text, *found.span(2), dialect) if wanted.search(found[2]) else {}
        # A script of a type such as `text/x-template` holds more markup.
        if name == "script" and not re.search(r"template|html|handlebars", found[2].partition("src")[0]):
            end = _SCRIPT_END.search(text, position)
            assert end is not None
            script, position = Attribute(text[position : end.start()], position), end.start()
        yield Tag(name, attributes, found.start(), script)


def _attributes(text: str, start: int, end: int, dialect: Dialect) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for found in dialect.attribute.finditer(text, start, end):
        if value := found["value"]:
            is_quoted = value[0] in "\"'"
            value = value[1:].removesuffix(value[0]) if is_quoted else value
            attributes.setdefault(found["name"].lower(), Attribute(value, found.start("value") + is_quoted))
    return attributes


def extension_of(path: str) -> str:
    return path[path.rfind("/") + 1 :].rpartition(".")[2].lower()


def split_tokens(tokens: list[str], *separators: str) -> list[list[str]]:
    """Split at the separators that are outside brackets, as far as the first bracket that closes unopened."""
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth < 0:
            break
        if token in separators and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts

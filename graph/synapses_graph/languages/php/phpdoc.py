"""Parse PHPDoc: the tags of a docblock, and types. A declared type is read by the same parser, as a subset."""

import re
from functools import lru_cache

from msgspec import Struct

UNION, SHAPE, CALLABLE = "|", "{}", "()"  # No class has one of these names.
_TAG = re.compile(r"(?:^[ \t]*/?\*+|^|\{)[ \t]*@((?:phpstan-|psalm-|phan-)?)([\w-]+)(?![\w\\(])", re.MULTILINE)
_LINE_PREFIX = re.compile(r"\n[ \t]*\*(?!/)")
_NAME = re.compile(r"""\s*(\$\w+|\\?[^\W\d][\w\\-]*(?:::[\w*]+)?|-?[\d.]+|'[^']*'|"[^"]*"|\*)""")
_SHAPE_KEY = re.compile(r"""\s*['"]?([\w./-]+)['"]?\??\s*:(?!:)""")
_CALLABLE_PARAMETER_END = re.compile(r"\s*&?\s*(?:\.\.\.)?(?:\$\w+)?=?")
_CONDITION = re.compile(r"\s+is\s+(?:not\s+)?")
_VARIANCE = re.compile(r"\s*(?:co|contra)variant\s")
_OPERATOR = re.compile(r"\s*(?:\||&(?!\s*[$.]))")
_CALLABLE_NAMES = frozenset({"callable", "closure", "\\closure", "pure-callable", "pure-closure"})
_MAX_DEPTH = 12


class DocType(Struct, frozen=True):
    """A name with its type arguments, or a union, shape or callable. A callable's first argument is its result."""

    name: str
    arguments: tuple["DocType", ...] = ()
    keys: tuple[str, ...] = ()  # A shape has one for each argument, which is empty if the item has only a position.


MIXED = DocType("mixed")


class Tag(Struct, frozen=True):
    name: str
    text: str
    line: int  # The docblock's first line is 0.


class Docblock(Struct, frozen=True):
    tags: tuple[Tag, ...] = ()  # An analyser's own tags come first, because they refine the plain ones.
    first_line: int = 0

    def named(self, *names: str) -> list[Tag]:
        return [tag for tag in self.tags if tag.name in names]

    def type_of(self, name: str, variable: str = "") -> DocType | None:
        """Return the type in the first tag of this name. With `variable`, skip the tags that name another."""
        for tag in self.tags:
            if tag.name == name:
                declared, named = typed_variable(tag.text)
                if not variable or named == variable or (not named and name == "var"):
                    return declared
        return None


NO_DOCBLOCK = Docblock()


def parse_docblock(comment: str, first_line: int) -> Docblock:
    matches = list(_TAG.finditer(comment))
    ends = [match.start() for match in matches[1:]] + [len(comment.removesuffix("*/"))]
    plain: list[Tag] = []
    refined: list[Tag] = []
    line = counted = 0
    for match, end in zip(matches, ends, strict=False):
        line, counted = line + comment.count("\n", counted, match.end()), match.end()
        text = _LINE_PREFIX.sub("\n", comment[match.end() : end]).strip()
        (refined if match[1] else plain).append(Tag(match[2], text, line))
    return Docblock((*refined, *plain), first_line)


@lru_cache(4096)
def parse_type(text: str) -> tuple[DocType, str]:
    """Return the type at the start of `text`, and the text after it."""
    parser = _TypeParser(text)
    return parser.union(0), text[parser.position :].lstrip()


@lru_cache(4096)
def typed_variable(text: str) -> tuple[DocType, str]:
    """Read `Type $name`, or the older `$name Type`."""
    if reversed_order := re.match(r"(\$(?!this\s*(?:$|[^\s\w\\]))\w+)[ \t]*(.*)", text):
        is_this = reversed_order[1] == "$this"
        return DocType("$this") if is_this else parse_type(reversed_order[2])[0], "" if is_this else reversed_order[1]
    declared, rest = parse_type(text)
    variable = re.match(r"&?\s*(?:\.\.\.)?\s*(\$\w+(?:->\w+)?)", rest)
    return declared, variable[1] if variable else ""


def names_in(declared: DocType) -> list[str]:
    return [declared.name, *(name for argument in declared.arguments for name in names_in(argument))]


class _TypeParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self.position = 0

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self.position):
            self.position = match.end()
        return match

    def _take(self, token: str, *, after_space: bool = True) -> bool:
        position = self.position
        while after_space and self._text[position : position + 1].isspace():
            position += 1
        if found := self._text.startswith(token, position):
            self.position = position + len(token)
        return found

    def union(self, depth: int) -> DocType:
        """An intersection is read as a union, because a member of any of its types is wanted in both."""
        if depth > _MAX_DEPTH:
            return MIXED
        options = [self._array(depth)]
        while self._match(_OPERATOR):
            options.append(self._array(depth))
        return options[0] if len(options) == 1 else DocType(UNION, tuple(options))

    def _array(self, depth: int) -> DocType:
        self._take("?")
        declared = self._parenthesized(depth) if self._take("(") else self._named(depth)
        while depth < _MAX_DEPTH and self._take("[]", after_space=False):
            declared, depth = DocType("array", (declared,)), depth + 1
        return declared

    def _parenthesized(self, depth: int) -> DocType:
        declared = self.union(depth + 1)
        if self._match(_CONDITION):
            self.union(depth + 1)
            declared = DocType(UNION, tuple([self._branch(token, depth + 1) for token in "?:"]))
        self._take(")")
        return declared

    def _branch(self, token: str, depth: int) -> DocType:
        return self.union(depth) if self._take(token) else MIXED

    def _named(self, depth: int) -> DocType:
        if not (match := self._match(_NAME)):
            return MIXED
        name = match[1]
        if self._take("<", after_space=False):
            return DocType(name, self._list(">", depth)[0])
        if self._take("{", after_space=False):
            arguments, keys = self._list("}", depth)
            if keys == tuple(map(str, range(len(keys)))):
                return DocType(SHAPE, arguments)
            return DocType(SHAPE, arguments, tuple([f"${key}" for key in keys]) if name == "object" else keys)
        if name.lower() in _CALLABLE_NAMES and self._take("(", after_space=False):
            parameters = self._list(")", depth)[0]
            return DocType(CALLABLE, (self._array(depth + 1) if self._take(":") else MIXED, *parameters))
        return DocType(name)

    def _list(self, closer: str, depth: int) -> tuple[tuple[DocType, ...], tuple[str, ...]]:
        items, keys = [], []
        while not self._take(closer):
            key = self._match(_SHAPE_KEY) if closer == "}" else None
            self._match(_VARIANCE)
            items.append(self.union(depth + 1))
            keys.append(key[1] if key else "")
            self._match(_CALLABLE_PARAMETER_END)
            if not self._take(","):
                self._take(closer)
                break
        return tuple(items), tuple(keys)

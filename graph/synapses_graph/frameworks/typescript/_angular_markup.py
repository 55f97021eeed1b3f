"""Parse an Angular template into a tree of elements, control-flow blocks and the expressions in its text."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

EXPRESSION: Final = "{{"  # A node of this name is an expression in text. A block's name starts with `@`.
_BRACE = "{"  # It opens an ICU message or one of its cases.
_MAX_DEPTH = 150
_STRING = r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+"|`[^`]*+`"""
_INTERPOLATION = re.compile(rf"\{{\{{(?!\{{)(?P<code>(?:{_STRING}|(?!\}}\}}|\{{\{{)[\s\S])*+)\}}\}}")
_TOKEN = re.compile(
    r"<!--[\s\S]*?(?:-->|\Z)|</(?P<end>[^\s<>]++)|<(?P<tag>[A-Za-z][^\s<>/]*+)"
    rf"|{_INTERPOLATION.pattern}|@let\s++(?P<let>[\w$]++)\s*+=(?P<value>(?:{_STRING}|[^;@])*+);"
    r"|(?P<block>@(?:else\s++if|if|else|for|empty|switch|case|default|defer|placeholder|loading|error))\s*+(?=[({])"
    r"|\{(?P<choice>[^{}<>,]++),\s*+(?:plural|select|selectordinal)\s*+,|[{}]"
)
_ATTRIBUTE = re.compile(
    r"""\s*+(?:(?P<close>/?>|(?=<)|\Z)|/\*[\s\S]*?(?:\*/|\Z)|//.*|(?P<name>\[[^\]<>\n]*+\]|[^\s=<>/]++)"""
    r"""(?:\s*+=\s*+(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<bare>[^\s>]*+)))?|[\s\S])"""
)
_IN_PARAMETERS = re.compile(rf"{_STRING}|[()@]")
_BLOCK_START = re.compile(r"\s*+\{")
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
)
_CLOSED_BY_SIBLING = frozenset({"li", "option", "p", "td", "th", "tr", "dt", "dd"})


class Source(Struct, frozen=True):
    text: str
    offset: int


class Attribute(Struct, frozen=True):
    name: str
    offset: int
    value: Source


class Node(Struct):
    name: str
    offset: int
    attributes: list[Attribute] = []  # `@let` has one, which is its variable.
    code: Source = Source("", 0)  # This is an expression, or a block's parameters.
    children: "list[Node]" = []


def interpolations(value: Source) -> Iterator[str | Source]:
    """Yield the plain text of an attribute's value, and the expressions in it."""
    position = 0
    for found in _INTERPOLATION.finditer(value.text):
        yield value.text[position : found.start()]
        yield Source(found["code"], value.offset + found.start("code"))
        position = found.end()
    yield value.text[position:]


def parse_markup(text: str) -> list[Node]:
    return _Parser(text).run()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._open = [Node("@", 0)]

    def run(self) -> list[Node]:
        while found := _TOKEN.search(self._text, self._position):
            self._position = found.end()
            if found["tag"]:
                self._element(Node(found["tag"], found.start()))
            elif found["end"]:
                self._close(found["end"])
            elif found["block"]:
                self._block(Node(" ".join(found["block"].split()), found.start()))
            elif found["let"]:
                variable = Attribute(found["let"], found.start("let"), _group(found, "value"))
                self._add(Node("@let", found.start(), [variable]))
            elif found.lastgroup in ("code", "choice"):
                self._add(Node(EXPRESSION, found.start(), code=_group(found, found.lastgroup)))
            if found["choice"] or found[0] == _BRACE:
                self._add(Node(_BRACE, found.start()), is_open=True)
            elif found[0] == "}":
                self._close(_BRACE)
        return self._open[0].children

    def _add(self, node: Node, *, is_open: bool = False) -> None:
        self._open[-1].children.append(node)
        if is_open and len(self._open) < _MAX_DEPTH:
            self._open.append(node)

    def _close(self, name: str) -> None:
        """An end tag does not reach out of a block, and a brace closes the nearest block."""
        for depth in range(len(self._open) - 1, 0, -1):
            is_block = self._open[depth].name.startswith("@")
            if self._open[depth].name == name or (is_block and name == _BRACE):
                del self._open[depth:]
                return
            if is_block:
                return

    def _element(self, element: Node) -> None:
        while (found := _ATTRIBUTE.match(self._text, self._position)) and found["close"] is None:
            self._position = found.end()
            if found["name"]:
                value = Source("", found.end()) if found.lastgroup == "name" else _group(found, found.lastgroup or "")
                element.attributes.append(Attribute(found["name"], found.start("name"), value))
        is_empty = element.name.lower() in _VOID or (found is not None and found["close"] == "/>")
        if element.name in _CLOSED_BY_SIBLING and self._open[-1].name == element.name:
            self._open.pop()
        if element.name in ("script", "style"):
            end = self._text.find(f"</{element.name}", self._position)
            self._position = len(self._text) if end < 0 else end
        else:
            self._add(element, is_open=not is_empty)

    def _block(self, block: Node) -> None:
        start, depth = self._position + 1, 0
        for found in _IN_PARAMETERS.finditer(self._text, self._position) if self._text[self._position] == "(" else ():
            depth += (found[0] == "(") - (found[0] == ")")
            if not depth or found[0] == "@":
                block.code = Source(self._text[start : found.start()], start)
                self._position = found.start() if depth else found.end()
                break
        body = _BLOCK_START.match(self._text, self._position)  # Several cases may share one body.
        self._position = body.end() if body else self._position
        self._add(block, is_open=body is not None)


def _group(found: re.Match[str], name: str) -> Source:
    return Source(found[name], found.start(name))

"""Translate a component to TypeScript in which everything stays on its own line.

The scripts and the template are parsed apart, so that a half-typed one does not spoil the other. What the template says
beyond its expressions is kept in marks, and a label such as `_7:` ties a statement to its mark.
"""

import re
from bisect import bisect_right
from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct

from synapses_graph.languages.grammar import blank_out

_ATTRIBUTES = r"""(?:"[^"]*+"|'[^']*+'|[^>"'/]|/(?!>)){0,400}+"""
# A script that follows other text on its line is in a string. One in `<svelte:head>` is a part of the page.
_BLOCK = re.compile(
    r"<!--.*?(?:-->|\Z)|<svelte:head\b.*?(?:</svelte:head|\Z)"
    rf"|(?:^\ufeff?|(?<=>))[ \t]*+<(?P<tag>script|style)(?![\w-])(?P<attributes>{_ATTRIBUTES})"
    r"(?:/>|>(?P<code>.*?)(?:</(?P=tag)\s*>|\Z))",
    re.DOTALL | re.MULTILINE,
)
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_NOT_NEWLINE = re.compile(r"[^\n]")
_MAY_EXPECT_A_TYPE = re.compile(r"\s*(?:[{\[]|function\b)|.*=>", re.DOTALL)


class MarkKind(Enum):
    TEMPLATE = auto()  # The statement is a block in which Vue looks names up on the instance.
    TAG = auto()  # It is a component's tag. An expression says which component, or else the name does.
    PROP = auto()  # It is the value of the prop `name` of the latest tag.
    TEXT = auto()  # It is a value that may end in Vue 2's filters.
    DIRECTIVE = auto()
    REF = auto()  # The element or component `tag` has the attribute `ref` with this name.
    EACH = auto()  # The block's pattern takes each item of this value.
    AWAIT = auto()  # The block's pattern takes what this promise gives.
    SLOT = auto()  # The block's pattern takes the props of the slot `name` of the component `tag`.
    PATTERN = auto()
    OUTLET = auto()  # It is the component's own `<slot>` of this name.
    SLOT_PROP = auto()  # It is the value that the latest outlet passes as `name`.


class Attribute(Struct, frozen=True):
    name: str
    line: int
    is_event: bool = False


class Mark(Struct, frozen=True, eq=False):
    kind: MarkKind
    name: str = ""
    attributes: list[Attribute] = []
    tag: "Mark | None" = None


class Block(Struct, frozen=True):
    attributes: dict[str, str]
    start: int
    code: str


class _Piece(Struct, frozen=True):
    offset: int
    code: str
    fallback: str | None = None  # It replaces code that does not parse. With None, the code is always right.


class Sources(Struct, frozen=True):
    """Three texts of the same length: the scripts, the template, and both."""

    scripts: bytes
    template: bytes
    whole: bytes
    script_starts: list[int]
    first_broken_line: int | None


class Translation:
    def __init__(self, text: str) -> None:
        self.scripts: list[Block] = []
        self.styles: list[Block] = []
        self.marks: list[Mark] = []
        self.markup = _BLOCK.sub(self._take_block, text)  # It has spaces in place of scripts and styles.
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._pieces: list[_Piece] = []

    def _take_block(self, found: re.Match[str]) -> str:
        if not found["tag"]:
            return found[0]
        attributes = {name: a or b or c for name, a, b, c in _ATTRIBUTE.findall(found["attributes"])}
        block = Block(attributes, max(found.start("code"), found.start()), found["code"] or "")
        (self.scripts if found["tag"] == "script" else self.styles).append(block)
        return _NOT_NEWLINE.sub(" ", found[0])

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    # A template's reader calls these in the order of the text.

    def add(self, offset: int, code: str, fallback: str | None = None) -> None:
        if code:
            self._pieces.append(_Piece(offset, code, fallback))

    def label(self, mark: Mark) -> str:
        self.marks.append(mark)
        return f"_{len(self.marks) - 1}:"

    def add_value(self, offset: int, code: str, mark: Mark | None = None) -> None:
        if code.strip():
            self.add(offset, f"{self.label(mark) if mark else ''}({code});", "")

    def add_prop(self, offset: int, code: str, name: str) -> None:
        """Only a literal or a function gets its meaning from the type of the prop."""
        self.add_value(offset, code, Mark(MarkKind.PROP, name) if _MAY_EXPECT_A_TYPE.match(code) else None)

    def add_pattern(self, offset: int, pattern: str) -> None:
        if pattern.strip():
            self.add(offset, f"{self.label(Mark(MarkKind.PATTERN))}let {pattern};", "")

    def sources(self, has_error: Callable[[bytes], bool] | None = None) -> Sources:
        """With `has_error`, each expression is parsed alone, and is left out if it is broken."""
        pieces, broken = [], []
        for piece in self._pieces:
            if has_error and piece.fallback is not None and has_error(_closed(piece)):
                broken.append(self.line_of(piece.offset))
                piece = _Piece(piece.offset, piece.fallback)
            pieces.append((piece.offset, piece.code, False))
        pieces += [(script.start, f"{_import_of(script)}{script.code};", True) for script in self.scripts]
        pieces = [(0, ";", False), *sorted(pieces, key=lambda piece: piece[0])]  # No block starts where the file does.
        scripts, template, whole, starts, line = bytearray(), bytearray(), bytearray(), [], 1
        for offset, code, is_script in pieces:
            skipped = max(self.line_of(offset) - line, 0)
            line += skipped + code.count("\n")
            encoded = b"\n" * skipped + code.encode()
            starts += [len(whole)] if is_script else []
            scripts += encoded if is_script else blank_out(encoded)
            template += blank_out(encoded) if is_script else encoded
            whole += encoded
        return Sources(bytes(scripts), bytes(template), bytes(whole), starts, min(broken, default=None))


def _closed(piece: _Piece) -> bytes:
    return (piece.code + "}" * (piece.fallback or "").count("{")).encode()


def _import_of(script: Block) -> str:
    source = script.attributes.get("src", "")
    return f'export {{ default }} from "{source}";' if re.fullmatch(r"[^\"\\\n]+", source) else ""


def one_line(code: str) -> str:
    """Code that has to move to another place than its own must not add lines there."""
    return code.replace("\n", " ")

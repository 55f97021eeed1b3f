"""The comment and the attributes that stand above a definition."""

import re

from tree_sitter import Node

from synapses_graph.languages.extractor import first_paragraph

_MARKERS = re.compile(r"(?m)^[ \t]*(?:/\*+!?|\*+/|\*+|//[/!]*|#+|--+(?:\[\[)?)[ \t]?|\*+/[ \t]*$")
_MARKUP = re.compile(r"</?(?:summary|remarks|para|p|b|i|c|code|em)>|\{@\w+ +([^}]*)\}|<see \w+=\"([^\"]*)\" ?/>")
_TAGS = re.compile(r"(?m)^\s*(?:[@\\](?!brief)\w+|<(?:param|returns|typeparam|value|exception)\b)")
_LICENCE = re.compile(r"copyright|licen[cs]e|spdx", re.IGNORECASE)
_MAX_DOC_BYTES = 2000


class Preamble:
    """Fed each comment and attribute in source order, it holds the latest unbroken run of them."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._comments: list[Node] = []
        self._attributes: list[Node] = []
        self._end = 0

    def add(self, node: Node, *, is_comment: bool) -> None:
        start = node.start_byte
        if start < self._end:
            return
        if not self._reaches(start):
            self._comments, self._attributes = [], []
            if is_comment and self._source[start - node.start_point[1] : start].strip():
                return  # It is about the code before it on its line.
        (self._comments if is_comment else self._attributes).append(node)
        self._end = node.end_byte - (self._source[node.end_byte - 1 : node.end_byte] == b"\n")

    def _reaches(self, start: int) -> bool:
        gap = self._source[self._end : start] if 0 <= start - self._end < _MAX_DOC_BYTES else b"x"
        return not gap.strip() and (gap.count(b"\n") <= 1 or bool(self._attributes))

    def attributes(self, extent: Node) -> list[Node]:
        return self._attributes if self._reaches(extent.start_byte) else []

    def first_attribute(self, extent: Node) -> Node | None:
        """One that stands above the doc, or inside it, goes with the doc."""
        after = self._comments[-1].start_byte if self._comments else -1
        return next((node for node in self.attributes(extent) if node.start_byte > after), None)

    def last_comment(self, extent: Node) -> bytes:
        return (self._comments[-1].text or b"") if self._comments and self._reaches(extent.start_byte) else b""

    def doc(self, extent: Node) -> tuple[str, int]:
        """Return its first paragraph, and the first line of all that stands above the definition."""
        if not self._reaches(extent.start_byte):
            return "", extent.start_point[0] + 1
        first = min(node.start_point[0] for node in (extent, *self._comments[:1], *self._attributes[:1]))
        return self._text() if self._comments else "", first + 1

    def _text(self) -> str:
        written = b"\n".join((node.text or b"").rstrip(b"\n") for node in self._comments[:40])[:_MAX_DOC_BYTES]
        text = _TAGS.split(_MARKERS.sub("", written.decode(errors="ignore")), maxsplit=1)[0]
        paragraph = first_paragraph(_MARKUP.sub(lambda match: match[1] or match[2] or "", text))
        return "" if _LICENCE.search(paragraph[:80]) and not self._comments[0].start_byte else paragraph

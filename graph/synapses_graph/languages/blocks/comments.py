"""Collect the doc comment and the attributes above a definition."""

import re

from tree_sitter import Node

from synapses_graph.languages.extractor import first_paragraph

_COMMENT_DELIMITERS = re.compile(r"(?m)^[ \t]*(?:/\*+!?|\*+/|\*+|//[/!]*|#+|--+(?:\[\[)?)[ \t]?|\*+/[ \t]*$")
_DOC_MARKUP = re.compile(r"</?(?:summary|remarks|para|p|b|i|c|code|em)>|\{@\w+ +([^}]*)\}|<see \w+=\"([^\"]*)\" ?/>")
_DOC_TAGS = re.compile(r"(?m)^\s*(?:[@\\](?!brief)\w+|<(?:param|returns|typeparam|value|exception)\b)")
_LICENCE = re.compile(r"copyright|licen[cs]e|spdx", re.IGNORECASE)
_MAX_DOC_BYTES = 2000


class LeadingComments:
    """The latest unbroken run of comments and attributes. They must be added in source order."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._comments: list[Node] = []
        self._attributes: list[Node] = []
        self._end_byte = 0

    def add(self, node: Node, *, is_comment: bool) -> None:
        start = node.start_byte
        if start < self._end_byte:
            return
        if not self._is_adjacent_to(start):
            self._comments, self._attributes = [], []
            if is_comment and self._source[start - node.start_point[1] : start].strip():
                return  # A trailing comment describes the code before it on its line.
        (self._comments if is_comment else self._attributes).append(node)
        self._end_byte = node.end_byte - (self._source[node.end_byte - 1 : node.end_byte] == b"\n")

    def _is_adjacent_to(self, start: int) -> bool:
        gap = self._source[self._end_byte : start] if 0 <= start - self._end_byte < _MAX_DOC_BYTES else b"x"
        return not gap.strip() and (gap.count(b"\n") <= 1 or bool(self._attributes))

    def attributes(self, extent: Node) -> list[Node]:
        return self._attributes if self._is_adjacent_to(extent.start_byte) else []

    def first_attribute_after_doc(self, extent: Node) -> Node | None:
        """Return the first attribute below the doc comment. Earlier attributes count as part of the comment."""
        after = self._comments[-1].start_byte if self._comments else -1
        return next((node for node in self.attributes(extent) if node.start_byte > after), None)

    def last_comment(self, extent: Node) -> bytes:
        return (self._comments[-1].text or b"") if self._comments and self._is_adjacent_to(extent.start_byte) else b""

    def doc(self, extent: Node) -> tuple[str, int]:
        """Return the doc comment's first paragraph, and the first line of the leading comments and attributes."""
        if not self._is_adjacent_to(extent.start_byte):
            return "", extent.start_point[0] + 1
        first = min(node.start_point[0] for node in (extent, *self._comments[:1], *self._attributes[:1]))
        return self._doc_text() if self._comments else "", first + 1

    def _doc_text(self) -> str:
        comments = b"\n".join((node.text or b"").rstrip(b"\n") for node in self._comments[:40])[:_MAX_DOC_BYTES]
        text = _DOC_TAGS.split(_COMMENT_DELIMITERS.sub("", comments.decode(errors="ignore")), maxsplit=1)[0]
        paragraph = first_paragraph(_DOC_MARKUP.sub(lambda match: match[1] or match[2] or "", text))
        return "" if _LICENCE.search(paragraph[:80]) and not self._comments[0].start_byte else paragraph

"""Read Doctrine's annotations, such as `@Route("/", methods={"GET"})`, as the attributes that have replaced them."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.php.adapter import PhpExtractor
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import TermOp

has_annotations = re.compile(rb"@(?<=[*\s]@)\\?[A-Z]").search
_ANNOTATION = re.compile(r"(?:^|\n)[\s/*]*+(@\\?[A-Z][\w\\]*+)")
_TOKEN = re.compile(r'[\s*]*+("(?:[^"]|"")*+"|@?[\w\\]++(?:::\w++)?|[^\s*])')
_MAX_DEPTH = 10


def add_annotations(terms: TermReader[PhpExtractor], definition: Node) -> None:
    comment = definition.prev_sibling
    if comment is None or not terms.source.startswith(b"/**", comment.start_byte):
        return
    text, end, first_line = text_of(comment), 0, comment.start_point[0] + 1
    for found in _ANNOTATION.finditer(text):
        if found.start(1) >= end:
            parser = _Parser(terms, text, found.start(1), definition.start_byte)
            make, end = parser.value(0), parser.position
            terms.add_annotation(
                make, first_line + text.count("\n", 0, found.start(1)), first_line + text.count("\n", 0, end)
            )


class _Parser:
    """Each method reads some text at once, and returns a function that makes its term later."""

    def __init__(self, terms: TermReader[PhpExtractor], text: str, position: int, byte: int) -> None:
        self._terms = terms
        self._text = text
        self._byte = byte
        self.position = position

    def _take(self, *wanted: str) -> str:
        found = _TOKEN.match(self._text, self.position)
        if found is None or (wanted and found[1] not in wanted):
            return ""
        self.position = found.end()
        return found[1]

    def value(self, depth: int) -> Callable[[], int]:
        terms, token = self._terms, self._take()
        if depth > _MAX_DEPTH:
            return lambda: UNKNOWN
        if token.startswith("@"):
            has_arguments = self._text.startswith("(", self.position) and self._take("(")
            arguments = list(self._items(")", depth)) if has_arguments else []
            return lambda: terms.call(self._class(token[1:]), [self._field(key, make) for key, make in arguments])
        if token == "{":
            return partial(self._array, list(self._items("}", depth)))
        if "::" in token:
            owner, _, name = token.partition("::")
            return lambda: self._class(owner) if name == "class" else terms.member(self._class(owner), name)
        if token.lower() in ("null", "false"):
            return terms.null
        return partial(terms.text, token[1:-1].replace('""', '"') if token.startswith('"') else token)

    def _items(self, closer: str, depth: int) -> Iterator[tuple[str, Callable[[], int]]]:
        while not self._take(closer) and _TOKEN.match(self._text, self.position):
            start, key = self.position, self._take()
            if not self._take("=", ":"):
                self.position, key = start, ""
            yield key.strip('"'), self.value(depth + 1)
            if not self._take(","):
                self._take(closer)
                return

    def _class(self, written: str) -> int:
        return self._terms.name(written.rpartition("\\")[2], self._terms.adapter.class_named(written, self._byte))

    def _field(self, key: str, make: Callable[[], int]) -> int:
        return self._terms.keyword(key, make()) if key else make()

    def _array(self, items: list[tuple[str, Callable[[], int]]]) -> int:
        fields = [self._field(key, make) for key, make in items]
        return (
            self._terms.record(fields)
            if items and all(key for key, _ in items)
            else self._terms.combine(TermOp.LIST, fields)
        )

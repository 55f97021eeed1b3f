"""Find the bracketed list after a name in a syntax tree. It works on tokens, so it serves every grammar."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages import language_of
from synapses_graph.languages.parsing import parse
from synapses_graph.languages.text import PlainText
from synapses_graph.languages.tree_limits import NotSourceError

_CLOSER_BY_OPENER = {"(": ")", "{": "}"}


class BracketedList(Struct):
    items: list[list[Node]]  # Each item is the nodes between two commas.
    node_type: str  # This is the type of the node that holds the brackets.
    text_before: str  # This is the name's line, up to the name.
    text: str  # This runs from the name to the closing bracket.
    text_after: str  # This is the rest of the closing bracket's line.


class SyntaxFile:
    def __init__(self, path: str, text: str) -> None:
        # A `.h` file may be C++, and the C++ grammar parses C too.
        language = language_of(f"{path}pp" if path.endswith(".h") else path)
        if isinstance(language, PlainText):
            language = language.language_of_script(text) or language
        self.language = language.name if language else ""
        self.family = language.family if language else ""
        self.lines = text.split("\n")
        self._source = language.as_code(text) if language else text.encode()
        self._line_starts = list(accumulate((len(line) + 1 for line in self._source.split(b"\n")), initial=0))
        grammar = language.grammar if language else ""
        self._tree = None
        with suppress(NotSourceError):  # The index reports such a file.
            self._tree = parse(grammar, self._source) if grammar else None
            has_error = self._tree is not None and self._tree.root_node.has_error
            if language and has_error and (simpler := language.simplified(self._source)) != self._source:
                self._tree = parse(grammar, simpler)

    def lists_after_name(self, name: str, line: int, between: str, bracket: str = "(") -> Iterator[BracketedList]:
        """Yield a list wherever `name` on the line is followed by the pattern `between` and then the bracket."""
        if self._tree is None or not 0 < line < len(self._line_starts):
            return
        start = self._line_starts[line - 1]
        opening = re.compile(f"{between}{re.escape(bracket)}".encode())
        for match in self._name_matches_on_line(name, line):
            if not (opened := opening.match(self._source, match.end())):
                continue
            token = self._tree.root_node.descendant_for_byte_range(opened.end() - 1, opened.end())
            if token and token.type == bracket and token.parent and (split := _split_nodes_at_commas(token)):
                items, last = split
                line_end = self._line_starts[last.end_point[0] + 1] - 1
                pieces = ((start, match.start()), (match.start(), last.end_byte), (last.end_byte, line_end))
                yield BracketedList(items, token.parent.type, *(self._source[a:b].decode() for a, b in pieces))

    def parenless_ruby_lists(self, name: str, line: int) -> Iterator[BracketedList]:
        """Yield the arguments or parameters that Ruby writes without brackets. There may be none."""
        if self._tree is None or self.language != "ruby" or not 0 < line < len(self._line_starts):
            return
        for match in self._name_matches_on_line(name, line):
            token = self._tree.root_node.descendant_for_byte_range(match.start(), match.end())
            if token is None or token.type != "identifier" or (call := token.parent) is None:
                continue
            if call.type == "alias":
                continue
            if token not in (call.child_by_field_name("method"), call.child_by_field_name("name")):
                call = token  # A bare name is a call on `self`.
            item_list = call.child_by_field_name("arguments") or call.child_by_field_name("parameters")
            is_assigned = call.parent is not None and call.parent.child_by_field_name("left") == call
            if is_assigned and call.parent and "assignment" in call.parent.type:
                continue
            if item_list is None or item_list.children[0].type != "(":
                items = [[node] for node in item_list.named_children if not node.is_extra] if item_list else []
                text = self._source[match.start() : (item_list or token).end_byte].decode()
                before = self._source[self._line_starts[line - 1] : match.start()].decode()
                yield BracketedList(items, call.type, before, text, "")

    def _name_matches_on_line(self, name: str, line: int) -> Iterator[re.Match[bytes]]:
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])".encode())
        return word.finditer(self._source, *self._line_starts[line - 1 : line + 1])

    def text_of(self, item: list[Node]) -> str:
        return self._source[item[0].start_byte : item[-1].end_byte].decode()


def _split_nodes_at_commas(opening: Node) -> tuple[list[list[Node]], Node] | None:
    """Return a list's items and its closing bracket, or None if the list has a syntax error."""
    items: list[list[Node]] = [[]]
    node = opening
    while (following := node.next_sibling) is not None and not following.is_error and not following.is_missing:
        node = following
        if node.type == _CLOSER_BY_OPENER[opening.type]:
            return [item for item in items if item], node
        if node.type == ",":
            items.append([])
        elif not node.is_extra:
            items[-1].append(node)
    return None

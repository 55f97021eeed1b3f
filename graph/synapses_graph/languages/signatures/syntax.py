"""Find the bracketed list after a name in a syntax tree. It goes by tokens, so one way serves all grammars."""

import re
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct
from tree_sitter import Node, Parser

from synapses_graph.languages import language_of
from synapses_graph.languages.grammar import blank, load_language
from synapses_graph.languages.text import PlainText

_OUTSIDE_SCRIPTS = re.compile(rb"(?s)(?:\A|</script>).*?(?:<script[^>]*>|\Z)")
_CLOSING = {"(": ")", "{": "}"}


class BracketedList(Struct):
    items: list[list[Node]]  # The nodes between its commas.
    node_type: str  # Of the node that holds the brackets.
    before: str  # The name's line, up to the name.
    text: str  # From the name to the closing bracket.
    after: str  # The rest of the last line.


class ParsedFile:
    def __init__(self, path: str, text: str) -> None:
        # A header may be C++, whose grammar reads C too.
        language = language_of(f"{path}pp" if path.endswith(".h") else path)
        if isinstance(language, PlainText):
            language = language.language_of_script(text) or language
        self.language = language.name if language else ""
        self.family = language.family if language else ""
        self.lines = text.split("\n")
        self._source = text.encode()
        if self.language in ("vue", "svelte"):
            self._source = _OUTSIDE_SCRIPTS.sub(lambda markup: blank(markup[0]), self._source)
        self._starts = list(accumulate((len(line) + 1 for line in self._source.split(b"\n")), initial=0))
        grammar = language.grammar if language else ""
        self._tree = Parser(load_language(grammar)).parse(self._source) if grammar else None

    def lists_after(self, name: str, line: int, between: str, bracket: str = "(") -> Iterator[BracketedList]:
        """Yield one for each place in the line where the name is followed by `between` and the bracket."""
        if self._tree is None or not 0 < line < len(self._starts):
            return
        start = self._starts[line - 1]
        opening = re.compile(f"{between}{re.escape(bracket)}".encode())
        for found in self._places_of(name, line):
            if not (opened := opening.match(self._source, found.end())):
                continue
            token = self._tree.root_node.descendant_for_byte_range(opened.end() - 1, opened.end())
            if token and token.type == bracket and token.parent and (read := _items(token)):
                items, last = read
                line_end = self._starts[last.end_point[0] + 1] - 1
                pieces = ((start, found.start()), (found.start(), last.end_byte), (last.end_byte, line_end))
                yield BracketedList(items, token.parent.type, *(self._source[a:b].decode() for a, b in pieces))

    def bare_lists_after(self, name: str, line: int) -> Iterator[BracketedList]:
        """Yield the arguments or parameters that Ruby writes without brackets. There may be none."""
        if self._tree is None or self.language != "ruby" or not 0 < line < len(self._starts):
            return
        for found in self._places_of(name, line):
            token = self._tree.root_node.descendant_for_byte_range(found.start(), found.end())
            if token is None or token.type != "identifier" or (holder := token.parent) is None:
                continue
            if token not in (holder.child_by_field_name("method"), holder.child_by_field_name("name")):
                holder = token  # It is called on `self`.
            listed = holder.child_by_field_name("arguments") or holder.child_by_field_name("parameters")
            is_assigned = holder.parent is not None and holder.parent.child_by_field_name("left") == holder
            if is_assigned and holder.parent and "assignment" in holder.parent.type:
                continue
            if listed is None or listed.children[0].type != "(":
                items = [[node] for node in listed.named_children if not node.is_extra] if listed else []
                text = self._source[found.start() : (listed or token).end_byte].decode()
                before = self._source[self._starts[line - 1] : found.start()].decode()
                yield BracketedList(items, holder.type, before, text, "")

    def _places_of(self, name: str, line: int) -> Iterator[re.Match[bytes]]:
        word = re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])".encode())
        return word.finditer(self._source, *self._starts[line - 1 : line + 1])

    def text_of(self, item: list[Node]) -> str:
        return self._source[item[0].start_byte : item[-1].end_byte].decode()


def _items(opening: Node) -> tuple[list[list[Node]], Node] | None:
    """Return them with the closing bracket, or None if the list did not parse."""
    items: list[list[Node]] = [[]]
    node = opening
    while (following := node.next_sibling) is not None and not following.is_error and not following.is_missing:
        node = following
        if node.type == _CLOSING[opening.type]:
            return [item for item in items if item], node
        if node.type == ",":
            items.append([])
        elif not node.is_extra:
            items[-1].append(node)
    return None

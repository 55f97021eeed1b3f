"""Read XML with the offset of every attribute and text. A parser gives neither, and rejects half-typed XML."""

import re
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.frameworks.templates._markup import Attribute

_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<[!?][^<>]*+>?"""
    r"""|<(?P<end>/)?(?:[\w-]++:)?(?P<name>[\w.-]++)(?P<attributes>(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)>?""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(["'])(.*?)\2""", re.DOTALL)
_MAX_DEPTH = 60


class Element(Struct, eq=False):
    name: str
    attributes: dict[str, Attribute]
    offset: int
    end: int
    content: "list[Element | Attribute]" = []  # A text has a value and an offset, as an attribute does.

    def value(self, name: str) -> str:
        return self.attributes[name].value.strip() if name in self.attributes else ""

    def children(self, *names: str) -> list["Element"]:
        return [item for item in self.content if isinstance(item, Element) and (item.name in names or not names)]

    def texts(self) -> list[Attribute]:
        return [item for item in self.content if isinstance(item, Attribute)]

    def descendants(self) -> Iterator["Element"]:
        for element in self.children():
            yield element
            yield from element.descendants()


def parse_xml(text: str) -> Element:
    """Return an element that holds the whole document. Entities are left as they are written."""
    stack, position = [Element("", {}, 0, len(text))], 0
    for found in _MARKUP.finditer(text):
        if text[position : found.start()].strip():
            stack[-1].content.append(Attribute(text[position : found.start()], position))
        position, name = found.end(), found["name"]
        if found["data"]:
            stack[-1].content.append(Attribute(found["data"], found.start("data")))
        elif found["end"]:
            if any(element.name == name for element in stack):
                while (closed := stack.pop()).name != name:
                    closed.end = found.start()
                closed.end = position
        elif name:
            pairs = _ATTRIBUTE.finditer(text, *found.span("attributes"))
            element = Element(name, {p[1]: Attribute(p[3], p.start(3)) for p in pairs}, found.start(), position)
            stack[-1].content.append(element)
            if not found["attributes"].endswith("/") and len(stack) < _MAX_DEPTH:
                stack.append(element)
    return stack[0]

"""Find the headings of a document. Each is returned as its first line, its last line and its title."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n.*?\n\1\n", re.DOTALL)
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+.:_])\1{2,}\s*")


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def markdown_headings(text: str) -> list[tuple[int, int, str]]:
    tokens = _markdown_parser().parse(_FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text))
    return [
        (token.map[0] + 1, token.map[1], tokens[number + 1].content)
        for number, token in enumerate(tokens)
        if token.type == "heading_open" and token.map and not token.level
    ]


def underlined_headings(text: str) -> list[tuple[int, int, str]]:
    """A title has an underline at least as long as itself, and either an overline or a blank line above it."""
    lines, headings = ["", "", *text.split("\n")], []
    for number in (n for n, line in enumerate(lines) if line[:1] == line[2:3] != "" and _UNDERLINE.fullmatch(line)):
        title, above = lines[number - 1], lines[number - 2]
        has_overline = above.rstrip() == lines[number].rstrip()
        fits = 0 < len(title.strip()) <= len(lines[number].rstrip()) and not _UNDERLINE.fullmatch(title)
        if fits and (has_overline or not (above.strip() or title[0].isspace())):
            headings.append((number - 2 - has_overline, number - 1, title.strip()))
    return headings

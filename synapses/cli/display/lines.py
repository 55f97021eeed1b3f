"""Colour a reply's Markdown line by line. Nothing is cut or wrapped, as an agent may have a terminal too."""

import re
from collections.abc import Iterator
from itertools import groupby

from rich.text import Text

from synapses.output.highlight import highlight_lines

PATH, FAINT, GOOD, WARNING, BAD = "cyan", "dim", "green", "yellow", "bold red"

# These colours come from the terminal's own palette, which suits its background.
_TOKEN_STYLES = {"keyword": "magenta", "string": "green", "comment": "dim", "number": "cyan", "name": "bold blue"}
_SOURCE_LINE = re.compile(r"(\d+(?::\d+)?)\t(.*)")
_SYMBOL_HEADING = re.compile(r"### (.+?) (\((?:cells? )?[\d:-]+(?:, in part)?\)): (.*)")
_LIST_ENTRY = re.compile(r"(.+?)(?:::(.+?))? \((\d+|cells? [\d:]+)(?:-\d+)?\)(?:: (.*)|$)")
_PROSE_HIGHLIGHT_PATTERNS = (
    (r"[\w./-]+\.\w+:\d+", PATH),
    (r"\b(?:STALE|NOT READ|Refused)\b|\(error\)", BAD),
    (r"^Warning\b|\bpossibly\b|\(warning\)", WARNING),
)
_TAB_WIDTH = 4


def style_markdown(markdown: str, *, is_ascii: bool) -> Iterator[Text]:
    guides = ("|- ", "`- ", "|  ") if is_ascii else ("├─ ", "└─ ", "│  ")
    path = ""
    for kind, block in _split_blocks(markdown.removesuffix("\n").split("\n")):
        if kind == "list":
            yield from _style_list(block, *guides)
        elif kind == "source":
            yield from _style_source(path, block)
        elif kind == "diff":
            yield from (Text(line, {"+": GOOD, "-": "red"}.get(line[:1], FAINT)) for line in block)
        else:
            path = block[0][3:] if block[0].startswith("## ") else path
            yield _style_line(block[0])


def _split_blocks(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    start = 0
    while start < len(lines):
        first, end = lines[start], start + 1
        if first in ("```", "```diff") and "```" in lines[end:]:
            end = lines.index("```", end) + 1
            yield first[3:] or "source", lines[start + 1 : end - 1]
        elif first.startswith("- "):
            while end < len(lines) and lines[end].startswith(("- ", "  ")):
                end += 1
            yield "list", lines[start:end]
        else:
            yield "line", [first]
        start = end


def _style_line(line: str) -> Text:
    if shown := _SYMBOL_HEADING.fullmatch(line):
        return Text.assemble((shown[1], "bold"), (f" {shown[2]}  {shown[3]}", FAINT))
    if line.startswith("## "):
        is_a_file = bool(re.search(r"/|\.\w+$", line))
        return Text(line[3:], f"bold underline {PATH}" if is_a_file else BAD if "Broken" in line else "bold")
    if line.startswith("Omitted: "):
        return Text(line, FAINT)
    if line.startswith("# "):
        return Text(line[2:], "bold")
    return Text(line, FAINT) if re.match(r"Tier \d: ", line) else style_prose(line)


def style_prose(line: str) -> Text:
    if line.startswith(">"):
        return Text(line, "italic")
    pieces = re.split(r"`([^`]+)`", line)
    text = Text.assemble(*((piece, "bold" if number % 2 else "") for number, piece in enumerate(pieces)))
    for pattern, style in _PROSE_HIGHLIGHT_PATTERNS:
        text.highlight_regex(pattern, style)
    return text


def _style_list(lines: list[str], fork: str, end: str, stem: str) -> Iterator[Text]:
    starts = [number for number, line in enumerate(lines) if line.startswith("- ")]
    for start, after in zip(starts, [*starts[1:], len(lines)], strict=True):
        is_last, entry = after == len(lines), _LIST_ENTRY.fullmatch(lines[start][2:])
        head = style_prose(lines[start][2:])
        if entry:
            name, place = (f"{entry[2]}  " if entry[2] else "", "bold"), (f"{entry[1]}:{entry[3]}", PATH)
            head = Text.assemble(name, place, *(("  ", style_prose(entry[4])) if entry[4] else ()))
        yield Text.assemble((end if is_last else fork, FAINT), head)
        for line in (line[2:] for line in lines[start + 1 : after]):
            if entry and _SOURCE_LINE.match(line):
                (body,) = _style_source(entry[1], [line], is_alone=True)
            else:
                body = style_prose(line)
            yield Text.assemble((" " * len(stem) if is_last else stem, FAINT), body)


def _style_source(path: str, lines: list[str], *, is_alone: bool = False) -> Iterator[Text]:
    """Each run of consecutive lines is coloured by itself, so a string that was cut short does not colour the rest."""
    for is_source, run in groupby(lines, lambda line: bool(_SOURCE_LINE.match(line))):
        if not is_source:
            yield from (Text(f"{line:>5}", FAINT) for line in run)
            continue
        numbers, _, texts = zip(*(line.partition("\t") for line in run), strict=True)
        texts = tuple(text.strip() if is_alone else text.expandtabs(_TAB_WIDTH) for text in texts)
        for number, pieces in zip(numbers, highlight_lines(path, texts), strict=True):
            styled = ((text, _TOKEN_STYLES.get(kind, "")) for kind, text in pieces)
            yield Text.assemble((f"{number:>5}  ", FAINT), *styled)

"""Find the front matter, headings and prose of a Markdown file by line, and replace them in place.

Every packet reads every ADR, and a full Markdown parser takes longer to load than this takes to read a hundred.
"""

import json
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

_CODE_FENCE = re.compile(r"\s*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})")
_HASH_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+(.*))?")
_HEADING_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})\s*")
_NON_HEADING_START = re.compile(r"\s*(?:[-*+>|#]\s|$)")
_HTML_COMMENT = re.compile(r"<!--.{0,1000}?-->")
_YAML_KEY = re.compile(r"""["']?(\w[\w -]{0,60}?)["']? *:(?:\s+|$)(.*)""")
_PLAIN_YAML_VALUE = re.compile(r"[\w /.-]*")


class Heading(NamedTuple):
    start: int
    end: int  # The end is exclusive, and an underlined heading has two lines.
    level: int
    text: str

    @property
    def normalized(self) -> str:
        return " ".join(re.findall(r"[^\W\d_]+", self.text.lower()))


class MarkdownDocument:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.front_matter = self._find_front_matter()
        self.body_start = self.front_matter.stop + 1 if self.front_matter.stop else 0
        self.missing_closer = ""  # A code fence or comment that is open at the end needs this text to close it.
        self.prose = self._extract_prose()  # The prose has front matter, fenced code and comments blanked.
        self.headings = self._find_headings()

    def _find_front_matter(self) -> range:
        start = next((number for number, line in enumerate(self.lines) if line.strip()), 0)
        ends = (n for n in range(start + 1, len(self.lines)) if self.lines[n].rstrip() in ("---", "..."))
        end = next(ends, 0) if self.lines[start].rstrip() == "---" else 0
        return range(start + 1, end) if end else range(0)

    def _extract_prose(self) -> list[str]:
        prose = [""] * self.body_start
        for line in self.lines[self.body_start :]:
            visible = ""
            if self.missing_closer == "-->":
                self.missing_closer = "" if "-->" in line else self.missing_closer
            elif self.missing_closer:
                is_closed = line.strip().startswith(self.missing_closer) and len(set(line.strip())) == 1
                self.missing_closer = "" if is_closed else self.missing_closer
            elif fence := _CODE_FENCE.match(line):
                self.missing_closer = fence[1]
            elif line.lstrip().startswith("<!--") and "-->" not in line:
                self.missing_closer = "-->"
            else:
                visible = _HTML_COMMENT.sub("", line).rstrip()
            prose.append(visible)
        return prose

    def _find_headings(self) -> list[Heading]:
        headings = []
        triples = zip(["", *self.prose], self.prose, [*self.prose[1:], ""], strict=False)
        for number, (before, line, after) in enumerate(triples):
            if match := _HASH_HEADING.fullmatch(line):
                text = (match[2] or "").strip()
                text = bare.strip() if (bare := text.rstrip("#")).endswith(" ") else text
                headings.append(Heading(number, number + 1, len(match[1]), text))
            elif _HEADING_UNDERLINE.fullmatch(after) and not before and not _NON_HEADING_START.match(line):
                headings.append(Heading(number, number + 2, 1 if "=" in after else 2, line.strip()))
        return headings

    def find_heading(self, names: Collection[str]) -> Heading | None:
        """Return the heading with the first of these names that occurs. Of several, the highest in level wins."""
        named = ([heading for heading in self.headings if heading.normalized == name] for name in names)
        return next((min(group, key=lambda heading: heading.level) for group in named if group), None)

    def lines_under(self, heading: Heading, down_to: int = 6) -> range:
        """Return the lines from a heading's end to the next heading whose level is at most `down_to`."""
        later = (other.start for other in self.headings if other.start > heading.start and other.level <= down_to)
        return range(heading.end, next(later, len(self.lines)))

    def with_lines(self, span: range, lines: Sequence[str]) -> "MarkdownDocument":
        return MarkdownDocument("\n".join([*self.lines[: span.start], *lines, *self.lines[span.stop :]]))

    def with_block(self, span: range, lines: Sequence[str]) -> "MarkdownDocument":
        """Replace a span with a block of lines, and set the block apart with blank lines."""
        start = span.start
        while start and not self.lines[start - 1].strip():
            start -= 1
        block = "\n".join(lines)
        before = [self.missing_closer] if self.missing_closer and span.start == len(self.lines) else []
        before += [""] if start else []
        return self.with_lines(range(start, span.stop), [*before, block, ""] if block else before)

    def yaml_key_lines(self, key: str) -> range | None:
        starts = [(n, match[1]) for n in self.front_matter if (match := _YAML_KEY.match(self.lines[n]))]
        for (start, name), end in zip(starts, [*(n for n, _ in starts[1:]), self.front_matter.stop], strict=False):
            if re.sub(r"[ -]", "_", name.lower()) == key:
                while not self.lines[end - 1].strip() or self.lines[end - 1].startswith("#"):
                    end -= 1
                return range(start, end)
        return None

    def yaml_values(self, key: str) -> list[str]:
        """Return the front matter's values for a key. Text that is not valid YAML is returned as it is."""
        span = self.yaml_key_lines(key)
        if span is None:
            return []
        raw = "\n".join([self.lines[span.start].partition(":")[2], *self.lines[span.start + 1 : span.stop]])
        parsed = None if _PLAIN_YAML_VALUE.fullmatch(raw) else parse_yaml(f"key:{raw}")
        value = parsed.get("key") if isinstance(parsed, dict) else None
        items = value if isinstance(value, list) else [value if isinstance(value, str) else raw.strip()]
        return [item.strip() for item in items if isinstance(item, str) and item.strip()]

    def with_yaml_value(self, key: str, value: str | list[str]) -> "MarkdownDocument":
        is_plain = isinstance(value, str) and re.fullmatch(r"[a-z][a-z ]{5,}", value, re.IGNORECASE)
        serialized = value if is_plain else json.dumps(value, ensure_ascii=False)
        if not self.front_matter.stop:
            return self.with_lines(range(0), ["---", f"{key}: {serialized}", "---", ""])
        span = self.yaml_key_lines(key) or range(self.front_matter.stop, self.front_matter.stop)
        name, _, old = self.lines[span.start].partition(":") if span else (key, "", "")
        comment = re.search(r"""\s+#[^"']*$""", old)
        return self.with_lines(span, [f"{name}: {serialized}{comment[0] if comment else ''}"])


def parse_yaml(text: str) -> object:
    """Parse YAML, keeping every scalar a string and ignoring tags. Return None for malformed text."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None


def escape_section_body(text: str) -> list[str]:
    """Escape any headings in the text and close any open fence, so that it stays inside its own section."""
    document = MarkdownDocument(f"-\n\n{text}")  # The prefix keeps a leading `---` from being read as front matter.
    lines = list(document.lines)
    for number, line in enumerate(document.prose):
        if _HASH_HEADING.fullmatch(line) or (_HEADING_UNDERLINE.fullmatch(line) and document.prose[number - 1]):
            lines[number] = "\\" + lines[number].lstrip()
    return [*lines[2:], *filter(None, [document.missing_closer])]

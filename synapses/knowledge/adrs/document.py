"""A Markdown file as lines, to find its parts and replace them in place.

Every packet reads every record, and a full Markdown parser takes longer to load than this takes to read a hundred.
"""

import json
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

_FENCE = re.compile(r"\s*(?:[-*+] +)?(`{3,}(?=[^`]*$)|~{3,})")
_HASH_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+(.*))?")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})\s*")
_NOT_A_TITLE = re.compile(r"\s*(?:[-*+>|#]\s|$)")
_COMMENT = re.compile(r"<!--.{0,1000}?-->")
_KEY = re.compile(r"""["']?(\w[\w -]{0,60}?)["']? *:(?:\s+|$)(.*)""")
_PLAIN_VALUE = re.compile(r"[\w /.-]*")


class Heading(NamedTuple):
    first: int
    end: int  # The line after it.
    level: int
    text: str

    @property
    def name(self) -> str:
        return " ".join(re.findall(r"[^\W\d_]+", self.text.lower()))


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = text.split("\n")
        self.front = self._front_matter()
        self.top = self.front.stop + 1 if self.front.stop else 0  # The first line after the front matter.
        self.unclosed = ""  # What would end a fence or comment that runs to the end.
        self.prose = self._prose()  # The lines, with front matter, fenced code and comments blanked.
        self.headings = self._headings()

    def _front_matter(self) -> range:
        start = next((number for number, line in enumerate(self.lines) if line.strip()), 0)
        ends = (n for n in range(start + 1, len(self.lines)) if self.lines[n].rstrip() in ("---", "..."))
        end = next(ends, 0) if self.lines[start].rstrip() == "---" else 0
        return range(start + 1, end) if end else range(0)

    def _prose(self) -> list[str]:
        prose = [""] * self.top
        for line in self.lines[self.top :]:
            shown = ""
            if self.unclosed == "-->":
                self.unclosed = "" if "-->" in line else self.unclosed
            elif self.unclosed:
                is_closed = line.strip().startswith(self.unclosed) and not line.strip().strip(self.unclosed[0])
                self.unclosed = "" if is_closed else self.unclosed
            elif fence := _FENCE.match(line):
                self.unclosed = fence[1]
            elif line.lstrip().startswith("<!--") and "-->" not in line:
                self.unclosed = "-->"
            else:
                shown = _COMMENT.sub("", line).rstrip()
            prose.append(shown)
        return prose

    def _headings(self) -> list[Heading]:
        found = []
        for number, (before, line, after) in enumerate(
            zip(["", *self.prose], self.prose, [*self.prose[1:], ""], strict=False)
        ):
            if match := _HASH_HEADING.fullmatch(line):
                text = (match[2] or "").strip()
                closed = text.rstrip("#")
                found.append(Heading(number, number + 1, len(match[1]), closed.strip() if closed[-1:] == " " else text))
            elif _UNDERLINE.fullmatch(after) and not before and not _NOT_A_TITLE.match(line):
                found.append(Heading(number, number + 2, 1 if "=" in after else 2, line.strip()))
        return found

    def heading(self, names: Collection[str]) -> Heading | None:
        """The first of the names that is there wins, and of several with it, the highest."""
        named = ([heading for heading in self.headings if heading.name == name] for name in names)
        return next((min(found, key=lambda heading: heading.level) for found in named if found), None)

    def under(self, heading: Heading, down_to: int = 6) -> range:
        """Return its lines up to the next heading, of that level or above."""
        later = (other.first for other in self.headings if other.first > heading.first and other.level <= down_to)
        return range(heading.end, next(later, len(self.lines)))

    def replaced(self, span: range, lines: Sequence[str]) -> "Document":
        return Document("\n".join([*self.lines[: span.start], *lines, *self.lines[span.stop :]]))

    def with_block(self, span: range, lines: Sequence[str]) -> "Document":
        """Replace lines with some that stand apart from those around."""
        start = span.start
        while start and not self.lines[start - 1].strip():
            start -= 1
        block = "\n".join(lines)
        before = [self.unclosed] if self.unclosed and span.start == len(self.lines) else []
        before += [""] if start else []
        return self.replaced(range(start, span.stop), [*before, block, ""] if block else before)

    def key_lines(self, key: str) -> range | None:
        starts = [(n, match[1]) for n in self.front if (match := _KEY.match(self.lines[n]))]
        for (start, name), end in zip(starts, [*(n for n, _ in starts[1:]), self.front.stop], strict=False):
            if re.sub(r"[ -]", "_", name.lower()) == key:
                while not self.lines[end - 1].strip() or self.lines[end - 1].startswith("#"):
                    end -= 1
                return range(start, end)
        return None

    def values(self, key: str) -> list[str]:
        """Return what the front matter gives for a key. What is not valid YAML is taken as it stands."""
        span = self.key_lines(key)
        if span is None:
            return []
        written = "\n".join([self.lines[span.start].partition(":")[2], *self.lines[span.start + 1 : span.stop]])
        parsed = None if _PLAIN_VALUE.fullmatch(written) else yaml_value(f"key:{written}")
        value = parsed.get("key") if isinstance(parsed, dict) else None
        items = value if isinstance(value, list) else [value if isinstance(value, str) else written.strip()]
        return [item.strip() for item in items if isinstance(item, str) and item.strip()]

    def with_value(self, key: str, value: str | list[str]) -> "Document":
        is_plain = isinstance(value, str) and re.fullmatch(r"[a-z][a-z ]{5,}", value, re.IGNORECASE)
        written = value if is_plain else json.dumps(value, ensure_ascii=False)
        if not self.front.stop:
            return self.replaced(range(0), ["---", f"{key}: {written}", "---", ""])
        span = self.key_lines(key) or range(self.front.stop, self.front.stop)
        name, _, old = self.lines[span.start].partition(":") if span else (key, "", "")
        comment = re.search(r"""\s+#[^"']*$""", old)
        return self.replaced(span, [f"{name}: {written}{comment[0] if comment else ''}"])


def yaml_value(text: str) -> object:
    """Every scalar stays a string, and no tag is obeyed. Malformed text gives None."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None


def as_body(text: str) -> list[str]:
    """Return lines that stay under the heading that they are put under, whatever they hold."""
    document = Document(f"-\n\n{text}")  # So that a rule at the top is not front matter.
    lines = list(document.lines)
    for number, line in enumerate(document.prose):
        if _HASH_HEADING.fullmatch(line) or (_UNDERLINE.fullmatch(line) and document.prose[number - 1]):
            lines[number] = "\\" + lines[number].lstrip()
    return [*lines[2:], *filter(None, [document.unclosed])]

"""Track the source lines that the model was shown, and check an answer's citations against them.

Every tool prints source as packets do, as `LINE<tab>text` under a heading or list entry that names the file. A file's
own text always follows a line number, so it cannot pose as a heading.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from msgspec import Struct

from synapses_graph.languages import is_code

_FILE_HEADING = re.compile(r"## (.+)")
_SYMBOL_LIST_ENTRY = re.compile(r"- (.+?)(?:::.+?)? \((\d{1,9})(?:-\d+)?\)(?::|$)")
_NUMBERED_LINE = re.compile(r" *(\d{1,9})\t")
_PATH_PATTERN = r"[\w./@+-]*[\w.]"
_LINE_RANGE_PATTERN = r":L?(\d{1,9})(?:[-\u2013]L?(\d{1,9}))?\b"


class Citation(Struct, frozen=True):
    path: str
    line: int
    was_read: bool


def _output_lines_with_locations(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield each line of a tool's output with its file and the line number that it shows or refers to, or else 0."""
    path = ""
    for line in text.split("\n"):
        source, entry = _NUMBERED_LINE.match(line), _SYMBOL_LIST_ENTRY.match(line)
        if match := entry or _FILE_HEADING.fullmatch(line):
            path = match[1]
        yield line, path, int(source[1] if source else entry[2] if entry else 0)


def without_blocked_files(text: str, is_blocked: Callable[[str], bool]) -> str:
    """Remove the lines of blocked files. The index holds some, such as a module with a private key in it."""
    is_blocked = cache(is_blocked)
    return "\n".join(line for line, path, _ in _output_lines_with_locations(text) if not is_blocked(path))


class ShownLines(Struct, frozen=True):
    numbers_by_path: dict[str, frozenset[int]] = {}

    def with_output(self, shown: str) -> "ShownLines":
        lines = defaultdict(frozenset, self.numbers_by_path)
        for _, path, number in _output_lines_with_locations(shown):
            if path and number:
                lines[path] |= {number}
        return ShownLines(dict(lines))

    def check_citations(self, text: str, listed: Iterable[tuple[str, int]]) -> list[Citation]:
        """Return the citations in the prose, then the listed ones. A range counts as read if both its ends were."""
        paths = "|".join([*map(re.escape, self.numbers_by_path), _PATH_PATTERN])  # A shown path may have any character.
        cited = re.finditer(rf"(?<![\w/:.-])(?:\./)?({paths}){_LINE_RANGE_PATTERN}", text)
        spans = [(m[1], int(m[2]), int(m[3] or m[2])) for m in cited if self._looks_like_path(m[1])]
        citations: dict[tuple[str, int], Citation] = {}
        for written, first, last in [*spans, *((path, line, line) for path, line in listed)]:
            path = self._expand_partial_path(written)
            was_read = {first, last} <= self.numbers_by_path.get(path, frozenset())
            citations.setdefault((path, first), Citation(path, first, was_read))
        return list(citations.values())

    def _expand_partial_path(self, written: str) -> str:
        written = written.removeprefix("./")
        ending = [path for path in self.numbers_by_path if path.endswith(f"/{written}")]
        return ending[0] if len(ending) == 1 and written not in self.numbers_by_path else written

    def _looks_like_path(self, written: str) -> bool:
        """Tell a path from a host with a port, or from a time of day."""
        is_in_a_folder = re.search(r"/.*[A-Za-z]", written)
        return bool(is_in_a_folder) or is_code(written) or self._expand_partial_path(written) in self.numbers_by_path

"""What the model has been shown, and whether an answer's citations are among it.

Every tool prints source as packets do, `LINE<tab>text` under a heading or an entry that names the file. A file's own
text always has a number before it, so it cannot pose as a heading.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from msgspec import Struct

from synapses_graph.languages import is_code

_HEADING = re.compile(r"## (.+)")
_ENTRY = re.compile(r"- (.+?)(?:::.+?)? \((\d{1,9})(?:-\d+)?\)(?::|$)")
_SOURCE = re.compile(r" *(\d{1,9})\t")
_USUAL_PATH = r"[\w./@+-]*[\w.]"
_LINES = r":L?(\d{1,9})(?:[-\u2013]L?(\d{1,9}))?\b"


class Citation(Struct, frozen=True):
    path: str
    line: int
    was_read: bool


def _placed(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield each line with its file, and with the number of the line that it shows or points at, or 0."""
    path = ""
    for line in text.split("\n"):
        source, entry = _SOURCE.match(line), _ENTRY.match(line)
        if found := entry or _HEADING.fullmatch(line):
            path = found[1]
        yield line, path, int(source[1] if source else entry[2] if entry else 0)


def without_closed_files(text: str, is_closed: Callable[[str], bool]) -> str:
    """The index holds some source that the explorer may not read, such as a module with a private key in it."""
    is_closed = cache(is_closed)
    return "\n".join(line for line, path, _ in _placed(text) if not is_closed(path))


class Sight(Struct, frozen=True):
    lines: dict[str, frozenset[int]] = {}

    def with_also(self, shown: str) -> "Sight":
        lines = defaultdict(frozenset, self.lines)
        for _, path, number in _placed(shown):
            if path and number:
                lines[path] |= {number}
        return Sight(dict(lines))

    def citations(self, text: str, listed: Iterable[tuple[str, int]]) -> list[Citation]:
        """Those in the prose, and then those that the model listed. A range needs both its ends to have been read."""
        paths = "|".join([*map(re.escape, self.lines), _USUAL_PATH])  # One that was shown may have any character.
        cited = re.finditer(rf"(?<![\w/:.-])(?:\./)?({paths}){_LINES}", text)
        spans = [(m[1], int(m[2]), int(m[3] or m[2])) for m in cited if self._is_a_path(m[1])]
        found: dict[tuple[str, int], Citation] = {}
        for written, first, last in [*spans, *((path, line, line) for path, line in listed)]:
            path = self._full_path(written)
            was_read = {first, last} <= self.lines.get(path, frozenset())
            found.setdefault((path, first), Citation(path, first, was_read))
        return list(found.values())

    def _full_path(self, written: str) -> str:
        written = written.removeprefix("./")
        ending = [path for path in self.lines if path.endswith(f"/{written}")]
        return ending[0] if len(ending) == 1 and written not in self.lines else written

    def _is_a_path(self, written: str) -> bool:
        """And not a host with its port, or a time of day."""
        is_in_a_folder = re.search(r"/.*[A-Za-z]", written)
        return bool(is_in_a_folder) or is_code(written) or self._full_path(written) in self.lines

"""What `connect` changed in each file, so that `disconnect` can give back every byte.

These files often hold keys, so a receipt has only the words that were replaced, and only its owner can read it.
"""

import difflib
import hashlib
import re
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from synapses.files.text_file import TextFile
from synapses.state.receipt_file import ReceiptFile

_Edit = tuple[int, int, str]  # A stretch of the text as we left it, and what stood there.
_WORD = re.compile(r"\w+|\W")


class Receipt(Struct, frozen=True):
    digest: str  # Of the text as we left it.
    start: int
    end: int
    old: str
    made: int  # 1 if the file was new, and one more for each new folder above it.
    former: Any = None
    more: tuple[_Edit, ...] = ()  # The edits after the first, which `start`, `end` and `old` describe.

    @classmethod
    def of(cls, before: str, after: str, made: int, former: Any) -> "Receipt":
        first, *more = _edits(before, after) or [(0, 0, "")]
        return cls(_digest(after), *first, made, former, tuple(more))

    def undone(self, text: str) -> str | None:
        """None if someone has edited the file since."""
        if _digest(text) != self.digest:
            return None
        for start, end, old in (*self.more[::-1], (self.start, self.end, self.old)):
            text = text[:start] + old + text[end:]
        return text


def _edits(before: str, after: str) -> list[_Edit]:
    """The words are compared only between the first and the last difference, as that is slow on a long text."""
    start = _shared(before, after)
    tail = _shared(before[start:][::-1], after[start:][::-1])
    old, new = (_WORD.findall(text[start : len(text) - tail]) for text in (before, after))
    offsets = list(accumulate(map(len, new), initial=start))
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(offsets[c], offsets[d], "".join(old[a:b])) for action, a, b, c, d in steps if action != "equal"]


def _shared(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Receipts:
    """Without them our parts are still found and removed, so a damaged file counts as none."""

    def __init__(self, root: Path) -> None:
        self._root, self._file = root, ReceiptFile(root)
        self._by_file: dict[str, Receipt] = {}
        with suppress(msgspec.ValidationError):
            self._by_file = msgspec.convert(self._file.read(), dict[str, Receipt])

    def of(self, file: TextFile) -> Receipt | None:
        return self._by_file.get(self._key(file))

    def record(self, file: TextFile, receipt: Receipt | None) -> None:
        self._by_file = {key: kept for key, kept in (self._by_file | {self._key(file): receipt}).items() if kept}
        self._file.write({key: asdict(kept) for key, kept in self._by_file.items()})

    def _key(self, file: TextFile) -> str:
        """It outlives a move of the project."""
        path = file.location.relative_to(self._root) if file.location.is_relative_to(self._root) else file.location
        return path.as_posix()

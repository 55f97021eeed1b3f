"""What `connect` changed in each file, so that `disconnect` can give back every byte.

A receipt holds only the characters that were replaced, never a copy, as these files often hold other servers' keys.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from synapses.files.text_file import write_whole
from synapses.state.location import locate


class Receipt(Struct, frozen=True):
    digest: str  # Of the text as we left it.
    start: int
    end: int
    old: str
    made: int  # 1 if the file was new, and one more for each new folder above it.
    former: Any = None

    @classmethod
    def of(cls, before: str, after: str, made: int, former: Any) -> "Receipt":
        start = _shared(before, after)
        tail = _shared(before[start:][::-1], after[start:][::-1])
        return cls(_digest(after), start, len(after) - tail, before[start : len(before) - tail], made, former)

    def undone(self, text: str) -> str | None:
        """None if someone has edited the file since."""
        return text[: self.start] + self.old + text[self.end :] if _digest(text) == self.digest else None


def _shared(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Receipts:
    """Without them our parts are still found and removed, so a damaged file counts as none."""

    def __init__(self, root: Path) -> None:
        self._location = locate(root)
        self._file = self._location.folder / "connections.json"
        self.by_file: dict[str, Receipt] = {}
        with suppress(OSError, msgspec.DecodeError):
            self.by_file = msgspec.json.decode(self._file.read_bytes(), type=dict[str, Receipt])

    def record(self, key: str, receipt: Receipt | None) -> None:
        self.by_file = {name: kept for name, kept in (self.by_file | {key: receipt}).items() if kept}
        with suppress(OSError):
            self._location.prepare()
        write_whole(self._file, msgspec.json.encode(self.by_file))

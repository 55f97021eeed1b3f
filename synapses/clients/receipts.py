"""What `connect` changed in each file, so that `disconnect` can give back every byte.

These files often hold keys, so a receipt has only the stretch that was replaced, and only its owner can read it.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from synapses.files.text_file import TextFile, write_whole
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
        self._root, self._location = root, locate(root)
        self._file = self._location.folder / "connections.json"
        self._by_file: dict[str, Receipt] = {}
        with suppress(OSError, ValueError, msgspec.ValidationError):
            self._by_file = msgspec.convert(json.loads(self._file.read_bytes()), dict[str, Receipt])

    def of(self, file: TextFile) -> Receipt | None:
        return self._by_file.get(self._key(file))

    def record(self, file: TextFile, receipt: Receipt | None) -> None:
        self._by_file = {key: kept for key, kept in (self._by_file | {self._key(file): receipt}).items() if kept}
        with suppress(OSError):
            self._location.prepare()
        # By `json`, as a path may not be valid Unicode.
        write_whole(self._file, json.dumps(self._by_file, default=_plain).encode(), is_private=True)

    def _key(self, file: TextFile) -> str:
        """It outlives a move of the project."""
        path = file.location.relative_to(self._root) if file.location.is_relative_to(self._root) else file.location
        return "|".join((self._location.worktree, self._location.project, path.as_posix()))


def _plain(value: object) -> object:
    return asdict(value) if isinstance(value, Receipt) else str(value)  # TOML has dates.

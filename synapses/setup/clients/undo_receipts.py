"""Record what `connect` changed in each file, so that `disconnect` can restore every byte.

These files often hold secrets, so a receipt has only the words that were replaced, and only its owner can read it.
"""

import difflib
import hashlib
import re
from contextlib import suppress
from itertools import accumulate
from os.path import commonprefix
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import astuple

from synapses.files.text_file import TextFile
from synapses.state.undo_receipt_file import UndoReceiptFile

_UndoEdit = tuple[int, int, str]  # This is a start and an end in the new text, and the text that was there before.
_WORD_OR_SYMBOL = re.compile(r"\w+|\W")


class UndoReceipt(Struct, frozen=True):
    new_text_digest: str = field(name="digest")
    edit_start: int = field(name="start")
    edit_end: int = field(name="end")
    replaced_text: str = field(name="old")
    paths_made: int = field(name="made")  # This counts the file if it was new, and each new folder above it.
    overwritten_values: Any = field(default=None, name="former")
    later_edits: tuple[_UndoEdit, ...] = field(default=(), name="more")  # The fields above hold the first edit.

    @classmethod
    def from_diff(cls, before: str, after: str, paths_made: int, overwritten: Any) -> "UndoReceipt":
        first, *later = _compute_undo_edits(before, after) or [(0, 0, "")]
        return cls(_text_digest(after), *first, paths_made, overwritten, tuple(later))

    def restore_text(self, text: str) -> str | None:
        """Return the text as it was before `connect`, or None if someone has edited the file since."""
        if _text_digest(text) != self.new_text_digest:
            return None
        for start, end, old in (*self.later_edits[::-1], (self.edit_start, self.edit_end, self.replaced_text)):
            text = text[:start] + old + text[end:]
        return text


def _compute_undo_edits(before: str, after: str) -> list[_UndoEdit]:
    """Compare words only between the first and the last difference, as the comparison is slow on a long text."""
    start = len(commonprefix([before, after]))  # noqa: RUF071
    tail = len(commonprefix([before[start:][::-1], after[start:][::-1]]))  # noqa: RUF071
    old, new = (_WORD_OR_SYMBOL.findall(text[start : len(text) - tail]) for text in (before, after))
    offsets = list(accumulate(map(len, new), initial=start))
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(offsets[c], offsets[d], "".join(old[a:b])) for action, a, b, c, d in steps if action != "equal"]


def _text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class UndoReceipts:
    """A project's receipts. A damaged file counts as empty, as entries can be removed without receipts too."""

    def __init__(self, root: Path) -> None:
        self._root, self._receipt_file = root, UndoReceiptFile(root)
        self._by_path: dict[str, UndoReceipt] = {}
        with suppress(msgspec.ValidationError):
            self._by_path = msgspec.convert(self._receipt_file.read(), dict[str, UndoReceipt])

    def for_file(self, file: TextFile) -> UndoReceipt | None:
        return self._by_path.get(self._path_key(file))

    def save(self, file: TextFile, receipt: UndoReceipt | None) -> None:
        self._by_path = {key: r for key, r in (self._by_path | {self._path_key(file): receipt}).items() if r}
        names = UndoReceipt.__struct_encode_fields__  # `msgspec.to_builtins` would change how TOML's dates are stored.
        self._receipt_file.write({key: dict(zip(names, astuple(r), strict=True)) for key, r in self._by_path.items()})

    def _path_key(self, file: TextFile) -> str:
        """Use a path relative to the root where possible, so that the key survives a move of the project."""
        path = file.location.relative_to(self._root) if file.location.is_relative_to(self._root) else file.location
        return path.as_posix()

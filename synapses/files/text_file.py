"""A file of the project that keeps its encoding, line ends, mode, owner and links when it is written again."""

import difflib
import os
import re
import stat
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.text import decode, encoding_of

MAX_BYTES = 1_000_000
_UNICODE = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_BOM, _END_OF_FILE = "\ufeff", "\x1a"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n?|\n")


def inside(root: Path, path: str) -> Path:
    """Return where a path leads, which a cloned repository must not be able to point anywhere else."""
    try:
        real = (root / path).resolve()
    except (OSError, RuntimeError, ValueError):
        raise SynapsesError(f"{quoted(path)} is not a usable path") from None
    if not real.is_relative_to(root) or ".git" in map(str.lower, real.relative_to(root).parts):
        raise SynapsesError(f"{quoted(path)} leads out of the project")
    return real


class TextFile:
    """`text` has `\\n` line ends, and is empty if there is no such file."""

    def __init__(self, root: Path, path: str, max_bytes: int = MAX_BYTES) -> None:
        self.path = path
        self._max_bytes = max_bytes
        self.location = inside(root, path)
        try:
            self.exists = self.location.is_file()
            if self.exists and self.location.stat().st_size > max_bytes:
                raise SynapsesError(f"{path} is larger than {max_bytes:,} bytes")
            self._data = self.location.read_bytes() if self.exists else b""
        except OSError as error:
            raise SynapsesError(f"cannot read {path}: {error.strerror}") from None
        self.text = decode(self._data) if self.exists else ""

    def encoded(self, text: str) -> bytes:
        """Return the bytes that `save` would write, or refuse."""
        nearest = next(filter(os.path.exists, (self.location, *self.location.parents)))
        if not self.exists and (nearest == self.location or not nearest.is_dir()):
            raise SynapsesError(f"cannot write {self.path}: {nearest.name} is in the way")
        encoding, original = self._original()
        body = original.removeprefix(_BOM).removesuffix(_END_OF_FILE)
        ending = found[0] if (found := _LINE_END.search(body)) else "\n"
        stored, wanted = _LINE.findall(body), _LINE.findall(text)
        lines = [line.replace("\n", ending) for line in wanted]
        for old, new, size in difflib.SequenceMatcher(None, _LINE.findall(self.text), wanted).get_matching_blocks():
            lines[new : new + size] = stored[old : old + size]
        try:
            start, end = _BOM * original.startswith(_BOM), _END_OF_FILE * original.endswith(_END_OF_FILE)
            return (start + "".join(lines) + end).encode(encoding)
        except UnicodeError:
            raise SynapsesError(f"{self.path} cannot hold this text in its encoding: save it as UTF-8") from None

    def save(self, text: str) -> bool:
        """Write it in one step, so that nobody sees half of it, unless it has hard links. Return whether it changed."""
        if text == self.text and self.exists:
            return False
        data = self.encoded(text)
        if len(data) > self._max_bytes:
            raise SynapsesError(f"{self.path} would be larger than {self._max_bytes:,} bytes")
        write_whole(self.location, data)
        self._data, self.text, self.exists = data, text, True
        return True

    def delete(self) -> None:
        try:
            self.location.unlink(missing_ok=True)
        except OSError as error:
            raise SynapsesError(f"cannot delete {self.path}: {error.strerror}") from None

    def _original(self) -> tuple[str, str]:
        for encoding in (*_UNICODE, encoding_of(self._data)):
            characters = self._data.decode(encoding, "replace")
            is_same = _LINE_END.sub("\n", characters.removeprefix(_BOM).removesuffix(_END_OF_FILE)) == self.text
            if is_same and characters.encode(encoding, "replace") == self._data:
                return encoding, characters
        raise SynapsesError(f"{self.path} is in an encoding that cannot be written back: save it as UTF-8")


def write_whole(file: Path, data: bytes, *, is_private: bool = False) -> None:
    try:
        old = file.stat() if file.exists() else None
        if old and (old.st_nlink > 1 or not stat.S_ISREG(old.st_mode)):  # A new file would not be the same one.
            file.write_bytes(data)
        else:
            _replace(file, data, old, 0o600 if is_private or old else 0o666)
    except OSError as error:
        raise SynapsesError(f"cannot write {file}: {error.strerror}") from None


def _replace(file: Path, data: bytes, old: os.stat_result | None, first_mode: int) -> None:
    draft = file.with_name(f".synapses-{os.urandom(4).hex()}.tmp")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(draft, "xb", opener=partial(os.open, mode=first_mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            if sys.platform != "win32":
                with suppress(OSError):  # Only root can give a file away.
                    os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)

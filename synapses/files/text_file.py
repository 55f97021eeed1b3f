"""Read and rewrite a project's text file, keeping its encoding, line endings, mode, owner and links."""

import difflib
import os
import re
import stat
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.text import decode_unmasked, encoding_of

MAX_EDITABLE_FILE_BYTES = 1_000_000
_UNICODE_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_BOM, _DOS_EOF = "\ufeff", "\x1a"
_LINE_WITH_END = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n?|\n")


def resolve_inside_root(root: Path, path: str) -> Path:
    """Resolve a path, and refuse one that leads out of the root or into .git, as a cloned repository's could."""
    try:
        real = (root / path).resolve()
    except (OSError, RuntimeError, ValueError):
        raise SynapsesError(f"{quoted(path)} is not a usable path") from None
    if not real.is_relative_to(root) or ".git" in map(str.lower, real.relative_to(root).parts):
        raise SynapsesError(f"{quoted(path)} leads out of the project")
    return real


class TextFile:
    """A file whose `text` has `\\n` line endings, and is empty if the file does not exist."""

    def __init__(self, root: Path, path: str, max_bytes: int = MAX_EDITABLE_FILE_BYTES) -> None:
        self.path = path
        self._max_bytes = max_bytes
        self.location = resolve_inside_root(root, path)
        try:
            self.exists = self.location.is_file()
            if self.exists and self.location.stat().st_size > max_bytes:
                raise SynapsesError(f"{path} is larger than {max_bytes:,} bytes")
            self._raw_bytes = self.location.read_bytes() if self.exists else b""
        except OSError as error:
            raise SynapsesError(f"cannot read {path}: {error.strerror}") from None
        self.text = decode_unmasked(self._raw_bytes) if self.exists else ""

    def encoded(self, text: str) -> bytes:
        """Return the bytes that `save` would write, or raise if the text cannot be saved."""
        nearest = next(filter(os.path.exists, (self.location, *self.location.parents)))
        if not self.exists and (nearest == self.location or not nearest.is_dir()):
            raise SynapsesError(f"cannot write {self.path}: {nearest.name} is in the way")
        encoding, original = self._encoding_and_raw_text()
        body = original.removeprefix(_BOM).removesuffix(_DOS_EOF)
        ending = match[0] if (match := _LINE_END.search(body)) else "\n"
        old_lines, new_lines = _LINE_WITH_END.findall(body), _LINE_WITH_END.findall(text)
        lines = [line.replace("\n", ending) for line in new_lines]
        diff = difflib.SequenceMatcher(None, _LINE_WITH_END.findall(self.text), new_lines)
        for old, new, size in diff.get_matching_blocks():
            lines[new : new + size] = old_lines[old : old + size]
        start = _BOM if original.startswith(_BOM) else ""
        end = _DOS_EOF if original.endswith(_DOS_EOF) else ""
        try:
            return (start + "".join(lines) + end).encode(encoding)
        except UnicodeError:
            raise SynapsesError(f"{self.path} cannot hold this text in its encoding: save it as UTF-8") from None

    def save(self, text: str) -> bool:
        """Write the text, atomically unless the file has hard links, and return whether the file changed."""
        if text == self.text and self.exists:
            return False
        data = self.encoded(text)
        if len(data) > self._max_bytes:
            raise SynapsesError(f"{self.path} would be larger than {self._max_bytes:,} bytes")
        write_atomically(self.location, data)
        self._raw_bytes, self.text, self.exists = data, text, True
        return True

    def delete(self) -> None:
        try:
            self.location.unlink(missing_ok=True)
        except OSError as error:
            raise SynapsesError(f"cannot delete {self.path}: {error.strerror}") from None

    def _encoding_and_raw_text(self) -> tuple[str, str]:
        for encoding in (*_UNICODE_ENCODINGS, encoding_of(self._raw_bytes)):
            characters = self._raw_bytes.decode(encoding, "replace")
            is_same = _LINE_END.sub("\n", characters.removeprefix(_BOM).removesuffix(_DOS_EOF)) == self.text
            if is_same and characters.encode(encoding, "replace") == self._raw_bytes:
                return encoding, characters
        raise SynapsesError(f"{self.path} is in an encoding that cannot be written back: save it as UTF-8")


def write_atomically(file: Path, data: bytes, *, is_private: bool = False) -> None:
    try:
        old = file.stat() if file.exists() else None
        if old and (old.st_nlink > 1 or not stat.S_ISREG(old.st_mode)):  # Replacing would break a link or a pipe.
            file.write_bytes(data)
        else:
            _replace_via_temp_file(file, data, old, 0o600 if is_private or old else 0o666)
    except OSError as error:
        raise SynapsesError(f"cannot write {file}: {error.strerror}") from None


def _replace_via_temp_file(file: Path, data: bytes, old: os.stat_result | None, mode: int) -> None:
    temp = file.with_name(f".synapses-{os.urandom(4).hex()}.tmp")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(temp, "xb", opener=partial(os.open, mode=mode)) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if old:
            if sys.platform != "win32":
                with suppress(OSError):  # Only root can change a file's owner.
                    os.chown(temp, old.st_uid, old.st_gid)
            temp.chmod(stat.S_IMODE(old.st_mode))
        temp.replace(file)
    finally:
        temp.unlink(missing_ok=True)

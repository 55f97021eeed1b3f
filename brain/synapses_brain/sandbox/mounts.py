"""List the mounts of a cell: its folders, and an empty file over each secret and socket in them."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synapses_brain.sandbox.spec import Cell, Mount
from synapses_brain.sandbox.stand_ins import standing_in_for
from synapses_graph.errors import SynapsesError
from synapses_graph.languages import is_secret
from synapses_graph.languages.text.exclusions import is_always_secret, is_in_a_key_folder
from synapses_graph.sources.discovery import TOOL_FOLDERS, VIRTUALENV_MARKER
from synapses_graph.sources.redaction.shapes import private_keys
from synapses_graph.sources.selection import matcher
from synapses_graph.sources.snapshot import INDEX_FOLDER
from synapses_graph.sources.text import decode

_SETTINGS_FILE = "synapses.json"
# What is written to these would later be obeyed outside the sandbox.
_NEVER_WRITABLE = (".git", INDEX_FOLDER, _SETTINGS_FILE)
_CREDENTIAL = re.compile(r'(?i)https?://[^/\s"]+@|://[^/:\s"]*:[^\s"]*@|extraheader|password\s*=|"api_key"')
_MAX_READ_BYTES = 2_000_000
_MAX_HIDDEN = 2_000  # Each is a mount, and bubblewrap takes 9,000 arguments.


@contextmanager
def mounts_of(cell: Cell, empty_file: Path) -> Iterator[list[Mount]]:
    """Outer ones come first."""
    for folder in cell.writable:
        try:
            if not folder.exists():
                folder.mkdir(parents=True)
        except OSError as error:
            raise SynapsesError(f"`sandbox.writable_roots`: cannot make {folder}: {error.strerror}") from None
    guarded = [cell.root / name for name in _NEVER_WRITABLE if _is_in(cell.root, cell.writable)]
    with standing_in_for(guarded):
        yield _mounts(cell, guarded, empty_file)


def _mounts(cell: Cell, guarded: list[Path], empty_file: Path) -> list[Mount]:
    readable = [top for top in (cell.root, *cell.readable) if not _is_in(top, cell.writable)]
    readable += [path for path in guarded if path.exists() and not path.is_symlink()]
    mounts = {path: Mount(path, path, path in cell.writable) for path in (*readable, *cell.writable)}

    is_revealed = matcher(cell.settings.reveal)
    tops = {cell.root} | {top for top in mounts if not _is_in(top, [other for other in mounts if other != top])}
    hidden = {top / path for top in tops for path in _to_hide(top) if not is_revealed(path)}
    if len(hidden) > _MAX_HIDDEN:
        raise SynapsesError(f"{len(hidden):,} files look secret, too many to hide: name some in `sandbox.reveal`")
    mounts |= {file: Mount(empty_file, file) for file in hidden}
    return [mounts[target] for target in sorted(mounts)]


def _is_in(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _to_hide(top: Path) -> Iterator[str]:
    """A socket can be connected to through a read-only mount. The certificates in packages are no one's secret."""
    pending = [("", False)]
    while pending:
        prefix, is_installed = pending.pop()
        with suppress(OSError), os.scandir(top / prefix) as scan:
            entries = list(scan)
            is_installed = is_installed or (bool(prefix) and any(e.name == VIRTUALENV_MARKER for e in entries))
            for entry in entries:
                path = prefix + entry.name
                if entry.is_dir(follow_symlinks=False):
                    pending.append((f"{path}/", is_installed or entry.name in TOOL_FOLDERS))
                elif entry.is_symlink():
                    target = Path(os.path.realpath(entry.path))
                    if not is_installed and is_secret(path) and target.is_relative_to(top) and target.is_file():
                        yield target.relative_to(top).as_posix()
                elif _is_to_hide(entry, path, is_installed):
                    yield path


def _is_to_hide(entry: os.DirEntry[str], path: str, is_installed: bool) -> bool:
    if not entry.is_file() or is_in_a_key_folder(path) or _holds_credentials(entry, path):
        return True
    return is_always_secret(entry.name.lower()) if is_installed else is_secret(path) or _holds_a_key(entry, path)


def _holds_credentials(entry: os.DirEntry[str], path: str) -> bool:
    is_git_config = entry.name == "config" and ".git/" in path
    return (is_git_config or entry.name == _SETTINGS_FILE) and bool(_CREDENTIAL.search(decode(_bytes(entry))))


def _holds_a_key(entry: os.DirEntry[str], path: str) -> bool:
    """Decoding every file would take most of a short command's time."""
    data = b"" if ".git/objects/" in path else _bytes(entry)
    return b"PRIVATE KEY" in data.replace(b"\0", b"") and any(private_keys(decode(data)))


def _bytes(entry: os.DirEntry[str]) -> bytes:
    with suppress(OSError):
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_READ_BYTES:
            return Path(entry.path).read_bytes()
    return b""

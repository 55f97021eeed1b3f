"""Know a file or folder again after a move that git has not been told of."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from synapses.state.file_identity import has_birth_time, identity_of
from synapses.state.records import Fingerprint
from synapses_graph.sources.discovery import TOOL_FOLDERS

_SAMPLED_BYTES = 100_000
_SAMPLE_SIZE = 24


def fingerprint_of(file: Path, path: str, worktree: str) -> Fingerprint:
    try:
        return Fingerprint(
            path, worktree, time.time_ns(), identity_of(file), tuple(sorted(_hashes(file))[:_SAMPLE_SIZE])
        )
    except (OSError, ValueError):
        return Fingerprint(path, worktree, time.time_ns())


def best_match(fingerprint: Fingerprint, candidates: Iterable[tuple[str, Path]]) -> str | None:
    """Return the very same file or folder, or else a file that was written since and has most of the same lines.

    An editor may save a file by replacing it, which gives it a new identity.
    """
    inode, suffix = fingerprint.identity.partition("-")[0], Path(fingerprint.path).suffix
    alike = []
    for path, file in candidates:
        with suppress(OSError):
            status = file.lstat()
            is_same = str(status.st_ino) == inode and identity_of(file) == fingerprint.identity
            if is_same and (has_birth_time(fingerprint.identity) or _share(fingerprint, file) > 0.5):
                return path
            is_newer = status.st_ctime_ns > fingerprint.taken_ns and file.suffix == suffix and file.is_file()
            if is_newer and _share(fingerprint, file) > 0.5:
                alike.append(path)
    return alike[0] if len(alike) == 1 else None


def _share(fingerprint: Fingerprint, file: Path) -> float:
    return len(_hashes(file).intersection(fingerprint.sample)) / max(len(fingerprint.sample), 1)


def _hashes(file: Path) -> set[int]:
    if file.is_symlink():
        return set()
    if file.is_dir():
        return {zlib.crc32(os.fsencode(f"/{name}")) for name in os.listdir(file) if name not in TOOL_FOLDERS}
    if not file.is_file():
        return set()
    with file.open("rb") as stream:
        lines = stream.read(_SAMPLED_BYTES).splitlines()
    return {zlib.crc32(line.strip()) for line in lines if len(line.strip()) > 3}

"""Recognise a file or folder after a move that git does not know of."""

import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from synapses.state.backend import RowReader
from synapses.state.file_identity import file_identity, has_birth_time
from synapses.state.path_refs import PathRef
from synapses.state.records import EpisodeAnchor, FileFingerprint, FingerprintRecord, StateRecord
from synapses.state.rows import record_key
from synapses_graph.sources.discovery import TOOL_FOLDERS

_MAX_BYTES_HASHED = 100_000
_MAX_HASHES_KEPT = 24


def needs_fingerprint(ref: PathRef) -> bool:
    """An episode's file or symbol needs none, as it is found in the index by its digest."""
    return not (isinstance(ref, EpisodeAnchor) and ref.digest)


def fingerprint_row_id(record: StateRecord) -> str:
    return f"{record.table}:{record_key(record)}"


def read_fingerprints(rows: RowReader, project_key: str, record: StateRecord) -> dict[str, FileFingerprint]:
    found = rows.select(FingerprintRecord, [project_key], id=fingerprint_row_id(record))
    return {fingerprint.path: fingerprint for _, row in found for fingerprint in row.paths}


def take_file_fingerprint(file: Path, path: str, worktree: str) -> FileFingerprint:
    now = time.time_ns()
    with suppress(OSError, ValueError):
        sample = tuple(sorted(_content_hashes(file))[:_MAX_HASHES_KEPT])
        return FileFingerprint(path, worktree, now, file_identity(file), sample)
    return FileFingerprint(path, worktree, now)


def find_by_fingerprint(fingerprint: FileFingerprint, candidates: Iterable[tuple[str, Path]]) -> str | None:
    """Return the path of the very same file or folder, or else of the one newer file with most of the same lines."""
    inode, suffix = fingerprint.identity.partition("-")[0], Path(fingerprint.path).suffix
    similar = []
    for path, file in candidates:
        with suppress(OSError):
            status = file.lstat()
            is_same = str(status.st_ino) == inode and file_identity(file) == fingerprint.identity
            if is_same and (has_birth_time(fingerprint.identity) or _has_similar_content(fingerprint, file)):
                return path
            # An editor may save a file by replacing it, which gives it a new identity.
            is_newer = status.st_ctime_ns > fingerprint.taken_at_ns and file.suffix == suffix and file.is_file()
            if is_newer and _has_similar_content(fingerprint, file):
                similar.append(path)
    return similar[0] if len(similar) == 1 else None


def _has_similar_content(fingerprint: FileFingerprint, file: Path) -> bool:
    return len(_content_hashes(file).intersection(fingerprint.content_hashes)) > len(fingerprint.content_hashes) / 2


def _content_hashes(file: Path) -> set[int]:
    if file.is_symlink() or not (file.is_dir() or file.is_file()):
        return set()
    if file.is_dir():
        return {zlib.crc32(os.fsencode(f"/{name}")) for name in os.listdir(file) if name not in TOOL_FOLDERS}
    with file.open("rb") as stream:
        lines = stream.read(_MAX_BYTES_HASHED).splitlines()
    return {zlib.crc32(line.strip()) for line in lines if len(line.strip()) > 3}

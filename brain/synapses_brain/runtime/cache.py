"""Keep small texts in the user's cache folder, by a hash of their key. The cache may vanish or fail at any time."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

import msgspec

from synapses_graph.private import PRIVATE_FOLDER, cache_folder

T = TypeVar("T")

_MAX_CACHE_FILES = 2_000


def _cache_file_for(key: object) -> Path:
    return cache_folder() / "brain" / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]


def write_atomically(file: Path, data: bytes) -> None:
    """Write a file atomically, readable by its owner alone."""
    with NamedTemporaryFile(dir=file.parent, delete=False) as temporary:
        temporary.write(data)
    os.replace(temporary.name, file)


def read_cached_text(key: object) -> str | None:
    try:
        return _cache_file_for(key).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return None


def write_cached_text(key: object, text: str) -> None:
    file = _cache_file_for(key)
    with suppress(OSError, ValueError):
        file.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
        write_atomically(file, text.encode())
        entries = list(file.parent.iterdir())
        if len(entries) > _MAX_CACHE_FILES:
            for old in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns)[: _MAX_CACHE_FILES // 4]:
                old.unlink(missing_ok=True)


def read_json_file(file: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.MsgspecError):
        return None


def read_cached_json(key: object, kind: type[T]) -> T | None:
    return read_json_file(_cache_file_for(key), kind)


def write_cached_json(key: object, value: object) -> None:
    write_cached_text(key, msgspec.json.encode(value).decode())


def delete_cached(key: object) -> None:
    with suppress(OSError):
        _cache_file_for(key).unlink()

"""Small texts in the user's cache folder, by a hash of their key. It may be deleted or fail at any time."""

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

_MAX_ENTRIES = 2_000


def _file(key: object) -> Path:
    return cache_folder() / "brain" / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]


def replace_file(file: Path, data: bytes) -> None:
    """Write it in one step, so that nobody reads half of it, and for its owner alone."""
    with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(data)
    os.replace(draft.name, file)


def recall(key: object) -> str | None:
    try:
        return _file(key).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return None


def remember(key: object, text: str) -> None:
    file = _file(key)
    with suppress(OSError, ValueError):
        file.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
        replace_file(file, text.encode())
        entries = list(file.parent.iterdir())
        if len(entries) > _MAX_ENTRIES:
            for old in sorted(entries, key=lambda entry: entry.stat().st_mtime_ns)[: _MAX_ENTRIES // 4]:
                old.unlink(missing_ok=True)


def recall_value(key: object, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(recall(key) or "", type=kind)
    except msgspec.MsgspecError:
        return None


def remember_value(key: object, value: object) -> None:
    remember(key, msgspec.json.encode(value).decode())


def forget(key: object) -> None:
    with suppress(OSError):
        _file(key).unlink()

"""What tells a file or folder from one that is made later in its place, and stays with it through a rename."""

import os
import struct
import sys
from pathlib import Path

# From statx(2).
_AT_FDCWD, _STATX_BTIME, _STATX_BYTES, _BTIME_OFFSET = -100, 0x800, 256, 80


def identity_of(path: Path) -> str:
    """Return its inode number and, as those are reused at once, its birth time where the file system keeps one."""
    status = path.stat()
    born = _linux_birth_time(path) if sys.platform == "linux" else round(getattr(status, "st_birthtime", 0) * 1e6)
    return f"{status.st_ino}-{born}"


def has_birth_time(identity: str) -> bool:
    return not identity.endswith("-0")


def _linux_birth_time(path: Path) -> int:
    """Python's `os.stat` does not give it on Linux."""
    import ctypes

    statx, result = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_BYTES)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, result):
        return 0
    (given,) = struct.unpack_from("I", result)
    seconds, nanoseconds = struct.unpack_from("qI", result, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if given & _STATX_BTIME else 0

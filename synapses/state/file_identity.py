"""Identify a file or folder in a way that survives a rename, and differs for a later file at the same path."""

import os
import struct
import sys
from pathlib import Path

# These values are from the man page statx(2).
_AT_FDCWD, _STATX_BTIME, _STATX_STRUCT_BYTES, _BIRTH_TIME_BYTE_OFFSET = -100, 0x800, 256, 80


def file_identity(path: Path) -> str:
    """Return the inode number and, as inodes are reused at once, the birth time if the file system keeps one."""
    status = path.stat()
    birth_time = _linux_birth_time(path) if sys.platform == "linux" else round(getattr(status, "st_birthtime", 0) * 1e6)
    return f"{status.st_ino}-{birth_time}"


def has_birth_time(identity: str) -> bool:
    return not identity.endswith("-0")


def _linux_birth_time(path: Path) -> int:
    """Call statx(2), as Python's `os.stat` does not give the birth time on Linux."""
    import ctypes

    statx, result = getattr(ctypes.CDLL(None), "statx", None), ctypes.create_string_buffer(_STATX_STRUCT_BYTES)
    if statx is None or statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, result):
        return 0
    (field_mask,) = struct.unpack_from("I", result)
    seconds, nanoseconds = struct.unpack_from("qI", result, _BIRTH_TIME_BYTE_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if field_mask & _STATX_BTIME else 0

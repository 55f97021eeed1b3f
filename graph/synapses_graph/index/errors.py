"""Classify the index's errors: corruption to repair, a race to retry, or a problem that the user must be told about."""

import errno
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import DecodeError

from synapses_graph.errors import SynapsesError
from synapses_graph.index import database

_CORRUPTION_CODES = frozenset({sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR_SHORT_READ})
# These codes mean that another process was recovering the log or deleting the files.
_RACE_CODES = frozenset(
    {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY}
    | {sqlite3.SQLITE_IOERR_DELETE_NOENT, sqlite3.SQLITE_IOERR_FSTAT}
)
_DISK_FULL_CODES = frozenset({sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE})


class CorruptIndexError(SynapsesError):
    """The database is damaged, and has to be discarded and rebuilt."""


class IndexRaceError(SynapsesError):
    """Another process got in the way, so the same read may succeed on a retry."""


class _HiddenCorruptionError(Exception):
    """An ordinary error turned out to be caused by a damaged database."""


def _sqlite_error_codes(error: BaseException) -> set[int]:
    code = getattr(error, "sqlite_errorcode", None)
    return set() if code is None else {code, code & 0xFF}


@contextmanager
def detect_corruption(connection: sqlite3.Connection) -> Iterator[None]:
    """Check the database after an unexpected error. SQLite keeps no checksums, so corruption can cause any error."""
    try:
        yield
    except (SynapsesError, OSError, MemoryError):
        raise
    except Exception as error:
        is_known = _sqlite_error_codes(error) - {sqlite3.SQLITE_ERROR} and not isinstance(error, sqlite3.IntegrityError)
        is_garbled = isinstance(error, zlib.error | DecodeError) or "Could not decode to UTF-8" in str(error)
        if not is_known and (is_garbled or not database.is_intact(connection)):
            raise _HiddenCorruptionError(error) from error
        raise


@contextmanager
def translate_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, _HiddenCorruptionError) as error:
        codes, cause = _sqlite_error_codes(error), getattr(error, "strerror", None) or error
        message = f"cannot use the index in {folder}: {cause}"
        if codes & _CORRUPTION_CODES or isinstance(error, _HiddenCorruptionError):
            raise CorruptIndexError(message) from error
        if codes & _RACE_CODES or isinstance(error, FileNotFoundError):
            raise IndexRaceError(message) from error
        if codes & _DISK_FULL_CODES or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            message = f"cannot write the index in {folder} ({cause}): free some disk space and try again"
        raise SynapsesError(message) from error

"""Tell what went wrong with the index: damage to mend, a race to run again, or something that the user must know."""

import errno
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import DecodeError

from synapses_graph.errors import SynapsesError
from synapses_graph.index import database

_DAMAGE = frozenset({sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_IOERR_SHORT_READ})
# Another process was recovering the log or deleting the files.
_RACES = frozenset(
    {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY}
    | {sqlite3.SQLITE_IOERR_DELETE_NOENT, sqlite3.SQLITE_IOERR_FSTAT}
)
_NO_ROOM = frozenset({sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE})


class DamageError(SynapsesError):
    """The database is damaged, and has to be discarded and rebuilt."""


class RaceError(SynapsesError):
    """Another process got in the way, so the same read may succeed on a retry."""


class _FoundDamagedError(Exception):
    """An ordinary error turned out to be caused by a damaged database."""


def _codes(error: BaseException) -> set[int]:
    code = getattr(error, "sqlite_errorcode", None)
    return set() if code is None else {code, code & 0xFF}


@contextmanager
def checked(connection: sqlite3.Connection) -> Iterator[None]:
    """SQLite keeps no checksums, so damage can show as any error. Only a whole index makes it a fault of ours."""
    try:
        yield
    except (SynapsesError, OSError, MemoryError):
        raise
    except Exception as error:
        is_known = _codes(error) - {sqlite3.SQLITE_ERROR} and not isinstance(error, sqlite3.IntegrityError)
        is_garbled = isinstance(error, zlib.error | DecodeError) or "Could not decode to UTF-8" in str(error)
        if not is_known and (is_garbled or not database.is_intact(connection)):
            raise _FoundDamagedError(error) from error
        raise


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, _FoundDamagedError) as error:
        codes, cause = _codes(error), getattr(error, "strerror", None) or error
        message = f"cannot use the index in {folder}: {cause}"
        if codes & _DAMAGE or isinstance(error, _FoundDamagedError):
            raise DamageError(message) from error
        if codes & _RACES or isinstance(error, FileNotFoundError):
            raise RaceError(message) from error
        if codes & _NO_ROOM or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            message = f"cannot write the index in {folder} ({cause}): free some disk space and try again"
        raise SynapsesError(message) from error

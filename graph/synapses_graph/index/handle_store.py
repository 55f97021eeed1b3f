"""Keep the records behind replies' handles, beside the index. They are a cache, so any fault only loses them."""

import base64
import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from synapses_graph import private
from synapses_graph.index.folder import HANDLES_FILE

KEY_LENGTH = 8
_MAX_RECORDS = 5000  # A reply writes about ten, so a handle lasts for some hundreds of replies.
_BUSY_TIMEOUT_SECONDS = 1.0


def key_of(record: bytes) -> str:
    return base64.b32encode(hashlib.sha256(record).digest()).decode()[:KEY_LENGTH].lower()


def _with_checksum(record: bytes) -> bytes:
    """The file is written without a journal, so a crash could damage a record."""
    return key_of(record).encode() + record


class HandleStore:
    def __init__(self, folder: Path) -> None:
        self._path = folder / HANDLES_FILE

    def read(self, key: str) -> bytes | None:
        if len(key) == KEY_LENGTH and key.isascii():
            with suppress(sqlite3.Error, OSError), self._connect() as connection:
                for (stored,) in connection.execute("SELECT CAST(record AS BLOB) FROM records WHERE key = ?", [key]):
                    record = bytes(stored[KEY_LENGTH:])
                    return record if stored == _with_checksum(record) else None
        return None

    def write(self, records: Mapping[str, bytes]) -> None:
        with suppress(sqlite3.Error, OSError), self._connect() as connection, connection:
            rows = [(key, _with_checksum(record)) for key, record in records.items()]
            connection.executemany("REPLACE INTO records VALUES (?, ?)", rows)
            connection.execute("DELETE FROM records WHERE rowid <= last_insert_rowid() - ?", [_MAX_RECORDS])

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.touch(private.PRIVATE_FILE)
        try:
            with closing(sqlite3.connect(self._path, timeout=_BUSY_TIMEOUT_SECONDS)) as connection:
                connection.executescript(
                    "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
                    "CREATE TABLE IF NOT EXISTS records (key TEXT UNIQUE, record BLOB NOT NULL)"
                )
                yield connection
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # The file is damaged, and not just busy or full.
                self._path.unlink()
            raise

"""Define the index's tables and open connections to it. The index is a cache, so it is rebuilt and never migrated."""

import hashlib
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct, convert
from msgspec.structs import asdict

from synapses_graph.languages import LANGUAGES

_TABLE_SCHEMAS = {
    "meta": "(key TEXT PRIMARY KEY, value) WITHOUT ROWID",
    # A file with no segment was skipped, and `problem` says why.
    "files": """(
        id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, digest BLOB, size, language, family, segment, problem,
        needs_linking, link_problem
    )""",
    # The text is stored so that source and line numbers always come from the same bytes.
    "texts": "(file INTEGER PRIMARY KEY, text BLOB)",
    "outlines": "(file INTEGER PRIMARY KEY, outline BLOB)",
    "bodies": "(file INTEGER PRIMARY KEY, body BLOB)",
    "terms": "(file INTEGER PRIMARY KEY, terms BLOB)",
    # These are the rows in which each file states its part of the wiring, and what the join last added to each file.
    "wiring": "(file INTEGER PRIMARY KEY, symbol_count INTEGER, rows BLOB)",
    "joins": "(file INTEGER PRIMARY KEY, joined BLOB)",
    "template_reads": "(digest BLOB, codes BLOB, edges BLOB)",
    # A route's anchor is its longest literal segment, which any URL that reaches it has.
    "routes": "(key INTEGER PRIMARY KEY, anchor TEXT, short_name TEXT, route BLOB)",
    "provides": "(key TEXT, value TEXT, file INTEGER, PRIMARY KEY (key, value, file)) WITHOUT ROWID",
    "reads": "(file INTEGER PRIMARY KEY, codes BLOB)",
    "symbols": """(
        key INTEGER PRIMARY KEY, name TEXT, qualified_name TEXT, suffix TEXT, kind TEXT, start_line, end_line,
        name_line, header_end, body_line, parent INTEGER, outermost_key INTEGER, signature TEXT, doc TEXT, is_test,
        is_constructor, doc_start_line
    )""",
    "raises": "(key INTEGER, line INTEGER, exception TEXT, PRIMARY KEY (key, line, exception)) WITHOUT ROWID",
    # A `contains` row is for a member declared outside its type. It runs from the member, whose file owns the row.
    "edges": """(
        source INTEGER, kind INTEGER, target INTEGER, line INTEGER, confidence INTEGER, origin INTEGER,
        PRIMARY KEY (source, kind, target, line)
    ) WITHOUT ROWID""",
    # `possible` edges are derived from these on demand, as 10,000 methods of one name would make too many to store.
    "unresolved": "(source INTEGER, name TEXT, line INTEGER, PRIMARY KEY (source, name, line)) WITHOUT ROWID",
    "segments": "(id INTEGER PRIMARY KEY, size INTEGER, live_size INTEGER, dead_files BLOB, documents BLOB)",
    "postings": "(segment INTEGER, term TEXT, entries BLOB, PRIMARY KEY (segment, term)) WITHOUT ROWID",
}
_SQL_INDEX_DEFINITIONS = {
    "symbols_by_name": "symbols (name COLLATE NOCASE)",
    "edges_by_target": "edges (target, kind, confidence, origin)",
    "unresolved_by_name": "unresolved (name)",
    "provides_by_file": "provides (file)",
    "files_by_segment": "files (segment)",
    "files_to_link": "files (id) WHERE needs_linking",
}
# The index stores what this code computes, so a change to any of it starts a rebuild.
_FINGERPRINTED_SOURCES = (
    *("model.py", "sources/text.py", "sources/redaction", "sources/selection.py", "languages", "resolve"),
    *("sources/notebooks.py", "wiring", "frameworks"),
    *("index/database.py", "index/build", "index/fulltext", "index/graph.py", "index/stored.py"),
)
# These libraries decode text, stem words and parse SQL. Each pattern finds a file that changes with the version.
_FINGERPRINTED_LIBRARIES = {"chardet": "_version.py", "Stemmer": "Stemmer.*", "sqlglot": "_version.py"}
_BUSY_TIMEOUT_SECONDS = 1.0
_MAX_WAL_BYTES = 16 << 20


class IndexHeader(Struct):
    """The rows of the `meta` table, whose keys are the names of these fields."""

    fingerprint: str = ""  # This is the hash of the code that built the index.
    root_name: str = ""  # Imports can name the root folder, when that is itself a package.
    selection: str = ""  # This identifies the root and the file settings that the last writer used.
    listed_ns: int = 0  # Every change to the files before this time is in the index.
    written_ns: int = 0  # This is the time of the last write, or zero until the first build is complete.
    wrappers: str = ""  # These are the project's wrappers, as JSON.

    @property
    def is_current_version(self) -> bool:
        return self.fingerprint == indexer_fingerprint()

    @property
    def is_readable(self) -> bool:
        return self.is_current_version and self.written_ns > 0


def open_db(path: Path) -> sqlite3.Connection:
    try:
        return _connect_with_locking_mode(path, "NORMAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE):
            raise
    # The disk is too full for SQLite's shared-memory file. An exclusive connection does not need that file.
    return _connect_with_locking_mode(path, "EXCLUSIVE")


def _connect_with_locking_mode(path: Path, locking_mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None)
    try:
        connection.execute(f"PRAGMA locking_mode = {locking_mode}")
        connection.execute("PRAGMA page_size = 8192")
        _execute_when_unlocked(connection, "PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -16000")
        connection.execute(f"PRAGMA journal_size_limit = {_MAX_WAL_BYTES}")
    except BaseException:
        connection.close()
        raise
    return connection


def _execute_when_unlocked(connection: sqlite3.Connection, statement: str) -> None:
    """Wait for another writer as long as it takes, in short steps so that Ctrl-C still works."""
    while True:
        try:
            connection.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise


@contextmanager
def write_transaction(connection: sqlite3.Connection) -> Iterator[None]:
    _execute_when_unlocked(connection, "BEGIN IMMEDIATE")
    with connection:
        yield


def commit_and_continue(connection: sqlite3.Connection) -> None:
    """Commit the work so far inside a `write_transaction`, and begin a new transaction."""
    connection.execute("COMMIT")
    _execute_when_unlocked(connection, "BEGIN IMMEDIATE")


def truncate_wal_if_large(connection: sqlite3.Connection, file: Path) -> None:
    """SQLite restarts its write-ahead log only when there are no readers, and busy servers always have some."""
    with suppress(OSError):
        if Path(f"{file}-wal").stat().st_size > _MAX_WAL_BYTES:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def recreate_tables(connection: sqlite3.Connection) -> None:
    existing = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    for (name,) in existing.fetchall():
        connection.execute('DROP TABLE "{}"'.format(name.replace('"', '""')))
    for name, columns in _TABLE_SCHEMAS.items():
        connection.execute(f"CREATE TABLE {name} {columns}")
    write_index_header(connection, IndexHeader(indexer_fingerprint()))


def create_indexes(connection: sqlite3.Connection) -> None:
    """Call this after inserting the rows, which is faster than updating the indexes with each row."""
    for name, columns in _SQL_INDEX_DEFINITIONS.items():
        connection.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}")


def read_index_header(connection: sqlite3.Connection) -> IndexHeader:
    if connection.execute("SELECT name FROM pragma_table_info('meta')").fetchall() != [("key",), ("value",)]:
        return IndexHeader()
    return convert(dict(connection.execute("SELECT key, value FROM meta")), IndexHeader)


def begin_read_transaction(connection: sqlite3.Connection) -> IndexHeader:
    """Start a transaction in which the connection sees one fixed state of the index, and return its header."""
    connection.execute("BEGIN")
    _execute_when_unlocked(connection, "PRAGMA schema_version")
    return read_index_header(connection)


def write_index_header(connection: sqlite3.Connection, header: IndexHeader) -> None:
    connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", asdict(header).items())


def is_intact(connection: sqlite3.Connection, *, quickly: bool = False) -> bool:
    """Check the whole database file for damage. With `quickly`, tables are not compared with their indexes."""
    tables = dict(connection.execute("SELECT name, sql FROM sqlite_master"))
    has_tables = all(tables.get(name) == f"CREATE TABLE {name} {columns}" for name, columns in _TABLE_SCHEMAS.items())
    check = "quick_check" if quickly else "integrity_check"
    return (has_tables or not tables) and connection.execute(f"PRAGMA {check}(1)").fetchall() == [("ok",)]


@cache
def indexer_fingerprint() -> str:
    """Return a hash of the indexing code, its libraries, and the Python version, which decides the standard library."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{sys.version_info[:2]} {sys.byteorder}".encode())
    for source in (package / name for name in _FINGERPRINTED_SOURCES):
        for path in sorted(source.rglob("*.*")) if source.is_dir() else [source]:
            if path.suffix != ".pyc" and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    grammars = {language.grammar.partition(".")[0]: "_binding*" for language in LANGUAGES if language.grammar}
    for module, pattern in sorted((grammars | _FINGERPRINTED_LIBRARIES).items()):
        # The size of compiled code stands for its version, which takes 30 ms to look up.
        spec = find_spec(module)
        for path in sorted(Path(spec.origin).parent.glob(pattern)) if spec and spec.origin else []:
            digest.update(path.read_bytes() if path.suffix == ".py" else str(path.stat().st_size).encode())
    return digest.hexdigest()

"""Replace files' facts in the index, then relink whatever could have noticed.

Invariant: an updated index equals a rebuilt one. Each file keeps the list of paths and keys that its linking
read, misses too. It is linked again when one of those outlines, or the answer for one of those keys, changes.
"""

import sqlite3
import zlib
from array import array
from collections.abc import Callable
from operator import attrgetter

from msgspec import msgpack

from synapses_graph.index import postings
from synapses_graph.index.batch import Batch, Parsed
from synapses_graph.languages.facts import Body, Outline
from synapses_graph.model import key_range
from synapses_graph.resolve.linker import Linker
from synapses_graph.resolve.memo import read_code

_SYMBOL_ROW = attrgetter(
    *("key", "name", "qualified_name", "suffix", "kind.value", "start_line", "end_line", "name_line"),
    *("header_end", "body_line", "parent", "outer", "signature", "doc", "is_test", "is_constructor"),
)
_OUTLINES = msgpack.Decoder(Outline)
_BODIES = msgpack.Decoder(Body)


class Writer:
    """Lives for one transaction."""

    def __init__(self, connection: sqlite3.Connection, *, is_new: bool) -> None:
        self._db = connection
        self._is_new = is_new
        self._parsed: set[int] = set()
        self._changed_outlines: set[str] = set()
        self._provided_before: dict[str, tuple[str, ...]] = {}

    def outline(self, path: str) -> tuple[int, Outline] | None:
        row = self._db.execute("SELECT id, outline FROM files JOIN outlines ON file = id WHERE path = ?", (path,))
        return next(((file_id, _OUTLINES.decode(outline)) for file_id, outline in row.fetchall()), None)

    def provided(self, key: str) -> tuple[str, ...]:
        rows = self._db.execute("SELECT DISTINCT value FROM provides WHERE key = ? ORDER BY value", (key,))
        return tuple(value for (value,) in rows)

    def forget(self, file_id: int, path: str) -> None:
        """Drop all that is known of a file but its row in `files`."""
        if self._db.execute("DELETE FROM outlines WHERE file = ?", (file_id,)).rowcount:
            self._changed_outlines.add(path)
            self._clear(file_id)
            self._unlink(file_id)

    def add(self, batch: Batch) -> None:
        for parsed in batch.parsed:
            self._add_file(parsed)
        if batch.parsed:
            postings.store(self._db, batch.segment, [parsed.file_id for parsed in batch.parsed])

    def _add_file(self, parsed: Parsed) -> None:
        file_id, execute = parsed.file_id, self._db.execute
        if not self._is_new:
            if execute("SELECT outline FROM outlines WHERE file = ?", (file_id,)).fetchall() != [(parsed.outline,)]:
                self._changed_outlines.add(parsed.path)
            self._remember([key for key, _ in parsed.provides])
            self._clear(file_id)
        self._parsed.add(file_id)
        execute("UPDATE files SET problem = ? WHERE id = ?", (parsed.problem, file_id))
        execute("INSERT OR REPLACE INTO outlines VALUES (?, ?)", (file_id, parsed.outline))
        execute("INSERT INTO bodies VALUES (?, ?)", (file_id, parsed.body))
        execute("INSERT INTO texts VALUES (?, ?)", (file_id, parsed.text))
        self._db.executemany(f"INSERT OR IGNORE INTO provides VALUES (?, ?, {file_id})", parsed.provides)
        self._db.executemany("INSERT OR IGNORE INTO raises VALUES (?, ?, ?)", parsed.raises)
        self._db.executemany(f"INSERT INTO symbols VALUES ({', '.join('?' * 16)})", map(_SYMBOL_ROW, parsed.symbols))

    def _remember(self, keys: list[str]) -> None:
        for key in keys:
            if key not in self._provided_before:
                self._provided_before[key] = self.provided(key)

    def _clear(self, file_id: int) -> None:
        self._remember([key for (key,) in self._db.execute("SELECT key FROM provides WHERE file = ?", (file_id,))])
        for table in ("bodies", "texts", "provides"):
            self._db.execute(f"DELETE FROM {table} WHERE file = ?", (file_id,))
        for table in ("symbols", "raises"):
            self._db.execute(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", key_range(file_id))

    def _unlink(self, file_id: int) -> None:
        self._db.execute("DELETE FROM reads WHERE file = ?", (file_id,))
        for table in ("edges", "unresolved"):
            self._db.execute(f"DELETE FROM {table} WHERE source BETWEEN ? AND ?", key_range(file_id))

    def _affected(self) -> set[int]:
        changed_keys = [key for key, before in self._provided_before.items() if self.provided(key) != before]
        codes = set(map(read_code, [*self._changed_outlines, *changed_keys]))
        reads = self._db.execute("SELECT file, codes FROM reads") if codes else ()
        return self._parsed | {file_id for file_id, read in reads if not codes.isdisjoint(array("I", read))}

    def link(self, root_name: str, report: Callable[[int, int], None]) -> list[str]:
        """Return the paths that were linked."""
        linker, affected, paths = Linker(self, root_name), sorted(self._affected()), []
        for done, file_id in enumerate(affected):
            report(done, len(affected))
            query = "SELECT path, body FROM files JOIN bodies ON file = id WHERE id = ?"
            path, body = self._db.execute(query, (file_id,)).fetchone()
            links = linker.link(path, _BODIES.decode(zlib.decompress(body)))
            if not self._is_new:
                self._unlink(file_id)
            edges = [(*edge, confidence) for edge, confidence in links.edges.items()]
            self._db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", edges)
            self._db.executemany("INSERT INTO unresolved VALUES (?, ?, ?)", sorted(links.unresolved))
            self._db.execute("INSERT INTO reads VALUES (?, ?)", (file_id, array("I", links.reads).tobytes()))
            paths.append(path)
        return paths

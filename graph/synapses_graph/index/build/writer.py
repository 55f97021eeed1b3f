"""Replace files' facts and links in the index, and tell which files could notice a change.

Invariant: an updated index equals a rebuilt one. Each file keeps the list of paths and keys that its linking
read, misses too. It is linked again when one of those outlines, or the answer for one of those keys, changes.
"""

import sqlite3
from itertools import groupby
from operator import attrgetter, itemgetter

from synapses_graph.index.build.batch import Batch, Parsed
from synapses_graph.index.build.linking import Linked, Outlines
from synapses_graph.index.fulltext import postings
from synapses_graph.index.stored import StoredFacts
from synapses_graph.model import key_range
from synapses_graph.resolve.workspace import ROOT_NAME_KEY

_SYMBOL_ROW = attrgetter(
    *("key", "name", "qualified_name", "suffix", "kind.value", "start_line", "end_line", "name_line"),
    *("header_end", "body_line", "parent", "outer", "signature", "doc", "is_test", "is_constructor", "doc_line"),
)


class Writer(StoredFacts):
    """Lives for one update."""

    def __init__(self, connection: sqlite3.Connection, *, is_new: bool) -> None:
        super().__init__(connection)
        self._is_new = is_new
        self._changed: set[str] = set()  # Paths and keys.
        self._provided_before: dict[str, tuple[str, ...]] = {}

    def forget(self, file_id: int, path: str) -> None:
        """Drop all that is known of a file but its row in `files`."""
        if self._db.execute("DELETE FROM outlines WHERE file = ?", (file_id,)).rowcount:
            self._changed.add(path)
            self._clear(file_id)
            self._unlink(file_id)
            self._db.execute("UPDATE files SET needs_linking = NULL, link_problem = NULL WHERE id = ?", (file_id,))

    def add(self, batch: Batch) -> None:
        for parsed in batch.parsed:
            self._add_file(parsed)
        if batch.parsed:
            postings.store(self._db, batch.segment, [parsed.file_id for parsed in batch.parsed])

    def _add_file(self, parsed: Parsed) -> None:
        file_id, execute = parsed.file_id, self._db.execute
        if not self._is_new:
            if execute("SELECT outline FROM outlines WHERE file = ?", (file_id,)).fetchall() != [(parsed.outline,)]:
                self._changed.add(parsed.path)
            self._remember([key for key, _ in parsed.provides])
            self._clear(file_id)
        described = (parsed.language, parsed.family, parsed.problem, file_id)
        execute("UPDATE files SET language = ?, family = ?, problem = ?, needs_linking = 1 WHERE id = ?", described)
        execute("INSERT OR REPLACE INTO outlines VALUES (?, ?)", (file_id, parsed.outline))
        execute("INSERT INTO bodies VALUES (?, ?)", (file_id, parsed.body))
        execute("INSERT INTO texts VALUES (?, ?)", (file_id, parsed.text))
        self._db.executemany(f"INSERT OR IGNORE INTO provides VALUES (?, ?, {file_id})", parsed.provides)
        self._db.executemany("INSERT OR IGNORE INTO raises VALUES (?, ?, ?)", parsed.raises)
        self._db.executemany(f"INSERT INTO symbols VALUES ({', '.join('?' * 17)})", map(_SYMBOL_ROW, parsed.symbols))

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

    def root_was_renamed(self) -> None:
        self._changed.add(ROOT_NAME_KEY)

    def mark_affected(self) -> None:
        """Mark the files that could notice the changes so far. The marks outlive a build that is killed."""
        changed_keys = [key for key, before in self._provided_before.items() if self.provided(key) != before]
        readers = self.readers([*self._changed, *changed_keys])
        self._db.executemany("UPDATE files SET needs_linking = 1 WHERE id = ?", [(file_id,) for file_id in readers])
        self._changed.clear()
        self._provided_before.clear()

    def files_to_link(self) -> list[int]:
        self.mark_affected()
        return [file_id for (file_id,) in self._db.execute("SELECT id FROM files WHERE needs_linking ORDER BY id")]

    def all_outlines(self, root_name: str) -> Outlines:
        rows = self._db.execute("SELECT path, id, outline FROM files JOIN outlines ON file = id")
        pairs = self._db.execute("SELECT DISTINCT key, value FROM provides ORDER BY key, value")
        by_key = {key: tuple(value for _, value in group) for key, group in groupby(pairs, itemgetter(0))}
        return Outlines(root_name, {path: (file_id, outline) for path, file_id, outline in rows}, by_key)

    def add_links(self, linked: Linked) -> None:
        if not self._is_new:
            self._unlink(linked.file_id)
        self._db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?)", linked.edges)
        self._db.executemany("INSERT INTO unresolved VALUES (?, ?, ?)", linked.unresolved)
        self._db.execute("INSERT INTO reads VALUES (?, ?)", (linked.file_id, linked.reads))
        outcome = (linked.problem, linked.file_id)
        self._db.execute("UPDATE files SET needs_linking = NULL, link_problem = ? WHERE id = ?", outcome)

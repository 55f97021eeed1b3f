"""Replace files' facts and links in the index, and find the files that a change can affect.

Invariant: an updated index equals a rebuilt one. Each file keeps a list of the paths and keys that its linking looked
up, even in vain. It is linked again when the outline at one of those paths, or the value of one of those keys, changes.
"""

import sqlite3
from itertools import groupby
from operator import itemgetter

from synapses_graph.index.build.batch import ParsedBatch, ParsedFile
from synapses_graph.index.build.joining import INSERT_SYMBOL_SQL, delete_joined, symbol_columns
from synapses_graph.index.build.linking import InMemoryOutlines, LinkedFile
from synapses_graph.index.build.template_reads import forget_template_reads
from synapses_graph.index.fulltext import postings
from synapses_graph.index.stored import StoredFacts
from synapses_graph.model import file_key_range
from synapses_graph.resolve.outline_loader import ROOT_NAME_KEY, terms_key


class IndexWriter(StoredFacts):
    def __init__(self, connection: sqlite3.Connection, *, is_new: bool) -> None:
        super().__init__(connection)
        self._is_new_index = is_new
        self.needs_joining = False
        self._changed_paths_and_keys: set[str] = set()
        self._old_values_by_key: dict[str, tuple[str, ...]] = {}

    def delete_file(self, file_id: int, path: str) -> None:
        """Delete everything that is stored for a file, except its row in `files`."""
        if self._db.execute("DELETE FROM outlines WHERE file = ?", (file_id,)).rowcount:
            self._changed_paths_and_keys.update((path, terms_key(path)))
            self.needs_joining = True  # It may be a template.
            self._delete_facts(file_id)
            self._delete_links(file_id)
            self._db.execute("UPDATE files SET needs_linking = NULL, link_problem = NULL WHERE id = ?", (file_id,))

    def add_batch(self, batch: ParsedBatch) -> None:
        for parsed in batch.parsed_files:
            self._add_file(parsed)
        if batch.parsed_files:
            postings.store_segment(self._db, batch.segment, [parsed.file_id for parsed in batch.parsed_files])

    def _add_file(self, parsed: ParsedFile) -> None:
        file_id, execute = parsed.file_id, self._db.execute
        if not self._is_new_index:
            query = "SELECT outline, terms FROM outlines LEFT JOIN terms USING (file) WHERE file = ?"
            outline, terms = execute(query, (file_id,)).fetchone() or (None, None)
            if outline != parsed.outline:
                self.needs_joining = True  # It may be a new template, or have a class that templates read.
                self._changed_paths_and_keys.add(parsed.path)
            if terms != parsed.terms:
                self._changed_paths_and_keys.add(terms_key(parsed.path))
            self._save_old_lookup_values([key for key, _ in parsed.lookup_entries])
            self._delete_facts(file_id)
        details = (parsed.language, parsed.family, parsed.problem, file_id)
        execute("UPDATE files SET language = ?, family = ?, problem = ?, needs_linking = 1 WHERE id = ?", details)
        execute("INSERT OR REPLACE INTO outlines VALUES (?, ?)", (file_id, parsed.outline))
        if parsed.terms:
            execute("INSERT INTO terms VALUES (?, ?)", (file_id, parsed.terms))
        execute("INSERT INTO bodies VALUES (?, ?)", (file_id, parsed.body))
        execute("INSERT INTO texts VALUES (?, ?)", (file_id, parsed.text))
        self._db.executemany(f"INSERT OR IGNORE INTO provides VALUES (?, ?, {file_id})", parsed.lookup_entries)
        self._db.executemany("INSERT OR IGNORE INTO raises VALUES (?, ?, ?)", parsed.raises)
        self._db.executemany(INSERT_SYMBOL_SQL, map(symbol_columns, parsed.symbols))

    def _save_old_lookup_values(self, keys: list[str]) -> None:
        for key in keys:
            if key not in self._old_values_by_key:
                self._old_values_by_key[key] = self.lookup_values(key)

    def _delete_facts(self, file_id: int) -> None:
        rows = self._db.execute("SELECT key FROM provides WHERE file = ?", (file_id,))
        self._save_old_lookup_values([key for (key,) in rows])
        delete_joined(self._db, file_id)
        for table in ("bodies", "texts", "terms", "provides"):
            self._db.execute(f"DELETE FROM {table} WHERE file = ?", (file_id,))
        for table in ("symbols", "raises"):
            self._db.execute(f"DELETE FROM {table} WHERE key BETWEEN ? AND ?", file_key_range(file_id))

    def _delete_links(self, file_id: int) -> None:
        self._db.execute("DELETE FROM reads WHERE file = ?", (file_id,))
        self.needs_joining |= bool(self._db.execute("DELETE FROM wiring WHERE file = ?", (file_id,)).rowcount)
        delete_joined(self._db, file_id)
        for table in ("edges", "unresolved"):
            self._db.execute(f"DELETE FROM {table} WHERE source BETWEEN ? AND ?", file_key_range(file_id))

    def mark_root_renamed(self) -> None:
        self._changed_paths_and_keys.add(ROOT_NAME_KEY)

    def mark_affected(self) -> None:
        """Mark the files that the changes so far can affect as needing linking. The marks survive a killed build."""
        changed_keys = [key for key, before in self._old_values_by_key.items() if self.lookup_values(key) != before]
        affected = self.dependent_files(changed := [*self._changed_paths_and_keys, *changed_keys])
        self.needs_joining |= forget_template_reads(self._db, changed)
        self._db.executemany("UPDATE files SET needs_linking = 1 WHERE id = ?", [(file_id,) for file_id in affected])
        self._changed_paths_and_keys.clear()
        self._old_values_by_key.clear()

    def files_to_link(self) -> list[int]:
        self.mark_affected()
        return [file_id for (file_id,) in self._db.execute("SELECT id FROM files WHERE needs_linking ORDER BY id")]

    def all_outlines(self, root_name: str) -> InMemoryOutlines:
        rows = self._db.execute("SELECT path, id, outline FROM files JOIN outlines ON file = id")
        pairs = self._db.execute("SELECT DISTINCT key, value FROM provides ORDER BY key, value")
        by_key = {key: tuple(value for _, value in group) for key, group in groupby(pairs, itemgetter(0))}
        terms = dict(self._db.execute("SELECT path, terms FROM files JOIN terms ON file = id"))
        return InMemoryOutlines(root_name, {path: (file_id, outline) for path, file_id, outline in rows}, terms, by_key)

    def add_links(self, linked: LinkedFile) -> None:
        if not self._is_new_index:
            self._delete_links(linked.file_id)
        self._db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?)", linked.edges)
        if linked.wiring_rows:
            self.needs_joining = True
            self._db.execute(
                "INSERT INTO wiring VALUES (?, ?, ?)",
                (linked.file_id, self._symbol_count(linked.file_id), linked.wiring_rows),
            )
        self._db.executemany("INSERT INTO unresolved VALUES (?, ?, ?)", linked.unresolved_calls)
        self._db.execute("INSERT INTO reads VALUES (?, ?)", (linked.file_id, linked.dependency_hashes))
        outcome = (linked.problem, linked.file_id)
        self._db.execute("UPDATE files SET needs_linking = NULL, link_problem = ? WHERE id = ?", outcome)

    def _symbol_count(self, file_id: int) -> int:
        query = "SELECT count(*) FROM symbols WHERE key BETWEEN ? AND ?"
        return int(self._db.execute(query, file_key_range(file_id)).fetchone()[0])

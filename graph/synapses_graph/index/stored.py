"""Read the facts that the resolver needs from the index."""

import sqlite3
from array import array
from collections.abc import Iterable

from synapses_graph.index.build.linking import LinkJob, decode_outline, decode_terms
from synapses_graph.languages.facts import Outline
from synapses_graph.languages.terms import FileTerms
from synapses_graph.resolve.memo import hash_dependency


class StoredFacts:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def outline(self, path: str) -> tuple[int, Outline] | None:
        row = self._db.execute("SELECT id, outline FROM files JOIN outlines ON file = id WHERE path = ?", (path,))
        return next(((file_id, decode_outline(outline)) for file_id, outline in row.fetchall()), None)

    def terms(self, path: str) -> FileTerms | None:
        rows = self._db.execute("SELECT terms FROM files JOIN terms ON file = id WHERE path = ?", (path,))
        return next((decode_terms(stored) for (stored,) in rows.fetchall()), None)

    def lookup_values(self, key: str) -> tuple[str, ...]:
        rows = self._db.execute("SELECT DISTINCT value FROM provides WHERE key = ? ORDER BY value", (key,))
        return tuple(value for (value,) in rows)

    def values_with_paths(self, key: str) -> list[tuple[str, str]]:
        query = "SELECT value, path FROM provides JOIN files ON id = file WHERE key = ?"
        return self._db.execute(query, (key,)).fetchall()

    def dependent_files(self, paths_and_keys: Iterable[str]) -> set[int]:
        """Return the ids of the files whose linking looked up any of these paths or keys."""
        hashes = set(map(hash_dependency, paths_and_keys))
        reads = self._db.execute("SELECT file, codes FROM reads") if hashes else ()
        return {file_id for file_id, blob in reads if not hashes.isdisjoint(array("I", blob))}

    def link_job(self, file_id: int, wrappers: str = "") -> LinkJob:
        query = "SELECT path, body, text FROM bodies JOIN texts USING (file) JOIN files ON file = id WHERE id = ?"
        path, body, text = self._db.execute(query, (file_id,)).fetchone()
        return LinkJob(file_id, path, body, text, wrappers)

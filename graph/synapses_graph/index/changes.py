"""Apply the difference between a snapshot and the index, inside one transaction."""

import gc
import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice

from synapses_graph.index import database, postings
from synapses_graph.index.batch import Batch, Job, parse_batch
from synapses_graph.index.difference import Difference, Progress, UpdateReport
from synapses_graph.index.linking import Linked, link_batch
from synapses_graph.index.workers import RARE_COLLECTIONS, Workers, worker_count
from synapses_graph.index.writer import Writer
from synapses_graph.resolve.linker import Linker
from synapses_graph.sources.snapshot import UNSETTLED, Listing, Snapshot

# In bytes of source. Starting the workers takes about as long as parsing a small batch or two.
_MIN_BATCH_SIZE = 200_000
_MAX_BATCH_SIZE = 4_000_000
# Enough to keep every worker busy to the end. Each batch becomes a segment, so more would slow searches.
_BATCHES_PER_WORKER = 8
_FILES_PER_LINK_BATCH = 50
_MIN_PARALLEL_LINK_BATCHES = 6


class Changes:
    def __init__(
        self, connection: sqlite3.Connection, snapshot: Snapshot, listing: Listing, progress: Progress
    ) -> None:
        self._db = connection
        self._snapshot = snapshot
        self._listing = listing
        self._progress = progress
        self._is_new = not connection.execute("SELECT 1 FROM files LIMIT 1").fetchone()
        self._writer = Writer(connection, is_new=self._is_new)

    def apply(self, difference: Difference, root_name: str) -> UpdateReport:
        for path in difference.gone:
            self._skip(path, None)
            self._db.execute("DELETE FROM files WHERE path = ?", (path,))
        for path, reason in difference.skipped.items():
            self._db.execute("INSERT OR IGNORE INTO files (path) VALUES (?)", (path,))
            self._db.execute("UPDATE files SET stamp = NULL, digest = NULL WHERE path = ?", (path,))
            self._skip(path, reason)
        parsed: list[str] = []
        linked: list[str] = []
        with _rare_collections(), Workers(worker_count()) as workers:
            for batch in self._parse(difference.suspects, workers):
                self._writer.add(batch)
                for path, reason in batch.skipped.items():
                    self._skip(path, reason)
                parsed += [file.path for file in batch.parsed]
                self._progress("parsing", len(parsed), len(difference.suspects))
            affected = self._writer.affected()
            for file in chain.from_iterable(self._link(affected, root_name, workers)):
                self._writer.add_links(file)
                linked.append(file.path)
                self._progress("linking", len(linked), len(affected))
        postings.compact(self._db)
        database.create_indexes(self._db)
        return UpdateReport(parsed, linked, difference.gone)

    def _skip(self, path: str, reason: str | None) -> None:
        (file_id,) = self._db.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        postings.retire(self._db, file_id)
        self._writer.forget(file_id, path)
        self._db.execute("UPDATE files SET problem = ? WHERE id = ?", (reason, file_id))

    def _parse(self, paths: list[str], workers: Workers) -> Iterator[Batch]:
        total = sum(self._listing.files[path].size for path in paths)
        batch_size = min(max(total // (workers.count * _BATCHES_PER_WORKER), _MIN_BATCH_SIZE), _MAX_BATCH_SIZE)
        batches = self._batches(paths, batch_size)
        # After a `touch` or a checkout, many stamps differ and few files do. Only real work starts the workers.
        first = list(islice(batches, 3))
        if workers.count > 1 and len(first) == 3:
            return workers.parse(chain(first, batches))
        return map(parse_batch, chain(first, batches))

    def _link(self, file_ids: list[int], root_name: str, workers: Workers) -> Iterator[list[Linked]]:
        starts = range(0, len(file_ids), _FILES_PER_LINK_BATCH)
        batches = (list(map(self._writer.link_job, file_ids[n : n + _FILES_PER_LINK_BATCH])) for n in starts)
        if workers.count > 1 and len(starts) >= _MIN_PARALLEL_LINK_BATCHES:
            return workers.link(self._writer.all_outlines(root_name), batches)
        return map(partial(link_batch, Linker(self._writer, root_name)), batches)

    def _batches(self, paths: list[str], batch_size: int) -> Iterator[list[Job]]:
        jobs, size = [], 0
        for path, data in zip(paths, self._snapshot.read(paths), strict=True):
            if job := self._register(path, data):
                jobs.append(job)
                size += len(job.data)
                if size >= batch_size:
                    yield jobs
                    jobs, size = [], 0
        if jobs:
            yield jobs

    def _register(self, path: str, data: bytes | OSError) -> Job | None:
        """Record a file's stamp, and return its job if its bytes are new."""
        self._db.execute("INSERT OR IGNORE INTO files (path) VALUES (?)", (path,))
        file_id, known = self._db.execute("SELECT id, digest FROM files WHERE path = ?", (path,)).fetchone()
        if isinstance(data, OSError):
            self._db.execute("UPDATE files SET stamp = ?, digest = NULL WHERE id = ?", (UNSETTLED, file_id))
            self._skip(path, f"cannot be read: {data.strerror or data}")
            return None
        digest = hashlib.sha256(data).digest()
        if digest != known:
            postings.retire(self._db, file_id)
        self._db.execute(
            "UPDATE files SET stamp = ?, digest = ?, size = ? WHERE id = ?",
            (self._listing.files[path].stamp, digest, len(data), file_id),
        )
        return Job(file_id, path, data) if digest != known else None


@contextmanager
def _rare_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

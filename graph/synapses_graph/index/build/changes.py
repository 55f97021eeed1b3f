"""Apply the difference between a snapshot and the index."""

import gc
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from synapses_graph.index import database
from synapses_graph.index.build.batch import Batch, Job, parse_batch
from synapses_graph.index.build.linking import Linked, LinkJob, link_batch
from synapses_graph.index.build.workers import RARE_COLLECTIONS, Workers, worker_count
from synapses_graph.index.build.writer import Writer
from synapses_graph.index.difference import (
    LINKING,
    PARSING,
    Difference,
    Progress,
    UpdateReport,
    compare,
    digest_of,
    unreadable,
)
from synapses_graph.index.fulltext import postings
from synapses_graph.resolve.linker import Linker
from synapses_graph.sources.snapshot import UNSETTLED, Listing, Snapshot

# In bytes of source. Starting the workers takes about as long as parsing a small batch or two.
_MIN_BATCH_SIZE = 200_000
_MAX_BATCH_SIZE = 4_000_000
# Enough to keep every worker busy to the end. Each batch becomes a segment, so more would slow searches.
_BATCHES_PER_WORKER = 8
_MAX_SIZE_IN_PROCESS = 100_000  # A larger file could take minutes, and only a worker can be stopped.
_FILES_PER_LINK_BATCH = 50
_MIN_PARALLEL_LINK_BATCHES = 6
_KEEP_WORK_SECONDS = 2.0


class Changes:
    """An update is one transaction. A first build, which nobody reads yet, commits as it goes and so can resume."""

    def __init__(
        self, connection: sqlite3.Connection, snapshot: Snapshot, listing: Listing, progress: Progress
    ) -> None:
        self._db = connection
        self._snapshot = snapshot
        self._listing = listing
        self._progress = progress
        self._report = UpdateReport()
        self._is_first_build = False
        self._kept_at = time.monotonic()
        self._in_flight: dict[str, tuple[str, bytes, int, int]] = {}  # Stamp, digest, size and number, by path.
        self._files_done = 0

    def apply(self, root_name: str, selection: str, *, rebuild: bool) -> UpdateReport:
        with database.writing(self._db), _rare_collections(), Workers(worker_count()) as workers:
            header = database.read_header(self._db)
            self._is_first_build = not header.is_readable
            if rebuild or not header.is_ours:
                database.reset(self._db)
                header.written_ns = 0
            difference = compare(self._db, self._listing, header.written_ns)
            is_new = not self._db.execute("SELECT 1 FROM files LIMIT 1").fetchone()
            self._writer = Writer(self._db, is_new=is_new)
            if not is_new:
                database.create_indexes(self._db)
            if header.root_name != root_name:
                self._writer.root_was_renamed()
            header = database.Header(database.code_fingerprint(), root_name, selection, self._listing.taken_ns)
            database.write_header(self._db, header)

            self._parse_what_differs(difference, workers)
            self._link_what_is_affected(root_name, workers)
            postings.compact(self._db)
            database.create_indexes(self._db)
            header.written_ns = time.time_ns()
            database.write_header(self._db, header)
        self._listing.agrees_with = header.written_ns, difference.paths
        return self._report

    def _advance(self, stage: str, done: int, total: int) -> None:
        if self._is_first_build and time.monotonic() - self._kept_at > _KEEP_WORK_SECONDS:
            self._writer.mark_affected()
            database.keep_work(self._db)
            self._kept_at = time.monotonic()
        self._progress(stage, done, total)

    def _parse_what_differs(self, difference: Difference, workers: Workers) -> None:
        for path, reason in difference.skipped.items():
            self._skip_unread(path, None, reason)
        total = sum(self._listing.files[path].size for path in difference.suspects)
        batch_size = min(max(total // (workers.count * _BATCHES_PER_WORKER), _MIN_BATCH_SIZE), _MAX_BATCH_SIZE)
        if difference.suspects:
            self._progress(PARSING, 0, len(difference.suspects))
        batches = _batched(self._jobs(difference.suspects, difference.gone), batch_size)
        # After a `touch` or a checkout, many stamps differ and few files do. Only real work starts the workers.
        first = list(islice(batches, 3))
        is_large = len(first) == 3 or any(len(job.data) > _MAX_SIZE_IN_PROCESS for jobs in first for job in jobs)
        for batch in workers.parse(chain(first, batches)) if is_large else map(parse_batch, first):
            self._store(batch)
            self._advance(PARSING, self._files_done, max(self._files_done, len(difference.suspects)))

    def _jobs(self, suspects: list[str], gone: list[str]) -> Iterator[Job]:
        vanished: dict[str, bytes | None] = dict.fromkeys(gone)
        for path, data in zip(suspects, self._snapshot.read(suspects), strict=True):
            if isinstance(data, FileNotFoundError):
                vanished[path] = None
            elif isinstance(data, OSError):
                self._skip_unread(path, UNSETTLED, unreadable(data))
            elif not data and self._db.execute("SELECT 1 FROM files WHERE path = ? AND size", (path,)).fetchone():
                vanished[path] = data
            else:
                yield from self._job_if_changed(path, data, self._listing.files[path].stamp)
        saved = self._snapshot.await_saves(list(vanished), self._listing.taken_ns)
        for path, left in (vanished | saved).items():
            if left is None:
                self._skip(path, None)
                self._db.execute("DELETE FROM files WHERE path = ?", (path,))
                self._report.removed.append(path)
            else:
                yield from self._job_if_changed(path, left, UNSETTLED)

    def _job_if_changed(self, path: str, data: bytes, stamp: str) -> Iterator[Job]:
        (file_id, known), digest = self._row(path), digest_of(data)
        if digest == known:
            self._db.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, file_id))
            self._files_done += 1
        else:
            self._in_flight[path] = stamp, digest, len(data), file_id
            yield Job(file_id, path, data)

    def _store(self, batch: Batch) -> None:
        """A file's stamp goes in with its facts, so that no commit has the one without the other."""
        for path in [*(file.path for file in batch.parsed), *batch.skipped]:
            row = self._in_flight.pop(path)
            postings.retire(self._db, row[-1])
            self._db.execute("UPDATE files SET stamp = ?, digest = ?, size = ? WHERE id = ?", row)
            self._files_done += 1
        self._writer.add(batch)
        for path, reason in batch.skipped.items():
            self._skip(path, reason)
        self._report.parsed += [file.path for file in batch.parsed]

    def _row(self, path: str) -> tuple[int, bytes | None]:
        self._db.execute("INSERT OR IGNORE INTO files (path) VALUES (?)", (path,))
        file_id, digest = self._db.execute("SELECT id, digest FROM files WHERE path = ?", (path,)).fetchone()
        return file_id, digest

    def _skip(self, path: str, reason: str | None) -> int:
        file_id = self._row(path)[0]
        postings.retire(self._db, file_id)
        self._writer.forget(file_id, path)
        self._db.execute("UPDATE files SET problem = ? WHERE id = ?", (reason, file_id))
        return file_id

    def _skip_unread(self, path: str, stamp: str | None, reason: str) -> None:
        file_id = self._skip(path, reason)
        self._db.execute("UPDATE files SET stamp = ?, digest = NULL, size = NULL WHERE id = ?", (stamp, file_id))

    def _link_what_is_affected(self, root_name: str, workers: Workers) -> None:
        file_ids, linked = self._writer.files_to_link(), self._report.linked
        if workers.count > 1 and len(file_ids) >= _MIN_PARALLEL_LINK_BATCHES * _FILES_PER_LINK_BATCH:
            self._add_links(workers.link(self._writer.all_outlines(root_name), self._link_jobs(file_ids)), file_ids)
        # All of them, or those that a dead worker left.
        linker = Linker(self._writer, root_name)
        self._add_links((link_batch(linker, jobs) for jobs in self._link_jobs(file_ids[len(linked) :])), file_ids)

    def _link_jobs(self, file_ids: list[int]) -> Iterator[list[LinkJob]]:
        for start in range(0, len(file_ids), _FILES_PER_LINK_BATCH):
            yield list(map(self._writer.link_job, file_ids[start : start + _FILES_PER_LINK_BATCH]))

    def _add_links(self, batches: Iterable[list[Linked]], of_all: list[int]) -> None:
        for batch in batches:
            for file in batch:
                self._writer.add_links(file)
                self._report.linked.append(file.path)
            self._advance(LINKING, len(self._report.linked), len(of_all))


def _batched(jobs: Iterable[Job], batch_size: int) -> Iterator[list[Job]]:
    batch, size = [], 0
    for job in jobs:
        batch.append(job)
        size += len(job.data)
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def _rare_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

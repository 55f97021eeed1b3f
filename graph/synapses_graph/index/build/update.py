"""Bring the index up to date with a snapshot."""

import gc
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from synapses_graph.index import database, difference
from synapses_graph.index.build.batch import ParsedBatch, ParseJob, parse_batch
from synapses_graph.index.build.joining import join_wiring
from synapses_graph.index.build.linking import LinkedFile, LinkJob, link_batch, new_linker
from synapses_graph.index.build.workers import GC_THRESHOLDS, WorkerPool, worker_count
from synapses_graph.index.build.writer import IndexWriter
from synapses_graph.index.difference import LINKING, PARSING, Progress, StaleFiles, UpdateReport
from synapses_graph.index.fulltext import postings
from synapses_graph.resolve.linker import Linker
from synapses_graph.sources.snapshot import RACY_STAMP, FileListing, FileSnapshot

# Starting the workers takes about as long as parsing one or two batches of the smallest size.
_MIN_BATCH_BYTES = 200_000
_MAX_BATCH_BYTES = 4_000_000
# This keeps every worker busy to the end. Each batch becomes a segment, so more batches would slow searches.
_BATCHES_PER_WORKER = 8
_MAX_IN_PROCESS_FILE_BYTES = 100_000  # A larger file could take minutes, and only a worker can be stopped.
_FILES_PER_LINK_BATCH = 50
_MIN_PARALLEL_LINK_BATCHES = 6
_COMMIT_INTERVAL_SECONDS = 2.0


class IndexUpdate:
    """An update is one transaction. A first build, which nobody reads yet, commits as it goes and so can resume."""

    def __init__(
        self, db: sqlite3.Connection, snapshot: FileSnapshot, listing: FileListing, progress: Progress
    ) -> None:
        self._db = db
        self._snapshot = snapshot
        self._listing = listing
        self._progress = progress
        self._report = UpdateReport()
        self._is_first_build = False
        self._wrappers = ""
        self._committed_at = time.monotonic()
        # This maps each path to the stamp, digest, size and file id that are stored once it is parsed.
        self._files_being_parsed: dict[str, tuple[str, bytes, int, int]] = {}
        self._files_done = 0

    def apply(self, root_name: str, selection: str, wrappers: str, *, rebuild: bool) -> UpdateReport:
        with database.write_transaction(self._db), _infrequent_gc(), WorkerPool(worker_count()) as workers:
            header = database.read_index_header(self._db)
            self._is_first_build = not header.is_readable
            # The wrappers decide which calls the facts keep, so other wrappers need other facts.
            self._wrappers, rebuild = wrappers, rebuild or header.wrappers != wrappers
            if rebuild or not header.is_current_version:
                database.recreate_tables(self._db)
                header.written_ns = 0
            stale = difference.find_stale_files(self._db, self._listing, header.written_ns)
            is_new = not self._db.execute("SELECT 1 FROM files LIMIT 1").fetchone()
            self._writer = IndexWriter(self._db, is_new=is_new)
            if not is_new:
                database.create_indexes(self._db)
            if header.root_name != root_name:
                self._writer.mark_root_renamed()
            header = database.IndexHeader(database.indexer_fingerprint(), root_name, selection, self._listing.taken_ns)
            header.wrappers = wrappers
            database.write_index_header(self._db, header)

            self._parse_changed_files(stale, workers)
            linker = new_linker(self._writer, root_name)
            self._link_affected_files(linker, root_name, workers)
            if self._writer.needs_joining or self._is_first_build or rebuild:  # A first build may have been resumed.
                join_wiring(self._db, linker.resolver)
            postings.compact_search_segments(self._db)
            database.create_indexes(self._db)
            header.written_ns = time.time_ns()
            database.write_index_header(self._db, header)
        self._listing.last_comparison = header.written_ns, stale.paths
        return self._report

    def _report_progress(self, stage: str, done: int, total: int) -> None:
        if self._is_first_build and time.monotonic() - self._committed_at > _COMMIT_INTERVAL_SECONDS:
            self._writer.mark_affected()
            database.commit_and_continue(self._db)
            self._committed_at = time.monotonic()
        self._progress(stage, done, total)

    def _parse_changed_files(self, stale: StaleFiles, workers: WorkerPool) -> None:
        for path, reason in stale.newly_skipped.items():
            self._mark_unreadable(path, None, reason)
        total = sum(self._listing.files[path].size for path in stale.maybe_changed)
        batch_size = min(max(total // (workers.worker_count * _BATCHES_PER_WORKER), _MIN_BATCH_BYTES), _MAX_BATCH_BYTES)
        if stale.maybe_changed:
            self._progress(PARSING, 0, len(stale.maybe_changed))
        batches = _batch_by_size(self._create_parse_jobs(stale.maybe_changed, stale.deleted), batch_size)
        # After a `touch` or a checkout, many stamps differ and few files do. Only real work starts the workers.
        first = list(islice(batches, 3))
        is_large = len(first) == 3 or any(len(job.data) > _MAX_IN_PROCESS_FILE_BYTES for jobs in first for job in jobs)
        for batch in workers.parse(chain(first, batches)) if is_large else map(parse_batch, first):
            self._store_batch(batch)
            self._report_progress(PARSING, self._files_done, max(self._files_done, len(stale.maybe_changed)))

    def _create_parse_jobs(self, paths: list[str], deleted: list[str]) -> Iterator[ParseJob]:
        vanished: dict[str, bytes | None] = dict.fromkeys(deleted)
        for path, data in zip(paths, self._snapshot.read(paths), strict=True):
            if isinstance(data, FileNotFoundError):
                vanished[path] = None
            elif isinstance(data, OSError):
                self._mark_unreadable(path, RACY_STAMP, difference.read_error_reason(data))
            elif not data and self._db.execute("SELECT 1 FROM files WHERE path = ? AND size", (path,)).fetchone():
                vanished[path] = data
            else:
                yield from self._job_if_changed(path, data, self._listing.files[path].stamp)
        saved = self._snapshot.await_saves(list(vanished), self._listing.taken_ns)
        for path, content in (vanished | saved).items():
            if content is None:
                self._mark_skipped(path, None)
                self._db.execute("DELETE FROM files WHERE path = ?", (path,))
                self._report.removed.append(path)
            else:
                yield from self._job_if_changed(path, content, RACY_STAMP)

    def _job_if_changed(self, path: str, data: bytes, stamp: str) -> Iterator[ParseJob]:
        (file_id, stored_digest), digest = self._ensure_file_row(path), difference.content_digest(data)
        if digest == stored_digest:
            self._db.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, file_id))
            self._files_done += 1
        else:
            self._files_being_parsed[path] = stamp, digest, len(data), file_id
            yield ParseJob(file_id, path, data, self._wrappers)

    def _store_batch(self, batch: ParsedBatch) -> None:
        """Store each file's stamp together with its facts, so that no commit has one without the other."""
        for path in [*(file.path for file in batch.parsed_files), *batch.skip_reasons]:
            row = self._files_being_parsed.pop(path)
            postings.mark_file_dead(self._db, row[-1])
            self._db.execute("UPDATE files SET stamp = ?, digest = ?, size = ? WHERE id = ?", row)
            self._files_done += 1
        self._writer.add_batch(batch)
        for path, reason in batch.skip_reasons.items():
            self._mark_skipped(path, reason)
        self._report.parsed += [file.path for file in batch.parsed_files]

    def _ensure_file_row(self, path: str) -> tuple[int, bytes | None]:
        self._db.execute("INSERT OR IGNORE INTO files (path) VALUES (?)", (path,))
        file_id, digest = self._db.execute("SELECT id, digest FROM files WHERE path = ?", (path,)).fetchone()
        return file_id, digest

    def _mark_skipped(self, path: str, reason: str | None) -> int:
        file_id = self._ensure_file_row(path)[0]
        postings.mark_file_dead(self._db, file_id)
        self._writer.delete_file(file_id, path)
        self._db.execute("UPDATE files SET problem = ? WHERE id = ?", (reason, file_id))
        return file_id

    def _mark_unreadable(self, path: str, stamp: str | None, reason: str) -> None:
        file_id = self._mark_skipped(path, reason)
        self._db.execute("UPDATE files SET stamp = ?, digest = NULL, size = NULL WHERE id = ?", (stamp, file_id))

    def _link_affected_files(self, linker: Linker, root_name: str, workers: WorkerPool) -> None:
        file_ids, linked = self._writer.files_to_link(), self._report.linked
        if workers.worker_count > 1 and len(file_ids) >= _MIN_PARALLEL_LINK_BATCHES * _FILES_PER_LINK_BATCH:
            outlines = self._writer.all_outlines(root_name)
            self._store_links(workers.link(outlines, self._link_batches(file_ids)), file_ids)
        # This process links the rest: all the files, or those that were left when a worker died.
        self._store_links((link_batch(linker, jobs) for jobs in self._link_batches(file_ids[len(linked) :])), file_ids)

    def _link_batches(self, file_ids: list[int]) -> Iterator[list[LinkJob]]:
        for start in range(0, len(file_ids), _FILES_PER_LINK_BATCH):
            yield [self._writer.link_job(n, self._wrappers) for n in file_ids[start : start + _FILES_PER_LINK_BATCH]]

    def _store_links(self, batches: Iterable[list[LinkedFile]], file_ids: list[int]) -> None:
        for batch in batches:
            for file in batch:
                self._writer.add_links(file)
                self._report.linked.append(file.path)
            self._report_progress(LINKING, len(self._report.linked), len(file_ids))


def _batch_by_size(jobs: Iterable[ParseJob], batch_size: int) -> Iterator[list[ParseJob]]:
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
def _infrequent_gc() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

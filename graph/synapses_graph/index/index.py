"""The entry point to an index on disk: update it from a snapshot, repair it if necessary, and read it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from synapses_graph.errors import SynapsesError
from synapses_graph.index import errors
from synapses_graph.index.difference import Progress, UpdateReport
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.graph import Graph
from synapses_graph.index.read_session import IndexReadRequest, ReadSession
from synapses_graph.sources.snapshot import FileSnapshot

T = TypeVar("T")

# One attempt finds the corruption, one repairs it, and the rest allow for races with others who are doing the same.
_MAX_ATTEMPTS = 6
_REPAIR_LOCK_WAIT_SECONDS = 0.25


def no_progress(_stage: str, _done: int, _total: int) -> None: ...


class Index:
    def __init__(
        self,
        root: Path,
        snapshot: FileSnapshot,
        progress: Progress = no_progress,
        folder: Path | None = None,
        selection: str = "",
        wrappers: str = "",
    ) -> None:
        """`folder` is for a snapshot other than the working tree. `selection` identifies the file settings."""
        # The root is included, or a copy of a sibling worktree's index would be mistaken for a write to this one.
        self._request = IndexReadRequest(root, snapshot, f"{str(root)!a} {selection}", progress, wrappers)
        self._folder = folder

    def read(self, use: Callable[[Graph, UpdateReport], T], *, rebuild: bool = False) -> T:
        """Update the index, and call `use` on a view that no writer can change. After a repair, it is called again."""
        return self._read_with_retries(use, replace(self._request, rebuild=rebuild))

    def refresh(self, *, wait: bool) -> UpdateReport:
        """Update the index ahead of any query. If another version built it, the next query has to rebuild it."""
        request = replace(self._request, wait_for_lock=wait, fail_on_other_version=True)
        return self._read_with_retries(lambda _, report: report, request)

    def _read_with_retries(self, use: Callable[[Graph, UpdateReport], T], request: IndexReadRequest) -> T:
        for _ in range(_MAX_ATTEMPTS):
            session = ReadSession(request, self._folder)
            identity = session.folder.inode_and_mtime()
            try:
                with errors.translate_errors(session.folder.path), session.open_up_to_date() as (connection, report):
                    return use(Graph(connection), report)
            except errors.CorruptIndexError as error:
                last_error: SynapsesError = error
                with errors.translate_errors(session.folder.path), suppress(FileNotFoundError):
                    _delete_corrupt_database(session.folder, identity, request.progress)
            except errors.IndexRaceError as error:
                last_error = error
        raise last_error


def _delete_corrupt_database(folder: IndexFolder, corrupt_identity: tuple[int, int] | None, progress: Progress) -> None:
    while folder.inode_and_mtime() == corrupt_identity:  # If it has changed, someone else is repairing it.
        with folder.try_write_lock(_REPAIR_LOCK_WAIT_SECONDS) as has_lock:
            if has_lock and folder.inode_and_mtime() == corrupt_identity:
                folder.delete_database()
                return
        progress(*folder.read_writer_progress())

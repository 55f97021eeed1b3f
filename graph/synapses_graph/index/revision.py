"""Read the graph of a commit or of the staged files, without disturbing the working tree's index."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from synapses_graph.index import errors
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.sources.overlay import RevisionOverlay

T = TypeVar("T")


def query_at_revision(working: Graph, root: Path, revision: RevisionOverlay, use: Callable[[Graph], T]) -> T:
    if not revision.changed_paths:
        return use(working)
    with _copy_database(working) as folder:
        return Index(root, revision, folder=folder, wrappers=working.wrappers).read(lambda graph, _: use(graph))


@contextmanager
def temporary_index_copy(index: Index) -> Iterator[Path]:
    """Yield a temporary folder with a copy of the index, which can then be updated from one revision to the next."""
    with ExitStack() as stack:
        yield index.read(lambda graph, _: stack.enter_context(_copy_database(graph)))


@contextmanager
def _copy_database(graph: Graph) -> Iterator[Path]:
    with TemporaryDirectory(prefix="synapses-") as name:
        folder = IndexFolder(Path(name))
        with errors.translate_errors(folder.path), closing(sqlite3.connect(folder.database_path)) as copy:
            copy.execute("PRAGMA synchronous = OFF")  # The copy is temporary, so it need not survive a crash.
            graph.connection.backup(copy)
        yield folder.path

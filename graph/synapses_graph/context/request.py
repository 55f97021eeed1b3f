"""What is asked of the assembler."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.draft import Candidate
from synapses_graph.context.intents import Intent
from synapses_graph.context.reply import bytes_allowed
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_supported
from synapses_graph.model import Symbol
from synapses_graph.search.lookup import is_under, relative_path
from synapses_graph.search.task import Task
from synapses_graph.sources.selection import PathTest

_BYTES_PER_LISTED_ENTITY = 80


class Chosen(Struct, frozen=True):
    """A candidate of an earlier draft, to be a hit whatever the ranking says."""

    candidate: Candidate
    odds: float
    why: str  # A further reason, if there is one.
    is_safe: bool = False


class Request(Struct, frozen=True):
    root: Path
    intent: Intent
    budget: int
    task: Task | None = None
    entity: str = ""  # A symbol to start from.
    files: Sequence[str] = ()  # Start from these too.
    scope: Sequence[str] = ()  # Only under these paths.
    exclude: Sequence[str] = ()  # Ids whose source the asker has already seen.
    disabled_signals: Sequence[str] = ()
    wanted: PathTest = is_supported  # The files that are indexed, or would be if they were there.
    set_aside: frozenset[str] = frozenset()  # Files that come as notes, and so are no hits.
    spare_hits: int = 0  # How many hits to find in all, for `Draft.spare_hits`.
    chosen: Sequence[Chosen] = ()  # These take the place of the hits, and of the walk around them.

    @property
    def max_listed_entities(self) -> int:
        return bytes_allowed(self.budget) // _BYTES_PER_LISTED_ENTITY


def path_filter(graph: Graph, root: Path, written: Sequence[str]) -> PathTest | None:
    """Return a test for being one of these files or under one of these folders. A typo is an error."""
    if not written:
        return None
    folders, indexed = [relative_path(root, path) for path in written], graph.paths()
    for folder, as_written in zip(folders, written, strict=True):
        if folder and not any(is_under(path, folder) for path in indexed):
            raise SynapsesError(f"no indexed file is at or under {quoted(as_written)}")
    return lambda path: any(is_under(path, folder) for folder in folders)


def files_in_scope(graph: Graph, in_scope: PathTest | None) -> list[Symbol]:
    keys = (key for key, path in graph.file_keys() if in_scope is None or in_scope(path))
    return sorted(graph.symbols(keys), key=lambda file: file.path)

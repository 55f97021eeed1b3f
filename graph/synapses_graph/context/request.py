"""The request for a packet, and the scope of paths that it is limited to."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.draft import Candidate
from synapses_graph.context.intents import Intent
from synapses_graph.context.reply import bytes_allowed
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_indexable
from synapses_graph.model import Symbol
from synapses_graph.search.lookup import is_under, relative_path
from synapses_graph.search.task import TaskQuery
from synapses_graph.sources.selection import PathPredicate

_BYTES_PER_LISTED_ENTITY = 80


class ChosenHit(Struct, frozen=True):
    """A candidate of an earlier draft that becomes a hit, whatever the ranking says."""

    candidate: Candidate
    odds: float
    extra_reason: str  # It may be empty.
    is_listed_first: bool = False


class PacketRequest(Struct, frozen=True):
    root: Path
    intent: Intent
    budget: int
    task: TaskQuery | None = None
    entities: Sequence[str] = ()  # The packet starts from these symbols. An item may be a list with commas.
    files: Sequence[str] = ()  # The packet starts from these files too.
    scope: Sequence[str] = ()  # Only symbols under these paths are shown.
    exclude: Sequence[str] = ()  # The caller has already seen the source of these ids.
    handles: Sequence[str] = ()  # The caller still has the replies with these handles.
    disabled_signals: Sequence[str] = ()
    is_indexed_path: PathPredicate = is_indexable  # It accepts the paths that are indexed, or would be if they existed.
    is_included_path: PathPredicate = is_indexable  # A catalogue that the index lacks is read only if it passes.
    paths_shown_as_notes: frozenset[str] = frozenset()  # These files come as notes, so they are never hits.
    spare_hit_count: int = 0  # The draft's spare hits come from this many of the best hits.
    chosen_hits: Sequence[ChosenHit] = ()  # These replace the ranked hits, and there is no walk around them.

    @property
    def max_listed_entities(self) -> int:
        return bytes_allowed(self.budget) // _BYTES_PER_LISTED_ENTITY


def path_filter(graph: Graph, root: Path, written: Sequence[str]) -> PathPredicate | None:
    """Return a test for being one of these files or under one of these folders. An unknown path is an error."""
    if not written:
        return None
    folders, indexed = [relative_path(root, path) for path in written], graph.paths()
    for folder, as_written in zip(folders, written, strict=True):
        if folder and not any(is_under(path, folder) for path in indexed):
            raise SynapsesError(f"no indexed file is at or under {quoted(as_written)}")
    return lambda path: any(is_under(path, folder) for folder in folders)


def files_in_scope(graph: Graph, in_scope: PathPredicate | None) -> list[Symbol]:
    keys = (key for key, path in graph.file_keys() if in_scope is None or in_scope(path))
    return sorted(graph.symbols(keys), key=lambda file: file.path)

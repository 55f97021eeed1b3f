"""A commit or the staged tree, as the working tree with the files that differ put back.

The rest keep their stamps, so a copy of the working tree's index reads none of them again.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import git_on_staged, records
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import Limits, Listing, Snapshot


class Overlay:
    def __init__(self, root: Path, working: Snapshot, revision: str | None, wanted: PathTest, limits: Limits) -> None:
        """A `revision` of None means what is staged."""
        comparing = ["diff-files"] if revision is None else ["diff-index", revision]
        changed = git_on_staged(root, *comparing, "-z", "--name-only", "--relative", "--no-renames", "--")
        if changed is None:
            raise SynapsesError(f"git cannot compare the files in {root}")
        untracked = git_on_staged(root, "ls-files", "-z", "--others", "--exclude-standard") or b""
        self.differing = frozenset(filter(wanted, records(changed + untracked)))
        self._working = working
        self._tree = GitTree(root, revision, self.differing.__contains__, limits)

    def scan(self) -> Listing:
        listing, working = self._tree.scan(), self._working.scan()
        listing.files |= {path: entry for path, entry in working.files.items() if path not in self.differing}
        listing.skipped |= {path: reason for path, reason in working.skipped.items() if path not in self.differing}
        return listing

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        from_git = self._tree.read([path for path in paths if path in self.differing])
        from_disk = self._working.read([path for path in paths if path not in self.differing])
        return (next(from_git if path in self.differing else from_disk) for path in paths)

    def await_saves(self, paths: Sequence[str], missed_ns: int) -> dict[str, bytes]:
        return {}

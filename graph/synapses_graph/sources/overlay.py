"""A commit or the staged tree, as the working tree with the files that differ put back.

The rest keep their stamps, so a copy of the working tree's index reads none of them again.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.sources.changes import differing_paths
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import Limits, Listing, Snapshot
from synapses_graph.sources.submodules import STAGED, WORKING, checkouts


class Overlay:
    def __init__(self, root: Path, working: Snapshot, revision: str | None, wanted: PathTest, limits: Limits) -> None:
        """A `revision` of None means what is staged. A submodule is at the commit that the revision records."""
        self._working = working
        self._trees: dict[GitTree, frozenset[str]] = {}
        self._unread: dict[str, str] = {}
        for checkout in checkouts(root, revision or STAGED):
            if checkout.problem:
                if wanted(checkout.prefix):
                    self._unread[checkout.prefix] = checkout.problem
                continue
            (commit,), prefix = checkout.revisions, checkout.prefix
            files = differing_paths(root / prefix, commit, WORKING, status=checkout.status)[0]
            if paths := frozenset(filter(wanted, (prefix + path for path in files))):
                tree = GitTree(root, None if commit == STAGED else commit, paths.__contains__, limits, prefix)
                self._trees[tree] = paths
        self.differing = frozenset(self._unread).union(*self._trees.values())

    def scan(self) -> Listing:
        listing, working, unread = Listing(), self._working.scan(), tuple(self._unread)

        def is_same(path: str) -> bool:
            return path not in self.differing and not path.startswith(unread)

        listing.files = {path: entry for path, entry in working.files.items() if is_same(path)}
        listing.skipped = {path: reason for path, reason in working.skipped.items() if is_same(path)} | self._unread
        for tree in self._trees:
            from_git = tree.scan()
            listing.files |= from_git.files
            listing.skipped |= from_git.skipped
        return listing

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        from_git: dict[str, Iterator[bytes | OSError]] = {}
        for tree, own in self._trees.items():
            asked = [path for path in paths if path in own]
            from_git |= dict.fromkeys(asked, tree.read(asked))
        from_disk = self._working.read([path for path in paths if path not in from_git])
        return (next(from_git.get(path, from_disk)) for path in paths)

    def await_saves(self, paths: Sequence[str], missed_ns: int) -> dict[str, bytes]:
        return {}

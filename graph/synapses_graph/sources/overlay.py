"""A snapshot of a commit or the staged tree, made of the working tree plus git's version of each file that differs.

All other files keep their stamps, so a copy of the working tree's index does not have to read them again.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.sources.changes import differing_paths
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import FileLimits, FileListing, FileSnapshot
from synapses_graph.sources.submodules import STAGED, WORKING, nested_repositories


class RevisionOverlay(FileSnapshot):
    def __init__(
        self, root: Path, working: FileSnapshot, revision: str, wanted: PathPredicate, limits: FileLimits
    ) -> None:
        """`revision` is a commit or STAGED. A submodule is read at the commit that the revision records."""
        self._working_tree = working
        self._paths_by_git_tree: dict[GitTree, frozenset[str]] = {}
        self._unread_folders: dict[str, str] = {}
        for checkout in nested_repositories(root, revision):
            if checkout.problem:
                if wanted(checkout.prefix):
                    self._unread_folders[checkout.prefix] = checkout.problem
                continue
            (commit,), prefix = checkout.revisions, checkout.prefix
            files = differing_paths(root / prefix, commit, WORKING, status=checkout.ls_files_output)[0]
            if paths := frozenset(filter(wanted, (prefix + path for path in files))):
                tree = GitTree(root, None if commit == STAGED else commit, paths.__contains__, limits, prefix)
                self._paths_by_git_tree[tree] = paths
        self.changed_paths = frozenset(self._unread_folders).union(*self._paths_by_git_tree.values())

    def scan(self) -> FileListing:
        listing, working, unread = FileListing(), self._working_tree.scan(), tuple(self._unread_folders)

        def is_same(path: str) -> bool:
            return path not in self.changed_paths and not path.startswith(unread)

        listing.files = {path: entry for path, entry in working.files.items() if is_same(path)}
        listing.skipped = {p: reason for p, reason in working.skipped.items() if is_same(p)} | self._unread_folders
        for tree in self._paths_by_git_tree:
            from_git = tree.scan()
            listing.files |= from_git.files
            listing.skipped |= from_git.skipped
        return listing

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        from_git: dict[str, Iterator[bytes | OSError]] = {}
        for tree, tree_paths in self._paths_by_git_tree.items():
            requested = [path for path in paths if path in tree_paths]
            from_git |= dict.fromkeys(requested, tree.read(requested))
        from_disk = self._working_tree.read([path for path in paths if path not in from_git])
        return (next(from_git.get(path, from_disk)) for path in paths)

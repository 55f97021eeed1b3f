"""Confine the explorer's tools to the project's files that a model may read. Every path goes through here.

Invariant: a path is checked both as written and with links resolved, so no link leads to a blocked file.
"""

import os
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.languages import is_secret_file
from synapses_graph.languages.text.exclusions import is_in_credential_folder
from synapses_graph.search.lookup import relative_path
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import INDEX_FOLDER, FileLimits
from synapses_graph.sources.text import decode_and_mask
from synapses_graph.sources.working_tree import WorkingTree

# git's config can hold tokens, and its objects every secret that was ever committed.
_BLOCKED_FOLDERS = frozenset({".git", ".hg", ".svn", INDEX_FOLDER})


class FileJail:
    def __init__(self, root: Path, is_excluded: PathPredicate, limits: FileLimits) -> None:
        self.root = root
        self._is_excluded = is_excluded
        self._limits = limits

    def why_blocked(self, path: str, *, is_folder: bool = False) -> str | None:
        """Return why the model may not see a path, judging by its name alone, or None if it may."""
        if not path.isprintable():
            return "has a name that cannot be shown"
        is_in_blocked_folder = is_in_credential_folder(path) or not _BLOCKED_FOLDERS.isdisjoint(path.lower().split("/"))
        if is_in_blocked_folder or (not is_folder and is_secret_file(path)):
            return "may hold secrets"
        return "is excluded in the settings" if not is_folder and self._is_excluded(path) else None

    def resolve(self, written: str) -> str:
        """Return the real path relative to the root, or raise if it is blocked. The file need not exist."""
        if not written.isprintable():
            raise SynapsesError(f"{quoted(written)} is not a path")
        named = relative_path(self.root, written)
        real = Path(os.path.realpath(self.root / named))
        if not real.is_relative_to(self.root):
            raise SynapsesError(f"{quoted(written)} leads outside the project")
        path = "" if real == self.root else real.relative_to(self.root).as_posix()
        for candidate in (named, path):
            if why := self.why_blocked(candidate, is_folder=os.path.isdir(real)):
                raise SynapsesError(f"{quoted(written)} {why}")
        return path

    def resolve_existing(self, written: str) -> str:
        if not os.path.exists(self.root / (path := self.resolve(written))):
            raise SynapsesError(f"there is no {quoted(written)}: find it with search_code or list_directory")
        return path

    def read_text(self, written: str) -> tuple[str, str]:
        """Return a file's real path and its text, with secrets masked."""
        file = self.root / (path := self.resolve_existing(written))
        if not file.is_file():
            raise SynapsesError(f"{quoted(written)} is not a file" + (": use list_directory" if file.is_dir() else ""))
        if file.stat().st_size > self._limits.max_bytes_of(path):
            raise SynapsesError(f"{quoted(written)} is larger than limits.max_file_bytes")
        (data,) = WorkingTree(self.root, bool, self._limits).read([path])
        if isinstance(data, OSError):
            raise SynapsesError(f"cannot read {quoted(written)}: {data.strerror or data}")
        if "\0" in (text := decode_and_mask(path, data)):
            raise SynapsesError(f"{quoted(written)} is not text")
        return path, text

    def is_readable(self, path: str) -> bool:
        try:
            self.read_text(path)
        except SynapsesError:
            return False
        return True

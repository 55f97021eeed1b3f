"""The one door through which the explorer's tools name and read files.

Invariant: a path is judged as it is written and where it really leads, so a link opens nothing that is closed.
"""

import os
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.languages import is_secret
from synapses_graph.languages.text.exclusions import is_in_a_key_folder
from synapses_graph.search.lookup import relative_path
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import INDEX_FOLDER, Limits
from synapses_graph.sources.text import source_text
from synapses_graph.sources.working_tree import WorkingTree

# git's config can hold tokens, and its objects every secret that was ever committed.
_CLOSED_FOLDERS = frozenset({".git", ".hg", ".svn", INDEX_FOLDER})


class Jail:
    def __init__(self, root: Path, is_excluded: PathTest, limits: Limits) -> None:
        self.root = root
        self._is_excluded = is_excluded
        self._limits = limits

    def why_closed(self, path: str, *, is_folder: bool = False) -> str | None:
        """By its name alone."""
        if not path.isprintable():
            return "has a name that cannot be shown"
        is_shut_in = is_in_a_key_folder(path) or not _CLOSED_FOLDERS.isdisjoint(path.lower().split("/"))
        if is_shut_in or (not is_folder and is_secret(path)):
            return "may hold secrets"
        return "is excluded in the settings" if not is_folder and self._is_excluded(path) else None

    def path(self, written: str) -> str:
        """Return where it leads, from the root. It need not exist."""
        if not written.isprintable():
            raise SynapsesError(f"{quoted(written)} is not a path")
        named = relative_path(self.root, written)
        real = Path(os.path.realpath(self.root / named))
        if not real.is_relative_to(self.root):
            raise SynapsesError(f"{quoted(written)} leads outside the project")
        path = "" if real == self.root else real.relative_to(self.root).as_posix()
        for each in (named, path):
            if why := self.why_closed(each, is_folder=os.path.isdir(real)):
                raise SynapsesError(f"{quoted(written)} {why}")
        return path

    def existing(self, written: str) -> str:
        if not os.path.exists(self.root / (path := self.path(written))):
            raise SynapsesError(f"there is no {quoted(written)}: find it with search_code or list_directory")
        return path

    def read(self, written: str) -> tuple[str, str]:
        """Return its path and text."""
        file = self.root / (path := self.existing(written))
        if not file.is_file():
            raise SynapsesError(f"{quoted(written)} is not a file" + (": use list_directory" if file.is_dir() else ""))
        if file.stat().st_size > self._limits.max_file_bytes:
            raise SynapsesError(f"{quoted(written)} is larger than limits.max_file_bytes")
        (data,) = WorkingTree(self.root, bool, self._limits).read([path])
        if isinstance(data, OSError):
            raise SynapsesError(f"cannot read {quoted(written)}: {data.strerror or data}")
        if "\0" in (text := source_text(path, data)):
            raise SynapsesError(f"{quoted(written)} is not text")
        return path, text

    def is_readable(self, path: str) -> bool:
        try:
            self.read(path)
        except SynapsesError:
            return False
        return True

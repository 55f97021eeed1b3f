"""A commit or the staged tree, as a snapshot. The checkout is never touched."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import LINK_MODE, SUBMODULE_MODE, GitError, git, records, try_git, why_unreadable
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import Entry, Limits, Listing
from synapses_graph.sources.text import decode


def staged_text(root: Path, path: str) -> str | None:
    data = try_git(root, "cat-file", "blob", f":./{path}", staged=True)
    return None if data is None else decode(data)


class GitTree:
    def __init__(self, root: Path, revision: str | None, wanted: PathTest, limits: Limits, prefix: str = "") -> None:
        """A `revision` of None means what is staged. With `prefix`, it is a revision of the submodule there."""
        self._root = root / prefix
        self._prefix = prefix
        self._revision = revision
        self._wanted = wanted
        self._limits = limits
        self._blobs: dict[str, str] = {}

    def scan(self) -> Listing:
        found = {path: (mode, blob) for path, mode, blob in self._entries() if self._wanted(path)}
        self._blobs = {path: blob for path, (_, blob) in found.items()}
        listing = Listing()
        for path, header in zip(found, self._cat_file("--batch-check", list(found)).splitlines(), strict=True):
            blob, kind, *size = header.decode().split()
            if kind != "blob":
                raise self._unreadable(quoted(path))
            listing.add(path, Entry(int(size[0]), blob), self._limits, is_link=found[path][0] == LINK_MODE)
        return listing

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        stream = io.BytesIO(self._cat_file("--batch", paths))
        for _ in paths:
            header = stream.readline().split()
            yield stream.read(int(header[2]) + 1)[:-1] if header[1:2] == [b"blob"] else OSError("not in git's store")

    def await_saves(self, paths: Sequence[str], missed_ns: int) -> dict[str, bytes]:
        return {}  # git replaces its files in one step.

    def _entries(self) -> Iterator[tuple[str, str, str]]:
        if self._revision is None:
            output, blob_column = self._git("the staged files", "ls-files", "-z", "--stage"), 1
        else:
            listing = ("ls-tree", "-z", "-r", "--end-of-options", self._revision)
            output, blob_column = self._git(f"revision {quoted(self._revision)}", *listing), 2
        for record in records(output):
            details, _, path = record.partition("\t")
            columns = details.split()
            if columns[0] != SUBMODULE_MODE:
                yield self._prefix + path, columns[0], columns[blob_column]

    def _cat_file(self, mode: str, paths: Sequence[str]) -> bytes:
        blobs = "".join(f"{self._blobs[path]}\n" for path in paths).encode()
        return self._git("its objects", "cat-file", mode, stdin=blobs) if paths else b""

    def _git(self, what: str, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return git(self._root, *arguments, stdin=stdin, staged=self._revision is None)
        except GitError as error:
            raise self._unreadable(what, f": {error.complaint}") from None

    def _unreadable(self, what: str, complaint: str = "") -> SynapsesError:
        return SynapsesError(f"git cannot read {what} in {self._root}{why_unreadable(self._root) or complaint}")

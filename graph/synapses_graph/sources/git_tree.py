"""A commit or the staged tree, as a snapshot. The checkout is never touched."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import LINK_MODE, SUBMODULE_MODE, git, git_on_staged, records, why_unreadable
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import Entry, Limits, Listing
from synapses_graph.sources.text import decode


def staged_text(root: Path, path: str) -> str | None:
    data = git_on_staged(root, "cat-file", "blob", f":./{path}")
    return None if data is None else decode(data)


class GitTree:
    def __init__(self, root: Path, revision: str | None, wanted: PathTest, limits: Limits) -> None:
        """A `revision` of None means what is staged."""
        self._root = root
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
            if kind == "blob":
                listing.add(path, Entry(int(size[0]), blob), self._limits, is_link=found[path][0] == LINK_MODE)
            elif found[path][0] != SUBMODULE_MODE:
                raise self._unreadable(quoted(path))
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
            output, blob_column = git_on_staged(self._root, "ls-files", "-z", "--stage"), 1
        else:
            output, blob_column = git(self._root, "ls-tree", "-z", "-r", "--end-of-options", self._revision), 2
        if output is None:
            what = "the staged files" if self._revision is None else f"revision {quoted(self._revision)}"
            raise self._unreadable(what)
        for record in records(output):
            details, _, path = record.partition("\t")
            columns = details.split()
            yield path, columns[0], columns[blob_column]

    def _cat_file(self, mode: str, paths: Sequence[str]) -> bytes:
        output = git(self._root, "cat-file", mode, stdin="".join(f"{self._blobs[path]}\n" for path in paths).encode())
        if output is None:
            raise self._unreadable("its objects")
        return output

    def _unreadable(self, what: str) -> SynapsesError:
        return SynapsesError(f"git cannot read {what} in {self._root}{why_unreadable(self._root)}")

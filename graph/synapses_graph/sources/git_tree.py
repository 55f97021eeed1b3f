"""A snapshot of a commit or of the staged tree. It reads git's objects and never touches the working tree."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.git import SUBMODULE_MODE, SYMLINK_MODE, GitError, git, split_records, try_git
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import FileEntry, FileLimits, FileListing, FileSnapshot
from synapses_graph.sources.text import decode_unmasked


def staged_text(root: Path, path: str) -> str | None:
    data = try_git(root, "cat-file", "blob", f":./{path}", staged=True)
    return None if data is None else decode_unmasked(data)


class GitTree(FileSnapshot):
    def __init__(
        self, root: Path, revision: str | None, wanted: PathPredicate, limits: FileLimits, prefix: str = ""
    ) -> None:
        """A `revision` of None means the staged tree. With `prefix`, the revision is one of the submodule there."""
        self._root = root / prefix
        self._prefix = prefix
        self._revision = revision
        self._is_wanted = wanted
        self._limits = limits
        self._blob_ids: dict[str, str] = {}

    def scan(self) -> FileListing:
        entries = {path: (mode, blob) for path, mode, blob in self._list_entries() if self._is_wanted(path)}
        self._blob_ids = {path: blob for path, (_, blob) in entries.items()}
        listing = FileListing()
        for path, header in zip(entries, self._cat_file("--batch-check", list(entries)).splitlines(), strict=True):
            blob, kind, *size = header.decode().split()
            if kind != "blob":
                raise self._read_error(quoted(path))
            listing.add(path, FileEntry(int(size[0]), blob), self._limits, is_link=entries[path][0] == SYMLINK_MODE)
        return listing

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        stream = io.BytesIO(self._cat_file("--batch", paths))
        for _ in paths:
            header = stream.readline().split()
            yield stream.read(int(header[2]) + 1)[:-1] if header[1:2] == [b"blob"] else OSError("not in git's store")

    def _list_entries(self) -> Iterator[tuple[str, str, str]]:
        if self._revision is None:
            output, blob_column = self._run_git("the staged files", "ls-files", "-z", "--stage"), 1
        else:
            command = ("ls-tree", "-z", "-r", "--end-of-options", self._revision)
            output, blob_column = self._run_git(f"revision {quoted(self._revision)}", *command), 2
        for record in split_records(output):
            details, _, path = record.partition("\t")
            columns = details.split()
            if columns[0] != SUBMODULE_MODE:
                yield self._prefix + path, columns[0], columns[blob_column]

    def _cat_file(self, mode: str, paths: Sequence[str]) -> bytes:
        blobs = "".join(f"{self._blob_ids[path]}\n" for path in paths).encode()
        return self._run_git("its objects", "cat-file", mode, stdin=blobs) if paths else b""

    def _run_git(self, what: str, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return git(self._root, *arguments, stdin=stdin, staged=self._revision is None)
        except GitError as error:
            raise self._read_error(what, f": {error.reason}") from None

    def _read_error(self, what: str, reason: str = "") -> SynapsesError:
        if try_git(self._root, "config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
            reason = ": this is a partial clone, and Synapses does not fetch what it lacks"
        return SynapsesError(f"git cannot read {what} in {self._root}{reason}")

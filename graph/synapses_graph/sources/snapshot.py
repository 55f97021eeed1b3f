"""A snapshot is where files come from: the working tree, the staged tree or a commit."""

import time
from collections.abc import Iterator, Sequence
from typing import Annotated, Final, Protocol

from msgspec import Meta, Struct, field

from synapses_graph.errors import SynapsesError
from synapses_graph.setting import ProjectMay, Setting
from synapses_graph.sources.notebooks import is_notebook

INDEX_FOLDER: Final = ".synapses"
SYMLINK_REASON: Final = "symbolic link"
OUTWARD_LINK_REASON: Final = "symbolic link that leads out of the project"
SPARSE_REASON: Final = "outside the sparse checkout"
RACY_STAMP: Final = ""  # A file with this stamp has to be read to know whether it changed.
_NOTEBOOK_SIZE_FACTOR = 25  # Most of a notebook is its outputs, which are dropped.


class FileLimits(Struct, frozen=True):
    max_files: Annotated[int, Meta(ge=1), Setting("Indexing fails above this many files.", ProjectMay.SET)] = 200_000
    max_file_bytes: Annotated[
        int, Meta(ge=1), Setting("A file larger than this is skipped and reported.", ProjectMay.SET)
    ] = 2_000_000

    def max_bytes_of(self, path: str) -> int:
        return self.max_file_bytes * (_NOTEBOOK_SIZE_FACTOR if is_notebook(path) else 1)


class FileEntry(Struct, frozen=True, gc=False):
    size: int
    stamp: str  # A file whose stamp is unchanged has unchanged bytes.
    has_hard_links: bool = False  # Such a file can change with no event in its own folder.


class FileListing(Struct):
    files: dict[str, FileEntry] = {}
    skipped: dict[str, str] = {}  # Each skipped path maps to the reason.
    sparse: set[str] = set()  # These tracked files may be missing from a sparse checkout.
    is_index_in_git: bool = False  # The index folder came with the repository, so it cannot be trusted.
    taken_ns: int = field(default_factory=time.time_ns)  # The listing has every change made before this.
    # This is the time of an index write, and the only paths on which that index may differ from this listing.
    last_comparison: tuple[int, frozenset[str]] | None = None

    def add(self, path: str, entry: FileEntry, limits: FileLimits, *, is_link: bool) -> None:
        if _needs_escaping(path):
            self.skip(path, "the name has control characters or is not valid UTF-8")
        elif is_link:
            self.skipped[path] = SYMLINK_REASON
        elif entry.size > limits.max_bytes_of(path):
            self.skipped[path] = f"larger than limits.max_file_bytes ({limits.max_bytes_of(path):,})"
        else:
            self.files[path] = entry
            if len(self.files) > limits.max_files:
                raise too_many_files(limits)

    def skip(self, path: str, reason: str) -> None:
        """Record why a path is not indexed. A folder's path ends in `/`."""
        self.skipped[_escape_path(path)] = reason

    def remove(self, path: str) -> None:
        self.files.pop(path, None)
        self.skipped.pop(_escape_path(path), None)


def _escape_path(path: str) -> str:
    return ascii(path)[1:-1] if _needs_escaping(path) else path


def _needs_escaping(path: str) -> bool:
    return not path.isprintable() and any(char < " " or "\ud800" <= char <= "\udfff" for char in path)


def too_many_files(limits: FileLimits) -> SynapsesError:
    advice = "point --path at one project, or set `exclude` or `limits.max_files` in synapses.json"
    return SynapsesError(f"more than {limits.max_files:,} files: {advice}")


class FileSnapshot(Protocol):
    def scan(self) -> FileListing:
        """List the files as they are now."""

    def read(self, paths: Sequence[str]) -> Iterator[bytes | OSError]:
        """Yield the bytes of each file, or the error that kept it from being read."""

    def await_saves(self, paths: Sequence[str], missed_ns: int) -> dict[str, bytes]:
        """Wait for files that were missing or empty at `missed_ns`. Return those that an editor was only saving."""
        return {}  # Only files on disk can be half written.

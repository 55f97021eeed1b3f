"""List the files whose uses are missing from the index, so that a reply can say that it may be incomplete."""

from collections.abc import Collection

from msgspec import Struct

from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code, language_of
from synapses_graph.languages.reading import MERGE_CONFLICT
from synapses_graph.languages.unparsed import unparsed_language
from synapses_graph.model import Json
from synapses_graph.sources.snapshot import SYMLINK_REASON, FileLimits

UNREAD_SCAN_LIMITS = FileLimits(max_file_bytes=50_000_000)  # A larger file is not searched, so it may use any name.


class UnreadFile(Struct, frozen=True):
    path: str  # A submodule's path ends in `/`.
    reason: str
    has_text: bool = False  # The file's text is in the index, although its code is not fully parsed.
    is_partly_parsed: bool = False

    @property
    def is_in_conflict(self) -> bool:
        return MERGE_CONFLICT in self.reason

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    @property
    def family(self) -> str | None:
        """The family of languages within which the file's names bind. It is None for a folder or for plain text."""
        return None if self.is_folder else language_family(self.path)

    def could_use(self, families: Collection[str]) -> bool:
        """Return whether this file or folder could hold code that uses code of these language families."""
        return self.is_folder or self.family in families

    def to_json(self) -> Json:
        return {"path": self.path, "reason": self.reason}


def language_family(path: str) -> str | None:
    language = language_of(path) if is_code(path) else unparsed_language(path)
    return language.family if language else None


def unread_files(graph: Graph) -> list[UnreadFile]:
    """Return the files that were skipped, are not checked out, are only partly parsed or are in an unparsed language.

    A symbolic link within the project is left out, as its target is indexed under its own path.
    """
    files = []
    for file in graph.files_not_fully_parsed():
        if not file.is_indexed:
            if file.problem != SYMLINK_REASON:
                files.append(UnreadFile(file.path, file.problem or "skipped"))
        elif file.problem and file.problem.startswith(MERGE_CONFLICT):
            files.append(UnreadFile(file.path, file.problem, has_text=True, is_partly_parsed=True))
        elif file.family != "text":
            reason = f"only partly parsed: {file.problem}"
            files.append(UnreadFile(file.path, reason, has_text=True, is_partly_parsed=True))
        elif language := unparsed_language(file.path):
            files.append(UnreadFile(file.path, f"{language.name} is not parsed", has_text=True))
    return files

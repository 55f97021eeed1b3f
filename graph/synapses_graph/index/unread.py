"""The files whose uses the index does not hold, so that no reply passes for complete without them."""

from collections.abc import Collection

from msgspec import Struct

from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code, language_of
from synapses_graph.languages.reading import CONFLICT
from synapses_graph.languages.unparsed import unparsed_language
from synapses_graph.model import Json
from synapses_graph.sources.snapshot import LINK, Limits

SEARCH_LIMITS = Limits(max_file_bytes=50_000_000)  # A larger file is not searched, and so may hold any name.


class Unread(Struct, frozen=True):
    path: str  # That of a submodule ends in `/`.
    reason: str
    has_text: bool = False  # Its text is in the index, though its code is not parsed, or not all of it.
    is_partly_parsed: bool = False

    @property
    def is_in_conflict(self) -> bool:
        return CONFLICT in self.reason

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")

    @property
    def family(self) -> str | None:
        """Names bind only within one family of languages. A folder has none, nor has a file that is not code."""
        return None if self.is_folder else family_of(self.path)

    def could_use(self, families: Collection[str]) -> bool:
        """Whether it could hold code that uses code of these families."""
        return self.is_folder or self.family in families

    def to_json(self) -> Json:
        return {"path": self.path, "reason": self.reason}


def family_of(path: str) -> str | None:
    language = language_of(path) if is_code(path) else unparsed_language(path)
    return language.family if language else None


def unread_files(graph: Graph) -> list[Unread]:
    """Return all that was skipped, is not checked out, is only partly parsed or is in a language that is not parsed.

    A symbolic link within the project is left out, as what it leads to is indexed under its own path.
    """
    found = []
    for file in graph.files_not_fully_parsed():
        if not file.is_indexed:
            if file.problem != LINK:
                found.append(Unread(file.path, file.problem or "skipped"))
        elif file.problem and file.problem.startswith(CONFLICT):
            found.append(Unread(file.path, file.problem, has_text=True, is_partly_parsed=True))
        elif file.family != "text":
            found.append(Unread(file.path, f"only partly parsed: {file.problem}", has_text=True, is_partly_parsed=True))
        elif language := unparsed_language(file.path):
            found.append(Unread(file.path, f"{language.name} is not parsed", has_text=True))
    return found

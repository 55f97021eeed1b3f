"""The rows of the state database. `state export` prints them as they are, so fields can only be added."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar, Final, Literal, get_args

from msgspec import Meta, Struct

Id = Annotated[str, Meta(pattern=r"\A[\w-]{1,40}\Z")]
EpisodeKind = Literal["decision", "failure", "lesson"]
EPISODE_KINDS: Final = get_args(EpisodeKind)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """Its first field is its key within a project."""

    table: ClassVar[str]


class Anchor(Struct, frozen=True, forbid_unknown_fields=True):
    """A symbol, file or folder as it was, with enough to know it again after a move."""

    path: str
    qualified_name: str = ""
    suffix: str = ""
    digest: str = ""  # Of its text. A folder has none.
    sample: tuple[int, ...] = ()  # Hashes of some of its lines.
    file_sample: tuple[int, ...] = ()
    file_terms: tuple[str, ...] = ()  # The rarest words of its file.
    lookalikes: tuple[str, ...] = ()  # Ids that were like it already, and so are not where it went.


class Episode(Record, frozen=True):
    table = "episodes"

    id: Id
    content: str
    kind: EpisodeKind = "lesson"
    outcome: str = ""
    tags: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    agent: str = ""
    saved_at: str = ""


class WorktreePhase(Record, frozen=True):
    table = "phases"

    worktree: str  # git's name for it. The main one has none.
    phase: Literal["planning", "implementation", "testing", "review", "maintenance"]
    agent: str = ""
    saved_at: str = ""


class AdrDraft(Record, frozen=True):
    """One that was accepted or dismissed stays, so that it is not proposed again."""

    table = "adr_drafts"

    id: Id
    title: str
    state: Literal["waiting", "accepted", "dismissed"] = "waiting"
    context: str = ""
    decision: str = ""
    consequences: str = ""
    linked_files: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    agent: str = ""
    saved_at: str = ""


RECORDS: Final[tuple[type[Record], ...]] = (Episode, WorktreePhase, AdrDraft)

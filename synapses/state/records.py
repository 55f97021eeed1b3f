"""The rows of the state database. `state export` prints them as they are, so fields can only be added."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar, Final, Literal, get_args

from msgspec import Meta, Struct

Id = Annotated[str, Meta(pattern=r"\A[\w-]{1,40}\Z")]
EpisodeKind = Literal["decision", "failure", "lesson"]
EPISODE_KINDS: Final = get_args(EpisodeKind)


def stamp(moment: datetime) -> str:
    """Two of these compare as text as they do in time."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def now() -> str:
    return stamp(datetime.now(UTC))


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

    worktree: str  # git's name for it, of which the main one has none. On a server, its host and folder.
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


class Target(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["file", "folder", "glob", "symbol", "task"]
    path: str  # For a task, its id.
    name: str = ""  # A symbol's qualified name, which takes in all its overloads.


class Claim(Record, frozen=True):
    """A lease on some code, or on a task."""

    table = "claims"

    id: Id
    agent: str
    target: Target
    purpose: str
    task: str  # The id of the one that it came with.
    ttl: int
    host: str
    worktree: str
    claimed_at: str
    expires_at: str


class Task(Record, frozen=True):
    """It is in progress while it is open and a claim on it is live, so it cannot stay with a dead agent."""

    table = "tasks"

    id: Id
    title: str
    description: str = ""
    priority: int = 0
    status: Literal["open", "done", "cancelled"] = "open"
    depends_on: tuple[Id, ...] = ()
    targets: tuple[Target, ...] = ()
    agent: str = ""  # Who last changed it.
    created_at: str = ""
    saved_at: str = ""


class Reading(Record, frozen=True):
    """One drift check, or a reset."""

    table = "readings"

    id: Id
    track: str  # The same for all of one agent in one checkout.
    number: int
    verdict: str
    goal: str = ""
    parent_goal: str = ""
    progress: str = ""
    distance: float | None = None
    displacement: float | None = None
    baseline: str = ""  # Of a ground: where edits are counted from.
    home: tuple[str, ...] = ()  # Of a ground: the files that its goal led to.
    files: tuple[tuple[str, str], ...] = ()  # The path and digest of each that was edited, or for a ground uncommitted.
    agent: str = ""
    checkout: str = ""
    saved_at: str = ""


class Fingerprint(Struct, frozen=True, forbid_unknown_fields=True):
    """A file or folder as it was when a record was tied to it."""

    path: str
    worktree: str
    taken_ns: int
    identity: str = ""  # One that did not exist yet has none.
    sample: tuple[int, ...] = ()  # Hashes of some of a file's lines, or of some of a folder's names.
    unrelated: tuple[str, ...] = ()  # Where earlier files of this name had been moved to.


class Fingerprints(Record, frozen=True):
    """Those of one record, or of the project's folder. They find what was moved without git, on this machine."""

    table = "fingerprints"

    id: str
    paths: tuple[Fingerprint, ...]
    saved_at: str


# Claims lapse, and an import would bring them past the check for overlaps.
EXPORTED: Final[tuple[type[Record], ...]] = (Episode, WorktreePhase, AdrDraft, Task, Reading)
RECORDS: Final[tuple[type[Record], ...]] = (*EXPORTED, Claim, Fingerprints)

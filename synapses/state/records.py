"""The rows of the state database. Columns and `state export` use these field names, so fields can only be added."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar, Final, Literal, get_args

from msgspec import Meta, Struct, field

RecordId = Annotated[str, Meta(pattern=r"\A[\w-]{1,40}\Z")]
EpisodeKind = Literal["decision", "failure", "lesson"]
EPISODE_KINDS: Final = get_args(EpisodeKind)


def format_timestamp(moment: datetime) -> str:
    """Format a time in UTC, so that two timestamps compare as text as they do in time."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def now() -> str:
    return format_timestamp(datetime.now(UTC))


class StateRecord(Struct, frozen=True, forbid_unknown_fields=True):
    """A row of a state table. Its first field is its key within a project."""

    table: ClassVar[str]


class EpisodeAnchor(Struct, frozen=True, forbid_unknown_fields=True):
    """The symbol, file or folder that an episode is about, with enough detail to recognise it after a move."""

    path: str
    qualified_name: str = ""
    suffix: str = ""
    digest: str = ""  # A folder has no digest.
    sample: tuple[int, ...] = ()
    file_sample: tuple[int, ...] = ()
    file_terms: tuple[str, ...] = ()
    # These symbols or files were similar to the anchored code already, so it cannot have moved to them.
    lookalikes: tuple[str, ...] = ()


class Episode(StateRecord, frozen=True):
    table = "episodes"

    id: RecordId
    content: str
    kind: EpisodeKind = "lesson"
    outcome: str = ""
    tags: tuple[str, ...] = ()
    anchors: tuple[EpisodeAnchor, ...] = ()
    agent: str = ""
    saved_at: str = ""


class WorktreePhase(StateRecord, frozen=True):
    table = "phases"

    worktree: str  # This is git's name for the worktree, empty for the main one. On a server it is `HOST:FOLDER`.
    phase: Literal["planning", "implementation", "testing", "review", "maintenance"]
    agent: str = ""
    saved_at: str = ""


class AdrDraft(StateRecord, frozen=True):
    """A proposed ADR. It stays stored once accepted or dismissed, so that it is not proposed again."""

    table = "adr_drafts"

    id: RecordId
    title: str
    state: Literal["waiting", "accepted", "dismissed"] = "waiting"
    context: str = ""
    decision: str = ""
    consequences: str = ""
    linked_files: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    agent: str = ""
    saved_at: str = ""


class ClaimTarget(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["file", "folder", "glob", "symbol", "task"]
    path: str  # For a task, this is the task's id.
    symbol_name: str = field(default="", name="name")  # This qualified name covers all overloads.


class Claim(StateRecord, frozen=True):
    """An agent's expiring lease on some code, or on a task."""

    table = "claims"

    id: RecordId
    agent: str
    target: ClaimTarget
    purpose: str
    task: str  # This is the id of the task that the claim was taken for, if any.
    ttl: int
    host: str
    worktree: str
    claimed_at: str
    expires_at: str


class TeamTask(StateRecord, frozen=True):
    """A piece of work. It is in progress only while open and claimed, so it cannot stay with a dead agent."""

    table = "tasks"

    id: RecordId
    title: str
    description: str = ""
    priority: int = 0
    status: Literal["open", "done", "cancelled"] = "open"
    depends_on: tuple[RecordId, ...] = ()
    targets: tuple[ClaimTarget, ...] = ()
    agent: str = ""  # This agent last changed the task.
    created_at: str = ""
    saved_at: str = ""


class DriftReading(StateRecord, frozen=True):
    """The result of one drift check, or a reset of the baseline."""

    table = "readings"

    id: RecordId
    track: str  # All the readings of one agent in one checkout share this id.
    number: int
    verdict: str
    goal: str = ""
    parent_goal: str = ""
    progress: str = ""
    distance: float | None = None
    displacement: float | None = None
    baseline: str = ""  # In a baseline, this is the commit or time that edits are counted from.
    home: tuple[str, ...] = ()  # In a baseline, these are the files that its goal led to.
    # Each edited file has its path and digest here. In a baseline, each uncommitted file does.
    files: tuple[tuple[str, str], ...] = ()
    agent: str = ""
    checkout: str = ""
    saved_at: str = ""


class FileFingerprint(Struct, frozen=True, forbid_unknown_fields=True):
    """A file or folder as it was when a record first referred to it."""

    path: str
    worktree: str
    taken_at_ns: int = field(name="taken_ns")
    identity: str = ""  # This is the inode and birth time, or empty if the file did not exist yet.
    content_hashes: tuple[int, ...] = field(default=(), name="sample")  # These hash some lines or entry names.
    # Earlier files at this path were moved to these paths, so renames to them are not about this file.
    unrelated_paths: tuple[str, ...] = field(default=(), name="unrelated")


class FingerprintRecord(StateRecord, frozen=True):
    """The fingerprints of one record's paths, or of a project's folder, for finding local moves made without git."""

    table = "fingerprints"

    id: str
    paths: tuple[FileFingerprint, ...]
    saved_at: str


# Claims are not exported: they expire, and an import would bypass the check for overlaps.
EXPORTED_RECORD_TYPES: Final[tuple[type[StateRecord], ...]] = (Episode, WorktreePhase, AdrDraft, TeamTask, DriftReading)
STATE_RECORD_TYPES: Final[tuple[type[StateRecord], ...]] = (*EXPORTED_RECORD_TYPES, Claim, FingerprintRecord)

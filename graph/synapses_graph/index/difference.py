"""Compare a snapshot's listing with the index. This runs before every query, so it imports little."""

import hashlib
import json
import sqlite3
from collections.abc import Callable

from msgspec import Struct

from synapses_graph.sources.snapshot import RACY_STAMP, FileListing, FileSnapshot

Progress = Callable[[str, int, int], None]  # It is called with the stage, the files done and the total.
WAITING, PARSING, LINKING = "waiting", "parsing", "linking"
ASKING_STAGE = "asking"  # In this stage a model is being asked, and progress counts steps instead of files.
StampUpdate = tuple[str, str, bytes]  # It holds a file's new stamp, its path and its digest.


class UpdateReport(Struct):
    parsed: list[str] = []
    linked: list[str] = []
    removed: list[str] = []


class StaleFiles(Struct):
    maybe_changed: list[str]  # These files have new stamps, but their bytes may be the same.
    deleted: list[str]
    newly_skipped: dict[str, str]

    @property
    def paths(self) -> frozenset[str]:
        return frozenset([*self.maybe_changed, *self.deleted, *self.newly_skipped])


def find_stale_files(connection: sqlite3.Connection, listing: FileListing, written_ns: int) -> StaleFiles:
    """`written_ns` identifies the index's last write. If the listing was compared with it, few paths need checking."""
    compared, query = listing.last_comparison, "SELECT path, stamp, problem FROM files"
    files, skipped = listing.files, listing.skipped
    if compared and compared[0] == written_ns:
        paths = list(compared[1])
        rows = connection.execute(f"{query} WHERE path IN (SELECT value FROM json_each(?))", (json.dumps(paths),))
        files = {path: files[path] for path in paths if path in files}
        skipped = {path: skipped[path] for path in paths if path in skipped}
    else:
        rows = connection.execute(query)
    stored = rows.fetchall()
    stamps = {path: stamp for path, stamp, _ in stored}
    reasons = {path: problem for path, stamp, problem in stored if stamp is None} if skipped else {}
    stale = StaleFiles(
        maybe_changed=sorted(p for p, file in files.items() if file.stamp == RACY_STAMP or file.stamp != stamps.get(p)),
        deleted=sorted(stamps.keys() - files.keys() - skipped.keys()),
        newly_skipped={path: reason for path, reason in sorted(skipped.items()) if reasons.get(path) != reason},
    )
    if written_ns:
        listing.last_comparison = written_ns, stale.paths
    return stale


def new_stamps_if_unchanged(
    connection: sqlite3.Connection, snapshot: FileSnapshot, listing: FileListing, stale: StaleFiles
) -> list[StampUpdate] | None:
    """Return the stamps to store if files were only touched, which needs no update. Return None if any bytes differ."""
    if stale.deleted or stale.newly_skipped:
        return None
    updates = []
    for path, data in zip(stale.maybe_changed, snapshot.read(stale.maybe_changed), strict=True):
        stored = connection.execute("SELECT digest, problem FROM files WHERE path = ?", (path,)).fetchone()
        if isinstance(data, OSError):
            if stored != (None, read_error_reason(data)):
                return None
        elif stored is None or stored[0] != content_digest(data):
            return None
        elif (stamp := listing.files[path].stamp) != RACY_STAMP:
            updates.append((stamp, path, stored[0]))
    return updates


def content_digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def read_error_reason(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"

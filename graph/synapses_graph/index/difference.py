"""Compare a snapshot's listing with the index. This runs before every query, so it imports little."""

import hashlib
import sqlite3
from collections.abc import Callable

from msgspec import Struct

from synapses_graph.sources.snapshot import UNSETTLED, Listing, Snapshot

Progress = Callable[[str, int, int], None]  # Stage, files done, files in all.
WAITING, PARSING, LINKING = "waiting", "parsing", "linking"
Restamp = tuple[str, str, bytes]  # Stamp, path and digest.


class UpdateReport(Struct):
    parsed: list[str] = []
    linked: list[str] = []
    removed: list[str] = []


class Difference(Struct):
    suspects: list[str]  # Their stamps differ. Their bytes may not.
    gone: list[str]
    skipped: dict[str, str]

    def __bool__(self) -> bool:
        return bool(self.suspects or self.gone or self.skipped)


def compare(connection: sqlite3.Connection, listing: Listing) -> Difference:
    stamps = dict(connection.execute("SELECT path, stamp FROM files"))
    reasons = dict(connection.execute("SELECT path, problem FROM files WHERE stamp IS NULL")) if listing.skipped else {}
    return Difference(
        suspects=sorted(
            p for p, entry in listing.files.items() if entry.stamp == UNSETTLED or entry.stamp != stamps.get(p)
        ),
        gone=sorted(stamps.keys() - listing.files.keys() - listing.skipped.keys()),
        skipped={path: reason for path, reason in sorted(listing.skipped.items()) if reasons.get(path) != reason},
    )


def restamps_if_unchanged(
    connection: sqlite3.Connection, snapshot: Snapshot, listing: Listing, difference: Difference
) -> list[Restamp] | None:
    """Return None if any bytes differ. A file that was only touched, or saved a moment ago, needs no writer."""
    if difference.gone or difference.skipped:
        return None
    restamps = []
    for path, data in zip(difference.suspects, snapshot.read(difference.suspects), strict=True):
        stored = connection.execute("SELECT digest, problem FROM files WHERE path = ?", (path,)).fetchone()
        if isinstance(data, OSError):
            if stored != (None, unreadable(data)):
                return None
        elif stored is None or stored[0] != digest_of(data):
            return None
        elif (stamp := listing.files[path].stamp) != UNSETTLED:
            restamps.append((stamp, path, stored[0]))
    return restamps


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def unreadable(error: OSError) -> str:
    return f"cannot be read: {error.strerror or error}"

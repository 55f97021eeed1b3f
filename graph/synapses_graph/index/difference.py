"""Compare a snapshot's listing with the index. This runs before every query, so it imports little."""

import hashlib
import json
import sqlite3
from collections.abc import Callable

from msgspec import Struct

from synapses_graph.sources.snapshot import UNSETTLED, Listing, Snapshot

Progress = Callable[[str, int, int], None]  # Stage, files done, files in all.
WAITING, PARSING, LINKING = "waiting", "parsing", "linking"
ASKING = "asking"  # The stage of a caller that goes on to a model. It counts steps.
Restamp = tuple[str, str, bytes]  # Stamp, path and digest.


class UpdateReport(Struct):
    parsed: list[str] = []
    linked: list[str] = []
    removed: list[str] = []


class Difference(Struct):
    suspects: list[str]  # Their stamps differ. Their bytes may not.
    gone: list[str]
    skipped: dict[str, str]

    @property
    def paths(self) -> frozenset[str]:
        return frozenset([*self.suspects, *self.gone, *self.skipped])


def compare(connection: sqlite3.Connection, listing: Listing, written_ns: int) -> Difference:
    """`written_ns` tells which write the connection sees. If the listing has met that one, few paths need a look."""
    agreed, query = listing.agrees_with, "SELECT path, stamp, problem FROM files"
    files, skipped = listing.files, listing.skipped
    if agreed and agreed[0] == written_ns:
        paths = list(agreed[1])
        rows = connection.execute(f"{query} WHERE path IN (SELECT value FROM json_each(?))", (json.dumps(paths),))
        files = {path: files[path] for path in paths if path in files}
        skipped = {path: skipped[path] for path in paths if path in skipped}
    else:
        rows = connection.execute(query)
    stored = rows.fetchall()
    stamps = {path: stamp for path, stamp, _ in stored}
    reasons = {path: problem for path, stamp, problem in stored if stamp is None} if skipped else {}
    difference = Difference(
        suspects=sorted(p for p, entry in files.items() if entry.stamp == UNSETTLED or entry.stamp != stamps.get(p)),
        gone=sorted(stamps.keys() - files.keys() - skipped.keys()),
        skipped={path: reason for path, reason in sorted(skipped.items()) if reasons.get(path) != reason},
    )
    if written_ns:
        listing.agrees_with = written_ns, difference.paths
    return difference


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

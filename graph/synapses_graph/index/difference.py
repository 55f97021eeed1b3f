"""Compare a snapshot's listing with the index. This runs before every query, so it imports little."""

import sqlite3
from collections.abc import Callable

from msgspec import Struct

from synapses_graph.sources.snapshot import UNSETTLED, Listing

Progress = Callable[[str, int, int], None]  # Stage, files done, files in all.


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

"""Decide when to update the index ahead of queries: after a burst of events, or else by polling."""

import threading
import time
from collections.abc import Iterator

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.snapshot import UNSETTLED, Listing
from synapses_graph.sources.watched_tree import WatchedTree

# A save, a formatter's pass over it, or a checkout is one burst. One that never ends is cut at the longer time.
_QUIET_SECONDS = 0.2
_MAX_BURST_SECONDS = 3.0
_MIN_POLL_SECONDS = 1.0
# Keeps polling under 1% of a core, however large the project.
_IDLE_TIME_PER_POLL_TIME = 150


def changes(tree: WatchedTree, stop: threading.Event) -> Iterator[None]:
    """Yield whenever the files may have changed. To end it, set `stop` and then `tree.changed`."""
    while not stop.is_set() and not tree.is_polling:
        # With a timeout, as Windows does not interrupt an endless wait for Ctrl-C.
        if tree.changed.wait(_MAX_BURST_SECONDS):
            _await_quiet(tree.changed, stop)
            if not stop.is_set():
                yield
    yield from _polls(tree, stop)


def _await_quiet(changed: threading.Event, stop: threading.Event) -> None:
    deadline = time.monotonic() + _MAX_BURST_SECONDS
    while changed.is_set() and time.monotonic() < deadline and not stop.is_set():
        changed.clear()
        stop.wait(_QUIET_SECONDS)


def _polls(tree: WatchedTree, stop: threading.Event) -> Iterator[None]:
    """Even opening the index writes SQLite's side files, so it is left alone while the listing stays the same."""
    last: Listing | None = None
    pause = _MIN_POLL_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        try:
            listing = tree.scan()
        except SynapsesError:  # The update meets it too, and says so.
            listing = None
        pause = max(_MIN_POLL_SECONDS, (time.monotonic() - started) * _IDLE_TIME_PER_POLL_TIME)
        if listing is None or last is None or not _is_same(listing, last):
            yield
        last = listing


def _is_same(listing: Listing, other: Listing) -> bool:
    is_settled = all(entry.stamp != UNSETTLED for entry in listing.files.values())
    return is_settled and listing.files == other.files and listing.skipped == other.skipped

"""Decide when to update the index ahead of queries: after a burst of events, or else by polling."""

import threading
import time
from collections.abc import Iterator

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.snapshot import RACY_STAMP, FileListing
from synapses_graph.sources.watched_tree import WatchedTree

# A save, a formatter's pass or a checkout is one burst of events. A burst that never ends is cut off at the maximum.
_DEBOUNCE_SECONDS = 0.2
_MAX_DEBOUNCE_SECONDS = 3.0
_MIN_POLL_SECONDS = 1.0
# This keeps polling under 1% of a core, however large the project is.
_IDLE_TO_SCAN_TIME_RATIO = 150


def wait_for_changes(tree: WatchedTree, stop: threading.Event) -> Iterator[None]:
    """Yield whenever the files may have changed. To end the loop, set `stop` and then `tree.change_event`."""
    while not stop.is_set() and not tree.is_polling:
        # The wait has a timeout, as Ctrl-C does not interrupt an endless wait on Windows.
        if tree.change_event.wait(_MAX_DEBOUNCE_SECONDS):
            _debounce(tree.change_event, stop)
            if not stop.is_set():
                yield
    yield from _poll_for_changes(tree, stop)


def _debounce(changed: threading.Event, stop: threading.Event) -> None:
    deadline = time.monotonic() + _MAX_DEBOUNCE_SECONDS
    while changed.is_set() and time.monotonic() < deadline and not stop.is_set():
        changed.clear()
        stop.wait(_DEBOUNCE_SECONDS)


def _poll_for_changes(tree: WatchedTree, stop: threading.Event) -> Iterator[None]:
    """Yield only when the listing changes, as even opening the index writes SQLite's side files."""
    last: FileListing | None = None
    pause = _MIN_POLL_SECONDS
    while not stop.wait(pause):
        started = time.monotonic()
        try:
            listing = tree.scan()
        except SynapsesError:  # The update will hit the same error and report it.
            listing = None
        pause = max(_MIN_POLL_SECONDS, (time.monotonic() - started) * _IDLE_TO_SCAN_TIME_RATIO)
        if listing is None or last is None or not _is_listing_unchanged(listing, last):
            yield
        last = listing


def _is_listing_unchanged(listing: FileListing, other: FileListing) -> bool:
    is_settled = all(entry.stamp != RACY_STAMP for entry in listing.files.values())
    return is_settled and listing.files == other.files and listing.skipped == other.skipped

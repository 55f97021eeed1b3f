"""Stop calling a server for a while after a timeout or a failure, so that each later call does not wait for it."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from synapses_brain.errors import BrainError, UnavailableError
from synapses_brain.runtime import cache

_MIN_PAUSE_SECONDS, _MAX_PAUSE_SECONDS = 10.0, 300.0


class _BackoffPause(msgspec.Struct):
    since: float = 0.0
    seconds: float = 0.0
    reason: str = ""


@contextmanager
def circuit_breaker(key: object, *, records_failure: bool) -> Iterator[None]:
    """Fail at once during a pause. A new pause is twice as long as the failed wait, or as the previous pause."""
    key = ["rest", key]
    pause = cache.read_cached_json(key, _BackoffPause) or _BackoffPause()
    start = time.time()
    if 0 <= start - pause.since < pause.seconds:
        raise BrainError(f"{pause.reason}; next try in {math.ceil(pause.since + pause.seconds - start)} s")
    try:
        yield
    except UnavailableError as error:
        previous = pause.seconds if start - pause.since < 2 * _MAX_PAUSE_SECONDS else 0.0
        seconds = min(max(2 * (time.time() - start), 2 * previous, _MIN_PAUSE_SECONDS), _MAX_PAUSE_SECONDS)
        if records_failure:
            cache.write_cached_json(key, _BackoffPause(time.time(), seconds, str(error)))
        raise
    cache.delete_cached(key)

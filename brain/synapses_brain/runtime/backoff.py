"""Leave a server alone after a timeout or a refusal, so that each later call does not wait for it again."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from synapses_brain.faults import BrainError, UnavailableError
from synapses_brain.runtime import cache

_SHORTEST_SECONDS, _LONGEST_SECONDS = 10.0, 300.0


class _Rest(msgspec.Struct):
    since: float = 0.0
    seconds: float = 0.0
    reason: str = ""


@contextmanager
def backing_off(key: object, *, is_to_blame: bool) -> Iterator[None]:
    """The rest is twice as long as the wait that failed, or as the rest before it."""
    key = ["rest", key]
    rest = cache.recall_value(key, _Rest) or _Rest()
    began = time.time()
    if 0 <= began - rest.since < rest.seconds:
        raise BrainError(f"{rest.reason}; next try in {math.ceil(rest.since + rest.seconds - began)} s")
    try:
        yield
    except UnavailableError as error:
        before = rest.seconds if began - rest.since < 2 * _LONGEST_SECONDS else 0.0
        seconds = min(max(2 * (time.time() - began), 2 * before, _SHORTEST_SECONDS), _LONGEST_SECONDS)
        if is_to_blame:
            cache.remember_value(key, _Rest(time.time(), seconds, str(error)))
        raise
    cache.forget(key)

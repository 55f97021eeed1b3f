"""Enumerate the alternatives of a computation, such as the items of a loop or the two arms of a condition.

The computation deals with one value at a time, and calls `choose` where there are several. It is run once for each
combination. A choice keeps its answer within a run, so `route.path` and `route.handler` come from the same route.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_MAX_RUNS = 20_000  # One list may hold every route of a large application.


class NoValueError(Exception):
    """This run has no result, as in a loop over an empty list."""


class Choices:
    def __init__(self) -> None:
        self.uses = 0  # A result may be cached if this count did not change while it was computed.
        self._made: dict[Hashable, int] = {}
        self._new: list[tuple[Hashable, int]] = []

    def choose(self, key: Hashable, count: int) -> int:
        if count == 0:
            raise NoValueError
        if count == 1:
            return 0
        self.uses += 1
        if key not in self._made:
            self._made[key] = 0
            self._new.append((key, count))
        return min(self._made[key], count - 1)

    def every(self, compute: Callable[[], T], limit: int = _MAX_RUNS) -> list[T]:
        """Return the results for all combinations of the choices that the caller has not already made, in order."""
        outer, results = (self._made, self._new), []
        pending: list[dict[Hashable, int]] = [{}]
        try:
            while pending and (limit := limit - 1) >= 0:
                fixed = pending.pop()
                self._made, self._new = outer[0] | fixed, []
                with suppress(NoValueError):
                    results.append(compute())
                for key, count in self._new:
                    pending += [fixed | {key: index} for index in range(count - 1, 0, -1)]
                    fixed = fixed | {key: 0}
        finally:
            self._made, self._new = outer
        return results

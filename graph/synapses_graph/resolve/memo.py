"""Cache the resolver's results across files, each with the paths and lookup keys that it depends on.

Invariant: a file resolves the same way whichever files went before it. Otherwise an updated index would
differ from a rebuilt one. So a result that a cycle cut short is kept for the current file only, and a
cached result counts against the depth limit as if it had been computed again.
"""

import zlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from msgspec import Struct

T = TypeVar("T")

# This bounds the nesting of queries for imports, bases and inferred results. Django needs about 20.
MAX_RESOLUTION_DEPTH = 48


class TooDeepError(Exception):
    """The queries are nested too deeply, so the current use is left unresolved."""


def hash_dependency(key: str) -> int:
    """Hash a path or lookup key. A collision only causes a file to be relinked needlessly."""
    return zlib.crc32(key.encode())


class _CachedResult(Struct):
    key: Hashable
    value: Any = None
    dependencies: set[int] = set()
    nesting_depth: int = 0
    is_cut_by_cycle: bool = False


class ResolverCache:
    def __init__(self) -> None:
        self._complete_results: dict[Hashable, _CachedResult] = {}
        self._cycle_cut_results: dict[Hashable, _CachedResult] = {}
        self._keys_in_progress: set[Hashable] = set()
        self._stack = [_CachedResult(None)]

    def __len__(self) -> int:
        return len(self._complete_results)

    def begin_file(self) -> set[int]:
        """Start a new file, and return the set that will collect its dependencies."""
        self._cycle_cut_results.clear()
        self._stack = [_CachedResult(None)]
        return self._stack[0].dependencies

    def record_dependency(self, key: str) -> None:
        self._stack[-1].dependencies.add(hash_dependency(key))

    def cached(self, key: Hashable, compute: Callable[[], T], in_cycle: T) -> T:
        caller = self._stack[-1]
        result = self._complete_results.get(key) or self._cycle_cut_results.get(key)
        if result is None:
            if key in self._keys_in_progress:
                # A query that calls itself directly is always cut at the same place, so its result is reusable.
                caller.is_cut_by_cycle = caller.is_cut_by_cycle or caller.key != key
                return in_cycle
            result = self._compute(key, compute)
        else:
            caller.dependencies |= result.dependencies
            if len(self._stack) + result.nesting_depth > MAX_RESOLUTION_DEPTH:
                raise TooDeepError
        caller.is_cut_by_cycle |= result.is_cut_by_cycle
        if result.nesting_depth >= caller.nesting_depth:
            caller.nesting_depth = result.nesting_depth + 1
        value: T = result.value
        return value

    def _compute(self, key: Hashable, compute: Callable[[], Any]) -> _CachedResult:
        if len(self._stack) > MAX_RESOLUTION_DEPTH:
            raise TooDeepError
        result = _CachedResult(key)
        self._stack.append(result)
        self._keys_in_progress.add(key)
        try:
            result.value = compute()
        finally:
            self._keys_in_progress.remove(key)
            self._stack.pop()
            self._stack[-1].dependencies |= result.dependencies
        (self._cycle_cut_results if result.is_cut_by_cycle else self._complete_results)[key] = result
        return result

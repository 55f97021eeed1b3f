"""Remember answers across files, with what each one read.

Invariant: a file resolves the same way whichever files went before it. Otherwise an updated index would
differ from a rebuilt one. So an answer that a cycle cut short is kept for the current file only, and a
remembered answer counts against the depth limit as if it had been worked out again.
"""

import zlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

# Questions that wait on one another: imports, bases and inferred results. Django needs about 20.
MAX_DEPTH = 48


class TooDeepError(Exception):
    """The use in hand is left unresolved."""


def read_code(key: str) -> int:
    """Shorten a path or lookup key. A collision only relinks a file that did not need it."""
    return zlib.crc32(key.encode())


class _Answer:
    __slots__ = ("height", "is_cut", "key", "reads", "value")

    def __init__(self, key: Hashable) -> None:
        self.key = key
        self.value: Any = None
        self.reads: set[int] = set()
        self.height = 0
        self.is_cut = False


class Memo:
    def __init__(self) -> None:
        self._whole: dict[Hashable, _Answer] = {}
        self._cut: dict[Hashable, _Answer] = {}
        self._pending: set[Hashable] = set()
        self._stack = [_Answer(None)]

    def __len__(self) -> int:
        return len(self._whole)

    def begin_file(self) -> set[int]:
        """Return the set that will collect what the next file reads."""
        self._cut.clear()
        self._stack = [_Answer(None)]
        return self._stack[0].reads

    def read(self, key: str) -> None:
        self._stack[-1].reads.add(read_code(key))

    def get(self, key: Hashable, compute: Callable[[], T], in_cycle: T) -> T:
        asker = self._stack[-1]
        answer = self._whole.get(key) or self._cut.get(key)
        if answer is None:
            if key in self._pending:
                # A question that asks itself directly is cut at the same place from wherever it is entered.
                asker.is_cut = asker.is_cut or asker.key != key
                return in_cycle
            answer = self._compute(key, compute)
        else:
            asker.reads |= answer.reads
            if len(self._stack) + answer.height > MAX_DEPTH:
                raise TooDeepError
        if answer.is_cut:
            asker.is_cut = True
        if answer.height >= asker.height:
            asker.height = answer.height + 1
        value: T = answer.value
        return value

    def _compute(self, key: Hashable, compute: Callable[[], Any]) -> _Answer:
        if len(self._stack) > MAX_DEPTH:
            raise TooDeepError
        answer = _Answer(key)
        self._stack.append(answer)
        self._pending.add(key)
        try:
            answer.value = compute()
        finally:
            self._pending.remove(key)
            self._stack.pop()
            self._stack[-1].reads |= answer.reads
        (self._cut if answer.is_cut else self._whole)[key] = answer
        return answer

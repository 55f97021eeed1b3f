"""A reported state, and how far it is from another."""

import math
from contextlib import suppress
from typing import Final

from msgspec import Struct

from synapses_graph.index.fulltext.words import WORD, roots_of_words
from synapses_graph.text import one_line

PROGRESS: Final = ("advancing", "stuck", "circling")
FARTHEST: Final = 10
LEAST_OVERLAP: Final = 0.30
_GOAL_CHARS = 2_000


class State(Struct, frozen=True):
    goal: str
    progress: str
    distance: float | None
    parent_goal: str = ""

    @classmethod
    def of(cls, goal: object, progress: object, distance: object, parent_goal: object = "") -> "State":
        """Anything is taken, as a malformed reading has a verdict of its own."""
        return cls(_text(goal), _text(progress).lower()[:40], _number(distance), _text(parent_goal))

    @property
    def problems(self) -> list[str]:
        checks = {
            "`goal` needs some words": bool(WORD.search(self.goal)),
            f"`progress` is one of {', '.join(PROGRESS)}": self.progress in PROGRESS,
            f"`distance` is a number from 0 to {FARTHEST}": self.distance is not None
            and 0 <= self.distance <= FARTHEST,
        }
        return [problem for problem, holds in checks.items() if not holds]


def _text(value: object) -> str:
    return one_line(value, _GOAL_CHARS) if isinstance(value, str) else ""


def _number(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    return None


def overlap(one: str, other: str) -> float:
    """The stemmed words that both have, out of those that either has."""
    first, second = _stems(one), _stems(other)
    return len(first & second) / max(len(first | second), 1)


def _stems(text: str) -> set[str]:
    return {term for term, _ in roots_of_words(text)} or set(WORD.findall(text.casefold()))


def displacement(ground: State, state: State) -> float:
    moved = abs((state.distance or 0) - (ground.distance or 0)) / FARTHEST
    return round(
        0.5 * (1 - overlap(ground.goal, state.goal)) + 0.3 * moved + 0.2 * (state.progress != ground.progress), 4
    )

"""The state that an agent reports in a drift check, and the measures of how far it is from the baseline."""

import math
from contextlib import suppress
from typing import Final

from msgspec import Struct

from synapses.state.records import DriftReading
from synapses_graph.index.fulltext.words import WORD, terms_with_variants
from synapses_graph.text import one_line

_REPORTED_PROGRESS_VALUES: Final = ("advancing", "stuck", "circling")
_MAX_DISTANCE_FROM_DONE: Final = 10
MIN_SAME_GOAL_OVERLAP: Final = 0.30
_MAX_GOAL_CHARS = 2_000


class ReportedState(Struct, frozen=True):
    goal: str
    progress: str
    distance: float | None
    parent_goal: str = ""

    @classmethod
    def parse(cls, goal: object, progress: object, distance: object, parent_goal: object = "") -> "ReportedState":
        """Accept values of any type, as a malformed state gets a verdict of its own and not an error."""
        return cls(_as_text(goal), _as_text(progress).lower()[:40], _as_number(distance), _as_text(parent_goal))

    @property
    def validation_errors(self) -> list[str]:
        is_distance_valid = self.distance is not None and 0 <= self.distance <= _MAX_DISTANCE_FROM_DONE
        checks = {
            "`goal` needs some words": bool(WORD.search(self.goal)),
            f"`progress` is one of {', '.join(_REPORTED_PROGRESS_VALUES)}": self.progress in _REPORTED_PROGRESS_VALUES,
            f"`distance` is a number from 0 to {_MAX_DISTANCE_FROM_DONE}": is_distance_valid,
        }
        return [problem for problem, is_valid in checks.items() if not is_valid]


def _as_text(value: object) -> str:
    return one_line(value, _MAX_GOAL_CHARS) if isinstance(value, str) else ""


def _as_number(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    return None


def word_overlap(one: str, other: str) -> float:
    """Return the share of two texts' stemmed words that both texts have."""
    first, second = _word_stems(one), _word_stems(other)
    return len(first & second) / max(len(first | second), 1)


def _word_stems(text: str) -> set[str]:
    return {term for term, _ in terms_with_variants(text)} or set(WORD.findall(text.casefold()))


def drift_from_baseline(baseline: DriftReading, state: ReportedState) -> float:
    distance_change = abs((state.distance or 0) - (baseline.distance or 0)) / _MAX_DISTANCE_FROM_DONE
    goal_change = 1 - word_overlap(baseline.goal, state.goal)
    return round(0.5 * goal_change + 0.3 * distance_change + (0.2 if state.progress != baseline.progress else 0), 4)

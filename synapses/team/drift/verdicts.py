"""Judge a state against its ground, the readings since, and what was seen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final

from msgspec import Struct

from synapses.output.user_text import some
from synapses.state.records import Reading
from synapses.team.drift.measure import LEAST_OVERLAP, State, overlap
from synapses.team.drift.trace import Call
from synapses_graph.context.reply import counted

GROUNDED: Final = "grounded"
REGROUND: Final = "reground"
RESET: Final = "reset"
UNGRAMMATICAL: Final = "ungrammatical"
ADVANCING: Final = "advancing"
EXCURSION: Final = "excursion"
GOAL_DRIFT: Final = "goal-drift"
DRIFTING: Final = (GOAL_DRIFT, "circling", "stalled", "self-report")

_STALLED_CHECKS = 4
_REPEATS = 3
_FEWEST_FAILURES = 2


class Seen(Struct, frozen=True):
    same_code: str | None = None  # What the goal and the ground's both lead to.
    parents_code: str | None = None  # Likewise for `parent_goal`.
    edits: dict[str, str] = {}  # Since the ground.
    outside: Sequence[str] = ()  # Of those edited now or at the last check.
    calls: Sequence[Call] = ()


def signals(ground: Reading, since: Sequence[Reading], state: State, seen: Seen) -> dict[str, str]:
    """Return each verdict that applies with its reason, the most pressing first."""
    found = dict(_departure(ground, state, seen))
    earlier = [reading for reading in since if reading.verdict != UNGRAMMATICAL]
    edits_before = [{}, *(dict(reading.files) for reading in earlier)]
    repeated = _repeated(seen.calls) if seen.edits == edits_before[-1] else ""
    if repeated:
        found["circling"] = f"{repeated}, with the same reply and no edit"
    elif state.progress == [ground, *earlier][-1].progress == "circling":
        found["circling"] = "you have said so twice running"
    is_on_the_goal = EXCURSION not in found and GOAL_DRIFT not in found
    if is_on_the_goal and _is_stalled(ground, earlier, state):
        found["stalled"] = f"the distance has had no new low in {_STALLED_CHECKS} checks"
    if state.progress == ADVANCING and EXCURSION not in found and (why := repeated or _belied(seen, edits_before)):
        found["self-report"] = f"you say advancing, but {why}"
    return found


def _departure(ground: Reading, state: State, seen: Seen) -> Iterator[tuple[str, str]]:
    shared = overlap(ground.goal, state.goal)
    if shared >= LEAST_OVERLAP or seen.same_code:
        return
    if overlap(ground.goal, state.parent_goal) >= LEAST_OVERLAP or seen.parents_code:
        yield EXCURSION, "this goal serves the ground's"
    else:
        yield GOAL_DRIFT, f"this goal shares {shared:.0%} of its words with the ground's, and leads to other code"


def _is_stalled(ground: Reading, earlier: Sequence[Reading], state: State) -> bool:
    """The distance of an excursion is from another goal."""
    on_the_goal = [ground, *(reading for reading in earlier if reading.verdict not in (EXCURSION, GOAL_DRIFT))]
    distances = [reading.distance or 0 for reading in on_the_goal] + [state.distance or 0]
    before, latest = distances[:-_STALLED_CHECKS], distances[-_STALLED_CHECKS:]
    return bool(before and state.distance) and min(latest) >= min(before)


def _repeated(calls: Sequence[Call]) -> str:
    counts = Counter(call.fingerprint for call in calls)
    again = [call for call in calls if call.is_new and counts[call.fingerprint] >= _REPEATS]
    return f"the same {again[-1].tool} call was made {counts[again[-1].fingerprint]} times" if again else ""


def _belied(seen: Seen, edits_before: Sequence[dict[str, str]]) -> str:
    """Only by what did happen. An agent may well advance by reading, which nothing here sees."""
    last, calls = edits_before[-1], [call for call in seen.calls if call.is_new]
    if seen.edits == last:
        has_only_failed = len(calls) >= _FEWEST_FAILURES and all(call.has_failed for call in calls)
        return f"{counted(len(calls), 'call')} failed, and nothing else was seen" if has_only_failed else ""
    if seen.edits in edits_before:
        # Once is a debugging line taken out. Taking back what had strayed is a return, and no lie either.
        is_a_return = all(path in seen.outside for path, _ in last.items() ^ seen.edits.items())
        visits = sum(edits == seen.edits for edits, _ in groupby(edits_before))
        return "" if is_a_return or visits < 2 else "the files are back again as they were at an earlier check"
    fresh = [path for path, digest in seen.edits.items() if last.get(path) != digest]
    is_astray = fresh and all(path in seen.outside for path in fresh)
    return f"every edit since the last check is outside the task's code: {some(fresh)}" if is_astray else ""

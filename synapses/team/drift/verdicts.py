"""Choose the verdicts of a drift check from the reported state, the baseline, the readings since, and the evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Final

from msgspec import Struct

from synapses.output.user_text import join_names
from synapses.state.records import DriftReading
from synapses.team.drift.reported_state import MIN_SAME_GOAL_OVERLAP, ReportedState, word_overlap
from synapses.team.drift.trace import TracedCall
from synapses_graph.context.reply import count_noun


class DriftVerdict:
    FIRST_BASELINE: Final = "grounded"
    NEW_BASELINE: Final = "reground"
    RESET: Final = "reset"
    MALFORMED: Final = "ungrammatical"
    ADVANCING: Final = "advancing"
    SUBGOAL: Final = "excursion"
    GOAL_DRIFT: Final = "goal-drift"


DRIFTING_VERDICTS: Final = (DriftVerdict.GOAL_DRIFT, "circling", "stalled", "self-report")
_OTHER_GOAL_VERDICTS = (DriftVerdict.SUBGOAL, DriftVerdict.GOAL_DRIFT)
_CHECKS_UNTIL_STALLED = 4
_MIN_REPEATS_FOR_CIRCLING = 3
_MIN_FAILED_CALLS = 2


class DriftEvidence(Struct, frozen=True):
    goal_shared_symbol: str | None = None  # Both the reported goal and the baseline's goal lead to this symbol.
    parent_goal_shared_symbol: str | None = None  # Both `parent_goal` and the baseline's goal lead to this symbol.
    edits: dict[str, str] = {}  # Each file that was edited since the baseline has its digest here.
    files_outside_task: Sequence[str] = ()  # These are among the files that count as edited now or at the last check.
    tool_calls: Sequence[TracedCall] = ()


def choose_drift_verdicts(
    baseline: DriftReading, since: Sequence[DriftReading], state: ReportedState, evidence: DriftEvidence
) -> dict[str, str]:
    """Return each verdict that applies with its reason, the most urgent first."""
    reasons = dict(_goal_change_verdict(baseline, state, evidence))
    earlier = [reading for reading in since if reading.verdict != DriftVerdict.MALFORMED]
    edits_before = [{}, *(dict(reading.files) for reading in earlier)]
    repeated = _describe_repeated_call(evidence.tool_calls) if evidence.edits == edits_before[-1] else ""
    if repeated:
        reasons["circling"] = f"{repeated}, with the same reply and no edit"
    elif state.progress == [baseline, *earlier][-1].progress == "circling":
        reasons["circling"] = "you have said so twice running"
    if reasons.keys().isdisjoint(_OTHER_GOAL_VERDICTS) and _is_stalled(baseline, earlier, state):
        reasons["stalled"] = f"the distance has had no new low in {_CHECKS_UNTIL_STALLED} checks"
    claims_progress = state.progress == DriftVerdict.ADVANCING and DriftVerdict.SUBGOAL not in reasons
    if claims_progress and (reason := repeated or _refute_progress(evidence, edits_before)):
        reasons["self-report"] = f"you say advancing, but {reason}"
    same_goal = f"still on the ground's goal, though {state.progress}"
    return reasons or {DriftVerdict.ADVANCING: "on track" if state.progress == DriftVerdict.ADVANCING else same_goal}


def _goal_change_verdict(
    baseline: DriftReading, state: ReportedState, evidence: DriftEvidence
) -> Iterator[tuple[str, str]]:
    shared = word_overlap(baseline.goal, state.goal)
    if shared >= MIN_SAME_GOAL_OVERLAP or evidence.goal_shared_symbol:
        return
    if word_overlap(baseline.goal, state.parent_goal) >= MIN_SAME_GOAL_OVERLAP or evidence.parent_goal_shared_symbol:
        yield DriftVerdict.SUBGOAL, "this goal serves the ground's"
    else:
        reason = f"this goal shares {shared:.0%} of its words with the ground's, and leads to other code"
        yield DriftVerdict.GOAL_DRIFT, reason


def _is_stalled(baseline: DriftReading, earlier: Sequence[DriftReading], state: ReportedState) -> bool:
    """Ignore the readings of other goals, as their distances are not comparable with the baseline's."""
    on_the_goal = [baseline, *(reading for reading in earlier if reading.verdict not in _OTHER_GOAL_VERDICTS)]
    distances = [reading.distance or 0 for reading in on_the_goal] + [state.distance or 0]
    before, latest = distances[:-_CHECKS_UNTIL_STALLED], distances[-_CHECKS_UNTIL_STALLED:]
    return bool(before and state.distance) and min(latest) >= min(before)


def _describe_repeated_call(calls: Sequence[TracedCall]) -> str:
    counts = Counter(call.digest for call in calls)
    repeats = [call for call in calls if call.is_since_last_check and counts[call.digest] >= _MIN_REPEATS_FOR_CIRCLING]
    return f"the same {repeats[-1].tool} call was made {counts[repeats[-1].digest]} times" if repeats else ""


def _refute_progress(evidence: DriftEvidence, edits_before: Sequence[dict[str, str]]) -> str:
    """Use only what was observed. An agent may well advance by reading, which Synapses does not see."""
    last, calls = edits_before[-1], [call for call in evidence.tool_calls if call.is_since_last_check]
    if evidence.edits == last:
        has_only_failed = len(calls) >= _MIN_FAILED_CALLS and all(call.has_failed for call in calls)
        return f"{count_noun(len(calls), 'call')} failed, and nothing else was seen" if has_only_failed else ""
    if evidence.edits in edits_before:
        # One revert may just remove a debugging line. Reverting out-of-scope edits is not a false report either.
        is_cleanup = all(path in evidence.files_outside_task for path, _ in last.items() ^ evidence.edits.items())
        visits = sum(edits == evidence.edits for edits, _ in groupby(edits_before))
        return "" if is_cleanup or visits < 2 else "the files are back again as they were at an earlier check"
    fresh = [path for path, digest in evidence.edits.items() if last.get(path) != digest]
    is_off_task = fresh and all(path in evidence.files_outside_task for path in fresh)
    return f"every edit since the last check is outside the task's code: {join_names(fresh)}" if is_off_task else ""

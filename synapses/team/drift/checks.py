"""The drift check and its related operations. A verdict is only advice: nothing else in Synapses acts on it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import asdict, replace

from synapses.output.lists import make_reply, sectioned_reply
from synapses.output.user_text import join_names, quotation
from synapses.services import Services
from synapses.state.records import ClaimTarget, DriftReading
from synapses.team import agents
from synapses.team.board import TeamBoard
from synapses.team.drift import trace, verdicts
from synapses.team.drift.code_inspector import DriftCodeInspector
from synapses.team.drift.history import DriftHistory
from synapses.team.drift.reported_state import MIN_SAME_GOAL_OVERLAP, ReportedState, drift_from_baseline, word_overlap
from synapses.team.drift.verdicts import DRIFTING_VERDICTS, DriftEvidence, DriftVerdict
from synapses.team.targets import overlaps
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.errors import SynapsesError
from synapses_graph.hints import Hint
from synapses_graph.model import Json
from synapses_graph.text import in_quotes, one_line

T = TypeVar("T")
_RawNumber = float | str | None  # A malformed number gets a verdict, so it arrives unconverted.

_PARENT_GOAL = Hint("`parent_goal`", "--parent-goal")
_VERDICT_ADVICE = {
    DriftVerdict.GOAL_DRIFT: "Return, or give the ground as {}. Reset only if the user changed the task.",
    "circling": "Try another way.",
    "stalled": "Try another way, or ask for help.",
}
_DRIFT_CHECK_CAPABILITIES = (
    "every verdict, with no model and no network",
    "grounds and history that outlast the process",
    "goals compared by their words and by the code that they lead to",
    "edits since the ground, and over MCP the calls made to this server",
)
_DRIFT_CHECK_LIMITATIONS = (
    "see calls to other tools",
    "tell another change to the same code from the ground's",
    "tell the edits of two agents in one worktree apart, but by their claims",
    "block",
)


class GoalDrift:
    def __init__(self, services: Services) -> None:
        self._services = services

    def check(
        self, goal: str = "", progress: str = "", distance: _RawNumber = None, *, parent_goal: str = "", agent: str = ""
    ) -> Reply:
        """Compare a state with the agent's baseline. A malformed state raises no error, but is `ungrammatical`."""
        state, agent = ReportedState.parse(goal, progress, distance, parent_goal), agents.clean_agent_name(agent)
        history, warnings = self._agent_history(agent), list[str]()
        if history.resume_after_restart(state.parent_goal or state.goal):
            warnings.append("this goes on from the ground of an earlier server: reset if it is a new task")
        reading = _new_drift_reading(DriftVerdict.MALFORMED, state)
        baseline, evidence = history.baseline, DriftEvidence()
        if state.validation_errors:
            signals = {DriftVerdict.MALFORMED: "; ".join(state.validation_errors)}
        elif baseline is None:
            was_reset = any(old.verdict == DriftVerdict.RESET for old in history.readings)
            verdict = DriftVerdict.NEW_BASELINE if was_reset else DriftVerdict.FIRST_BASELINE
            signals = {verdict: "this is the ground, and each later check is measured against it"}
            reading = replace(self._inspect_code(partial(_as_baseline, reading), reading, warnings), displacement=0.0)
            trace.clear_calls(self._services.root, agent)
        else:
            since = history.since_baseline
            evidence = self._inspect_code(partial(self._gather_evidence, history, baseline, state), evidence, warnings)
            evidence = replace(evidence, tool_calls=trace.read_calls_and_mark_checked(self._services.root, agent))
            signals = verdicts.choose_drift_verdicts(baseline, since, state, evidence)
            moved = drift_from_baseline(baseline, state)
            reading = replace(reading, displacement=moved, files=tuple(evidence.edits.items()))
            if evidence.edits != _latest_edits(since):
                trace.clear_calls(self._services.root, agent)
        history.add(replace(reading, verdict=next(iter(signals))))
        return _drift_reply(history, signals, evidence, warnings)

    def _agent_history(self, agent: str) -> DriftHistory:
        return DriftHistory(self._services.store(), agents.clean_agent_name(agent))

    def _inspect_code(self, inspect: Callable[[DriftCodeInspector], T], fallback: T, warnings: list[str]) -> T:
        settings, index = self._services.open_index()
        root, is_indexed = self._services.root, settings.is_selected()
        try:
            return index.read(lambda graph, _: inspect(DriftCodeInspector(graph, root, is_indexed)))
        except SynapsesError as error:
            warnings.append(f"judged by words alone: {error}")
            return fallback

    def _gather_evidence(
        self, history: DriftHistory, baseline: DriftReading, state: ReportedState, code: DriftCodeInspector
    ) -> DriftEvidence:
        def code_shared_by(goal: str) -> str | None:
            is_reworded = goal and word_overlap(baseline.goal, goal) < MIN_SAME_GOAL_OVERLAP
            return code.shared_symbol_id(baseline.goal, goal) if is_reworded else None

        def claim_is_own(path: str) -> set[bool]:
            file = ClaimTarget("file", path)
            return {agents.is_same_name(claim.agent, history.agent) for claim in claims if overlaps(claim.target, file)}

        store = self._services.store()
        claims = [c for c in TeamBoard.load(store).code_claims if store.checkout.is_same_worktree(c.host, c.worktree)]
        # An edit to a file that only others have claimed is theirs. A file that this agent claimed is in its task.
        edits = {path: digest for path, digest in code.edits_since(baseline).items() if claim_is_own(path) != {False}}
        unclaimed = [path for path in edits | _latest_edits(history.since_baseline) if True not in claim_is_own(path)]
        outside = code.files_outside_task(unclaimed, baseline)
        return DriftEvidence(code_shared_by(state.goal), code_shared_by(state.parent_goal), edits, outside)

    def reset(self, goal: str = "", *, agent: str = "") -> Reply:
        """Make the agent's next check a new baseline. The history keeps the reset, with `goal` if it is given."""
        history = self._agent_history(agent)
        history.add(_new_drift_reading(DriftVerdict.RESET, ReportedState.parse(goal, "", None)))
        return make_reply("Reset. The next check is the new ground, and the history keeps this.", {"reset": True})

    def history(self, *, agent: str = "", budget: int | None = None) -> Reply:
        """List the agent's checks and resets in this worktree, newest first."""
        readings = self._agent_history(agent).readings[::-1]
        resets = sum(reading.verdict == DriftVerdict.RESET for reading in readings)
        checks, drifting = len(readings) - resets, sum(reading.verdict in DRIFTING_VERDICTS for reading in readings)
        items = [(f"{r.number}: {_drift_summary(r)}{quotation(r.goal, 200)}", _drift_check_json(r)) for r in readings]
        head = f"{count_noun(checks, 'check')}, {drifting} of them drifting, and {count_noun(resets, 'reset')}."
        data = {"checks": checks, "drifting": drifting, "resets": resets}
        return sectioned_reply(head, {"history": items}, {}, budget, data)

    def similarity(self, goal: str, parent_goal: str = "", *, agent: str = "") -> Reply:
        """Say whether two goals are the same. If `parent_goal` is empty, the baseline's goal takes its place."""
        state, warnings = ReportedState.parse(goal, "", None, parent_goal), list[str]()
        baseline = None if state.parent_goal else self._agent_history(agent).baseline
        other = baseline.goal if baseline else state.parent_goal
        if not (state.goal and other):
            raise SynapsesError(f"give two statements, as the goal and {_PARENT_GOAL}, or one once there is a ground")
        shared = round(word_overlap(state.goal, other), 4)
        code = self._inspect_code(lambda inspector: inspector.shared_symbol_id(state.goal, other), None, warnings)
        is_same = shared >= MIN_SAME_GOAL_OVERLAP or code is not None
        text = f"{'The same goal' if is_same else 'Different goals'}: overlap {shared:.2f}"
        data = {"similarity": shared, "same_code": code, "same_goal": is_same}
        return make_reply(text + (f", and both lead to {code}." if code else "."), data, warnings)

    def score(self, goal: str = "", progress: str = "", distance: _RawNumber = None, *, agent: str = "") -> Reply:
        """Describe a state in one line, with its displacement if there is a baseline. Nothing is stored."""
        state, baseline = ReportedState.parse(goal, progress, distance), self._agent_history(agent).baseline
        moved = drift_from_baseline(baseline, state) if baseline and not state.validation_errors else None
        text = f"{in_quotes(state.goal, 200)}: {_drift_summary(_new_drift_reading('', state, moved))}"
        text = f"{DriftVerdict.MALFORMED}: {'; '.join(state.validation_errors)}" if state.validation_errors else text
        return make_reply(text + ".", asdict(state) | {"displacement": moved, "problems": state.validation_errors})

    def capabilities(self) -> Reply:
        """Say what the drift check can and cannot do."""
        text = f"Works: {'; '.join(_DRIFT_CHECK_CAPABILITIES)}.\nDoes not: {'; '.join(_DRIFT_CHECK_LIMITATIONS)}."
        return make_reply(text, {"works": list(_DRIFT_CHECK_CAPABILITIES), "does_not": list(_DRIFT_CHECK_LIMITATIONS)})


def _new_drift_reading(verdict: str, state: ReportedState, moved: float | None = None) -> DriftReading:
    return DriftReading("new", "", 0, verdict, **asdict(state), displacement=moved)


def _as_baseline(reading: DriftReading, code: DriftCodeInspector) -> DriftReading:
    start, files = code.starting_point()
    return replace(reading, baseline=start, home=code.files_for_goal(reading.goal), files=tuple(files.items()))


def _latest_edits(since: list[DriftReading]) -> dict[str, str]:
    return next((dict(reading.files) for reading in reversed(since) if reading.verdict != DriftVerdict.MALFORMED), {})


def _drift_summary(reading: DriftReading) -> str:
    parts = [one_line(reading.verdict), one_line(f"said {reading.progress}") if reading.progress else ""]
    parts += [] if reading.distance is None else [f"distance {reading.distance:g}"]
    parts += [] if reading.displacement is None else [f"Φ {reading.displacement:.2f}"]
    return ", ".join(filter(None, parts))


def _drift_check_json(reading: DriftReading) -> Json:
    names = ("number", "verdict", "goal", "parent_goal", "progress", "distance", "displacement", "saved_at")
    return {name: getattr(reading, name) for name in names}


def _drift_reply(history: DriftHistory, signals: dict[str, str], evidence: DriftEvidence, warnings: list[str]) -> Reply:
    reading, baseline = history.readings[-1], history.baseline
    outside = [path for path in evidence.files_outside_task if path in evidence.edits]
    advice = {verdict: _VERDICT_ADVICE.get(verdict, "").format(_PARENT_GOAL) for verdict in signals}
    lines = [f"{verdict}: {why}. {advice[verdict]}".rstrip() for verdict, why in signals.items()]
    if baseline and baseline != reading and reading.displacement is not None:
        lines.append(f"Φ {reading.displacement:.2f} from the ground, {in_quotes(baseline.goal, 300)}.")
    lines += [f"Other words, but the same code: {evidence.goal_shared_symbol}."] if evidence.goal_shared_symbol else []
    lines += [f"Edited outside the task's neighbourhood: {join_names(outside, 8)}."] if outside else []
    data = {
        "signals": signals,
        "ground": _drift_check_json(baseline) if baseline else None,
        "overlap": round(word_overlap(baseline.goal, reading.goal), 4) if baseline else None,
        "same_code": evidence.goal_shared_symbol,
        "edited": list(evidence.edits),
        "outside": outside,
    }
    return make_reply("\n".join(lines), _drift_check_json(reading) | data, warnings)

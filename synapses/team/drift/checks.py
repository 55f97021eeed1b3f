"""The drift check and the calls around it. They advise, and nothing else heeds a verdict."""

from collections.abc import Callable
from typing import TypeVar

from msgspec.structs import asdict, replace

from synapses.output.lists import reply, sections
from synapses.output.user_text import quotation, some
from synapses.services import Services
from synapses.state.records import Reading, Target
from synapses.team import agents
from synapses.team.board import Board
from synapses.team.drift import trace, verdicts
from synapses.team.drift.history import History
from synapses.team.drift.measure import LEAST_OVERLAP, State, displacement, overlap
from synapses.team.drift.sight import Sight
from synapses.team.drift.verdicts import ADVANCING, DRIFTING, GROUNDED, REGROUND, RESET, UNGRAMMATICAL, Seen
from synapses.team.targets import overlaps
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json
from synapses_graph.text import in_quotes, one_line

T = TypeVar("T")

_ADVICE = {
    verdicts.GOAL_DRIFT: "Return, or give the ground as `parent_goal`. Reset only if the user changed the task.",
    "circling": "Try another way.",
    "stalled": "Try another way, or ask for help.",
}
_WORKS = (
    "every verdict, with no model and no network",
    "grounds and history that outlast the process",
    "goals compared by their words and by the code that they lead to",
    "edits since the ground, and over MCP the calls made to this server",
)
_DOES_NOT = (
    "see calls to other tools",
    "tell another change to the same code from the ground's",
    "tell the edits of two agents in one worktree apart, but by their claims",
    "block",
)


class Drift:
    def __init__(self, services: Services) -> None:
        self._services = services

    def check(
        self,
        goal: str = "",
        progress: str = "",
        distance: float | str | None = None,
        *,
        parent_goal: str = "",
        agent: str = "",
    ) -> Reply:
        """Measure a state against the agent's first. A malformed one is no error, but `ungrammatical`."""
        state, agent = State.of(goal, progress, distance, parent_goal), agents.optional(agent)
        history, warnings = self._history_of(agent), list[str]()
        if history.resume(state.parent_goal or state.goal):
            warnings.append("this goes on from the ground of an earlier server: reset if it is a new task")
        reading, ground, seen = Reading("new", "", 0, UNGRAMMATICAL, **asdict(state)), history.ground, Seen()
        if state.problems:
            signals = {UNGRAMMATICAL: "; ".join(state.problems)}
        elif ground is None:
            verdict = REGROUND if any(old.verdict == RESET for old in history.readings) else GROUNDED
            signals = {verdict: "this is the ground, and each later check is measured against it"}
            reading = self._looking(lambda sight: _as_ground(reading, sight), reading, warnings)
            reading = replace(reading, displacement=0.0)
            trace.forget(self._services.root, agent)
        else:
            since = history.since_ground
            seen = self._looking(lambda sight: self._seen(sight, ground, since, state, agent), seen, warnings)
            seen = replace(seen, calls=trace.take(self._services.root, agent))
            signals = verdicts.signals(ground, since, state, seen) or {ADVANCING: _on_track(state)}
            reading = replace(
                reading, displacement=displacement(_state(ground), state), files=tuple(seen.edits.items())
            )
            if seen.edits != _last_edits(since):
                trace.forget(self._services.root, agent)
        history.add(replace(reading, verdict=next(iter(signals))))
        return _checked(history, signals, seen, warnings)

    def _history_of(self, agent: str) -> History:
        return History(self._services.store(), agents.optional(agent))

    def _looking(self, look: Callable[[Sight], T], blind: T, warnings: list[str]) -> T:
        settings, index = self._services.open_index()
        try:
            return index.read(lambda graph, _: look(Sight(graph, self._services.root, settings.wanted())))
        except SynapsesError as error:
            warnings.append(f"judged by words alone: {error}")
            return blind

    def _seen(self, sight: Sight, ground: Reading, since: list[Reading], state: State, agent: str) -> Seen:
        def code_shared_by(goal: str) -> str | None:
            return sight.shared_code(ground.goal, goal) if goal and overlap(ground.goal, goal) < LEAST_OVERLAP else None

        def holders(path: str) -> set[bool]:
            file = Target("file", path)
            return {agents.is_same(claim.agent, agent) for claim in claims if overlaps(claim.target, file)}

        store = self._services.store()
        claims = [
            claim for claim in Board.of(store).on_code if store.checkout.is_same_worktree(claim.host, claim.worktree)
        ]
        # What another holds here is their edit, and what this agent holds is part of its task.
        edits = {path: digest for path, digest in sight.edits(ground).items() if holders(path) != {False}}
        outside = sight.outside([path for path in edits | _last_edits(since) if True not in holders(path)], ground)
        return Seen(code_shared_by(state.goal), code_shared_by(state.parent_goal), edits, outside)

    def reset(self, goal: str = "", *, agent: str = "") -> Reply:
        """Let the next check be a new ground. The reset stays in the history, with `goal` if it is given."""
        history = self._history_of(agent)
        history.add(Reading("new", "", 0, RESET, State.of(goal, "", None).goal))
        return reply("Reset. The next check is the new ground, and the history keeps this.", {"reset": True})

    def history(self, *, agent: str = "", budget: int | None = None) -> Reply:
        """List the agent's checks and resets in this worktree, newest first."""
        readings = self._history_of(agent).readings
        resets, drifting = (sum(r.verdict in kinds for r in readings) for kinds in ((RESET,), DRIFTING))
        checks = len(readings) - resets
        items = [(f"{r.number}: {_line(r)}{quotation(r.goal, 200)}", _as_json(r)) for r in reversed(readings)]
        head = f"{counted(checks, 'check')}, {drifting} of them drifting, and {counted(resets, 'reset')}."
        return sections(
            head, {"history": items}, {}, budget, {"checks": checks, "drifting": drifting, "resets": resets}
        )

    def similarity(self, goal: str, parent_goal: str = "", *, agent: str = "") -> Reply:
        """Say whether two goals are one, restated. Without the second, it is the ground's."""
        state, warnings = State.of(goal, "", None, parent_goal), list[str]()
        ground = None if state.parent_goal else self._history_of(agent).ground
        other = ground.goal if ground else state.parent_goal
        if not (state.goal and other):
            raise SynapsesError("give two statements, as `goal` and `parent_goal`, or one once there is a ground")
        shared = round(overlap(state.goal, other), 4)
        code = self._looking(lambda sight: sight.shared_code(state.goal, other), None, warnings)
        is_same = shared >= LEAST_OVERLAP or code is not None
        text = f"{'The same goal' if is_same else 'Different goals'}: overlap {shared:.2f}"
        data = {"similarity": shared, "same_code": code, "same_goal": is_same}
        return reply(text + (f", and both lead to {code}." if code else "."), data, warnings)

    def score(
        self, goal: str = "", progress: str = "", distance: float | str | None = None, *, agent: str = ""
    ) -> Reply:
        """Give a state in one line, with its displacement if there is a ground. Nothing is stored."""
        state, ground = State.of(goal, progress, distance), self._history_of(agent).ground
        moved = displacement(_state(ground), state) if ground and not state.problems else None
        text = f"{in_quotes(state.goal, 200)}: {_line(Reading('new', '', 0, '', **asdict(state), displacement=moved))}"
        text = f"{UNGRAMMATICAL}: {'; '.join(state.problems)}" if state.problems else text
        return reply(text + ".", asdict(state) | {"displacement": moved, "problems": state.problems})

    def capabilities(self) -> Reply:
        """Say what the check can and cannot do."""
        text = f"Works: {'; '.join(_WORKS)}.\nDoes not: {'; '.join(_DOES_NOT)}."
        return reply(text, {"works": list(_WORKS), "does_not": list(_DOES_NOT)})


def _as_ground(reading: Reading, sight: Sight) -> Reading:
    baseline, files = sight.baseline()
    return replace(reading, baseline=baseline, home=sight.home(reading.goal), files=tuple(files.items()))


def _state(reading: Reading) -> State:
    return State(reading.goal, reading.progress, reading.distance)


def _last_edits(since: list[Reading]) -> dict[str, str]:
    return next((dict(reading.files) for reading in reversed(since) if reading.verdict != UNGRAMMATICAL), {})


def _on_track(state: State) -> str:
    return "on track" if state.progress == ADVANCING else f"still on the ground's goal, though {state.progress}"


def _line(reading: Reading) -> str:
    parts = [one_line(reading.verdict), one_line(reading.progress and f"said {reading.progress}")]
    parts += [] if reading.distance is None else [f"distance {reading.distance:g}"]
    parts += [] if reading.displacement is None else [f"Φ {reading.displacement:.2f}"]
    return ", ".join(filter(None, parts))


def _as_json(reading: Reading) -> Json:
    names = ("number", "verdict", "goal", "parent_goal", "progress", "distance", "displacement", "saved_at")
    return {name: getattr(reading, name) for name in names}


def _checked(history: History, signals: dict[str, str], seen: Seen, warnings: list[str]) -> Reply:
    reading, ground = history.readings[-1], history.ground
    outside = [path for path in seen.outside if path in seen.edits]
    lines = [f"{verdict}: {why}. {_ADVICE.get(verdict, '')}".rstrip() for verdict, why in signals.items()]
    if ground and ground != reading and reading.displacement is not None:
        lines.append(f"Φ {reading.displacement:.2f} from the ground, {in_quotes(ground.goal, 300)}.")
    lines += [f"Other words, but the same code: {seen.same_code}."] * bool(seen.same_code)
    lines += [f"Edited outside the task's neighbourhood: {some(outside, 8)}."] * bool(outside)
    data = {
        "signals": signals,
        "ground": ground and _as_json(ground),
        "overlap": ground and round(overlap(ground.goal, reading.goal), 4),
        "same_code": seen.same_code,
        "edited": list(seen.edits),
        "outside": outside,
    }
    return reply("\n".join(lines), _as_json(reading) | data, warnings)

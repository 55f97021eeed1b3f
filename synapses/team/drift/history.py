"""Store one agent's drift readings in one checkout. All baselines and resets are kept, and the latest of the rest."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from synapses.state.records import DriftReading, format_timestamp
from synapses.state.store import StateStore
from synapses.state.view import StateView
from synapses.team import agents
from synapses.team.drift.reported_state import word_overlap
from synapses.team.drift.verdicts import DriftVerdict

_MAX_DRIFT_READINGS_KEPT = 100
_MIN_OVERLAP_TO_RESUME = 0.6  # Two different fixes in one part of the code easily share a third of their words.
_BASELINE_AND_RESET_VERDICTS = (DriftVerdict.FIRST_BASELINE, DriftVerdict.NEW_BASELINE, DriftVerdict.RESET)


class DriftHistory:
    def __init__(self, store: StateStore, agent: str) -> None:
        self._store = store
        self.agent = agent
        self._checkout_name = store.checkout.host_and_root
        self._history_id = hashlib.sha256(f"{self._checkout_name}\n{agents.fold_case(agent)}".encode()).hexdigest()[:20]
        with store.reading() as state:
            self.readings = _read_drift_history(state, self._history_id)
            # The id depends on the project's folder, so look for a history from before the folder was moved.
            for reading in () if self.readings else _newest_in_checkout(state, _BASELINE_AND_RESET_VERDICTS):
                if agents.is_same_name(reading.agent, agent):
                    self._history_id, self.readings = reading.track, _read_drift_history(state, reading.track)
                    break

    @property
    def baseline(self) -> DriftReading | None:
        return _current_drift_baseline(self.readings)

    @property
    def since_baseline(self) -> list[DriftReading]:
        baseline = self.baseline
        return [reading for reading in self.readings if baseline and reading.number > baseline.number]

    def add(self, reading: DriftReading) -> None:
        with self._store.writing() as state:
            stored = _read_drift_history(state, self._history_id)
            reading = self._with_owner_and_number(reading, stored[-1].number + 1 if stored else 1)
            self.readings = [*stored, replace(reading, saved_at=format_timestamp(state.now))]
            state.put(self.readings[-1])
            for old in self.readings[:-_MAX_DRIFT_READINGS_KEPT]:
                if old.verdict not in _BASELINE_AND_RESET_VERDICTS:
                    state.delete(DriftReading, old.id)

    def resume_after_restart(self, goal: str) -> bool:
        """Take over an exited server's unfinished history of the same goal, as a restart changes the default name."""
        if self.readings or not agents.is_default_agent_name(self.agent):
            return False
        with self._store.writing() as state:
            for baseline in _newest_in_checkout(state, (DriftVerdict.FIRST_BASELINE, DriftVerdict.NEW_BASELINE)):
                if word_overlap(baseline.goal, goal) >= _MIN_OVERLAP_TO_RESUME and agents.has_exited(baseline.agent):
                    readings = _read_drift_history(state, baseline.track)
                    if _current_drift_baseline(readings) == baseline and readings[-1].distance != 0:
                        self.readings = [self._with_owner_and_number(reading, reading.number) for reading in readings]
                        for old, adopted in zip(readings, self.readings, strict=True):
                            state.delete(DriftReading, old.id)
                            state.put(adopted)
                        return True
        return False

    def _with_owner_and_number(self, reading: DriftReading, number: int) -> DriftReading:
        owner = {"track": self._history_id, "agent": self.agent, "checkout": self._checkout_name}
        return replace(reading, id=f"{self._history_id}-{number}", number=number, **owner)


def _newest_in_checkout(state: StateView, verdicts: Sequence[str]) -> list[DriftReading]:
    readings = [reading for verdict in verdicts for reading in state.all(DriftReading, verdict=verdict)]
    checkouts = set(filter(state.is_this_checkout, {reading.checkout for reading in readings}))
    return sorted((r for r in readings if r.checkout in checkouts), key=lambda r: r.saved_at, reverse=True)


def _read_drift_history(state: StateView, history_id: str) -> list[DriftReading]:
    return sorted(state.all(DriftReading, track=history_id), key=lambda reading: reading.number)


def _current_drift_baseline(readings: Sequence[DriftReading]) -> DriftReading | None:
    latest = next((reading for reading in reversed(readings) if reading.verdict in _BASELINE_AND_RESET_VERDICTS), None)
    return None if latest is None or latest.verdict == DriftVerdict.RESET else latest

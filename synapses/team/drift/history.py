"""One agent's readings in one checkout. Grounds and resets are kept for good, and the latest of the rest."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from synapses.state.records import Reading, stamp
from synapses.state.store import Store
from synapses.state.view import View
from synapses.team import agents
from synapses.team.drift.measure import overlap
from synapses.team.drift.verdicts import GROUNDED, REGROUND, RESET

_KEPT = 100
_SAME_TASK = 0.6  # Of overlap. Two fixes in one part of the code easily share a third of their words.
_MARKS = (GROUNDED, REGROUND, RESET)


class History:
    def __init__(self, store: Store, agent: str) -> None:
        self._store = store
        self._agent = agent
        self._checkout = store.checkout.name
        self._track = hashlib.sha256(f"{self._checkout}\n{agents.folded(agent)}".encode()).hexdigest()[:20]
        with store.reading() as state:
            self.readings = _in_order(state.all(Reading, track=self._track))
            # The project's folder may have had another name.
            for mark in () if self.readings else _marks(state, _MARKS):
                if agents.is_same(mark.agent, agent):
                    self._track, self.readings = mark.track, _in_order(state.all(Reading, track=mark.track))
                    break

    @property
    def ground(self) -> Reading | None:
        return _ground_of(self.readings)

    @property
    def since_ground(self) -> list[Reading]:
        ground = self.ground
        return [reading for reading in self.readings if ground and reading.number > ground.number]

    def add(self, reading: Reading) -> None:
        with self._store.writing() as state:
            stored = _in_order(state.all(Reading, track=self._track))
            reading = self._own(reading, stored[-1].number + 1 if stored else 1)
            self.readings = [*stored, replace(reading, saved_at=stamp(state.now))]
            state.put(self.readings[-1])
            for old in self.readings[:-_KEPT]:
                if old.verdict not in _MARKS:
                    state.delete(Reading, old.id)

    def resume(self, goal: str) -> bool:
        """A restarted server has a new default name. It goes on from a dead one's ground, if that is the same task."""
        if self.readings or not agents.is_a_default(self._agent):
            return False
        with self._store.writing() as state:
            for ground in _marks(state, (GROUNDED, REGROUND)):
                if overlap(ground.goal, goal) >= _SAME_TASK and agents.has_exited(ground.agent):
                    readings = _in_order(state.all(Reading, track=ground.track))
                    if _ground_of(readings) == ground and readings[-1].distance != 0:
                        self.readings = [self._own(reading, reading.number) for reading in readings]
                        for old, own in zip(readings, self.readings, strict=True):
                            state.delete(Reading, old.id)
                            state.put(own)
                        return True
        return False

    def _own(self, reading: Reading, number: int) -> Reading:
        whose = {"track": self._track, "agent": self._agent, "checkout": self._checkout}
        return replace(reading, id=f"{self._track}-{number}", number=number, **whose)


def _marks(state: View, verdicts: Sequence[str]) -> list[Reading]:
    """Return this checkout's readings with some verdicts, newest first."""
    readings = [reading for verdict in verdicts for reading in state.all(Reading, verdict=verdict)]
    here = set(filter(state.is_this_checkout, {reading.checkout for reading in readings}))
    return sorted((each for each in readings if each.checkout in here), key=lambda each: each.saved_at, reverse=True)


def _in_order(readings: Sequence[Reading]) -> list[Reading]:
    return sorted(readings, key=lambda reading: reading.number)


def _ground_of(readings: Sequence[Reading]) -> Reading | None:
    mark = next((reading for reading in reversed(readings) if reading.verdict in _MARKS), None)
    return None if mark is None or mark.verdict == RESET else mark

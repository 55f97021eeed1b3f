"""The live claims and the tasks, at one moment."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Final, Literal, NamedTuple

from synapses.state.records import Claim, Target, Task, stamp
from synapses.state.store import Store
from synapses.state.view import View
from synapses.team.agents import is_same
from synapses.team.targets import overlaps, written

IN_PROGRESS: Final = "in_progress"
BLOCKED: Final = "blocked"


WhichTasks = Literal["none", "open", "all"]  # Those that have ended pile up, and few calls need them.


def tasks_in(state: View, which: WhichTasks) -> list[Task]:
    return [] if which == "none" else state.all(Task) if which == "all" else state.all(Task, status="open")


class Conflict(NamedTuple):
    own: Target
    claim: Claim


class Board:
    def __init__(self, now: datetime, claims: Iterable[Claim], tasks: Iterable[Task] = ()) -> None:
        self.now = now
        moment = stamp(now)
        self.live = sorted(
            (c for c in claims if c.expires_at > moment), key=lambda c: (c.claimed_at, written(c.target))
        )
        self.tasks = {task.id: task for task in sorted(tasks, key=lambda task: (task.created_at, task.id))}

    @classmethod
    def read(cls, state: View, tasks: WhichTasks = "none") -> "Board":
        return cls(state.now, state.all(Claim), tasks_in(state, tasks))

    @classmethod
    def of(cls, store: Store, tasks: WhichTasks = "none") -> "Board":
        with store.reading() as state:
            return cls.read(state, tasks)

    @property
    def on_code(self) -> list[Claim]:
        return [claim for claim in self.live if claim.target.kind != "task"]

    def held_by(self, agent: str) -> list[Claim]:
        return [claim for claim in self.live if is_same(claim.agent, agent)]

    def of_others(self, agent: str) -> list[Claim]:
        return [claim for claim in self.on_code if not is_same(claim.agent, agent)]

    def conflicts(self, targets: Iterable[Target], agent: str) -> list[Conflict]:
        others = self.of_others(agent)
        return [Conflict(own, claim) for own in targets for claim in others if overlaps(own, claim.target)]

    @cached_property
    def leases(self) -> dict[str, Claim]:
        """By task."""
        return {claim.task: claim for claim in self.live if claim.target.kind == "task"}

    def tasks_of(self, agent: str) -> list[Task]:
        return [self.tasks[id] for id, lease in self.leases.items() if is_same(lease.agent, agent) and id in self.tasks]

    def waits_for(self, task: Task) -> list[str]:
        return [id for id in task.depends_on if id in self.tasks and self.tasks[id].status == "open"]

    def status_of(self, task: Task) -> str:
        if task.status != "open":
            return task.status
        return IN_PROGRESS if task.id in self.leases else BLOCKED if self.waits_for(task) else "open"

    def dependents(self, task: Task) -> list[Task]:
        """Return the open tasks that wait for it, however indirectly."""
        found, ids = [task], {task.id}
        for earlier in found:
            later = [other for other in self._waiting.get(earlier.id, ()) if other.id not in ids]
            found += later
            ids.update(other.id for other in later)
        return found[1:]

    @cached_property
    def _waiting(self) -> dict[str, list[Task]]:
        waiting: dict[str, list[Task]] = {}
        for task in self.tasks.values():
            for id in self.waits_for(task) if task.status == "open" else ():
                waiting.setdefault(id, []).append(task)
        return waiting

    def worth(self, task: Task) -> int:
        """A task is as pressing as any that waits for it."""
        return max(other.priority for other in (task, *self.dependents(task)))

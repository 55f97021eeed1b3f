"""The board: a read-only picture of the team's unexpired claims and its tasks at one moment."""

from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from typing import Final, Literal, NamedTuple

from synapses.state.records import Claim, ClaimTarget, TeamTask, format_timestamp
from synapses.state.store import StateStore
from synapses.state.view import StateView
from synapses.team.agents import is_same_name
from synapses.team.targets import format_target, overlaps

IN_PROGRESS: Final = "in_progress"
BLOCKED: Final = "blocked"
TaskFilter = Literal["none", "open", "all"]  # Finished tasks pile up, and few calls need them.


def read_tasks(state: StateView, which: TaskFilter) -> list[TeamTask]:
    return [] if which == "none" else state.all(TeamTask) if which == "all" else state.all(TeamTask, status="open")


class ClaimConflict(NamedTuple):
    requested: ClaimTarget
    claim: Claim


class TeamBoard:
    def __init__(self, now: datetime, claims: Iterable[Claim], tasks: Iterable[TeamTask] = ()) -> None:
        self.now = now
        moment = format_timestamp(now)
        unexpired = (claim for claim in claims if claim.expires_at > moment)
        self.live_claims = sorted(unexpired, key=lambda c: (c.claimed_at, format_target(c.target)))
        self.tasks = {task.id: task for task in sorted(tasks, key=lambda task: (task.created_at, task.id))}

    @classmethod
    def read(cls, state: StateView, tasks: TaskFilter = "none") -> "TeamBoard":
        return cls(state.now, state.all(Claim), read_tasks(state, tasks))

    @classmethod
    def load(cls, store: StateStore, tasks: TaskFilter = "none") -> "TeamBoard":
        with store.reading() as state:
            return cls.read(state, tasks)

    @property
    def code_claims(self) -> list[Claim]:
        return [claim for claim in self.live_claims if claim.target.kind != "task"]

    def claims_held_by(self, agent: str) -> list[Claim]:
        return [claim for claim in self.live_claims if is_same_name(claim.agent, agent)]

    def others_code_claims(self, agent: str) -> list[Claim]:
        return [claim for claim in self.code_claims if not is_same_name(claim.agent, agent)]

    def find_conflicts(self, targets: Iterable[ClaimTarget], agent: str) -> list[ClaimConflict]:
        others = self.others_code_claims(agent)
        return [ClaimConflict(own, claim) for own in targets for claim in others if overlaps(own, claim.target)]

    @cached_property
    def leases_by_task(self) -> dict[str, Claim]:
        return {claim.task: claim for claim in self.live_claims if claim.target.kind == "task"}

    def tasks_of(self, agent: str) -> list[TeamTask]:
        held = [id for id, lease in self.leases_by_task.items() if is_same_name(lease.agent, agent)]
        return [self.tasks[id] for id in held if id in self.tasks]

    def open_dependencies(self, task: TeamTask) -> list[str]:
        return [id for id in task.depends_on if id in self.tasks and self.tasks[id].status == "open"]

    def task_status(self, task: TeamTask) -> str:
        if task.status != "open":
            return task.status
        return IN_PROGRESS if task.id in self.leases_by_task else BLOCKED if self.open_dependencies(task) else "open"

    def transitive_dependents(self, task: TeamTask) -> list[TeamTask]:
        reached, ids = [task], {task.id}
        for earlier in reached:
            later = [other for other in self._direct_dependents.get(earlier.id, ()) if other.id not in ids]
            reached += later
            ids.update(other.id for other in later)
        return reached[1:]

    @cached_property
    def _direct_dependents(self) -> dict[str, list[TeamTask]]:
        dependents: dict[str, list[TeamTask]] = {}
        for task in self.tasks.values():
            for id in self.open_dependencies(task) if task.status == "open" else ():
                dependents.setdefault(id, []).append(task)
        return dependents

    def effective_priority(self, task: TeamTask) -> int:
        """Return the highest priority among a task and all the tasks that wait for it."""
        return max(other.priority for other in (task, *self.transitive_dependents(task)))

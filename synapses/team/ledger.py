"""Every change to the claims.

Invariant: no two agents hold targets that overlap. The check and the write are in one transaction, under the project's
one lock and by the database's clock.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Final

from msgspec.structs import replace

from synapses.state.overlapping import OverlappingProjects
from synapses.state.records import Claim, Target, Task, stamp
from synapses.state.store import Store
from synapses.state.transaction import Transaction
from synapses.team.agents import is_same
from synapses.team.board import Board, Conflict, WhichTasks, tasks_in
from synapses_graph.context.reply import bytes_allowed
from synapses_graph.errors import SynapsesError

DEFAULT_TTL: Final = 1800
_MAX_TTL = 7 * 86_400
_RENEWED_AFTER = 0.1  # Of its time, so that a busy agent's every call is not a write.


def check_limits(ttl: int | None, budget: int | None) -> None:
    """Before any write, so that a call that fails has taken nothing."""
    if ttl is not None and not 1 <= ttl <= _MAX_TTL:
        raise SynapsesError(f"`ttl` must be from 1 to {_MAX_TTL} seconds, not {ttl}")
    if budget is not None:
        bytes_allowed(budget)


def due_for_renewal(board: Board, agent: str) -> list[Claim]:
    return [c for c in board.held_by(agent) if c.expires_at < _after(board.now, c.ttl * (1 - _RENEWED_AFTER))]


@contextmanager
def ledger_of(store: Store, agent: str, tasks: WhichTasks = "none") -> Iterator["Ledger"]:
    with store.claiming() as (state, overlapping):
        yield Ledger(store, state, overlapping, agent, tasks_in(state, tasks))


class Ledger:
    """Opening it is the agent's activity. A claim that has lapsed stays lapsed."""

    def __init__(
        self, store: Store, state: Transaction, overlapping: OverlappingProjects, agent: str, tasks: list[Task]
    ) -> None:
        self._store = store
        self._state = state
        self._overlapping = overlapping
        self._agent = agent
        self._claims = {claim.id: claim for claim in state.all(Claim)}
        self._tasks = {task.id: task for task in tasks}
        self.release([claim for claim in self._claims.values() if claim.expires_at <= stamp(state.now)])
        for claim in due_for_renewal(self.board(), agent):
            self._put(replace(claim, expires_at=_after(state.now, claim.ttl)))

    def board(self) -> Board:
        return Board(self._state.now, self._claims.values(), self._tasks.values())

    def grant(
        self, targets: Sequence[Target], purpose: str, ttl: int, task: str = ""
    ) -> tuple[list[Claim], list[Conflict]]:
        """All of them, or none and what is in the way."""
        others = [claim for claim in self._claims.values() if not is_same(claim.agent, self._agent)]
        # A former name is held too, as it is still the file's name in another worktree.
        names = dict.fromkeys([*targets, *map(self._state.renamed, targets if others else ())])
        conflicts = self.board().conflicts(names, self._agent)
        conflicts += Board(self._state.now, self._overlapping.claims_near(targets)).conflicts(targets, self._agent)
        conflicts += [Conflict(c.target, c) for c in others if c.target.kind == "task" and c.target in targets]
        return ([], conflicts) if conflicts else ([self._grant(target, purpose, ttl, task) for target in targets], [])

    def _grant(self, target: Target, purpose: str, ttl: int, task: str) -> Claim:
        now, same = self._state.now, (c for c in self._claims.values() if (c.target, c.task) == (target, task))
        old = next((claim for claim in same if is_same(claim.agent, self._agent)), None)
        claim = Claim(
            old.id if old else os.urandom(8).hex(),
            self._agent,
            target,
            purpose or (old.purpose if old else ""),
            task,
            ttl,
            self._store.checkout.host,
            self._store.checkout.root,
            claimed_at=old.claimed_at if old else stamp(now),
            expires_at=_after(now, ttl),
        )
        self._put(claim)
        return claim

    def release(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._state.delete(Claim, claim.id)
            del self._claims[claim.id]

    def save(self, task: Task) -> Task:
        moment = stamp(self._state.now)
        task = replace(task, agent=self._agent, created_at=task.created_at or moment, saved_at=moment)
        self._state.put(task)
        self._tasks[task.id] = task
        return task

    def _put(self, claim: Claim) -> None:
        self._state.put(claim)
        self._claims[claim.id] = claim


def _after(moment: datetime, seconds: float) -> str:
    return stamp(moment + timedelta(seconds=seconds))

"""Make every change to the claims and tasks.

Invariant: no two agents hold targets that overlap. The check and the write are in one transaction, under the project's
write lock and by the database's clock.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Final

from msgspec.structs import replace

from synapses.state.overlapping_projects import OverlappingProjects
from synapses.state.records import Claim, ClaimTarget, TeamTask, format_timestamp
from synapses.state.store import StateStore
from synapses.state.transaction import StateTransaction
from synapses.team.agents import is_same_name
from synapses.team.board import ClaimConflict, TaskFilter, TeamBoard, read_tasks
from synapses_graph.context.reply import bytes_allowed
from synapses_graph.errors import SynapsesError

DEFAULT_TTL_SECS: Final = 1800
_MAX_TTL_SECS = 7 * 86_400
_RENEWAL_TTL_SHARE = 0.9  # A claim with more of its time left is not renewed, or every call would be a write.


def validate_ttl_and_budget(ttl: int | None, budget: int | None) -> None:
    """Call this before any write, so that a call with a bad argument claims nothing."""
    if ttl is not None and not 1 <= ttl <= _MAX_TTL_SECS:
        raise SynapsesError(f"`ttl` must be from 1 to {_MAX_TTL_SECS} seconds, not {ttl}")
    if budget is not None:
        bytes_allowed(budget)


def claims_to_renew(board: TeamBoard, agent: str) -> list[Claim]:
    claims = board.claims_held_by(agent)
    return [claim for claim in claims if claim.expires_at < _expiry_time(board.now, claim.ttl * _RENEWAL_TTL_SHARE)]


@contextmanager
def open_board_writer(store: StateStore, agent: str, tasks: TaskFilter = "none") -> Iterator["BoardWriter"]:
    with store.writing_claims() as (state, overlapping):
        yield BoardWriter(state, overlapping, agent, read_tasks(state, tasks))


class BoardWriter:
    """One agent's transaction. Opening it deletes all expired claims, and renews the agent's live ones."""

    def __init__(self, state: StateTransaction, others: OverlappingProjects, agent: str, tasks: list[TeamTask]) -> None:
        self._state = state
        self._other_projects = others
        self._agent = agent
        self._claims = {claim.id: claim for claim in state.all(Claim)}
        self._tasks = {task.id: task for task in tasks}
        self.release([claim for claim in self._claims.values() if claim.expires_at <= format_timestamp(state.now)])
        for claim in claims_to_renew(self.board(), agent):
            self._put_claim(replace(claim, expires_at=_expiry_time(state.now, claim.ttl)))

    def board(self) -> TeamBoard:
        return TeamBoard(self._state.now, self._claims.values(), self._tasks.values())

    def grant(
        self, targets: Sequence[ClaimTarget], purpose: str, ttl: int, task: str = ""
    ) -> tuple[list[Claim], list[ClaimConflict]]:
        """Claim all the targets and return the claims, or claim none and return the conflicts."""
        others = [claim for claim in self._claims.values() if not is_same_name(claim.agent, self._agent)]
        # A renamed file is checked under both names, as another worktree may still use the old one.
        names = dict.fromkeys([*targets, *map(self._state.with_current_name, targets if others else ())])
        conflicts = self.board().find_conflicts(names, self._agent)
        nearby = TeamBoard(self._state.now, self._other_projects.claims_near(targets))
        conflicts += nearby.find_conflicts(targets, self._agent)
        conflicts += [ClaimConflict(c.target, c) for c in others if c.target.kind == "task" and c.target in targets]
        return ([], conflicts) if conflicts else ([self._write_claim(t, purpose, ttl, task) for t in targets], [])

    def _write_claim(self, target: ClaimTarget, purpose: str, ttl: int, task: str) -> Claim:
        now, same = self._state.now, (c for c in self._claims.values() if (c.target, c.task) == (target, task))
        old = next((claim for claim in same if is_same_name(claim.agent, self._agent)), None)
        id, claimed_at = (old.id, old.claimed_at) if old else (os.urandom(8).hex(), format_timestamp(now))
        purpose = purpose or (old.purpose if old else "")
        host, root = self._state.checkout.host, self._state.checkout.root
        claim = Claim(id, self._agent, target, purpose, task, ttl, host, root, claimed_at, _expiry_time(now, ttl))
        self._put_claim(claim)
        return claim

    def release(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self._state.delete(Claim, claim.id)
            del self._claims[claim.id]

    def save_task(self, task: TeamTask) -> TeamTask:
        moment = format_timestamp(self._state.now)
        task = replace(task, agent=self._agent, created_at=task.created_at or moment, saved_at=moment)
        self._state.put(task)
        self._tasks[task.id] = task
        return task

    def _put_claim(self, claim: Claim) -> None:
        self._state.put(claim)
        self._claims[claim.id] = claim


def _expiry_time(moment: datetime, seconds: float) -> str:
    return format_timestamp(moment + timedelta(seconds=seconds))

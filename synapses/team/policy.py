"""Settle who goes first where an agent wants code that another holds, and check what a model proposes instead.

Invariant: a ruling is advice. Nothing here or in the brain can write a claim.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from synapses.output.lists import Item
from synapses.output.user_text import quotation, some
from synapses.state.records import Claim, Target, Task
from synapses.team.board import Board
from synapses.team.coupling import Links
from synapses.team.targets import overlaps, written
from synapses_graph.text import as_name

Decision = Literal["holder_first", "you_first", "split"]


class Ruling(Struct, frozen=True):
    claim: Claim
    decision: Decision
    why: str
    now: Sequence[Target] = ()  # In a split, what the asker can take at once.
    by: Literal["policy", "model"] = "policy"


class Dispute:
    """One agent wants some targets."""

    def __init__(self, board: Board, links: Links, agent: str, wanted: Sequence[Target]) -> None:
        conflicts = board.conflicts(wanted, agent)
        self.wanted = wanted
        self.claims = list(dict.fromkeys(conflict.claim for conflict in conflicts))
        self.free = [target for target in wanted if all(target != conflict.own for conflict in conflicts)]
        self._board = board
        self._links = links
        self._agent = agent

    def rulings(self) -> list[Ruling]:
        return [self._ruling(claim) for claim in self.claims]

    def _ruling(self, claim: Claim) -> Ruling:
        if why := self._goes_before(self._agent, claim.agent):
            return Ruling(claim, "you_first", f"your task {why}")
        if self.apart:
            return Ruling(claim, "split", "no edge joins that part to what is held", self.apart)
        why = self._goes_before(claim.agent, self._agent)
        return Ruling(claim, "holder_first", f"their task {why}" if why else "they claimed it first")

    @cached_property
    def apart(self) -> list[Target]:
        return [own for own in self.free if not any(self._links.edges_between(own, c.target) for c in self.claims)]

    def _goes_before(self, one: str, other: str) -> str:
        board, first, second = self._board, self._board.tasks_of(one), self._board.tasks_of(other)
        if any(later in second for task in first for later in board.dependents(task)):
            return "has to be done before the other"
        is_ahead = first and second and max(map(board.worth, first)) > max(map(board.worth, second))
        return "has the higher priority" if is_ahead else ""

    def allows(self, ruling: Ruling) -> bool:
        if ruling.decision == "split":
            return bool(ruling.now) and all(target in self.free for target in ruling.now)
        ahead, behind = self._agent, ruling.claim.agent
        return not self._goes_before(*((behind, ahead) if ruling.decision == "you_first" else (ahead, behind)))

    def items(self, rulings: Iterable[Ruling]) -> list[Item]:
        """The policy's split is the same for every claim, and is told once."""
        items: list[Item] = []
        for text, data in map(self._item, rulings):
            items.append(("" if any(text == told for told, _ in items) else text, data))
        return items

    def _item(self, ruling: Ruling) -> Item:
        why = quotation(ruling.why and f"Model: {ruling.why}") if ruling.by == "model" else f" ({ruling.why})"
        claim, now = ruling.claim, list(map(written, ruling.now))
        holder, held = as_name(claim.agent), some([written(claim.target)])
        advice = {
            "holder_first": f"{holder} goes first on {held}: wait for its release",
            "you_first": f"You should go first on {held}: ask {holder} to release it, as it is theirs until then",
            "split": f"Split: take {some(now)} now, and leave the rest until it is released",
        }
        return advice[ruling.decision] + why, {
            "target": written(claim.target),
            "agent": claim.agent,
            "expires_at": claim.expires_at,
            "yours": [written(target) for target in self.wanted if overlaps(target, claim.target)],
            "decision": ruling.decision,
            "now": now,
            "why": ruling.why,
            "by": ruling.by,
        }


def keeps_dependencies(board: Board, order: Sequence[Task]) -> bool:
    ids = [task.id for task in order]
    return all(set(board.waits_for(task)) <= set(ids[:place]) for place, task in enumerate(order))

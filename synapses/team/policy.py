"""Decide who goes first when an agent wants code that another has claimed, and check what a model proposes instead.

Invariant: a ruling is advice. Nothing here or in the brain can write a claim.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct

from synapses.output.lists import ListItem
from synapses.output.user_text import quotation
from synapses.state.records import Claim, ClaimTarget, TeamTask
from synapses.team.board import TeamBoard
from synapses.team.coupling import CouplingFinder
from synapses.team.targets import format_target, format_targets, overlaps
from synapses_brain.tiers.choice import ConflictDecision
from synapses_graph.text import quote_unless_plain


class ConflictRuling(Struct, frozen=True):
    claim: Claim
    decision: ConflictDecision
    reason: str
    targets_to_take: Sequence[ClaimTarget] = ()  # Only a split has any.
    decided_by: Literal["policy", "model"] = "policy"


class ClaimDispute:
    """An agent's request for some targets, and the other agents' claims that overlap them."""

    def __init__(self, board: TeamBoard, finder: CouplingFinder, agent: str, requested: Sequence[ClaimTarget]) -> None:
        conflicts = board.find_conflicts(requested, agent)
        self.requested = requested
        self.conflicting_claims = list(dict.fromkeys(conflict.claim for conflict in conflicts))
        self.free = [target for target in requested if all(target != c.requested for c in conflicts)]
        self._board = board
        self._finder = finder
        self._agent = agent

    def rulings(self) -> list[ConflictRuling]:
        return [self._rule_on(claim) for claim in self.conflicting_claims]

    def _rule_on(self, claim: Claim) -> ConflictRuling:
        if reason := self._reason_to_go_first(self._agent, claim.agent):
            return ConflictRuling(claim, "you_first", f"your task {reason}")
        if self._uncoupled_targets:
            return ConflictRuling(claim, "split", "no edge joins that part to what is held", self._uncoupled_targets)
        reason = self._reason_to_go_first(claim.agent, self._agent)
        return ConflictRuling(claim, "holder_first", f"their task {reason}" if reason else "they claimed it first")

    @cached_property
    def _uncoupled_targets(self) -> list[ClaimTarget]:
        held = [claim.target for claim in self.conflicting_claims]
        return [target for target in self.free if not any(self._finder.edges_between(target, h) for h in held)]

    def _reason_to_go_first(self, one: str, other: str) -> str:
        board, first, second = self._board, self._board.tasks_of(one), self._board.tasks_of(other)
        if any(later in second for task in first for later in board.transitive_dependents(task)):
            return "has to be done before the other"
        priority = board.effective_priority
        is_ahead = first and second and max(map(priority, first)) > max(map(priority, second))
        return "has the higher priority" if is_ahead else ""

    def allows(self, ruling: ConflictRuling) -> bool:
        if ruling.decision == "split":
            return bool(ruling.targets_to_take) and set(ruling.targets_to_take) <= set(self.free)
        ahead, behind = self._agent, ruling.claim.agent
        return not self._reason_to_go_first(*((behind, ahead) if ruling.decision == "you_first" else (ahead, behind)))

    def advice_items(self, rulings: Iterable[ConflictRuling]) -> list[ListItem]:
        """Format the rulings. The policy's split is the same for every claim, so its text is given once."""
        items: list[ListItem] = []
        for text, data in map(self._advice_item, rulings):
            items.append(("" if any(text == earlier for earlier, _ in items) else text, data))
        return items

    def _advice_item(self, ruling: ConflictRuling) -> ListItem:
        reason = f" ({ruling.reason})"
        if ruling.decided_by == "model":
            reason = quotation(f"Model: {ruling.reason}") if ruling.reason else ""
        claim, now = ruling.claim, ruling.targets_to_take
        holder, held = quote_unless_plain(claim.agent), format_targets([claim.target])
        advice = {
            "holder_first": f"{holder} goes first on {held}: wait for its release",
            "you_first": f"You should go first on {held}: ask {holder} to release it, as it is theirs until then",
            "split": f"Split: take {format_targets(now)} now, and leave the rest until it is released",
        }
        return advice[ruling.decision] + reason, {
            "target": format_target(claim.target),
            "agent": claim.agent,
            "expires_at": claim.expires_at,
            "yours": [format_target(target) for target in self.requested if overlaps(target, claim.target)],
            "decision": ruling.decision,
            "now": list(map(format_target, now)),
            "why": ruling.reason,
            "by": ruling.decided_by,
        }


def respects_dependencies(board: TeamBoard, order: Sequence[TeamTask]) -> bool:
    ids = [task.id for task in order]
    return all(set(board.open_dependencies(task)) <= set(ids[:position]) for position, task in enumerate(order))

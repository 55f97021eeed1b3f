"""Add Tier 3's advice to a packet: how to settle conflicts with claims, and how to order the waiting tasks.

The fixed policy always has an answer. The model's answer replaces it only if it passes the policy's checks.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from synapses.output.lists import ListItem, append_to_packet, fit_lists
from synapses.output.user_text import join_names, quotation
from synapses.state.records import Claim, ClaimTarget, TeamTask
from synapses.team import order
from synapses.team.board import TeamBoard
from synapses.team.coupling import CouplingFinder
from synapses.team.formatting import format_coupling
from synapses.team.policy import ClaimDispute, ConflictRuling, respects_dependencies
from synapses.team.targets import format_target, overlaps, symbol_target
from synapses_graph.context.draft import MIN_LEADING_SCORE, PacketDraft
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun
from synapses_graph.index.graph import Graph
from synapses_graph.text import in_quotes, one_line

if TYPE_CHECKING:
    from synapses_brain.tiers.arbitration import PlannedTask, ProposedRuling
    from synapses_brain.tiers.model_session import ModelSession

_MAX_TARGETS, _MAX_CLAIMS, _MAX_TASKS = 6, 4, 6
_BUDGET_SHARE, _BYTES_PER_ITEM, _RESERVED_REMARK_BYTES = 0.25, 330, 100
_MAX_MODEL_REASON_CHARS = 200
_HEADINGS = {"conflicts": "Coordination: advice on the claims in your way", "order": "Coordination: the waiting tasks"}


class TeamAdvisor:
    def __init__(self, graph: Graph, draft: PacketDraft, board: TeamBoard, agent: str, budget: int) -> None:
        hits = [c.symbol for c in draft.hits_and_changes() if c.score >= MIN_LEADING_SCORE]
        wanted = list(dict.fromkeys(map(symbol_target, [*draft.focus, *hits])))[:_MAX_TARGETS]
        self._board, self._couplings = board, CouplingFinder(graph)
        self._dispute = ClaimDispute(board, self._couplings, agent, wanted)
        self._rulings = {ruling.claim: ruling for ruling in self._dispute.rulings()}
        task_couplings = order.couplings_of_tasks(board, self._couplings, agent)
        tasks = order.order_tasks(board, task_couplings, agent, _MAX_TASKS)
        self._policy_reasons = {task: order.describe_rank(board, task, task_couplings, agent) for task in tasks}
        self._task_order = dict.fromkeys(tasks, "")  # Each task maps to the model's reason for its place, if any.
        self._is_model_order = False
        self._rejected_count = 0
        item_count = len(self._rulings) + len(tasks)
        needed = _BYTES_PER_ITEM * item_count + 2 * _RESERVED_REMARK_BYTES if item_count else 0
        self.reserved_bytes = max(min(needed, int(bytes_allowed(budget) * _BUDGET_SHARE)), _RESERVED_REMARK_BYTES)

    def consult_model(self, task: str, models: "ModelSession", time_share: float) -> None:
        from synapses_brain.tiers.arbitration import ArbitrationInputs, arbitrate, by_numbered_label

        claims = by_numbered_label("C", list(self._rulings)[:_MAX_CLAIMS])
        wanted = by_numbered_label("W", self._dispute.requested if claims else ())
        tasks = by_numbered_label("T", list(self._task_order) if len(self._task_order) > 1 else ())
        if not (claims or tasks):
            return
        inputs = ArbitrationInputs(
            task,
            {label: self._describe_target(target, claims) for label, target in wanted.items()},
            {label: self._describe_claim(claim) for label, claim in claims.items()},
            {label: self._describe_task(waiting, tasks) for label, waiting in tasks.items()},
        )
        proposals = arbitrate(inputs, models, time_share)
        for proposal in {proposal.id: proposal for proposal in reversed(proposals.rulings)}.values():
            self._rejected_count += not self._adopt_ruling(proposal, claims, wanted)
        if proposals.order:
            self._rejected_count += not self._adopt_order(proposals.order, tasks)

    def _describe_target(self, target: ClaimTarget, claims: dict[str, Claim]) -> str:
        held = [label for label, claim in claims.items() if overlaps(target, claim.target)]
        links = filter(None, (self._couplings.between(target, claim.target) for claim in claims.values()))
        if target in self._dispute.free:
            return "; ".join([f"free: {format_target(target)}", *map(format_coupling, links)])
        return f"held ({', '.join(held) or 'by another'}): {format_target(target)}"

    def _describe_claim(self, claim: Claim) -> str:
        """Describe a claim without its expiry time, which would make every prompt miss the reply cache."""
        tasks = self._board.tasks_of(claim.agent)
        priority = f" at priority {self._board.effective_priority(tasks[0])}" if tasks else ""
        return f"{format_target(claim.target)}, for {in_quotes(claim.purpose, 120)}{priority}"

    def _describe_task(self, task: TeamTask, tasks: dict[str, TeamTask]) -> str:
        facts = self._policy_reasons[task]
        for label, other in tasks.items():
            facts = facts.replace(other.id, label)
        return f"{in_quotes(task.title, 80)}: {facts}; {join_names(list(map(format_target, task.targets)), 2)}"

    def _adopt_ruling(
        self, proposal: "ProposedRuling", claims: dict[str, Claim], wanted: dict[str, ClaimTarget]
    ) -> bool:
        labels = dict.fromkeys(proposal.now if proposal.decision == "split" else ())
        if proposal.id not in claims or not labels.keys() <= wanted.keys():
            return False
        why = one_line(proposal.why, _MAX_MODEL_REASON_CHARS)
        targets = [wanted[label] for label in labels]
        ruling = ConflictRuling(claims[proposal.id], proposal.decision, why, targets, "model")
        if is_allowed := self._dispute.allows(ruling):
            self._rulings[ruling.claim] = ruling
        return is_allowed

    def _adopt_order(self, steps: "list[PlannedTask]", tasks: dict[str, TeamTask]) -> bool:
        """Adopt the model's order if it respects the dependencies. Tasks that it omits follow in the policy's order."""
        if any(step.id not in tasks for step in steps):
            return False
        proposed: dict[TeamTask, str] = {}
        by_model = [(tasks[step.id], one_line(step.why, _MAX_MODEL_REASON_CHARS)) for step in steps]
        for task, why in [*by_model, *self._task_order.items()]:
            proposed.setdefault(task, why)
        self._is_model_order = respects_dependencies(self._board, list(proposed))
        self._task_order = proposed if self._is_model_order else self._task_order
        return self._is_model_order

    def append_advice(self, packet: Reply) -> Reply:
        conflicts = self._dispute.advice_items(self._rulings.values())
        items = {"conflicts": conflicts, "order": list(self._task_order_items())}
        text, lists, cut = fit_lists(items, _HEADINGS, self.reserved_bytes - _RESERVED_REMARK_BYTES)
        rejected = count_noun(self._rejected_count, "proposal")
        remarks = [f"{rejected} of the model failed the checks."] if self._rejected_count else []
        remarks += ["No claim is in your way, and no task waits."] if not conflicts and not self._task_order else []
        return append_to_packet(packet, text, {"coordination": lists}, remarks, cut, "recommendation")

    def _task_order_items(self) -> Iterator[ListItem]:
        for number, (task, why) in enumerate(self._task_order.items(), 1):
            text = f"{number}: {task.id} ({self._policy_reasons[task]}){quotation(task.title, 120)}"
            by = "model" if self._is_model_order else "policy"
            data = {"id": task.id, "title": task.title, "why": why or self._policy_reasons[task], "by": by}
            yield text + quotation(f"Model: {why}" if why else ""), data

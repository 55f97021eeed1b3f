"""Add to a packet who should go first where its code is claimed, and the order of the waiting tasks.

The policy always has an answer. A model's takes its place only where it passes the policy's checks.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from synapses.output.lists import Item, extended, fitted
from synapses.output.user_text import quotation, some
from synapses.state.records import Claim, Target, Task
from synapses.team import order
from synapses.team.board import Board
from synapses.team.coupling import Links
from synapses.team.policy import Dispute, Ruling, keeps_dependencies
from synapses.team.targets import overlaps, target_of, written
from synapses.team.wording import link_line
from synapses_graph.context.draft import CHANGED, HITS, MIN_LEADING_SCORE, Draft
from synapses_graph.context.reply import Reply, bytes_allowed, counted
from synapses_graph.index.graph import Graph
from synapses_graph.text import in_quotes, one_line

if TYPE_CHECKING:
    from synapses_brain.tiers import arbitration
    from synapses_brain.tiers.asking import Models

_MOST_WANTED, _MOST_CLAIMS, _MOST_TASKS = 6, 4, 6
_SHARE, _BYTES_AN_ITEM, _REMARK_BYTES = 0.25, 330, 100
_REASON_CHARS = 200
_HEADINGS = {"conflicts": "Coordination: advice on the claims in your way", "order": "Coordination: the waiting tasks"}


class Coordinator:
    def __init__(self, graph: Graph, draft: Draft, board: Board, agent: str, budget: int) -> None:
        hits = [
            c.symbol for c in draft.candidates.values() if c.section in (HITS, CHANGED) and c.score >= MIN_LEADING_SCORE
        ]
        wanted = list(dict.fromkeys(map(target_of, [*draft.focus, *hits])))[:_MOST_WANTED]
        self._board, self._links = board, Links(graph)
        self._dispute = Dispute(board, self._links, agent, wanted)
        self._rulings = {ruling.claim: ruling for ruling in self._dispute.rulings()}
        couplings = order.couplings_of_tasks(board, self._links, agent)
        tasks = order.plan(board, couplings, agent, _MOST_TASKS)
        self._facts = {task: order.why(board, task, couplings, agent) for task in tasks}
        self._order = dict.fromkeys(tasks, "")  # With the model's reason, if it has one.
        self._is_models_order = False
        self._refused = 0
        wished = _BYTES_AN_ITEM * (len(self._rulings) + len(tasks)) + 2 * _REMARK_BYTES
        self.room = max(min(wished * bool(self._rulings or tasks), int(bytes_allowed(budget) * _SHARE)), _REMARK_BYTES)

    def consult(self, task: str, models: "Models", share_of_time: float) -> None:
        from synapses_brain.tiers.arbitration import Situation, arbitrate, numbered

        claims = numbered("C", list(self._rulings)[:_MOST_CLAIMS])
        wanted = numbered("W", self._dispute.wanted if claims else ())
        tasks = numbered("T", list(self._order) if len(self._order) > 1 else ())
        if not (claims or tasks):
            return
        situation = Situation(
            task,
            {label: self._about_wanted(target, claims) for label, target in wanted.items()},
            {label: self._about_claim(claim) for label, claim in claims.items()},
            {label: self._about_task(one, tasks) for label, one in tasks.items()},
        )
        proposals = arbitrate(situation, models, share_of_time)
        for proposal in {proposal.id: proposal for proposal in reversed(proposals.rulings)}.values():
            self._refused += not self._take_ruling(proposal, claims, wanted)
        if proposals.order:
            self._refused += not self._take_order(proposals.order, tasks)

    def _about_wanted(self, target: Target, claims: dict[str, Claim]) -> str:
        held = [label for label, claim in claims.items() if overlaps(target, claim.target)]
        links = filter(None, (self._links.between(target, claim.target) for claim in claims.values()))
        if target in self._dispute.free:
            return "; ".join([f"free: {written(target)}", *map(link_line, links)])
        return f"held ({', '.join(held) or 'by another'}): {written(target)}"

    def _about_claim(self, claim: Claim) -> str:
        """Without its time, or no reply would be found in the cache."""
        priorities = [f" at priority {self._board.worth(task)}" for task in self._board.tasks_of(claim.agent)]
        return f"{written(claim.target)}, for {in_quotes(claim.purpose, 120)}{''.join(priorities[:1])}"

    def _about_task(self, task: Task, tasks: dict[str, Task]) -> str:
        facts = self._facts[task]
        for label, other in tasks.items():
            facts = facts.replace(other.id, label)
        return f"{in_quotes(task.title, 80)}: {facts}; {some(list(map(written, task.targets)), 2)}"

    def _take_ruling(self, proposal: "arbitration.Ruling", claims: dict[str, Claim], wanted: dict[str, Target]) -> bool:
        labels = dict.fromkeys(proposal.now if proposal.decision == "split" else ())
        if proposal.id not in claims or not labels.keys() <= wanted.keys():
            return False
        why = one_line(proposal.why, _REASON_CHARS)
        ruling = Ruling(claims[proposal.id], proposal.decision, why, [wanted[label] for label in labels], "model")
        if is_allowed := self._dispute.allows(ruling):
            self._rulings[ruling.claim] = ruling
        return is_allowed

    def _take_order(self, steps: "list[arbitration.Step]", tasks: dict[str, Task]) -> bool:
        """What it leaves out follows in the policy's order."""
        if any(step.id not in tasks for step in steps):
            return False
        proposed: dict[Task, str] = {}
        for task, why in [
            *((tasks[step.id], one_line(step.why, _REASON_CHARS)) for step in steps),
            *self._order.items(),
        ]:
            proposed.setdefault(task, why)
        self._is_models_order = keeps_dependencies(self._board, list(proposed))
        self._order = proposed if self._is_models_order else self._order
        return self._is_models_order

    def joined(self, packet: Reply) -> Reply:
        conflicts = self._dispute.items(self._rulings.values())
        items = {"conflicts": conflicts, "order": list(self._steps())}
        text, lists, cut = fitted(items, _HEADINGS, self.room - _REMARK_BYTES)
        remarks = [f"{counted(self._refused, 'proposal')} of the model failed the checks."] * bool(self._refused)
        remarks += ["No claim is in your way, and no task waits."] * (not conflicts and not self._order)
        return extended(packet, text, {"coordination": lists}, remarks, cut, "recommendation")

    def _steps(self) -> Iterator[Item]:
        for number, (task, why) in enumerate(self._order.items(), 1):
            text = f"{number}: {task.id} ({self._facts[task]}){quotation(task.title, 120)}"
            by = "model" if self._is_models_order else "policy"
            data = {"id": task.id, "title": task.title, "why": why or self._facts[task], "by": by}
            yield text + quotation(why and f"Model: {why}"), data

"""Make the packet for a task at the highest tier that can be had.

Invariant: the brain never breaks a packet. Whatever goes wrong in a tier, the one below it answers, with the reason.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import asdict, replace

from synapses.config.settings import Settings, users_brain_urls
from synapses.packets.knowledge import Guidance
from synapses_brain.faults import BrainError, UnavailableError
from synapses_brain.tiers.choice import WIDTH, Tier
from synapses_graph.context.assembler import assemble
from synapses_graph.context.draft import Draft
from synapses_graph.context.render.packet import labelled, render
from synapses_graph.context.reply import Reply
from synapses_graph.context.request import Request
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.text import as_name, one_line

if TYPE_CHECKING:
    from synapses.packets.arbitration import Coordinator
    from synapses_brain.tiers.asking import Models

T = TypeVar("T")

# Of the time that is left, what each tier plans to take, by the highest that is to be served.
_SHARES_OF_TIME = {1: (0.65,), 2: (0.3, 0.75), 3: (0.2, 0.45, 0.75)}
_WORK_OF_TIER = ("the graph alone", "reranked", "reranked and analysed", "reranked, analysed and coordinated")
_log = logging.getLogger("synapses")


def with_tier(packet: Reply, budget: int, tier: Tier, models: Sequence[str] = (), ending: str = "") -> Reply:
    names = " and ".join(map(as_name, models))
    line = f"Tier {tier.served}: {_WORK_OF_TIER[tier.served]}{names and ' by '}{names}{ending}."
    if tier.fallback_reason:
        line = f"Served as Tier {tier.served}, not {tier.requested}: {tier.fallback_reason}."
    return labelled(packet, one_line(line, 400), budget, {"tier": asdict(tier), "models": list(models)})


@dataclass
class Answering:
    """One call. `tier` goes down as tiers fail."""

    settings: Settings
    request: Request
    guidance: Guidance
    tier: Tier
    started: float  # The deadline runs from here, by the monotonic clock.
    is_a_trial: bool = False  # Then no reply is cached, no server is left alone, and no draft is stored.
    was_unavailable: bool = False
    _is_order_kept: bool = False

    def packet(self, graph: Graph) -> Reply:
        request = self.request
        draft = assemble(graph, replace(request, spare_hits=WIDTH if self.tier.served else 0))
        if self.tier.served:
            draft = self._trying(1, lambda: self._reranked(graph, draft)) or draft
        finds_violations = request.intent.name == "review" or self.tier.served > 1
        self.guidance.attach(graph, draft, request.task.text if request.task else "", is_review=finds_violations)
        coordinator = self._coordinator(graph, draft)
        held_back = coordinator.room if coordinator else 0
        analysed = self._trying(2, lambda: self._analysed(graph, draft, held_back)) if self.tier.served > 1 else None
        packet = analysed or render(graph, draft, request.budget, held_back)
        if coordinator and self.tier.served > 2:
            self._trying(3, lambda: coordinator.consult(self._task, self._models, self._share_of_time(3)))
        packet = coordinator.joined(packet) if coordinator else packet
        models = list(dict.fromkeys(self._models.used)) if self.tier.served else []
        packet = Reply(packet.markdown, packet.data | {"phase": self.guidance.phase})
        return with_tier(
            packet, request.budget, self.tier, models, ", with the graph's order kept" * self._is_order_kept
        )

    @property
    def _task(self) -> str:
        return self.request.task.text if self.request.task else "Review this code and what surrounds it."

    @cached_property
    def _models(self) -> "Models":
        from synapses_brain.tiers.asking import Models

        urls = users_brain_urls(self.request.root)
        return Models(self.settings.brain, urls, self.started, remembers=not self.is_a_trial)

    def _share_of_time(self, tier: int) -> float:
        return _SHARES_OF_TIME[self.tier.served][tier - 1]

    def _coordinator(self, graph: Graph, draft: Draft) -> "Coordinator | None":
        """Whoever asks for Tier 3 gets at least the policy's answer."""
        if self.tier.requested < 3:
            return None
        if (board := self.guidance.board) is None:
            self.tier = self.tier.lowered(2, "the claims and tasks cannot be read")
            return None

        from synapses.packets.arbitration import Coordinator

        return Coordinator(graph, draft, board, self.guidance.agent, self.request.budget)

    def _trying(self, tier: int, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except (BrainError, SynapsesError) as error:
            reason, self.was_unavailable = str(error), isinstance(error, UnavailableError)
        except Exception as error:
            _log.debug("Tier %d failed", tier, exc_info=True)
            reason = f"a fault in the brain ({type(error).__name__})"
        self.tier = self.tier.lowered(tier - 1, reason)
        return None

    def _reranked(self, graph: Graph, draft: Draft) -> Draft:
        from synapses_brain.tiers.reranking import rerank

        chosen = rerank(graph, draft, self._task, self._models, self._share_of_time(1))
        self._is_order_kept = not chosen
        return assemble(graph, replace(self.request, chosen=chosen)) if chosen else draft

    def _analysed(self, graph: Graph, draft: Draft, held_back: int) -> Reply:
        from synapses.packets.analysis import Analyst

        analyst = Analyst(self.request, self.settings, self._models, keeps_drafts=not self.is_a_trial)
        return analyst.packet(graph, draft, self._task, self.guidance.phase, held_back, self._share_of_time(2))

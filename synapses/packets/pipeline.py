"""Build the packet for a task at the highest tier that is available.

Invariant: the brain never breaks a packet. If a tier fails, the tier below answers and the packet gives the reason.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import asdict, replace

from synapses.config.settings import Settings, trusted_model_urls
from synapses.packets.knowledge import PacketKnowledge
from synapses_brain.errors import BrainError, UnavailableError
from synapses_brain.tiers.choice import RERANK_CANDIDATES, TierChoice
from synapses_graph.context.assembler import assemble_draft
from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.render.packet import insert_under_title, render_packet
from synapses_graph.context.reply import Reply
from synapses_graph.context.request import PacketRequest
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.text import one_line, quote_unless_plain

if TYPE_CHECKING:
    from synapses.packets.arbitration import TeamAdvisor
    from synapses_brain.tiers.model_session import ModelSession

T = TypeVar("T")

# For each highest tier, this gives the share of the remaining time that tiers 1, 2 and 3 plan to use.
_TIME_SHARES = {1: (0.65,), 2: (0.3, 0.75), 3: (0.2, 0.45, 0.75)}
_TIER_DESCRIPTIONS = ("the graph alone", "reranked", "reranked and analysed", "reranked, analysed and coordinated")
_log = logging.getLogger("synapses")


def with_tier_line(packet: Reply, budget: int, tier: TierChoice, models: Sequence[str] = (), ending: str = "") -> Reply:
    names = " and ".join(map(quote_unless_plain, models))
    line = f"Tier {tier.served}: {_TIER_DESCRIPTIONS[tier.served]}{f' by {names}' if names else ''}{ending}."
    if tier.fallback_reason:
        line = f"Served as Tier {tier.served}, not {tier.requested}: {tier.fallback_reason}."
    return insert_under_title(packet, one_line(line, 400), budget, {"tier": asdict(tier), "models": list(models)})


@dataclass
class PacketPipeline:
    """The state of one request for a packet. Its `tier` is lowered whenever a tier fails."""

    settings: Settings
    request: PacketRequest
    knowledge: PacketKnowledge
    tier: TierChoice
    started_at: float  # The deadline is counted from this time on the monotonic clock.
    is_evaluation: bool = False  # An evaluation caches no reply, backs off from no server and stores no draft.
    model_was_unavailable: bool = False
    _reranker_kept_order: bool = False

    def packet(self, graph: Graph) -> Reply:
        request = self.request
        draft = assemble_draft(graph, replace(request, spare_hit_count=RERANK_CANDIDATES if self.tier.served else 0))
        if self.tier.served:
            draft = self._try_tier(1, lambda: self._rerank(graph, draft)) or draft
        is_review = request.intent.name == "review" or self.tier.served > 1
        self.knowledge.attach(graph, draft, request.task.text if request.task else "", is_review=is_review)
        advisor = self._make_team_advisor(graph, draft)
        reserved = advisor.reserved_bytes if advisor else 0
        analysed = self._try_tier(2, lambda: self._analyse(graph, draft, reserved)) if self.tier.served > 1 else None
        packet = analysed or render_packet(graph, draft, request.budget, reserved)
        if advisor and self.tier.served > 2:
            self._try_tier(3, lambda: advisor.consult_model(self._task_text, self._models, self._time_share(3)))
        packet = advisor.append_advice(packet) if advisor else packet
        models = list(dict.fromkeys(self._models.used)) if self.tier.served else []
        packet = Reply(packet.markdown, packet.data | {"phase": self.knowledge.phase})
        ending = ", with the graph's order kept" if self._reranker_kept_order else ""
        return with_tier_line(packet, request.budget, self.tier, models, ending)

    @property
    def _task_text(self) -> str:
        return self.request.task.text if self.request.task else "Review this code and what surrounds it."

    @cached_property
    def _models(self) -> "ModelSession":
        from synapses_brain.tiers.model_session import ModelSession

        urls = trusted_model_urls(self.request.root)
        return ModelSession(self.settings.brain, urls, self.started_at, use_cache=not self.is_evaluation)

    def _time_share(self, tier: int) -> float:
        return _TIME_SHARES[self.tier.served][tier - 1]

    def _make_team_advisor(self, graph: Graph, draft: PacketDraft) -> "TeamAdvisor | None":
        """Return an advisor if Tier 3 was requested, so that the policy answers even when no model can."""
        if self.tier.requested < 3:
            return None
        if (board := self.knowledge.board) is None:
            self.tier = self.tier.lower_to(2, "the claims and tasks cannot be read")
            return None

        from synapses.packets.arbitration import TeamAdvisor

        return TeamAdvisor(graph, draft, board, self.knowledge.agent, self.request.budget)

    def _try_tier(self, tier: int, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except (BrainError, SynapsesError) as error:
            reason, self.model_was_unavailable = str(error), isinstance(error, UnavailableError)
        except Exception as error:
            _log.debug("Tier %d failed", tier, exc_info=True)
            reason = f"a fault in the brain ({type(error).__name__})"
        self.tier = self.tier.lower_to(tier - 1, reason)
        return None

    def _rerank(self, graph: Graph, draft: PacketDraft) -> PacketDraft:
        from synapses_brain.tiers.reranking import rerank

        chosen = rerank(graph, draft, self._task_text, self._models, self._time_share(1))
        self._reranker_kept_order = not chosen
        return assemble_draft(graph, replace(self.request, chosen_hits=chosen)) if chosen else draft

    def _analyse(self, graph: Graph, draft: PacketDraft, reserved: int) -> Reply:
        from synapses.packets.analysis import PacketAnalyzer

        analyst = PacketAnalyzer(self.request, self.settings, self._models, saves_drafts=not self.is_evaluation)
        phase = self.knowledge.phase
        return analyst.render_analysed(graph, draft, self._task_text, phase, reserved, self._time_share(2))

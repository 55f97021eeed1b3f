"""Make the packet for a task at the highest tier that can be had.

Invariant: the brain never breaks a packet. Whatever goes wrong in a tier, the one below it answers, with the reason.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import asdict, replace

from synapses.knowledge.guidance import Guidance
from synapses.settings import Settings, users_brain_urls
from synapses_brain.faults import BrainError, UnavailableError
from synapses_brain.tiers.choice import WIDTH, Tier
from synapses_graph.context.assembler import assemble
from synapses_graph.context.draft import Draft
from synapses_graph.context.packet import labelled, render
from synapses_graph.context.reply import Reply
from synapses_graph.context.request import Request
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.text import in_quotes, one_line

if TYPE_CHECKING:
    from synapses_brain.tiers.asking import Models

T = TypeVar("T")

_SHARE_OF_TIME = (0.65, 0.3)  # That Tier 1 plans to take: alone, and with Tier 2 to follow.
_WORK_OF_TIER = ("the graph alone", "reranked", "reranked and analysed")
_PLAIN_NAME = re.compile(r"[\w.:/@-]{1,80}|the reranker")  # Any other is a repository's or a server's text.
_log = logging.getLogger("synapses")


def with_tier(packet: Reply, budget: int, tier: Tier, models: Sequence[str] = (), ending: str = "") -> Reply:
    names = " and ".join(name if _PLAIN_NAME.fullmatch(name) else in_quotes(name, 60) for name in models)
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
        analysed = self._trying(2, lambda: self._analysed(graph, draft)) if self.tier.served > 1 else None
        packet = analysed or render(graph, draft, request.budget)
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

        chosen = rerank(graph, draft, self._task, self._models, _SHARE_OF_TIME[self.tier.served > 1])
        self._is_order_kept = not chosen
        return assemble(graph, replace(self.request, chosen=chosen)) if chosen else draft

    def _analysed(self, graph: Graph, draft: Draft) -> Reply:
        from synapses.findings import Analyst

        analyst = Analyst(self.request, self.settings, self._models, keeps_drafts=not self.is_a_trial)
        return analyst.packet(graph, draft, self._task, self.guidance.phase)

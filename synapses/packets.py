"""Make the packet for a task at the highest tier that can be had.

Invariant: the brain never breaks a packet. Whatever goes wrong in a tier, the one below it answers, with the reason.
"""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import asdict, replace

from synapses.knowledge.guidance import Guidance
from synapses.settings import Settings, users_brain_urls
from synapses_brain.faults import BrainError
from synapses_brain.tiers.choice import WIDTH, Tier
from synapses_graph.context.assembler import assemble
from synapses_graph.context.draft import Draft
from synapses_graph.context.packet import labelled, render
from synapses_graph.context.reply import Reply
from synapses_graph.context.request import Request
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.text import one_line

if TYPE_CHECKING:
    from synapses_brain.tiers.asking import Models

T = TypeVar("T")

_SHARE_OF_TIME = (0.65, 0.3)  # That Tier 1 plans to take: alone, and with Tier 2 to follow.
_WITHOUT_A_TASK = "Review this code and what surrounds it."
_log = logging.getLogger("synapses")


def with_tier(packet: Reply, budget: int, tier: Tier, how: str = "the graph alone") -> Reply:
    line = f"Tier {tier.served}: {how}."
    if tier.fallback_reason:
        line = f"Served as Tier {tier.served}, not {tier.requested}: {tier.fallback_reason}."
    return labelled(packet, one_line(line, 400), budget, {"tier": asdict(tier)})


class Answering:
    def __init__(self, settings: Settings, request: Request, guidance: Guidance, *, is_a_trial: bool = False) -> None:
        """A trial neither reads nor leaves anything: no cached reply, no rest for the server, no draft."""
        self._settings = settings
        self._request = request
        self._guidance = guidance
        self._is_a_trial = is_a_trial
        self._task = request.task.text if request.task else ""

    def packet(self, graph: Graph, tier: Tier, started: float | None = None) -> Reply:
        """The deadline runs from `started`, by the monotonic clock."""
        self._tier, self._models = tier, list["Models"]()
        started = time.monotonic() if started is None else started
        request = replace(self._request, spare_hits=WIDTH if tier.served else 0)
        draft = assemble(graph, request)
        if tier.served:
            draft = self._trying(1, lambda: self._reranked(graph, draft, started)) or draft
        finds_violations = request.intent.name == "review" or self._tier.served > 1
        self._guidance.attach(graph, draft, self._task, is_review=finds_violations)
        analysed = self._trying(2, lambda: self._analysed(graph, draft)) if self._tier.served > 1 else None
        packet = analysed or render(graph, draft, request.budget)
        names = list(dict.fromkeys(self._models[0].used)) if self._tier.served else []
        how = f"{'reranked and analysed' if analysed else 'reranked'} by {' and '.join(names)}"
        packet = Reply(packet.markdown, packet.data | {"phase": self._guidance.phase, "models": names})
        return (
            with_tier(packet, request.budget, self._tier, how)
            if names
            else with_tier(packet, request.budget, self._tier)
        )

    def _trying(self, tier: int, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except (BrainError, SynapsesError) as error:
            reason = str(error)
        except Exception as error:
            _log.debug("Tier %d failed", tier, exc_info=True)
            reason = f"a fault in the brain ({type(error).__name__})"
        self._tier = self._tier.lowered(tier - 1, reason)
        return None

    def _reranked(self, graph: Graph, draft: Draft, started: float) -> Draft:
        from synapses_brain.tiers.asking import Models
        from synapses_brain.tiers.reranking import rerank

        urls = users_brain_urls(self._request.root)
        self._models.append(Models(self._settings.brain, urls, started, remembers=not self._is_a_trial))
        chosen = rerank(
            graph, draft, self._task or _WITHOUT_A_TASK, self._models[0], _SHARE_OF_TIME[self._tier.served > 1]
        )
        return assemble(graph, replace(self._request, chosen=chosen)) if chosen else draft

    def _analysed(self, graph: Graph, draft: Draft) -> Reply:
        from synapses.findings import Analyst

        analyst = Analyst(self._request, self._settings, self._models[0], keeps_drafts=not self._is_a_trial)
        return analyst.packet(graph, draft, self._task or _WITHOUT_A_TASK, self._guidance.phase)

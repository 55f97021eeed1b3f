"""Add Tier 2's findings to a packet, in room that was held back for them, as quoted text."""

from collections.abc import Iterator
from contextlib import suppress

from synapses.config.settings import Settings
from synapses.knowledge.adrs.drafts import draft_json
from synapses.knowledge.adrs.suggestions import Suggestions
from synapses.knowledge.adrs.wording import draft_line
from synapses.output.lists import Item, extended, fitted
from synapses.output.user_text import quotation
from synapses_brain.faults import BrainError
from synapses_brain.tiers.analysis import Case, Finding, Risk, Suggestion, analyse
from synapses_brain.tiers.asking import Models
from synapses_graph.context.draft import Draft
from synapses_graph.context.render.packet import render
from synapses_graph.context.reply import Reply, bytes_allowed, counted
from synapses_graph.context.request import Request
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph

_SHARE, _MOST_BYTES, _LEAST_BYTES = 0.3, 2_400, 400
_REMARK_BYTES = 160
_HEADINGS = {
    "analysis": "Analysis (by the model)",
    "risks": "Risks (by the model)",
    "phase_advice": "Phase advice (by the model)",
    "suggested_adrs": "Suggested ADRs (accept_adr or dismiss_adr)",
}
_PHASE_OF_INTENT = {"plan": "planning", "review": "review", "debug": "maintenance"}


class Analyst:
    def __init__(self, request: Request, settings: Settings, models: Models, *, keeps_drafts: bool) -> None:
        self._request = request
        self._models = models
        self._suggestions = Suggestions(request.root, settings)
        self._keeps_drafts = keeps_drafts
        self._remarks: list[str] = []

    def packet(
        self, graph: Graph, draft: Draft, task: str, phase: str | None, held_back: int, share_of_time: float
    ) -> Reply:
        """The entities are settled first, so that whatever a finding cites is in the packet."""
        room = min(int(bytes_allowed(self._request.budget) * _SHARE), _MOST_BYTES)
        packet = render(graph, draft, self._request.budget, held_back=room + held_back)
        names = {entity["id"]: entity["qualified_name"] for entity in packet.data["entities"]}
        entities = [candidate for candidate in draft.candidates.values() if candidate.symbol.id in names]
        if room < _LEAST_BYTES or not entities:
            raise BrainError("the token budget is too small for an analysis")
        decided: list[str] = []
        with suppress(SynapsesError):  # The packet says so already.
            decided = self._suggestions.decided(task)
        phase = phase or _PHASE_OF_INTENT.get(self._request.intent.name, "implementation")
        findings, dropped = analyse(graph, draft, Case(task, phase, entities, decided), self._models, share_of_time)
        if dropped:
            self._remarks.append(f"{counted(dropped, 'finding')} dropped, as repeated or citing what is not here.")
        items = {
            name: list(self._drafts(graph, found))
            if name == "suggested_adrs"
            else [_item(item, names) for item in found]
            for name, found in findings
        }
        text, lists, cut = fitted(items, _HEADINGS, room - _REMARK_BYTES)
        return extended(packet, text, lists, self._remarks, cut, "finding")

    def _drafts(self, graph: Graph, suggestions: list[Suggestion]) -> Iterator[Item]:
        for item in suggestions if self._keeps_drafts else ():
            paths = [entity.partition("::")[0] for entity in item.entities]
            model, folder = self._models.used[-1], graph.location.parent
            try:
                draft = self._suggestions.offer(item.title, item.model_dump(), paths, model, folder)
            except SynapsesError:
                self._remarks.append("A suggested ADR is left out, as it could not be kept for accepting.")
            else:
                if draft:
                    yield draft_line(draft), draft_json(draft) | {"entities": item.entities}


def _item(finding: Finding, names: dict[str, str]) -> Item:
    severity = f" ({finding.severity})" if isinstance(finding, Risk) else ""
    about = ", ".join(names[entity] for entity in finding.entities)
    return f"{about}{severity}{quotation(finding.text)}", finding.model_dump()

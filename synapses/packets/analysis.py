"""Add Tier 2's findings to a packet as quoted text, in space that was reserved for them."""

from collections.abc import Iterator
from contextlib import suppress

from synapses.config.settings import Settings
from synapses.knowledge.adrs.drafts import adr_draft_json, describe_draft
from synapses.knowledge.adrs.suggestions import AdrSuggestions
from synapses.output.lists import ListItem, append_to_packet, fit_lists
from synapses.output.user_text import quotation
from synapses_brain.errors import BrainError
from synapses_brain.tiers.analysis import AnalysisFinding, AnalysisInputs, AnalysisRisk, SuggestedAdr, analyse
from synapses_brain.tiers.model_session import ModelSession
from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.render.packet import render_packet
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun
from synapses_graph.context.request import PacketRequest
from synapses_graph.errors import SynapsesError
from synapses_graph.hints import Hint
from synapses_graph.index.graph import Graph

_BUDGET_SHARE, _MAX_ANALYSIS_BYTES, _MIN_ANALYSIS_BYTES = 0.3, 2_400, 400
_RESERVED_REMARK_BYTES = 160
_ANALYSIS_SECTION_TITLES = {
    "analysis": "Analysis (by the model)",
    "risks": "Risks (by the model)",
    "phase_advice": "Phase advice (by the model)",
}
_ADR_ACTIONS = Hint("accept_adr or dismiss_adr", "synapses rules accept-adr or dismiss-adr")
_PHASE_OF_INTENT = {"plan": "planning", "review": "review", "debug": "maintenance"}


class PacketAnalyzer:
    def __init__(self, request: PacketRequest, settings: Settings, models: ModelSession, *, saves_drafts: bool) -> None:
        self._request = request
        self._models = models
        self._suggestions = AdrSuggestions(request.root, settings)
        self._saves_drafts = saves_drafts
        self._remarks: list[str] = []

    def render_analysed(
        self, graph: Graph, draft: PacketDraft, task: str, phase: str | None, reserved: int, time_share: float
    ) -> Reply:
        """Render the packet before asking the model, so that every entity that a finding cites is in it."""
        room = min(int(bytes_allowed(self._request.budget) * _BUDGET_SHARE), _MAX_ANALYSIS_BYTES)
        packet = render_packet(graph, draft, self._request.budget, held_back=room + reserved)
        names = {entity["id"]: entity["qualified_name"] for entity in packet.data["entities"]}
        entities = [candidate for candidate in draft.candidates.values() if candidate.symbol.id in names]
        if room < _MIN_ANALYSIS_BYTES or not entities:
            raise BrainError("the token budget is too small for an analysis")
        known_titles: list[str] = []
        with suppress(SynapsesError):  # The packet already has a remark about this error.
            known_titles = self._suggestions.related_titles(task)
        phase = phase or _PHASE_OF_INTENT.get(self._request.intent.name, "implementation")
        inputs = AnalysisInputs(task, phase, entities, known_titles)
        findings, dropped = analyse(graph, draft, inputs, self._models, time_share)
        if dropped:
            self._remarks.append(f"{count_noun(dropped, 'finding')} dropped, as repeated or citing what is not here.")
        items = {kind: [_finding_item(f, names) for f in group] for kind, group in findings if kind != "suggested_adrs"}
        items["suggested_adrs"] = list(self._suggested_adr_items(graph, findings.suggested_adrs))
        titles = _ANALYSIS_SECTION_TITLES | {"suggested_adrs": f"Suggested ADRs ({_ADR_ACTIONS})"}
        text, lists, cut = fit_lists(items, titles, room - _RESERVED_REMARK_BYTES)
        return append_to_packet(packet, text, lists, self._remarks, cut, "finding")

    def _suggested_adr_items(self, graph: Graph, suggestions: list[SuggestedAdr]) -> Iterator[ListItem]:
        for item in suggestions if self._saves_drafts else ():
            paths = [entity.partition("::")[0] for entity in item.entities]
            model, folder = self._models.used[-1], graph.database_path.parent
            try:
                draft = self._suggestions.offer_draft(item.title, item.model_dump(), paths, model, folder)
            except SynapsesError:
                self._remarks.append("A suggested ADR is left out, as it could not be kept for accepting.")
            else:
                if draft:
                    yield describe_draft(draft), adr_draft_json(draft) | {"entities": item.entities}


def _finding_item(finding: AnalysisFinding, names: dict[str, str]) -> ListItem:
    severity = f" ({finding.severity})" if isinstance(finding, AnalysisRisk) else ""
    cited = ", ".join(names[entity] for entity in finding.entities)
    return f"{cited}{severity}{quotation(finding.text)}", finding.model_dump()

"""Add Tier 2's findings to a packet, in room that was held back for them, as quoted text."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest

from synapses.knowledge.adrs.drafts import draft_json
from synapses.knowledge.adrs.suggestions import Suggestions
from synapses.knowledge.adrs.wording import draft_line
from synapses.knowledge.replies import Item
from synapses.knowledge.stored_text import quotation
from synapses.settings import Settings
from synapses_brain.faults import BrainError
from synapses_brain.tiers.analysis import Case, Finding, Risk, Suggestion, analyse
from synapses_brain.tiers.asking import Models
from synapses_graph.context.draft import Draft
from synapses_graph.context.packet import render
from synapses_graph.context.reply import Reply, bytes_allowed, counted, size_of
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
        self._suggestions = Suggestions(request.root, settings.adr.folder)
        self._keeps_drafts = keeps_drafts
        self._remarks: list[str] = []

    def packet(self, graph: Graph, draft: Draft, task: str, phase: str | None) -> Reply:
        """The entities are settled first, so that whatever a finding cites is in the packet."""
        room = min(int(bytes_allowed(self._request.budget) * _SHARE), _MOST_BYTES)
        packet = render(graph, draft, self._request.budget, held_back=room)
        names = {entity["id"]: entity["qualified_name"] for entity in packet.data["entities"]}
        entities = [candidate for candidate in draft.candidates.values() if candidate.symbol.id in names]
        if room < _LEAST_BYTES or not entities:
            raise BrainError("the token budget is too small for an analysis")
        decided: list[str] = []
        with suppress(SynapsesError):  # The packet says so already.
            decided = self._suggestions.decided(task)
        phase = phase or _PHASE_OF_INTENT.get(self._request.intent.name, "implementation")
        findings, dropped = analyse(graph, draft, Case(task, phase, entities, decided), self._models)
        if dropped:
            self._remarks.append(f"{counted(dropped, 'finding')} dropped, as repeated or citing what is not here.")
        items = {
            name: list(self._drafts(found)) if name == "suggested_adrs" else [_item(item, names) for item in found]
            for name, found in findings
        }
        return self._joined(packet, items, room - _REMARK_BYTES)

    def _drafts(self, suggestions: list[Suggestion]) -> Iterator[Item]:
        for item in suggestions if self._keeps_drafts else ():
            paths = [entity.partition("::")[0] for entity in item.entities]
            try:
                draft = self._suggestions.keep(item.title, item.model_dump(), paths, self._models.used[-1])
            except SynapsesError:
                self._remarks.append("A suggested ADR could not be kept: see `list_adrs`.")
            else:
                if draft:
                    yield draft_line(draft), draft_json(draft) | {"entities": item.entities}

    def _joined(self, packet: Reply, items: dict[str, list[Item]], room: int) -> Reply:
        """The sections take turns, so that each has its first finding before any has its second."""
        kept: dict[str, list[Item]] = {name: [] for name in items}
        turns = zip_longest(*([(name, item) for item in found] for name, found in items.items()))
        for name, item in filter(None, chain.from_iterable(turns)):
            cost = size_of(f"- {item[0]}\n") + (0 if kept[name] else size_of(f"\n## {_HEADINGS[name]}\n"))
            if cost <= room:
                room -= cost
                kept[name].append(item)
        omitted = packet.data["omitted"]
        if cut := sum(map(len, items.values())) - sum(map(len, kept.values())):
            self._remarks.append(f"{counted(cut, 'finding')} cut: raise token_budget.")
            omitted = [*omitted, {"what": "findings", "count": cut, "call": "this call with a larger token_budget"}]
        sections = [
            f"\n## {_HEADINGS[n]}\n" + "".join(f"- {text}\n" for text, _ in found) for n, found in kept.items() if found
        ]
        text = packet.markdown + "".join(sections) + (f"\n{' '.join(self._remarks)}\n" if self._remarks else "")
        data = {name: [data for _, data in found] for name, found in kept.items()}
        return Reply(text, packet.data | data | {"remarks": packet.data["remarks"] + self._remarks, "omitted": omitted})


def _item(finding: Finding, names: dict[str, str]) -> Item:
    severity = f" ({finding.severity})" if isinstance(finding, Risk) else ""
    about = ", ".join(names[entity] for entity in finding.entities)
    return f"{about}{severity}{quotation(finding.text)}", finding.model_dump()

"""Attach the relevant rules, ADRs, episodes and claims to a packet.

Invariant: knowledge that cannot be read never makes the packet fail. A remark says what is missing, and why.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from synapses.config.roots import SETTINGS_FILE
from synapses.config.settings import Settings
from synapses.knowledge.adrs.log import AdrLog
from synapses.knowledge.adrs.matching import match_adrs
from synapses.knowledge.episodes.matching import match_episodes
from synapses.knowledge.packet_subjects import PacketSubjects, WeightedNote
from synapses.knowledge.phases import PHASE_WEIGHTS, phase_remark, worktree_phase
from synapses.knowledge.rules.baseline import BASELINE_FILE
from synapses.knowledge.rules.matching import match_packet_violations, match_rules
from synapses.state.records import AdrDraft, Episode
from synapses.state.store import StateStore
from synapses.team import agents
from synapses.team.board import TeamBoard
from synapses.team.claim_notes import claim_notes
from synapses_graph.context.assembler import no_match_remark
from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.intents import NO_PHASE, PHASE_CHOICES
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.text import one_line

_MAX_ERROR_CHARS = 400


class PacketKnowledge:
    def __init__(
        self, root: Path, settings: Settings, phase: str | None = NO_PHASE, agent: str = "", *, with_tasks: bool = False
    ) -> None:
        """A `phase` of None means the worktree's stored phase. The claims of `agent` itself are left out."""
        if phase is not None:
            require_choice("phase", phase, PHASE_CHOICES)
        self._root = root
        self._rules = settings.rules
        self._error_remarks: list[str] = []
        self.phase = None if phase == NO_PHASE else phase
        self.agent = agents.clean_agent_name(agent)
        self.board: TeamBoard | None = None
        self._adr_log: AdrLog | None = None
        self._episodes: list[Episode] = []
        self._adr_drafts: list[AdrDraft] = []
        with self._skip_on_error("ADRs"):
            self._adr_log = AdrLog(root, settings.adr.folder)
        stored = "claims, episodes and the stored phase"
        with self._skip_on_error(stored), StateStore(root, settings.state).reading() as state:
            self.phase = worktree_phase(state) if phase is None else self.phase
            self.board = TeamBoard.read(state, "open" if with_tasks else "none")
            self._episodes = state.all(Episode)
            if PHASE_WEIGHTS[self.phase].inactive_adr:
                self._adr_drafts = state.all(AdrDraft, state="waiting")

    @contextmanager
    def _skip_on_error(self, what: str) -> Iterator[None]:
        try:
            yield
        except SynapsesError as error:
            self._error_remarks.append(f"Without {what}: {one_line(str(error), _MAX_ERROR_CHARS)}.")

    @property
    def rule_and_adr_paths(self) -> frozenset[str]:
        """The rule and ADR files, which arrive as notes. As search hits they would repeat those and displace code."""
        rule_files = frozenset([SETTINGS_FILE, BASELINE_FILE] if self._rules else [])
        return rule_files | self._adr_log.paths if self._adr_log else rule_files

    def attach(self, graph: Graph, draft: PacketDraft, task: str = "", *, is_review: bool = False) -> PacketDraft:
        weights = PHASE_WEIGHTS[self.phase]
        if is_review:
            weights = replace(weights, violation=PHASE_WEIGHTS["review"].violation)
        subjects, matches = PacketSubjects(graph, self._root, draft, task, weights), list[WeightedNote]()
        with self._skip_on_error("rules"):
            matches += match_rules(subjects, self._rules)
            matches += match_packet_violations(subjects, self._rules) if weights.violation else ()
        with self._skip_on_error("ADRs"):
            matches += match_adrs(subjects, self._adr_log, self._adr_drafts) if self._adr_log else ()
        matches += match_episodes(subjects, self._episodes)
        draft.notes += claim_notes(draft, self.board, self.agent) if self.board else ()
        draft.notes += [match.note for match in _interleave_sections(matches)]
        draft.guidance_share = weights.budget_share if draft.candidates else 1.0
        if matches and no_match_remark() in draft.remarks:
            draft.remarks[draft.remarks.index(no_match_remark())] = "No code fits these words."
        for remark in [*([phase_remark(self.phase)] if self.phase else []), *self._error_remarks]:
            draft.remark(remark)
        return draft


def _interleave_sections(matches: list[WeightedNote]) -> list[WeightedNote]:
    """Order the matches so that each further one in a section counts for less, and no section crowds out another."""
    seen = Counter[str]()

    def discounted_rank(match: WeightedNote) -> float:
        seen[match.note.section] += 1
        return seen[match.note.section] / match.weight

    return sorted(sorted(matches, key=lambda match: -match.weight), key=discounted_rank)

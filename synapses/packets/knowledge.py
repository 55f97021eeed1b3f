"""Attach to a packet the rules, ADRs, episodes and claims that bear on it.

Invariant: knowledge that cannot be read never costs the packet. A remark says what is missing, and why.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from synapses.config.roots import SETTINGS_FILE
from synapses.config.settings import Settings
from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.ties import adr_ties
from synapses.knowledge.episodes.ties import episode_ties
from synapses.knowledge.packet_subjects import PacketSubjects, Tie
from synapses.knowledge.phases import EMPHASES, phase_remark, stored_phase
from synapses.knowledge.rules.baseline import BASELINE_FILE
from synapses.knowledge.rules.ties import rule_ties, violation_ties
from synapses.state.records import AdrDraft, Episode
from synapses.state.store import Store
from synapses.team import agents
from synapses.team.board import Board
from synapses.team.ties import claim_notes
from synapses_graph.context.assembler import NO_MATCH
from synapses_graph.context.draft import Draft
from synapses_graph.context.intents import NO_PHASE, PHASE_CHOICES
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.text import one_line

_MAX_FAULT_CHARS = 400


class Guidance:
    def __init__(
        self, root: Path, settings: Settings, phase: str | None = NO_PHASE, agent: str = "", *, with_tasks: bool = False
    ) -> None:
        """A `phase` of None means the worktree's. The `agent` is not told of its own claims."""
        if phase is not None:
            require_choice("phase", phase, PHASE_CHOICES)
        self._root = root
        self._rules = settings.rules
        self._faults: list[str] = []
        self.phase = None if phase == NO_PHASE else phase
        self.agent = agents.optional(agent)
        self.board: Board | None = None
        self._log: Log | None = None
        self._episodes: list[Episode] = []
        self._drafts: list[AdrDraft] = []
        with self._or_without("ADRs"):
            self._log = Log(root, settings.adr.folder)
        with self._or_without("claims, episodes and the stored phase"):
            store = Store(root, settings.state)
            with store.reading() as state:
                self.phase = stored_phase(state, store.checkout.phase_key) if phase is None else self.phase
                self.board = Board.read(state, "open" if with_tasks else "none")
                self._episodes = state.all(Episode)
                self._drafts = state.all(AdrDraft, state="waiting") if EMPHASES[self.phase].unsettled_adr else []

    @contextmanager
    def _or_without(self, what: str) -> Iterator[None]:
        try:
            yield
        except SynapsesError as error:
            self._faults.append(f"Without {what}: {one_line(str(error), _MAX_FAULT_CHARS)}.")

    @property
    def own_files(self) -> frozenset[str]:
        """What is in these comes as notes. As hits they would say it twice, and push out the code."""
        return frozenset([SETTINGS_FILE, BASELINE_FILE] if self._rules else []).union(
            self._log.paths if self._log else ()
        )

    def attach(self, graph: Graph, draft: Draft, task: str = "", *, is_review: bool = False) -> Draft:
        emphasis = EMPHASES[self.phase]
        if is_review:
            emphasis = replace(emphasis, violation=EMPHASES["review"].violation)
        scene, ties = PacketSubjects(graph, self._root, draft, task, emphasis), list[Tie]()
        with self._or_without("rules"):
            ties += rule_ties(scene, self._rules)
            ties += violation_ties(scene, self._root, self._rules) if emphasis.violation else ()
        with self._or_without("ADRs"):
            ties += adr_ties(scene, self._log, self._drafts) if self._log else ()
        ties += episode_ties(scene, self._episodes)
        draft.notes += claim_notes(draft, self.board, self.agent) if self.board else ()
        draft.notes += [tie.note for tie in _in_turns(ties)]
        draft.guidance_share = emphasis.share if draft.candidates else 1.0
        if ties and NO_MATCH in draft.remarks:
            draft.remarks[draft.remarks.index(NO_MATCH)] = "No code fits these words."
        for remark in [*([phase_remark(self.phase)] if self.phase else []), *self._faults]:
            draft.remark(remark)
        return draft


def _in_turns(ties: list[Tie]) -> list[Tie]:
    """Each further one of a kind counts for less, so that many episodes do not push out the one rule."""
    seen = Counter[str]()

    def turn(tie: Tie) -> float:
        seen[tie.note.section] += 1
        return seen[tie.note.section] / tie.worth

    return sorted(sorted(ties, key=lambda tie: -tie.worth), key=turn)

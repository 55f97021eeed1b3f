"""Put each task to each tier. Commits are replayed in a copy of the index, and the checkout is never touched."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial

from synapses.evaluation.cases import MAX_FUNCTIONS, Case, Commit, cases_in, recent_commits
from synapses.evaluation.scores import Outcome, judge, report
from synapses.packets.knowledge import Guidance
from synapses.packets.pipeline import Answering
from synapses.services import Services
from synapses_brain.tiers.choice import Tier, choose_tier
from synapses_graph.context.intents import NO_PHASE, Intent
from synapses_graph.context.reply import Reply
from synapses_graph.context.request import Request
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.index.revision import copy_of
from synapses_graph.search.task import read_task
from synapses_graph.sources.git import is_shallow
from synapses_graph.sources.overlay import Overlay

REPLAYING = "replaying"
_HIGHEST_USUAL = 2  # Tier 3 finds the same code.
_PATIENCE = 3  # Calls in a row to a server that is down or too slow.


class Trial:
    def __init__(self, services: Services, tiers: Sequence[int], intent: Intent, budget: int) -> None:
        self._services = services
        self._settings, self._index = services.open_index()
        brain = self._settings.brain
        usual = range(min(brain.max_tier, _HIGHEST_USUAL) + 1 if brain.enabled else 1)
        self._tiers = {tier: choose_tier(tier, brain) for tier in sorted(tiers or usual)}
        self._intent = intent
        self._budget = budget
        self._outcomes: list[dict[int, Outcome]] = []
        self._failures = Counter[int]()

    def of_file(self, tasks: str) -> Reply:
        def run(graph: Graph, _: object) -> None:
            cases, self._outcomes = cases_in(tasks, graph, self._services.root), []
            for case in cases:
                self._services.progress(REPLAYING, len(self._outcomes), len(cases))
                self._outcomes.append(self._ask(graph, case))

        self._index.read(run)
        return self._report("the file")

    def of_commits(self, count: int) -> Reply:
        if count < 1:
            raise SynapsesError(f"the number of commits must be at least 1, not {count}")
        root, settings = self._services.root, self._settings
        with copy_of(self._index) as folder:
            for commit in recent_commits(root, settings.wanted()):
                self._services.progress(REPLAYING, len(self._outcomes), count)
                parent = Overlay(root, settings.working_tree(root), commit.parent, settings.wanted(), settings.limits)
                self._outcomes += Index(root, parent, folder=folder).read(partial(self._replay, commit))
                if len(self._outcomes) == count:
                    break
        if not self._outcomes:
            advice = "this clone is shallow, so fetch more of them, or " if is_shallow(root) else ""
            raise SynapsesError(
                f"no recent commit edits from 1 to {MAX_FUNCTIONS} functions outside the tests and says why: "
                f"{advice}give a file of tasks with --tasks"
            )
        return self._report("recent commits")

    def _replay(self, commit: Commit, graph: Graph, _: object) -> list[dict[int, Outcome]]:
        case = commit.case(graph, self._services.root, self._settings.wanted())
        return [self._ask(graph, case)] if case else []

    def _ask(self, graph: Graph, case: Case) -> dict[int, Outcome]:
        root, settings, outcomes = self._services.root, self._settings, {}
        guidance = Guidance(root, settings, NO_PHASE)
        request = Request(
            root,
            self._intent,
            self._budget,
            read_task(case.task),
            disabled_signals=settings.context.disabled_signals,
            wanted=settings.wanted(),
            set_aside=guidance.own_files,
        )
        if not self._outcomes and any(tier.served for tier in self._tiers.values()):
            # Not judged: it loads the model and finds its pace.
            self._packet(graph, request, guidance, choose_tier(1, settings.brain))
        for number, tier in self._tiers.items():
            started = time.monotonic()
            outcomes[number] = judge(case, self._packet(graph, request, guidance, tier), time.monotonic() - started)
        return outcomes

    def _packet(self, graph: Graph, request: Request, guidance: Guidance, tier: Tier) -> Reply:
        for number in range(1, tier.served + 1):
            if self._failures[number] >= _PATIENCE:
                tier = tier.lowered(number - 1, f"given up, after {_PATIENCE} calls in a row had failed")
        answering = Answering(self._settings, request, guidance, tier, time.monotonic(), is_a_trial=True)
        packet = answering.packet(Graph(graph.connection))  # A graph of its own, or it would find all read already.
        for number in range(1, answering.tier.served + 1):
            self._failures[number] = 0
        self._failures[answering.tier.served + 1] += answering.was_unavailable
        return packet

    def _report(self, source: str) -> Reply:
        return report({tier: [outcomes[tier] for outcomes in self._outcomes] for tier in self._tiers}, source)

"""Run each task at each tier. Commits are replayed in a copy of the index, so the checkout is never touched."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial

from synapses.evaluation.cases import MAX_EDITS_PER_COMMIT, EvalCase, ReplayedCommit, commits_to_replay, parse_cases
from synapses.evaluation.scores import CaseScore, format_eval_report, score_packet
from synapses.packets.knowledge import PacketKnowledge
from synapses.packets.pipeline import PacketPipeline
from synapses.services import Services
from synapses_brain.tiers.choice import TierChoice, choose_tier
from synapses_graph.context.intents import NO_PHASE, Intent
from synapses_graph.context.reply import Reply
from synapses_graph.context.request import PacketRequest
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.index.revision import temporary_index_copy
from synapses_graph.search.task import parse_task_text
from synapses_graph.sources.git import is_shallow

REPLAY_STAGE = "replaying"
_MAX_DEFAULT_TIER = 2  # Tier 3 finds the same code as Tier 2.
_MAX_MODEL_FAILURES = 3  # After this many calls to a server that is down or too slow, the tier is given up.


class Evaluation:
    def __init__(self, services: Services, tiers: Sequence[int], intent: Intent, budget: int) -> None:
        self._services = services
        self._settings, self._index = services.open_index()
        brain = self._settings.brain
        usual = range(min(brain.max_tier, _MAX_DEFAULT_TIER) + 1 if brain.enabled else 1)
        self._tiers = {tier: choose_tier(tier, brain) for tier in sorted(tiers or usual)}
        self._intent = intent
        self._budget = budget
        self._case_scores: list[dict[int, CaseScore]] = []
        self._failures_by_tier = Counter[int]()

    def run_tasks_file(self, tasks: str) -> Reply:
        def run(graph: Graph, _: object) -> None:
            cases, self._case_scores = parse_cases(tasks, graph, self._services.root), []
            for case in cases:
                self._services.progress(REPLAY_STAGE, len(self._case_scores), len(cases))
                self._case_scores.append(self._score_case(graph, case))

        self._index.read(run)
        return self._report("the file")

    def replay_commits(self, count: int) -> Reply:
        if count < 1:
            raise SynapsesError(f"the number of commits must be at least 1, not {count}")
        root, settings = self._services.root, self._settings
        with temporary_index_copy(self._index) as folder:
            for commit in commits_to_replay(root, settings.is_selected()):
                self._services.progress(REPLAY_STAGE, len(self._case_scores), count)
                parent = settings.revision_tree(root, commit.parent)
                self._case_scores += Index(root, parent, folder=folder).read(partial(self._replay_commit, commit))
                if len(self._case_scores) == count:
                    break
        if not self._case_scores:
            advice = "this clone is shallow, so fetch more of them, or " if is_shallow(root) else ""
            raise SynapsesError(
                f"no recent commit edits from 1 to {MAX_EDITS_PER_COMMIT} functions outside the tests and says why: "
                f"{advice}give a file of tasks with --tasks"
            )
        return self._report("recent commits")

    def _replay_commit(self, commit: ReplayedCommit, graph: Graph, _: object) -> list[dict[int, CaseScore]]:
        case = commit.to_case(graph, self._services.root, self._settings.is_selected())
        return [self._score_case(graph, case)] if case else []

    def _score_case(self, graph: Graph, case: EvalCase) -> dict[int, CaseScore]:
        root, settings, scores = self._services.root, self._settings, {}
        knowledge = PacketKnowledge(root, settings, NO_PHASE)
        request = PacketRequest(
            root,
            self._intent,
            self._budget,
            parse_task_text(case.task),
            disabled_signals=settings.context.disabled_signals,
            is_indexed_path=settings.is_selected(),
            paths_shown_as_notes=knowledge.rule_and_adr_paths,
        )
        if not self._case_scores and any(tier.served for tier in self._tiers.values()):
            # This call is not scored. It loads the model and measures its speed.
            self._run_tier(graph, request, knowledge, choose_tier(1, settings.brain))
        for number, tier in self._tiers.items():
            started = time.monotonic()
            packet = self._run_tier(graph, request, knowledge, tier)
            scores[number] = score_packet(case, packet, time.monotonic() - started)
        return scores

    def _run_tier(self, graph: Graph, request: PacketRequest, knowledge: PacketKnowledge, tier: TierChoice) -> Reply:
        for number in range(1, tier.served + 1):
            if self._failures_by_tier[number] >= _MAX_MODEL_FAILURES:
                tier = tier.lower_to(number - 1, f"given up, after {_MAX_MODEL_FAILURES} calls in a row had failed")
        pipeline = PacketPipeline(self._settings, request, knowledge, tier, time.monotonic(), is_evaluation=True)
        packet = pipeline.packet(Graph(graph.connection))  # A new Graph has no cache to flatter the timing.
        for number in range(1, pipeline.tier.served + 1):
            self._failures_by_tier[number] = 0
        self._failures_by_tier[pipeline.tier.served + 1] += pipeline.model_was_unavailable
        return packet

    def _report(self, source: str) -> Reply:
        scores_by_tier = {tier: [scores[tier] for scores in self._case_scores] for tier in self._tiers}
        return format_eval_report(scores_by_tier, source)

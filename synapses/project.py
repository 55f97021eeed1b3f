"""The public Python API. The commands and the MCP tools reach it through `synapses.operations`.

The query modules are imported where they are used: they load numpy, which a run with nothing to update never needs.
"""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from synapses.config import roots
from synapses.config.settings import Settings
from synapses.output import status
from synapses.services import Paths, Services
from synapses_brain.tiers.choice import choose_tier
from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.intents import SHOW_COMMAND_INTENT, Intent, intent_named
from synapses_graph.context.reply import Reply, bytes_allowed, split_list
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index, no_progress

if TYPE_CHECKING:
    from synapses.knowledge.adrs.api import Adrs
    from synapses.knowledge.episodes.memory import Memory
    from synapses.knowledge.rules.api import Rules
    from synapses.team.claims import Claims
    from synapses.team.drift.checks import GoalDrift
    from synapses.team.tasks import Tasks


class Project:
    """A repository and its index.

    Each method reads the settings and brings the index up to date first, so one object can be kept for any length
    of time and shared between threads. Bad input raises `SynapsesError`.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, progress: Callable[[str, int, int], None] | None = None
    ) -> None:
        """Open `path`, or else the project around the current folder.

        `progress(stage, done, total)` is called while files are indexed, and at each step of `ask`.
        """
        self._root = roots.nearest_root() if path is None else roots.given_root(path)
        self.services = Services(self._root, progress or no_progress)

    @property
    def root(self) -> Path:
        """The folder that paths in replies are relative to."""
        return self._root

    @property
    def rules(self) -> "Rules":
        from synapses.knowledge.rules.api import Rules

        return Rules(self.services)

    @property
    def adrs(self) -> "Adrs":
        from synapses.knowledge.adrs.api import Adrs

        return Adrs(self.services)

    @property
    def memory(self) -> "Memory":
        from synapses.knowledge.episodes.memory import Memory

        return Memory(self.services)

    @property
    def claims(self) -> "Claims":
        from synapses.team.claims import Claims

        return Claims(self.services)

    @property
    def tasks(self) -> "Tasks":
        from synapses.team.tasks import Tasks

        return Tasks(self.services)

    @property
    def drift(self) -> "GoalDrift":
        from synapses.team.drift.checks import GoalDrift

        return GoalDrift(self.services)

    def index(self, *, rebuild: bool = False) -> Reply:
        """Build or update the index."""
        started = time.perf_counter()
        return self.services.open_index()[1].read(
            lambda graph, report: status.index_report(graph, report, time.perf_counter() - started), rebuild=rebuild
        )

    def status(self) -> Reply:
        """Say what the index holds, which files were skipped or only partly parsed, and where the state is."""
        state = self.services.store().describe_location()
        report = self.services.open_index()[1].read(lambda graph, _: status.status_report(graph, self._root))
        return Reply(f"{report.markdown}State: {state}\n", report.data | {"state": state})

    def context(
        self,
        task: str = "",
        *,
        intent: str | None = None,
        entity: Paths = (),
        files: Paths = (),
        scope: Paths = (),
        exclude: Paths = (),
        handle: str = "",
        phase: str | None = None,
        tier: int | None = None,
        budget: int | None = None,
        agent: str = "",
    ) -> Reply:
        """Answer a task with the source that matters and its surroundings, in at most `budget` tokens."""
        started = time.monotonic()

        from synapses.packets.knowledge import PacketKnowledge
        from synapses.packets.pipeline import PacketPipeline
        from synapses_graph.context.request import PacketRequest
        from synapses_graph.search.task import parse_task_text

        settings, index = self.services.open_index()
        chosen = intent_named(settings.context.intent if intent is None else intent)
        allowed = choose_tier(tier, settings.brain)
        knowledge = PacketKnowledge(self._root, settings, phase, agent, with_tasks=allowed.requested > 2)
        request = PacketRequest(
            self._root,
            _with_configured_weights(chosen, settings).in_phase(knowledge.phase),
            _checked_budget(budget, settings),
            task=parse_task_text(task) if task.strip() or not (entity or files or chosen.name == "review") else None,
            entities=_as_list(entity),
            files=split_list(files),
            scope=split_list(scope),
            exclude=split_list(exclude),
            handles=split_list(handle),
            disabled_signals=settings.context.disabled_signals,
            is_indexed_path=settings.is_selected(),
            is_included_path=settings.is_included(),
            paths_shown_as_notes=knowledge.rule_and_adr_paths,
        )
        pipeline = PacketPipeline(settings, request, knowledge, allowed, started)
        return index.read(lambda graph, _: pipeline.packet(graph))

    def show(
        self,
        symbol: Paths,
        *,
        scope: Paths = (),
        exclude: Paths = (),
        handle: str = "",
        tier: int = 0,
        budget: int | None = None,
        agent: str = "",
    ) -> Reply:
        """Show symbols, files or ranges of lines, with their callers, callees, overrides and tests."""
        from synapses.packets.knowledge import PacketKnowledge
        from synapses_graph.context.assembler import assemble_around_entity
        from synapses_graph.context.request import PacketRequest

        settings, index = self.services.open_index()
        tokens = _checked_budget(budget, settings)
        request = PacketRequest(
            self._root,
            SHOW_COMMAND_INTENT,
            tokens,
            entities=_as_list(symbol),
            scope=split_list(scope),
            exclude=split_list(exclude),
            handles=split_list(handle),
        )
        knowledge = PacketKnowledge(self._root, settings, agent=agent)

        def assemble(graph: Graph) -> PacketDraft:
            return knowledge.attach(graph, assemble_around_entity(graph, request))

        return _graph_only_packet(index, assemble, tokens, tier, settings)

    def path(
        self,
        start: str,
        goal: str,
        *,
        scope: Paths = (),
        handle: str = "",
        tier: int = 0,
        budget: int | None = None,
        agent: str = "",
    ) -> Reply:
        """Find a chain of calls from one symbol to another. The entities are its steps, in order."""
        from synapses.packets.knowledge import PacketKnowledge
        from synapses_graph.context.call_path import draft_call_path
        from synapses_graph.context.request import path_filter
        from synapses_graph.search.lookup import find_symbols

        def assemble(graph: Graph) -> PacketDraft:
            in_scope = path_filter(graph, self._root, split_list(scope))
            starts, goals = (find_symbols(graph, self._root, end) for end in (start, goal))
            draft = draft_call_path(graph, self._root, starts, goals, in_scope)
            draft.handles = split_list(handle)
            return knowledge.attach(graph, draft)

        settings, index = self.services.open_index()
        knowledge = PacketKnowledge(self._root, settings, agent=agent)
        return _graph_only_packet(index, assemble, _checked_budget(budget, settings), tier, settings)

    def impact(
        self,
        symbols: Paths = (),
        *,
        files: Paths = (),
        diff: str | None = None,
        depth: int | None = None,
        scope: Paths = (),
        budget: int | None = None,
    ) -> Reply:
        """List the callers, overrides and tests of symbols, of files, or of what a diff changes.

        `diff` is `working` (the default, if nothing else is given), `staged`, a revision or a range.
        """
        from synapses_graph.context.impact.analysis import DEFAULT_DEPTH, ImpactRequest, analyse_impact
        from synapses_graph.context.impact.report import command_bytes_for, render_impact
        from synapses_graph.index.revision import query_at_revision
        from synapses_graph.sources.changes import resolve_diff_sides
        from synapses_graph.sources.submodules import WORKING

        settings, index = self.services.open_index()
        tokens = _checked_budget(budget, settings)
        depth = DEFAULT_DEPTH if depth is None else depth
        request = ImpactRequest(
            split_list(symbols), split_list(files), diff or None, depth, split_list(scope), command_bytes_for(tokens)
        )

        def answer(graph: Graph) -> Reply:
            found = analyse_impact(graph, self._root, request, settings.is_selected())
            return render_impact(graph, found, tokens, is_default_budget=budget is None)

        def answer_at_diff_end(working: Graph, _: object) -> Reply:
            """A staged diff or a range is judged by the code that it ends with, whatever the working tree has since."""
            end = resolve_diff_sides(self._root, diff).new if diff else WORKING
            if end == WORKING:
                return answer(working)
            return query_at_revision(working, self._root, settings.revision_tree(self._root, end), answer)

        return index.read(answer_at_diff_end)

    def search(
        self, query: str, *, mode: str = "ranked", limit: int = 10, scope: Paths = (), budget: int | None = None
    ) -> Reply:
        """List symbols by words (`ranked`), or those that hold some text (`exact`) or a pattern (`regex`)."""
        from synapses_graph.context.search_results import SearchRequest, search

        settings, index = self.services.open_index()
        tokens = _checked_budget(budget, settings)
        request = SearchRequest(
            query, mode, limit, tokens, split_list(scope), settings.context.disabled_signals, settings.is_included()
        )
        return index.read(lambda graph, _: search(graph, self._root, request))

    def map(self, *, scope: Paths = (), budget: int | None = None) -> Reply:
        """Give an overview: the frameworks, entry points, routes, data models, test commands and parts."""
        from synapses_graph.context.project_map import project_map

        settings, index = self.services.open_index()
        tokens, paths = _checked_budget(budget, settings), split_list(scope)
        return index.read(lambda graph, _: project_map(graph, self._root, tokens, paths))

    def routes(self, text: str = "", *, scope: Paths = (), budget: int | None = None) -> Reply:
        """List the routes that a URL reaches or that have some words, or else all of them, with their handlers."""
        from synapses_graph.context.routes import list_routes

        settings, index = self.services.open_index()
        tokens, paths = _checked_budget(budget, settings), split_list(scope)
        return index.read(lambda graph, _: list_routes(graph, self._root, text, paths, tokens))

    def ask(self, prompt: str, *, model: str = "") -> Reply:
        """Have the local model explore the project and answer in words. Without one, the packet is the answer."""
        from synapses.ask import ask

        return ask(self, prompt, model, progress=self.services.progress)

    def export(self, stream: TextIO, *, format: str = "jsonl") -> None:
        """Write the whole graph, sorted, as `jsonl`, `graphml`, `dot` or `mermaid`."""
        from synapses_graph.index.export import export_graph

        export_graph(self.services.open_index()[1], format, stream)

    def evaluate(
        self,
        tasks: str | None = None,
        *,
        commits: int = 20,
        tiers: Sequence[int] = (),
        intent: str = "debug",
        budget: int | None = None,
    ) -> Reply:
        """Measure each tier on recent commits, or on `tasks`: lines of JSON, each with `task` and `gold`."""
        from synapses.evaluation.runner import Evaluation

        settings = self.services.settings()
        if intent == "review":
            raise SynapsesError("the intent `review` is about uncommitted changes, and cannot be measured")
        weighted = _with_configured_weights(intent_named(intent), settings)
        evaluation = Evaluation(self.services, tiers, weighted, _checked_budget(budget, settings))
        return evaluation.replay_commits(commits) if tasks is None else evaluation.run_tasks_file(tasks)

    def phase(self, name: str | None = None, *, agent: str = "") -> Reply:
        """Give this worktree's phase, after setting it if `name` is given. `none` clears it."""
        from synapses.knowledge.phases import phase_reply

        return phase_reply(self.services.store(), name, agent)

    def export_state(self) -> Reply:
        """Give the episodes, phases, ADR drafts, tasks and drift history as one JSON object."""
        from synapses.state.transfer import export_state

        return export_state(self.services.store(), self._root)

    def import_state(self, exported: str, *, overwrite: bool = False) -> Reply:
        """Add what `export_state` gave. What is here already stays, unless `overwrite`."""
        from synapses.state.transfer import import_state

        return import_state(self.services.store(), exported, overwrite=overwrite)


def _graph_only_packet(
    index: Index, assemble: Callable[[Graph], PacketDraft], budget: int, requested_tier: int | None, settings: Settings
) -> Reply:
    """Render a packet that answers no task, and so has nothing for a model to judge."""
    from synapses.packets.pipeline import with_tier_line
    from synapses_graph.context.render.packet import render_packet

    tier = choose_tier(requested_tier, settings.brain).lower_to(0, "the brain serves only the mode `intent`")
    return index.read(lambda graph, _: with_tier_line(render_packet(graph, assemble(graph), budget), budget, tier))


def _as_list(symbols: Paths) -> list[str]:
    """The items are not split at commas here, as only the graph can tell whether a comma is part of a name."""
    return [symbol for symbol in ([symbols] if isinstance(symbols, str) else symbols) if symbol]


def _with_configured_weights(intent: Intent, settings: Settings) -> Intent:
    return intent.with_settings(getattr(settings.edge_weights, intent.name))


def _checked_budget(given: int | None, settings: Settings) -> int:
    budget = settings.context.token_budget if given is None else given
    bytes_allowed(budget)  # This refuses a bad budget before any indexing.
    return budget

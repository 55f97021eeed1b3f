"""Open a project and join the parts. This is the one thing that the front ends call.

The query modules are imported where they are used: they load numpy, which a run with nothing to update never needs.
"""

import os
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from msgspec.structs import asdict

from synapses import roots, status
from synapses.settings import Settings, load_settings
from synapses_brain.tiers.choice import choose_tier
from synapses_graph.context.draft import Draft
from synapses_graph.context.intents import SHOW, Intent, intent_named
from synapses_graph.context.reply import Reply, bytes_allowed
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index, no_progress
from synapses_graph.sources.snapshot import Snapshot

Paths = str | Sequence[str]


class Project:
    """A repository and its index.

    Each method reads the settings and brings the index up to date first, so one object can be kept for any length
    of time and shared between threads. Bad input raises `SynapsesError`.
    """

    def __init__(
        self, path: str | os.PathLike[str] | None = None, *, progress: Callable[[str, int, int], None] | None = None
    ) -> None:
        """Open `path`, or else the project around the current folder.

        `progress(stage, done, total)` is called while files are indexed.
        """
        self._root = roots.nearest_root() if path is None else roots.given_root(path)
        self._progress = progress or no_progress

    @property
    def root(self) -> Path:
        """The folder that paths in replies are relative to."""
        return self._root

    def index(self, *, rebuild: bool = False) -> Reply:
        """Build or update the index."""
        started = time.perf_counter()
        return self._open()[1].read(
            lambda graph, report: status.index_report(graph, report, time.perf_counter() - started), rebuild=rebuild
        )

    def status(self) -> Reply:
        """Say what the index holds, and which files were skipped or only partly parsed."""
        return self._open()[1].read(lambda graph, _: status.status_report(graph, self._root))

    def context(
        self,
        task: str = "",
        *,
        intent: str | None = None,
        entity: str = "",
        files: Paths = (),
        scope: Paths = (),
        exclude: Paths = (),
        phase: str | None = None,
        tier: int | None = None,
        budget: int | None = None,
    ) -> Reply:
        """Answer a task with the source that matters and its surroundings, in at most `budget` tokens."""
        from synapses_graph.context.assembler import assemble
        from synapses_graph.context.request import Request
        from synapses_graph.search.task import read_task

        settings, index = self._open()
        chosen = intent_named(settings.context.intent if intent is None else intent)
        request = Request(
            self._root,
            _tuned(chosen, settings).in_phase(phase),
            _budget(budget, settings),
            task=read_task(task) if task.strip() or not (entity or files or chosen.name == "review") else None,
            entity=entity,
            files=_listed(files),
            scope=_listed(scope),
            exclude=_listed(exclude),
            disabled_signals=settings.context.disabled_signals,
            wanted=settings.wanted(),
        )
        return _packet(index, lambda graph: assemble(graph, request), request.budget, tier, settings)

    def show(
        self, symbol: str, *, scope: Paths = (), exclude: Paths = (), tier: int = 0, budget: int | None = None
    ) -> Reply:
        """Show one symbol or file with its callers, callees, overrides and tests."""
        from synapses_graph.context.assembler import assemble_around
        from synapses_graph.context.request import Request

        settings, index = self._open()
        request = Request(
            self._root, SHOW, _budget(budget, settings), entity=symbol, scope=_listed(scope), exclude=_listed(exclude)
        )
        return _packet(index, lambda graph: assemble_around(graph, request), request.budget, tier, settings)

    def path(self, start: str, goal: str, *, scope: Paths = (), tier: int = 0, budget: int | None = None) -> Reply:
        """Find a chain of calls from one symbol to another. The entities are its steps, in order."""
        from synapses_graph.context.call_path import assemble_path
        from synapses_graph.context.request import path_filter
        from synapses_graph.search.lookup import find

        def assemble(graph: Graph) -> Draft:
            in_scope = path_filter(graph, self._root, _listed(scope))
            return assemble_path(graph, find(graph, self._root, start), find(graph, self._root, goal), in_scope)

        settings, index = self._open()
        return _packet(index, assemble, _budget(budget, settings), tier, settings)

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
        from synapses_graph.context.impact.analysis import DEFAULT_DEPTH, Question, analyse
        from synapses_graph.context.impact.report import fitting_budget, render

        settings, index = self._open()
        tokens = _budget(budget, settings)
        question = Question(
            _listed(symbols), _listed(files), diff or None, DEFAULT_DEPTH if depth is None else depth, _listed(scope)
        )

        def answer(graph: Graph, _: object) -> Reply:
            found = analyse(graph, self._root, question, settings.wanted())
            return render(graph, found, fitting_budget(found, tokens) if budget is None else tokens)

        return index.read(answer)

    def search(
        self, query: str, *, mode: str = "ranked", limit: int = 10, scope: Paths = (), budget: int | None = None
    ) -> Reply:
        """List symbols by words (`ranked`), or those that hold some text (`exact`) or a pattern (`regex`)."""
        from synapses_graph.context.results import Search, search

        settings, index = self._open()
        wanted = Search(
            query, mode, limit, _budget(budget, settings), _listed(scope), settings.context.disabled_signals
        )
        return index.read(lambda graph, _: search(graph, self._root, wanted))

    def map(self, *, scope: Paths = (), budget: int | None = None) -> Reply:
        """Give an overview: the parts of the project, their most used symbols and what each imports."""
        from synapses_graph.context.overview import overview
        from synapses_graph.context.request import path_filter

        settings, index = self._open()
        tokens = _budget(budget, settings)
        return index.read(lambda graph, _: overview(graph, tokens, path_filter(graph, self._root, _listed(scope))))

    def export(self, stream: TextIO, *, format: str = "jsonl") -> None:
        """Write the whole graph, sorted, as `jsonl`, `graphml`, `dot` or `mermaid`."""
        from synapses_graph.index.export import write_export

        write_export(self._open()[1], format, stream)

    def _open(self) -> tuple[Settings, Index]:
        settings = load_settings(roots.given_root(self._root))
        return settings, Index(self._root, self._snapshot(settings), self._progress, selection=settings.selection)

    def _snapshot(self, settings: Settings) -> Snapshot:
        return settings.working_tree(self._root)


def _packet(
    index: Index, assemble: Callable[[Graph], Draft], budget: int, requested_tier: int | None, settings: Settings
) -> Reply:
    from synapses_graph.context.packet import render

    tier = choose_tier(requested_tier, settings.brain)

    def answer(graph: Graph, _: object) -> Reply:
        draft = assemble(graph)
        if tier.fallback_reason:
            draft.remarks.insert(0, f"Served as Tier {tier.served}, not {tier.requested}: {tier.fallback_reason}.")
        reply = render(graph, draft, budget)
        return Reply(reply.markdown, reply.data | {"tier": asdict(tier)})

    return index.read(answer)


def _tuned(intent: Intent, settings: Settings) -> Intent:
    return intent.tuned(getattr(settings.edge_weights, intent.name))


def _budget(given: int | None, settings: Settings) -> int:
    budget = settings.context.token_budget if given is None else given
    bytes_allowed(budget)  # A bad one is refused before any indexing.
    return budget


def _listed(paths: Paths) -> list[str]:
    """Each item may itself be a comma-separated list. A comma in an id's parameter types does not separate."""
    items = [paths] if isinstance(paths, str) else paths
    return [part.strip() for item in items for part in re.split(r",(?![^(]*\))", item) if part.strip()]

"""Gather what the page shows, and write it.

Invariant: the repository's text reaches the page only as JSON, which the script puts into text nodes. The page's own
policy lets nothing else run or load.
"""

import base64
import hashlib
import json
import logging
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from string import Template

from synapses.config.settings import Settings, load_settings
from synapses.files.text_file import write_whole
from synapses.project import Project
from synapses.services import index_of, split_list
from synapses.state.store import Store
from synapses.team.board import Board
from synapses.view.module_map import module_map
from synapses.view.packet_graph import packet_graph
from synapses_graph.context.reply import Reply, counted
from synapses_graph.context.request import path_filter
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

_log = logging.getLogger("synapses")


class Drawing:
    def __init__(
        self, project: Project, task: str, *, intent: str | None, scope: Sequence[str], budget: int | None
    ) -> None:
        root, settings = project.root, load_settings(project.root)
        wants_packet = task.strip() or intent
        packet = project.context(task, intent=intent, scope=scope, budget=budget) if wants_packet else None
        violations, board = project.rules.check(baseline=False).data["violations"], _board(root, settings)

        def draw(graph: Graph, _: object) -> tuple[Json, Path]:
            modules = module_map(graph, path_filter(graph, root, split_list(scope)), violations, board)
            data = {"name": root.name, "map": modules, "packet": packet and packet_graph(graph, task, packet)}
            return data, graph.location.with_name("view.html")

        self._data, self._usual_file = index_of(root, settings).read(draw)
        self.html = _page(self._data)

    def save(self, output: str | None) -> Reply:
        file = self._usual_file if output is None else Path(os.path.realpath(os.path.expanduser(output)))
        write_whole(file, self.html.encode())
        modules, packet = self._data["map"], self._data["packet"]
        counts = {"modules": len(modules["boxes"]), **{n: len(modules[n]) for n in ("cycles", "violations", "claims")}}
        told = ", ".join(counted(count, name[:-1]) for name, count in counts.items())
        told += f", and a packet of {counted(packet['entities'], 'symbol')}" if packet else ""
        return Reply(
            f"Wrote {file}: {told}.\n", {"path": str(file), **counts, "entities": packet and packet["entities"]}
        )


def _board(root: Path, settings: Settings) -> Board:
    try:
        return Board.of(Store(root, settings.state))
    except SynapsesError as error:
        _log.warning("the claims are left out: %s", error)
        return Board(datetime.now(UTC), ())


def _page(data: Json) -> str:
    frame, style, script = (
        (files("synapses.view") / f"page.{ending}").read_text(encoding="utf-8") for ending in ("html", "css", "js")
    )
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:"
    inert = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c").replace(">", "\\u003e")
    return Template(frame).substitute(policy=policy, style=style, script=script, data=inert)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

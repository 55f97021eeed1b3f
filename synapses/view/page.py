"""Gather the data that the page shows, and write the page.

Invariant: the repository's text reaches the page only as JSON, which the script puts into text nodes. The page's
content security policy lets nothing else run or load.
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
from synapses.files.text_file import write_atomically
from synapses.project import Project
from synapses.services import open_unwatched_index
from synapses.state.store import StateStore
from synapses.team.board import TeamBoard
from synapses.view.module_map import module_map
from synapses.view.packet_graph import packet_graph
from synapses_graph.context.reply import Reply, count_noun, split_list
from synapses_graph.context.request import path_filter
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

_log = logging.getLogger("synapses")


class HtmlPage:
    def __init__(
        self, project: Project, task: str, *, intent: str | None, scope: Sequence[str], budget: int | None
    ) -> None:
        root, settings = project.root, load_settings(project.root)
        wants_packet = task.strip() or intent
        packet = project.context(task, intent=intent, scope=scope, budget=budget) if wants_packet else None
        violations, board = project.rules.check(baseline=False).data["violations"], _read_claims(root, settings)

        def draw(graph: Graph, _: object) -> tuple[Json, Path]:
            modules = module_map(graph, path_filter(graph, root, split_list(scope)), violations, board)
            diagram = packet_graph(graph, task, packet) if packet else None
            return {"name": root.name, "map": modules, "packet": diagram}, graph.database_path.with_name("view.html")

        self._data, self._default_output = open_unwatched_index(root, settings).read(draw)
        self.html = _render_html(self._data)

    def save(self, output: str | None) -> Reply:
        file = self._default_output if output is None else Path(os.path.realpath(os.path.expanduser(output)))
        write_atomically(file, self.html.encode())
        modules, packet = self._data["map"], self._data["packet"]
        counts = {"modules": len(modules["boxes"]), **{n: len(modules[n]) for n in ("cycles", "violations", "claims")}}
        summary = ", ".join(count_noun(count, name[:-1]) for name, count in counts.items())
        summary += f", and a packet of {count_noun(packet['entities'], 'symbol')}" if packet else ""
        data = {"path": str(file), **counts, "entities": packet["entities"] if packet else None}
        return Reply(f"Wrote {file}: {summary}.\n", data)


def _read_claims(root: Path, settings: Settings) -> TeamBoard:
    try:
        return TeamBoard.load(StateStore(root, settings.state))
    except SynapsesError as error:
        _log.warning("the claims are left out: %s", error)
        return TeamBoard(datetime.now(UTC), ())


def _render_html(data: Json) -> str:
    folder = files("synapses.view")
    template, style, script = ((folder / f"page.{suffix}").read_text("utf-8") for suffix in ("html", "css", "js"))
    policy = f"default-src 'none'; style-src {_csp_hash(style)}; script-src {_csp_hash(script)}; img-src data:"
    escaped = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c").replace(">", "\\u003e")
    return Template(template).substitute(policy=policy, style=style, script=script, data=escaped)


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

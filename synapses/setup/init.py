"""`synapses init`: settings, index, agents and hook, and then a query to try. A second run changes nothing."""

import json
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from synapses.config.roots import SETTINGS_FILE
from synapses.config.schema import schema_text
from synapses.config.settings import load_settings
from synapses.files.text_file import TextFile
from synapses.hooks import setup
from synapses.project import Project
from synapses.services import index_of
from synapses.setup.clients.catalog import CLIENTS, Client
from synapses.setup.clients.connection import connect, is_working
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, Json, Symbol
from synapses_graph.sources.git import common_directory
from synapses_graph.sources.snapshot import INDEX_FOLDER

_SCHEMA_FILE = f"{INDEX_FOLDER}/synapses.schema.json"  # No copy is on the web, and this one is of the right version.
_NEW_SETTINGS = json.dumps({"$schema": f"./{_SCHEMA_FILE}", "exclude": [], "rules": []}, indent=2) + "\n"
# A sample that is long enough to read and has few enough callers to list.
_SAMPLE_LINES, _SAMPLE_CALLERS, _SAMPLES_TRIED = range(6, 61), range(2, 16), 500


class InitOptions(Struct, frozen=True):
    clients: Sequence[Client]  # If none, those that seem to be in use are offered.
    with_hook: bool
    is_portable: bool


class Onboarding:
    def __init__(self, project: Project, wishes: InitOptions, agrees: Callable[[str], bool]) -> None:
        self._project, self._root, self._wishes, self._agrees = project, project.root, wishes, agrees
        self._lines: list[str] = []
        self._for_this_machine: list[str] = []
        self._has_changed = self.has_failed = False

    def run(self, indexed: Reply) -> Reply:
        skipped = len(indexed.data["skipped"])
        totals = f"{counted(indexed.data['files'], 'file')} and {counted(indexed.data['symbols'], 'symbol')}"
        self._say(f"Index: {totals}" + f"; `synapses status` lists {skipped:,} skipped" * bool(skipped))
        self._settings()
        agents = [self._agent(client) for client in self._wishes.clients or self._found()]
        if not agents:
            self._say(f"Agents: none was found. `synapses connect CLIENT` takes {', '.join(CLIENTS)}")
        if self._for_this_machine:
            files = " and ".join(self._for_this_machine)
            self._say(f"To commit {files}, first take this machine's paths out: `synapses init --portable`")
        hook, (sample, advice) = self._hook(), self._sample()
        data = {"changed": self._has_changed, "index": indexed.data, "clients": agents, "hook": hook, "sample": sample}
        head = f"# Synapses is {'partly ' * self.has_failed}set up in {self._root}"
        return Reply("\n".join([head, *self._lines, "", advice, ""]), data)

    def _say(self, line: str) -> None:
        self._lines.append(f"- {line}")

    def _settings(self) -> None:
        file = TextFile(self._root, SETTINGS_FILE)
        is_new = not file.exists and file.save(_NEW_SETTINGS)
        self._has_changed |= is_new
        if (self._root / INDEX_FOLDER).is_dir():
            with suppress(SynapsesError):  # It is only a help to editors.
                TextFile(self._root, _SCHEMA_FILE).save(schema_text())
        self._say(f"Settings: {SETTINGS_FILE}, {'new: commit it' if is_new else 'left as it is'}")

    def _found(self) -> list[Client]:
        return [client for client in CLIENTS.values() if client.is_in_use(self._root)]

    def _agent(self, client: Client) -> Json:
        """One client's broken file does not stop the others."""
        outcome, detail = "connected", "connected already"
        try:
            if self._wishes.is_portable or not is_working(self._root, client):
                outcome, detail = self._offer(client)
        except SynapsesError as error:
            outcome, detail = "failed", f"not connected, as {error}"
            self.has_failed = True
        self._say(f"{client.title}: {detail}")
        return {"client": client.name, "status": outcome, "detail": detail}

    def _offer(self, client: Client) -> tuple[str, str]:
        plan = connect(self._root, client, is_portable=self._wishes.is_portable, dry_run=True)
        files = " and ".join(file["path"] for file in plan.data["files"])
        if not files:
            return "connected", "connected already"
        if not (self._wishes.clients or self._agrees(f"Connect {client.title}, by editing {files}?")):
            return "declined", f"found. `synapses connect {client.name}` connects it"
        connect(self._root, client, is_portable=self._wishes.is_portable)
        self._has_changed = True
        if not (self._wishes.is_portable or client.is_for_all_projects):
            self._for_this_machine.append(client.path)
        return "connected", f"connected in {files}. Now {client.next_step}"

    def _hook(self) -> str:
        if not self._wishes.with_hook or common_directory(self._root) is None:
            return "off"
        outcome, detail = "installed", "installed"
        try:
            if setup.condition(self._root)[0]:
                detail = "installed already"
            elif self._agrees("Check the rules and refresh the index before each commit, by a line in git's hook?"):
                setup.install(self._root)
                self._has_changed = True
            else:
                outcome, detail = "declined", "`synapses hook install` adds it"
        except SynapsesError as error:
            outcome, detail = "failed", f"not installed, as {error}"
            self.has_failed = True
        self._say(f"Commit hook: {detail}")
        return outcome

    def _sample(self) -> tuple[str, str]:
        name = _sample_name(self._root)
        if name is None:
            return "synapses map", "Try `synapses map`, or `synapses context` with a task in plain words."
        task = f"Change {name}"
        packet = self._project.context(task, intent="modify", tier=0).data
        sections = [entity["section"] for entity in packet["entities"]]
        found = " and ".join(counted(sections.count(f"{n}s"), n) for n in ("caller", "test") if f"{n}s" in sections)
        command = f"synapses context {_for_a_shell(task)} --intent modify"
        return command, (
            f"Try this, which gives its source{found and ' with '}{found} in {packet['tokens']:,} tokens:\n\n"
            f"    {command}\n\n`synapses view` draws the project, and `synapses doctor` checks the set-up."
        )


def _for_a_shell(text: str) -> str:
    """Double quotes work on Windows too."""
    return f'"{text}"' if re.fullmatch(r"[\w. ]+", text) else shlex.quote(text)


def _sample_name(root: Path) -> str | None:
    def choose(graph: Graph, _: object) -> str | None:
        uses = graph.outside_uses()
        most_used = graph.symbols(sorted(uses, key=lambda key: -uses[key])[:_SAMPLES_TRIED])
        functions = [symbol for symbol in most_used if symbol.kind in CALLABLE_KINDS and not symbol.is_test]
        best = max(sorted(functions, key=lambda symbol: symbol.id), key=lambda s: _merit(graph, s), default=None)
        return best.qualified_name if best else None

    return index_of(root, load_settings(root)).read(choose)


def _merit(graph: Graph, symbol: Symbol) -> tuple[int, int]:
    callers = graph.symbols({edge.source for edge in graph.edges_to(symbol.key, EdgeKind.CALLS)})
    in_product = sum(not caller.is_test for caller in callers)
    marks = (
        len(graph.definitions_named(symbol.name)) == 1 and not symbol.is_constructor,
        len(parts_of(symbol.qualified_name)) > 1,  # One plain word reads as English in a task.
        symbol.line_count in _SAMPLE_LINES,
        in_product in _SAMPLE_CALLERS,
        in_product < len(callers),
        bool(symbol.doc),
    )
    return sum(marks), in_product

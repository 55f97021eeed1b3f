"""Run `synapses init`: set up settings, index, clients and hook, and suggest a query. A second run changes nothing."""

import json
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from synapses.config.roots import SETTINGS_FILE
from synapses.config.schema import settings_schema_json
from synapses.config.settings import load_settings
from synapses.files.text_file import TextFile
from synapses.hooks import setup
from synapses.project import Project
from synapses.services import open_unwatched_index
from synapses.setup.clients.catalog import CLIENTS, AgentClient
from synapses.setup.clients.connection import connect_client, has_working_server_entry
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, Json, Symbol
from synapses_graph.sources.git import git_common_dir
from synapses_graph.sources.snapshot import INDEX_FOLDER

# The JSON schema is written locally, as no copy is on the web and this one matches the installed version.
_JSON_SCHEMA_FILE = f"{INDEX_FOLDER}/synapses.schema.json"
_INITIAL_SETTINGS_TEXT = json.dumps({"$schema": f"./{_JSON_SCHEMA_FILE}", "exclude": [], "rules": []}, indent=2) + "\n"
# The function in the example query should be long enough to read, and have few enough callers to list.
_EXAMPLE_LINE_RANGE, _EXAMPLE_CALLER_RANGE = range(6, 61), range(2, 16)
_MAX_EXAMPLE_CANDIDATES = 500


class InitOptions(Struct, frozen=True):
    clients: Sequence[AgentClient]  # If this is empty, the clients that seem to be in use are offered.
    with_hook: bool
    is_portable: bool


class Initializer:
    def __init__(self, project: Project, options: InitOptions, confirm: Callable[[str], bool]) -> None:
        self._project, self._root, self._options, self._confirm = project, project.root, options, confirm
        self._report_lines: list[str] = []
        self._files_with_local_paths: list[str] = []
        self._has_changed = self.has_failed = False

    def run(self, indexed: Reply) -> Reply:
        skipped = len(indexed.data["skipped"])
        totals = f"{count_noun(indexed.data['files'], 'file')} and {count_noun(indexed.data['symbols'], 'symbol')}"
        self._report(f"Index: {totals}" + (f"; `synapses status` lists {skipped:,} skipped" if skipped else ""))
        self._create_settings_file()
        clients = self._options.clients or [client for client in CLIENTS.values() if client.is_in_use(self._root)]
        agents = list(map(self._set_up_client, clients))
        if not agents:
            self._report(f"Agents: none was found. `synapses connect CLIENT` takes {', '.join(CLIENTS)}")
        if self._files_with_local_paths:
            files = " and ".join(self._files_with_local_paths)
            self._report(f"To commit {files}, first take this machine's paths out: `synapses init --portable`")
        hook, (sample, advice) = self._offer_commit_hook(), self._suggest_first_query()
        data = {"changed": self._has_changed, "index": indexed.data, "clients": agents, "hook": hook, "sample": sample}
        head = f"# Synapses is {'partly ' if self.has_failed else ''}set up in {self._root}"
        return Reply("\n".join([head, *self._report_lines, "", advice, ""]), data)

    def _report(self, line: str) -> None:
        self._report_lines.append(f"- {line}")

    def _create_settings_file(self) -> None:
        file = TextFile(self._root, SETTINGS_FILE)
        is_new = not file.exists and file.save(_INITIAL_SETTINGS_TEXT)
        self._has_changed |= is_new
        if (self._root / INDEX_FOLDER).is_dir():
            with suppress(SynapsesError):  # The schema only helps editors, so init goes on without it.
                TextFile(self._root, _JSON_SCHEMA_FILE).save(settings_schema_json())
        self._report(f"Settings: {SETTINGS_FILE}, {'new: commit it' if is_new else 'left as it is'}")

    def _set_up_client(self, client: AgentClient) -> Json:
        """Report an error and go on, so that one client's broken file does not stop the others."""
        outcome, detail = "connected", "connected already"
        try:
            if self._options.is_portable or not has_working_server_entry(self._root, client):
                outcome, detail = self._offer_to_connect(client)
        except SynapsesError as error:
            outcome, detail = "failed", f"not connected, as {error}"
            self.has_failed = True
        self._report(f"{client.display_name}: {detail}")
        return {"client": client.name, "status": outcome, "detail": detail}

    def _offer_to_connect(self, client: AgentClient) -> tuple[str, str]:
        plan = connect_client(self._root, client, is_portable=self._options.is_portable, dry_run=True)
        files = " and ".join(file["path"] for file in plan.data["files"])
        if not files:
            return "connected", "connected already"
        if not (self._options.clients or self._confirm(f"Connect {client.display_name}, by editing {files}?")):
            return "declined", f"found. `synapses connect {client.name}` connects it"
        connect_client(self._root, client, is_portable=self._options.is_portable)
        self._has_changed = True
        if not (self._options.is_portable or client.has_global_config):
            self._files_with_local_paths.append(client.path)
        return "connected", f"connected in {files}. Now {client.next_step_hint}"

    def _offer_commit_hook(self) -> str:
        if not self._options.with_hook or git_common_dir(self._root) is None:
            return "off"
        outcome, detail = "installed", "installed"
        try:
            if setup.installation_status(self._root)[0]:
                detail = "installed already"
            elif self._confirm("Check the rules and refresh the index before each commit, by a line in git's hook?"):
                setup.install_git_hook(self._root)
                self._has_changed = True
            else:
                outcome, detail = "declined", "`synapses hook install` adds it"
        except SynapsesError as error:
            outcome, detail = "failed", f"not installed, as {error}"
            self.has_failed = True
        self._report(f"Commit hook: {detail}")
        return outcome

    def _suggest_first_query(self) -> tuple[str, str]:
        name = _choose_example_function(self._root)
        if name is None:
            return "synapses map", "Try `synapses map`, or `synapses context` with a task in plain words."
        task = f"Change {name}"
        packet = self._project.context(task, intent="modify", tier=0).data
        sections = [entity["section"] for entity in packet["entities"]]
        counts = " and ".join(count_noun(sections.count(f"{n}s"), n) for n in ("caller", "test") if f"{n}s" in sections)
        command = f"synapses context {_quote_for_shell(task)} --intent modify"
        return command, (
            f"Try this, which gives its source{' with ' if counts else ''}{counts} in {packet['tokens']:,} tokens:\n\n"
            f"    {command}\n\n`synapses view` draws the project, and `synapses doctor` checks the set-up."
        )


def _quote_for_shell(text: str) -> str:
    """Prefer double quotes, which work on Windows too."""
    return f'"{text}"' if re.fullmatch(r"[\w. ]+", text) else shlex.quote(text)


def _choose_example_function(root: Path) -> str | None:
    def choose(graph: Graph, _: object) -> str | None:
        uses = graph.cross_file_use_counts()
        most_used = graph.symbols(sorted(uses, key=lambda key: -uses[key])[:_MAX_EXAMPLE_CANDIDATES])
        functions = [symbol for symbol in most_used if symbol.kind in CALLABLE_KINDS and not symbol.is_test]
        best = max(sorted(functions, key=lambda s: s.id), key=lambda s: _example_score(graph, s), default=None)
        return best.qualified_name if best else None

    return open_unwatched_index(root, load_settings(root)).read(choose)


def _example_score(graph: Graph, symbol: Symbol) -> tuple[int, int]:
    callers = graph.symbols({edge.source for edge in graph.edges_to(symbol.key, EdgeKind.CALLS)})
    in_product = sum(not caller.is_test for caller in callers)
    criteria = (
        len(graph.definitions_named(symbol.name)) == 1 and not symbol.is_constructor,
        len(split_identifier(symbol.qualified_name)) > 1,  # One plain word would be read as English in a task.
        symbol.line_count in _EXAMPLE_LINE_RANGE,
        in_product in _EXAMPLE_CALLER_RANGE,
        in_product < len(callers),
        bool(symbol.doc),
    )
    return sum(criteria), in_product

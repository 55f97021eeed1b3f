"""The commands that build the index, keep it current, and serve it."""

import signal
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from click import IntRange, command, option

from synapses.cli.options import CHECK_FAILED, ROOT, family, reporting
from synapses.cli.terminal import ProgressBar, answer, print_reply
from synapses.config.roots import open_worktree
from synapses.output import status as reports
from synapses.project import Project
from synapses_graph.sources.text import decode

_MAX_EVENT_BYTES = 50_000_000


@command()
@option("--rebuild", is_flag=True, help="Start again from nothing.")
@reporting
def index(rebuild: bool, root: str | None, as_json: bool) -> None:
    """Build or update the index. Every query does this first."""
    answer(root, lambda project: project.index(rebuild=rebuild), as_json=as_json)


@command()
@reporting
def status(root: str | None, as_json: bool) -> None:
    """Say what the index holds and what was skipped."""
    answer(root, Project.status, as_json=as_json)


@command()
@reporting
def doctor(root: str | None, as_json: bool) -> None:
    """Check the index, watcher, hook, agents, model and sandbox, and say how to mend each."""
    from synapses.health.doctor import examine

    sys.exit(0 if answer(root, examine, as_json=as_json).data["passed"] else CHECK_FAILED)


@command()
@ROOT
@option("--json", "as_json", is_flag=True, help="Print one JSON object a line: the index, then each update.")
def watch(root: str | None, as_json: bool) -> None:
    """Update the index as files change, until Ctrl-C."""
    from synapses.watched_project import Watch

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(Watch(Project(root).root)) as watching:
        with ProgressBar() as bar:
            first = watching.open(bar.report).index()
        printed = print_reply(first, as_json=as_json)
        print(f"Watching {watching.root}. Ctrl-C stops it.", file=sys.stderr)
        for report in watching.updates():
            if report.removed or not all(_ends_with(watching.root / path, printed) for path in report.parsed):
                printed = print_reply(reports.update_report(report), as_json=as_json)


def _ends_with(file: Path, printed: str) -> bool:
    """Our output may be going to a file in the project. Reporting that change would make another."""
    with suppress(OSError):
        return decode(file.read_bytes()).endswith(printed)
    return False


@command()
@ROOT
def mcp(root: str | None) -> None:
    """Serve MCP on stdin and stdout."""
    folder = None if root is None else Project(root).root
    with suppress(FileNotFoundError):  # The client's folder may have been deleted.
        folder = folder and (open_worktree(folder, Path.cwd()) or folder)

    from synapses.server.stdio import serve

    serve(folder)


@command("serve")
@option("--host", default="127.0.0.1", help="The address to listen on. Default 127.0.0.1.")
@option("--port", default=8765, type=IntRange(0, 65535), help="Default 8765. With 0, any that is free.")
@option("--token-file", metavar="FILE", help="Made if missing. Default $SYNAPSES_TOKEN, else beside your settings.")
@option("--allow-host", "hosts", multiple=True, metavar="NAME", help="A name that clients reach it by. Repeatable.")
@option("--allow-origin", "origins", multiple=True, metavar="URL", help="An Origin header to accept. Repeatable.")
@ROOT
def serve_http(root: str | None, **options: Any) -> None:
    """Serve MCP over HTTP, to clients that have the token."""
    folder = Project(root).root

    from synapses.server.http import serve

    serve(folder, **options)


hook = family("hook", "Refresh the index, check the rules and warn of claims before each commit.")


@hook.command()
@reporting
def install(root: str | None, as_json: bool) -> None:
    """Add one line to git's pre-commit hook, and keep the rest."""
    from synapses.hooks import setup

    answer(root, lambda project: setup.install(project.root), as_json=as_json)


@hook.command()
@reporting
def uninstall(root: str | None, as_json: bool) -> None:
    """Put the hook back as it was."""
    from synapses.hooks import setup

    answer(root, lambda project: setup.uninstall(project.root), as_json=as_json)


@hook.command()
@ROOT
@option("--refusal-code", default=CHECK_FAILED, hidden=True)
def run(root: str | None, refusal_code: int) -> None:
    """Do what the hook does. Exit code 1 is for a rule that is broken or could not be checked."""
    from synapses.hooks.before_commit import before_commit

    outcome = before_commit(root)
    print_reply(outcome, as_json=False)
    sys.exit(0 if outcome.data["passed"] else refusal_code)


@hook.command("pre-edit")
def pre_edit() -> None:
    """Warn Claude Code of others' claims. It reads that program's event on stdin."""
    from synapses.hooks.before_edit import before_edit

    sys.stdout.write(before_edit(sys.stdin.buffer.read(_MAX_EVENT_BYTES)))  # One that is cut short is reported.


COMMANDS = (index, status, doctor, watch, mcp, serve_http, hook)

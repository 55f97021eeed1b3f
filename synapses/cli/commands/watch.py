"""Keep the index current in the foreground."""

import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

from click import command, option

from synapses.cli.help import CliCommand
from synapses.cli.options import ROOT_OPTION
from synapses.cli.terminal import ProgressBar, print_reply
from synapses.operations.base import HelpTopic
from synapses.output.status import update_report
from synapses.project import Project
from synapses_graph.sources.text import decode_unmasked


@command(cls=CliCommand, topic=HelpTopic.UPKEEP, examples=("",))
@ROOT_OPTION
@option("--json", "as_json", is_flag=True, help="Print one JSON object a line: the index, then each update.")
def watch(root: str | None, as_json: bool) -> None:
    """Update the index as files change, until Ctrl-C."""
    from synapses.watched_project import SharedWatcher

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(SharedWatcher(Project(root).root)) as watcher:
        with ProgressBar() as bar:
            first = watcher.open(bar.report).index()
        printed = print_reply(first, as_json=as_json)
        print(f"Watching {watcher.root}. Ctrl-C stops it.", file=sys.stderr)
        for report in watcher.updates():
            # Our output may be going to a file in the project, and reporting that change would cause another.
            if report.removed or not all(_file_ends_with(watcher.root / path, printed) for path in report.parsed):
                printed = print_reply(update_report(report), as_json=as_json)


def _file_ends_with(file: Path, text: str) -> bool:
    with suppress(OSError):
        return decode_unmasked(file.read_bytes()).endswith(text)
    return False

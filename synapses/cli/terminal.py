"""The standard streams: replies go to stdout, and progress to stderr."""

import json
import os
import re
import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.sources.text import decode_unmasked

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

# A bar that is gone before it can be read is only a flicker.
_BAR_DELAY_SECONDS = 0.3
_MAX_FILE_CHARS = 50_000_000
_MAX_BYTES_PER_CHAR = 4
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ProgressBar(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()
        self._bar: tuple[Progress, TaskID] | None = None

    def report(self, stage: str, done: int, total: int) -> None:
        if self._bar is None and sys.stderr.isatty() and time.monotonic() - self._started > _BAR_DELAY_SECONDS:
            self._bar = self._open()
        if self._bar is not None:
            bar, task = self._bar
            bar.update(task, description=stage.capitalize(), completed=done, total=total or None)

    def _open(self) -> "tuple[Progress, TaskID]":
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self.enter_context(bar)
        return bar, bar.add_task("")


def read_input(file: str, max_chars: int = _MAX_FILE_CHARS) -> str:
    """Return the text of a file, or of stdin for `-`. Input past the limit is refused before it is read whole."""
    max_bytes, name = _MAX_BYTES_PER_CHAR * (max_chars + 1), "the input" if file == "-" else quoted(file, 200)
    try:
        with click.open_file(file, "rb") as stream:
            data = stream.read(max_bytes + 1)
    except OSError as error:
        raise SynapsesError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise SynapsesError(f"{name} is longer than the limit of {max_chars:,} characters")
    return decode_unmasked(data)


def print_reply(reply: Reply, *, as_json: bool, is_verbatim: bool = False) -> str:
    text = json.dumps(reply.data) + "\n" if as_json else reply.markdown
    # Source can hold escape sequences, and a terminal would obey them.
    shown = _CONTROL_CHARACTERS.sub("\ufffd", text) if sys.stdout.isatty() else text
    if (
        shown
        and sys.stdout.isatty()
        and not (as_json or is_verbatim or reply.is_verbatim or os.environ.get("TERM") == "dumb")
    ):
        from synapses.cli.display.layouts import print_styled

        print_styled(click.get_current_context().command_path.partition(" ")[2], Reply(shown, reply.data))
    else:
        sys.stdout.write(shown)
    sys.stdout.flush()
    if reply.notice:
        tell(reply.notice)
    return text


def tell(message: str) -> None:
    print(_CONTROL_CHARACTERS.sub("\ufffd", message), file=sys.stderr, flush=True)

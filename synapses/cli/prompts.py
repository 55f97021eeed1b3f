"""Questions and progress for the user at the terminal. All of this is written to stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from synapses.cli.terminal import tell
from synapses_graph.text import one_line


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


class TerminalUser:
    def __init__(self, *, always_agrees: bool = False) -> None:
        self._always_agrees = always_agrees

    def tell(self, news: str) -> None:
        tell(news)

    def agrees(self, question: str, *, default: bool = False) -> bool:
        if self._always_agrees or not is_interactive():
            tell(f"{question} {'Yes.' if self._always_agrees else 'Nobody is here to agree.'}")
            return self._always_agrees
        return click.confirm(question, default, err=True)

    def approves(self, command: str, why_asked: str) -> bool:
        """Show the whole command, with any character that a terminal would hide escaped."""
        return self.agrees(f"Run {command if command.isprintable() else ascii(command)} ({why_asked})?")

    def reply(self, question: str) -> str:
        return str(click.prompt(f"The model asks: {one_line(question, 1000)}", "", err=True, show_default=False))

    @contextmanager
    def downloading(self) -> Iterator[Callable[[int, int], None]]:
        if not sys.stderr.isatty():
            yield _progress_by_tenths()
            return

        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn, TransferSpeedColumn

        columns = (BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)


def _progress_by_tenths() -> Callable[[int, int], None]:
    reported: set[int] = set()

    def progress(done: int, total: int) -> None:
        if (tenths := done * 10 // total) not in reported:
            reported.add(tenths)
            tell(f"Downloaded {tenths * 10}% of {total / 1e6:,.0f} MB")

    return progress

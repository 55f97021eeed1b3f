"""The flags that many commands share."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from click import Context, Group, group, option, pass_context
from click.shell_completion import CompletionItem

from synapses_graph.context.intents import INTENTS
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.sources.submodules import STAGED, WORKING

F = TypeVar("F", bound=Callable[..., object])

CHECK_FAILED = 1


def offering(words: Iterable[str]) -> Callable[..., list[str]]:
    """For the shell to complete. The value is checked where the API checks it, so the error is the same."""
    return lambda _context, _option, start: [word for word in words if word.startswith(start)]


def paths(_context: Context, _option: object, start: str) -> list[CompletionItem]:
    return [CompletionItem(start, type="file")]


ROOT = option(
    "--path", "root", metavar="DIR", shell_complete=paths, help="The project. By default, the one you are in."
)
JSON = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
FORMAT = option("--format", "format_name", default="markdown", help="markdown, or json as with --json.")
BUDGET = option("--budget", "--token-budget", "budget", type=int, help="The most tokens that the reply may take.")
SCOPE = option("--scope", multiple=True, metavar="PATH", shell_complete=paths, help="Only under this path. Repeatable.")
EXCLUDE = option("--exclude", multiple=True, metavar="ID", help="Already seen: no source. Repeatable.")
DIFF = option(
    "--diff",
    is_flag=False,
    flag_value=WORKING,
    metavar="[REV]",
    help="The uncommitted changes, those since REV, a range A..B, or `staged`.",
)
INTENT = option("--intent", shell_complete=offering(INTENTS), help=f"One of {', '.join(INTENTS)}.")
MODEL = option("-m", "--model", "name", default="", help="A profile, or a model of your server.")
YES = option("-y", "--yes", is_flag=True, help="Agree without being asked.")
STAGED_FLAG = option("--staged", "--cached", "staged", is_flag=True, help="The same as --diff staged.")


def family(name: str, summary: str) -> Group:
    """Return a group of commands that prints its help when it is run alone."""

    @group(name, invoke_without_command=True, help=summary)
    @pass_context
    def show_help(context: Context) -> None:
        if context.invoked_subcommand is None:
            print(context.get_help())

    return show_help


def chosen_diff(diff: str | None, staged: bool) -> str | None:
    if staged and diff not in (None, WORKING):
        raise SynapsesError("give --staged or --diff REV, not both")
    return STAGED if staged else diff


def reporting(command: F) -> F:
    """Add `--path` and `--json`."""
    return ROOT(JSON(command))


def wants_json(as_json: bool, format_name: str) -> bool:
    require_choice("format", format_name, ("markdown", "json"))
    return as_json or format_name == "json"

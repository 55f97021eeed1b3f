"""The commands and their flags."""

import sys
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option, Typer
from typer.core import TyperCommand

from synapses import __version__
from synapses.cli.terminal import ProgressBar, answer
from synapses.modes import MODES, ContextCall, get_context
from synapses.project import Project
from synapses_graph.context.intents import INTENTS, PHASES
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.sources.changes import STAGED, WORKING
from synapses_graph.sources.text import decode

app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_SYMBOL = "An id, Cart.total, total, a file or path:line."
Root = Annotated[str | None, Option("--path", metavar="DIR", help="The project. By default, the one you are in.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Format = Annotated[str, Option("--format", help="markdown, or json as with --json.")]
Budget = Annotated[int | None, Option("--budget", "--token-budget", help="The most tokens that the reply may take.")]
Scope = Annotated[list[str] | None, Option("--scope", metavar="PATH", help="Only under this path. Repeatable.")]
Exclude = Annotated[list[str] | None, Option("--exclude", metavar="ID", help="Already seen: no source. Repeatable.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"synapses {__version__}")
        raise Exit


@app.callback(invoke_without_command=True)
def _before_any_command(
    context: Context,
    _version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Describe a task, and get the source that matters with its callers and tests, inside a token budget."""
    if context.invoked_subcommand is None:
        print(context.get_help())


def _wants_json(as_json: bool, format_name: str) -> bool:
    require_choice("format", format_name, ("markdown", "json"))
    return as_json or format_name == "json"


@app.command()
def index(
    rebuild: Annotated[bool, Option("--rebuild", help="Start again from nothing.")] = False,
    path: Root = None,
    as_json: AsJson = False,
) -> None:
    """Build or update the index. Every query does this first."""
    answer(path, lambda project: project.index(rebuild=rebuild), as_json=as_json)


@app.command()
def context(
    task: Annotated[str, Argument(help="What you want to do, in plain words. - reads it from stdin.")] = "",
    intent: Annotated[str | None, Option(help=f"One of {', '.join(INTENTS)}.")] = None,
    budget: Budget = None,
    files: Annotated[list[str] | None, Option("--file", "--files", help="Start from this too. Repeatable.")] = None,
    entity: Annotated[str, Option(help=f"Start from this symbol. {_SYMBOL}")] = "",
    scope: Scope = None,
    exclude: Exclude = None,
    phase: Annotated[str | None, Option(help=f"One of {', '.join(PHASES)}.")] = None,
    tier: Annotated[int | None, Option("--tier", "--brain-tier", help="0 is the graph alone.")] = None,
    task_flag: Annotated[str, Option("--task", help="The same as TASK.")] = "",
    mode: Annotated[str, Option(help=f"As in the get_context tool: {', '.join(MODES)}.")] = "intent",
    start: Annotated[str, Option("--from", help="With --mode path: where the chain starts.")] = "",
    goal: Annotated[str, Option("--to", help="With --mode path: where it ends.")] = "",
    format_name: Format = "markdown",
    path: Root = None,
    as_json: AsJson = False,
) -> None:
    """Answer a task with the source that matters and its surroundings."""
    text = task or task_flag
    call = ContextCall(
        mode=mode,
        task=decode(sys.stdin.buffer.read()) if text == "-" else text,
        intent=intent,
        files=files or (),
        scope=scope or (),
        exclude=exclude or (),
        entity=entity,
        start=start,
        goal=goal,
        brain_tier=tier,
        token_budget=budget,
        phase=phase,
    )
    answer(path, lambda project: get_context(project, call), as_json=_wants_json(as_json, format_name))


@app.command()
def show(
    symbol: Annotated[str, Argument(help=_SYMBOL)],
    budget: Budget = None,
    scope: Scope = None,
    exclude: Exclude = None,
    path: Root = None,
    as_json: AsJson = False,
) -> None:
    """Show one symbol or file with its callers, callees, overrides and tests."""
    answer(path, lambda p: p.show(symbol, scope=scope or (), exclude=exclude or (), budget=budget), as_json=as_json)


@app.command()
def search(
    query: Annotated[str, Argument(help="Words, exact text or a regular expression.")] = "",
    mode: Annotated[str, Option(help="ranked, exact or regex.")] = "ranked",
    limit: Annotated[int, Option(help="The most results.")] = 10,
    scope: Scope = None,
    budget: Budget = None,
    query_flag: Annotated[str, Option("--query", help="The same as QUERY.")] = "",
    format_name: Format = "markdown",
    path: Root = None,
    as_json: AsJson = False,
) -> None:
    """List the symbols that match."""
    answer(
        path,
        lambda project: project.search(query or query_flag, mode=mode, limit=limit, scope=scope or (), budget=budget),
        as_json=_wants_json(as_json, format_name),
    )


class _ImpactCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`--diff` may stand alone, which typer has no way to say."""
        following = [*args[1:], "--"]
        filled = [
            f"--diff={WORKING}" if a == "--diff" and b.startswith("-") else a
            for a, b in zip(args, following, strict=False)
        ]
        return super().parse_args(ctx, filled)


@app.command(cls=_ImpactCommand)
def impact(
    symbols: Annotated[list[str] | None, Argument(metavar="[SYMBOL]...", help=_SYMBOL)] = None,
    diff: Annotated[
        str | None,
        Option(metavar="[REV]", help="The uncommitted changes, those since REV, a range A..B, or `staged`."),
    ] = None,
    staged: Annotated[bool, Option("--staged", "--cached", help="The same as --diff staged.")] = False,
    files: Annotated[list[str] | None, Option("--file", "--files", help="All that it defines. Repeatable.")] = None,
    depth: Annotated[int | None, Option(help="Hops of callers. Default 2.")] = None,
    scope: Scope = None,
    budget: Budget = None,
    symbol_flags: Annotated[list[str] | None, Option("--symbol", help="The same as SYMBOL.")] = None,
    format_name: Format = "markdown",
    path: Root = None,
    as_json: AsJson = False,
) -> None:
    """List the callers, overrides and tests that a change reaches. With no argument, the uncommitted one."""
    if staged and diff not in (None, WORKING):
        raise SynapsesError("give --staged or --diff REV, not both")
    named, revision = [*(symbols or ()), *(symbol_flags or ())], STAGED if staged else diff
    answer(
        path,
        lambda p: p.impact(named, files=files or (), diff=revision, depth=depth, scope=scope or (), budget=budget),
        as_json=_wants_json(as_json, format_name),
    )


@app.command("path")
def call_path(
    start: Annotated[str, Argument(metavar="FROM", help=_SYMBOL)],
    goal: Annotated[str, Argument(metavar="TO", help=_SYMBOL)],
    budget: Budget = None,
    path: Root = None,
    as_json: AsJson = False,
) -> None:
    """Find a chain of calls from one symbol to another."""
    answer(path, lambda project: project.path(start, goal, budget=budget), as_json=as_json)


@app.command("map")
def overview(scope: Scope = None, budget: Budget = None, path: Root = None, as_json: AsJson = False) -> None:
    """Give an overview of the project's parts and their dependencies."""
    answer(path, lambda project: project.map(scope=scope or (), budget=budget), as_json=as_json)


@app.command()
def status(path: Root = None, as_json: AsJson = False) -> None:
    """Say what the index holds and what was skipped."""
    answer(path, Project.status, as_json=as_json)


@app.command()
def export(
    format_name: Annotated[str, Option("--format", help="jsonl, graphml, dot or mermaid.")] = "jsonl",
    path: Root = None,
) -> None:
    """Print the whole graph, sorted."""
    with ProgressBar() as bar:
        Project(path, progress=bar.report).export(sys.stdout, format=format_name)


@app.command()
def mcp(path: Root = None) -> None:
    """Serve MCP on stdin and stdout."""
    root = None if path is None else Project(path).root

    from synapses.server.stdio import serve

    serve(root)

"""The commands that ask about the code."""

import sys
from typing import Any

from click import argument, command, option

from synapses.cli.calling import AGENT, used_by
from synapses.cli.options import (
    BUDGET,
    DIFF,
    EXCLUDE,
    FORMAT,
    INTENT,
    ROOT,
    SCOPE,
    STAGED_FLAG,
    chosen_diff,
    offering,
    paths,
    reporting,
    wants_json,
)
from synapses.cli.person import is_present, open_in_browser
from synapses.cli.terminal import ProgressBar, answer, print_reply, text_of
from synapses.modes import MODES, ContextCall, get_context
from synapses.project import Project
from synapses_graph.context.intents import PHASE_CHOICES
from synapses_graph.search.task import MAX_TASK_CHARS

Many = tuple[str, ...]
_SYMBOL = "A symbol is an id, Cart.total, total, a file or path:line."


@command(epilog=_SYMBOL)
@argument("task", default="")
@INTENT
@option("--budget", "--token-budget", "token_budget", type=int, help="The most tokens that the reply may take.")
@option("--file", "--files", "files", multiple=True, shell_complete=paths, help="Start from this too. Repeatable.")
@option("--entity", default="", metavar="SYMBOL", help="Start from this symbol.")
@SCOPE
@EXCLUDE
@option(
    "--phase",
    shell_complete=offering(PHASE_CHOICES),
    help=f"One of {', '.join(PHASE_CHOICES)}. By default, the worktree's.",
)
@option("--tier", "--brain-tier", "brain_tier", type=int, help="0 is the graph alone.")
@option("--task", "task_flag", default="", help="The same as TASK.")
@option(
    "--mode", default="intent", shell_complete=offering(MODES), help=f"As in the get_context tool: {', '.join(MODES)}."
)
@option("--from", "start", default="", metavar="SYMBOL", help="With --mode path: where the chain starts.")
@option("--to", "goal", default="", metavar="SYMBOL", help="With --mode path: where it ends.")
@AGENT
@FORMAT
@reporting
def context(task: str, task_flag: str, format_name: str, root: str | None, as_json: bool, **arguments: Any) -> None:
    """Answer a task with the source that matters.

    TASK is what you want to do, in plain words. - reads it from stdin.
    """
    text = task or task_flag
    call = ContextCall(task=text_of(text, MAX_TASK_CHARS) if text == "-" else text, **arguments)
    answer(
        root, lambda project: get_context(used_by(project, call.agent), call), as_json=wants_json(as_json, format_name)
    )


@command(epilog=_SYMBOL)
@argument("symbol", shell_complete=paths)
@BUDGET
@SCOPE
@EXCLUDE
@AGENT
@reporting
def show(symbol: str, agent: str, root: str | None, as_json: bool, **arguments: Any) -> None:
    """Show one symbol or file with its callers, callees and tests."""
    answer(root, lambda project: used_by(project, agent).show(symbol, agent=agent, **arguments), as_json=as_json)


@command()
@argument("query", default="")
@option(
    "--mode",
    default="ranked",
    shell_complete=offering(("ranked", "exact", "regex")),
    help="ranked (default), exact or regex.",
)
@option("--limit", default=10, help="The most results. Default 10.")
@SCOPE
@BUDGET
@option("--query", "query_flag", default="", help="The same as QUERY.")
@FORMAT
@reporting
def search(query: str, query_flag: str, format_name: str, root: str | None, as_json: bool, **arguments: Any) -> None:
    """List the symbols that match.

    QUERY is words, exact text or a regular expression.
    """
    answer(root, lambda p: p.search(query or query_flag, **arguments), as_json=wants_json(as_json, format_name))


@command(epilog=_SYMBOL)
@argument("symbols", metavar="[SYMBOL]...", nargs=-1)
@DIFF
@STAGED_FLAG
@option("--file", "--files", "files", multiple=True, shell_complete=paths, help="All that it defines. Repeatable.")
@option("--depth", type=int, help="Hops of callers. Default 2.")
@SCOPE
@BUDGET
@option("--symbol", "symbol_flags", multiple=True, help="The same as SYMBOL.")
@FORMAT
@reporting
def impact(
    symbols: Many,
    symbol_flags: Many,
    diff: str | None,
    staged: bool,
    format_name: str,
    root: str | None,
    as_json: bool,
    **arguments: Any,
) -> None:
    """List the callers, overrides and tests that a change reaches.

    With no argument, the change is the uncommitted one.
    """
    chosen = chosen_diff(diff, staged)
    answer(
        root,
        lambda project: project.impact(symbols + symbol_flags, diff=chosen, **arguments),
        as_json=wants_json(as_json, format_name),
    )


@command("path", epilog=_SYMBOL)
@argument("start", metavar="FROM")
@argument("goal", metavar="TO")
@BUDGET
@reporting
def call_path(start: str, goal: str, budget: int | None, root: str | None, as_json: bool) -> None:
    """Find a chain of calls from one symbol to another."""
    answer(root, lambda project: project.path(start, goal, budget=budget), as_json=as_json)


@command("map")
@SCOPE
@BUDGET
@reporting
def overview(scope: Many, budget: int | None, root: str | None, as_json: bool) -> None:
    """Give an overview of the project's parts and dependencies."""
    answer(root, lambda project: project.map(scope=scope, budget=budget), as_json=as_json)


@command()
@argument("task", default="")
@option("-o", "--output", metavar="FILE", shell_complete=paths, help="Write it here, and open no browser. - is stdout.")
@INTENT
@SCOPE
@BUDGET
@reporting
def view(task: str, output: str | None, root: str | None, as_json: bool, **arguments: Any) -> None:
    """Draw the project, and a task's packet, in one HTML page.

    TASK is what you want to do, in plain words. - reads it from stdin.
    """
    from synapses.view.drawing import Drawing

    text = text_of(task, MAX_TASK_CHARS) if task == "-" else task
    with ProgressBar() as bar:
        drawing = Drawing(Project(root, progress=bar.report), text, **arguments)
    if output == "-":
        sys.stdout.write(drawing.html)
        return
    reply = drawing.save(output)
    print_reply(reply, as_json=as_json)
    if output is None and not as_json and is_present():
        open_in_browser(reply.data["path"])


@command()
@option(
    "--format",
    "format_name",
    default="jsonl",
    shell_complete=offering(("jsonl", "graphml", "dot", "mermaid")),
    help="jsonl (default), graphml, dot or mermaid.",
)
@ROOT
def export(format_name: str, root: str | None) -> None:
    """Print the whole graph, sorted."""
    with ProgressBar() as bar:
        Project(root, progress=bar.report).export(sys.stdout, format=format_name)
    sys.stdout.flush()


@command("eval")
@option("--commits", default=20, help="How many recent commits to replay. Default 20.")
@option(
    "--tasks",
    metavar="FILE",
    shell_complete=paths,
    help="In place of commits: lines of JSON, each with `task` and `gold`.",
)
@option("--tier", "tiers", type=int, multiple=True, help="Repeatable. By default all that the settings allow.")
@option("--intent", default="debug", help="Default debug.")
@BUDGET
@reporting
def evaluate(tasks: str | None, root: str | None, as_json: bool, **arguments: Any) -> None:
    """Measure hit rates, tokens and time for each tier on this repository."""
    text = None if tasks is None else text_of(tasks)
    answer(root, lambda project: project.evaluate(text, **arguments), as_json=as_json)


COMMANDS = (context, show, search, impact, call_path, overview, view, export, evaluate)

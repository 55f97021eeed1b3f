"""The commands for what the team knows: rules, ADRs, episodes and the phase."""

import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from click import argument, command, option

from synapses.cli.options import (
    BUDGET,
    CHECK_FAILED,
    DIFF,
    FORMAT,
    STAGED_FLAG,
    F,
    chosen_diff,
    family,
    reporting,
    wants_json,
)
from synapses.cli.terminal import answer, print_reply, text_of
from synapses.files.text_file import write_whole
from synapses.project import Project
from synapses_graph.context.intents import PHASES
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError

AGENT = option("--agent", default="", envvar="SYNAPSES_AGENT", help="Who stores it. Default $SYNAPSES_AGENT.")


def _all(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    return lambda function: reduce(lambda decorated, decorate: decorate(decorated), decorators[::-1], function)


def _many(*names: str, help: str, metavar: str = "PATTERN") -> Callable[[F], F]:
    return option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


_REPORTING = _all(FORMAT, reporting)
_ID = _all(argument("name", metavar="[ID]", required=False), option("--id", help="The same as ID."))
_ADR = _all(
    option("--title", help="The record with this title is updated."),
    option("--status", help="Such as proposed, accepted, rejected, deprecated or draft."),
    option("--context", help="Why a decision was needed."),
    option("--decision", help="What was decided."),
    option("--consequences", help="What follows from it."),
    _many("--linked-files", "--linked-file", "linked_files", help="The code that it is about."),
    _many("--supersedes", help="A record that it replaces.", metavar="ID"),
    AGENT,
)
_ABOUT = _all(
    option("--kind", help="decision, failure or lesson."),
    _many("--tag", "--tags", "tags", help="A tag.", metavar="TAG"),
    _many("--symbol", "--symbols", "symbols", help="A symbol that it concerns.", metavar="SYMBOL"),
    _many("--file", "--files", "files", help="A file or folder that it concerns.", metavar="PATH"),
)


def _run(part: Callable[[Project], Callable[..., Reply]], given: dict[str, Any]) -> Reply:
    """Call a method with the flags that were given."""
    root, as_json = given.pop("root"), wants_json(given.pop("as_json"), given.pop("format_name"))
    arguments = {name: value for name, value in given.items() if value not in (None, ())}
    return answer(root, lambda project: part(project)(**arguments), as_json=as_json)


def _with_id(given: dict[str, Any], *, is_required: bool = True) -> dict[str, Any]:
    given["id"] = given.pop("name") or given["id"]
    if is_required and not given["id"]:
        raise SynapsesError("give an ID")
    return given


rules = family("rules", "Keep the team's rules and its decision records (ADRs).")


@rules.command("list")
@BUDGET
@_REPORTING
def list_rules(**given: Any) -> None:
    """List the rules."""
    _run(lambda project: project.rules.list, given)


@rules.command()
@_ID
@option("--description", help="Why. For advice, the advice.")
@option("--severity", help="error (default) or warning.")
@_many("--from", "from_", help="The code that has to keep it. Default all.")
@_many("--to", help="What that must not depend on: paths, symbols or outside packages.")
@option("--transitive/--direct", default=None, help="Whether that holds through other code too.")
@_many("--layers", "--layer", "layers", help="From the top down.")
@_many("--no-cycles", help="Files, or folders if it ends in /, that must not form a cycle.")
@_many("--paths", help="Where the description is advice.")
@option("--agent", hidden=True, expose_value=False)  # The tool takes it, but git says who wrote a rule.
@_REPORTING
def upsert(**given: Any) -> None:
    """Add a rule to synapses.json, or change what is given of one."""
    _run(lambda project: project.rules.upsert, _with_id(given))


@rules.command("delete")
@_ID
@_REPORTING
def delete_rule(**given: Any) -> None:
    """Take a rule out of synapses.json."""
    _run(lambda project: project.rules.delete, _with_id(given))


@rules.command()
@DIFF
@STAGED_FLAG
@option("--baseline/--no-baseline", default=True, help="Whether to leave out the violations in the baseline.")
@option("--update-baseline", is_flag=True, help="Record today's violations in synapses.baseline.json.")
@BUDGET
@_REPORTING
def check(diff: str | None, staged: bool, update_baseline: bool, **given: Any) -> None:
    """Report broken rules, with exit code 1.

    With --diff or --staged, only what that change adds.
    """
    if update_baseline and (diff or staged):
        raise SynapsesError("--update-baseline records the working tree, and takes no --diff or --staged")
    if update_baseline:
        _run(lambda project: project.rules.update_baseline, given | {"baseline": None, "budget": None})
    elif not _run(lambda project: project.rules.check, given | {"diff": chosen_diff(diff, staged)}).data["passed"]:
        sys.exit(CHECK_FAILED)


@rules.command("upsert-adr")
@_ID
@_ADR
@_REPORTING
def upsert_adr(**given: Any) -> None:
    """Write an ADR, or change what is given of one."""
    _run(lambda project: project.adrs.upsert, _with_id(given, is_required=False))


@rules.command("list-adrs")
@option("--status", help="Only those with this status.")
@BUDGET
@_REPORTING
def list_adrs(**given: Any) -> None:
    """List the ADRs, and the drafts that wait."""
    _run(lambda project: project.adrs.list, given)


@rules.command("accept-adr")
@_ID
@_ADR
@_REPORTING
def accept_adr(**given: Any) -> None:
    """Accept a draft or a proposed ADR, with any changes."""
    _run(lambda project: project.adrs.accept, _with_id(given, is_required=False))


@rules.command("dismiss-adr")
@_ID
@option("--title", help="In place of ID.")
@AGENT
@_REPORTING
def dismiss_adr(title: str | None, **given: Any) -> None:
    """Turn down a draft for good."""
    _run(lambda project: project.adrs.dismiss, _with_id(given | {"id": given["id"] or title}))


memory = family("memory", "Keep decisions, failures and lessons with the code that they concern.")


@memory.command()
@argument("text", required=False)
@option("--content", help="The same as TEXT.")
@option("--outcome", help="How it turned out.")
@_ABOUT
@option("--id", help="Change this episode, and confirm it for the code as it is now.")
@AGENT
@_REPORTING
def save(text: str | None, **given: Any) -> None:
    """Store an episode. A TEXT of - is read from stdin."""
    content = text_of(text) if text == "-" else text or given["content"]
    _run(lambda project: project.memory.save, given | {"content": content})


@memory.command()
@argument("words", metavar="QUERY", nargs=-1)
@option("--query", default="", help="The same as QUERY.")
@_ABOUT
@option("--limit", type=int, help="The most results. Default 10.")
@BUDGET
@_REPORTING
def search(words: tuple[str, ...], **given: Any) -> None:
    """List the episodes that best match some words."""
    _run(lambda project: project.memory.search, given | {"query": " ".join(words) or given["query"]})


@memory.command("list")
@_ABOUT
@option("--stale", is_flag=True, help="Only those whose code has changed.")
@BUDGET
@_REPORTING
def list_episodes(**given: Any) -> None:
    """List the episodes, newest first."""
    _run(lambda project: project.memory.list, given)


@memory.command("delete")
@_ID
@_REPORTING
def delete_episode(**given: Any) -> None:
    """Delete an episode."""
    _run(lambda project: project.memory.delete, _with_id(given))


@command(epilog=f"The phases are {', '.join(PHASES)}.")
@argument("name", required=False)
@AGENT
@_REPORTING
def phase(**given: Any) -> None:
    """Show or set this worktree's phase. `none` clears it."""
    _run(lambda project: project.phase, given)


state = family("state", "Copy the episodes, phases and ADR drafts out or in.")


@state.command("export")
@argument("file", required=False)
@reporting
def export_state(file: str | None, root: str | None, as_json: bool) -> None:
    """Print them as JSON, or write that to FILE."""
    exported = Project(root).export_state()
    if file and file != "-":
        write_whole(Path(file).resolve(), exported.markdown.encode())
    if as_json or file in (None, "-"):
        print_reply(exported, as_json=as_json)


@state.command("import")
@argument("file")
@option("--overwrite", is_flag=True, help="Where both have a record, take the file's.")
@reporting
def import_state(file: str, overwrite: bool, root: str | None, as_json: bool) -> None:
    """Add those of an export. A FILE of - is read from stdin."""
    text = text_of(file)
    answer(root, lambda project: project.import_state(text, overwrite=overwrite), as_json=as_json)


COMMANDS = (rules, memory, phase, state)

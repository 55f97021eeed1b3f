"""The commands for what the team knows: rules, ADRs, episodes and the phase."""

import sys
from pathlib import Path
from typing import Any

from click import argument, command, option

from synapses.cli.calling import AGENT, ID, REPORTING, all_of, many, run, with_id
from synapses.cli.options import (
    BUDGET,
    CHECK_FAILED,
    DIFF,
    STAGED_FLAG,
    chosen_diff,
    family,
    offering,
    paths,
    reporting,
)
from synapses.cli.terminal import answer, print_reply, text_of
from synapses.config.rule import SEVERITIES
from synapses.files.text_file import write_whole
from synapses.output.user_text import MAX_TEXT_CHARS
from synapses.project import Project
from synapses_graph.context.intents import PHASES
from synapses_graph.errors import SynapsesError

_ADR = all_of(
    option("--title", help="The record with this title is updated."),
    option(
        "--status",
        shell_complete=offering(("proposed", "accepted", "rejected", "deprecated", "draft")),
        help="Such as proposed, accepted, rejected, deprecated or draft.",
    ),
    option("--context", help="Why a decision was needed."),
    option("--decision", help="What was decided."),
    option("--consequences", help="What follows from it."),
    many("--linked-files", "--linked-file", "linked_files", help="The code that it is about."),
    many("--supersedes", help="A record that it replaces.", metavar="ID"),
    AGENT,
)
_ABOUT = all_of(
    option("--kind", shell_complete=offering(("decision", "failure", "lesson")), help="decision, failure or lesson."),
    many("--tag", "--tags", "tags", help="A tag.", metavar="TAG"),
    many("--symbol", "--symbols", "symbols", help="A symbol that it concerns.", metavar="SYMBOL"),
    many("--file", "--files", "files", help="A file or folder that it concerns.", metavar="PATH"),
)


rules = family("rules", "Keep the team's rules and its decision records (ADRs).")


@rules.command("list")
@BUDGET
@REPORTING
def list_rules(**given: Any) -> None:
    """List the rules."""
    run(lambda project: project.rules.list, given)


@rules.command()
@ID
@option("--description", help="Why. For advice, the advice.")
@option("--severity", shell_complete=offering(SEVERITIES), help="error (default) or warning.")
@many("--from", "from_", help="The code that has to keep it. Default all.")
@many("--to", help="What that must not depend on: paths, symbols or outside packages.")
@option("--transitive/--direct", default=None, help="Whether that holds through other code too.")
@many("--layers", "--layer", "layers", help="From the top down.")
@many("--no-cycles", help="Files, or folders if it ends in /, that must not form a cycle.")
@many("--paths", help="Where the description is advice.")
@option("--agent", hidden=True, expose_value=False)  # The tool takes it, but git says who wrote a rule.
@REPORTING
def upsert(**given: Any) -> None:
    """Add a rule to synapses.json, or change what is given of one."""
    run(lambda project: project.rules.upsert, with_id(given))


@rules.command("delete")
@ID
@REPORTING
def delete_rule(**given: Any) -> None:
    """Take a rule out of synapses.json."""
    run(lambda project: project.rules.delete, with_id(given))


@rules.command()
@DIFF
@STAGED_FLAG
@option("--baseline/--no-baseline", default=True, help="Whether to leave out the violations in the baseline.")
@option("--update-baseline", is_flag=True, help="Record today's violations in synapses.baseline.json.")
@BUDGET
@REPORTING
def check(diff: str | None, staged: bool, update_baseline: bool, **given: Any) -> None:
    """Report broken rules, with exit code 1.

    With --diff or --staged, only what that change adds.
    """
    if update_baseline and (diff or staged):
        raise SynapsesError("--update-baseline records the working tree, and takes no --diff or --staged")
    if update_baseline:
        run(lambda project: project.rules.update_baseline, given | {"baseline": None, "budget": None})
    elif not run(lambda project: project.rules.check, given | {"diff": chosen_diff(diff, staged)}).data["passed"]:
        sys.exit(CHECK_FAILED)


@rules.command("upsert-adr")
@ID
@_ADR
@REPORTING
def upsert_adr(**given: Any) -> None:
    """Write an ADR, or change what is given of one."""
    run(lambda project: project.adrs.upsert, with_id(given, is_required=False))


@rules.command("list-adrs")
@option("--status", help="Only those with this status.")
@BUDGET
@REPORTING
def list_adrs(**given: Any) -> None:
    """List the ADRs, and the drafts that wait."""
    run(lambda project: project.adrs.list, given)


@rules.command("accept-adr")
@ID
@_ADR
@REPORTING
def accept_adr(**given: Any) -> None:
    """Accept a draft or a proposed ADR, with any changes."""
    run(lambda project: project.adrs.accept, with_id(given, is_required=False))


@rules.command("dismiss-adr")
@ID
@option("--title", help="In place of ID.")
@AGENT
@REPORTING
def dismiss_adr(title: str | None, **given: Any) -> None:
    """Turn down a draft for good."""
    run(lambda project: project.adrs.dismiss, with_id(given | {"id": given["id"] or title}))


memory = family("memory", "Keep decisions, failures and lessons with the code that they concern.")


@memory.command()
@argument("text", required=False)
@option("--content", help="The same as TEXT.")
@option("--outcome", help="How it turned out.")
@_ABOUT
@option("--id", help="Change this episode, and confirm it for the code as it is now.")
@AGENT
@REPORTING
def save(text: str | None, **given: Any) -> None:
    """Store an episode. A TEXT of - is read from stdin."""
    content = text_of(text, MAX_TEXT_CHARS) if text == "-" else text or given["content"]
    run(lambda project: project.memory.save, given | {"content": content})


@memory.command()
@argument("words", metavar="QUERY", nargs=-1)
@option("--query", default="", help="The same as QUERY.")
@_ABOUT
@option("--limit", type=int, help="The most results. Default 10.")
@BUDGET
@REPORTING
def search(words: tuple[str, ...], **given: Any) -> None:
    """List the episodes that best match some words."""
    run(lambda project: project.memory.search, given | {"query": " ".join(words) or given["query"]})


@memory.command("list")
@_ABOUT
@option("--stale", is_flag=True, help="Only those whose code has changed.")
@BUDGET
@REPORTING
def list_episodes(**given: Any) -> None:
    """List the episodes, newest first."""
    run(lambda project: project.memory.list, given)


@memory.command("delete")
@ID
@REPORTING
def delete_episode(**given: Any) -> None:
    """Delete an episode."""
    run(lambda project: project.memory.delete, with_id(given))


@command(epilog=f"The phases are {', '.join(PHASES)}.")
@argument("name", required=False, shell_complete=offering((*PHASES, "none")))
@AGENT
@REPORTING
def phase(**given: Any) -> None:
    """Show or set this worktree's phase. `none` clears it."""
    run(lambda project: project.phase, given)


state = family("state", "Copy the episodes, phases, ADR drafts, tasks and drift history out or in.")


@state.command("export")
@argument("file", required=False, shell_complete=paths)
@reporting
def export_state(file: str | None, root: str | None, as_json: bool) -> None:
    """Print them as JSON, or write that to FILE."""
    exported = Project(root).export_state()
    if file and file != "-":
        write_whole(Path(file).resolve(), exported.markdown.encode())
    if as_json or file in (None, "-"):
        print_reply(exported, as_json=as_json, is_verbatim=True)


@state.command("import")
@argument("file", shell_complete=paths)
@option("--overwrite", is_flag=True, help="Where both have a record, take the file's.")
@reporting
def import_state(file: str, overwrite: bool, root: str | None, as_json: bool) -> None:
    """Add those of an export. A FILE of - is read from stdin."""
    text = text_of(file)
    answer(root, lambda project: project.import_state(text, overwrite=overwrite), as_json=as_json)


COMMANDS = (rules, memory, phase, state)

"""Install and run the commit hook, and run the hook before an agent's edit."""

import sys

from click import option

from synapses.cli.help import CliGroup
from synapses.cli.options import CHECK_FAILED, ROOT_OPTION, root_and_json_options
from synapses.cli.terminal import print_reply
from synapses.operations.base import HelpTopic
from synapses.project import Project

_MAX_EVENT_BYTES = 50_000_000

hook = CliGroup("hook", "Refresh the index, check the rules and warn of claims before each commit.", HelpTopic.UPKEEP)


@hook.command(examples=("",))
@root_and_json_options
def install(root: str | None, as_json: bool) -> None:
    """Add one line to git's pre-commit hook, and keep the rest."""
    from synapses.hooks import setup

    print_reply(setup.install_git_hook(Project(root).root), as_json=as_json)


@hook.command(examples=("",))
@ROOT_OPTION
@option("--refusal-code", default=CHECK_FAILED, hidden=True)
def run(root: str | None, refusal_code: int) -> None:
    """Do what the hook does. Exit code 1 means that a rule is broken or could not be checked."""
    from synapses.hooks.before_commit import before_commit

    outcome = before_commit(root)
    print_reply(outcome, as_json=False)
    sys.exit(0 if outcome.data["passed"] else refusal_code)


@hook.command("pre-edit", examples=("< event.json",))
def pre_edit() -> None:
    """Warn Claude Code of other agents' claims. This reads Claude Code's event on stdin."""
    from synapses.hooks.before_edit import before_edit

    sys.stdout.write(before_edit(sys.stdin.buffer.read(_MAX_EVENT_BYTES)))  # A truncated event is reported.


@hook.command(examples=("",))
@root_and_json_options
def uninstall(root: str | None, as_json: bool) -> None:
    """Put git's pre-commit hook back as it was."""
    from synapses.hooks import setup

    print_reply(setup.uninstall_git_hook(Project(root).root), as_json=as_json)

"""The commands that set Synapses up in a project, in its agents and in the shell."""

import sys

from click import Choice, Command, argument, command, get_current_context, option

from synapses.cli.options import CHECK_FAILED, YES, reporting
from synapses.cli.person import Person, is_present
from synapses.cli.terminal import ProgressBar, answer, print_reply
from synapses.project import Project
from synapses.setup.clients.catalog import CLIENTS

_CLIENT = Choice(CLIENTS, case_sensitive=False)
_DRY_RUN = option("--dry-run", is_flag=True, help="Show the changes, and make none.")
_PORTABLE = option("--portable", is_flag=True, help="Name no path of this machine, so that the files can be committed.")


@command()
@YES
@option("--client", "names", type=_CLIENT, multiple=True, help="Connect this one, and look for no other. Repeatable.")
@option("--no-hook", is_flag=True, help="Leave git's hook alone.")
@_PORTABLE
@reporting
def init(yes: bool, names: tuple[str, ...], no_hook: bool, portable: bool, root: str | None, as_json: bool) -> None:
    """Set up this project: settings, index, your agents and the commit hook."""
    from synapses.setup.init import InitOptions, Onboarding

    with ProgressBar() as bar:
        project = Project(root, progress=bar.report)
        indexed = project.index()

    def agrees(question: str) -> bool:
        return yes or (is_present() and Person().agrees(question, default=True))

    wishes = InitOptions([CLIENTS[name] for name in dict.fromkeys(names)], not no_hook, portable)
    onboarding = Onboarding(Project(project.root), wishes, agrees)
    print_reply(onboarding.run(indexed), as_json=as_json)
    sys.exit(CHECK_FAILED * onboarding.has_failed)


@command()
@argument("client", type=_CLIENT)
@_DRY_RUN
@_PORTABLE
@option("--no-guidance", is_flag=True, help="Add no lines to its instructions.")
@option("--edit-hook", is_flag=True, help="For claude: warn before it edits what another agent has claimed.")
@reporting
def connect(
    client: str, dry_run: bool, portable: bool, no_guidance: bool, edit_hook: bool, root: str | None, as_json: bool
) -> None:
    """Add Synapses to a coding agent's settings, and tell it when to call."""
    from synapses.setup.clients import connection

    wanted = {"is_portable": portable, "with_guidance": not no_guidance, "with_edit_hook": edit_hook}
    answer(root, lambda p: connection.connect(p.root, CLIENTS[client], **wanted, dry_run=dry_run), as_json=as_json)


@command()
@argument("client", type=_CLIENT)
@_DRY_RUN
@reporting
def disconnect(client: str, dry_run: bool, root: str | None, as_json: bool) -> None:
    """Put a coding agent's files back as they were."""
    from synapses.setup.clients import connection

    answer(root, lambda p: connection.disconnect(p.root, CLIENTS[client], dry_run=dry_run), as_json=as_json)


@command()
def schema() -> None:
    """Print the JSON Schema of synapses.json."""
    from synapses.config.schema import schema_text

    sys.stdout.write(schema_text())


@command()
@argument("shell", type=Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands and flags in a shell."""
    from click.shell_completion import get_completion_class

    app: Command = get_current_context().find_root().command
    kind = get_completion_class(shell)
    assert kind is not None
    print(kind(app, {}, "synapses", "_SYNAPSES_COMPLETE").source())


COMMANDS = (init, connect, disconnect, schema, completion)

"""The guided set-up of a project."""

import sys

from click import Choice, command, option

from synapses.cli.help import CliCommand
from synapses.cli.options import CHECK_FAILED, YES_OPTION, root_and_json_options
from synapses.cli.prompts import TerminalUser, is_interactive
from synapses.cli.terminal import ProgressBar, print_reply
from synapses.operations.base import HelpTopic
from synapses.operations.connect import PORTABLE_ARG
from synapses.project import Project
from synapses.setup.clients.catalog import CLIENTS

_CLIENT_CHOICE = Choice(CLIENTS, case_sensitive=False)
_CLIENT_HELP = "Connect this agent, and look for no other. Repeatable."


@command(cls=CliCommand, topic=HelpTopic.SETUP, examples=("", "--yes --client claude --portable"))
@YES_OPTION
@option("--client", "names", type=_CLIENT_CHOICE, multiple=True, help=_CLIENT_HELP)
@option("--no-hook", is_flag=True, help="Leave git's hook alone.")
@option("--portable", is_flag=True, help=PORTABLE_ARG.help)
@root_and_json_options
def init(yes: bool, names: tuple[str, ...], no_hook: bool, portable: bool, root: str | None, as_json: bool) -> None:
    """Set up this project: settings, index, your agents and the commit hook."""
    from synapses.setup.init import Initializer, InitOptions

    with ProgressBar() as bar:
        project = Project(root, progress=bar.report)
        indexed = project.index()

    def agrees(question: str) -> bool:
        return yes or (is_interactive() and TerminalUser().agrees(question, default=True))

    options = InitOptions([CLIENTS[name] for name in dict.fromkeys(names)], not no_hook, portable)
    initializer = Initializer(Project(project.root), options, agrees)
    print_reply(initializer.run(indexed), as_json=as_json)
    sys.exit(CHECK_FAILED if initializer.has_failed else 0)

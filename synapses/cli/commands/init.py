"""The guided set-up of a project."""

import sys

from click import Choice, command, option

from synapses.cli.help import Command
from synapses.cli.options import CHECK_FAILED, YES, path_and_json
from synapses.cli.prompts import TerminalUser, is_interactive
from synapses.cli.terminal import ProgressBar, print_reply
from synapses.operations.base import HelpTopic
from synapses.operations.connect import PORTABLE
from synapses.project import Project
from synapses.setup.clients.catalog import CLIENTS
from synapses.setup.init import Initializer, InitOptions

_CLIENT = Choice(CLIENTS, case_sensitive=False)


@command(cls=Command, topic=HelpTopic.SETUP, examples=("", "--yes --client claude --portable"))
@YES
@option("--client", "names", type=_CLIENT, multiple=True, help="Connect this agent, and look for no other. Repeatable.")
@option("--no-hook", is_flag=True, help="Leave git's hook alone.")
@option("--portable", is_flag=True, help=PORTABLE.help)
@path_and_json
def init(yes: bool, names: tuple[str, ...], no_hook: bool, portable: bool, root: str | None, as_json: bool) -> None:
    """Set up this project: settings, index, your agents and the commit hook."""
    with ProgressBar() as bar:
        project = Project(root, progress=bar.report)
        indexed = project.index()

    def agrees(question: str) -> bool:
        return yes or (is_interactive() and TerminalUser().agrees(question, default=True))

    options = InitOptions([CLIENTS[name] for name in dict.fromkeys(names)], not no_hook, portable)
    initializer = Initializer(Project(project.root), options, agrees)
    print_reply(initializer.run(indexed), as_json=as_json)
    sys.exit(CHECK_FAILED if initializer.has_failed else 0)

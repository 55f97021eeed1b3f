"""Connect a coding agent."""

from typing import Annotated

from synapses import Project, Reply
from synapses.operations.base import Argument, HelpTopic, Operation
from synapses.operations.base.arguments import DryRun
from synapses.setup.clients.catalog import CLIENTS

CLIENT_ARG = Argument("The coding agent.", is_positional=True, choices=CLIENTS)
PORTABLE_ARG = Argument("Name no path of this machine, so that the files can be committed.")


class ConnectClient(Operation):
    """Add Synapses to a coding agent's settings, and tell the agent when to call it."""

    command, topic = "connect", HelpTopic.SETUP
    examples = ("claude --edit-hook", "cursor --dry-run")

    client: Annotated[str, CLIENT_ARG]
    dry_run: DryRun = False
    portable: Annotated[bool, PORTABLE_ARG] = False
    no_guidance: Annotated[bool, Argument("Add no lines to the agent's instructions.")] = False
    edit_hook: Annotated[bool, Argument("Warn Claude Code before it edits what another agent has claimed.")] = False

    def run(self, project: Project) -> Reply:
        from synapses.setup.clients.connection import connect_client

        options = {"is_portable": self.portable, "with_edit_hook": self.edit_hook, "dry_run": self.dry_run}
        return connect_client(project.root, CLIENTS[self.client], with_guidance=not self.no_guidance, **options)

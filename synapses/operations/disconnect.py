"""Undo what `connect` did."""

from typing import Annotated

from synapses import Project, Reply
from synapses.operations.base import HelpTopic, Operation
from synapses.operations.base.arguments import DryRun
from synapses.operations.connect import CLIENT_ARG
from synapses.setup.clients.catalog import CLIENTS


class DisconnectClient(Operation):
    """Put a coding agent's files back as they were."""

    command, topic = "disconnect", HelpTopic.SETUP
    examples = ("cursor",)

    client: Annotated[str, CLIENT_ARG]
    dry_run: DryRun = False

    def run(self, project: Project) -> Reply:
        from synapses.setup.clients.connection import disconnect_client

        return disconnect_client(project.root, CLIENTS[self.client], dry_run=self.dry_run)

"""Undo what `connect` did."""

from typing import Annotated

from synapses.operations.base.arguments import DryRun
from synapses.operations.base.operation import Operation, Topic
from synapses.operations.connect import CLIENT
from synapses.project import Project
from synapses.setup.clients.catalog import CLIENTS
from synapses_graph.context.reply import Reply


class Disconnect(Operation):
    """Put a coding agent's files back as they were."""

    command, topic = "disconnect", Topic.SETUP
    examples = ("cursor",)

    client: Annotated[str, CLIENT]
    dry_run: DryRun = False

    def run(self, project: Project) -> Reply:
        from synapses.setup.clients.connection import disconnect

        return disconnect(project.root, CLIENTS[self.client], dry_run=self.dry_run)

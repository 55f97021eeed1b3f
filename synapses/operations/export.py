"""The export of the graph."""

import sys
from typing import Annotated

from synapses import Project, Reply
from synapses.operations.base import Argument, HelpTopic, Operation


class ExportGraph(Operation):
    """Print the whole graph, sorted."""

    command, method, topic = "export", "export", HelpTopic.UPKEEP
    examples = ("--format graphml > graph.xml",)

    format: Annotated[str, Argument("The file format.", choices=("jsonl", "graphml", "dot", "mermaid"))] = "jsonl"

    def run(self, project: Project) -> Reply:
        project.export(sys.stdout, format=self.format)  # The graph can be too large to hold as one reply.
        return Reply("", {})

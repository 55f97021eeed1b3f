"""The report on the index."""

from synapses.operations.base import HelpTopic, Operation


class ShowIndexStatus(Operation):
    """Say what the index holds and what was skipped."""

    command, method, topic = "status", "status", HelpTopic.UPKEEP
    examples = ("",)

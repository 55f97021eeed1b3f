"""The report on the index."""

from synapses.operations.base import Operation, Topic


class Status(Operation):
    """Say what the index holds and what was skipped."""

    command, method, topic = "status", "status", Topic.UPKEEP
    examples = ("",)

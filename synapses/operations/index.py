"""An explicit update of the index."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation


class UpdateIndex(Operation):
    """Build or update the index. Every query does this first."""

    command, method, topic = "index", "index", HelpTopic.UPKEEP
    examples = ("--rebuild",)

    rebuild: Annotated[bool, Argument("Start again from nothing.")] = False

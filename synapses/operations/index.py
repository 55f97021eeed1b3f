"""An explicit update of the index."""

from typing import Annotated

from synapses.operations.base import Argument, Operation, Topic


class UpdateIndex(Operation):
    """Build or update the index. Every query does this first."""

    command, method, topic = "index", "index", Topic.UPKEEP
    examples = ("--rebuild",)

    rebuild: Annotated[bool, Argument("Start again from nothing.")] = False

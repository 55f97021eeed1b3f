"""Give up claims."""

from typing import Annotated

from synapses.operations.base.arguments import Agent
from synapses.operations.base.operation import Operation, Topic
from synapses.operations.base.tools import TASKS, Access, Action
from synapses.operations.claim import TARGETS
from synapses.services import Paths


class Release(Operation, kw_only=True):
    """Give up an agent's claims at or under some targets, or all of them."""

    command, method, topic = "release", "claims.release", Topic.TEAM
    action = Action(TASKS, Access.OVERWRITE, "release")
    examples = ("--agent ann",)

    targets: Annotated[Paths, TARGETS] = ()
    agent: Agent

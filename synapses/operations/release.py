"""Give up claims."""

from typing import Annotated

from synapses.operations.base import Access, Action, Agent, Operation, Paths, Topic, tools
from synapses.operations.claim import TARGETS


class Release(Operation, kw_only=True):
    """Give up an agent's claims at or under some targets, or all of them."""

    command, method, topic = "release", "claims.release", Topic.TEAM
    action = Action(tools.TASKS, Access.OVERWRITE, "release")
    examples = ("--agent ann",)

    targets: Annotated[Paths, TARGETS] = ()
    agent: Agent

"""Give up claims."""

from typing import Annotated

from synapses.operations.base import Agent, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.claim import TARGETS


class ReleaseClaims(Operation, kw_only=True):
    """Give up an agent's claims at or under some targets, or all of them."""

    command, method, topic = "release", "claims.release", HelpTopic.TEAM
    action = ToolAction(tools.TASKS, ToolAccess.OVERWRITE, "release")
    examples = ("--agent ann",)

    targets: Annotated[Paths, TARGETS] = ()
    agent: Agent

"""Give up claims."""

from typing import Annotated

from synapses.operations.base import HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import AgentName
from synapses.operations.claim import CLAIM_TARGETS_ARG


class ReleaseClaims(Operation, kw_only=True):
    """Give up an agent's claims at or under some targets, or all of them."""

    command, method, topic = "release", "claims.release", HelpTopic.TEAM
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.OVERWRITE, "release")
    examples = ("--agent ann",)

    targets: Annotated[Paths, CLAIM_TARGETS_ARG] = ()
    agent: AgentName

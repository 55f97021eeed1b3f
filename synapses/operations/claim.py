"""Take claims on code."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import TARGET_HELP, TTL_ARG, AgentName, TokenBudget

CLAIM_TARGETS_ARG = Argument(
    TARGET_HELP,
    "Paths, globs, symbols",
    synonyms="path paths files symbols scope",
    flags="--target",
    metavar="TARGET",
    is_positional=True,
    is_path=True,
)


class ClaimCode(Operation):
    """Claim code for an agent: all of it, or none with exit code 1."""

    command, method, topic = "claim", "claims.claim", HelpTopic.TEAM
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.AS_AGENT, "claim")
    examples = ('Cart.total --agent ann --purpose "Round down"',)
    success_field = "granted"

    targets: Annotated[Paths, CLAIM_TARGETS_ARG]
    agent: AgentName
    purpose: Annotated[str, Argument("What you are going to do there.", "Of a claim", synonyms="reason")] = ""
    ttl: Annotated[int, TTL_ARG] = 1800
    budget: TokenBudget = None

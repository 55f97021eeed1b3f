"""The list of claims. Over MCP, the overview of tasks includes it."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation
from synapses.operations.base.arguments import TokenBudget


class ListClaims(Operation):
    """List the live claims."""

    command, method, topic = "claims", "claims.list", HelpTopic.TEAM
    examples = ("",)

    agent: Annotated[str, Argument("List only this agent's claims.")] = ""
    budget: TokenBudget = None

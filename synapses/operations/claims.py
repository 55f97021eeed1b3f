"""The list of claims. Over MCP, the overview of tasks includes it."""

from typing import Annotated

from synapses.operations.base import Argument, Budget, Operation, Topic


class ListClaims(Operation):
    """List the live claims."""

    command, method, topic = "claims", "claims.list", Topic.TEAM
    examples = ("",)

    agent: Annotated[str, Argument("List only this agent's claims.")] = ""
    budget: Budget = None

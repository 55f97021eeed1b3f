"""The chain of calls between two symbols."""

from typing import Annotated

from synapses.operations.base import Agent, Argument, Budget, HelpTopic, Operation, Scope, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import SYMBOL_HELP, TIER

_START = Argument(
    f"The chain starts here. {SYMBOL_HELP}", "Chain's start", "from", "source", is_positional=True, metavar="FROM"
)
_GOAL = Argument("The chain ends here.", "Its end", "to", "end target", is_positional=True, metavar="TO")


class CallPath(Operation):
    """Find a chain of calls from one symbol to another."""

    command, method, topic = "path", "path", HelpTopic.CODE
    action = ToolAction(tools.GET_CONTEXT, ToolAccess.READ, "path", "a call chain")
    examples = ("handle_post vat",)

    start: Annotated[str, _START]
    goal: Annotated[str, _GOAL]
    scope: Scope = ()
    tier: Annotated[int, TIER] = 0
    budget: Budget = None
    agent: Agent = ""

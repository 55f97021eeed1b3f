"""The chain of calls between two symbols."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import SYMBOL_HELP, TIER_ARG, AgentName, Handle, PathScope, TokenBudget

_FROM_SYMBOL_ARG = Argument(
    f"The chain starts here. {SYMBOL_HELP}", "Chain's start", "from", "source", is_positional=True, metavar="FROM"
)
_TO_SYMBOL_ARG = Argument("The chain ends here.", "Its end", "to", "end target", is_positional=True, metavar="TO")


class FindCallPath(Operation):
    """Find a chain of calls from one symbol to another."""

    command, method, topic = "path", "path", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.CONTEXT_TOOL, ToolAccess.READ, "path", "a call chain")
    examples = ("handle_post vat",)

    start: Annotated[str, _FROM_SYMBOL_ARG]
    goal: Annotated[str, _TO_SYMBOL_ARG]
    scope: PathScope = ()
    handle: Handle = ""
    tier: Annotated[int, TIER_ARG] = 0
    budget: TokenBudget = None
    agent: AgentName = ""

"""The packet of one symbol."""

from typing import Annotated

from synapses.operations.base import Agent, Argument, Budget, HelpTopic, Operation, Scope, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import SYMBOL_HELP, TIER, Exclude

_SYMBOL = Argument(SYMBOL_HELP, tool_name="entity", synonyms="id name function class", is_positional=True, is_path=True)


class ShowSymbol(Operation):
    """Show one symbol or file with its callers, callees and tests."""

    command, method, topic = "show", "show", HelpTopic.CODE
    action = ToolAction(tools.GET_CONTEXT, ToolAccess.READ, "context", "one `entity`")
    examples = ("Cart.total", "shop/cart.py:12")

    symbol: Annotated[str, _SYMBOL]
    scope: Scope = ()
    exclude: Exclude = ()
    tier: Annotated[int, TIER] = 0
    budget: Budget = None
    agent: Agent = ""

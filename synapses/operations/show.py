"""The packet of one symbol."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import SYMBOL_HELP, TIER_ARG, AgentName, ExcludedSymbols, PathScope, TokenBudget

_SYMBOL_ARG = Argument(
    SYMBOL_HELP, tool_name="entity", synonyms="id name function class", is_positional=True, is_path=True
)


class ShowSymbol(Operation):
    """Show one symbol or file with its callers, callees and tests."""

    command, method, topic = "show", "show", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.CONTEXT_TOOL, ToolAccess.READ, "context", "one `entity`")
    examples = ("Cart.total", "shop/cart.py:12")

    symbol: Annotated[str, _SYMBOL_ARG]
    scope: PathScope = ()
    exclude: ExcludedSymbols = ()
    tier: Annotated[int, TIER_ARG] = 0
    budget: TokenBudget = None
    agent: AgentName = ""

"""The packet of some symbols."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import (
    SYMBOL_HELP,
    TIER_ARG,
    AgentName,
    ExcludedSymbols,
    Handle,
    PathScope,
    TokenBudget,
)

_SYMBOL_ARG = Argument(
    f"{SYMBOL_HELP} `path:10-40` gives those lines.",
    tool_name="entity",
    synonyms="id name function class",
    is_positional=True,
    is_path=True,
)


class ShowSymbol(Operation):
    """Show symbols or files with their callers, callees and tests."""

    command, method, topic = "show", "show", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.CONTEXT_TOOL, ToolAccess.READ, "context", "each `entity`")
    examples = ("Cart.total", "Cart.total vat shop/cart.py:1-5")

    symbol: Annotated[Paths, _SYMBOL_ARG]
    scope: PathScope = ()
    exclude: ExcludedSymbols = ()
    handle: Handle = ""
    tier: Annotated[int, TIER_ARG] = 0
    budget: TokenBudget = None
    agent: AgentName = ""

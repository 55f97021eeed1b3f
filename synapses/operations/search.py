"""Search by words, exact text or a regular expression."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import PathScope, TokenBudget

_QUERY_ARG = Argument(
    "Words, exact text or a regular expression.",
    "Name, words or text",
    synonyms="pattern text term q name symbol task regex keyword search",
    is_positional=True,
)
_SEARCH_MODE_ARG = Argument("How the query is matched.", "Default ranked", choices=("ranked", "exact", "regex"))
_LIMIT_ARG = Argument("The most results.", "Default 10", synonyms="count k max max_results n top top_k head_limit")


class Search(Operation):
    """List the symbols that match."""

    command, method, topic = "search", "search", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.SEARCH_TOOL, ToolAccess.READ)
    examples = ('"credit card"', '"the cart is empty" --mode exact')

    query: Annotated[str, _QUERY_ARG]
    mode: Annotated[str, _SEARCH_MODE_ARG] = "ranked"
    limit: Annotated[int, _LIMIT_ARG] = 10
    scope: PathScope = ()
    budget: TokenBudget = None

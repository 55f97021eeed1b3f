"""Search by words, exact text or a regular expression."""

from typing import Annotated

from synapses.operations.base import Argument, Budget, HelpTopic, Operation, Scope, ToolAccess, ToolAction, tools

_QUERY = Argument(
    "Words, exact text or a regular expression.",
    "Name, words or text",
    synonyms="pattern text term q name symbol task regex keyword search",
    is_positional=True,
)
_MODE = Argument("How the query is matched.", "Default ranked", choices=("ranked", "exact", "regex"))
_LIMIT = Argument("The most results.", "Default 10", synonyms="count k max max_results n top top_k head_limit")


class Search(Operation):
    """List the symbols that match."""

    command, method, topic = "search", "search", HelpTopic.CODE
    action = ToolAction(tools.SEARCH, ToolAccess.READ)
    examples = ('"credit card"', '"the cart is empty" --mode exact')

    query: Annotated[str, _QUERY]
    mode: Annotated[str, _MODE] = "ranked"
    limit: Annotated[int, _LIMIT] = 10
    scope: Scope = ()
    budget: Budget = None

"""The routes of a web application."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import PathScope, TokenBudget

_TEXT_ARG = Argument(
    "List only the routes that this URL reaches, or that have these words in their pattern, name, handler or file.",
    tool_name="task",
    synonyms="text query url pattern filter entity",
    is_positional=True,
    joins_words=True,
)


class ListRoutes(Operation):
    """List the URLs that the project serves, with their handlers."""

    command, method, topic = "routes", "routes", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.CONTEXT_TOOL, ToolAccess.READ, "routes", "URLs")
    examples = ("cart", '"POST /cart/12"')

    text: Annotated[str, _TEXT_ARG] = ""
    scope: PathScope = ()
    budget: TokenBudget = None

"""What a change reaches, and what it breaks."""

from typing import Annotated

from synapses.operations.base import Argument, Budget, HelpTopic, Operation, Paths, Scope, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import SYMBOL_HELP, Diff, file_argument

_SYMBOLS = Argument(
    SYMBOL_HELP, "Ids or names", "symbol", "entity name function target query", is_positional=True, metavar="SYMBOL"
)
_FILES = file_argument(
    "Ask about all that this file or folder defines.", "All that these define", synonyms="path paths file_path"
)
_DEPTH = Argument(
    "How many hops of callers to follow, from 1 to 10. The default is 2.", "Default 2", synonyms="hops max_depth"
)


class GetImpact(Operation):
    """List the callers, overrides and tests that a change reaches.

    With no argument, the change is the uncommitted one.
    """

    command, method, topic = "impact", "impact", HelpTopic.CODE
    action = ToolAction(tools.GET_IMPACT, ToolAccess.READ)
    examples = ("Cart.total", "--diff main")

    symbols: Annotated[Paths, _SYMBOLS] = ()
    files: Annotated[Paths, _FILES] = ()
    diff: Diff = None
    depth: Annotated[int | None, _DEPTH] = None
    scope: Scope = ()
    budget: Budget = None

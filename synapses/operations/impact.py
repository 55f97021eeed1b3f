"""What a change reaches, and what it breaks."""

from typing import Annotated

from synapses.operations.base import Access, Action, Argument, Budget, Operation, Paths, Scope, Topic, tools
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


class Impact(Operation):
    """List the callers, overrides and tests that a change reaches.

    With no argument, the change is the uncommitted one.
    """

    command, method, topic = "impact", "impact", Topic.CODE
    action = Action(tools.GET_IMPACT, Access.READ)
    examples = ("Cart.total", "--diff main")

    symbols: Annotated[Paths, _SYMBOLS] = ()
    files: Annotated[Paths, _FILES] = ()
    diff: Diff = None
    depth: Annotated[int | None, _DEPTH] = None
    scope: Scope = ()
    budget: Budget = None

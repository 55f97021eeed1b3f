"""What a change reaches, and what it breaks."""

from typing import Annotated

from synapses.operations.base.arguments import SYMBOL_HELP, Argument, Budget, Diff, Scope
from synapses.operations.base.operation import Operation, Topic
from synapses.operations.base.tools import GET_IMPACT, Access, Action
from synapses.services import Paths

_SYMBOLS = Argument(
    SYMBOL_HELP, "Ids or names", "symbol", "entity name function target query", is_positional=True, metavar="SYMBOL"
)
_FILES = Argument(
    "Ask about all that this file or folder defines.",
    "All that these define",
    synonyms="path paths file_path",
    flags="--file",
    metavar="PATH",
    is_path=True,
)
_DEPTH = Argument(
    "How many hops of callers to follow, from 1 to 10. The default is 2.", "Default 2", synonyms="hops max_depth"
)


class Impact(Operation):
    """List the callers, overrides and tests that a change reaches.

    With no argument, the change is the uncommitted one.
    """

    command, method, topic = "impact", "impact", Topic.CODE
    action = Action(GET_IMPACT, Access.READ)
    examples = ("Cart.total", "--diff main")

    symbols: Annotated[Paths, _SYMBOLS] = ()
    files: Annotated[Paths, _FILES] = ()
    diff: Diff = None
    depth: Annotated[int | None, _DEPTH] = None
    scope: Scope = ()
    budget: Budget = None

"""The measurement of each tier on the user's own repository."""

from collections.abc import Sequence
from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation
from synapses.operations.base.arguments import INTENT_ARG, TokenBudget

_TASKS_FILE_ARG = Argument(
    "Use these tasks in place of commits: lines of JSON, each with `task` and `gold`.", metavar="FILE", reads_file=True
)
_TIERS_ARG = Argument(
    "A tier to measure. The default is each up to 2 that the settings allow.", tool_name="tier", metavar="N"
)


class Evaluate(Operation):
    """Measure hit rates, tokens and time for each tier on this repository."""

    command, method, topic = "eval", "evaluate", HelpTopic.MODEL
    examples = ("--commits 50",)

    tasks: Annotated[str | None, _TASKS_FILE_ARG] = None
    commits: Annotated[int, Argument("How many recent commits to replay.")] = 20
    tiers: Annotated[Sequence[int], _TIERS_ARG] = ()
    intent: Annotated[str, INTENT_ARG] = "debug"
    budget: TokenBudget = None

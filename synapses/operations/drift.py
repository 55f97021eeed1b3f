"""Compare an agent's state with its first one. This only advises, and always exits with 0."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import AgentName, TokenBudget

_GOAL_ARG = Argument(
    "What you are doing.", "What you are doing", synonyms="task", is_positional=True, coercion="unchecked"
)
_PROGRESS_ARG = Argument(
    "`advancing`, `stuck` or `circling`.",
    "advancing, stuck or circling",
    synonyms="status",
    completions=("advancing", "stuck", "circling"),
    coercion="unchecked",
)
_DISTANCE_ARG = Argument(
    "How far you are from done, from 0 to 10.", "From done, 0-10", metavar="N", coercion="unchecked"
)
_PARENT_GOAL_ARG = Argument("The larger goal that this one serves.", "It serves this", coercion="unchecked")
_OTHER_GOAL_ARG = Argument(
    "The goal to compare with. The default is the agent's first goal.", metavar="OTHER", is_positional=True
)


class _ReportedState(Operation):
    goal: Annotated[str, _GOAL_ARG] = ""
    progress: Annotated[str, _PROGRESS_ARG] = ""
    distance: Annotated[float | str | None, _DISTANCE_ARG] = None
    agent: AgentName = ""


class CheckDrift(_ReportedState):
    """Report a state, and get a verdict. Later states are compared with the first."""

    command, method, topic = "drift check", "drift.check", HelpTopic.TEAM
    action = ToolAction(tools.DRIFT_TOOL, ToolAccess.AS_AGENT, "check")
    examples = ('"Fix the coupon" --progress advancing --distance 4',)

    parent_goal: Annotated[str, _PARENT_GOAL_ARG] = ""


class ListDriftHistory(Operation):
    """List the checks and resets, newest first."""

    command, method, topic = "drift history", "drift.history", HelpTopic.TEAM
    action = ToolAction(tools.DRIFT_TOOL, ToolAccess.AS_AGENT, "get_history")
    examples = ("",)

    agent: AgentName = ""
    budget: TokenBudget = None


class CompareGoals(Operation):
    """Say whether two goals mean the same work."""

    command, method, topic = "drift similarity", "drift.similarity", HelpTopic.TEAM
    action = ToolAction(tools.DRIFT_TOOL, ToolAccess.READ, "similarity")
    examples = ('"Fix the coupon" "Repair coupons"',)

    goal: Annotated[str, _GOAL_ARG]
    parent_goal: Annotated[str, _OTHER_GOAL_ARG] = ""
    agent: AgentName = ""


class ScoreDrift(_ReportedState):
    """Give a state in one line, and store nothing."""

    command, method, topic = "drift score", "drift.score", HelpTopic.TEAM
    action = ToolAction(tools.DRIFT_TOOL, ToolAccess.AS_AGENT, "laserscore")
    examples = ('"Fix the coupon" --progress stuck --distance 4',)


class ResetDrift(Operation):
    """Say that the task has changed, so that the next check counts as the first."""

    command, method, topic = "drift reset", "drift.reset", HelpTopic.TEAM
    action = ToolAction(tools.DRIFT_TOOL, ToolAccess.AS_AGENT, "reset_task")
    examples = ('"Add gift cards"',)

    goal: Annotated[str, _GOAL_ARG] = ""
    agent: AgentName = ""


class ListDriftCapabilities(Operation):
    """Say what a drift check can and cannot do."""

    command, method, topic = "drift capabilities", "drift.capabilities", HelpTopic.TEAM
    action = ToolAction(tools.DRIFT_TOOL, ToolAccess.READ, "capabilities")
    examples = ("",)

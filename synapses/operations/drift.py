"""Compare an agent's state with its first one. This only advises, and always exits with 0."""

from typing import Annotated

from synapses.operations.base import Agent, Argument, Budget, HelpTopic, Operation, ToolAccess, ToolAction, tools

_GOAL = Argument("What you are doing.", "What you are doing", synonyms="task", is_positional=True, form="unchecked")
_PROGRESS = Argument(
    "`advancing`, `stuck` or `circling`.",
    "advancing, stuck or circling",
    synonyms="status",
    completions=("advancing", "stuck", "circling"),
    form="unchecked",
)
_DISTANCE = Argument("How far you are from done, from 0 to 10.", "From done, 0-10", metavar="N", form="unchecked")
_PARENT_GOAL = Argument("The larger goal that this one serves.", "It serves this", form="unchecked")
_OTHER_GOAL = Argument(
    "The goal to compare with. The default is the agent's first goal.", metavar="OTHER", is_positional=True
)


class _ReportedState(Operation):
    goal: Annotated[str, _GOAL] = ""
    progress: Annotated[str, _PROGRESS] = ""
    distance: Annotated[float | str | None, _DISTANCE] = None
    agent: Agent = ""


class CheckDrift(_ReportedState):
    """Report a state, and get a verdict. Later states are compared with the first."""

    command, method, topic = "drift check", "drift.check", HelpTopic.TEAM
    action = ToolAction(tools.CHECK_STATE, ToolAccess.AS_AGENT, "check")
    examples = ('"Fix the coupon" --progress advancing --distance 4',)

    parent_goal: Annotated[str, _PARENT_GOAL] = ""


class ListDriftHistory(Operation):
    """List the checks and resets, newest first."""

    command, method, topic = "drift history", "drift.history", HelpTopic.TEAM
    action = ToolAction(tools.CHECK_STATE, ToolAccess.AS_AGENT, "get_history")
    examples = ("",)

    agent: Agent = ""
    budget: Budget = None


class CompareGoals(Operation):
    """Say whether two goals mean the same work."""

    command, method, topic = "drift similarity", "drift.similarity", HelpTopic.TEAM
    action = ToolAction(tools.CHECK_STATE, ToolAccess.READ, "similarity")
    examples = ('"Fix the coupon" "Repair coupons"',)

    goal: Annotated[str, _GOAL]
    parent_goal: Annotated[str, _OTHER_GOAL] = ""
    agent: Agent = ""


class ScoreState(_ReportedState):
    """Give a state in one line, and store nothing."""

    command, method, topic = "drift score", "drift.score", HelpTopic.TEAM
    action = ToolAction(tools.CHECK_STATE, ToolAccess.AS_AGENT, "laserscore")
    examples = ('"Fix the coupon" --progress stuck --distance 4',)


class ResetDrift(Operation):
    """Say that the task has changed, so that the next check counts as the first."""

    command, method, topic = "drift reset", "drift.reset", HelpTopic.TEAM
    action = ToolAction(tools.CHECK_STATE, ToolAccess.AS_AGENT, "reset_task")
    examples = ('"Add gift cards"',)

    goal: Annotated[str, _GOAL] = ""
    agent: Agent = ""


class DriftCapabilities(Operation):
    """Say what a drift check can and cannot do."""

    command, method, topic = "drift capabilities", "drift.capabilities", HelpTopic.TEAM
    action = ToolAction(tools.CHECK_STATE, ToolAccess.READ, "capabilities")
    examples = ("",)

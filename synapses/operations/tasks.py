"""Share out tasks by priority, dependencies and the code that they touch."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import TARGET_HELP, TTL_ARG, AgentName, TokenBudget

_DESCRIPTION_ARG = Argument("More about the task.", "Details")
_PRIORITY_ARG = Argument("A higher number comes first.", "Higher first")
_DEPENDS_ON_ARG = Argument(
    "A task to be done first, or `none`.", "Task ids", synonyms="dependencies", metavar="ID", coercion="id"
)
_TARGETS_ARG = Argument(f"The task's code, or `none`. {TARGET_HELP}", flags="--target", metavar="TARGET", is_path=True)
_TASK_STATUSES = ("open", "in_progress", "done", "cancelled")
_STATUS_ARG = Argument(f"One of {', '.join(_TASK_STATUSES)}.", ", ".join(_TASK_STATUSES), completions=_TASK_STATUSES)


class CreateTask(Operation):
    """Add a task."""

    command, method, topic = "tasks create", "tasks.create", HelpTopic.TEAM
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.AS_AGENT, "create")
    examples = ('"Round down" --target Cart.total --priority 2',)

    title: Annotated[str, Argument("The task's title.", "Of a task", synonyms="name task", is_positional=True)]
    description: Annotated[str, _DESCRIPTION_ARG] = ""
    priority: Annotated[int, _PRIORITY_ARG] = 0
    depends_on: Annotated[Paths, _DEPENDS_ON_ARG] = ()
    targets: Annotated[Paths, _TARGETS_ARG] = ()
    agent: AgentName = ""
    budget: TokenBudget = None


class NextTask(Operation):
    """Take the best task that is ready, and claim its code."""

    command, method, topic = "tasks next", "tasks.next", HelpTopic.TEAM
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.OVERWRITE, "next")
    examples = ("--agent ann",)

    agent: AgentName
    ttl: Annotated[int, TTL_ARG] = 1800
    budget: TokenBudget = None


class UpdateTask(Operation):
    """Change the given fields of a task."""

    command, method, topic = "tasks update", "tasks.update", HelpTopic.TEAM
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.OVERWRITE, "update")
    examples = ("3f9c2a1b --status done --agent ann",)

    id: Annotated[str, Argument("The task's id.", "To update", synonyms="task_id", is_positional=True, coercion="id")]
    status: Annotated[str | None, _STATUS_ARG] = None
    title: Annotated[str | None, Argument("A new title.")] = None
    description: Annotated[str | None, _DESCRIPTION_ARG] = None
    priority: Annotated[int | None, _PRIORITY_ARG] = None
    depends_on: Annotated[Paths | None, _DEPENDS_ON_ARG] = None
    targets: Annotated[Paths | None, _TARGETS_ARG] = None
    ttl: Annotated[int | None, TTL_ARG] = None
    agent: AgentName = ""
    budget: TokenBudget = None


class TaskOverview(Operation):
    """Show everyone's tasks and claims, and where they touch the same code."""

    command, method, topic = "tasks overview", "tasks.overview", HelpTopic.TEAM
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.READ, "overview")
    examples = ("",)

    budget: TokenBudget = None

"""Share out tasks by priority, dependencies and the code that they touch."""

from typing import Annotated

from synapses.operations.base import Agent, Argument, Budget, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import TARGET_HELP, TTL

_DESCRIPTION = Argument("More about the task.", "Details")
_PRIORITY = Argument("A higher number comes first.", "Higher first")
_DEPENDS_ON = Argument(
    "A task to be done first, or `none`.", "Task ids", synonyms="dependencies", metavar="ID", form="id"
)
_TARGETS = Argument(f"The task's code, or `none`. {TARGET_HELP}", flags="--target", metavar="TARGET", is_path=True)
_STATUSES = ("open", "in_progress", "done", "cancelled")
_STATUS = Argument(f"One of {', '.join(_STATUSES)}.", ", ".join(_STATUSES), completions=_STATUSES)


class CreateTask(Operation):
    """Add a task."""

    command, method, topic = "tasks create", "tasks.create", HelpTopic.TEAM
    action = ToolAction(tools.TASKS, ToolAccess.AS_AGENT, "create")
    examples = ('"Round down" --target Cart.total --priority 2',)

    title: Annotated[str, Argument("The task's title.", "Of a task", synonyms="name task", is_positional=True)]
    description: Annotated[str, _DESCRIPTION] = ""
    priority: Annotated[int, _PRIORITY] = 0
    depends_on: Annotated[Paths, _DEPENDS_ON] = ()
    targets: Annotated[Paths, _TARGETS] = ()
    agent: Agent = ""
    budget: Budget = None


class NextTask(Operation):
    """Take the best task that is ready, and claim its code."""

    command, method, topic = "tasks next", "tasks.next", HelpTopic.TEAM
    action = ToolAction(tools.TASKS, ToolAccess.OVERWRITE, "next")
    examples = ("--agent ann",)

    agent: Agent
    ttl: Annotated[int, TTL] = 1800
    budget: Budget = None


class UpdateTask(Operation):
    """Change the given fields of a task."""

    command, method, topic = "tasks update", "tasks.update", HelpTopic.TEAM
    action = ToolAction(tools.TASKS, ToolAccess.OVERWRITE, "update")
    examples = ("3f9c2a1b --status done --agent ann",)

    id: Annotated[str, Argument("The task's id.", "To update", synonyms="task_id", is_positional=True, form="id")]
    status: Annotated[str | None, _STATUS] = None
    title: Annotated[str | None, Argument("A new title.")] = None
    description: Annotated[str | None, _DESCRIPTION] = None
    priority: Annotated[int | None, _PRIORITY] = None
    depends_on: Annotated[Paths | None, _DEPENDS_ON] = None
    targets: Annotated[Paths | None, _TARGETS] = None
    ttl: Annotated[int | None, TTL] = None
    agent: Agent = ""
    budget: Budget = None


class TaskOverview(Operation):
    """Show everyone's tasks and claims, and where they touch the same code."""

    command, method, topic = "tasks overview", "tasks.overview", HelpTopic.TEAM
    action = ToolAction(tools.TASKS, ToolAccess.READ, "overview")
    examples = ("",)

    budget: Budget = None

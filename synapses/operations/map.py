"""The overview of a project."""

from synapses.operations.base import Budget, HelpTopic, Operation, Scope, ToolAccess, ToolAction, tools


class MapProject(Operation):
    """Give an overview of the project's parts and dependencies."""

    command, method, topic = "map", "map", HelpTopic.CODE
    action = ToolAction(tools.GET_CONTEXT, ToolAccess.READ, "map", "overview")
    examples = ("--scope shop",)

    scope: Scope = ()
    budget: Budget = None

"""The overview of a project."""

from synapses.operations.base import Access, Action, Budget, Operation, Scope, Topic, tools


class Map(Operation):
    """Give an overview of the project's parts and dependencies."""

    command, method, topic = "map", "map", Topic.CODE
    action = Action(tools.GET_CONTEXT, Access.READ, "map", "overview")
    examples = ("--scope shop",)

    scope: Scope = ()
    budget: Budget = None

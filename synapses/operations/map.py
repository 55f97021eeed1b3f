"""The overview of a project."""

from synapses.operations.base.arguments import Budget, Scope
from synapses.operations.base.operation import Operation, Topic
from synapses.operations.base.tools import GET_CONTEXT, Access, Action


class Map(Operation):
    """Give an overview of the project's parts and dependencies."""

    command, method, topic = "map", "map", Topic.CODE
    action = Action(GET_CONTEXT, Access.READ, "map", "overview")
    examples = ("--scope shop",)

    scope: Scope = ()
    budget: Budget = None

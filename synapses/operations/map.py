"""The overview of a project."""

from synapses.operations.base import HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import PathScope, TokenBudget


class MapProject(Operation):
    """Give an overview of the project: its frameworks, entry points, routes, models, tests and parts."""

    command, method, topic = "map", "map", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.CONTEXT_TOOL, ToolAccess.READ, "map", "overview")
    examples = ("--scope shop",)

    scope: PathScope = ()
    budget: TokenBudget = None

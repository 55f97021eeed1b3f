"""How an operation is declared, found and given its arguments. This package knows neither click nor the MCP SDK."""

from synapses.operations.base.arguments import Agent, Argument, Budget, Scope
from synapses.operations.base.operation import HelpTopic, Operation
from synapses.operations.base.tools import ToolAccess, ToolAction
from synapses.services import Paths

__all__ = ["Agent", "Argument", "Budget", "HelpTopic", "Operation", "Paths", "Scope", "ToolAccess", "ToolAction"]

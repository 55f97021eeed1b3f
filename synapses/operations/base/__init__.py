"""How an operation is declared, found and given its arguments. This package knows neither click nor the MCP SDK."""

from synapses.operations.base.arguments import Argument
from synapses.operations.base.operation import HelpTopic, Operation
from synapses.operations.base.tools import ToolAccess, ToolAction
from synapses.services import Paths

__all__ = ["Argument", "HelpTopic", "Operation", "Paths", "ToolAccess", "ToolAction"]

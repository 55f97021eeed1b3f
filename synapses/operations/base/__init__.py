"""How an operation is declared, found and given its arguments. This package knows neither click nor the MCP SDK."""

from synapses.operations.base.arguments import Agent, Argument, Budget, Scope
from synapses.operations.base.operation import Operation, Topic
from synapses.operations.base.tools import Access, Action
from synapses.services import Paths

__all__ = ["Access", "Action", "Agent", "Argument", "Budget", "Operation", "Paths", "Scope", "Topic"]

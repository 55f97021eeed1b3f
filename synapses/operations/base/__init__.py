"""How an operation is declared, found and given its arguments. This package knows neither click nor the MCP SDK."""

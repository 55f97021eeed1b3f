"""The MCP front end. No other package speaks the protocol."""

"""Source files in, packets out. Knows nothing of models, MCP, settings files or stored state."""

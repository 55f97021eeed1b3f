"""What the map says beside the project's parts: its stack, entry points, routes, data models and test commands."""

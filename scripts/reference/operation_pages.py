"""The manual's blocks that derive from the declared operations."""


def blocks() -> dict[str, dict[str, str]]:
    """Return the blocks of each page by name."""
    return {}

"""Find and rank the symbols that match a task or a name."""

"""The pre-commit refresh: putting it into git's hook, and running it."""

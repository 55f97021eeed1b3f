"""The part of an adapter that block-scoped languages share. Python, which scopes by function, does without it."""

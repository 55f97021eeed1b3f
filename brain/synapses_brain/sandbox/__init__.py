"""Judge a command, and run it where it can do no harm."""

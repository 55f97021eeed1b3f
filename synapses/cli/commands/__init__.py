"""The commands that need the terminal or keep running. Each module defines the command that has its name."""

"""The commands that run a project's tests. They are only printed: nothing here starts a program.

Invariant: a command is made of our own words, of names from the index, and of options that passed a check.
"""

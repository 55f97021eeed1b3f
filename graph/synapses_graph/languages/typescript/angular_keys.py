"""The keys under which the adapter records Angular's classes, for the framework's model to find them."""

from typing import Final

# These are the keys of a class's `literals`. Those that end in a space are followed by the name that templates use.
DECORATOR: Final = "angular"
INPUT: Final = "input "
OUTPUT: Final = "output "
HOST_MEMBER: Final = "host "


def angular_key(kind: str, name: str) -> str:
    """Return the key of the files with a `selector` or `pipe` of this name, or that use a `template` or a `class`."""
    return f"angular {kind} {name}"

"""The base class of every error that users see, and helpers for its messages."""

from collections.abc import Collection


class SynapsesError(Exception):
    """An error in the input, the settings or the project's folder. Its message is one line that names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.splitlines()))


def quoted(text: str, limit: int = 80) -> str:
    """Return a user's text in a form that is safe to put in a one-line message."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def require_choice(what: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SynapsesError(f"unknown {what} {quoted(value)}: choose from {', '.join(choices)}")

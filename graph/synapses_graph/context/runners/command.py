"""A command that runs tests, and how it is written for the shell."""

import shlex

from msgspec import Struct

from synapses_graph.model import Json


class RunCommand(Struct, frozen=True, order=True):
    cwd: str  # This is relative to the project's root, which is ".".
    argv: tuple[str, ...]
    runner: str

    def to_json(self) -> Json:
        return {"cwd": self.cwd, "argv": list(self.argv)}

    def shell_line(self) -> str:
        """A subshell changes the folder, so that the next line starts where this one did."""
        line = shlex.join(self.argv)
        return line if self.cwd == "." else f"(cd {shlex.quote(as_operand(self.cwd))} && {line})"


def as_operand(path: str) -> str:
    """Keep a path from being read as an option, or as a file of arguments."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path

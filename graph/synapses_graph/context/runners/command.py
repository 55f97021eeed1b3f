"""A command that runs tests, and how it is written for the shell."""

import re
import shlex
from collections.abc import Sequence

from msgspec import Struct

from synapses_graph.model import Json

_READS_INPUT = re.compile(r"(?:gradlew?|mvnw?|dotnet|rails|bundle|rspec|npx|npm|pnpm|yarn|env)$")


class RunCommand(Struct, frozen=True, order=True):
    cwd: str  # This is relative to the project's root, which is ".".
    argv: tuple[str, ...]
    runner: str = ""

    def to_json(self) -> Json:
        return {"cwd": self.cwd, "argv": list(self.argv)}

    def shell_line(self) -> str:
        """A subshell changes the folder, so that the next line starts where this one did."""
        line = shlex.join(self.argv)
        return line if self.cwd == "." else f"(cd {shlex.quote(as_operand(self.cwd))} && {line})"


def shell_script(commands: Sequence[RunCommand]) -> str:
    """Return a line for each command. A build tool reads its input, and would swallow the lines piped in after it."""
    lines = [command.shell_line() for command in commands]
    for number, command in enumerate(commands[:-1]):
        lines[number] += " </dev/null" if _READS_INPUT.search(command.argv[0]) else ""
    return "".join(f"{line}\n" for line in lines)


def as_operand(path: str) -> str:
    """Keep a path from being read as an option, or as a file of arguments."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path

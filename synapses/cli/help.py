"""Commands whose help pages describe their positional arguments and end with examples."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from synapses.operations.base import HelpTopic

_MAX_EXAMPLES = 3


class CliCommand(click.Command):
    def __init__(self, *args: Any, topic: HelpTopic | None = None, examples: Sequence[str] = (), **kwargs: Any) -> None:
        """Each example is the rest of a command line. Only a top-level command needs a topic."""
        super().__init__(*args, **kwargs)
        self.topic, self.examples = topic, examples
        self.positional_help: list[tuple[str, str]] = []

    def example_lines(self) -> list[str]:
        return [f"{self.name} {example}".strip() for example in self.examples]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.positional_help:
            with formatter.section("Arguments"):
                formatter.write_dl(self.positional_help)
        super().format_options(ctx, formatter)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_epilog(ctx, formatter)
        lines, prefix = self.example_lines()[:_MAX_EXAMPLES], ctx.command_path.rpartition(" ")[0]
        with formatter.section("Examples" if len(lines) > 1 else "Example"):
            formatter.write("".join(f"  {prefix} {line}\n" for line in lines))


class CliGroup(CliCommand, click.Group):
    """A group prints its help when it is run alone, and shows its subcommands' examples."""

    command_class = CliCommand

    def __init__(self, name: str, summary: str, topic: HelpTopic) -> None:
        super().__init__(name, help=summary, topic=topic, invoke_without_command=True, callback=print_help_if_alone)

    def example_lines(self) -> list[str]:
        return [f"{self.name} {line}" for each in subcommands(self) for line in each.example_lines()]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Wrap a long summary, which click would cut."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, self.commands[name].get_short_help_str(200)) for name in sorted(self.commands)])


def print_help_if_alone() -> None:
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        print(context.get_help())


def subcommands(command: CliCommand) -> Iterator[CliCommand]:
    if isinstance(command, CliGroup):
        yield from (each for each in command.commands.values() if isinstance(each, CliCommand))

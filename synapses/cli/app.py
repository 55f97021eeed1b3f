"""The `synapses` command. It loads only the subcommand that is run, so that start-up stays quick as more are added."""

import inspect
import sys
from importlib import import_module

import click

from synapses import __version__, operations
from synapses.cli import commands
from synapses.cli.help import CliCommand, CliGroup, print_help_if_alone
from synapses.cli.operation_command import OperationCommand
from synapses.operations.base.operation import HelpTopic, Operation, operations_in_module, submodule_names


class _App(click.Group):
    def list_commands(self, ctx: click.Context | None = None) -> list[str]:
        return sorted({*submodule_names(commands), *submodule_names(operations)})

    def get_command(self, ctx: click.Context | None, cmd_name: str) -> CliCommand | None:
        return load_command(cmd_name) if cmd_name in self.list_commands() else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        loaded = {name: _load_summary(name) for name in self.list_commands()}
        width = max(map(len, loaded))
        for topic in HelpTopic:
            heading, first = topic.value
            names = sorted((name for name in loaded if loaded[name].topic is topic), key=lambda name: name != first)
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), loaded[name].get_short_help_str(200)) for name in names])


def load_command(name: str) -> CliCommand:
    if name in submodule_names(commands):
        command: CliCommand = getattr(import_module(f"{commands.__name__}.{name}"), name)
        return command
    declared = operations_in_module(name)
    if declared[0].command == name:
        return OperationCommand(declared[0])
    group = _empty_group(name, declared[0])
    for operation in declared:
        group.add_command(OperationCommand(operation))
    return group


def _load_summary(name: str) -> CliCommand:
    """Return a command with the right help and topic. Building every operation's options would slow `--help`."""
    is_operation = name not in submodule_names(commands)
    return _empty_group(name, operations_in_module(name)[0]) if is_operation else load_command(name)


def _empty_group(name: str, first: type[Operation]) -> CliGroup:
    documented = first if first.command == name else sys.modules[first.__module__]
    return CliGroup(name, inspect.getdoc(documented) or "", first.topic)


app = _App(
    help="Describe a task, and get the source that matters with its callers and tests, inside a token budget.",
    epilog="In a new project, run `synapses init`. `synapses COMMAND --help` has examples.",
    callback=print_help_if_alone,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
click.version_option(__version__, message="synapses %(version)s", help="Print the version.")(app)

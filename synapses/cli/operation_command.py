"""Make the command of an operation: parse the command line into the operation, run it and print the reply."""

import inspect
import sys
from contextlib import suppress
from typing import Any

import click

from synapses.cli import options
from synapses.cli.help import Command
from synapses.cli.terminal import ProgressBar, print_reply, read_input
from synapses.operations.base.arguments import AGENT, DIFF, OperationParameter
from synapses.operations.base.conversion import convert
from synapses.operations.base.operation import Operation, parameters_of
from synapses.project import Project
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.sources.submodules import STAGED, WORKING


class OperationCommand(Command):
    def __init__(self, operation: type[Operation]) -> None:
        name, help_text = operation.command.split()[-1], inspect.getdoc(operation)
        super().__init__(name, callback=self.run, help=help_text, topic=operation.topic, examples=operation.examples)
        self._operation, self._parameters = operation, parameters_of(operation)
        for parameter in self._parameters.values():
            self.params.append(options.option_for(parameter))
            if parameter.argument.is_positional:
                self.params.append(options.positional_for(parameter))
                names = ", ".join([options.metavar_of(parameter), *options.flags_of(parameter)])
                self.positional_help.append((names, options.help_of(parameter)))
            if parameter.argument is DIFF:
                click.option("--staged", "--cached", "staged", is_flag=True, help="The same as --diff staged.")(self)
        if "agent" not in self._parameters:  # Every tool takes `agent`, so every command does.
            click.option("--agent", hidden=True)(self)
        options.ROOT(self)
        if "format" not in self._parameters:
            options.JSON(self)
            click.option("--format", "reply_format", default="markdown", help="markdown, or json as with --json.")(self)

    def run(self, root: str | None, **flags: Any) -> None:
        as_json, operation = self.wants_json(flags), self.operation_of(flags)
        with ProgressBar() as bar:
            project = Project(root, progress=bar.report)
            self.renew_claims(project, flags)
            reply = operation.run(project)
        print_reply(reply, as_json=as_json, is_verbatim=operation.prints_verbatim)
        if not reply.data.get(operation.success_field, True):
            sys.exit(options.CHECK_FAILED)

    def renew_claims(self, project: Project, flags: dict[str, Any]) -> None:
        declared = self._parameters.get("agent")  # For `claims`, it is a filter and does not name the caller.
        if flags["agent"] and (declared is None or declared.argument is AGENT):
            with suppress(SynapsesError):  # The operation reports the error itself, if it needs the state.
                project.claims.renew(flags["agent"])

    @staticmethod
    def wants_json(flags: dict[str, Any]) -> bool:
        require_choice("format", reply_format := flags.get("reply_format", "markdown"), ("markdown", "json"))
        return bool(flags.get("as_json")) or reply_format == "json"

    def operation_of(self, flags: dict[str, Any]) -> Operation:
        values = {field: _value_of(parameter, flags) for field, parameter in self._parameters.items()}
        return self._operation(**{field: value for field, value in values.items() if value is not None})


def _value_of(parameter: OperationParameter, flags: dict[str, Any]) -> object:
    argument, value, words = parameter.argument, flags[parameter.field], flags.get(f"{parameter.field}_words")
    if parameter.type == "array":
        value = [*(words or ()), *value] or None
    elif words not in (None, ()):
        text = " ".join(words) if argument.joins_words else words
        if value not in (None, text):
            raise SynapsesError(f"give {options.metavar_of(parameter)} or {options.flags_of(parameter)[-1]}, not both")
        value = text
    if argument is DIFF and flags["staged"]:
        if value not in (None, WORKING):
            raise SynapsesError("give --staged or --diff REV, not both")
        return STAGED
    if value is None:
        if parameter.is_required and argument is not AGENT:
            hint = f": choose from {', '.join(argument.choices)}" if argument.choices else ""
            raise SynapsesError(f"{options.metavar_of(parameter)} is required{hint}")
        return "" if argument is AGENT else None
    if argument.reads_file:
        return read_input(value)
    if value == "-" and argument.max_stdin_chars:
        return read_input(value, argument.max_stdin_chars)
    return convert(parameter, value)

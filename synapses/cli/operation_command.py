"""Make the command of an operation: parse the command line into the operation, run it and print the reply."""

import inspect
import sys
from contextlib import suppress
from typing import Any

import click

from synapses.cli import options
from synapses.cli.help import CliCommand
from synapses.cli.terminal import ProgressBar, print_reply, read_input
from synapses.operations.base.arguments import AGENT_ARG, DIFF_ARG, OperationParameter
from synapses.operations.base.conversion import convert_argument
from synapses.operations.base.operation import Operation, get_parameters
from synapses.project import Project
from synapses_graph.errors import SynapsesError, require_choice
from synapses_graph.hints import hints_as_commands
from synapses_graph.sources.submodules import STAGED, WORKING


class OperationCommand(CliCommand):
    def __init__(self, operation: type[Operation]) -> None:
        name, help_text = operation.command.split()[-1], inspect.getdoc(operation)
        super().__init__(name, callback=self.run, help=help_text, topic=operation.topic, examples=operation.examples)
        self._operation, self._parameters = operation, get_parameters(operation)
        for parameter in self._parameters.values():
            self.params.append(options.make_click_option(parameter))
            if parameter.argument.is_positional:
                self.params.append(options.make_click_argument(parameter))
                names = ", ".join([options.cli_metavar(parameter), *options.cli_flags(parameter)])
                self.positional_help.append((names, options.cli_help(parameter)))
            if parameter.argument is DIFF_ARG:
                click.option("--staged", "--cached", "staged", is_flag=True, help="The same as --diff staged.")(self)
        for name in ("agent", "handle"):  # Every tool takes these, so every command does.
            if name not in self._parameters:
                click.option(f"--{name}", hidden=True)(self)
        options.ROOT_OPTION(self)
        if "format" not in self._parameters:
            options.JSON_OPTION(self)
            click.option("--format", "reply_format", default="markdown", help="markdown, or json as with --json.")(self)

    def run(self, root: str | None, **flags: Any) -> None:
        as_json, operation = self.wants_json(flags), self.build_operation(flags)
        with ProgressBar() as bar, hints_as_commands(root):
            project = Project(root, progress=bar.report)
            self.renew_claims(project, flags)
            reply = operation.run(project)
        print_reply(reply, as_json=as_json, is_verbatim=operation.prints_verbatim)
        if not reply.data.get(operation.success_field, True):
            sys.exit(options.CHECK_FAILED)

    def renew_claims(self, project: Project, flags: dict[str, Any]) -> None:
        declared = self._parameters.get("agent")  # For `claims`, it is a filter and does not name the caller.
        if flags["agent"] and (declared is None or declared.argument is AGENT_ARG):
            with suppress(SynapsesError):  # The operation reports the error itself, if it needs the state.
                project.claims.renew(flags["agent"])

    @staticmethod
    def wants_json(flags: dict[str, Any]) -> bool:
        require_choice("format", reply_format := flags.get("reply_format", "markdown"), ("markdown", "json"))
        return bool(flags.get("as_json")) or reply_format == "json"

    def build_operation(self, flags: dict[str, Any]) -> Operation:
        values = {field: _read_parameter_value(parameter, flags) for field, parameter in self._parameters.items()}
        return self._operation(**{field: value for field, value in values.items() if value is not None})


def _read_parameter_value(parameter: OperationParameter, flags: dict[str, Any]) -> object:
    argument, value, words = parameter.argument, flags[parameter.field], flags.get(f"{parameter.field}_words")
    if parameter.type == "array":
        value = [*(words or ()), *value] or None
    elif words not in (None, ()):
        text = " ".join(words) if argument.joins_words else words
        if value not in (None, text):
            flag = options.cli_flags(parameter)[-1]
            raise SynapsesError(f"give {options.cli_metavar(parameter)} or {flag}, not both")
        value = text
    if argument is DIFF_ARG and flags["staged"]:
        if value not in (None, WORKING):
            raise SynapsesError("give --staged or --diff REV, not both")
        return STAGED
    if value is None:
        if parameter.is_required and argument is not AGENT_ARG:
            hint = f": choose from {', '.join(argument.choices)}" if argument.choices else ""
            raise SynapsesError(f"{options.cli_metavar(parameter)} is required{hint}")
        return "" if argument is AGENT_ARG else None
    if argument.reads_file:
        return read_input(value)
    if value == "-" and argument.max_stdin_chars:
        return read_input(value, argument.max_stdin_chars)
    return convert_argument(parameter, value)

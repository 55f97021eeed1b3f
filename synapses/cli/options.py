"""Make click parameters from declared arguments, and the flags that every command has."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from synapses.operations.base.arguments import AGENT_ARG, DIFF_ARG, OperationParameter
from synapses_graph.sources.submodules import WORKING

F = TypeVar("F", bound=Callable[..., object])

CHECK_FAILED = 1


def _complete_path(_context: click.Context, _option: object, start: str) -> list[CompletionItem]:
    return [CompletionItem(start, type="file")]


path_option = partial(click.option, shell_complete=_complete_path)
ROOT_OPTION = path_option("--path", "root", metavar="DIR", help="The project. The default is the one you are in.")
JSON_OPTION = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
YES_OPTION = click.option("-y", "--yes", is_flag=True, help="Agree without being asked.")


def root_and_json_options(command: F) -> F:
    return ROOT_OPTION(JSON_OPTION(command))


def cli_flags(parameter: OperationParameter) -> list[str]:
    own, extra = f"--{parameter.tool_name.replace('_', '-')}", parameter.argument.flags.split()
    return extra if any(flag.startswith(f"{own}/") for flag in extra) else [*extra, own]


def cli_help(parameter: OperationParameter) -> str:
    argument, sentences = parameter.argument, [parameter.argument.help]
    if argument.choices:
        sentences.append(f"One of {', '.join(argument.choices)}.")
    if argument.max_stdin_chars or argument.reads_file:
        sentences.append("`-` reads it from stdin.")
    if parameter.default and parameter.type != "boolean":
        sentences.append(f"The default is {parameter.default}.")
    return " ".join([*sentences, "Repeatable."] if parameter.type == "array" else sentences)


def cli_metavar(parameter: OperationParameter) -> str:
    if parameter.argument.is_positional:
        return parameter.argument.metavar or parameter.field.upper()
    return parameter.argument.metavar or ("N" if parameter.type == "integer" else "TEXT")


def _shell_completer(parameter: OperationParameter) -> Callable[..., Any] | None:
    argument = parameter.argument
    words = argument.choices or argument.completions
    if argument.is_path or argument.reads_file:
        return _complete_path
    list_words = words if callable(words) else lambda: words
    return (lambda _context, _option, start: [w for w in list_words() if w.startswith(start)]) if words else None


def make_click_option(parameter: OperationParameter) -> click.Option:
    """The option's value is None or empty if it was not given, so that the operation's own default applies."""
    argument, declarations = parameter.argument, [*cli_flags(parameter), parameter.field]
    if parameter.type == "boolean":
        return click.Option(declarations, is_flag=True, default=None, help=cli_help(parameter))
    special: dict[str, Any] = {"envvar": "SYNAPSES_AGENT"} if argument is AGENT_ARG else {}
    if argument is DIFF_ARG:
        special = {"is_flag": False, "flag_value": WORKING}
    return click.Option(
        declarations,
        type=int if parameter.takes_integers and argument.coercion != "unchecked" else str,
        multiple=parameter.type == "array",
        metavar=cli_metavar(parameter),
        help=cli_help(parameter),
        hidden=argument.is_positional,
        shell_complete=_shell_completer(parameter),
        **special,
    )


def make_click_argument(parameter: OperationParameter) -> click.Argument:
    """It is never required here, since its flag may be given instead."""
    takes_many, name = parameter.type == "array" or parameter.argument.joins_words, cli_metavar(parameter)
    return click.Argument(
        [f"{parameter.field}_words"],
        required=False,
        nargs=-1 if takes_many else 1,
        metavar=(name if parameter.is_required else f"[{name}]") + ("..." if takes_many else ""),
        shell_complete=_shell_completer(parameter),
    )

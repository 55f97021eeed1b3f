"""The manual's blocks that derive from the declared operations: commands, MCP tools and Python methods."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path

import click

from synapses import Project
from synapses.cli.app import app, load_command
from synapses.cli.help import CliCommand, subcommands
from synapses.operations.base.operation import all_operations
from synapses.operations.base.tool_signature import mcp_parameters, mcp_tool_signature
from synapses.operations.base.tools import TOOLS

# The top of each page describes these once.
COMMON_FLAGS = {"root", "as_json", "reply_format"}
SHARED_ARGUMENTS = ("scope", "budget", "agent")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *lines]) if lines else ""


def code_list(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def describe_command(words: str, command: CliCommand) -> Iterator[str]:
    context = click.Context(command)
    positionals = [each.make_metavar(context) for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    shared = [each.opts[0] for each in options if each.name in SHARED_ARGUMENTS and words != "claims"]
    summary = " ".join(f"{command.help} {command.epilog or ''}".split())
    usage = f"`{' '.join(['synapses', words, *positionals])}`: " if positionals and " " not in words else ""
    if " " in words:
        yield f"### `{' '.join([words, *positionals])}`"
    yield usage + summary + (f" The command also takes {code_list(shared)}." if shared else "")
    rows = [(code_list(names.split(", ")), text) for names, text in command.positional_help]
    for option in options:
        if option.name not in COMMON_FLAGS and option.opts[0] not in shared:
            flags = option.opts + option.secondary_opts
            flags[-1] += "" if option.is_flag else f" {option.make_metavar(context)}"
            rows.append((code_list(flags), option.help or ""))
    yield table(("Argument", "Meaning"), rows)


def command_block(name: str) -> str:
    command = load_command(name)
    parts = [f"## `synapses {name}`", *describe_command(name, command)]
    for subcommand in subcommands(command):
        parts += describe_command(f"{name} {subcommand.name}", subcommand)
    return paragraphs(*parts)


def tool_block(name: str) -> str:
    signature, rows = mcp_tool_signature(name), []
    for action, operation in signature.actions.values():
        arguments = [
            f"`{each.tool_name}`" + (" (required)" if each.is_required or each.field in action.requires else "")
            for each in mcp_parameters(operation)
            if each.field not in ("budget", "agent")
        ]
        link = f"[`{operation.command}`](commands.md#synapses-{operation.command.split()[0]})"
        label = f"`{action.name}`" + (" (default)" if action.name == signature.tool.default_action else "")
        rows.append([label, inspect.getdoc(operation).split("\n")[0], ", ".join(arguments), link])
    if not signature.tool.selector:
        ((_, summary, arguments, link),) = rows
        return paragraphs(f"## `{name}`", f"{summary} The tool takes {arguments}, as the command {link} does.")
    return paragraphs(f"## `{name}`", table((f"`{signature.tool.selector}`", "Does", "Arguments", "Command"), rows))


def unlisted_block() -> str:
    rows = []
    for name in TOOLS:
        signature = mcp_tool_signature(name)
        unlisted = [each for each in signature.parameters if each not in signature.input_schema()["properties"]]
        rows += [(f"`{name}`", code_list(unlisted))] if unlisted else []
    return table(("Tool", "Unlisted arguments"), rows)


def methods_block() -> str:
    project, rows = Project(Path(__file__).parent), []
    for operation in all_operations():
        if operation.method:
            parameters = inspect.signature(attrgetter(operation.method)(project)).parameters.values()
            positional = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
            keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
            names = ", ".join([*positional, "*", *keywords] if keywords else positional)
            rows.append((f"`{operation.method}({names})`", f"`{operation.command}`"))
    return table(("Method", "[Command](commands.md)"), sorted(rows, key=lambda row: "." in row[0]))


def blocks() -> dict[str, dict[str, str]]:
    """Return the blocks of each page by name."""
    return {
        "commands.md": {name: command_block(name) for name in app.list_commands()},
        "mcp.md": {name: tool_block(name) for name in TOOLS} | {"unlisted": unlisted_block()},
        "python-api.md": {"methods": methods_block()},
    }

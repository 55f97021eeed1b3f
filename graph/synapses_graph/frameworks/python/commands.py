"""Django's management commands, and the commands of Click, Typer and Flask."""

import re
from itertools import pairwise

from synapses_graph.frameworks.descriptors.python_entry_points import MANAGEMENT_COMMANDS
from synapses_graph.frameworks.python._decorators import CalledBy
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Object, Value

_COMMANDS = "click command"
_COMMAND_FILE = re.compile(r"(?:^|/)management/commands/([^_/][^/]*)\.py$")
_HANDLERS = ("handle", "handle_label", "handle_app_config")
_DROPPED_SUFFIX = re.compile(r"-(?:command|cmd|group|grp)$")  # Click drops these since version 8.2.
_MAX_WORDS = 3


def _handler(command: Value) -> Definition | None:
    if not isinstance(command, Definition) or command.is_function:
        return None
    methods = command.methods()
    return next((methods[name] for name in _HANDLERS if name in methods), command)


def _provide_management_command(file: SourceFile) -> None:
    found = _COMMAND_FILE.search(file.path)
    if found and isinstance(command := file.module.member("Command"), Definition) and (handler := _handler(command)):
        called = (command, handler, command.methods().get("add_arguments"))
        marks = (EntryPointRow(f"Django, as the command {found[1]}", symbol.key) for symbol in called if symbol)
        file.emit(command, ProvidesRow(MANAGEMENT_COMMANDS, found[1], handler.key), *marks)


def _call_command(call: Call) -> Value:
    if name := call.known_text("0|command_name"):
        call.emit(UsesRow(MANAGEMENT_COMMANDS, name, word=name))
    call.use(_handler(call.argument("0")), kind=EdgeKind.CALLS)
    return call.result()


def _names_of(function: Definition, declaration: Call | None) -> list[str]:
    own = declaration.known_text("name|0") if declaration else ""
    default = function.name.lower().replace("_", "-")
    return [own] if own else [default, _DROPPED_SUFFIX.sub("", default)]


def _provide_command(call: Call, function: Definition) -> None:
    """A command is also known after its group's name. A group that is an object is often added under its module's."""
    group = call.receiver.external or call.receiver if isinstance(call.receiver, Definition) else call.receiver
    groups = [function.path.rpartition("/")[2].removesuffix(".py")]
    if isinstance(group, Definition):
        groups += _names_of(group, next((d for d in group.decorators() if d.name == "group"), None))
    elif isinstance(group, Object) and group.call is not None:
        groups.append(group.call.known_text("name|0"))
    prefixes = dict.fromkeys(["", *(f"{name} " for name in groups if name)])
    names = dict.fromkeys(_names_of(function, call))
    call.emit(*(ProvidesRow(_COMMANDS, prefix + name, function.key) for name in names for prefix in prefixes))


def _invoke(call: Call) -> Value:
    """A test's runner and a command's context run a command, and then the subcommands that the arguments name."""
    command = call.argument("0|cli|app")
    if call.rows is not None:
        call.use(command if isinstance(command, Definition) and command.is_function else None, kind=EdgeKind.CALLS)
        texts = [item for item in call.items("1|args") if isinstance(item, str) and not has_hole(item)]
        words = [word for text in texts for word in text.split() if word[0].isalpha()][:_MAX_WORDS]
        groups = _names_of(command, None) if isinstance(command, Definition) else []
        for word in words[:1]:
            preferred = tuple(f"{group} {word}" for group in groups)
            call.emit(UsesRow(_COMMANDS, word, preferred_keys=preferred, confidence=Confidence.LIKELY, word=word))
        # A later word is an argument, unless the word before it is a group that has a command of that name.
        call.emit(*(UsesRow(_COMMANDS, f"{a} {b}", confidence=Confidence.LIKELY, word=b) for a, b in pairwise(words)))
    return call.result()


def _is_on_runner(call: Call) -> bool:
    return bool(re.search(r"runner|ctx\.|context", f"{call.path} {call.lazy.label()}", re.IGNORECASE))


FRAMEWORK = Framework(
    name="Commands",
    rules=[
        Custom("django.core.management.call_command", _call_command),
        CalledBy("{click,rich_click,asyncclick,*}.{command,group}", "its command line", _provide_command),
        CalledBy("{typer.Typer().callback,*.result_callback}", "its command line"),
        Custom("*.invoke", _invoke, when=_is_on_runner),
    ],
    read_file=_provide_management_command,
)

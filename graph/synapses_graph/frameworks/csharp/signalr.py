"""SignalR: a .NET client calls a hub's public methods by name, and a hub calls what the client registered by name."""

from synapses_graph.frameworks.csharp import _names
from synapses_graph.frameworks.csharp._actions import attributes
from synapses_graph.frameworks.csharp._handlers import classes_with_bases
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.values import ExternalValue, function_values
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_HUB_METHODS, _CLIENT_METHODS = "signalr hub method", "signalr client method"


def _read_hubs(file: SourceFile) -> None:
    for hub in (definition for definition, bases in classes_with_bases(file) if "Hub" in bases):
        for method in hub.own_members(SymbolKind.METHOD):
            declaration = method.entity.declaration
            if "public" in declaration.specifiers and method.name != CONSTRUCTOR:
                renamed = (attribute.known_text("0|name") for attribute in attributes(method, "HubMethodName"))
                name = next(renamed, method.name)
                file.emit(method, EntryPointRow("SignalR"), ProvidesRow(_HUB_METHODS, name.lower()))


def _is_connection(use: NameUse) -> bool:
    return any(isinstance(v, ExternalValue) and v.name == "HubConnection" for v in use.subject(Subject.RECEIVER))


def _invoke(use: NameUse) -> None:
    """Other senders need no check of their own, as only a name that a client has registered leads anywhere."""
    for name in _names.strings(use, "0"):
        if _is_connection(use):
            use.emit(UsesRow(_HUB_METHODS, name.lower(), word=name))
        elif not _names.project_class(use.subject(Subject.RECEIVER)):
            use.emit(UsesRow(_CLIENT_METHODS, name.lower(), confidence=Confidence.LIKELY, reaches_all=True, word=name))


def _listen(use: NameUse) -> None:
    """A lambda is no symbol, so the method around it stands for it."""
    keys = [function.entity.symbol_key for function in function_values(_names.argument(use, 1))] or [None]
    names = _names.strings(use, "0") if _is_connection(use) else []
    use.emit(*(ProvidesRow(_CLIENT_METHODS, name.lower(), key) for name in names for key in keys))


FRAMEWORK = Framework(
    name="SignalR",
    rules=[Custom("HubMethodNameAttribute", Call.result)],
    read_file=_read_hubs,
    name_readers={"call {InvokeAsync,SendAsync,StreamAsync}": _invoke, "call On": _listen},
)

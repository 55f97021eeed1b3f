"""Join the calls that send a message with the methods that handle messages of its class."""

from collections.abc import Iterator

from synapses_graph.frameworks.csharp import _names
from synapses_graph.frameworks.csharp._buses import buses_of
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import TypeOrInstance, function_values
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import EntryPointRow, ProvidesRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse


def classes_with_bases(file: SourceFile) -> Iterator[tuple[Definition, set[str]]]:
    """Yield each class that has ancestors outside the project, with their names."""
    classes = file.evaluator.resolver.classes
    for definition in file.definitions(SymbolKind.CLASS):
        ancestry = classes.ancestry(definition.entity)
        stubbed = (ancestor.entity.declaration.name for ancestor in ancestry.ancestors if ancestor.entity.is_library)
        if names := {*ancestry.external_ancestors, *stubbed}:
            yield definition, names


def declare_handlers(file: SourceFile, interfaces: frozenset[str], method: str, bus: str) -> None:
    """A handler's first parameter is its message, or a context around it. A generic base class may have the method."""
    resolver = file.evaluator.resolver
    for handler, bases in classes_with_bases(file):
        instance = TypeOrInstance(handler.entity)
        methods = () if interfaces.isdisjoint(bases) else resolver.classes.member(instance, method, instance)
        for function in function_values(methods):
            rows, key = function.entity.declaration.parameters[:1], function.entity.symbol_key
            if rows and key is not None and not function.entity.parent.is_interface:
                taken = resolver.members.value_for_receiver(function, rows[0])
                message = _names.project_class((*_names.type_arguments(resolver, taken, "ConsumeContext"), taken)[0])
                file.emit(handler, *([ProvidesRow(bus, message.entity.id, key)] if message else []))
                file.emit(handler, *([EntryPointRow(bus, key)] if function.entity.file is file.evaluator.file else []))


def send(use: NameUse) -> None:
    """Each bus is a namespace of its own, as it calls only its own handlers."""
    for values in (_names.argument(use, 0), use.subject(Subject.TYPE_ARGUMENT)):
        if (message := _names.project_class(values)) and not message.type_level:
            keys = [entity.id for entity in _with_ancestors(use.resolver, message)]
            for bus in buses_of(use):
                use.emit(*(UsesRow(bus, key, confidence=Confidence.LIKELY, reaches_all=True) for key in keys))
            return


def _with_ancestors(resolver: Resolver, message: TypeOrInstance) -> list[DeclarationRef]:
    return [a.entity for a in resolver.classes.ancestry(message.entity).ancestors if a.entity.symbol_key is not None]

"""Android: the classes that a manifest or a layout names relative to its module's namespace, as in `.MainActivity`."""

from synapses_graph.frameworks.descriptors._android import RELATIVE_CLASS, module_of, namespace_key
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.qualified_names import resolve_qualified_names
from synapses_graph.wiring.rows import QualifiedNameRow
from synapses_graph.wiring.written_names import NameUse


def _read_relative_class(use: NameUse) -> None:
    namespaces = use.resolver.loader.lookup(namespace_key(module_of(use.file.path)))
    names = [QualifiedNameRow("java", "", tuple(f"{namespace}.{use.text}".split("."))) for namespace in namespaces]
    use.emit(*resolve_qualified_names(use.resolver, use.file, names))


FRAMEWORK = Framework(name="Android", name_readers={RELATIVE_CLASS: _read_relative_class})

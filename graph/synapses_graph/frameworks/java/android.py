"""Android: the functions that its tools call, and the classes that XML names relative to a module, as in `.Main`."""

from synapses_graph.frameworks.descriptors._android import RELATIVE_CLASS, module_of, namespace_key
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.qualified_names import resolve_qualified_names
from synapses_graph.wiring.rows import QualifiedNameRow
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.written_names import NameUse


def _read_relative_class(use: NameUse) -> None:
    namespaces = use.resolver.loader.lookup(namespace_key(module_of(use.file.path)))
    names = [QualifiedNameRow("java", "", tuple(f"{namespace}.{use.text}".split("."))) for namespace in namespaces]
    use.emit(*resolve_qualified_names(use.resolver, use.file, names))


FRAMEWORK = Framework(
    name="Android",
    rules=[
        EntryPoint("{androidx,org.jetbrains}.compose.ui.tooling.preview.Preview", caller="Compose's preview"),
        EntryPoint("androidx.databinding.BindingAdapter", caller="data binding"),
        EntryPoint("androidx.room.TypeConverter", caller="Room"),
        EntryPoint("android.webkit.JavascriptInterface", caller="a web view's scripts"),
        EntryPoint("dagger.{Provides,Binds}", caller="Dagger"),
    ],
    name_readers={RELATIVE_CLASS: _read_relative_class},
)

"""Inertia, which renders a component of the front end in place of a view."""

from synapses_graph.frameworks.php._laravel import application_root
from synapses_graph.model import EdgeKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework, expand
from synapses_graph.wiring.rows import EdgeRow
from synapses_graph.wiring.values import Value


def inertia_page(call: Call, name: str) -> list[EdgeRow]:
    resolver = call.evaluator.resolver
    folders = [application_root(resolver, call.evaluator.file.path) + f for f in expand("resources/{js,ts}/{p,P}ages")]
    paths = (f"{folder}/{name}.{ending}" for folder in folders for ending in ("vue", "tsx", "jsx", "svelte") if name)
    page = next(filter(None, map(resolver.loader.load_file, paths)), None)
    key = page.entity(0).symbol_key if page else None
    return [] if key is None else [EdgeRow(key, EdgeKind.RENDERS)]


def _render(call: Call) -> Value:
    if call.rows is not None:
        call.emit(*inertia_page(call, call.known_text("component|0")))
    return call.result()


FRAMEWORK = Framework(name="Inertia", rules=[Custom("{inertia,{Inertia.Inertia,inertia()}.render}", _render)])

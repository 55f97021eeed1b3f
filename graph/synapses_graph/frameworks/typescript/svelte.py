"""Svelte's stores and runes, which give back the type that they are given."""

from pathlib import Path

from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import ExternalValue, ValueSet
from synapses_graph.wiring.models import Framework, Stub

_RUNES = frozenset({"$state", "$derived", "$bindable"})
_EXPORTS = (
    "svelte/store.{Readable,Writable,writable,readable,derived,get}",
    "svelte.getContext",
    "svelte.{$state=state,$derived=derive,$bindable=same}",
    "svelte/reactivity.{SvelteMap,SvelteSet}",
    "svelte.untrack=resultOf",
)


def _find_rune(resolver: Resolver, file: LoadedFile, name: str) -> ValueSet:
    if name not in _RUNES:
        return ()
    return resolver.modules.with_stubs(file.language, (ExternalValue(name, path=f"svelte.{name}", type_level=1),))


FRAMEWORK = Framework(
    name="Svelte", stub=Stub(Path(__file__).with_name("svelte.d.ts"), _EXPORTS), find_global=_find_rune
)

"""The types that a declaration file gives to every file of its package, without an import."""

from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.typescript.modules import AMBIENT_TYPES
from synapses_graph.languages.typescript.packages import nearest_package_folder
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import Member, TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework


def _find_type(resolver: Resolver, file: LoadedFile, name: str) -> ValueSet:
    def is_visible(declaring: LoadedFile) -> bool:
        own, other = (nearest_package_folder(folder_of(f.path), resolver.loader) or "" for f in (file, declaring))
        return own.startswith(other)

    values = resolver.packages.member(file, AMBIENT_TYPES, name) if name[:1].isupper() else ()
    return tuple([v for v in values if isinstance(v, Member | TypeOrInstance) and is_visible(v.entity.file)])


FRAMEWORK = Framework(name="Ambient types", find_global=_find_type)

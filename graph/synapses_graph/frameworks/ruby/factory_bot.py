"""FactoryBot: the class of what a factory makes."""

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.languages.ruby.conventions import FACTORY, factory_key
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework

_MAX_PARENTS = 5


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, member: str) -> ValueSet:
    if not member.startswith(f"<{FACTORY}"):
        return ()
    name = member[1:-1].removeprefix(FACTORY)
    for _ in range(_MAX_PARENTS):
        name = next(iter(resolver.loader.lookup(factory_key(name))), name)
    made = classes.named(resolver, name, receiver.entity.file.path)
    return classes.returning((TypeOrInstance(made, type_level=1),)) if made else ()


FRAMEWORK = Framework(name="FactoryBot", generate_member=_generate_member)

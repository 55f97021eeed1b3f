"""The part of narrowing by a tag that needs the resolver. `languages/typescript/narrowing.py` has the rest."""

from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, has_known_value
from synapses_graph.wiring.models import Framework


def _untagged(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    """A tag rules out only the types with another tag, and not the other parts of `Saved & { by: User }`."""
    if "=" not in name or name.startswith("="):
        return ()
    is_tagged = has_known_value(resolver.classes.member(receiver, name.partition("=")[0] + "=", receiver))
    return () if is_tagged else (receiver,)


FRAMEWORK = Framework(name="Tagged unions", generate_member=_untagged)

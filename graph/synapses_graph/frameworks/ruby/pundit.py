"""Pundit: the policy of a record, which is named after the record's class."""

from synapses_graph.frameworks.ruby import _classes as classes
from synapses_graph.languages.ruby.conventions import POLICY, generated_name
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework

_MEMBER = generated_name(POLICY)


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    if name != _MEMBER or receiver.entity.is_library:
        return ()
    policy = classes.named(resolver, f"{classes.full_name(receiver.entity)}_policy", receiver.entity.file.path)
    return classes.returning((TypeOrInstance(policy, inferred=True),)) if policy else ()


FRAMEWORK = Framework(name="Pundit", generate_member=_generate_member)

"""A member that a string names: in `getattr`, in `mock.patch.object`, in a validator, or as a pattern's keyword."""

from synapses_graph.languages.python.written_names import Place
from synapses_graph.resolve.values import FunctionValue, union
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _read_member(use: NameUse) -> None:
    if any(type(callee) is FunctionValue and not callee.entity.is_library for callee in use.subject(1)):
        return  # The project's own function of that name may mean anything by the string.
    if use.text.isidentifier():
        use.use_all(union([use.resolver.members.lookup(owner, use.text, use.file) for owner in use.subject()]))


FRAMEWORK = Framework(name="Reflection", name_readers={Place.MEMBER: _read_member})

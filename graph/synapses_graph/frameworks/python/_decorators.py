"""Rules for decorators whose names are too common to keep every call of. A decorator is always kept."""

from collections.abc import Callable

from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Rule
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.values import Value


class CalledBy(Rule, frozen=True):
    """A framework calls the function that this decorates."""

    caller: str  # It completes "It is called by ...".
    register: Callable[[Call, Definition], None] | None = None  # It emits the names that the function is known by.

    @property
    def has_effects(self) -> bool:
        return False

    def accepts(self, call: Call) -> bool:
        return call.decorated is not None

    def apply(self, call: Call) -> Value:
        if call.rows is not None and (function := call.decorated) is not None:
            call.emit(EntryPointRow(self.caller, function.key))
            if self.register:
                self.register(call, function)
        return call.result()

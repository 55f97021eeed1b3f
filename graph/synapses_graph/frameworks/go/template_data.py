"""The data that Go code executes a template with: a struct, or a map that is written out or filled key by key."""

from synapses_graph.resolve.values import ValueSet
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.rows import DOT, ContextRow, Variable
from synapses_graph.wiring.type_refs import type_refs
from synapses_graph.wiring.values import Record, Value

_HOLDER = r"(?i:view|data|ctx|tpl|tmpl|page|vars|model)\w*"


def _context_rows(typed: list[tuple[str, ValueSet]]) -> list[ContextRow]:
    variables = [Variable(name, type_refs(values)) for name, values in typed if name]
    known = [v for v in variables if any(ref.path and (ref.arguments or not ref.is_library) for ref in v.types)]
    return [ContextRow(tuple(known), scope="rendered")] if known else []


def pass_data(call: Call) -> None:
    """The data is the last argument. A struct's field of type `any` has the type of what the literal puts there."""
    if call.rows and call.positional:
        data = call.positional[-1].value()
        fields = [(name, field.types()) for name, field in data.entries()] if isinstance(data, Record) else []
        instance = data.instance if isinstance(data, Record) else data
        own = (instance.typed,) if isinstance(instance, Definition) and instance.typed else ()
        call.emit(*_context_rows([*fields, (DOT, call.positional[-1].types() or own)]))


class _Setter(Rule, frozen=True):
    """A project's own `view.Set("feed", feed)`. `callees` finds the calls, as their name is too common."""

    @property
    def has_effects(self) -> bool:
        return False

    def accepts(self, call: Call) -> bool:
        return call.rows is not None and len(call.positional) == 2 and isinstance(call.callee, Definition)

    def apply(self, call: Call) -> Value:
        call.emit(*_context_rows([(call.known_text("0"), call.positional[1].types())]))
        return call.result()


FRAMEWORK = Framework(
    name="The data of Go's templates",
    callees=rf"\b{_HOLDER}\.Set$",
    # Each alternative starts with a letter, which lets `re` skip ahead.
    typed_calls=r"Set(?<=^Set)$|Render|Execute(?:Template)?\b|HTML\b(?<!\wHTML)",
    rules=[_Setter("**.Set")],
)

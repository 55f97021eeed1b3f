"""Work out the variables that Python code gives a template."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from synapses_graph.languages.terms import TermOp
from synapses_graph.resolve.values import ValueSet
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Render
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import ContextRow, RenderRow, Variable
from synapses_graph.wiring.type_refs import type_refs
from synapses_graph.wiring.values import Lazy, Object, Record, Value

_MAX_ALTERNATIVES = 8
_MAX_WRAPPERS = 4


class RenderWith(Render, frozen=True, kw_only=True):
    """The call renders a template with the variables in the argument `context`."""

    context: str = ""
    takes_keywords: bool = False  # Its keyword arguments are variables too.

    def apply(self, call: Call) -> Value:
        result = Render.apply(self, call)
        pass_context(call, self.context, takes_keywords=self.takes_keywords)
        return result


def pass_context(call: Call, selector: str, *, takes_keywords: bool = False) -> None:
    """Give an argument's variables to the template that the call was just found to render."""
    if call.rows and type(render := call.rows[-1]) is RenderRow:
        keywords = variables_in(call.keywords) if takes_keywords else []
        call.emit(*context_rows([*variables_in(call.argument(selector)), *keywords], render))


def context_rows(variables: list[Variable], render: RenderRow) -> list[ContextRow]:
    return [ContextRow(tuple(dict.fromkeys(variables)), render)] if variables else []


def variables_in(context: Value) -> list[Variable]:
    return [variable for name, field in entries_of(context) if (variable := variable_of(name, field.types()))]


def variable_of(name: str, types: ValueSet) -> Variable | None:
    refs = type_refs(types)
    # A string, a number or an empty list has no member of the project's.
    return Variable(name, refs) if name and any(ref.arguments or not ref.is_library for ref in refs) else None


def returned_entries(function: Definition) -> Iterator[tuple[str, Lazy]]:
    """Yield the entries of the dictionaries that a function returns."""
    if (found := function.function()) and found[2].result:
        result = Lazy(found[0], found[2].result)
        for entries in function.evaluator.choices.every(partial(_entries_at, result), _MAX_ALTERNATIVES):
            yield from entries


def _entries_at(context: Lazy) -> list[tuple[str, Lazy]]:
    return list(entries_of(context.value()))


def returned_variables(function: Definition) -> list[Variable]:
    """A value that is read from a parameter has the type of whatever a template passes to the function."""
    found, variables = function.function(), []
    names = [p.name for p in found[2].parameters if p.name != "context"] if found else []
    for name, field in returned_entries(function):
        variable, steps = variable_of(name, field.types()), list[str]()
        while field.term[0] == TermOp.MEMBER:
            steps, field = [field.term[1], *steps], field.operands[0]
        if variable is None and field.term[0] == TermOp.PARAMETER and (parameter := field.term[1]) in names:
            variable = replace(Variable(name), path=(f"{parameter}|{names.index(parameter)}", *steps))
        variables += [variable] if variable else []
    return variables


def entries_of(context: Value, depth: int = 0) -> Iterator[tuple[str, Lazy]]:
    """A call that cannot be followed, such as `Context(...)` or `super().get_context_data(...)`, keeps its entries."""
    if isinstance(context, Record):
        for field in context.fields:
            if field.term[0] == TermOp.KEYWORD:
                yield field.term[1], field.operands[0]
            elif field.term[0] == TermOp.SPREAD and depth < _MAX_ALTERNATIVES * _MAX_WRAPPERS:
                yield from entries_of(field.operands[0].value(), depth + 1)
    elif isinstance(context, Object) and (call := context.call) and "context" in call.name.lower():
        for argument in (call.keywords, call.argument("-1")) if depth < _MAX_WRAPPERS else ():
            yield from entries_of(argument, depth + 1)

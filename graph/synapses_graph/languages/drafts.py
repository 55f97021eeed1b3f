"""Definitions while their file is being read, and the outline made from them at the end."""

from collections.abc import Callable

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN, Expressions, OutlineCopier
from synapses_graph.languages.facts import Declaration, Definition, Op, Outline
from synapses_graph.languages.scopes import Binding, Scope
from synapses_graph.model import Kind

# A file's variable that is assigned one of these, once, is another name for it, and as certain as an import.
_ALIAS_OPS = frozenset({Op.SYMBOL, Op.NAME, Op.MEMBER, Op.INDEX, Op.EITHER, Op.TYPE_PARAMETER, Op.FUNCTION_TYPE})


class Draft:
    __slots__ = (
        "bases",
        "declaration",
        "definition",
        "end",
        "fields",
        "ordinal",
        "parameters",
        "scope",
        "values",
        "variables",
        "wildcards",
        "wrap",
        "written_parameters",
    )

    def __init__(self, ordinal: int, definition: Definition, holder: int, end: int) -> None:
        self.ordinal = ordinal
        self.definition = definition
        self.declaration = Declaration(definition.name, definition.kind, holder)  # Its rows are filled in at the end.
        self.end = end
        self.scope: Scope | None = None  # Its bindings are the members, unless this is a function.
        self.values: list[Binding] = []  # What it is declared as, assigned or returns.
        self.wrap: Callable[[int], int] | None = None  # Turns that into what a user of the symbol gets.
        self.parameters: list[Binding] = []
        self.written_parameters: str | None = None  # Tells overloads apart in an id.
        self.bases: list[Binding] = []
        self.wildcards: list[Binding] = []
        self.variables: dict[str, Draft] = {}
        self.fields: dict[str, list[Binding]] = {}  # Members that are assigned, as through the receiver in a method.


class OutlineBuilder:
    def __init__(
        self, table: Expressions, row_of: Callable[[Binding], int], members: Callable[[Draft], dict[str, int] | None]
    ) -> None:
        self._table = table
        self._row_of = row_of
        self._bound_members = members
        self._copier = OutlineCopier(table)

    def build(
        self, drafts: list[Draft], hidden: list[Draft], exports: list[str] | None, published: dict[str, list[int]]
    ) -> Outline:
        for draft in drafts:
            for name, variable in draft.variables.items():
                variable.values += draft.fields.get(name, ())
        declarations = list(map(self._declare, drafts))
        others = list(map(self._declare, hidden))  # Lowering a type may add to these on the way.
        rows = {key: self._copier.copy(self._table.all_of(published[key])) for key in sorted(published)}
        return Outline(self._copier.table.rows, declarations, hidden=others, exports=exports, published=rows)

    def _declare(self, draft: Draft) -> Declaration:
        declaration, copy = draft.declaration, self._copier.copy
        value = self._value(draft.values) if draft.values else UNKNOWN
        if declaration.kind is Kind.VARIABLE and declaration.parent == 0 and len(draft.values) == 1:
            row = self._row_of(draft.values[0])
            value = row if self._table.rows[row][0] in _ALIAS_OPS else value
        parameters = tuple([copy(self._row_of(p)) if p.is_declared else UNKNOWN for p in draft.parameters])
        declaration.value = copy(draft.wrap(value) if draft.wrap else value)
        declaration.parameters = parameters if any(parameters) else ()
        declaration.bases = tuple(map(copy, map(self._row_of, draft.bases)))
        declaration.members = self._members(draft)
        declaration.wildcards = tuple(map(copy, map(self._row_of, draft.wildcards)))
        return declaration

    def _value(self, bindings: list[Binding]) -> int:
        declared = next((binding for binding in bindings if binding.is_declared), None)
        if declared:
            return self._row_of(declared)
        return self._table.inferred(self._table.either(map(self._row_of, bindings[:MAX_ALTERNATIVES])))

    def _members(self, draft: Draft) -> dict[str, int] | None:
        members = self._bound_members(draft)
        if draft.fields:
            members = {name: self._value(values) for name, values in draft.fields.items()} | (members or {})
        return None if members is None else {name: self._copier.copy(members[name]) for name in sorted(members)}

"""Definitions while their file is being read, and the outline made from them at the end."""

from collections.abc import Callable

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN, Expressions, OutlineCopier
from synapses_graph.languages.facts import Declaration, Definition, Op, Outline
from synapses_graph.languages.scopes import END_OF_FILE, Binding, Scope
from synapses_graph.model import CONTAINER_KINDS, Kind

# A file's variable that is assigned one of these, once, is another name for it, and as certain as an import.
_ALIAS_OPS = frozenset({Op.SYMBOL, Op.NAME, Op.MEMBER, Op.INDEX, Op.EITHER, Op.TYPE_PARAMETER, Op.FUNCTION_TYPE})


class Draft:
    __slots__ = (
        "bases",
        "definition",
        "end",
        "fields",
        "is_property",
        "ordinal",
        "parameters",
        "scope",
        "type_parameters",
        "values",
        "variables",
        "wrap",
    )

    def __init__(self, ordinal: int, definition: Definition, end: int) -> None:
        self.ordinal = ordinal
        self.definition = definition
        self.end = end
        self.scope: Scope | None = None
        self.is_property = False
        self.values: list[Binding] = []  # What it is declared as, assigned or returns.
        self.wrap: Callable[[int], int] | None = None  # Turns that into what a user of the symbol gets.
        self.parameters: list[Binding] = []
        self.bases: list[Binding] = []
        self.type_parameters: tuple[str, ...] = ()
        self.variables: dict[str, Draft] = {}
        self.fields: dict[str, list[Binding]] = {}  # Assigned through the receiver, in methods.


class OutlineBuilder:
    def __init__(
        self, table: Expressions, row_of: Callable[[Binding], int], lookup: Callable[[Scope, str, int], int | None]
    ) -> None:
        self._table = table
        self._row_of = row_of
        self._lookup = lookup
        self._copier = OutlineCopier(table)

    def build(self, drafts: list[Draft], wildcards: list[int], exports: list[str] | None) -> Outline:
        for draft in drafts:
            for name, variable in draft.variables.items():
                variable.values += draft.fields.get(name, ())
        declarations = [self._declare(draft) for draft in drafts]
        return Outline(self._copier.table.rows, declarations, list(map(self._copier.copy, wildcards)), exports)

    def _declare(self, draft: Draft) -> Declaration:
        definition, copy = draft.definition, self._copier.copy
        value = self._value(draft.values) if draft.values else UNKNOWN
        if definition.kind is Kind.VARIABLE and definition.parent == 0 and len(draft.values) == 1:
            row = self._row_of(draft.values[0])
            value = row if self._table.rows[row][0] in _ALIAS_OPS else value
        parameters = tuple(copy(self._row_of(p)) if p.is_declared else UNKNOWN for p in draft.parameters)
        return Declaration(
            name=definition.name,
            kind=definition.kind,
            parent=definition.parent,
            value=copy(draft.wrap(value) if draft.wrap else value),
            is_property=draft.is_property,
            parameters=parameters if any(parameters) else (),
            bases=tuple(copy(self._row_of(base)) for base in draft.bases),
            type_parameters=draft.type_parameters,
            members=self._members(draft) if definition.kind in CONTAINER_KINDS else None,
        )

    def _value(self, bindings: list[Binding]) -> int:
        declared = next((binding for binding in bindings if binding.is_declared), None)
        if declared:
            return self._row_of(declared)
        return self._table.inferred(self._table.either(map(self._row_of, bindings[:MAX_ALTERNATIVES])))

    def _members(self, draft: Draft) -> dict[str, int]:
        assert draft.scope is not None
        members = {name: self._lookup(draft.scope, name, END_OF_FILE) or UNKNOWN for name in draft.scope.bindings}
        if draft.definition.kind is not Kind.FILE:
            members |= {name: self._value(values) for name, values in draft.fields.items() if name not in members}
        return {name: self._copier.copy(members[name]) for name in sorted(members)}

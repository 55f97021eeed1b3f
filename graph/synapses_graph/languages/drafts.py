"""Hold a file's definitions while it is being extracted, and build its outline from them at the end."""

from collections.abc import Callable

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN, ExpressionCopier, ExpressionTable
from synapses_graph.languages.facts import Declaration, Definition, Op, Outline
from synapses_graph.languages.scopes import NameBinding, Scope
from synapses_graph.model import SymbolKind

# A top-level variable that is assigned one of these exactly once is an alias, and is as certain as an import.
_ALIAS_OPS = frozenset({Op.SYMBOL, Op.NAME, Op.MEMBER, Op.INDEX, Op.EITHER, Op.TYPE_PARAMETER, Op.FUNCTION_TYPE})


class DefinitionDraft:
    def __init__(self, ordinal: int, definition: Definition, parent: int, end_byte: int) -> None:
        self.ordinal = ordinal
        self.definition = definition
        self.declaration = Declaration(definition.name, definition.kind, parent)  # OutlineBuilder fills in its rows.
        self.end = end_byte
        self.scope: Scope | None = None  # The scope's bindings are the members, unless this is a function.
        self.values: list[NameBinding] = []  # These give its declared type, assigned values or return values.
        self.wrap: Callable[[int], int] | None = None  # `@contextmanager`, for one, wraps the result.
        self.parameters: list[NameBinding] = []
        self.written_parameters: str | None = None  # This parameter list tells overloads apart in a symbol id.
        self.bases: list[NameBinding] = []
        self.wildcards: list[NameBinding] = []
        self.arguments: dict[str, NameBinding] | None = None
        self.member_variables: dict[str, DefinitionDraft] = {}
        self.fields: dict[str, list[NameBinding]] = {}  # A method assigns these, as in `self.size = 0`.


_Drafts = list[DefinitionDraft]
_ExprsByKey = dict[str, list[int]]
_MemberFinder = Callable[[DefinitionDraft], dict[str, int] | None]


class OutlineBuilder:
    def __init__(self, table: ExpressionTable, lower: Callable[[NameBinding], int], members: _MemberFinder) -> None:
        self._table = table
        self._bound_expr = lower
        self._scope_members_of = members
        self._copier = ExpressionCopier(table)

    def build(self, drafts: _Drafts, hidden: _Drafts, exports: list[str] | None, published: _ExprsByKey) -> Outline:
        for draft in drafts:
            for name, variable in draft.member_variables.items():
                variable.values += draft.fields.get(name, ())
        declarations = list(map(self._complete_declaration, drafts))
        hidden_declarations = list(map(self._complete_declaration, hidden))  # Lowering may add drafts.
        rows = {key: self._copier.copy(self._table.overload_set(published[key])) for key in sorted(published)}
        return Outline(self._copier.table.rows, declarations, "", hidden_declarations, exports, rows)

    def _complete_declaration(self, draft: DefinitionDraft) -> Declaration:
        declaration, copy = draft.declaration, self._copier.copy
        value = self._value_expr(draft.values) if draft.values else UNKNOWN
        if declaration.parent == 0 and len(draft.values) == 1 and declaration.kind is SymbolKind.VARIABLE:
            row = self._bound_expr(draft.values[0])
            value = row if self._table.rows[row][0] in _ALIAS_OPS else value
        parameters = tuple([copy(self._bound_expr(p)) if p.is_declared else UNKNOWN for p in draft.parameters])
        declaration.value = copy(draft.wrap(value) if draft.wrap else value)
        declaration.parameters = parameters if any(parameters) else ()
        declaration.bases = tuple(map(copy, map(self._bound_expr, draft.bases))) if draft.bases else ()
        declaration.members = self._member_exprs(draft)
        declaration.wildcards = tuple(map(copy, map(self._bound_expr, draft.wildcards))) if draft.wildcards else ()
        if draft.arguments:
            declaration.arguments = {name: copy(self._bound_expr(value)) for name, value in draft.arguments.items()}
        return declaration

    def _value_expr(self, bindings: list[NameBinding]) -> int:
        for binding in bindings:
            if binding.is_declared:
                return self._bound_expr(binding)
        return self._table.inferred(self._table.either(map(self._bound_expr, bindings[:MAX_ALTERNATIVES])))

    def _member_exprs(self, draft: DefinitionDraft) -> dict[str, int] | None:
        members = self._scope_members_of(draft)
        if draft.fields:
            fields = {name: self._value_expr(values) for name, values in draft.fields.items()}
            members = fields | (members or {})
        return None if members is None else {name: self._copier.copy(members[name]) for name in sorted(members)}

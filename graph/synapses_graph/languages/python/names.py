"""Bind and look up names in Python's scopes, where a name refers to the assignments that can reach it."""

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import Extractor
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.model import CONTAINER_KINDS, EdgeKind, SymbolKind

# The statements in these nodes run in order, so an assignment in one hides the earlier ones.
_BLOCK_NODE_TYPES = frozenset({"block", "module", "for_statement", "except_clause", "case_clause"})
# Looking up a member of an enum is slow before Python 3.12, and these are needed for every name.
_REFERENCES = EdgeKind.REFERENCES
_CLASS, _FUNCTION, _BLOCK = ScopeKind.CLASS, ScopeKind.FUNCTION, ScopeKind.BLOCK


class PythonNames(Extractor):
    def on_reference_value(self, node: Node, _: Captures) -> None:
        # Skip plain local variables, which are most references and name no symbol.
        scope = self.scope
        if node.child_count or scope.binds_symbols or self.source_text(node) not in scope.bindings:
            self.use(_REFERENCES, node)

    def on_loop_extent(self, node: Node, _: Captures) -> None:
        self.scope.loop_ranges.append(node.byte_range)

    def define_variable(
        self, name: Node, statement: Node, value: NameBinding, kind: SymbolKind = SymbolKind.VARIABLE
    ) -> None:
        """A variable of a file or class is one symbol, however often it is assigned."""
        variables, text = self.drafts[self.scope.owner].member_variables, self.source_text(name)
        if text not in variables:
            variables[text] = self.define(kind, name, statement, self.source_text(statement).partition("\n")[0], text)
        variables[text].values.append(value)
        self.bind_symbol(text, variables[text], statement)

    def bind_symbol(self, name: str, draft: DefinitionDraft, statement: Node) -> None:
        self.bind(name, statement, lambda: self.table.symbol(draft.ordinal))

    def bind(self, name: str, statement: Node, make: LazyExpr) -> None:
        """Bind a name to a definition or an import."""
        self.scope.binds_symbols = True
        self.scope.bind(name, NameBinding(self.scope, statement.end_byte, make, node=statement))

    def members_of(self, draft: DefinitionDraft) -> dict[str, int] | None:
        if draft.scope is None or draft.definition.kind not in CONTAINER_KINDS:
            return None
        return {name: self._lookup_in_scope(draft.scope, name, END_OF_FILE) or UNKNOWN for name in draft.scope.bindings}

    def lower_identifier(self, node: Node) -> int:
        name = self.source_text(node)
        position = node.start_byte
        scope: Scope | None = self.scope
        sees_class = True
        while scope is not None:
            if name in scope.bindings and (sees_class or scope.kind is not _CLASS):
                row = self._lookup_in_scope(scope, name, position)
                if row is None and scope.kind is not _CLASS:  # A loop or annotation sees later bindings.
                    row = self._lookup_in_scope(scope, name, END_OF_FILE)
                if row is not None:
                    return row
            if scope.kind is _FUNCTION:
                position = self.position_when_called(node)
            sees_class = sees_class and scope.kind is _BLOCK
            scope = scope.parent
        return self.table.add(Op.NAME, name)

    def position_when_called(self, node: Node) -> int:
        """Return how far the code around a function has run when the function uses this name."""
        return END_OF_FILE

    def _lookup_in_scope(self, scope: Scope, name: str, position: int) -> int | None:
        bindings = scope.bindings[name]
        if len(bindings) == 1:
            return self.bound_expr(bindings[0]) if bindings[0].start <= position else None
        reaching = scope.reaching_bindings(name, position, self._enclosing_block_end)
        if not reaching:
            return None
        row = self.table.either(map(self.bound_expr, reaching))
        declared = scope.typed_bindings.get(name)
        return self.table.first(row, self.bound_expr(declared)) if declared and declared not in reaching else row

    def _enclosing_block_end(self, statement: Node) -> int:
        node = statement.parent
        while node is not None and node.type not in _BLOCK_NODE_TYPES:
            node = node.parent
        return END_OF_FILE if node is None or node.parent is None else node.end_byte

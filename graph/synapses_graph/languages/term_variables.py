"""Record assignments, and replace each use of a variable by the values that can reach it."""

import re
from collections import defaultdict
from functools import partial
from typing import ClassVar

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN
from synapses_graph.languages.scopes import END_OF_FILE, Scope, ScopeKind
from synapses_graph.languages.term_builder import (
    Adapter,
    FunctionDraft,
    LazyTerm,
    TermBuilder,
    WrittenParameter,
)
from synapses_graph.languages.terms import CallFilter, TermOp

MAX_DATA_BYTES = 4000  # A longer value with no sign of wiring in it is data.
_SCOPES_WITH_MEMBERS = (ScopeKind.FILE, ScopeKind.CLASS, ScopeKind.MODULE)
has_path_string = re.compile(rb"""["'`][^"'`\s]*(?:/|\.(?:html?|jinja2?|j2|tmpl|gohtml|txt)\b)""").search


class _Assignment(Struct, eq=False):
    scope: Scope
    statement: Node | None  # With None, the value holds throughout the scope.
    make: LazyTerm | None
    row: int = UNKNOWN
    always_runs: bool = False


class TermVariables(TermBuilder[Adapter]):
    # An assignment inside one of these nodes may not run, so it does not hide the assignments before it.
    block_nodes: ClassVar[frozenset[str]] = frozenset({"block"})

    def __init__(self, adapter: Adapter, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._assignments: dict[tuple[Scope, str], list[_Assignment]] = defaultdict(list)
        self._members: dict[int, dict[str, list[_Assignment]]] = defaultdict(lambda: defaultdict(list))
        self._router_names: set[bytes] = set()

    def parameters(self, function: Node) -> list[WrittenParameter]:
        raise NotImplementedError

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None) -> None:
        """Assign a value to each name in a destructuring pattern."""

    def assign(
        self, name: str, make: LazyTerm, statement: Node | None, value: Node | None = None, *, always_runs: bool = False
    ) -> None:
        """Record an assignment to a variable. If it belongs to the file or a class, other files can read it.

        Pass `always_runs` for `x = x.with(...)`. Otherwise each branch that does this would double the values of `x`.
        """
        position = statement.start_byte if always_runs and statement else END_OF_FILE
        if (scope := self._scope_binding(name, position)) is None:
            return
        assignment = _Assignment(self.adapter.scope, statement, make, always_runs=always_runs)
        self._assignments[scope, name].append(assignment)
        if value is not None and self._filter.router_makers.search(self.source, *value.byte_range):
            self._router_names.add(name.encode())
        if scope.kind in _SCOPES_WITH_MEMBERS and not self._is_data(value):
            self._members[scope.owner][name].append(assignment)

    def assign_member(self, ordinal: int, name: str, value: Node) -> None:
        """Record the value of a class's field, or with ordinal 0 of something that the file exports."""
        if not self._is_data(value):
            self.assign_member_term(ordinal, name, partial(self.read, value))

    def assign_member_term(self, ordinal: int, name: str, make: LazyTerm) -> None:
        self._members[ordinal][name].append(_Assignment(self.adapter.scope, None, make))

    def _is_data(self, value: Node | None) -> bool:
        if value is None or value.end_byte - value.start_byte <= MAX_DATA_BYTES:
            return False
        start, end = value.byte_range
        return not (
            has_path_string(self.source, start, end) or self._filter.router_makers.search(self.source, start, end)
        )

    def once(self, make: LazyTerm) -> LazyTerm:
        """Share one term among the names of a pattern, so that they all take their parts from the same item."""
        return partial(self._assigned_row, _Assignment(self.adapter.scope, None, make))

    def variable(self, node: Node) -> int:
        """Return the term for a bare name: what was assigned to it, a parameter, or else what the resolver finds."""
        return self.variable_named(self.adapter.source_text(node), node)

    def variable_named(self, name: str, node: Node, expression: LazyTerm | None = None) -> int:
        """Pass `expression` if the name has no node of its own, and is only somewhere in `node`."""
        if (scope := self._scope_binding(name, node.start_byte)) is not None:
            function = self._function_by_scope.get(scope)
            parameter = next((p for p in self._parameters_of(function) if p.name == name), None) if function else None
            assignments = self._assignments.get((scope, name))
            rows, first = self._reaching_rows(assignments, node.start_byte) if assignments else ([], None)
            if function and parameter and not (first and self._has_run(first, node.start_byte)):
                rows.insert(0, self._parameter_term(function, parameter, node))
            if any(rows):
                declared = scope.typed_bindings.get(name) if not parameter else None
                typed = [self.name(name, self.adapter.bound_expr(declared))] if declared else []
                return self.combine(TermOp.DEFAULT, (self.either(rows), *typed)) if typed else self.either(rows)
        return self.name(name, expression() if expression else self.adapter.lower(node))

    def _parameter_term(self, function: FunctionDraft, parameter: WrittenParameter, node: Node) -> int:
        if parameter.is_receiver:
            return self.name(parameter.name, self.adapter.lower(node), TermOp.SELF)
        return self.table.add(TermOp.PARAMETER, parameter.name, self._number_of(function))

    def _scope_binding(self, name: str, position: int = END_OF_FILE) -> Scope | None:
        scope: Scope | None = self.adapter.scope
        while scope is not None:
            if name in scope.bindings and (scope is self.adapter.scope or scope.kind is not ScopeKind.CLASS):
                # In `let app = app.route(...)`, the second `app` is still the variable of an outer scope.
                is_declared_later = scope.bindings[name][0].start > position
                if not (is_declared_later and self.adapter.language.is_statically_typed):
                    return scope
            scope = scope.parent
        return None

    def _reaching_rows(self, assignments: list[_Assignment], position: int) -> tuple[list[int], _Assignment | None]:
        """Return the values that can reach a byte, and the first of their assignments if it comes before that byte."""
        earlier = [a for a in assignments if a.statement is None or a.statement.end_byte <= position]
        if not earlier:  # A function can run after an assignment that is written below it.
            later = [a for a in assignments if a.statement is not None and a.statement.start_byte > position]
            return [self._assigned_row(a) for a in later[-1:] if a.scope is not self.adapter.scope], None
        rows = []
        for assignment in reversed(earlier[-MAX_ALTERNATIVES:]):
            rows.append(self._assigned_row(assignment))
            if assignment is earlier[0] or self._has_run(assignment, position):
                break
        return rows[::-1], assignment

    def _has_run(self, assignment: _Assignment, position: int) -> bool:
        """Return whether an earlier assignment has certainly run by a byte. This is slow, as it climbs the tree."""
        return assignment.always_runs or position < self._block_end(assignment)

    def _block_end(self, assignment: _Assignment) -> int:
        node = assignment.statement
        while node is not None and node.type not in self.block_nodes:
            node = node.parent
        is_whole_scope = node is None or (
            assignment.scope.kind is ScopeKind.CLASS and node.end_byte >= assignment.scope.end
        )
        return END_OF_FILE if node is None or is_whole_scope else node.end_byte

    def _assigned_row(self, assignment: _Assignment) -> int:
        if assignment.make is not None:
            make, assignment.make = assignment.make, None  # A value that depends on itself finds UNKNOWN.
            assignment.row = self.adapter.within(assignment.scope, make)
        return assignment.row

    def _parameters_of(self, function: FunctionDraft) -> list[WrittenParameter]:
        if function.parameters is None:
            function.parameters = self.parameters(function.node)
            outer, self.adapter.scope = self.adapter.scope, function.scope
            for position, parameter in enumerate(function.parameters):
                if parameter.pattern is not None:
                    parameter.name = f"#{position}"
                    self.bind_pattern(
                        parameter.pattern, partial(self._parameter_term, function, parameter, function.node)
                    )
                elif self._filter.router_makers.search(parameter.type_text):
                    self._router_names.add(parameter.name.encode())
            self.adapter.scope = outer
        return function.parameters

    def _final_value(self, assignments: list[_Assignment]) -> int:
        in_methods = [a for a in assignments if a.statement is None]
        rows, _ = self._reaching_rows([a for a in assignments if a.statement is not None], END_OF_FILE - 1)
        return self.either([*rows, *map(self._assigned_row, in_methods[:MAX_ALTERNATIVES])])

    def _read_members(self, assignments_by_name: dict[str, list[_Assignment]]) -> dict[str, int]:
        members = {}
        for name, assignments in assignments_by_name.items():
            row = self._assigned_row(assignments[0]) if len(assignments) == 1 else self._final_value(assignments)
            if self.table.rows[row][0] != TermOp.UNKNOWN:
                members[name] = row
        return members

"""Turn a file's syntax into terms. Each language's reader subclasses `TermReader`.

A reader runs after its adapter, and uses the adapter's scopes. It gets the query's matches again, in source order, for
each capture that it has a `visit_<capture>` method for. Those methods only record functions, assignments and calls.
Syntax becomes a term when something needs it, through the `read_<node type>` methods.

The reader is built in layers: `term_builder` makes the rows, `term_variables` follows assignments, and `term_calls`
chooses the calls to keep. This module runs them over a file.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, ClassVar

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Expr, Op
from synapses_graph.languages.grammar import Captures, child, subnodes
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.term_builder import (
    Adapter,
    FunctionDraft,
    LazyTerm,
    WrittenParameter,
    methods_by_suffix,
)
from synapses_graph.languages.term_calls import TermCalls
from synapses_graph.languages.terms import CallFilter, CallPlace, FileTerms, Function, Parameter

# These are the capture's name, its node, all captures, the scope before its handler and the symbol after it.
Match = tuple[str, Node, Captures, Scope, int]

_MAX_RESULTS = 16


class TermReader(TermCalls[Adapter]):
    # A result in one of these languages' functions is kept only if it may be wiring. This pattern keeps more.
    result_pattern: ClassVar[re.Pattern[bytes] | None] = None

    def __init__(self, adapter: Adapter, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._hidden_count = len(adapter.hidden_drafts)
        self._annotations: list[tuple[LazyTerm, CallPlace]] = []

    def add_annotation(self, make: LazyTerm, line: int, end_line: int) -> None:
        """Record a decorator of the current symbol that has no node, such as one in a comment."""
        self._annotations.append((make, CallPlace(UNKNOWN, self.owner, line, end_line, is_decorator=True)))

    @classmethod
    def visited_captures(cls) -> dict[str, Callable[..., Any]]:
        reader: type = cls
        return methods_by_suffix(reader, "visit_")

    def run(self, matches: list[Match]) -> tuple[FileTerms | None, list[CallPlace]]:
        visitors = self.visited_captures()
        for capture, node, captures, self.adapter.scope, self.owner in matches:
            while self.function is not None and self.function.end <= node.start_byte:
                self.function = self.function.parent
            visitors[capture](self, node, captures)
        places = self._read_calls()
        decorators: dict[int, list[int]] = defaultdict(list)
        for node, scope, ordinal, around in self._decorators:
            self.adapter.scope = scope
            decorators[ordinal].append(row := self.read(node))
            places.append(CallPlace(row, ordinal, node.start_point[0] + 1, node.end_point[0] + 1, is_decorator=True))
            if around is not None and around.scope.owner != ordinal:  # `@app.route` may use the function's parameter.
                around.calls.append(row)
        for make, place in self._annotations:
            place.row = make()
            decorators[place.owner].append(place.row)
            places.append(place)
        for place in places:
            place.is_in_test = self.adapter.draft_at(place.owner).definition.is_test
        members = {ordinal: self._read_members(by_name) for ordinal, by_name in self._members.items()}
        functions = self._read_functions(decorators)
        members = {ordinal: by_name for ordinal, by_name in members.items() if by_name}
        types = self._read_types()
        terms = FileTerms(self.table.rows, self._expression_rows(), functions, members, dict(decorators), types)
        self._break_reference_cycles()
        return terms if places or members or functions else None, places

    def _break_reference_cycles(self) -> None:
        """Lazy terms refer to the reader, which would keep the syntax tree alive until the garbage collector runs."""
        vars(self).clear()

    def _expression_rows(self) -> list[Expr]:
        """The outline is already built, so it lacks a hidden definition that was made while reading terms."""
        rows = self._expressions.table.rows
        return [rows[UNKNOWN] if row[0] == Op.SYMBOL and ~row[2] >= self._hidden_count else row for row in rows]

    def _read_functions(self, decorators: dict[int, list[int]]) -> list[Function]:
        for draft in self._function_by_node.values():
            if draft.calls or self._has_wiring_result(draft) or (draft.scope.owner in decorators):
                self._number_of(draft)
        functions = []
        for draft in self._numbered_functions:  # Reading one function may add others to the list.
            owner = self.adapter.draft_at(draft.scope.owner)
            is_anonymous = owner.scope is not draft.scope
            results = [self.term_in(scope, value) for scope, value in draft.results[:_MAX_RESULTS]]
            self.adapter.scope = draft.scope.parent or draft.scope
            parameters = tuple([self._read_parameter(p) for p in self._parameters_of(draft) if not p.is_receiver])
            dependent = tuple([row for row in draft.calls if self._depends_on(row, draft.number, set())])
            is_constructor = owner.definition.is_constructor and not is_anonymous
            ordinal = owner.ordinal if owner.ordinal >= 0 else owner.definition.parent
            ordinal = draft.owner if is_anonymous else ordinal
            result = self.either(results, _MAX_RESULTS)
            functions.append(Function(ordinal, is_anonymous, is_constructor, parameters, result, dependent))
        return functions

    def _has_wiring_result(self, function: FunctionDraft) -> bool:
        for _, value in function.results:
            start, end = value.byte_range
            if self._mentions_wiring(start, end):
                return True
            if self.result_pattern and self.result_pattern.search(self.source, start, end):
                return True
        return False

    def _read_parameter(self, written: WrittenParameter) -> Parameter:
        declared, annotations = written.declared() if written.declared else UNKNOWN, map(self.read, written.annotations)
        default = self.read(written.default)
        return Parameter(written.name, declared, default, tuple(annotations), written.is_rest, written.is_keyword_rest)


# These functions build the `read_*` methods of node types that need no code of their own.


def same_as_child(*path: str | int) -> Callable[[TermReader[Any], Node], int]:
    return lambda self, node: self.read(child(node, *path))


def any_child(*children: str | int) -> Callable[[TermReader[Any], Node], int]:
    return lambda self, node: self.either(self.read(child(node, selector)) for selector in children)


def children_as(op: int) -> Callable[[TermReader[Any], Node], int]:
    return lambda self, node: self.combine(op, map(self.read, subnodes(node)))

"""Follow the dictionaries that Python code fills in step by step, such as a template's context."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.python.statements import PythonExtractor
from synapses_graph.languages.python.term_values import PythonTermValues
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.term_builder import FunctionDraft
from synapses_graph.languages.terms import CallFilter, TermOp

_is_context_name = re.compile(r"\w*(?:context|ctx|data|kwargs|vars|variables)\w*").fullmatch
_has_context_argument = re.compile(rb"[(,]\s*(?:ctx|context)\s*[,)]").search


class PythonTermContexts(PythonTermValues):
    def __init__(self, adapter: PythonExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self.keeps_types |= "context" in adapter.path
        self._contexts: list[tuple[int, int]] = []  # A dictionary that is named as a context holds over these bytes.

    def _passes_context(self, call: Node, start: int, end: int) -> bool:
        """A function that is given a context which was just built may render a template with it."""
        if not _has_context_argument(self.source, start, end):
            return False
        is_built_here = (first <= start < last for first, last in self._contexts)
        return any(is_built_here) and any(a.text in (b"ctx", b"context") for a in self.arguments(call))

    def _with_item(self, assignment: Node, subject: Node) -> int:
        key, value = child(assignment, "left", "subscript"), child(assignment, "right")
        return self._with_fields(subject, lambda: [self._field(key, value)])

    def _with_fields(self, subject: Node, fields: Callable[[], list[int]]) -> int:
        """A template's context is a dictionary even if it comes from a call or a parameter."""
        if self.table.rows[before := self.read(subject)][0] == TermOp.RECORD:
            return self.combine(TermOp.RECORD, (*self.table.rows[before][3], *fields()))
        if not (self.keeps_types and _is_context_name(text_of(subject))):
            return before
        return self.combine(TermOp.RECORD, (self.spread(before, of_fields=True), *fields()))

    def _update_context(self, call: Node, subject: Node | None) -> None:
        if subject is not None and subject.type == "identifier" and _is_context_name(text_of(subject)):
            updated = partial(self._with_fields, subject, partial(self._updated_fields, call))
            self.assign(text_of(subject), updated, call, always_runs=True)

    def _updated_fields(self, call: Node) -> list[int]:
        arguments = self.arguments(call)
        if last_name(call) == "setdefault":
            return [self._field(*arguments)] if len(arguments) == 2 else []
        is_whole = [argument.type not in ("keyword_argument", "dictionary_splat") for argument in arguments]
        rows = zip(map(self.read, arguments), is_whole, strict=True)
        return [self.spread(row, of_fields=True) if whole else row for row, whole in rows]

    def _has_wiring_result(self, function: FunctionDraft) -> bool:
        """A function may build a context for its callers, or be a context processor."""
        may_build_context = self.keeps_types and any(
            value.type == "dictionary" or _is_context_name(last_name(value)) for _, value in function.results
        )
        return may_build_context or super()._has_wiring_result(function)

"""Record a file's calls, and choose from their text those that are worth turning into terms."""

import re
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.term_builder import (
    MAX_LABEL_CHARS,
    Adapter,
    FunctionDraft,
)
from synapses_graph.languages.term_variables import MAX_DATA_BYTES, TermVariables, has_path_string
from synapses_graph.languages.terms import CallFilter, CallPlace, TermOp

# This searches lower-case source. Each alternative starts with a plain letter, which lets `re` skip ahead quickly.
_has_router_or_path_name = re.compile(
    rb"""(?:app|api|bp|blueprint|mux|router|routes|server|application(?<!\wapplication)|fastify(?<!\wfastify)
    |urls?|uris?|paths?|endpoints?|templates?)\b""",
    re.VERBOSE,
).search
_has_quote = re.compile(rb"[\"'`]").search
_WORD = re.compile(rb"\w+")
_LAST_NAME = re.compile(rb"(\w+)!?(?:(?:::)?<.*>)?$", re.DOTALL)


class TermCalls(TermVariables[Adapter]):
    # In an argument, these are calls or functions of their own, whose strings say nothing about the outer call.
    opaque_nodes: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, adapter: Adapter, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._lower_source = self.source.lower()
        self._calls: list[tuple[Node, Node, Scope, int, FunctionDraft | None]] = []
        self._decorators: list[tuple[Node, Scope, int, FunctionDraft | None]] = []

    def arguments(self, call: Node) -> list[Node]:
        return subnodes(child(call, "arguments"))

    def add_call(self, call: Node, name: Node) -> None:
        """Record a call. `name` is its callee, or any node that ends with the callee's name."""
        self._calls.append((call, name, self.adapter.scope, self.owner, self.function))

    def add_decorator(self, decorator: Node, ordinal: int) -> None:
        self._decorators.append((decorator, self.adapter.scope, ordinal, self.function))

    def _read_calls(self) -> list[CallPlace]:
        for function in self._function_by_node.values():
            header_end = (function.node.child_by_field_name("parameters") or function.node).end_byte
            if self._filter.router_makers.search(self.source, function.node.start_byte, header_end):
                self._parameters_of(function)
        places = self._place_calls([item for item in self._calls if self.is_worth_keeping(item[0], item[1])])
        # A wrapper in this file may be given a plain word, as `send("welcome")` is for `emails/{name}.html`.
        if wrappers := self._wrapper_names():
            calls = [item for item in self._calls if self.source.endswith(wrappers, 0, item[1].end_byte)]
            calls = [item for item in calls if _has_quote(self.source, item[1].end_byte, item[0].end_byte)]
            places += self._place_calls([item for item in calls if not self.is_worth_keeping(item[0], item[1])])
        return places

    def _wrapper_names(self) -> tuple[bytes, ...]:
        functions = [f for f in self._numbered_functions if f.calls]
        wrappers = [f for f in functions if any(self._depends_on(row, f.number, set()) for row in f.calls)]
        return tuple({self.adapter.draft_at(f.scope.owner).definition.name.encode() for f in wrappers} - {b""})

    def _place_calls(self, kept: list[tuple[Node, Node, Scope, int, FunctionDraft | None]]) -> list[CallPlace]:
        places = []
        decorator_ends = {node.end_byte for node, *_ in self._decorators}
        # The inner links of a chain go first, to limit recursion.
        for call, name, self.adapter.scope, owner, around in sorted(kept, key=lambda item: item[0].end_byte):
            if call.end_byte not in decorator_ends and self.table.rows[row := self.read(call)][0] == TermOp.CALL:
                places.append(CallPlace(row, owner, name.end_point[0] + 1, call.end_point[0] + 1))
                while around is not None:
                    around.calls.append(row)
                    around = around.parent
        return places

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        """Keep a call that a framework knows by name, or that may pass a path or a router to the project's own code."""
        source, start, end = self.source, name.end_byte, call.end_byte
        last_name = _LAST_NAME.search(source, max(name.start_byte, start - 2 * MAX_LABEL_CHARS), start)
        if last_name and last_name[1] in self._filter.names:
            return True
        callees = self._filter.callees
        if callees and callees.search(source, max(call.start_byte, start - 2 * MAX_LABEL_CHARS), start):
            return True
        if end - start < MAX_DATA_BYTES and not self._mentions_wiring(start, end):
            return False
        plain = (argument for argument in self.arguments(call) if argument.type not in self.opaque_nodes)
        return any(self._mentions_wiring(*argument.byte_range) for argument in plain)

    def _mentions_wiring(self, start: int, end: int) -> bool:
        if has_path_string(self.source, start, end) or _has_router_or_path_name(self._lower_source, start, end):
            return True
        return bool(self._router_names) and not self._router_names.isdisjoint(_WORD.findall(self.source, start, end))

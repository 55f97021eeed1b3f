"""Keep the calls of a Rails routes file in their order and nesting, and the controller that a test file is about."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.ruby.adapter import RubyExtractor
from synapses_graph.languages.ruby.conventions import BLOCK, PAIR, ROUTES_FILE, STATEMENTS, SUBJECT
from synapses_graph.languages.ruby.syntax import read_call
from synapses_graph.languages.ruby.terms import LOOPS, RubyTerms
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.terms import CallFilter, CallPlace, TermOp

_STATEMENT_HOLDERS = frozenset({
    "program", "body_statement", "block_body", "begin", "then", "else", "if", "elsif", "unless", "case", "when",
    "if_modifier", "unless_modifier", "parenthesized_statements",
})  # fmt: skip
_ROUTE_SETS = (b"routes.draw", b"routes.append", b"routes.prepend")
_MAX_NESTING = 30
_TESTED_CONTROLLER = re.compile(
    rb"(?:^ *tests |describe[ (]|^ *class )(?:::)?([\w:]+Controller)(?:Test)?\b", re.MULTILINE
)
_MODULE = re.compile(rb"^ *module ([\w:]+)", re.MULTILINE)


class RailsTerms(RubyTerms):
    def __init__(self, adapter: RubyExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._is_routes_file = bool(ROUTES_FILE.match(adapter.path))
        self._roots: list[tuple[Node, int]] = []
        self._statement_places: list[CallPlace] = []
        self._statement_ids: set[int] = set()

    def visit_call(self, node: Node, captures: Captures) -> None:
        super().visit_call(node, captures)
        if self._roots and node.start_byte < self._roots[-1][0].end_byte:
            return
        if self._is_routes_file:
            root = node
            while root.parent is not None:
                root = root.parent
            self._roots.append((root, 0))
        elif (name := child(node, "method")) and self.source.endswith(_ROUTE_SETS, 0, name.end_byte):
            self._roots.append((node, self.owner))

    def _read_calls(self) -> list[CallPlace]:
        self.adapter.scope = self.adapter.file_scope
        rows = [self._statement(call, owner, 0) for root, owner in self._roots for call in _calls_in(root)]
        if rows:
            self.assign_member_term(0, STATEMENTS, partial(self.combine, TermOp.LIST, rows))
        if self.adapter.drafts[0].definition.is_test and (subject := self._tested_controller()):
            self.assign_member_term(0, SUBJECT, partial(self.text, subject))
        self._calls = [call for call in self._calls if call[0].id not in self._statement_ids]
        return self._statement_places + super()._read_calls()

    def _tested_controller(self) -> str:
        """Minitest's `tests` names another controller than the one that its class is named after."""
        found = list(_TESTED_CONTROLLER.finditer(self.source)) if b"Controller" in self.source else []
        if not found:
            return ""
        first = next((match for match in found if b"tests " in match[0]), found[0])
        return b"::".join([*_MODULE.findall(self.source, 0, first.start()), first[1]]).decode()

    def _statement(self, node: Node, owner: int, depth: int) -> int:
        call = read_call(node)
        arguments = [self._argument(argument, is_first=not n) for n, argument in enumerate(call.arguments)]
        if call.block is not None and depth < _MAX_NESTING:
            scope = self.adapter.scopes_by_node.get(call.block.id, self.adapter.scope)
            if call.name in LOOPS:  # Reading the item first makes all the calls in the block take the same one.
                arguments += [
                    self._loop_item(parameter, scope) for parameter in subnodes(child(call.block, "parameters"))
                ]
            inner = [
                self.adapter.within(scope, partial(self._statement, inner, owner, depth + 1))
                for inner in _calls_in(child(call.block, "body"))
            ]
            arguments.append(self.keyword(BLOCK, self.combine(TermOp.LIST, inner)))
        row = self.call(self.member(self._receiver(call.receiver), call.name), arguments)
        last_line = (child(node, "arguments") or call.name_node).end_point[0] + 1
        self._statement_places.append(CallPlace(row, owner, call.name_node.end_point[0] + 1, last_line))
        self._statement_ids.add(node.id)
        return row

    def _receiver(self, node: Node | None) -> int:
        """Only its text matters, which names the application or the engine."""
        return self.text(text_of(node)) if node else self.null()

    def _loop_item(self, parameter: Node, scope: Scope) -> int:
        return self.adapter.within(scope, partial(self.variable, parameter))

    def _argument(self, node: Node, *, is_first: bool) -> int:
        key = child(node, "key") if is_first and node.type == "pair" else None
        if key is None or key.type in ("simple_symbol", "hash_key_symbol"):
            return self.read(node)
        return self.keyword(PAIR, self.combine(TermOp.LIST, (self.read(key), self.read(child(node, "value")))))


def _calls_in(node: Node | None) -> Iterator[Node]:
    """Conditions are not evaluated, so the calls of every branch count."""
    pending = [node] if node else []
    while pending:
        node = pending.pop()
        if node.type in _STATEMENT_HOLDERS:
            condition = child(node, "condition")
            pending += [inner for inner in reversed(subnodes(node)) if inner != condition]
        elif node.type == "call" and (child(node, "block") or (child(node, "receiver") or node).type != "constant"):
            yield node

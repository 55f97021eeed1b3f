"""Build the rows of a file's terms. This is the first layer of `TermReader`, and its `read_*` methods call it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN, ExpressionCopier, ExpressionTable
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.scopes import Scope
from synapses_graph.languages.terms import CallFilter, TermOp

if TYPE_CHECKING:
    from synapses_graph.languages.extractor import Extractor

Adapter = TypeVar("Adapter", bound="Extractor")
LazyTerm = Callable[[], int]

_MAX_DEPTH = 60
_MAX_TEXT_CHARS = 300  # A longer string is prose, and neither a URL nor a name.
MAX_LABEL_CHARS = 40
_UNTYPED_OPS = frozenset({TermOp.TEXT, TermOp.NULL, TermOp.INTERPOLATION, TermOp.KEYWORD, TermOp.FUNCTION})


class WrittenParameter(Struct):
    name: str  # It is empty if the parameter is a destructuring pattern.
    declared: LazyTerm | None = None
    default: Node | None = None
    annotations: Sequence[Node] = ()
    pattern: Node | None = None
    type_text: bytes = b""
    is_rest: bool = False
    is_keyword_rest: bool = False
    is_receiver: bool = False


class FunctionDraft(Struct, eq=False):
    node: Node
    scope: Scope
    parent: "FunctionDraft | None"
    end: int
    owner: int  # This is the innermost symbol around it, which may be a variable.
    results: list[tuple[Scope, Node]] = []
    calls: list[int] = []  # These are the rows of the calls that were kept, also those in nested functions.
    number: int = -1  # It gets its place in `FileTerms.functions` when a term refers to it.
    parameters: list[WrittenParameter] | None = None


class TermBuilder(Generic[Adapter]):
    def __init__(self, adapter: Adapter, call_filter: CallFilter) -> None:
        self.adapter = adapter
        self.source = adapter.source
        self.table = ExpressionTable()
        self.owner = 0
        self.function: FunctionDraft | None = None  # This is the innermost function around the current match.
        self._filter = call_filter
        reader: type = type(self)
        self._readers = methods_by_suffix(reader, "read_")
        self._expressions = ExpressionCopier(adapter.table)
        self._function_by_node: dict[int, FunctionDraft] = {}
        self._function_by_scope: dict[Scope, FunctionDraft] = {}
        self._numbered_functions: list[FunctionDraft] = []
        self._row_by_node: dict[int, int] = {}
        self._count = self._depth = 0
        self.keeps_types = bool(call_filter.typed_calls and call_filter.typed_calls.search(self.source))
        self._place_by_row: dict[int, tuple[Node, Scope]] = {}

    def add_function(self, node: Node, body: Node | None = None) -> None:
        """Record a function. The adapter opened its scope on `body`, or else on the node itself."""
        scope = self.adapter.scopes_by_node.get((body or node).id)
        if scope is not None and node.id not in self._function_by_node:
            self.function = FunctionDraft(node, scope, self.function, node.end_byte, self.owner)
            self._function_by_node[node.id] = self._function_by_scope[scope] = self.function

    def add_result(self, value: Node | None, scope: Scope | None = None) -> None:
        if self.function is not None and value is not None:
            self.function.results.append((scope or self.adapter.scope, value))

    def read(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        row = self._row_by_node.get(node.id)
        if row is None:
            reader = self._readers.get(node.type)
            if reader is None or self._depth > _MAX_DEPTH:
                return self.unknown(node)
            self._depth += 1
            row = self._row_by_node[node.id] = reader(self, node)
            self._depth -= 1
            if self.keeps_types:
                self._place_by_row[row] = node, self.adapter.scope
        return row

    def _read_types(self) -> dict[int, int]:
        """A variable's name is read after its value, so its declared type counts."""
        rows, typed_calls, types = self.table.rows, self._filter.typed_calls, dict[int, int]()
        if not self.keeps_types or typed_calls is None:
            return {}
        for op, _, _, operands in rows:
            if op == TermOp.KEYWORD or (op == TermOp.CALL and typed_calls.search(rows[operands[0]][1].encode())):
                arguments = operands[op == TermOp.CALL :]
                items = [item for row in arguments if rows[row][0] == TermOp.LIST for item in rows[row][3]]
                for row in (*arguments, *items):
                    if row not in types and row in self._place_by_row and rows[row][0] not in _UNTYPED_OPS:
                        node, scope = self._place_by_row[row]
                        types[row] = self._expressions.copy(
                            self.adapter.within(scope, partial(self.adapter.lower, node))
                        )
        return {row: expression for row, expression in types.items() if row and expression}

    def term_in(self, scope: Scope, node: Node | None) -> int:
        return self.adapter.within(scope, partial(self.read, node))

    def unknown(self, node: Node) -> int:
        start, end = node.byte_range
        label = self.source[start:end].decode(errors="replace") if end - start <= MAX_LABEL_CHARS else ""
        return self.table.add(TermOp.UNKNOWN, label)

    def text(self, text: str) -> int:
        return self.table.add(TermOp.TEXT, text) if len(text) <= _MAX_TEXT_CHARS else UNKNOWN

    def literal(self, node: Node) -> int:
        return self.text(text_of(node))

    def null(self, _: Node | None = None) -> int:
        return self.table.add(TermOp.NULL)

    def combine(self, op: int, operands: Iterable[int], text: str = "", number: int = 0) -> int:
        return self.table.add(op, text, number, tuple(operands))

    def interpolation(self, pieces: Sequence[int]) -> int:
        is_plain = len(pieces) == 1 and self.table.rows[pieces[0]][0] == TermOp.TEXT
        return pieces[0] if is_plain else self.combine(TermOp.INTERPOLATION, pieces) if pieces else self.text("")

    def either(self, rows: Iterable[int], limit: int = MAX_ALTERNATIVES) -> int:
        distinct = list(dict.fromkeys(rows))[:limit]
        return self.combine(TermOp.EITHER, distinct) if len(distinct) > 1 else distinct[0] if distinct else UNKNOWN

    def member(self, receiver: int, name: str) -> int:
        return self.table.add(TermOp.MEMBER, name, 0, (receiver,))

    def item(self, subject: int, position: int) -> int:
        return self.combine(TermOp.INDEX, (subject, self.text(str(position))))

    def keyword(self, name: str, value: int) -> int:
        return self.table.add(TermOp.KEYWORD, name, 0, (value,))

    def spread(self, value: int, *, of_fields: bool = False) -> int:
        return self.combine(TermOp.SPREAD, (value,), number=int(of_fields))

    def call(self, callee: int, arguments: Iterable[int]) -> int:
        self._count += 1
        return self.combine(TermOp.CALL, (callee, *arguments), number=self._count)

    def element(self, iterable: int) -> int:
        self._count += 1
        return self.combine(TermOp.ELEMENT, (iterable,), number=self._count)

    def name(self, label: str, expression: int, op: int = TermOp.NAME, containers: Iterable[int] = ()) -> int:
        """Return the term for a row of the adapter's expressions, which the resolver evaluates."""
        return self.table.add(op, label[:MAX_LABEL_CHARS], self._expressions.copy(expression), tuple(containers))

    def record(self, fields: Iterable[int], instance: int = UNKNOWN) -> int:
        return self.combine(TermOp.RECORD, fields, number=self._expressions.copy(instance))

    def function_term(self, node: Node) -> int:
        function = self._function_by_node.get(node.id)
        return self.table.add(TermOp.FUNCTION, "", self._number_of(function)) if function else UNKNOWN

    def _number_of(self, function: FunctionDraft) -> int:
        if function.number < 0:
            function.number = len(self._numbered_functions)
            self._numbered_functions.append(function)
        return function.number

    def _depends_on(self, row: int, function: int, seen: set[int]) -> bool:
        pending = [row]
        while pending:
            op, _, number, operands = self.table.rows[pending.pop()]
            if op == TermOp.SELF or (op == TermOp.PARAMETER and number == function):
                return True
            for operand in operands:
                if operand not in seen:
                    seen.add(operand)
                    pending.append(operand)
        return False


@cache
def methods_by_suffix(reader: type, prefix: str) -> dict[str, Callable[..., Any]]:
    return {name.removeprefix(prefix): getattr(reader, name) for name in dir(reader) if name.startswith(prefix)}

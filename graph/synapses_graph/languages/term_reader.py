"""Turn a file's syntax into terms. Each language's reader subclasses `TermReader`.

A reader runs after its adapter, and uses the adapter's scopes. It gets the query's matches again, in source order, for
each capture that it has a `visit_<capture>` method for. Those methods only record functions, assignments and calls.
Syntax becomes a term when something needs it, through the `read_<node type>` methods.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN, ExpressionCopier, ExpressionTable
from synapses_graph.languages.facts import Expr, Op
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.scopes import END_OF_FILE, Scope, ScopeKind
from synapses_graph.languages.terms import CallFilter, CallPlace, FileTerms, Function, Parameter, TermOp

if TYPE_CHECKING:
    from synapses_graph.languages.extractor import Extractor

Adapter = TypeVar("Adapter", bound="Extractor")
LazyTerm = Callable[[], int]
# These are the capture's name, its node, all captures, the scope before its handler and the symbol after it.
Match = tuple[str, Node, Captures, Scope, int]

_MAX_DEPTH = 60
_MAX_TEXT_CHARS = 300  # A longer string is prose, and neither a URL nor a name.
_MAX_LABEL_CHARS = 40
_MAX_DATA_BYTES = 4000  # A longer value with no sign of wiring in it is data.
_MAX_RESULTS = 16
_STRING_WITH_PATH = rb"""["'`][^"'`\s]*(?:/|\.(?:html?|jinja2?|j2|tmpl|gohtml|txt)\b)"""
_ROUTER_NAME = rb"(?i:\b(?:\w*(?:app|router|routes|mux|server|blueprint|bp|api)|application|fastify|endpoints)\b)"
_PATH_NAME = rb"(?i:(?:url|uri|path|endpoint|template)s?\b)"
_has_path_string = re.compile(_STRING_WITH_PATH).search
_may_be_wiring = re.compile(b"|".join((_STRING_WITH_PATH, _ROUTER_NAME, _PATH_NAME))).search
_has_quote = re.compile(rb"[\"'`]").search
_WORD = re.compile(rb"\w+")
_LAST_NAME = re.compile(rb"(\w+)!?(?:(?:::)?<.*>)?$", re.DOTALL)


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


class _Assignment(Struct, eq=False):
    scope: Scope
    statement: Node | None  # With None, the value holds throughout the scope.
    make: LazyTerm | None
    function: FunctionDraft | None
    row: int = UNKNOWN
    always_runs: bool = False


class TermReader(Generic[Adapter]):
    # An assignment inside one of these nodes may not run, so it does not hide the assignments before it.
    block_nodes: ClassVar[frozenset[str]] = frozenset({"block"})
    # In an argument, these are calls or functions of their own, whose strings say nothing about the outer call.
    opaque_nodes: ClassVar[frozenset[str]] = frozenset()
    # A result in one of these languages' functions is kept only if it may be wiring. This pattern keeps more.
    result_pattern: ClassVar[re.Pattern[bytes] | None] = None

    def __init__(self, adapter: Adapter, call_filter: CallFilter) -> None:
        self.adapter = adapter
        self.source = adapter.source
        self.table = ExpressionTable()
        self.owner = 0
        self.function: FunctionDraft | None = None  # This is the innermost function around the current match.
        self._filter = call_filter
        reader: type = type(self)
        self._readers = _methods_by_suffix(reader, "read_")
        self._expressions = ExpressionCopier(adapter.table)
        self._hidden_count = len(adapter.hidden_drafts)
        self._function_by_node: dict[int, FunctionDraft] = {}
        self._function_by_scope: dict[Scope, FunctionDraft] = {}
        self._numbered_functions: list[FunctionDraft] = []
        self._assignments: dict[tuple[Scope, str], list[_Assignment]] = defaultdict(list)
        self._members: dict[int, dict[str, list[_Assignment]]] = defaultdict(lambda: defaultdict(list))
        self._calls: list[tuple[Node, Node, Scope, int, FunctionDraft | None]] = []
        self._decorators: list[tuple[Node, Scope, int, FunctionDraft | None]] = []
        self._router_names: set[bytes] = set()
        self._row_by_node: dict[int, int] = {}
        self._count = self._depth = 0

    @classmethod
    def visited_captures(cls) -> dict[str, Callable[..., Any]]:
        reader: type = cls
        return _methods_by_suffix(reader, "visit_")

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
        for place in places:
            place.is_in_test = self.adapter.draft_at(place.owner).definition.is_test
        members = {ordinal: self._read_members(by_name) for ordinal, by_name in self._members.items()}
        functions = self._read_functions(decorators)
        members = {ordinal: by_name for ordinal, by_name in members.items() if by_name}
        terms = FileTerms(self.table.rows, self._expression_rows(), functions, members, dict(decorators))
        self._break_reference_cycles()
        return terms if places or members or functions else None, places

    def _break_reference_cycles(self) -> None:
        """Lazy terms refer to the reader, which would keep the syntax tree alive until the garbage collector runs."""
        vars(self).clear()

    def _expression_rows(self) -> list[Expr]:
        """The outline is already built, so it lacks a hidden definition that was made while reading terms."""
        rows = self._expressions.table.rows
        return [rows[UNKNOWN] if row[0] == Op.SYMBOL and ~row[2] >= self._hidden_count else row for row in rows]

    # A language's reader overrides these methods.

    def parameters(self, function: Node) -> list[WrittenParameter]:
        raise NotImplementedError

    def arguments(self, call: Node) -> list[Node]:
        return subnodes(child(call, "arguments"))

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None) -> None:
        """Assign a value to each name in a destructuring pattern."""

    # The `visit_*` methods call these.

    def add_function(self, node: Node, body: Node | None = None) -> None:
        """Record a function. The adapter opened its scope on `body`, or else on the node itself."""
        scope = self.adapter.scopes_by_node.get((body or node).id)
        if scope is not None and node.id not in self._function_by_node:
            self.function = FunctionDraft(node, scope, self.function, node.end_byte, self.owner)
            self._function_by_node[node.id] = self._function_by_scope[scope] = self.function

    def add_result(self, value: Node | None, scope: Scope | None = None) -> None:
        if self.function is not None and value is not None:
            self.function.results.append((scope or self.adapter.scope, value))

    def add_call(self, call: Node, name: Node) -> None:
        """Record a call. `name` is its callee, or any node that ends with the callee's name."""
        self._calls.append((call, name, self.adapter.scope, self.owner, self.function))

    def add_decorator(self, decorator: Node, ordinal: int) -> None:
        self._decorators.append((decorator, self.adapter.scope, ordinal, self.function))

    def assign(
        self, name: str, make: LazyTerm, statement: Node | None, value: Node | None = None, *, always_runs: bool = False
    ) -> None:
        """Record an assignment to a variable. If it belongs to the file or a class, other files can read it."""
        if (scope := self._scope_binding(name)) is None:
            return
        assignment = _Assignment(self.adapter.scope, statement, make, self.function, always_runs=always_runs)
        self._assignments[scope, name].append(assignment)
        if value is not None and self._filter.router_makers.search(self.source, *value.byte_range):
            self._router_names.add(name.encode())
        if scope.kind in (ScopeKind.FILE, ScopeKind.CLASS, ScopeKind.MODULE) and not self._is_data(value):
            self._members[scope.owner][name].append(assignment)

    def extend_builder(self, name: str, value: Node, statement: Node) -> None:
        """Record `x = x.with(...)` as if it always ran. Otherwise each such branch would double the values of `x`."""
        if (scope := self._scope_binding(name, statement.start_byte)) is not None:
            make = partial(self.read, value)
            assignment = _Assignment(self.adapter.scope, statement, make, self.function, always_runs=True)
            self._assignments[scope, name].append(assignment)

    def assign_member(self, ordinal: int, name: str, value: Node) -> None:
        """Record the value of a class's field, or with ordinal 0 of something that the file exports."""
        if not self._is_data(value):
            assignment = _Assignment(self.adapter.scope, None, partial(self.read, value), self.function)
            self._members[ordinal][name].append(assignment)

    def _is_data(self, value: Node | None) -> bool:
        if value is None or value.end_byte - value.start_byte <= _MAX_DATA_BYTES:
            return False
        start, end = value.byte_range
        return not (
            _has_path_string(self.source, start, end) or self._filter.router_makers.search(self.source, start, end)
        )

    # The `read_*` methods call these.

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
        return row

    def term_in(self, scope: Scope, node: Node | None) -> int:
        return self.adapter.within(scope, partial(self.read, node))

    def unknown(self, node: Node) -> int:
        start, end = node.byte_range
        label = self.source[start:end].decode(errors="replace") if end - start <= _MAX_LABEL_CHARS else ""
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
        return self.combine(TermOp.EITHER, distinct) if len(distinct) > 1 else next(iter(distinct), UNKNOWN)

    def member(self, receiver: int, name: str) -> int:
        return self.combine(TermOp.MEMBER, (receiver,), name)

    def item(self, subject: int, position: int) -> int:
        return self.combine(TermOp.INDEX, (subject, self.text(str(position))))

    def keyword(self, name: str, value: int) -> int:
        return self.combine(TermOp.KEYWORD, (value,), name)

    def spread(self, value: int, *, of_fields: bool = False) -> int:
        return self.combine(TermOp.SPREAD, (value,), number=int(of_fields))

    def call(self, callee: int, arguments: Iterable[int]) -> int:
        self._count += 1
        return self.combine(TermOp.CALL, (callee, *arguments), number=self._count)

    def element(self, iterable: int) -> int:
        self._count += 1
        return self.combine(TermOp.ELEMENT, (iterable,), number=self._count)

    def once(self, make: LazyTerm) -> LazyTerm:
        """Share one term among the names of a pattern, so that they all take their parts from the same item."""
        return partial(self._assigned_row, _Assignment(self.adapter.scope, None, make, self.function))

    def name(self, label: str, expression: int, op: int = TermOp.NAME, containers: Iterable[int] = ()) -> int:
        """Return the term for a row of the adapter's expressions, which the resolver evaluates."""
        return self.table.add(op, label[:_MAX_LABEL_CHARS], self._expressions.copy(expression), tuple(containers))

    def record(self, fields: Iterable[int], instance: int = UNKNOWN) -> int:
        return self.combine(TermOp.RECORD, fields, number=self._expressions.copy(instance))

    def function_term(self, node: Node) -> int:
        function = self._function_by_node.get(node.id)
        return self.table.add(TermOp.FUNCTION, "", self._number_of(function)) if function else UNKNOWN

    def variable(self, node: Node) -> int:
        """Return the term for a bare name: what was assigned to it, a parameter, or else what the resolver finds."""
        name = text_of(node)
        if (scope := self._scope_binding(name, node.start_byte)) is not None:
            function = self._function_by_scope.get(scope)
            parameter = next((p for p in self._parameters_of(function) if p.name == name), None) if function else None
            rows, is_settled = self._reaching_rows(self._assignments.get((scope, name), []), node.start_byte)
            if function and parameter and not is_settled:
                rows.insert(0, self._parameter_term(function, parameter, node))
            if any(rows):
                declared = scope.typed_bindings.get(name) if not parameter else None
                typed = [self.name(name, self.adapter.bound_expr(declared))] if declared else []
                return self.combine(TermOp.DEFAULT, (self.either(rows), *typed)) if typed else self.either(rows)
        return self.name(name, self.adapter.lower(node))

    def _parameter_term(self, function: FunctionDraft, parameter: WrittenParameter, node: Node) -> int:
        if parameter.is_receiver:
            return self.name(parameter.name, self.adapter.lower(node), TermOp.SELF)
        return self.table.add(TermOp.PARAMETER, parameter.name, self._number_of(function))

    def _scope_binding(self, name: str, position: int = END_OF_FILE) -> Scope | None:
        scope: Scope | None = self.adapter.scope
        while scope is not None:
            if name in scope.bindings and (scope.kind is not ScopeKind.CLASS or scope is self.adapter.scope):
                # In `let app = app.route(...)`, the second `app` is still the variable of an outer scope.
                is_declared_later = scope.bindings[name][0].start > position
                if not (is_declared_later and self.adapter.language.is_statically_typed):
                    return scope
            scope = scope.parent
        return None

    def _reaching_rows(self, assignments: list[_Assignment], position: int) -> tuple[list[int], bool]:
        """Return the values that can reach a byte, and whether one of them has certainly been assigned by then."""
        earlier = [a for a in assignments if a.statement is None or a.statement.end_byte <= position]
        rows = []
        for assignment in reversed(earlier[-MAX_ALTERNATIVES:]):
            rows.append(self._assigned_row(assignment))
            if assignment.always_runs or position < self._block_end(assignment):
                return rows[::-1], True
        if not earlier:  # A function can run after an assignment that is written below it.
            later = [a for a in assignments if a.statement is not None and a.statement.start_byte > position]
            rows = [self._assigned_row(a) for a in later[-1:] if a.scope is not self.adapter.scope]
        return rows[::-1], False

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

    def _number_of(self, function: FunctionDraft) -> int:
        if function.number < 0:
            function.number = len(self._numbered_functions)
            self._numbered_functions.append(function)
        return function.number

    def _read_calls(self) -> list[CallPlace]:
        for function in self._function_by_node.values():
            header_end = (child(function.node, "parameters") or function.node).end_byte
            if self._filter.router_makers.search(self.source, function.node.start_byte, header_end):
                self._parameters_of(function)
        places = self._place_calls([item for item in self._calls if self.is_worth_keeping(*item[:2])])
        # A wrapper in this file may be given a plain word, as `send("welcome")` is for `emails/{name}.html`.
        if wrappers := self._wrapper_names():
            calls = [item for item in self._calls if self.source.endswith(wrappers, 0, item[1].end_byte)]
            calls = [item for item in calls if _has_quote(self.source, item[1].end_byte, item[0].end_byte)]
            places += self._place_calls([item for item in calls if not self.is_worth_keeping(*item[:2])])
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
        last_name = _LAST_NAME.search(source, max(name.start_byte, start - 2 * _MAX_LABEL_CHARS), start)
        if last_name and last_name[1] in self._filter.names:
            return True
        callees = self._filter.callees
        if callees and callees.search(source, max(call.start_byte, start - 2 * _MAX_LABEL_CHARS), start):
            return True
        if end - start < _MAX_DATA_BYTES and not self._mentions_wiring(start, end):
            return False
        plain = (argument for argument in self.arguments(call) if argument.type not in self.opaque_nodes)
        return any(self._mentions_wiring(*argument.byte_range) for argument in plain)

    def _mentions_wiring(self, start: int, end: int) -> bool:
        if _may_be_wiring(self.source, start, end):
            return True
        return bool(self._router_names) and not self._router_names.isdisjoint(_WORD.findall(self.source, start, end))

    def _read_members(self, assignments_by_name: dict[str, list[_Assignment]]) -> dict[str, int]:
        members = {}
        for name, assignments in assignments_by_name.items():
            in_methods = [a for a in assignments if a.statement is None]
            rows, _ = self._reaching_rows([a for a in assignments if a.statement is not None], END_OF_FILE - 1)
            row = self.either([*rows, *map(self._assigned_row, in_methods[:MAX_ALTERNATIVES])])
            if self.table.rows[row][0] != TermOp.UNKNOWN:
                members[name] = row
        return members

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
        pattern, ranges = self.result_pattern, [value.byte_range for _, value in function.results]
        return any(self._mentions_wiring(*r) or (pattern and pattern.search(self.source, *r)) for r in ranges)

    def _read_parameter(self, written: WrittenParameter) -> Parameter:
        declared, annotations = written.declared() if written.declared else UNKNOWN, map(self.read, written.annotations)
        default = self.read(written.default)
        return Parameter(written.name, declared, default, tuple(annotations), written.is_rest, written.is_keyword_rest)

    def _depends_on(self, row: int, function: int, seen: set[int]) -> bool:
        pending = [row]
        while pending:
            op, _, number, operands = self.table.rows[pending.pop()]
            if op == TermOp.SELF or (op == TermOp.PARAMETER and number == function):
                return True
            pending += [operand for operand in operands if operand not in seen]
            seen.update(operands)
        return False


@cache
def _methods_by_suffix(reader: type, prefix: str) -> dict[str, Callable[..., Any]]:
    return {name.removeprefix(prefix): getattr(reader, name) for name in dir(reader) if name.startswith(prefix)}


# These functions build the `read_*` methods of node types that need no code of their own.


def same_as_child(*path: str | int) -> Callable[[TermReader[Any], Node], int]:
    return lambda self, node: self.read(child(node, *path))


def any_child(*children: str | int) -> Callable[[TermReader[Any], Node], int]:
    return lambda self, node: self.either(self.read(child(node, selector)) for selector in children)


def children_as(op: int) -> Callable[[TermReader[Any], Node], int]:
    return lambda self, node: self.combine(op, map(self.read, subnodes(node)))

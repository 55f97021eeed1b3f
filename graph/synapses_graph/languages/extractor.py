"""Turn the matches of a language's query into facts. Each adapter subclasses this.

A pattern's capture that names a handler (`@reference.call` is `on_reference_call`) decides what the match
means; its other captures are the parts. The first pass, in source order, collects scopes, definitions and
bindings. The second lowers the expressions at each use, through `lower_<node type>` methods.
"""

import re
from collections import Counter
from collections.abc import Callable
from operator import itemgetter
from typing import ClassVar

from tree_sitter import Node, Tree

from synapses_graph.languages.drafts import Draft, OutlineBuilder
from synapses_graph.languages.expressions import UNKNOWN, Expressions
from synapses_graph.languages.facts import Body, Definition, FileFacts, Op, Site
from synapses_graph.languages.grammar import Captures, grammar_for, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, Binding, Lazy, Scope, ScopeKind
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, Kind

# Counts nested expressions and the variables followed between them. Keeps well inside Python's own limit.
MAX_LOWERING_DEPTH = 80
MAX_SIGNATURE_CHARS = 240
MAX_DOC_CHARS = 240
_INSIDE_BRACKETS = re.compile(r"(?<=[(\[{]) |,? (?=[)\]}])")
_NAMING_OPS = frozenset({Op.SYMBOL, Op.NAME, Op.MEMBER, Op.EITHER})


class Extractor:
    # Nodes whose statements run in order, so that an assignment in one hides those before it.
    blocks: ClassVar[frozenset[str]]

    def __init__(self, language: Language, path: str, text: str) -> None:
        self.language = language
        self.grammar = grammar_for(type(self), language.grammar)
        self.source = text.encode()
        self.table = Expressions()
        self.is_test = language.is_test(path)
        last_line = text.count("\n") + (not text.endswith("\n"))
        file = Definition(path.rpartition("/")[2], path, Kind.FILE, 0, 0, 1, last_line, 1, is_test=self.is_test)
        self.drafts = [Draft(0, file, END_OF_FILE)]
        self.scope = self.drafts[0].scope = Scope(ScopeKind.FILE, None, 0, 0, len(self.source) + 2)
        self.wildcards: list[int] = []
        self.exports: list[str] | None = None
        self.scopes_by_node: dict[int, Scope] = {}
        self._open_scopes = [self.scope]
        self._open_drafts = [self.drafts[0]]
        self._uses: list[tuple[EdgeKind, Node, Scope, int]] = []
        self._sites: list[Site] = []
        self._lowered: dict[int, int] = {}
        self._computed: dict[int, Lazy] = {}
        self._depth = 0
        self._fragments: list[Tree] = []

    def extract(self) -> FileFacts:
        tree = self.grammar.parse(self.source)
        self._collect(tree.root_node)
        self._lower_uses()
        self._separate_duplicates()
        outline = OutlineBuilder(self.table, self.row_of, self._bound_in).build(
            self.drafts, self.wildcards, self.exports
        )
        definitions = [draft.definition for draft in self.drafts]
        body = Body(self.table.rows, self._sites, [definition.name_line for definition in definitions])
        return FileFacts(definitions, outline, body, _first_problem(tree.root_node))

    def _collect(self, root: Node) -> None:
        events = []
        handlers = self.grammar.handlers
        for pattern, captures in self.grammar.matches(root):
            capture, handler = handlers.get(pattern) or self.grammar.find_handler(pattern, captures)
            node = captures[capture][0]
            start, end = (self.extent(node) if capture.startswith("definition") else node).byte_range
            events.append((start, -end, pattern, handler, node, captures))
        events.sort(key=itemgetter(0, 1, 2))
        scopes, drafts = self._open_scopes, self._open_drafts
        for start, _, _, handler, node, captures in events:
            while scopes[-1].end <= start:
                scopes.pop()
            while drafts[-1].end <= start:
                drafts.pop()
            # A function's scope is open from its header on, but begins at its body.
            self.scope = scopes[-1] if scopes[-1].start <= start else next(s for s in scopes[::-1] if s.start <= start)
            handler(self, node, captures)

    def _lower_uses(self) -> None:
        referenced = set()
        self._uses.sort(key=lambda use: use[1].end_byte)  # Inner links of a chain first, so that recursion is shallow.
        for kind, node, self.scope, owner in self._uses:
            row = self._computed[node.id]() if node.id in self._computed else self.lower(node)
            if kind is EdgeKind.REFERENCES:
                if (owner, row) in referenced or self.table.rows[row][0] not in _NAMING_OPS:
                    continue
                referenced.add((owner, row))
                if self.table.is_unknown(row):
                    continue
            if row != UNKNOWN:
                self._sites.append((kind, owner, self.name_line(node), row))

    def _separate_duplicates(self) -> None:
        seen: Counter[str] = Counter()
        for draft in self.drafts[1:]:
            name = draft.definition.qualified_name
            seen[name] += 1
            if seen[name] > 1:
                draft.definition.suffix = f"#{seen[name]}"

    # What adapters may refine.

    def extent(self, definition: Node) -> Node:
        """Return the node that spans a whole definition, decorators included."""
        return definition

    def name_line(self, use: Node) -> int:
        """Return the line of the name in a callee or reference, which is its last token."""
        return use.end_point[0] + 1

    # Handlers that mean the same in every language.

    def on_reference_call(self, callee: Node, _: Captures) -> None:
        self.use(EdgeKind.CALLS, callee)

    def on_reference_value(self, node: Node, _: Captures) -> None:
        self.use(EdgeKind.REFERENCES, node)

    def on_scope(self, node: Node, _: Captures) -> None:
        self.open_scope(ScopeKind.BLOCK, node)

    def on_return(self, value: Node, _: Captures) -> None:
        self.drafts[self.scope.owner].values.append(self.deferred(lambda: self.lower(value)))

    def on_raise(self, exception: Node, _: Captures) -> None:
        self.owner.definition.raises.append((exception.start_point[0] + 1, one_line(text_of(exception), 80)))

    # The first pass.

    @property
    def owner(self) -> Draft:
        """The innermost definition around the match in hand."""
        return self._open_drafts[-1]

    def define(self, kind: Kind, name: Node, extent: Node, signature: str) -> Draft:
        ordinal, parent, text = len(self.drafts), self.drafts[self.scope.owner], text_of(name)
        around = parent.definition
        is_local = around.outer != parent.ordinal or around.kind in CALLABLE_KINDS
        end_row, end_column = extent.end_point
        definition = Definition(
            name=text,
            qualified_name=f"{around.qualified_name}.{text}" if parent.ordinal else text,
            kind=kind,
            parent=parent.ordinal,
            outer=around.outer if is_local else ordinal,
            start_line=extent.start_point[0] + 1,
            end_line=end_row + (end_column > 0),
            name_line=name.start_point[0] + 1,
            signature=one_line(signature, MAX_SIGNATURE_CHARS),
            is_test=self.is_test,
            is_constructor=kind is Kind.METHOD and text in self.language.constructors,
        )
        draft = Draft(ordinal, definition, extent.end_byte)
        self.drafts.append(draft)
        self._open_drafts.append(draft)
        return draft

    def define_variable(self, name: Node, statement: Node, value: Binding, kind: Kind = Kind.VARIABLE) -> None:
        """A variable of a file or class is one symbol, however often it is assigned."""
        variables, text = self.drafts[self.scope.owner].variables, text_of(name)
        if text not in variables:
            variables[text] = self.define(kind, name, statement, text_of(statement).partition("\n")[0])
        variables[text].values.append(value)
        self.bind_symbol(text, variables[text], statement)

    def bind_symbol(self, name: str, draft: Draft, statement: Node) -> None:
        self.bind(name, statement, lambda: self.table.symbol(draft.ordinal))

    def bind(self, name: str, statement: Node, make: Lazy) -> None:
        self.scope.bind(name, Binding(self.scope, statement.end_byte, make, node=statement))

    def deferred(self, make: Lazy, *, is_declared: bool = False) -> Binding:
        """Wrap an expression that has to wait for the second pass, and is in force throughout its scope."""
        return Binding(self.scope, -1, make, is_declared=is_declared)

    def open_scope(self, kind: ScopeKind, body: Node, draft: Draft | None = None) -> Scope:
        owner = draft.ordinal if draft else self.scope.owner
        scope = self.scopes_by_node[body.id] = Scope(kind, self.scope, owner, body.start_byte, body.end_byte)
        self._open_scopes.append(scope)
        if draft:
            draft.scope = scope
        return scope

    def use(self, kind: EdgeKind, node: Node) -> None:
        self._uses.append((kind, node, self.scope, self._open_drafts[-1].ordinal))

    def use_computed(self, node: Node, make: Lazy) -> None:
        """Record a reference whose expression is not simply that of its node."""
        self._computed[node.id] = make
        self.use(EdgeKind.REFERENCES, node)

    def add_site(self, kind: EdgeKind, owner: int, node: Node, row: int) -> None:
        self._sites.append((kind, owner, node.start_point[0] + 1, row))

    # The second pass.

    def lower(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        row = self._lowered.get(node.id)
        if row is None:
            lowerer = self.grammar.lowerers.get(node.type)
            if lowerer is None or self._depth > MAX_LOWERING_DEPTH:
                return UNKNOWN
            self._depth += 1
            row = self._lowered[node.id] = lowerer(self, node)
            self._depth -= 1
        return row

    def parse_fragment(self, source: bytes) -> Node:
        """Parse code that the file holds inside a string."""
        self._fragments.append(self.grammar.parse(source))  # Kept, as a freed tree's node ids are used again.
        return self._fragments[-1].root_node

    def within(self, scope: Scope, make: Lazy) -> int:
        outer, self.scope = self.scope, scope
        self._depth += 1
        row = make()
        self._depth -= 1
        self.scope = outer
        return row

    def row_of(self, binding: Binding) -> int:
        return binding.row(self.within)

    def lower_identifier(self, node: Node) -> int:
        name = text_of(node)
        position = node.start_byte
        scope: Scope | None = self.scope
        sees_class = True
        while scope is not None:
            if name in scope.bindings and (sees_class or scope.kind is not ScopeKind.CLASS):
                row = self._bound_in(scope, name, position)
                if row is None and scope.kind is not ScopeKind.CLASS:  # Bound further down: a loop or an annotation.
                    row = self._bound_in(scope, name, END_OF_FILE)
                if row is not None:
                    return row
            if scope.kind is ScopeKind.FUNCTION:
                position = END_OF_FILE
            sees_class = sees_class and scope.kind is ScopeKind.BLOCK
            scope = scope.parent
        return self.table.add(Op.NAME, name)

    def _bound_in(self, scope: Scope, name: str, position: int) -> int | None:
        bindings = scope.bindings[name]
        if len(bindings) == 1:
            return self.row_of(bindings[0]) if bindings[0].start <= position else None
        reaching = scope.reaching(name, position, self._block_end)
        if not reaching:
            return None
        row = self.table.either(map(self.row_of, reaching))
        declared = scope.declared.get(name)
        return self.table.first(row, self.row_of(declared)) if declared and declared not in reaching else row

    def _block_end(self, statement: Node) -> int:
        node = statement.parent
        while node is not None and node.type not in self.blocks:
            node = node.parent
        return END_OF_FILE if node is None or node.parent is None else node.end_byte


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    if "\n" in text:
        line = _INSIDE_BRACKETS.sub("", line)
    return line if len(line) <= limit else line[: limit - 3] + "..."


def first_paragraph(doc: str) -> str:
    return one_line(re.split(r"\n\s*\n", doc.strip(), maxsplit=1)[0], MAX_DOC_CHARS)


def _first_problem(node: Node) -> str | None:
    if not node.has_error:
        return None
    while not node.is_error and (broken := next((child for child in node.children if child.has_error), None)):
        node = broken
    return f"syntax error near line {node.start_point[0] + 1}"

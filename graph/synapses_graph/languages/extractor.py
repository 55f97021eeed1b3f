"""Turn the matches of a language's query into facts. Each adapter subclasses this.

A pattern's capture that names a handler (`@reference.call` is `on_reference_call`) decides what the match
means; its other captures are the parts. The first pass, in source order, collects scopes, definitions and
bindings. The second lowers the expressions at each use, through `lower_<node type>` methods.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import takewhile
from operator import attrgetter
from typing import Any

from msgspec import Struct
from tree_sitter import Node, Range, Tree

from synapses_graph.languages.drafts import Draft, OutlineBuilder
from synapses_graph.languages.error_recovery import mend
from synapses_graph.languages.expressions import NAMING_OPS, UNKNOWN, Expressions
from synapses_graph.languages.facts import Body, Definition, FileFacts, Op, Site, file_definition
from synapses_graph.languages.grammar import Captures, grammar_for, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.limits import MAX_NESTING, NESTING_READ_PAST_THE_LIMIT, refuse_data, why_too_deep
from synapses_graph.languages.scopes import END_OF_FILE, Binding, Lazy, Scope, ScopeKind
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, Kind

# Counts nested expressions and the variables followed between them. Keeps well inside Python's own limit.
MAX_LOWERING_DEPTH = 80
MAX_SIGNATURE_CHARS = 240
MAX_DOC_CHARS = 240
_INSIDE_BRACKETS = re.compile(r"(?<=[(\[{]) |,? (?=[)\]}])")
# Macros inside macros, each parsed on its own.
_MAX_EMBEDDING_DEPTH = 8

# An enum's member takes 90 ns to look up, and this is needed at every use.
_REFERENCES = EdgeKind.REFERENCES

_Event = tuple[int, int, int, int, Callable[[Any, Node, Captures], None], Node, Captures]


class _Use(Struct, gc=False):
    kind: EdgeKind
    node: Node
    scope: Scope
    owner: int
    end: int
    make: Lazy | None  # If its expression is not simply that of its node.


class Extractor:
    def __init__(self, language: Language, path: str, text: str) -> None:
        self.language = language
        self.path = path
        adapter: type = type(self)
        self.grammar = grammar_for(adapter, language.grammar, language.queries)
        self.source = text.encode()
        self.table = Expressions()
        file = file_definition(path, text, is_test=language.is_test(path))
        self.drafts = [Draft(0, file, 0, END_OF_FILE)]
        self.hidden: list[Draft] = []
        self.file_scope = Scope(ScopeKind.FILE, None, 0, 0, len(self.source) + 2)
        self.scope = self.drafts[0].scope = self.file_scope
        self.exports: list[str] | None = None
        self.published: dict[str, list[int]] = defaultdict(list)
        self.provides: list[tuple[str, str]] = []
        self.scopes_by_node: dict[int, Scope] = {}
        self.extents: dict[int, Node] = {}  # By a definition's node id, the node that adds its decorators to it.
        self.embedded_roots: dict[int, Node] = {}  # By the id of an `@embedded` node.
        self._scopes = [self.scope]
        self._open_scopes = [self.scope]
        self._open_drafts = [self.drafts[0]]
        self._uses: list[_Use] = []
        self._sites: list[Site] = []
        self._lowered: dict[int, int] = {}
        self._depth = 0
        self._max_nesting = MAX_NESTING
        self._fragments: list[Tree] = []

    def extract(self) -> FileFacts:
        self.source = self.readable()
        tree = self.parse(self.source)
        error_line = _first_error_line(tree.root_node)
        refuse_data(tree.root_node)
        self.source, tree, mended_line = mend(self.source, tree, self.parse)
        if too_deep := why_too_deep(tree.root_node):
            self._max_nesting = NESTING_READ_PAST_THE_LIMIT
        self._collect(tree.root_node)
        self.scope = self.file_scope
        self.finish()
        self._lower_uses()
        self._separate_duplicates()
        outline = OutlineBuilder(self.table, self.row_of, self.members_of).build(
            self.drafts, self.hidden, self.exports, self.published
        )
        outline.language = self.language.name
        definitions = [draft.definition for draft in self.drafts]
        body = Body(self.table.rows, self._sites, [definition.name_line for definition in definitions])
        provides = self.provides + [(f"{self.language.family}:{key}", self.path) for key in outline.published]
        self._release()
        problem = f"syntax error near line {mended_line or error_line}" if error_line else None
        return FileFacts(definitions, outline, body, too_deep or problem, provides)

    def readable(self) -> bytes:
        """Return the source without what the grammar cannot read, every byte in its place."""
        return self.source

    def parse(self, source: bytes) -> Tree:
        # Some grammars need the last line to be ended.
        return self.grammar.parse(source if source.endswith(b"\n") else source + b"\n")

    def embedded(self, node: Node) -> Range | None:
        """Return the code inside an `@embedded` capture, which the grammar left as mere tokens."""
        return None

    def finish(self) -> None:
        """Called between the passes, with the file's scope at hand."""

    def _release(self) -> None:
        """Break the cycles through deferred expressions, so that the tree is freed now and not by the collector."""
        for scope in self._scopes:
            scope.release()
        vars(self).clear()

    def _matches(self, root: Node, depth: int = 0) -> Iterator[tuple[int, Captures]]:
        for match in self.grammar.matches(root, self._max_nesting):
            if "embedded" not in match[1]:
                yield match
            elif depth < _MAX_EMBEDDING_DEPTH and (span := self.embedded(match[1]["embedded"][0])):
                self._fragments.append(self.grammar.parse_range(self.source, span))
                inner = self.embedded_roots[match[1]["embedded"][0].id] = self._fragments[-1].root_node
                yield from self._matches(inner, depth + 1)

    def _collect(self, root: Node) -> None:
        events: list[_Event] = []
        handlers = self.grammar.handlers
        for pattern, captures in self._matches(root):
            capture, handler = handlers.get(pattern) or self.grammar.find_handler(pattern, captures)
            node = captures[capture][0]
            start, end = node.byte_range
            events.append((start, -end, pattern, len(events), handler, node, captures))
        events.sort()
        scopes, drafts = self._open_scopes, self._open_drafts
        for start, _, _, _, handler, node, captures in events:
            while scopes[-1].end <= start:
                scopes.pop()
            while drafts[-1].end <= start:
                drafts.pop()
            # A function's scope is open from its header on, but begins at its body.
            self.scope = scopes[-1] if scopes[-1].start <= start else next(s for s in scopes[::-1] if s.start <= start)
            handler(self, node, captures)

    def _lower_uses(self) -> None:
        self._uses.sort(key=attrgetter("end"))  # Inner links of a chain first, so that recursion is shallow.
        table = self.table
        for use in self._uses:
            self.scope = use.scope
            row = use.make() if use.make else self.lower(use.node)
            names_nothing = table.rows[row][0] not in NAMING_OPS or table.is_unknown(row)
            if row != UNKNOWN and not (names_nothing and use.kind is _REFERENCES):
                # The name in a callee or reference is its last token.
                self._sites.append((use.kind, use.owner, use.node.end_point[0] + 1, row))

    def _separate_duplicates(self) -> None:
        namesakes: dict[str, list[Draft]] = defaultdict(list)
        for draft in self.drafts[1:]:
            namesakes[draft.definition.qualified_name].append(draft)
        for drafts in (drafts for drafts in namesakes.values() if len(drafts) > 1):
            are_overloads = len({draft.written_parameters for draft in drafts}) > 1
            seen: Counter[str] = Counter()
            for draft in drafts:
                suffix = (are_overloads and draft.written_parameters) or ""
                seen[suffix] += 1
                draft.definition.suffix = suffix + (f"#{seen[suffix]}" if seen[suffix] > 1 else "")

    # Handlers that mean the same in every language.

    def on_extent(self, node: Node, captures: Captures) -> None:
        self.extents[captures["extended"][0].id] = node

    def on_scope(self, node: Node, _: Captures) -> None:
        self.open_scope(ScopeKind.BLOCK, node)

    def on_raise(self, exception: Node, _: Captures) -> None:
        self.owner.definition.raises.append((exception.start_point[0] + 1, one_line(text_of(exception), 80)))

    # The first pass.

    @property
    def owner(self) -> Draft:
        """The innermost definition around the match in hand."""
        return self._open_drafts[-1]

    def owner_at(self, line: int) -> int:
        """Return the ordinal of the innermost definition around a line."""
        return next(
            (d.ordinal for d in self.drafts[::-1] if d.definition.start_line <= line <= d.definition.end_line), 0
        )

    def draft(self, ordinal: int) -> Draft:
        return self.drafts[ordinal] if ordinal >= 0 else self.hidden[~ordinal]

    def _placed(self, kind: Kind, name: str, ordinal: int) -> Definition:
        """Begin a definition in the scope at hand. To people, its parent is the nearest one that is a symbol."""
        holder = self.draft(self.scope.owner)
        parent = holder if holder.ordinal >= 0 else self.drafts[holder.definition.parent]
        around, prefix = parent.definition, holder.definition.qualified_name if holder.ordinal else ""
        is_local = around.outer != parent.ordinal or around.kind in CALLABLE_KINDS
        qualified_name = f"{prefix}.{name}" if prefix and name else prefix or name
        outer = around.outer if is_local else ordinal
        return Definition(
            name, qualified_name, kind, parent.ordinal, outer, 0, 0, 0, 0, 0, is_test=holder.definition.is_test
        )

    def define_hidden(self, kind: Kind, name: str) -> Draft:
        """Define what the resolver needs and people do not. Its name, if any, qualifies those of its members."""
        ordinal = ~len(self.hidden)
        self.hidden.append(Draft(ordinal, self._placed(kind, name, ordinal), self.scope.owner, 0))
        return self.hidden[-1]

    def define(self, kind: Kind, name: Node, extent: Node, signature: str, text: str = "") -> Draft:
        """`text` is the name, if the source does not spell it out."""
        ordinal = len(self.drafts)
        definition = self._placed(kind, text or text_of(name), ordinal)
        end_row, end_column = extent.end_point
        definition.start_line, definition.end_line = extent.start_point[0] + 1, end_row + (end_column > 0)
        definition.name_line = definition.header_end = name.start_point[0] + 1
        definition.body_line = definition.name_line + 1
        definition.signature = one_line(signature, MAX_SIGNATURE_CHARS)
        definition.is_constructor = kind is Kind.METHOD and definition.name in self.language.constructors
        draft = Draft(ordinal, definition, self.scope.owner, extent.end_byte)
        self.drafts.append(draft)
        self._open_drafts.append(draft)
        if kind is not Kind.VARIABLE:
            self.adopt_uses(draft, extent.start_byte)
        return draft

    def adopt_uses(self, draft: Draft, start: int) -> None:
        """A definition's decorators are met before it is."""
        for use in takewhile(lambda use: use.node.start_byte >= start, reversed(self._uses)):
            use.owner = draft.ordinal

    def deferred(self, make: Lazy, *, is_declared: bool = False) -> Binding:
        """Wrap an expression that has to wait for the second pass, and is in force throughout its scope."""
        return Binding(self.scope, -1, make, is_declared=is_declared)

    def open_scope(self, kind: ScopeKind, body: Node, draft: Draft | None = None) -> Scope:
        owner = draft.ordinal if draft else self.scope.owner
        scope = self.scopes_by_node[body.id] = Scope(kind, self.scope, owner, body.start_byte, body.end_byte)
        self._open_scopes.append(scope)
        self._scopes.append(scope)
        if draft:
            draft.scope = scope
        return scope

    def use(self, kind: EdgeKind, node: Node, make: Lazy | None = None) -> None:
        self._uses.append(_Use(kind, node, self.scope, self._open_drafts[-1].ordinal, node.end_byte, make))

    def add_import(self, node: Node, row: int) -> None:
        self._sites.append((EdgeKind.IMPORTS, 0, node.start_point[0] + 1, row))

    def import_module(self, node: Node, specifier: str) -> int:
        module = self.table.add(Op.MODULE, specifier)
        self.add_import(node, module)
        return module

    # The second pass.

    def lower(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        identity = node.id
        row = self._lowered.get(identity)
        if row is None:
            lowerer = self.grammar.lowerers.get(node.type)
            if lowerer is None or self._depth > MAX_LOWERING_DEPTH:
                return UNKNOWN
            self._depth += 1
            row = self._lowered[identity] = lowerer(self, node)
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

    def members_of(self, draft: Draft) -> dict[str, int] | None:
        """Return the row of each name that its scope binds, or None if those are not its members."""
        raise NotImplementedError


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    if "\n" in text:
        line = _INSIDE_BRACKETS.sub("", line)
    return line if len(line) <= limit else line[: limit - 3] + "..."


def first_paragraph(doc: str) -> str:
    return one_line(re.split(r"\n\s*\n", doc.strip(), maxsplit=1)[0], MAX_DOC_CHARS)


def _first_error_line(node: Node) -> int | None:
    if not node.has_error:
        return None
    while not node.is_error and (broken := next((child for child in node.children if child.has_error), None)):
        node = broken
    return node.start_point[0] + 1

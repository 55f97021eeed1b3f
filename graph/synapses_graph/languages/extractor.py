"""Turn the matches of a language's query into facts. Each language's adapter subclasses `Extractor`.

In each query pattern, one capture names the handler (`@reference.call` is `on_reference_call`), and the other
captures are passed to it. The first pass collects scopes, definitions and bindings in source order. The second
pass lowers the expression at each use to a row of the expression table, through `lower_<node type>` methods.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from operator import attrgetter
from typing import Any

from msgspec import Struct
from tree_sitter import Node, Range, Tree

from synapses_graph.languages import tree_limits
from synapses_graph.languages.drafts import DefinitionDraft, OutlineBuilder
from synapses_graph.languages.error_recovery import repair_syntax_errors
from synapses_graph.languages.expressions import NAME_REFERENCE_OPS, UNKNOWN, ExpressionTable
from synapses_graph.languages.facts import Definition, FileBody, FileFacts, Op, UseSite, WrittenName, file_definition
from synapses_graph.languages.grammar import CaptureHandler, Captures, grammar_for, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.languages.sql_strings import find_sql_strings
from synapses_graph.languages.term_reader import Match, TermReader
from synapses_graph.languages.terms import CallFilter, pattern_key
from synapses_graph.model import CALLABLE_KINDS, EdgeKind, SymbolKind

# This counts nested expressions and the variables followed between them, and stays well below Python's recursion limit.
MAX_LOWERING_DEPTH = 80
MAX_SIGNATURE_CHARS = 240
MAX_DOC_CHARS = 240
_PADDING_IN_BRACKETS = re.compile(r"(?<=[(\[{]) |,? (?=[)\]}])")
_REFERENCE_OPS = NAME_REFERENCE_OPS | {Op.CALL_SITE}  # An implicit call is a reference that has arguments.
_MAX_NESTED_MACRO_DEPTH = 8  # Each level is a separate parse.

_CaptureHandlerCall = tuple[int, int, int, int, CaptureHandler, Node, Captures]


class _PendingUse(Struct, gc=False):
    kind: EdgeKind
    node: Node
    scope: Scope
    owner_ordinal: int
    end_byte: int
    make_expr: LazyExpr | None  # Without it, the node itself is lowered.


class Extractor:
    def __init__(self, language: Language, path: str, text: str) -> None:
        self.language = language
        self.path = path
        adapter: type = type(self)
        self.grammar = grammar_for(adapter, language.grammar, language.queries)
        self.source = text.encode()  # An adapter may blank what its grammar cannot parse, but must keep the offsets.
        self.table = ExpressionTable()
        file = file_definition(path, text, is_test=language.is_test(path))
        self.drafts = [DefinitionDraft(0, file, 0, END_OF_FILE)]
        self.hidden_drafts: list[DefinitionDraft] = []
        self.file_scope = Scope(ScopeKind.FILE, None, 0, 0, len(self.source) + 2)
        self.scope = self.drafts[0].scope = self.file_scope
        self.exports: list[str] | None = None
        self.published: dict[str, list[int]] = defaultdict(list)
        self.lookup_entries: list[tuple[str, str]] = []
        self.scopes_by_node: dict[int, Scope] = {}
        self.extents: dict[int, Node] = {}  # It maps a definition to the node that adds its decorators.
        self.embedded_roots: dict[int, Node] = {}  # The key is the id of an `@embedded` node.
        self._scopes = [self.scope]
        self._open_scopes = [self.scope]
        self._open_drafts = [self.drafts[0]]
        self._pending_uses: list[_PendingUse] = []
        self._sites: list[UseSite] = []
        self._pending_names: list[tuple[Node, str, str, tuple[Node | LazyExpr, ...], Scope, int]] = []
        self._row_by_node_id: dict[int, int] = {}
        self._depth = 0
        self._max_nesting = tree_limits.MAX_TREE_DEPTH
        self._fragment_trees: list[Tree] = []
        self._has_parsed_strings = False

    def extract(self, reader: type[TermReader[Any]] | None = None, calls: CallFilter | None = None) -> FileFacts:
        tree = self.parse(self.source)
        error_line = _first_syntax_error_line(tree.root_node)
        tree_limits.reject_if_too_wide(tree.root_node)
        self.source, tree, repaired_line = repair_syntax_errors(self.source, tree, self.parse)
        if too_deep := tree_limits.why_too_deep(tree.root_node):
            self._max_nesting = tree_limits.FALLBACK_QUERY_DEPTH
        matches = self._run_first_pass(tree.root_node, reader.visited_captures() if reader else ())
        self.scope = self.file_scope
        self.after_first_pass()
        self._lower_uses()
        written_names = self._lower_written_names()
        self._assign_id_suffixes()
        builder = OutlineBuilder(self.table, self.bound_expr, self.members_of)
        outline = builder.build(self.drafts, self.hidden_drafts, self.exports, self.published)
        outline.language = self.language.name
        definitions = [draft.definition for draft in self.drafts]
        body = FileBody(self.table.rows, self._sites, [definition.name_line for definition in definitions])
        body.written_names = written_names
        entries = self.lookup_entries + [(f"{self.language.family}:{key}", self.path) for key in outline.published]
        found = [p.pattern.decode() for p in calls.indexed_patterns if p.search(self.source)] if calls else []
        entries += [(pattern_key(self.language.family, pattern), self.path) for pattern in found]
        terms, body.calls = reader(self, calls).run(matches) if reader and calls else (None, [])
        strings = find_sql_strings(tree.root_node, self.source)
        sql_strings = [(self.owner_at(line), line, sql) for line, sql in strings]
        self._break_reference_cycles()
        problem = f"syntax error near line {repaired_line or error_line}" if error_line else None
        return FileFacts(definitions, outline, body, too_deep or problem, entries, terms, sql_strings)

    def parse(self, source: bytes) -> Tree:
        tree = self._parse_with_final_newline(source)
        if tree.root_node.has_error and (rewritten := self.without_new_syntax(source)) != source:
            return self._parse_with_final_newline(rewritten)
        return tree

    def without_new_syntax(self, source: bytes) -> bytes:
        """Rewrite the syntax that the grammar lacks. This hook runs only for a source that does not parse."""
        return source

    def _parse_with_final_newline(self, source: bytes) -> Tree:
        # Some grammars need a newline at the end of the file.
        return self.grammar.parse(source if source.endswith(b"\n") else source + b"\n")

    def embedded_code_range(self, node: Node) -> Range | None:
        """Return the range of code inside an `@embedded` capture, which the grammar left as unparsed tokens."""
        return None

    def after_first_pass(self) -> None:
        """This hook runs between the two passes, with the file's scope as the current one."""

    def _break_reference_cycles(self) -> None:
        """Lazy expressions form cycles, which would keep the syntax tree alive until the garbage collector runs."""
        for scope in self._scopes:
            scope.clear_bindings()
        vars(self).clear()

    def _query_matches(self, root: Node) -> Iterable[tuple[int, Captures]]:
        if self.grammar.has_embedded_code:
            return self._matches_with_embedded_code(root)
        return self.grammar.matches(root, self._max_nesting)

    def _matches_with_embedded_code(self, root: Node, depth: int = 0) -> Iterator[tuple[int, Captures]]:
        for match in self.grammar.matches(root, self._max_nesting):
            if "embedded" not in match[1]:
                yield match
            elif depth < _MAX_NESTED_MACRO_DEPTH and (span := self.embedded_code_range(match[1]["embedded"][0])):
                self._fragment_trees.append(self.grammar.parse(self.source, [span]))
                inner = self.embedded_roots[match[1]["embedded"][0].id] = self._fragment_trees[-1].root_node
                yield from self._matches_with_embedded_code(inner, depth + 1)

    def _run_first_pass(self, root: Node, visited: Container[str]) -> list[Match]:
        """Call the handler of each match, and return the matches whose captures the term reader visits."""
        calls: list[_CaptureHandlerCall] = []
        matches: list[Match] = []
        handlers = self.grammar.handler_by_pattern
        for pattern, captures in self._query_matches(root):
            handler = handlers.get(pattern) or self.grammar.find_handler(pattern, captures)
            node = captures[handler[0]][0]
            calls.append((node.start_byte, -node.end_byte, pattern, len(calls), handler, node, captures))
        calls.sort()
        scopes, drafts = self._open_scopes, self._open_drafts
        for start, _, _, _, (_, name, method), node, captures in calls:
            while scopes[-1].end <= start:
                scopes.pop()
            while drafts[-1].end <= start:
                drafts.pop()
            # A function's scope is opened at its header, but covers only its body.
            level = -1
            while scopes[level].start > start:
                level -= 1
            self.scope = scope = scopes[level]
            method(self, node, captures)
            if name in visited:
                matches.append((name, node, captures, scope, drafts[-1].ordinal))
        return matches

    def _lower_uses(self) -> None:
        self._pending_uses.sort(key=attrgetter("end_byte"))  # Inner links of a chain go first, to limit recursion.
        table, references = self.table, EdgeKind.REFERENCES
        for use in self._pending_uses:
            self.scope = use.scope
            row = use.make_expr() if use.make_expr else self.lower(use.node)
            if row == UNKNOWN:
                continue
            if use.kind is not references or (table.rows[row][0] in _REFERENCE_OPS and not table.is_unknown(row)):
                # The use is on the line of its name, which is the last token of a callee or reference.
                self._sites.append((use.kind, use.owner_ordinal, use.node.end_point[0] + 1, row))

    def _lower_written_names(self) -> list[WrittenName]:
        names = []
        for node, text, place, subjects, scope, owner in self._pending_names:
            self.scope = scope
            rows = tuple([self.lower(subject) if isinstance(subject, Node) else subject() for subject in subjects])
            if not rows or not all(map(self.table.is_unknown, rows)):
                names.append(WrittenName(text, place, rows, owner, node.start_point[0] + 1, node.end_point[0] + 1))
        return names

    def _assign_id_suffixes(self) -> None:
        if len({draft.definition.qualified_name for draft in self.drafts}) == len(self.drafts):
            return
        drafts_by_name: dict[str, list[DefinitionDraft]] = defaultdict(list)
        for draft in self.drafts[1:]:
            drafts_by_name[draft.definition.qualified_name].append(draft)
        for drafts in (drafts for drafts in drafts_by_name.values() if len(drafts) > 1):
            are_overloads = len({draft.written_parameters for draft in drafts}) > 1
            seen: Counter[str] = Counter()
            for draft in drafts:
                suffix = (draft.written_parameters or "") if are_overloads else ""
                seen[suffix] += 1
                draft.definition.id_suffix = suffix + (f"#{seen[suffix]}" if seen[suffix] > 1 else "")

    def on_extent(self, node: Node, captures: Captures) -> None:
        self.extents[captures["extended"][0].id] = node

    def on_term(self, node: Node, _: Captures) -> None:
        """Only the term reader needs a node with this capture."""

    def on_scope(self, node: Node, _: Captures) -> None:
        self.open_scope(ScopeKind.BLOCK, node)

    def on_raise(self, exception: Node, _: Captures) -> None:
        self.owner.definition.raises.append((exception.start_point[0] + 1, one_line(text_of(exception), 80)))

    @property
    def owner(self) -> DefinitionDraft:
        return self._open_drafts[-1]

    def owner_at(self, line: int) -> int:
        enclosing = (d.ordinal for d in self.drafts[::-1] if d.definition.start_line <= line <= d.definition.end_line)
        return next(enclosing, 0)

    def draft_at(self, ordinal: int) -> DefinitionDraft:
        return self.drafts[ordinal] if ordinal >= 0 else self.hidden_drafts[~ordinal]

    def _new_definition(self, kind: SymbolKind, name: str, ordinal: int) -> Definition:
        """Create a definition in the current scope. Its parent is the nearest enclosing one that is not hidden."""
        container = self.draft_at(self.scope.owner)
        parent = container if container.ordinal >= 0 else self.drafts[container.definition.parent]
        prefix, is_test = container.definition.qualified_name if container.ordinal else "", container.definition.is_test
        is_local = parent.definition.outer_ordinal != parent.ordinal or parent.definition.kind in CALLABLE_KINDS
        qualified_name = f"{prefix}.{name}" if prefix and name else prefix or name
        outermost = parent.definition.outer_ordinal if is_local else ordinal
        return Definition(name, qualified_name, kind, parent.ordinal, outermost, 0, 0, 0, 0, 0, is_test=is_test)

    def define_hidden(self, kind: SymbolKind, name: str) -> DefinitionDraft:
        """Define something that the resolver needs but that is not a symbol. Its name qualifies its members' names."""
        ordinal = ~len(self.hidden_drafts)
        definition = self._new_definition(kind, name, ordinal)
        self.hidden_drafts.append(DefinitionDraft(ordinal, definition, self.scope.owner, 0))
        return self.hidden_drafts[-1]

    def define(self, kind: SymbolKind, name: Node, extent: Node, signature: str, text: str = "") -> DefinitionDraft:
        """Define a symbol that spans `extent`. Pass its name as `text` if the `name` node does not spell it out."""
        ordinal = len(self.drafts)
        definition = self._new_definition(kind, text or text_of(name), ordinal)
        end_row, end_column = extent.end_point
        definition.start_line, definition.end_line = extent.start_point[0] + 1, end_row + (end_column > 0)
        definition.name_line = definition.header_end = name.start_point[0] + 1
        definition.body_line = definition.name_line + 1
        definition.signature = one_line(signature, MAX_SIGNATURE_CHARS)
        definition.is_constructor = definition.name in self.language.constructors and kind is SymbolKind.METHOD
        draft = DefinitionDraft(ordinal, definition, self.scope.owner, extent.end_byte)
        self.drafts.append(draft)
        self._open_drafts.append(draft)
        if kind is not SymbolKind.VARIABLE:
            self.adopt_decorator_uses(draft, extent.start_byte)
        return draft

    def adopt_decorator_uses(self, draft: DefinitionDraft, start: int) -> None:
        """Give a definition the uses from byte `start` on, because its decorators are matched before it is."""
        for use in reversed(self._pending_uses):
            if use.node.start_byte < start:
                break
            use.owner_ordinal = draft.ordinal
        for index in reversed(range(len(self._pending_names))):
            if self._pending_names[index][0].start_byte < start:
                break
            self._pending_names[index] = (*self._pending_names[index][:-1], draft.ordinal)

    def lazy_value(self, make: LazyExpr, *, is_declared: bool = False) -> NameBinding:
        """Return a binding that is valid throughout the current scope, and is lowered in the second pass."""
        return NameBinding(self.scope, -1, make, is_declared=is_declared)

    def scopes(self) -> Iterator[Scope]:
        scope: Scope | None = self.scope
        while scope is not None:
            yield scope
            scope = scope.parent

    def open_scope(self, kind: ScopeKind, body: Node, draft: DefinitionDraft | None = None) -> Scope:
        owner = draft.ordinal if draft else self.scope.owner
        scope = self.scopes_by_node[body.id] = Scope(kind, self.scope, owner, body.start_byte, body.end_byte)
        self._open_scopes.append(scope)
        self._scopes.append(scope)
        if draft:
            draft.scope = scope
        return scope

    def use(self, kind: EdgeKind, node: Node, make: LazyExpr | None = None) -> None:
        owner = self._open_drafts[-1].ordinal
        self._pending_uses.append(_PendingUse(kind, node, self.scope, owner, node.end_byte, make))

    def add_written_name(self, node: Node, text: str, place: str, *subjects: Node | LazyExpr) -> None:
        """Record a keyword, key or string that may name a symbol. It is dropped if all its subjects are unknown."""
        self._pending_names.append((node, text, place, subjects, self.scope, self._open_drafts[-1].ordinal))

    def add_import(self, node: Node, row: int) -> None:
        self._sites.append((EdgeKind.IMPORTS, 0, node.start_point[0] + 1, row))

    def import_module(self, node: Node, specifier: str) -> int:
        module = self.table.add(Op.MODULE, specifier)
        self.add_import(node, module)
        return module

    def lower(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        node_id = node.id
        row = self._row_by_node_id.get(node_id)
        if row is None:
            lowerer = self.grammar.lowerer_by_node_type.get(node.type)
            if lowerer is None or self._depth > MAX_LOWERING_DEPTH:
                return UNKNOWN
            self._depth += 1
            row = self._row_by_node_id[node_id] = lowerer(self, node)
            self._depth -= 1
        return row

    def source_text(self, node: Node) -> str:
        """Return the same as `text_of` in half the time. It is not for an adapter whose `parse` rewrites the source."""
        if self._has_parsed_strings:  # The node's offsets may then refer to other bytes than the file's.
            return text_of(node)
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def parse_fragment(self, source: bytes) -> Node:
        """Parse code that the file holds inside a string, such as a quoted annotation."""
        self._has_parsed_strings = True
        self._fragment_trees.append(self.grammar.parse(source))  # A freed tree's node ids would be reused.
        return self._fragment_trees[-1].root_node

    def within(self, scope: Scope, make: LazyExpr) -> int:
        outer, self.scope = self.scope, scope
        self._depth += 1
        row = make()
        self._depth -= 1
        self.scope = outer
        return row

    def bound_expr(self, binding: NameBinding) -> int:
        if binding.make_expr is not None:
            make, binding.make_expr = binding.make_expr, None  # A value that depends on itself finds UNKNOWN.
            binding.cached_row = self.within(binding.scope, make)
        return binding.cached_row

    def members_of(self, draft: DefinitionDraft) -> dict[str, int] | None:
        """Return the row of each name that the draft's scope binds, or None if those names are not members."""
        raise NotImplementedError


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    if "\n" in text:
        line = _PADDING_IN_BRACKETS.sub("", line)
    return line if len(line) <= limit else line[: limit - 3] + "..."


def first_paragraph(doc: str) -> str:
    return one_line(re.split(r"\n\s*\n", doc.strip(), maxsplit=1)[0], MAX_DOC_CHARS)


def _first_syntax_error_line(node: Node) -> int | None:
    if not node.has_error:
        return None
    while not node.is_error and (broken := next((child for child in node.children if child.has_error), None)):
        node = broken
    return node.start_point[0] + 1

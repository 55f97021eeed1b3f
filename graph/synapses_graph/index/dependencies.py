"""Find what a file depends on: the files that it imports or names, and the external names that it uses.

Calling a method of a value that was passed in is no dependency on that method's file. The file that names the value's
type has that dependency.
"""

import json
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from synapses_graph.index.build.linking import decode_file_body
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages import language_of, language_of_outline
from synapses_graph.languages.facts import (
    DECLARING_FILE_PREFIX,
    SELF_TYPE,
    SHARED_IMPORTS_PREFIX,
    Expr,
    FileBody,
    Op,
    Outline,
    Use,
)
from synapses_graph.languages.language import Language
from synapses_graph.languages.paths import folder_of
from synapses_graph.model import ORDINAL_BITS, Confidence, Edge, EdgeKind, EdgeOrigin, Symbol

_DEPENDENCY_KINDS = frozenset(kind.value for kind in EdgeKind if kind.properties.counts_for_rules)
_DEPENDENCY_EDGES_SQL = f"""
    SELECT source, edges.kind, target, line, confidence, files.path
    FROM json_each(?) AS wanted CROSS JOIN files ON files.id = wanted.value
    CROSS JOIN edges ON source BETWEEN files.id << {ORDINAL_BITS} AND ((files.id + 1) << {ORDINAL_BITS}) - 1
    CROSS JOIN symbols AS used ON used.key = target LEFT JOIN symbols AS container ON container.key = used.parent
    WHERE target >> {ORDINAL_BITS} != files.id AND confidence < {Confidence.POSSIBLE.value}
        AND +origin = {EdgeOrigin.CODE} AND +edges.kind IN ({", ".join(map(str, _DEPENDENCY_KINDS))})
        AND (used.is_constructor OR used.kind NOT IN ('method', 'variable', 'function')
            OR (used.kind != 'method' AND container.kind IN ('file', 'module')))
    ORDER BY files.id, line, edges.kind != {EdgeKind.IMPORTS.value}, edges.kind, source
"""
_NAME_SEPARATORS = re.compile(r"::|[./\\]")
_ANONYMOUS_NAMES = ("", "default", "=")  # A default export has no name of its own.
_PASS_THROUGH_OPS = (Op.EITHER, Op.FIRST, Op.MARK_INFERRED, Op.VALUE_OF, Op.BUILD_SPECIFIC, Op.CALL_SITE, Op.INDEX)
_MAX_NAME_PARTS = 30
# These match the wildcard imports that the facts do not record.
_WILDCARD_IMPORT_PATTERNS = {
    "swift": r"(?m)^[ \t]*(?:@\w+[ \t]+)*import[ \t]+(?:(?:class|struct|enum|protocol|func|var|let)[ \t]+)?([\w.]+)",
    "ruby": r"(?m)^[ \t]*(?:include|extend)[ \t]+([A-Z][\w:]*)",
}
_IMPLICIT_IMPORTS: dict[str, list[tuple[str, ...]]] = {"java": [("java", "lang")], "python": [("builtins",)]}
_CSHARP_IMPLICIT_USINGS = [
    ("System", *inner.split())
    for inner in ("", "Collections Generic", "IO", "Linq", "Net Http", "Threading", "Threading Tasks")
]
_CSHARP_GLOBAL_USING = re.compile(r"\bglobal\s+using\s+(?:static\s+)?(?:global::)?([\w.]+)\s*;")


class NamedUse(NamedTuple):
    source: int
    line: int
    kind: EdgeKind
    name_parts: tuple[str, ...]


def file_dependencies(graph: Graph, file_ids: Collection[int]) -> Iterator[Edge]:
    rows = graph.connection.execute(_DEPENDENCY_EDGES_SQL, (json.dumps(list(file_ids)),))
    for path, group in groupby(rows, itemgetter(-1)):
        language = language_of(path)
        edges = (Edge(row[0], EdgeKind(row[1]), row[2], row[3], Confidence(row[4])) for row in group)
        yield from (edge for edge in edges if is_dependency_edge(graph, edge, path, language))


def is_dependency_edge(graph: Graph, edge: Edge, path: str, language: Language | None) -> bool:
    """Rule out the edges that only say where a symbol is declared, or that a type happens to fit an interface."""
    if language is None:
        return True
    if edge.kind is EdgeKind.IMPLEMENTS:
        return not language.has_implicit_interfaces
    if edge.kind is EdgeKind.IMPORTS:
        return not is_module_declaration(graph, language, edge.source >> ORDINAL_BITS, edge.line)
    is_in_header = language.is_header(path) and graph.symbol(edge.source).parent_key is None
    return not (is_in_header and edge.kind is EdgeKind.REFERENCES and graph.symbol(edge.target).kind == "function")


def is_module_declaration(graph: Graph, language: Language, file_id: int, line: int) -> bool:
    pattern = language.module_declaration_pattern
    return bool(pattern and re.match(pattern, graph.lines(file_id)[line - 1]))


def load_file_facts(graph: Graph, file_id: int, path: str) -> tuple[Language, Outline, FileBody]:
    """Return the language that a file was parsed in, its outline, and its body with only the uses that rules count."""
    facts = StoredFacts(graph.connection)
    stored = facts.outline(path)
    assert stored is not None
    language = language_of_outline(path, stored[1])
    assert language is not None
    body = decode_file_body(facts.link_job(file_id).body)
    return language, stored[1], replace(body, sites=[site for site in body.sites if site[0] in _DEPENDENCY_KINDS])


def split_name(written: str) -> tuple[str, ...]:
    """Split a qualified name at any language's separator, as in `os.path`, `net/http` and `std::fs`."""
    return tuple(filter(None, _NAME_SEPARATORS.split(written.strip('<>"').removeprefix("node:").removesuffix("()"))))


def has_name_prefix(parts: tuple[str, ...], prefix: tuple[str, ...]) -> bool:
    """Return whether a name begins with the parts of a prefix, which may have wildcards."""
    return len(parts) >= len(prefix) > 0 and all(map(fnmatchcase, parts, prefix))


def uses_by_name(graph: Graph, file: Symbol, sought: tuple[str, ...]) -> list[NamedUse]:
    """Return each import or use of a name, or of anything below it, also if a wildcard import brings that in."""
    text = graph.text(file.file_id)
    if not all(piece in text for piece in re.split(r"[*?]|\[.*\]", sought[-1])):
        return []
    language, outline, body = load_file_facts(graph, file.file_id, file.path)
    rows, wildcards = body.expressions, _WildcardImports(graph, file, language, outline, body.expressions)
    uses = [use for use in _unlinked_uses(graph, file, language, text) if has_name_prefix(use.name_parts, sought)]
    for kind, owner, line, row in body.sites:
        parts, module, root = dotted_name_at(rows, row)
        if parts and module is None and kind is not EdgeKind.IMPORTS and not has_name_prefix(parts, sought):
            # The import already breaks a ban on a whole package, and no bare name can be traced to that package.
            prefixes = [prefix for prefix in wildcards.prefixes_for(root) if len(prefix) < len(sought)]
            full_name = next((prefix + parts for prefix in prefixes if has_name_prefix(prefix + parts, sought)), None)
            if full_name and not _resolves_in_project(graph, NamedUse(file.key + owner, line, kind, parts)):
                uses.append(NamedUse(file.key + owner, line, kind, full_name))
        # The package `lodash.merge` is not part of the package `lodash`.
        package = split_name(module.partition("/")[0]) if module and not language.has_dotted_modules else ()
        if has_name_prefix(parts, sought) and len(sought) >= len(package):
            use = NamedUse(file.key + owner, line, kind, parts)
            if module is not None or kind is EdgeKind.IMPORTS or not _resolves_in_project(graph, use):
                uses.append(use)
    return sorted(uses, key=lambda use: (use.line, use.kind is not EdgeKind.IMPORTS))


class _WildcardImports:
    """The packages, classes and modules whose members one file can name without a qualifier."""

    def __init__(self, graph: Graph, file: Symbol, language: Language, outline: Outline, rows: list[Expr]) -> None:
        self._graph, self._path, self._exprs = graph, file.path, rows
        own = outline.declarations[0].wildcards if language.imports_wildcards else ()
        self._file_prefixes = [dotted_name_at(outline.expressions, row)[0] for row in own]
        self._file_prefixes += _IMPLICIT_IMPORTS.get(language.family, ())
        if pattern := _WILDCARD_IMPORT_PATTERNS.get(language.name):
            self._file_prefixes += map(split_name, re.findall(pattern, graph.text(file.file_id)))
        self._prefixes_of = cache(self._find_prefixes)

    def prefixes_for(self, row: int) -> list[tuple[str, ...]]:
        """Return the qualifiers that a name could have, given the row of a name that the file does not bind."""
        op, _, _, operands = self._exprs[row]
        has_search_path = op in (Op.LOOKUP, Op.SCOPED_NAME, Op.SCOPED_CALLEE)
        return self._file_prefixes + (self._prefixes_of(operands[0]) if has_search_path else [])

    def _find_prefixes(self, row: int) -> list[tuple[str, ...]]:
        op, name, _, operands = self._exprs[row]
        if op == Op.SCOPE:
            return self._prefixes_of(operands[1])
        if op == Op.SEARCH_PATH:
            return [prefix for inner in operands for prefix in self._prefixes_of(inner)]
        is_shared = (op, name) == (Op.PACKAGE, SHARED_IMPORTS_PREFIX)
        return self._global_usings() if is_shared else [dotted_name_at(self._exprs, row)[0]]

    def _global_usings(self) -> list[tuple[str, ...]]:
        """C# projects import some namespaces without saying so, and one file can add more for its folder."""
        facts, namespaces = StoredFacts(self._graph.connection), list(_CSHARP_IMPLICIT_USINGS)
        for path in facts.lookup_values(f"c#:{SHARED_IMPORTS_PREFIX}"):
            if self._path.startswith(folder_of(path).removesuffix("Properties/")) and (file := self._graph.file(path)):
                namespaces += map(split_name, _CSHARP_GLOBAL_USING.findall(self._graph.text(file.file_id)))
        return namespaces


def _unlinked_uses(graph: Graph, file: Symbol, language: Language, text: str) -> Iterator[NamedUse]:
    for match in re.finditer(_WILDCARD_IMPORT_PATTERNS["swift"], text) if language.name == "swift" else ():
        yield NamedUse(file.key, text.count("\n", 0, match.start()) + 1, EdgeKind.IMPORTS, split_name(match[1]))
    for match in re.finditer(language.unlinked_names_pattern, text) if language.unlinked_names_pattern else ():
        line = text.count("\n", 0, match.start()) + 1
        if "//" not in text[text.rfind("\n", 0, match.start()) + 1 : match.start()]:
            for name in re.findall(r"\w+(?:::\w+)+", match[0]):
                [user] = graph.symbols_at(file.file_id, [line])
                yield NamedUse(user.key, line, EdgeKind.REFERENCES, split_name(name))


def _resolves_in_project(graph: Graph, use: NamedUse) -> bool:
    """Return whether a name that the file does not bind is a member of its class or of its package."""
    on_the_line = (edge for edge in graph.edges_from(use.source) if edge.line == use.line)
    return any(graph.symbol(edge.target).name == use.name_parts[0] for edge in on_the_line)


def dotted_name_at(rows: list[Expr], row: int) -> tuple[tuple[str, ...], str | None, int]:
    """Return an expression's dotted name, if it has one, the import that it begins with, and its first name's row."""
    parts: tuple[str, ...] = ()
    while len(parts) < _MAX_NAME_PARTS:
        op, name, _, operands = rows[row]
        own = () if name in _ANONYMOUS_NAMES else split_name(name.removeprefix(DECLARING_FILE_PREFIX))
        if op in (Op.MODULE, Op.PACKAGE):
            is_relative = name.lstrip('"').startswith(".")
            return ((), None, row) if is_relative else (own + parts, name if op == Op.MODULE else "", row)
        search_path = rows[operands[0]][3] if op == Op.LOOKUP else ()
        is_bound = op == Op.LOOKUP and len(operands) > 1 and rows[operands[1]][0] in (Op.MEMBER, Op.MODULE)
        names_file = name.startswith(DECLARING_FILE_PREFIX)
        if op == Op.MEMBER and _is_self(rows, operands[0]):  # Ruby's bare name is a member of `self`.
            return own + parts, None, row
        if is_bound and not names_file:  # An explicit import binds the name, so no wildcard applies.
            row = operands[1]
        elif op == Op.MEMBER or (len(search_path) == 1 and names_file):
            parts, row = own + parts, search_path[0] if search_path else operands[0]
        elif op in (Op.SCOPED_NAME, Op.SCOPED_CALLEE) and name and rows[row][2] & Use.ON_RECEIVER:
            parts, row = own + parts, operands[2]
        elif op in (Op.SCOPED_NAME, Op.SCOPED_CALLEE) and name and operands[1]:  # The name is imported.
            row = rows[operands[1]][3][0]
        elif op in (Op.NAME, Op.LOOKUP, Op.SCOPED_NAME, Op.SCOPED_CALLEE):
            return own + parts, None, row
        elif op in _PASS_THROUGH_OPS:
            row = operands[0]
        else:
            break
    return (), None, row


def _is_self(rows: list[Expr], row: int) -> bool:
    """Recognize the `self` of a language whose classes are open. Other languages write it out, or use a lookup."""
    while rows[row][0] in (Op.INSTANCE, Op.MARK_INFERRED):
        row = rows[row][3][0]
    op, name, _, bounds = rows[row]
    return (op, name) == (Op.TYPE_PARAMETER, SELF_TYPE) and any(rows[b][0] in (Op.BUILTIN, Op.VALUE_OF) for b in bounds)

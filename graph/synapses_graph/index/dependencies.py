"""What a file depends on: the files that it imports or names, and the outside names that it spells.

Calling a method of a value that was handed in is no dependency on that method's file. Whoever names the type has that.
"""

import json
import re
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace

from synapses_graph.index.build.linking import decode_body
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages import language_for, language_of
from synapses_graph.languages.facts import HOME, SHARED_IMPORTS, Body, Expr, Op, Outline
from synapses_graph.languages.language import Language, folder_of
from synapses_graph.model import ORDINAL_BITS, Confidence, Edge, EdgeKind, Symbol

_DEPENDENCY_KINDS = frozenset(kind.value for kind in EdgeKind if kind.properties.counts_for_rules)
_NAMING_EDGES = f"""
    SELECT source, edges.kind, target, line, confidence, files.path
    FROM json_each(?) AS wanted CROSS JOIN files ON files.id = wanted.value
    CROSS JOIN edges ON source BETWEEN files.id << {ORDINAL_BITS} AND ((files.id + 1) << {ORDINAL_BITS}) - 1
    CROSS JOIN symbols AS used ON used.key = target LEFT JOIN symbols AS holder ON holder.key = used.parent
    WHERE target >> {ORDINAL_BITS} != files.id AND confidence < {Confidence.POSSIBLE.value}
        AND +edges.kind IN ({", ".join(map(str, _DEPENDENCY_KINDS))})
        AND (used.is_constructor OR used.kind NOT IN ('method', 'variable', 'function')
            OR (used.kind != 'method' AND holder.kind IN ('file', 'module')))
    ORDER BY files.id, line, edges.kind != {EdgeKind.IMPORTS.value}, edges.kind, source
"""
_SEPARATORS = re.compile(r"::|[./\\]")
_UNSPOKEN = ("", "default", "=")  # A default export has no name of its own.
_FIRST_OPERAND = (Op.EITHER, Op.FIRST, Op.INFERRED, Op.READ, Op.DOUBTED, Op.SITE, Op.INDEX)
_MAX_PARTS = 30
# The wildcard imports of which the facts have no record.
_WILDCARD_LINES = {
    "swift": r"(?m)^[ \t]*(?:@\w+[ \t]+)*import[ \t]+(?:(?:class|struct|enum|protocol|func|var|let)[ \t]+)?([\w.]+)",
    "ruby": r"(?m)^[ \t]*(?:include|extend)[ \t]+([A-Z][\w:]*)",
}
_IMPLICIT_IMPORTS: dict[str, list[tuple[str, ...]]] = {"java": [("java", "lang")], "python": [("builtins",)]}
_IMPLICIT_USINGS = [
    ("System", *inner.split())
    for inner in ("", "Collections Generic", "IO", "Linq", "Net Http", "Threading", "Threading Tasks")
]
_GLOBAL_USING = re.compile(r"\bglobal\s+using\s+(?:static\s+)?(?:global::)?([\w.]+)\s*;")


class NamedUse(NamedTuple):
    source: int
    line: int
    kind: EdgeKind
    parts: tuple[str, ...]


def file_dependencies(graph: Graph, file_ids: Collection[int]) -> Iterator[Edge]:
    """Yield the edges by which these files depend on others, by file and line."""
    rows = graph.connection.execute(_NAMING_EDGES, (json.dumps(list(file_ids)),))
    for path, group in groupby(rows, itemgetter(-1)):
        language = language_of(path)
        edges = (Edge(row[0], EdgeKind(row[1]), row[2], row[3], Confidence(row[4])) for row in group)
        yield from (edge for edge in edges if is_a_use(graph, edge, path, language))


def is_a_use(graph: Graph, edge: Edge, path: str, language: Language | None) -> bool:
    """Some edges only say where a thing is declared, or that a type happens to fit an interface."""
    if language is None:
        return True
    if edge.kind is EdgeKind.IMPLEMENTS:
        return not language.has_implicit_interfaces
    if edge.kind is EdgeKind.IMPORTS:
        return not is_module_declaration(graph, language, edge.source >> ORDINAL_BITS, edge.line)
    is_in_header = language.is_header(path) and graph.symbol(edge.source).parent is None
    return not (is_in_header and edge.kind is EdgeKind.REFERENCES and graph.symbol(edge.target).kind == "function")


def is_module_declaration(graph: Graph, language: Language, file_id: int, line: int) -> bool:
    return bool(language.module_declaration and re.match(language.module_declaration, graph.lines(file_id)[line - 1]))


def stored_facts(graph: Graph, file_id: int, path: str) -> tuple[Language, Outline, Body]:
    """Return the language that a file was parsed in, its outline, and its body with only the uses that rules count."""
    facts = StoredFacts(graph.connection)
    stored = facts.outline(path)
    assert stored is not None
    language = language_for(path, stored[1])
    assert language is not None
    body = decode_body(facts.link_job(file_id).body)
    return language, stored[1], replace(body, sites=[site for site in body.sites if site[0] in _DEPENDENCY_KINDS])


def name_parts(written: str) -> tuple[str, ...]:
    """Every language's way to join names counts the same: `os.path`, `net/http`, `std::fs`."""
    return tuple(filter(None, _SEPARATORS.split(written.strip('<>"').removeprefix("node:").removesuffix("()"))))


def starts_with(parts: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    """A part that is wanted may have wildcards."""
    return len(parts) >= len(wanted) > 0 and all(map(fnmatchcase, parts, wanted))


def uses_by_name(graph: Graph, file: Symbol, wanted: tuple[str, ...]) -> list[NamedUse]:
    """Return each import or use of a name, or of anything below it, also if a wildcard import brings that in."""
    text = graph.text(file.file_id)
    if not all(piece in text for piece in re.split(r"[*?]|\[.*\]", wanted[-1])):
        return []
    language, outline, body = stored_facts(graph, file.file_id, file.path)
    rows, wildcards = body.expressions, _Wildcards(graph, file, language, outline, body.expressions)
    uses = [use for use in _unlinked_uses(graph, file, language, text) if starts_with(use.parts, wanted)]
    for kind, owner, line, row in body.sites:
        parts, module, root = spelling(rows, row)
        if parts and module is None and kind is not EdgeKind.IMPORTS and not starts_with(parts, wanted):
            # A ban on the whole package is already broken by the import, and no name can be tied to it.
            prefixes = [prefix for prefix in wildcards.around(root) if len(prefix) < len(wanted)]
            full = next((prefix + parts for prefix in prefixes if starts_with(prefix + parts, wanted)), None)
            if full and not _is_the_projects(graph, NamedUse(file.key + owner, line, kind, parts)):
                uses.append(NamedUse(file.key + owner, line, kind, full))
        # `lodash.merge` is not in `lodash`.
        is_cut = module and not language.has_dotted_modules and len(wanted) < len(name_parts(module.partition("/")[0]))
        if starts_with(parts, wanted) and not is_cut:
            use = NamedUse(file.key + owner, line, kind, parts)
            if module is not None or kind is EdgeKind.IMPORTS or not _is_the_projects(graph, use):
                uses.append(use)
    return sorted(uses, key=lambda use: (use.line, use.kind is not EdgeKind.IMPORTS))


class _Wildcards:
    """The packages, classes and modules whose members one file can name without a qualifier."""

    def __init__(self, graph: Graph, file: Symbol, language: Language, outline: Outline, rows: list[Expr]) -> None:
        self._graph, self._path, self._rows = graph, file.path, rows
        own = outline.declarations[0].wildcards if language.imports_wildcards else ()
        self._everywhere = [spelling(outline.expressions, row)[0] for row in own]
        self._everywhere += _IMPLICIT_IMPORTS.get(language.family, ())
        if pattern := _WILDCARD_LINES.get(language.name):
            self._everywhere += map(name_parts, re.findall(pattern, graph.text(file.file_id)))
        self._by_place: dict[int, list[tuple[str, ...]]] = {}

    def around(self, row: int) -> list[tuple[str, ...]]:
        """`row` is a name that the file does not bind."""
        op, _, _, operands = self._rows[row]
        return self._everywhere + (self._in(operands[0]) if op == Op.LOOKUP else [])

    def _in(self, place: int) -> list[tuple[str, ...]]:
        if place not in self._by_place:
            op, name, _, operands = self._rows[place]
            if op == Op.PLACES:
                self._by_place[place] = [prefix for inner in operands for prefix in self._in(inner)]
            else:
                is_shared = (op, name) == (Op.AREA, SHARED_IMPORTS)
                self._by_place[place] = self._global_usings() if is_shared else [spelling(self._rows, place)[0]]
        return self._by_place[place]

    def _global_usings(self) -> list[tuple[str, ...]]:
        """C# projects import some namespaces without saying so, and one file can add more for its folder."""
        facts, found = StoredFacts(self._graph.connection), list(_IMPLICIT_USINGS)
        for path in facts.provided(f"c#:{SHARED_IMPORTS}"):
            if self._path.startswith(folder_of(path).removesuffix("Properties/")) and (file := self._graph.file(path)):
                found += map(name_parts, _GLOBAL_USING.findall(self._graph.text(file.file_id)))
        return found


def _unlinked_uses(graph: Graph, file: Symbol, language: Language, text: str) -> Iterator[NamedUse]:
    for found in re.finditer(_WILDCARD_LINES["swift"], text) if language.name == "swift" else ():
        yield NamedUse(file.key, text.count("\n", 0, found.start()) + 1, EdgeKind.IMPORTS, name_parts(found[1]))
    for found in re.finditer(language.unlinked_names, text) if language.unlinked_names else ():
        line = text.count("\n", 0, found.start()) + 1
        if "//" not in text[text.rfind("\n", 0, found.start()) + 1 : found.start()]:
            for name in re.findall(r"\w+(?:::\w+)+", found[0]):
                [user] = graph.symbols_at(file.file_id, [line])
                yield NamedUse(user.key, line, EdgeKind.REFERENCES, name_parts(name))


def _is_the_projects(graph: Graph, use: NamedUse) -> bool:
    """A name that the file does not bind may still be a member of its class, or of its package."""
    on_the_line = (edge for edge in graph.edges_from(use.source) if edge.line == use.line)
    return any(graph.symbol(edge.target).name == use.parts[0] for edge in on_the_line)


def spelling(rows: list[Expr], row: int) -> tuple[tuple[str, ...], str | None, int]:
    """Return an expression's dotted name, if it has one, any import that this begins with, and its first name's row."""
    parts: tuple[str, ...] = ()
    while len(parts) < _MAX_PARTS:
        op, name, _, operands = rows[row]
        own = () if name in _UNSPOKEN else name_parts(name.removeprefix(HOME))
        if op in (Op.MODULE, Op.AREA):
            is_relative = name.lstrip('"').startswith(".")
            return ((), None, row) if is_relative else (own + parts, name if op == Op.MODULE else "", row)
        places = rows[operands[0]][3] if op == Op.LOOKUP else ()
        is_bound = op == Op.LOOKUP and len(operands) > 1 and rows[operands[1]][0] in (Op.MEMBER, Op.MODULE)
        if is_bound and not name.startswith(HOME):  # An import binds the name, beside the file's wildcards.
            row = operands[1]
        elif op == Op.MEMBER or (len(places) == 1 and name.startswith(HOME)):
            parts, row = own + parts, places[0] if places else operands[0]
        elif op in (Op.NAME, Op.LOOKUP):
            return own + parts, None, row
        elif op in _FIRST_OPERAND:
            row = operands[0]
        else:
            break
    return (), None, row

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

from synapses_graph.index.graph import Graph
from synapses_graph.index.linking import decode_body
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages import language_of
from synapses_graph.languages.facts import HOME, Expr, Op
from synapses_graph.languages.language import Language
from synapses_graph.model import ORDINAL_BITS, Confidence, Edge, EdgeKind, Symbol

_NAMING_EDGES = f"""
    SELECT source, edges.kind, target, line, confidence, files.path
    FROM json_each(?) AS wanted CROSS JOIN files ON files.id = wanted.value
    CROSS JOIN edges ON source BETWEEN files.id << {ORDINAL_BITS} AND ((files.id + 1) << {ORDINAL_BITS}) - 1
    CROSS JOIN symbols AS used ON used.key = target LEFT JOIN symbols AS holder ON holder.key = used.parent
    WHERE target >> {ORDINAL_BITS} != files.id AND confidence < {Confidence.POSSIBLE.value}
        AND edges.kind NOT IN ({EdgeKind.OVERRIDES.value}, {EdgeKind.CONTAINS.value})
        AND (used.is_constructor OR used.kind NOT IN ('method', 'variable', 'function')
            OR (used.kind != 'method' AND holder.kind IN ('file', 'module')))
    ORDER BY files.id, line, edges.kind != {EdgeKind.IMPORTS.value}, edges.kind, source
"""
_SEPARATORS = re.compile(r"::|[./\\]")
_UNSPOKEN = ("", "default", "=")  # A default export has no name of its own.
_FIRST_OPERAND = (Op.EITHER, Op.FIRST, Op.INFERRED, Op.READ, Op.DOUBTED, Op.SITE, Op.INDEX)
_MAX_PARTS = 30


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
        edges = (Edge(source, EdgeKind(kind), to, line, Confidence(sure)) for source, kind, to, line, sure, _ in group)
        yield from (edge for edge in edges if is_a_use(graph, edge, path, language))


def is_a_use(graph: Graph, edge: Edge, path: str, language: Language | None) -> bool:
    """Some edges only say where a thing is declared, or that a type happens to fit an interface."""
    if language is None:
        return True
    if edge.kind is EdgeKind.IMPLEMENTS:
        return not language.has_implicit_interfaces
    if edge.kind is EdgeKind.IMPORTS and language.module_declaration:
        return not re.match(language.module_declaration, graph.lines(edge.source >> ORDINAL_BITS)[edge.line - 1])
    is_in_header = language.is_header(path) and graph.symbol(edge.source).parent is None
    return not (is_in_header and edge.kind is EdgeKind.REFERENCES and graph.symbol(edge.target).kind == "function")


def name_parts(written: str) -> tuple[str, ...]:
    """Every language's way to join names counts the same: `os.path`, `net/http`, `std::fs`."""
    return tuple(filter(None, _SEPARATORS.split(written.strip('<>"').removeprefix("node:").removesuffix("()"))))


def starts_with(parts: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    """A part that is wanted may have wildcards."""
    return len(parts) >= len(wanted) > 0 and all(map(fnmatchcase, parts, wanted))


def uses_by_name(graph: Graph, file: Symbol, wanted: tuple[str, ...]) -> list[NamedUse]:
    """Return each import or use of a name, or of anything below it, as the file spells that."""
    text, language = graph.text(file.file_id), language_of(file.path)
    if language is None or not all(piece in text for part in wanted for piece in re.split(r"[*?]|\[.*\]", part)):
        return []
    body = decode_body(StoredFacts(graph.connection).link_job(file.file_id).body)
    uses = [use for use in _unlinked_uses(graph, file, language, text) if starts_with(use.parts, wanted)]
    for kind, owner, line, row in body.sites:
        parts, module = _spelling(body.expressions, row)
        # `lodash.merge` is not in `lodash`.
        is_cut = module and not language.has_dotted_modules and len(wanted) < len(name_parts(module.partition("/")[0]))
        if starts_with(parts, wanted) and not is_cut:
            use = NamedUse(file.key + owner, line, kind, parts)
            if module is not None or kind is EdgeKind.IMPORTS or not _is_the_projects(graph, use):
                uses.append(use)
    return sorted(uses, key=lambda use: (use.line, use.kind is not EdgeKind.IMPORTS))


def _unlinked_uses(graph: Graph, file: Symbol, language: Language, text: str) -> Iterator[NamedUse]:
    for found in re.finditer(language.unlinked_names, text) if language.unlinked_names else ():
        line = text.count("\n", 0, found.start()) + 1
        if "//" not in text[text.rfind("\n", 0, found.start()) + 1 : found.start()]:
            for name in re.findall(r"\w+(?:::\w+)+", found[0]):
                yield NamedUse(
                    graph.symbols_at(file.file_id, [line])[0].key, line, EdgeKind.REFERENCES, name_parts(name)
                )


def _is_the_projects(graph: Graph, use: NamedUse) -> bool:
    """A name that the file does not bind may still be a member of its class, or of its package."""
    on_the_line = (edge for edge in graph.edges_from(use.source) if edge.line == use.line)
    return any(graph.symbol(edge.target).name == use.parts[0] for edge in on_the_line)


def _spelling(rows: list[Expr], row: int) -> tuple[tuple[str, ...], str | None]:
    """Return the dotted name of an expression, if it has one, and the import that this begins with, if any."""
    parts: tuple[str, ...] = ()
    while len(parts) < _MAX_PARTS:
        op, name, _, operands = rows[row]
        own = () if name in _UNSPOKEN else name_parts(name.removeprefix(HOME))
        if op in (Op.MODULE, Op.AREA):
            return ((), None) if name.lstrip('"').startswith(".") else (own + parts, name if op == Op.MODULE else "")
        places = rows[operands[0]][3] if op == Op.LOOKUP else ()
        if op == Op.MEMBER or (len(places) == 1 and name.startswith(HOME)):
            parts, row = own + parts, places[0] if places else operands[0]
        elif op in (Op.NAME, Op.LOOKUP):
            return own + parts, None
        elif op in _FIRST_OPERAND:
            row = operands[0]
        else:
            break
    return (), None

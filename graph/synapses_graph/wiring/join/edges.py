"""Make the symbols of routes and settings, and the edges that follow from all the files' rows together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.model import (
    MAX_SYMBOLS_PER_FILE,
    ORDINAL_BITS,
    Confidence,
    EdgeKind,
    Symbol,
    SymbolKind,
    symbol_key,
)
from synapses_graph.wiring.join.composition import ComposedRoute, compose_routes
from synapses_graph.wiring.join.matching import Origin, RouteMatcher
from synapses_graph.wiring.join.names import NameTable, Targets
from synapses_graph.wiring.join.route_entry import RouteEntry
from synapses_graph.wiring.join.settings import SettingTable
from synapses_graph.wiring.join.template_members import ProjectTypes
from synapses_graph.wiring.join.templates import TemplateFinder
from synapses_graph.wiring.join.urls import parse_url
from synapses_graph.wiring.join.variables import TemplateVariables
from synapses_graph.wiring.patterns import as_written
from synapses_graph.wiring.rows import (
    OWN_FILE,
    DeclaresRow,
    FileRows,
    MemberPathRow,
    RenderRow,
    RequestRow,
    Row,
    SupersedesRow,
    TemplateRootRow,
    UsesRow,
)

StoredEdge = tuple[int, int, int, int, int]  # The fields are the source, kind, target, line and confidence.
# Frameworks listen on these by default. Another local port is more often a database, a mail catcher or a model server.
_DEVELOPMENT_PORTS = frozenset({"80", "443", "3000", "3001", "4000", "4200", "5000", "5001", "5173", "8000", "8080"})
_SERVER_PATH = re.compile(r"(?:^|[/.+])(?:server|backend|workers?)[/.]")


class JoinedFile(Struct, array_like=True):
    """What the join adds to one file: its routes and settings, and the edges that leave it."""

    symbols: list[Symbol] = []
    routes: list[RouteEntry] = []
    edges: list[StoredEdge] = []


class Joiner:
    def __init__(self, files: Sequence[FileRows], text_file_ids: Mapping[str, int]) -> None:
        """`text_file_ids` has the files that could be templates."""
        superseded = {row.superseded for file in files for row in file.rows if type(row) is SupersedesRow}
        ordered = sorted(files, key=lambda file: file.path)
        self.files = [part for file in ordered for part in _split_off_tests(_without(superseded, file))]
        self._text_file_ids = text_file_ids
        self._joined: dict[int, JoinedFile] = defaultdict(JoinedFile)
        self._name_counts: Counter[tuple[int, str]] = Counter()
        routes: dict[tuple[str, int, str, str, int | None], ComposedRoute] = {}
        for route in compose_routes(self.files):
            place = (route.file.path, route.row.line, as_written(route.pattern), route.method, route.row.handler)
            # A group that a function returns is also reached without the middleware that its caller then adds.
            if place not in routes or len(route.steps) > len(routes[place].steps):
                routes[place] = route
        for place in sorted(routes, key=lambda place: place[:4]):
            self._add_route(routes[place])
        self.declared: dict[int, DeclaresRow] = {}  # It maps the key of each symbol that is no route to its row.
        self.name_table = NameTable(self.files, self._add_declared)
        self.settings = SettingTable(self.files, self._add_symbol)
        self.routes = [route for joined in self._joined.values() for route in joined.routes]
        self.matcher = RouteMatcher(self.routes)
        rendered = (name for file in self.files for row in file.rows if type(row) is RenderRow for name in row.names)
        roots = (row for file in self.files for row in file.rows if type(row) is TemplateRootRow)
        self._templates = TemplateFinder(text_file_ids, rendered, roots)
        self._rendered: dict[tuple[str, tuple[str, ...]], list[tuple[str, Confidence]]] = {}

    def join(self, template_reads: Sequence[StoredEdge] = ()) -> dict[int, JoinedFile]:
        for edge in template_reads:
            self._joined[edge[0] >> ORDINAL_BITS].edges.append(edge)
        for file in self.files:
            for row, kind, targets in self.uses(file):
                source = symbol_key(file.file_id, row.owner)
                self._joined[file.file_id].edges += [
                    (source, kind, key, row.line, c) for key, c in targets if key != source
                ]
        for source, target, line, confidence in self.settings.edges():
            self._joined[source >> ORDINAL_BITS].edges.append((source, EdgeKind.REFERENCES, target, line, confidence))
        for joined in self._joined.values():
            by_ends = {edge[:4]: edge for edge in sorted(joined.edges, reverse=True)}  # The surest of each is kept.
            joined.edges = sorted(by_ends.values())
        return {file_id: joined for file_id, joined in self._joined.items() if joined.edges or joined.symbols}

    def template_reads(self, types: ProjectTypes) -> Iterator[StoredEdge]:
        """Yield the edges from templates to the members that they read from their variables."""
        paths = [(file, row) for file in self.files for row in file.rows if type(row) is MemberPathRow]
        if paths:
            variables = TemplateVariables(self.files, types, self._targets_of)
            for file, row in paths:
                source = symbol_key(file.file_id, row.owner)
                yield from ((source, kind, key, row.line, c) for kind, key, c in variables.uses(file, row))

    def _targets_of(self, file: FileRows, row: Row) -> Targets:
        if type(row) is RenderRow:
            if (file.path, row.names) not in self._rendered:
                self._rendered[file.path, row.names] = self._templates.find(row.names, file.path)
            found = self._rendered[file.path, row.names]
            return [(symbol_key(self._text_file_ids[path]), max(c, row.confidence)) for path, c in found]
        return self._provided(file, row) if type(row) is UsesRow else []

    def template_path(self, file_id: int) -> str:
        return next(path for path, other in self._text_file_ids.items() if other == file_id)

    def symbol(self, key: int) -> Symbol | None:
        """Return a symbol that the join has made."""
        made = self._joined[key >> ORDINAL_BITS].symbols
        return made[key - made[0].key] if made and 0 <= key - made[0].key < len(made) else None

    def _add_symbol(
        self, file: FileRows, row: Row, kind: SymbolKind, names: tuple[str, str], signature: str, doc: str
    ) -> int | None:
        """`names` are the symbol's own and its qualified name. Return its key, unless the file has no room for it."""
        joined = self._joined[file.file_id]
        if (ordinal := file.symbol_count + len(joined.symbols)) >= MAX_SYMBOLS_PER_FILE:
            return None
        key = symbol_key(file.file_id, ordinal)
        self._name_counts[file.file_id, names[1]] += 1
        count = self._name_counts[file.file_id, names[1]]
        symbol = Symbol(
            key=key,
            path=file.path,
            name=names[0],
            qualified_name=names[1],
            id_suffix=f"#{count}" if count > 1 else "",
            kind=kind,
            start_line=row.line,
            end_line=max(row.end_line, row.line),
            name_line=row.line,
            header_end=row.line,
            body_line=row.line + 1,
            parent_key=symbol_key(file.file_id),
            outermost_key=key,
            signature=signature,
            doc=doc,
            is_test=file.is_test,
            is_constructor=False,
            doc_start_line=row.line,
        )
        joined.symbols.append(symbol)
        return key

    def _add_declared(self, file: FileRows, row: DeclaresRow) -> int | None:
        qualified = f"{row.container}.{row.name}" if row.container else row.name
        key = self._add_symbol(file, row, row.kind, (row.name, qualified), row.signature or qualified, row.doc)
        if key is not None:
            self.declared[key] = row
        return key

    def _add_route(self, route: ComposedRoute) -> None:
        file, row, joined = route.file, route.row, self._joined[route.file.file_id]
        name = f"{route.method} {as_written(route.pattern)}{row.query and '?'}{row.query}"
        signature = f"{name} (named {route.name})" if route.name else name
        doc = f"Runs after {', '.join(step.name for step in route.steps)}." if route.steps else ""
        if (key := self._add_symbol(file, row, SymbolKind.ROUTE, (name, name), signature, doc)) is None:
            return
        handler = symbol_key(file.file_id) if row.handler == OWN_FILE else row.handler
        details = (route.method, route.pattern, route.name, handler, route.steps, row.is_page, file.is_test)
        matching = (row.path.ignores_case, row.aliases, row.query, row.is_unordered, row.is_fallback, route.ordered_in)
        joined.routes.append(RouteEntry(key, file.path, row.line, *details, *matching, row.takes_format))
        if handler is not None:
            joined.edges.append((key, EdgeKind.HANDLES, handler, row.line, row.confidence))
        used = [*(step.symbol for step in route.steps if step.symbol is not None), *row.callbacks]
        joined.edges += [(key, EdgeKind.REFERENCES, target, row.line, Confidence.LIKELY) for target in used]

    def uses(self, file: FileRows) -> Iterator[tuple[Row, EdgeKind, Targets]]:
        """Yield each of a file's requests, renders and uses by name, with what it leads to."""

        def place(row: RequestRow) -> tuple[int, str]:
            return row.line if file.path in self._text_file_ids else row.owner, row.url  # A template has no functions.

        sent = {place(row) for row in file.rows if type(row) is RequestRow and row.method}
        for row in file.rows:
            # `client.post(reverse("x"))` is one request, and not also a link.
            if type(row) is RequestRow and (row.method or place(row) not in sent):
                yield row, EdgeKind.REQUESTS, self._requested(file, row)
            elif type(row) is RenderRow:
                yield row, EdgeKind.RENDERS, self._targets_of(file, row)
            elif type(row) is UsesRow:
                yield row, row.kind, self._provided(file, row)
            elif type(row) is DeclaresRow:
                yield row, EdgeKind.REFERENCES, self.name_table.targets_of_declaration(file, row)

    def _requested(self, file: FileRows, row: RequestRow) -> Targets:
        found = self.matcher.match(row.url, row.method, Origin(file.path, file.is_test, row.is_link))
        at_best = max(row.confidence, self._host_confidence(file, row)) if found else row.confidence
        return [(route.key, max(confidence, at_best)) for route, confidence in found]

    def _host_confidence(self, file: FileRows, row: RequestRow) -> Confidence:
        """Return how sure it is that a request's host is this application."""
        if file.is_test or (url := parse_url(row.url)) is None or not (url.port or url.has_unknown_base):
            return Confidence.EXACT
        serves = any(not route.is_page for route in self._joined[file.file_id].routes)
        if not url.has_unknown_base:
            is_own = url.port in _DEVELOPMENT_PORTS and (row.is_link or not serves)
        else:  # A browser's unknown base is the application. A server's is as likely to be another service.
            is_web_code = file.family in ("typescript", "text")
            is_own = row.is_link or (is_web_code and not serves and not _SERVER_PATH.search(file.path))
        return Confidence.LIKELY if is_own else Confidence.POSSIBLE

    def _provided(self, file: FileRows, row: UsesRow) -> Targets:
        if row.template and (providers := self.name_table.providers(file, row)):
            templates = dict(self._templates.find([row.template], file.path))
            return [(key, templates[path]) for path, key in providers if path in templates]
        return self.name_table.targets(file, row)


def _split_off_tests(file: FileRows) -> list[FileRows]:
    """The tests inside a file of the product count as a test file with the same path."""
    in_tests = [] if file.is_test else [row for row in file.rows if row.is_in_test]
    if not in_tests:
        return [file]
    product = replace(file, rows=[row for row in file.rows if not row.is_in_test])
    return [product, replace(file, is_test=True, rows=in_tests)]


def _without(superseded: set[str], file: FileRows) -> FileRows:
    return replace(file, rows=[row for row in file.rows if row.origin not in superseded]) if superseded else file

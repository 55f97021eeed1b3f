"""Find what runs directly after a symbol, and directly before it."""

import re
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.flow.messages import is_message, receivers_of, senders_to
from synapses_graph.context.flow.roles import is_scaffolding
from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import routes_with_keys
from synapses_graph.languages import language_of
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, Confidence, Edge, EdgeKind, Symbol, SymbolKind

HANDLER_VERB = EdgeKind.HANDLES.properties.passive_verb

_MAX_IMPLEMENTATIONS = 60
_MAX_ABSTRACT_LINES = 3
_MIN_GUESSED_NAME_CHARS = 10  # A shorter name, such as `update`, is too often a library's.
_ABSTRACT_BODY = re.compile(r"NotImplemented|\babstract|^\s*(?:pass|\.\.\.)\s*$|: \.\.\.\s*$", re.MULTILINE)
_SENDS_REQUEST = re.compile(r"(?i)fetch|axios|ajax|mutat|\.(?:get|post|put|patch|delete|request|send)\w*[(<]")
_SENDS_MESSAGE = re.compile(r"(?i)(?:send|publish|dispatch|execute|query|raise|emit|invoke|event)\w*[(<]")
_ONLY_NAMES_URL = re.compile(r"(?i)redirect|reverse|url_for|_path\b|href|navigate")


class Link(Struct, frozen=True):
    target: Symbol
    verb: str  # It completes "the target is ... the source".
    line: int  # This line is in the source symbol.
    confidence: Confidence = Confidence.EXACT
    via: Symbol | None = None  # The source calls this method, which the target overrides.
    alternatives: int = 1  # So many methods override `via`.


def links_from(graph: Graph, symbol: Symbol) -> list[Link]:
    """Return one link for each symbol that this one leads to, in the order of its lines."""
    links: dict[int, Link] = {}
    found = (link for direct in _direct_links(graph, symbol) for link in _with_implementations(graph, symbol, direct))
    for link in sorted(
        found, key=lambda link: (link.confidence is Confidence.POSSIBLE, link.line, link.confidence, link.verb)
    ):
        if link.target.key != symbol.key and (symbol.is_test or not link.target.is_test):
            links.setdefault(link.target.key, link)
    return sorted(links.values(), key=lambda link: (link.line, link.target.id))


def _direct_links(graph: Graph, symbol: Symbol) -> Iterator[Link]:
    if symbol.kind in CLASS_KINDS:  # A framework calls the methods of a class that handles a route.
        methods = (member for member in graph.members(symbol) if member.kind in CALLABLE_KINDS)
        yield from (Link(m, "a method of", m.name_line) for m in methods if m.file_id == symbol.file_id)
    is_route = symbol.kind is SymbolKind.ROUTE
    edges = graph.edges_from(symbol.key) if is_route else graph.edges_leaving_body(symbol)
    middleware = {step.symbol for r in routes_with_keys(graph, [symbol.key]) for step in r.steps} if is_route else ()
    for edge, target in zip(edges, graph.symbols(edge.target for edge in edges), strict=True):
        is_decorator = edge.line < symbol.name_line and symbol.kind in CALLABLE_KINDS
        if not is_decorator and target.key not in middleware and (verb := _verb(graph, symbol, edge, target)):
            yield Link(target, verb, _line_of(graph, symbol, edge, target), edge.confidence)
        elif is_message(target) and edge.line > symbol.header_end and _sends_messages(graph, symbol):
            yield from (Link(s, "called by", edge.line, Confidence.POSSIBLE) for s in receivers_of(graph, target))
    if symbol.kind in CALLABLE_KINDS:
        yield from _guessed_links(graph, symbol)


def _line_of(graph: Graph, source: Symbol, edge: Edge, target: Symbol) -> int:
    """The edge to a view that a handler returns by name is at the handler's header, so the name is sought below."""
    if edge.kind is not EdgeKind.RENDERS or source.kind not in CALLABLE_KINDS or edge.line > source.header_end:
        return edge.line
    lines, name = graph.lines(source.file_id), re.escape(target.name.partition(".")[0])
    body = range(source.end_line, source.header_end, -1)
    return next((n for n in body if re.search(rf'\breturn\b.*["/]{name}"', lines[n - 1])), edge.line)


def _verb(graph: Graph, source: Symbol, edge: Edge, target: Symbol) -> str:
    """Return how an edge leads on, or the empty text if it does not."""
    if edge.kind in (EdgeKind.HANDLES, EdgeKind.RENDERS):
        return edge.kind.properties.passive_verb
    if edge.kind is EdgeKind.REQUESTS:
        return "requested by" if _sends_request(graph, source, edge.line) else ""
    # A queue's worker may be a callback at the top level of its file.
    is_called_code = edge.kind is EdgeKind.CALLS and target.kind in (SymbolKind.VARIABLE, SymbolKind.FILE)
    if target.kind not in CALLABLE_KINDS and not is_called_code:
        return ""
    return {EdgeKind.CALLS: "called by", EdgeKind.REFERENCES: "used by"}.get(edge.kind, "")


def _sends_request(graph: Graph, source: Symbol, line: int) -> bool:
    """Return False for a link or a redirect, which starts another flow."""
    text = " ".join(graph.lines(source.file_id)[max(line - 2, 0) : line])
    return source.kind in CALLABLE_KINDS and bool(_SENDS_REQUEST.search(text)) and not _ONLY_NAMES_URL.search(text)


def _sends_messages(graph: Graph, symbol: Symbol) -> bool:
    return any(map(_SENDS_MESSAGE.search, graph.lines(symbol.file_id)[symbol.header_end : symbol.end_line]))


def _guessed_links(graph: Graph, symbol: Symbol) -> Iterator[Link]:
    """Follow an unresolved call if only one function in the language has its name."""
    for _, name, line in graph.unresolved_calls(symbol.key, symbol.key):
        if len(name) >= _MIN_GUESSED_NAME_CHARS:
            keys = [key for key, _, _, is_test in graph.definitions_named(name) if not is_test]
            target = graph.symbol(keys[0]) if len(keys) == 1 else None
            if target and target.kind is SymbolKind.METHOD and language_of(target.path) is language_of(symbol.path):
                yield Link(target, "called by", line, Confidence.POSSIBLE)


def _with_implementations(graph: Graph, source: Symbol, link: Link) -> Iterator[Link]:
    """A call of an abstract method leads to its implementations instead, and any other to its overrides too."""
    base = link.target
    may_dispatch = base.kind is SymbolKind.METHOD and not base.is_constructor
    # A route names its controller and its form, so only an interface's method stands for another.
    may_dispatch = may_dispatch and (source.kind is not SymbolKind.ROUTE or _is_abstract(graph, base))
    overrides = _overrides_of(graph, base) if may_dispatch else []
    concrete = [method for method in overrides if not _is_abstract(graph, method) and not is_scaffolding(method.path)]
    is_replaced = bool(concrete) and _is_abstract(graph, base)
    if not is_replaced:
        yield link
    count = len(concrete) + (not is_replaced)
    confidence = max(link.confidence, Confidence.LIKELY if count == 1 else Confidence.POSSIBLE)
    yield from (Link(method, link.verb, link.line, confidence, base, count) for method in concrete)


def _overrides_of(graph: Graph, base: Symbol) -> list[Symbol]:
    found = [base]
    for method in found:
        if len(found) <= _MAX_IMPLEMENTATIONS:
            below = graph.symbols(edge.source for edge in graph.edges_to(method.key, EdgeKind.OVERRIDES))
            found += sorted({s for s in below if not s.is_test and s not in found}, key=lambda symbol: symbol.id)
    return found[1:]


def _is_abstract(graph: Graph, method: Symbol) -> bool:
    if method.end_line - method.body_line >= _MAX_ABSTRACT_LINES:
        return False
    owner = graph.owner(method)
    text = "\n".join(graph.lines(method.file_id)[method.start_line - 1 : method.end_line])
    return (owner is not None and owner.kind is SymbolKind.INTERFACE) or bool(_ABSTRACT_BODY.search(text))


def symbols_before(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """Return the routes that a symbol handles, or else its callers, or else what passes it on or holds it."""
    if routes := _sources(graph, [symbol], EdgeKind.HANDLES):
        return routes
    called_as = [symbol]
    for method in called_as:
        bases = graph.symbols(edge.target for edge in graph.edges_from(method.key) if edge.kind is EdgeKind.OVERRIDES)
        called_as += [base for base in bases if base not in called_as and not base.is_constructor]
    kind = EdgeKind.RENDERS if symbol.kind is SymbolKind.FILE else EdgeKind.CALLS
    callers = _sources(graph, called_as, kind) or _sources(graph, called_as, EdgeKind.REFERENCES)
    if callers := callers or senders_to(graph, symbol):
        return callers
    owner = graph.owner(symbol)
    is_held = owner and (symbol.outermost_key != symbol.key or graph.count_edges_to(owner.key, EdgeKind.HANDLES))
    return [owner] if owner and is_held else []


def _sources(graph: Graph, targets: list[Symbol], kind: EdgeKind) -> list[Symbol]:
    keys = {edge.source for target in targets for edge in graph.edges_to(target.key, kind)}
    sources = (s for s in graph.symbols(keys - {target.key for target in targets}) if not s.is_test)
    # A class or a file that only names a function registers it, and does not run it.
    runs = (s for s in sources if s.kind not in CLASS_KINDS and (kind is not EdgeKind.REFERENCES or s.parent_key))
    return sorted(runs, key=lambda symbol: symbol.id)

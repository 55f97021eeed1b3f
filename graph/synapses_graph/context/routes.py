"""List a project's routes, and add routes and their handlers to packets."""

from collections.abc import Sequence
from pathlib import Path

from synapses_graph import hints
from synapses_graph.context.draft import HITS_SECTION, PacketDraft, PacketNote
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun, tokens_in, utf8_size
from synapses_graph.context.request import path_filter
from synapses_graph.context.unread import unread_json, unread_remarks
from synapses_graph.index.fulltext.words import WORD
from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import all_routes, routes_with_keys
from synapses_graph.index.unread import UnreadFile, unread_files
from synapses_graph.model import EdgeKind, Json, Symbol, SymbolKind
from synapses_graph.search.task import TaskQuery, parse_task_text
from synapses_graph.search.urls import find_routes, routes_in_text
from synapses_graph.wiring.join.route_entry import RouteEntry
from synapses_graph.wiring.patterns import has_unknown_part

ROUTES_SECTION = "routes"
_MAX_ROUTES_PER_TASK = 3
_MAX_ROUTE_NOTES = 6
_TITLE_AND_FOOTER_BYTES = 120
_UNKNOWN_PART_REMARK = "`{?name}` marks a part that is known only at run time."


def list_routes(graph: Graph, root: Path, text: str, scope: Sequence[str], budget: int) -> Reply:
    in_scope = path_filter(graph, root, scope)
    routes = [route for route in _routes_matching(graph, text.strip()) if in_scope is None or in_scope(route.path)]
    unread = _unread_code(graph, routes)
    remarks = unread_remarks(unread) + [_UNKNOWN_PART_REMARK] * any(has_unknown_part(r.pattern) for r in routes)
    remarks = remarks if utf8_size("".join(remarks)) < bytes_allowed(budget) / 2 else []
    room, lines, listed, path = (
        bytes_allowed(budget) - _TITLE_AND_FOOTER_BYTES - utf8_size("".join(remarks)),
        [],
        [],
        "",
    )
    for route in routes:
        heading = f"\n## {route.path}\n" if route.path != path else ""
        line = f"{heading}- {_place(graph, route)}: {_describe(graph, route)}\n"
        if (room := room - utf8_size(line)) < 0:
            break
        path = route.path
        lines.append(line)
        listed.append(_route_json(graph, route))
    title = f"# {count_noun(len(routes), 'route')}" if routes else "No route matches." if text else "No route is known."
    markdown, omitted = "".join(f"{line}\n" for line in (title, *remarks)) + "".join(lines), []
    if cut := len(routes) - len(listed):
        hint = hints.LARGER_BUDGET.followed_by(", some text or a scope")
        omitted.append(hint.to_omission("routes", cut))
        markdown += f"\nOmitted: {cut:,} more -> {hint}\n"
    data = {"routes": listed, "unread": unread_json(unread), "tokens": tokens_in(markdown), "omitted": omitted}
    return Reply(markdown, data)


def _routes_matching(graph: Graph, text: str) -> list[RouteEntry]:
    """Return the routes that the text reaches as a URL, and then those whose description has all its words."""
    routes = all_routes(graph)
    if not text:
        return routes
    graph.symbols(route.handler for route in routes if route.handler is not None)  # One query reads them all.
    words = text.lower().split()
    with_words = [r for r in routes if all(word in f"{_describe(graph, r)} {r.path}".lower() for word in words)]
    return list(dict.fromkeys(find_routes(graph, text) + with_words))


def _unread_code(graph: Graph, routes: list[RouteEntry]) -> list[UnreadFile]:
    """Return the files with routes that are only partly read, and the code whose wiring could not be worked out."""
    paths = {route.path for route in routes}
    return [
        file
        for file in unread_files(graph)
        if (file.path in paths and file.is_partly_parsed) or "routes" in file.reason
    ]


def _describe(graph: Graph, route: RouteEntry) -> str:
    text = f"{route.method} {route.written_pattern}"
    if route.handler is not None:
        handler = graph.symbol(route.handler)
        text += f" -> {handler.qualified_name if handler.path == route.path else handler.id}"
    text += f", named {route.name}" if route.name else ""
    return text + (f", after {', '.join(step.name for step in route.steps)}" if route.steps else "")


def _place(graph: Graph, route: RouteEntry) -> str:
    return str(graph.cell_line(route.path, route.line) or route.line)


def _route_json(graph: Graph, route: RouteEntry) -> Json:
    cell_line = graph.cell_line(route.path, route.line)
    return {
        "id": graph.symbol(route.key).id,
        "method": route.method,
        "pattern": route.written_pattern,
        "name": route.name or None,
        "path": route.path,
        "line": route.line,
        **(cell_line.to_json() if cell_line else {}),
        "handler": None if route.handler is None else graph.symbol(route.handler).to_json(),
        "middleware": [step.name for step in route.steps],
    }


def handlers_of(graph: Graph, route: Symbol) -> list[Symbol]:
    return graph.symbols(edge.target for edge in graph.edges_from(route.key) if edge.kind is EdgeKind.HANDLES)


def with_handlers_for_urls(graph: Graph, task: TaskQuery) -> tuple[TaskQuery | None, list[Symbol]]:
    """Return the task with each URL replaced by its handler, and the routes. A URL's own words match far too much."""
    text, routes = task.text, list[Symbol]()
    for written, entries in routes_in_text(graph, text).items():
        reached = graph.symbols(entry.key for entry in entries)[: _MAX_ROUTES_PER_TASK - len(routes)]
        handlers = [handler for route in reached for handler in handlers_of(graph, route)]
        names = dict.fromkeys(f"`{handler.qualified_name}`" for handler in handlers if handler.name.isidentifier())
        text = text.replace(written, " ".join(names) if handlers else written)
        routes += [route for route in reached if route not in routes]
    if not routes:
        return task, []
    return (parse_task_text(text) if WORD.search(text) else None), routes


def add_handlers_of_focus(draft: PacketDraft, graph: Graph) -> None:
    """A route is only a line that points elsewhere, so its handler is shown with it."""
    for route in [symbol for symbol in draft.focus if symbol.kind is SymbolKind.ROUTE]:
        for handler in filter(draft.is_in_scope, handlers_of(graph, route)):
            draft.add(handler, 1.0, f"handler of {route.name}", HITS_SECTION).snippet_priority = 1.0


def add_route_notes(draft: PacketDraft, graph: Graph) -> None:
    """Say which routes lead to the focus, and what runs before it."""
    about = {s.key: s.key for s in draft.focus if s.kind is SymbolKind.ROUTE}
    about |= {edge.source: s.key for s in draft.focus for edge in graph.edges_to(s.key, EdgeKind.HANDLES)}
    for route in routes_with_keys(graph, about)[:_MAX_ROUTE_NOTES] if about else ():
        text = f"{route.path}:{_place(graph, route)}: {_describe(graph, route)}"
        draft.notes.append(PacketNote(ROUTES_SECTION, text, frozenset({about[route.key]}), _route_json(graph, route)))

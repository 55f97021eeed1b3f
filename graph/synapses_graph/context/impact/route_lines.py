"""An edge to or from a route is on the first line of its call. Find the later lines that a rename has to change."""

import re
from collections.abc import Iterator

from synapses_graph.context.impact.dependents import Dependent
from synapses_graph.context.impact.sought_names import sought_names_for
from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS, EdgeKind, Symbol, SymbolKind

_MAX_LINES_TO_URL = 5


def add_later_lines_of_calls(graph: Graph, requested: list[Symbol], users: list[Dependent]) -> None:
    """Give a route the lines that name its handler, and a request the line that has its URL."""
    routes = (symbol for symbol in requested if symbol.kind is SymbolKind.ROUTE)
    urls = [re.compile(name.url_pattern) for route in routes for name in sought_names_for(route.path, route)]
    requested_keys = {symbol.key for symbol in requested}
    for user in (user for user in users if user.distance == 1):
        later = set[int]()
        if user.symbol.kind is SymbolKind.ROUTE:
            later.update(_lines_naming_handler(graph, user.symbol, requested_keys))
        elif urls:
            lines = graph.lines(user.symbol.file_id)
            later.update(line for first in user.use_lines for line in _line_of_url(lines, first, urls))
        user.use_lines = sorted(later.union(user.use_lines))


def _lines_naming_handler(graph: Graph, route: Symbol, requested_keys: set[int]) -> Iterator[int]:
    for handler in requested_keys.intersection(edge.target for edge in graph.edges_from(route.key)):
        for edge in graph.edges_to(handler, EdgeKind.REFERENCES):
            if edge.source >> ORDINAL_BITS == route.file_id and edge.line in route.line_numbers:
                yield edge.line


def _line_of_url(lines: list[str], first: int, urls: list[re.Pattern[str]]) -> Iterator[int]:
    """Yield the first line with the URL, if the call that starts on line `first` is still open there."""
    depth = 0
    for number, text in enumerate(lines[first - 1 : first + _MAX_LINES_TO_URL], first):
        if any(url.search(text) for url in urls):
            yield number
            return
        if (depth := depth + text.count("(") - text.count(")")) <= 0:
            return

"""Find the routes that a user means by a URL, a pattern or a route's name, alone or in the text of a task."""

import re

from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import has_routes, routes_named, routes_that_could_match, routes_with_keys
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.join.matching import Origin, RouteMatcher
from synapses_graph.wiring.join.route_entry import RouteEntry
from synapses_graph.wiring.join.urls import parse_url
from synapses_graph.wiring.patterns import literal_segments
from synapses_graph.wiring.rows import ANY_METHOD, HTTP_METHODS
from synapses_graph.wiring.strings import RESERVED_CHARACTERS, hole

_METHOD = "|".join(HTTP_METHODS)
_URL = r"(?:https?://[^\s/]+|(?:localhost|127\.0\.0\.1):\d+)?/[^\s\"'`]*"
_REQUEST = re.compile(rf"(?:(?P<method>(?i:{_METHOD})|\*)\s+)?(?P<url>{_URL})")
# Logs write a request as `GET /x`, as `method=GET path="/x"` or as JSON with those two keys.
_BETWEEN_METHOD_AND_URL = r"""["']?(?:[\s,:|]+["']?(?:(?i:path|url|uri)["']?\s*[=:]\s*["']?)?)"""
_REQUEST_IN_TEXT = re.compile(rf"(?:\b(?P<method>{_METHOD}){_BETWEEN_METHOD_AND_URL}|(?<![\w./:~<>*-]))(?P<url>{_URL})")
# A user may write a parameter in the syntax of any framework.
_WRITTEN_PARAMETER = re.compile(r"\$?\{[^/]*\}|<[^/]*>|\[[^/]*\]|(?<=/):\w+\??")
_MAX_URLS_PER_TASK = 20
_MAX_URL_CHARS = 2000


def find_routes(graph: Graph, written: str) -> list[RouteEntry]:
    """Return the routes for `POST /feeds/12`, for a pattern with or without its method, or for a route's name."""
    if not has_routes(graph):
        return []
    if (request := _REQUEST.fullmatch(written.strip())) is None:
        return routes_named(graph, written)
    return _reached(graph, (request["method"] or "").upper(), request["url"])


def routes_in_text(graph: Graph, text: str) -> dict[str, list[RouteEntry]]:
    """Return the product's routes for each URL in a text, by the words that the URL and its method take up."""
    requests = list(_REQUEST_IN_TEXT.finditer(text))[:_MAX_URLS_PER_TASK] if "/" in text and has_routes(graph) else []
    found = {}
    for request in requests:
        method, url = request["method"] or "", _without_punctuation(request["url"])
        routes = [route for route in _reached(graph, method, url) if not route.is_test]
        # Without a method, the path may be a file's or another site's, which a route of only parameters would match.
        if routes := [route for route in routes if method or literal_segments(route.pattern)]:
            found[request[0]] = [route for route in routes if route.method in ("GET", ANY_METHOD)] or routes
    return found


def _without_punctuation(url: str) -> str:
    """Remove the punctuation of the sentence around a URL."""
    url = url.rstrip(".,;:!?")
    return url[:-1].rstrip(".,;:!?") if url.endswith((")", "]")) and not re.search(r"[(\[]", url) else url


def _reached(graph: Graph, method: str, written: str) -> list[RouteEntry]:
    text = RESERVED_CHARACTERS.sub("", written[:_MAX_URL_CHARS])
    methods = [method] if method else [*HTTP_METHODS, ANY_METHOD]
    symbols = [symbol for name in methods for symbol in graph.symbols_named(f"{name} {text}")]
    if same := routes_with_keys(graph, [symbol.key for symbol in symbols if symbol.kind is SymbolKind.ROUTE]):
        return same
    text = text if text.startswith(("/", "http")) else f"//{text}"
    if (url := parse_url(_WRITTEN_PARAMETER.sub(lambda found: hole(found[0]), text), any_host=True)) is None:
        return []
    candidates, method = routes_that_could_match(graph, url), "" if method == ANY_METHOD else method
    matcher = RouteMatcher(candidates)
    matches = matcher.match_url(url, method, Origin(is_link=method in ("", "GET"), takes_all_methods=not method))
    return [route for route, _ in matches or matcher.match_url(url, method, Origin(is_test=True))]

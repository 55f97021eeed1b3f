"""Find the routes that a URL reaches. The most specific route wins, as it does in the frameworks."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.paths import path_proximity
from synapses_graph.model import Confidence
from synapses_graph.wiring.join.route_entry import RouteEntry, last_name_part
from synapses_graph.wiring.join.route_tree import (
    ANY_SEGMENT,
    GUESSED_LITERAL,
    LITERAL,
    MIXED,
    REST,
    TYPED,
    UNKNOWN_PREFIX,
    Costs,
    RouteTree,
)
from synapses_graph.wiring.join.urls import Url, parse_url
from synapses_graph.wiring.patterns import (
    PARAMETER,
    without_marker,
)
from synapses_graph.wiring.rows import ANY_METHOD
from synapses_graph.wiring.strings import HOLE, ROUTE_NAME, has_hole, hole

_MAX_POSSIBLE_ROUTES = 8  # A URL that could reach more says nothing useful.
_CARGO_PACKAGE = re.compile(r"((?:[^/]+/)*?)(?:src|tests)/.*\.rs$")
_MAVEN_MODULE = re.compile(r"(.*/)src/(?:main|test)/")
_WORD = re.compile(r"[a-z]+|[A-Z][a-z]*")

_Rank = tuple[tuple[bool, ...], Costs, bool, bool, bool]


class Origin(Struct, frozen=True):
    """Where a request is made, which settles a tie between routes."""

    path: str = ""
    is_test: bool = False
    is_link: bool = False
    takes_all_methods: bool = False


class RouteMatcher:
    def __init__(self, routes: Iterable[RouteEntry]) -> None:
        routes = list(routes)
        self._tree = RouteTree(routes)
        self._by_name: dict[str, list[RouteEntry]] = defaultdict(list)
        self._found: dict[Url, list[tuple[Costs, RouteEntry]]] = {}
        for route in routes:
            if route.name:
                self._by_name[last_name_part(route.name)].append(route)
            for alias in route.aliases:
                self._by_name[last_name_part(alias)].append(replace(route, name=alias))

    def match(self, text: str, method: str, origin: Origin) -> list[tuple[RouteEntry, Confidence]]:
        """Return the routes that a URL, or a string that stands for a route's name, reaches."""
        if named := ROUTE_NAME.search(text):
            rest = re.split(r"[?#]", text[named.end() :], maxsplit=1)[0]
            if HOLE.sub("", rest) in ("", "/") and not (has_hole(rest) and "/" in rest):
                return self.named(named[1], method, origin)
            return self._below_named(named[1], rest, method, origin)
        return self.match_url(url, method, origin) if (url := parse_url(text)) else []

    def _below_named(self, name: str, rest: str, method: str, origin: Origin) -> list[tuple[RouteEntry, Confidence]]:
        """A path after a route's URL, as in `reverse("user-list") + "7/"`, leads to another route."""
        bases = {PARAMETER.sub(hole(), route.pattern): sure for route, sure in self.named(name, "", origin)}
        found = [(self.match(base + rest, method, origin), sure) for base, sure in bases.items()]
        return [(route, max(confidence, sure)) for routes, sure in found for route, confidence in routes]

    def named(self, name: str, method: str, origin: Origin) -> list[tuple[RouteEntry, Confidence]]:
        """A name may leave out its namespace, as Flask's `.index` does. One name may have several patterns."""
        alike = _allowed(self._by_name.get(last_name_part(name), []), method, origin)
        exact = [route for route in alike if route.name == name]
        shortened = [route for route in alike if route.name.endswith(name) or name.endswith(route.name)]
        routes = _by_method(_nearest(exact or shortened, origin), method, origin)
        is_one = len({(route.path, route.name) for route in routes}) == 1
        confidence = Confidence.POSSIBLE if not is_one else Confidence.EXACT if exact else Confidence.LIKELY
        return [(route, confidence) for route in routes] if is_one or len(routes) <= _MAX_POSSIBLE_ROUTES else []

    def match_url(self, url: Url, method: str, origin: Origin) -> list[tuple[RouteEntry, Confidence]]:
        if url not in self._found:
            self._found[url] = list(self._tree.search(url))
        allowed = set(_allowed([route for _, route in self._found[url]], method, origin))
        found = [(costs, route) for costs, route in self._found[url] if route in allowed]
        ranked = [(_rank(costs, r, url, origin), r) for costs, r in found if not _is_stray_page(costs, r, url, origin)]
        if not ranked:
            return []
        best = min(rank for rank, _ in ranked)
        tied = list(dict.fromkeys(route for rank, route in ranked if rank == best))
        if url.has_unknown_base and not (origin.is_link or origin.is_test):
            tied = _under_any_base(ranked, best, url) or tied
        routes = _by_hole_names(_by_method(_nearest(tied, origin), method, origin), url)
        if GUESSED_LITERAL in best[1] or len({route.handler or route for route in routes}) > 1:
            routes = _first_declared(routes, url, method) if GUESSED_LITERAL not in best[1] else routes
            if len(routes) > 1 or GUESSED_LITERAL in best[1]:
                return [(route, Confidence.POSSIBLE) for route in routes] if len(routes) <= _MAX_POSSIBLE_ROUTES else []
        # `/api/{name}.info` more likely reaches one of the routes that it could spell than `/api/*`.
        is_rest_a_guess = REST in best[1] and any(GUESSED_LITERAL in rank[1] for rank, _ in ranked)
        if is_rest_a_guess or all(_is_coincidence(best[1], route, origin) for route in routes):
            return [(route, Confidence.POSSIBLE) for route in routes]
        if first := _shadowing(routes[0], ranked, best, url, method):
            return [(first, Confidence.LIKELY), *((route, Confidence.POSSIBLE) for route in routes)]
        is_vague = url.has_unknown_base or UNKNOWN_PREFIX in best[1] or (best[-1] and not routes[0].is_page)
        is_settled = len(routes) == len(tied) == 1 and not is_vague
        return [(route, Confidence.EXACT if is_settled else Confidence.LIKELY) for route in routes]


def _shadowing(
    route: RouteEntry, ranked: list[tuple[_Rank, RouteEntry]], best: _Rank, url: Url, method: str
) -> RouteEntry | None:
    """Return a less specific route that takes the request because its framework tries it first."""
    if not (route.ordered_in and method) or url.has_unknown_base or any(map(has_hole, url.segments)):
        return None
    earlier = [
        other
        for rank, other in ranked
        if (other.path, other.ordered_in) == (route.path, route.ordered_in) and other.line < route.line
        # An early wildcard nearly always passes the request on.
        if best[1] < rank[1] and max(rank[1]) < UNKNOWN_PREFIX and not rank[-1] and other.handler != route.handler
    ]
    return min(earlier, key=lambda other: other.line, default=None)


def _allowed(routes: list[RouteEntry], method: str, origin: Origin) -> list[RouteEntry]:
    methods = (ANY_METHOD, method, "GET" if method == "HEAD" else method)
    return [r for r in routes if (not method or r.method in methods) and (origin.is_test or not r.is_test)]


def _is_stray_page(costs: Costs, route: RouteEntry, url: Url, origin: Origin) -> bool:
    """A request for data whose own route is not known must not end at a page that only happens to fit its URL."""
    if not route.is_page or origin.is_link:
        return False
    return REST in costs or min(costs, default=LITERAL) > MIXED or (url.has_unknown_base and not origin.is_test)


def _under_any_base(ranked: list[tuple[_Rank, RouteEntry]], best: _Rank, url: Url) -> list[RouteEntry]:
    """`${base}/teams` may be `/teams` or `/api/teams` alike. A base with a parameter, as in `/{org}/teams`, is rare."""

    def shape(rank: _Rank) -> object:
        return rank[0], [ANY_SEGMENT if cost == TYPED else cost for cost in rank[1][1:]], rank[2:]

    def has_literal_base(route: RouteEntry) -> bool:
        return not any(map(PARAMETER.search, route.pattern.strip("/").split("/")[: -len(url.segments)]))

    return list(dict.fromkeys(r for rank, r in ranked if shape(rank) == shape(best) and has_literal_base(r)))


def _rank(costs: Costs, route: RouteEntry, url: Url, origin: Origin) -> _Rank:
    """A test's own routes come first. Otherwise a route that only a wildcard or a guess reaches comes last."""
    is_others_test = route.is_test and path_proximity(route.path, origin.path) < 3 * origin.path.count("/")
    is_vague = min(costs, default=LITERAL) > MIXED
    standing = (GUESSED_LITERAL in costs, is_others_test, route.is_page and not origin.is_link, is_vague)
    differs_in_slash = without_marker(route.pattern).endswith("/") != url.has_trailing_slash
    return standing, costs, route.is_page != origin.is_link, not route.query, differs_in_slash


def _is_coincidence(costs: Costs, route: RouteEntry, origin: Origin) -> bool:
    """Any URL fits a catch-all or a pattern with an unknown end. Nearly any fits `/{id}` in another module."""
    if costs[-1:] == (UNKNOWN_PREFIX,) or (route.is_fallback and origin.path):
        return True
    if origin.path and not origin.is_test and min(costs, default=LITERAL) == REST:
        return True
    paths = (route.path, origin.path)
    modules = {found[1] for path in paths if (found := _MAVEN_MODULE.match(path) or _CARGO_PACKAGE.match(path))}
    return len(modules) > 1 and min(costs, default=REST) > MIXED


def _by_method(routes: list[RouteEntry], method: str, origin: Origin) -> list[RouteEntry]:
    wanted = method or ("GET" if origin.is_link and not origin.takes_all_methods else "")
    for methods in ((wanted,), (ANY_METHOD,)) if wanted else ():
        if fitting := [route for route in routes if route.method in methods]:
            return fitting
    return routes


def _nearest(routes: list[RouteEntry], origin: Origin) -> list[RouteEntry]:
    """In a repository with several services, a request goes to the service that it is written in."""
    if len(routes) < 2 or not origin.path:
        return routes
    nearest = max(path_proximity(route.path, origin.path) for route in routes)
    return [route for route in routes if path_proximity(route.path, origin.path) == nearest]


def _by_hole_names(routes: list[RouteEntry], url: Url) -> list[RouteEntry]:
    """Prefer `/checks/<uuid:code>` to `/checks/<sha1:key>` for `/checks/{check.code}`."""
    if len(routes) < 2:
        return routes
    words = {w.lower() for segment in url.segments for label in HOLE.findall(segment) for w in _WORD.findall(label)}

    def shared_words(route: RouteEntry) -> int:
        return len(
            words & {w.lower() for written, _, _ in PARAMETER.findall(route.pattern) for w in _WORD.findall(written)}
        )

    most = max(map(shared_words, routes))
    return [route for route in routes if shared_words(route) == most]


def _first_declared(routes: list[RouteEntry], url: Url, method: str) -> list[RouteEntry]:
    """If a URL that is fully known fits several routes of one file equally well, the framework takes the first."""
    is_known = bool(method) and not url.has_unknown_base and not any(map(has_hole, url.segments))
    is_one_file = len({route.path for route in routes}) == 1 and not any(route.is_unordered for route in routes)
    return [min(routes, key=lambda route: route.line)] if is_known and is_one_file else routes

"""Find the routes that a URL reaches. The most specific route wins, as it does in the frameworks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.paths import path_proximity
from synapses_graph.model import Confidence
from synapses_graph.wiring.patterns import (
    OPTIONAL_FLAG,
    PARAMETER,
    SPANNING_FLAG,
    UNKNOWN_FLAG,
    as_written,
    in_lower_case,
    with_slashes,
    without_marker,
)
from synapses_graph.wiring.rows import ANY_METHOD, Step
from synapses_graph.wiring.strings import HOLE, HOLE_START, ROUTE_NAME, has_hole, hole

_MAX_POSSIBLE_ROUTES = 8  # A URL that could reach more says nothing useful.
_MAX_SEGMENTS = 24
_REGEX_TIMEOUT_SECONDS = 0.2  # A project's own patterns can backtrack without end.
_ORIGIN = re.compile(rf"(?:(?:https?|wss?|{HOLE.pattern}):)?//(?P<host>[^/]*)", re.IGNORECASE)
_OWN_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|test|testserver|[\w.-]+\.localhost)(?::.*)?")
_OTHER_SCHEME = re.compile(r"[a-z][a-z+.-]*:", re.IGNORECASE)
_END_OF_PATH = re.compile(r"\?(?!/)|[#&]")  # In SvelteKit, `/login?/register` is a route of its own.
_CARGO_PACKAGE = re.compile(r"((?:[^/]+/)*?)(?:src|tests)/.*\.rs$")
_MAVEN_MODULE = re.compile(r"(.*/)src/(?:main|test)/")
_WORD = re.compile(r"[a-z]+|[A-Z][a-z]*")

# A match costs one of these for each segment of the URL, and the cheapest match is the most specific.
_LITERAL, _LITERAL_BEFORE_HOLE, _MIXED, _TYPED, _ANY_SEGMENT, _UNKNOWN_PREFIX, _REST, _GUESSED_LITERAL = range(8)
_Costs = tuple[int, ...]
_Rank = tuple[tuple[bool, ...], _Costs, bool, bool, bool]


class RouteEntry(Struct, frozen=True, array_like=True, gc=False):
    key: int
    path: str
    line: int
    method: str
    pattern: str  # It is encoded, as in `patterns.py`.
    name: str
    handler: int | None
    steps: tuple[Step, ...]
    is_page: bool
    is_test: bool
    ignores_case: bool = False
    aliases: tuple[str, ...] = ()
    query: str = ""
    is_unordered: bool = False
    is_fallback: bool = False

    @property
    def written_pattern(self) -> str:
        return as_written(self.pattern) + (f"?{self.query}" if self.query else "")

    @property
    def shape(self) -> tuple[str, str]:
        """Return the method and the pattern without its parameters' names."""
        return self.method, PARAMETER.sub("{}", self.pattern) + self.query


class Origin(Struct, frozen=True):
    """Where a request is made, which settles a tie between routes."""

    path: str = ""
    is_test: bool = False
    is_link: bool = False
    takes_all_methods: bool = False


class Url(Struct, frozen=True):
    segments: tuple[str, ...]
    has_trailing_slash: bool
    has_unknown_base: bool  # A hole comes first, so the host and any first segments are unknown.
    query: tuple[str, ...] = ()  # Each is `name=value`, in lower case.


def parse_url(text: str, *, any_host: bool = False) -> Url | None:
    """Return None for a URL on another host, and for one that is relative to the page or says too little."""
    text, has_unknown_base = text.strip(), False
    if origin := _ORIGIN.match(text):
        has_unknown_base = not HOLE.sub("", origin["host"]).strip(":0123456789")
        if not (any_host or has_unknown_base or _OWN_HOST.fullmatch(origin["host"].lower())):
            return None
        text = text[origin.end() :] or "/"
    elif _OTHER_SCHEME.match(text):
        return None
    while base := HOLE.match(text):
        text, has_unknown_base = text[base.end() :], True
    path = _END_OF_PATH.split(text, maxsplit=1)[0]
    segments = tuple(filter(None, path.split("/")))
    says_something = any(HOLE.sub("", segment) for segment in segments) or (path == "/" and not has_unknown_base)
    if not says_something or len(segments) > _MAX_SEGMENTS:
        return None
    return Url(segments, path.endswith("/"), has_unknown_base, tuple(text.partition("?")[2].lower().split("&")))


class _Node:
    __slots__ = ("dynamic", "literal", "routes")

    def __init__(self) -> None:
        self.literal: dict[str, _Node] = {}
        self.dynamic: dict[str, _Node] = {}
        self.routes: list[RouteEntry] = []


class RouteMatcher:
    def __init__(self, routes: Iterable[RouteEntry]) -> None:
        self._root = _Node()
        self._by_name: dict[str, list[RouteEntry]] = defaultdict(list)
        self._nodes_by_literal: dict[str, list[_Node]] = defaultdict(list)
        self._found: dict[Url, list[tuple[_Costs, RouteEntry]]] = {}
        for route in routes:
            node = self._root
            pattern = in_lower_case(route.pattern) if route.ignores_case else route.pattern
            for segment in filter(None, without_marker(pattern).split("/")):
                children = node.dynamic if PARAMETER.search(segment) else node.literal
                if segment not in children:
                    children[segment] = _Node()
                    self._nodes_by_literal[segment].append(node)
                node = children[segment]
            node.routes.append(route)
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
        routes = _nearest(_by_method(exact or shortened, method, origin), origin)
        is_one = len({(route.path, route.name) for route in routes}) == 1
        confidence = Confidence.POSSIBLE if not is_one else Confidence.EXACT if exact else Confidence.LIKELY
        return [(route, confidence) for route in routes] if is_one or len(routes) <= _MAX_POSSIBLE_ROUTES else []

    def match_url(self, url: Url, method: str, origin: Origin) -> list[tuple[RouteEntry, Confidence]]:
        if url not in self._found:
            self._found[url] = list(self._search(url))
        allowed = set(_allowed([route for _, route in self._found[url]], method, origin))
        found = [(costs, route) for costs, route in self._found[url] if route in allowed]
        ranked = [(_rank(costs, r, url, origin), r) for costs, r in found if not _is_stray_page(costs, r, url, origin)]
        if not ranked:
            return []
        best = min(rank for rank, _ in ranked)
        tied = list(dict.fromkeys(route for rank, route in ranked if rank == best))
        if url.has_unknown_base and not (origin.is_link or origin.is_test):
            tied = _under_any_base(ranked, best, url) or tied
        routes = _by_hole_names(_nearest(_by_method(tied, method, origin), origin), url)
        if _GUESSED_LITERAL in best[1] or len({route.handler or route for route in routes}) > 1:
            routes = _first_declared(routes, url, method) if _GUESSED_LITERAL not in best[1] else routes
            if len(routes) > 1 or _GUESSED_LITERAL in best[1]:
                return [(route, Confidence.POSSIBLE) for route in routes] if len(routes) <= _MAX_POSSIBLE_ROUTES else []
        # `/api/{name}.info` more likely reaches one of the routes that it could spell than `/api/*`.
        is_rest_a_guess = _REST in best[1] and any(_GUESSED_LITERAL in rank[1] for rank, _ in ranked)
        if is_rest_a_guess or all(_is_coincidence(best[1], route, origin) for route in routes):
            return [(route, Confidence.POSSIBLE) for route in routes]
        is_settled = len(routes) == len(tied) == 1 and not url.has_unknown_base and _UNKNOWN_PREFIX not in best[1]
        return [(route, Confidence.EXACT if is_settled else Confidence.LIKELY) for route in routes]

    def _search(self, url: Url) -> Iterator[tuple[_Costs, RouteEntry]]:
        found = list(self._search_path(url))
        if (lower := replace(url, segments=tuple(map(str.lower, url.segments)))) != url:
            found = [item for item in found if not item[1].ignores_case]
            found += [item for item in self._search_path(lower) if item[1].ignores_case]
        return (item for item in found if not item[1].query or item[1].query.lower() in url.query)

    def _search_path(self, url: Url) -> Iterator[tuple[_Costs, RouteEntry]]:
        for costs, route in _walk(self._root, url.segments, ()):
            has_literal = min(costs, default=_LITERAL) <= _MIXED
            is_known = _UNKNOWN_PREFIX not in costs and not url.has_unknown_base  # `/{?path}` would match any URL.
            if has_literal or (is_known and not any(map(has_hole, url.segments))):
                yield costs, route
        # The unknown base may hold the first segments, as in `${API}/users` for `/api/v1/users`.
        for node in self._nodes_by_literal.get(url.segments[0], ()) if url.has_unknown_base else ():
            if node is not self._root:
                yield from _walk(node.literal[url.segments[0]], url.segments[1:], (_LITERAL_BEFORE_HOLE,))


def _walk(node: _Node, segments: tuple[str, ...], costs: _Costs) -> Iterator[tuple[_Costs, RouteEntry]]:
    if not segments:
        yield from ((costs, route) for route in node.routes)
    else:
        first, rest = segments[0], segments[1:]
        if child := node.literal.get(first):
            yield from _walk(child, rest, (*costs, _LITERAL))
        elif has_hole(first):
            pieces = HOLE.split(first)[::2]
            fits = re.compile(".*".join(map(re.escape, pieces))).fullmatch
            for literal, child in node.literal.items():
                if fits(literal):  # A last hole may be empty or a query string.
                    cost = _LITERAL_BEFORE_HOLE if not rest and pieces == [literal, ""] else _GUESSED_LITERAL
                    yield from _walk(child, rest, (*costs, cost))
    for segment, child in node.dynamic.items():
        spec = _segment_spec(segment)
        if spec.may_be_absent:
            yield from _walk(child, segments, (*costs, spec.cost) if spec.cost >= _UNKNOWN_PREFIX else costs)
        for count in range(1, (len(segments) if spec.is_spanning else min(len(segments), 1)) + 1):
            if _fits(segment, "/".join(segments[:count])):
                yield from _walk(child, segments[count:], (*costs, *[spec.cost] * count))


class _SegmentSpec(Struct, frozen=True):
    cost: int
    is_spanning: bool
    may_be_absent: bool


@lru_cache(maxsize=10_000)
def _segment_spec(segment: str) -> _SegmentSpec:
    parameters = PARAMETER.findall(segment)
    flags, is_bare = "".join(flag for _, _, flag in parameters), not PARAMETER.sub("", segment)
    is_spanning = SPANNING_FLAG in flags
    cost = _MIXED if not is_bare else _ANY_SEGMENT if with_slashes(parameters[0][1]) == "[^/]+" else _TYPED
    if is_spanning:
        cost = _UNKNOWN_PREFIX if UNKNOWN_FLAG in flags else _REST
    is_optional = all(OPTIONAL_FLAG in flag for _, _, flag in parameters) or (is_spanning and _fits(segment, ""))
    return _SegmentSpec(cost, is_spanning, is_bare and is_optional)


@lru_cache(maxsize=50_000)
def _fits(segment: str, text: str) -> bool:
    try:
        return bool(_compiled(segment).fullmatch(HOLE.sub(HOLE_START, text), timeout=_REGEX_TIMEOUT_SECONDS))
    except TimeoutError:
        return False


@cache
def _compiled(segment: str) -> Any:
    """A parameter also matches any text with a hole in it. A type that is not a valid expression matches all."""
    import regex

    def compile_with(is_typed: bool) -> Any:
        pieces, parts = PARAMETER.split(segment), []
        for start in range(0, len(pieces), 4):
            parts.append(regex.escape(pieces[start]))
            if found := pieces[start + 1 : start + 4]:
                wanted = with_slashes(found[1]) if is_typed else ".*"
                parts.append(f"(?:{wanted}|[^/]*{HOLE_START}[^/]*){'?' if OPTIONAL_FLAG in found[2] else ''}")
        return regex.compile("".join(parts))

    try:
        return compile_with(is_typed=True)
    except (regex.error, RecursionError):
        return compile_with(is_typed=False)


def last_name_part(name: str) -> str:
    return re.split(r"[.:]", name)[-1]


def _allowed(routes: list[RouteEntry], method: str, origin: Origin) -> list[RouteEntry]:
    methods = (ANY_METHOD, method, "GET" if method == "HEAD" else method)
    return [r for r in routes if (not method or r.method in methods) and (origin.is_test or not r.is_test)]


def _is_stray_page(costs: _Costs, route: RouteEntry, url: Url, origin: Origin) -> bool:
    """A request for data whose own route is not known must not end at a page that only happens to fit its URL."""
    if not route.is_page or origin.is_link:
        return False
    return _REST in costs or min(costs, default=_LITERAL) > _MIXED or (url.has_unknown_base and not origin.is_test)


def _under_any_base(ranked: list[tuple[_Rank, RouteEntry]], best: _Rank, url: Url) -> list[RouteEntry]:
    """`${base}/teams` may be `/teams` or `/api/teams` alike. A base with a parameter, as in `/{org}/teams`, is rare."""

    def shape(rank: _Rank) -> object:
        return rank[0], [_ANY_SEGMENT if cost == _TYPED else cost for cost in rank[1][1:]], rank[2:]

    def has_literal_base(route: RouteEntry) -> bool:
        return not any(map(PARAMETER.search, route.pattern.strip("/").split("/")[: -len(url.segments)]))

    return list(dict.fromkeys(r for rank, r in ranked if shape(rank) == shape(best) and has_literal_base(r)))


def _rank(costs: _Costs, route: RouteEntry, url: Url, origin: Origin) -> _Rank:
    """A test's own routes come first. Otherwise a route that only a wildcard or a guess reaches comes last."""
    is_others_test = route.is_test and path_proximity(route.path, origin.path) < 3 * origin.path.count("/")
    is_vague = min(costs, default=_LITERAL) > _MIXED
    standing = (_GUESSED_LITERAL in costs, is_others_test, route.is_page and not origin.is_link, is_vague)
    differs_in_slash = without_marker(route.pattern).endswith("/") != url.has_trailing_slash
    return standing, costs, route.is_page != origin.is_link, not route.query, differs_in_slash


def _is_coincidence(costs: _Costs, route: RouteEntry, origin: Origin) -> bool:
    """Any URL fits a pattern whose end is unknown. Nearly any fits `/` or `/{id}` in another module or crate."""
    if costs[-1:] == (_UNKNOWN_PREFIX,) or (route.is_fallback and origin.path):
        return True
    paths = (route.path, origin.path)
    modules = {found[1] for path in paths if (found := _MAVEN_MODULE.match(path) or _CARGO_PACKAGE.match(path))}
    return len(modules) > 1 and min(costs, default=_REST) > _MIXED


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

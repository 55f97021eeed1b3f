"""A tree of routes by segment, which finds every route that a URL fits and how well it fits."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.wiring.join.route_entry import RouteEntry
from synapses_graph.wiring.join.urls import Url
from synapses_graph.wiring.patterns import (
    OPTIONAL_FLAG,
    PARAMETER,
    SPANNING_FLAG,
    UNKNOWN_FLAG,
    in_lower_case,
    with_slashes,
    without_marker,
)
from synapses_graph.wiring.strings import HOLE, HOLE_START, has_hole

_REGEX_TIMEOUT_SECONDS = 0.2  # A project's own patterns can backtrack without end.
_WITH_FORMAT = re.compile(r"(.+)\.[a-z_]+")

# A match costs one of these for each segment of the URL, and the cheapest match is the most specific.
LITERAL, LITERAL_BEFORE_HOLE, MIXED, TYPED, ANY_SEGMENT, UNKNOWN_PREFIX, REST, GUESSED_LITERAL = range(8)
Costs = tuple[int, ...]


class _Node:
    __slots__ = ("dynamic", "literal", "routes")

    def __init__(self) -> None:
        self.literal: dict[str, _Node] = {}
        self.dynamic: dict[str, _Node] = {}
        self.routes: list[RouteEntry] = []


class RouteTree:
    def __init__(self, routes: Iterable[RouteEntry]) -> None:
        self._root = _Node()
        self._nodes_by_literal: dict[str, list[_Node]] = defaultdict(list)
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

    def search(self, url: Url) -> Iterator[tuple[Costs, RouteEntry]]:
        found = list(self._search_path(url))
        if (lower := replace(url, segments=tuple(map(str.lower, url.segments)))) != url:
            found = [item for item in found if not item[1].ignores_case]
            found += [item for item in self._search_path(lower) if item[1].ignores_case]
        if url.segments and (named := _WITH_FORMAT.fullmatch(url.segments[-1])):
            plain = replace(url, segments=(*url.segments[:-1], named[1]))
            found += [item for item in self._search_path(plain) if item[1].takes_format]
        return (item for item in found if not item[1].query or item[1].query.lower() in url.query)

    def _search_path(self, url: Url) -> Iterator[tuple[Costs, RouteEntry]]:
        for costs, route in _walk(self._root, url.segments, (), {}):
            has_literal = min(costs, default=LITERAL) <= MIXED
            is_known = UNKNOWN_PREFIX not in costs and not url.has_unknown_base  # `/{?path}` would match any URL.
            if has_literal or (is_known and not any(map(has_hole, url.segments))):
                yield costs, route
        # The unknown base may hold the first segments, as in `${API}/users` for `/api/v1/users`.
        for node in self._nodes_by_literal.get(url.segments[0], ()) if url.has_unknown_base else ():
            if node is not self._root:
                yield from _walk(node.literal[url.segments[0]], url.segments[1:], (LITERAL_BEFORE_HOLE,), {})


def _walk(
    node: _Node, segments: tuple[str, ...], costs: Costs, cheapest: dict[tuple[_Node, int], Costs]
) -> Iterator[tuple[Costs, RouteEntry]]:
    # Wildcards can divide a URL in very many ways, and only the cheapest way to each place matters.
    if (known := cheapest.get((node, len(segments)))) is not None and known <= costs:
        return
    cheapest[node, len(segments)] = costs
    if not segments:
        yield from ((costs, route) for route in node.routes)
    else:
        first, rest = segments[0], segments[1:]
        if child := node.literal.get(first):
            yield from _walk(child, rest, (*costs, LITERAL), cheapest)
        elif has_hole(first):
            pieces = HOLE.split(first)[::2]
            fits = re.compile(".*".join(map(re.escape, pieces))).fullmatch
            for literal, child in node.literal.items():
                if fits(literal):  # A last hole may be empty or a query string.
                    cost = LITERAL_BEFORE_HOLE if not rest and pieces == [literal, ""] else GUESSED_LITERAL
                    yield from _walk(child, rest, (*costs, cost), cheapest)
    for segment, child in node.dynamic.items():
        spec = _segment_spec(segment)
        if spec.may_be_absent:
            yield from _walk(child, segments, (*costs, spec.cost) if spec.cost >= UNKNOWN_PREFIX else costs, cheapest)
        for count in range(1, (len(segments) if spec.is_spanning else min(len(segments), 1)) + 1):
            if _fits(segment, "/".join(segments[:count])):
                # A hole's type is unknown, so it fits a typed parameter no better than any other.
                cost = ANY_SEGMENT if spec.cost == TYPED and HOLE.fullmatch(segments[0]) else spec.cost
                yield from _walk(child, segments[count:], (*costs, *[cost] * count), cheapest)


class _SegmentSpec(Struct, frozen=True):
    cost: int
    is_spanning: bool
    may_be_absent: bool


@lru_cache(maxsize=10_000)
def _segment_spec(segment: str) -> _SegmentSpec:
    parameters = PARAMETER.findall(segment)
    flags, is_bare = "".join(flag for _, _, flag in parameters), not PARAMETER.sub("", segment)
    is_spanning = SPANNING_FLAG in flags
    cost = MIXED if not is_bare else ANY_SEGMENT if with_slashes(parameters[0][1]) == "[^/]+" else TYPED
    if is_spanning:
        cost = UNKNOWN_PREFIX if UNKNOWN_FLAG in flags else REST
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

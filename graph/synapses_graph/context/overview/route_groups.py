"""Group a project's routes by the start of their patterns."""

import re
from collections import Counter, defaultdict

from synapses_graph.context.overview.product_files import ProductFiles
from synapses_graph.index.routes import all_routes
from synapses_graph.model import ORDINAL_BITS, Json
from synapses_graph.wiring.join.route_entry import RouteEntry

# These segments say nothing about what a route is for.
_MOUNT_SEGMENT = re.compile(r"(?i)api|rest|v\d+|[{<:\[(].*")
_MAX_PREFIX_SEGMENTS = 4
_MAX_SHARE_OF_GROUP, _MIN_ROUTES_TO_SPLIT = 0.5, 8


def route_groups_json(product: ProductFiles) -> list[Json]:
    """Return the groups, largest first. A route that is alone under its prefix counts for the prefix above."""
    routes = [r for r in all_routes(product.graph) if not r.is_test and r.key >> ORDINAL_BITS in product.by_id]
    groups = _split(routes, (), len(routes))
    entries = []
    for prefix, members in groups.items():
        paths = Counter(route.path for route in members)
        has_inner = any(other != prefix and other[: len(prefix)] == prefix for other in groups)
        written = "/" + "/".join((*prefix, "*") if has_inner else prefix)
        entries.append({"prefix": written, "count": len(members), "paths": sorted(paths, key=lambda p: (-paths[p], p))})
    return sorted(entries, key=lambda entry: (entry["prefix"].endswith("*"), -entry["count"], entry["prefix"]))


def _split(routes: list[RouteEntry], prefix: tuple[str, ...], total: int) -> dict[tuple[str, ...], list[RouteEntry]]:
    by_segment: dict[str, list[RouteEntry]] = defaultdict(list)
    for route in routes:
        segments = [segment for segment in route.written_pattern.split("/") if segment]
        by_segment["".join(segments[len(prefix) : len(prefix) + 1])].append(route)
    groups: dict[tuple[str, ...], list[RouteEntry]] = {}
    for segment, members in by_segment.items():
        inner = (*prefix, segment)
        is_large = len(members) > total * _MAX_SHARE_OF_GROUP
        is_mount = bool(_MOUNT_SEGMENT.fullmatch(segment)) and all(map(_MOUNT_SEGMENT.fullmatch, prefix))
        if not segment or (len(members) == 1 and total > _MIN_ROUTES_TO_SPLIT):
            groups.setdefault(prefix, []).extend(members)
        elif (is_mount or (is_large and len(members) >= _MIN_ROUTES_TO_SPLIT)) and len(inner) < _MAX_PREFIX_SEGMENTS:
            groups |= _split(members, inner, total)
        else:
            groups[inner] = members
    return groups

"""Read the stored routes."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec import msgpack

from synapses_graph.index.graph import Graph
from synapses_graph.wiring.join.route_entry import RouteEntry, last_name_part
from synapses_graph.wiring.join.urls import Url

_decode_route = msgpack.Decoder(RouteEntry).decode
_IN_LIST_SQL = "IN (SELECT value FROM json_each(?))"


def has_routes(graph: Graph) -> bool:
    return graph.connection.execute("SELECT 1 FROM routes LIMIT 1").fetchone() is not None


def all_routes(graph: Graph) -> list[RouteEntry]:
    return _routes_where(graph, "TRUE")


def routes_with_keys(graph: Graph, keys: Iterable[int]) -> list[RouteEntry]:
    return _routes_where(graph, f"key {_IN_LIST_SQL}", json.dumps(list(keys)))


def routes_named(graph: Graph, name: str) -> list[RouteEntry]:
    """Return the routes with this name. It may leave out their namespace."""
    alike = _routes_where(graph, "short_name = ?", last_name_part(name)) if last_name_part(name) else []
    return [route for route in alike if route.name == name] or [r for r in alike if r.name.endswith(name)]


def routes_that_could_match(graph: Graph, url: Url) -> list[RouteEntry]:
    """Return a superset of the routes that a URL matches, without reading all the routes of a large application."""
    segments = [*url.segments, *(last.rpartition(".")[0] for last in url.segments[-1:])]  # It may end with a format.
    return _routes_where(graph, f"anchor {_IN_LIST_SQL}", json.dumps(["", *map(str.lower, segments)]))


def _routes_where(graph: Graph, condition: str, *values: Any) -> list[RouteEntry]:
    rows = graph.connection.execute(f"SELECT route FROM routes WHERE {condition}", values)
    return sorted(
        (_decode_route(stored) for (stored,) in rows), key=lambda route: (route.is_test, route.path, route.key)
    )

"""Read a project's routes and wiring edges as short lines of text, for the tests of the frameworks."""

from msgspec import msgpack

from synapses_graph.wiring.join.route_entry import RouteEntry


class Wiring:
    def __init__(self, project):
        self.project = project

    def routes(self, *, names=False, steps=False):
        """Return lines such as `GET /users/{id} -> api.py::read`, sorted. A handler that is unknown is `?`."""

        def read(graph, _):
            assert not [file for file in graph.files() if file.problem and "could not" in file.problem]
            lines = []
            for (stored,) in graph.connection.execute("SELECT route FROM routes"):
                route = msgpack.decode(stored, type=RouteEntry)
                line = f"{route.method} {route.written_pattern} -> "
                line += "?" if route.handler is None else graph.symbol(route.handler).id
                line += f" named {route.name}" if names and route.name else ""
                line += f" after {', '.join(step.name for step in route.steps)}" if steps and route.steps else ""
                lines.append(line)
            return sorted(lines)

        return self.project.services.open_index()[1].read(read)

    def edges(self, kind):
        """Return lines such as `test_api.py::test_read -> GET /users/{id} (likely)`, sorted and without repeats."""
        lines = set()
        for edge in self.project.dump():
            if edge["type"] == "edge" and edge["kind"] == kind:
                target = edge["target"].partition("::")[2] if kind == "requests" else edge["target"]
                confidence = "" if edge["confidence"] == "exact" else f" ({edge['confidence']})"
                lines.add(f"{edge['source']} -> {target}{confidence}")
        return sorted(lines)

    def requests(self):
        return self.edges("requests")

    def renders(self):
        return self.edges("renders")

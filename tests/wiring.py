"""Read a project's routes and wiring edges as short lines of text, for the tests of the frameworks."""

from msgspec import msgpack

from synapses_graph.index.entry_points import framework_callers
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

    def uses(self, target=""):
        """Return the calls and references to the ids that end in `target`, as `api.py:7 -> models.py::User.email`."""
        lines = set()
        for edge in self.project.dump():
            if edge["type"] == "edge" and edge["kind"] in ("calls", "references") and edge["target"].endswith(target):
                confidence = "" if edge["confidence"] == "exact" else f" ({edge['confidence']})"
                lines.add((edge["source"].partition("::")[0], edge["line"], f"{edge['target']}{confidence}"))
        return [f"{path}:{line} -> {used}" for path, line, used in sorted(lines)]

    def symbols(self, kind):
        """Return lines such as `.env.example::PORT:3`, with the line of each symbol of one kind."""
        found = [item for item in self.project.dump() if item["type"] == "symbol" and item["kind"] == kind]
        return sorted(f"{symbol['id']}:{symbol['start_line']}" for symbol in found)

    def entry_points(self):
        """Return lines such as `tasks.py::send: Celery`, for the symbols that a framework calls."""

        def read(graph, _):
            symbols = (s for file in graph.files() if file.is_indexed for s in graph.symbols_of_file(file.file_id))
            return sorted(f"{symbol.id}: {caller}" for symbol in symbols for caller in framework_callers(graph, symbol))

        return self.project.services.open_index()[1].read(read)

"""actix-web's attributes, such as `#[get("/users")]` and `#[route("/", method = "GET")]`."""

import re

from synapses_graph.frameworks.rust._builders import METHODS
from synapses_graph.languages.rust import cargo
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.rows import RouteRow, Step
from synapses_graph.wiring.values import Value, as_text

_WRAPPED_FUNCTION = re.compile(r"from_fn\((?:\w+::)*(\w+)\)|\b([A-Z]\w*)|(\w+)\(")


def _attribute(call: Call) -> Value:
    """The handler is a router of its own, which `service` mounts. Unless it is given a name, it has the function's."""
    if (handler := call.decorated) is not None:
        keywords = [(key, as_text(value.value())) for key, value in call.keywords.entries()]
        methods = [value.upper() for key, value in keywords if key == "method"] or [method_in_name(call.name)]
        steps = tuple(_written_step(value) for key, value in keywords[::-1] if key in ("wrap", "guard"))
        name, path = call.known_text("name") or handler.name, call.pattern("0")
        call.emit(RouteRow(handler.id, call.identity(), path, tuple(filter(None, methods)), name, handler.key, steps))
    return None


def _written_step(code: str) -> Step:
    found = _WRAPPED_FUNCTION.search(code)
    return Step(found[1] or found[2] or found[3] if found else code.rpartition("::")[2])


def is_route_attribute(call: Call) -> bool:
    """Rocket has attributes of the same names, so a bare one counts only in a package that uses actix-web."""
    if call.decorated is None:
        return False
    return "." in call.path or cargo.depends_on("actix-web", call.frame.file.path, call.evaluator.resolver.loader)


RULE = Custom(
    f"{{actix_web.,actix_web_codegen.,}}{{route,connect,{METHODS[1:-1]}}}", _attribute, when=is_route_attribute
)

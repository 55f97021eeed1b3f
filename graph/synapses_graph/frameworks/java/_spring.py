"""What Spring's annotated and functional routes share: their patterns, and the meaning of a view's name."""

from synapses_graph.frameworks.java._urls import expand_template
from synapses_graph.model import Confidence
from synapses_graph.wiring.patterns import PathSyntax
from synapses_graph.wiring.rows import RenderRow, RequestRow, RouterRow, Row
from synapses_graph.wiring.strings import HOLE_START, is_blank
from synapses_graph.wiring.values import Value

APPLICATION = RouterRow("spring", is_application=True)
SYNTAX = PathSyntax(
    parameter=r"(?P<rest>\*\*|\{\*\w+\})|\*|\{[\w.-]+(?::(?P<type>(?:[^{}]|\{[^{}]*\})+))?\}",
    has_regex_types=True,
    joining="slash",
)
_VIEW_SUFFIXES = (".html", ".jsp", ".ftlh", ".ftl", ".mustache", ".jte", ".peb", ".vm", ".jspx")


def view_rows(view: Value, confidence: Confidence = Confidence.EXACT) -> list[Row]:
    if not isinstance(view, str) or not view or is_blank(view):
        return []
    kind, _, url = view.partition(":")
    if kind in ("redirect", "forward"):
        return redirect_rows(url, "GET" if kind == "redirect" else "")
    name = view.partition("::")[0].strip()  # Thymeleaf can render one fragment of a template.
    names = (name,) if name.endswith(_VIEW_SUFFIXES) else tuple(name + suffix for suffix in _VIEW_SUFFIXES)
    return [RenderRow(names, confidence)]


def redirect_rows(url: str, method: str = "GET") -> list[Row]:
    """Any other URL is relative to that of the request, which is not known here."""
    is_absolute = url.startswith(("/", "http", HOLE_START))
    return [RequestRow(expand_template(url), method, is_link=True)] if is_absolute else []

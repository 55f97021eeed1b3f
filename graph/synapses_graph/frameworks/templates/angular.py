"""Angular's templates look like any other markup, so a file is read as one only if a component names it."""

from collections.abc import Iterator

from synapses_graph.frameworks.templates._markup import extension_of
from synapses_graph.languages.typescript.angular_keys import angular_key
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row, WrittenNameRow


def _scan(path: str, text: str) -> Iterator[Row]:
    if extension_of(path) in ("html", "htm", "svg") and (">" in text or "}" in text):
        yield WrittenNameRow("typescript", "angular template", "", angular_key("template", path), line=1)


FRAMEWORK = Framework(name="Angular", scan_text=_scan)

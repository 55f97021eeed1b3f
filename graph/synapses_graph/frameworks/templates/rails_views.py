"""Rails' views. A template is asked for without its format and its engine, so each says which name it answers to."""

from collections.abc import Iterator

from synapses_graph.languages.ruby.conventions import view_key, view_name
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import LookupRow, Row


def _scan(path: str, _text: str) -> Iterator[Row]:
    if name := view_name(path):
        yield LookupRow(view_key(name), path)
        yield LookupRow(view_key(f"*/{name.rpartition('/')[2]}"), path)


FRAMEWORK = Framework(name="Rails' views", scan_text=_scan)

"""The models and fields that Django's data fixtures name, in the JSON and YAML that `dumpdata` writes."""

import re
from collections.abc import Iterator
from typing import Final

from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import Row, WrittenNameRow

FIXTURE_NAME: Final = "fixture name"  # The text of this written name is `app.model`, or `app.model:field`.
_is_fixture = re.compile(r"fixture.*\.(?:json|ya?ml)$|initial_data\.(?:json|ya?ml)$").search
_ENTRY = re.compile(r"""([\s\[{-]*+)"?(\w++)"?:\s*+["']?(\w+\.\w+)?""")
_MAX_NAMES = 2000  # A large dump repeats the same fields for each record.


def _scan(path: str, text: str) -> Iterator[Row]:
    if _is_fixture(path) and "fields" in text:
        for _, (line, name) in zip(range(_MAX_NAMES), _names(text), strict=False):
            yield WrittenNameRow("python", FIXTURE_NAME, name, line=line)


def _names(text: str) -> Iterator[tuple[int, str]]:
    """A record's `model` may follow its `fields`. A key is a field only if it is directly inside `fields`."""
    model, fields, record_indent, field_indent = "", list[tuple[int, str]](), -1, -1
    has_fields = is_in_fields = False
    for number, line in enumerate(text.split("\n"), 1):
        if (entry := _ENTRY.match(line)) is None:
            continue
        indent, key = len(entry[1]), entry[2]
        if is_in_fields and indent > record_indent:
            field_indent = indent if field_indent < 0 else field_indent
            fields += [(number, key)] if indent == field_indent else []
            continue
        is_in_fields = False
        if model and has_fields:
            yield from ((field_line, f"{model}:{field}") for field_line, field in fields)
            model, fields, has_fields = "", [], False
        if key == "model" and entry[3]:
            model = entry[3]
            yield number, model
        elif key == "fields":
            has_fields, is_in_fields, record_indent, field_indent = True, True, indent, -1
    yield from ((field_line, f"{model}:{field}") for field_line, field in fields if model)


FRAMEWORK = Framework(name="Django's data fixtures", scan_text=_scan)

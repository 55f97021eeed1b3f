"""Replies that list things. The Markdown and the JSON hold the same items."""

import logging
from collections.abc import Iterable, Sequence

from synapses_graph.context.reply import Reply, bytes_allowed, size_of
from synapses_graph.model import Json
from synapses_graph.text import one_line

Item = tuple[str, Json]

_MAX_WARNINGS = 10
_MAX_WARNING_CHARS = 400
_FOOT_BYTES = 80
_LEAST_ITEM_BYTES = 40  # So that the budget bounds the JSON too.
_log = logging.getLogger("synapses")


def reply(text: str, data: Json, warnings: Iterable[str] = ()) -> Reply:
    """Warnings are logged and kept in the data. A front end with no stream for them adds them to the text."""
    lines = [one_line(warning, _MAX_WARNING_CHARS) for warning in dict.fromkeys(warnings)]
    if len(lines) > _MAX_WARNINGS:
        lines[_MAX_WARNINGS:] = [f"and {len(lines) - _MAX_WARNINGS:,} more warnings"]
    for line in lines:
        _log.warning("%s", line)
    return Reply(text + "\n", data | {"warnings": lines})


def listing(
    head: str, field: str, items: Sequence[Item], budget: int | None, data: Json, warnings: Iterable[str] = ()
) -> Reply:
    """Without a budget, all are listed. An item with no line is told by the one before it."""
    start = reply(head, data, warnings)
    text, kept = start.markdown, []
    room = None if budget is None else bytes_allowed(budget) - size_of(with_warnings(start)) - _FOOT_BYTES
    for line, item in items:
        if room is not None and (room := room - max(size_of(line) + 1, _LEAST_ITEM_BYTES)) < 0:
            break
        text += line and line + "\n"
        kept.append(item)
    if omitted := len(items) - len(kept):
        text += f"Omitted: {omitted:,} more -> this call with a larger token_budget\n"
    return Reply(text, {field: kept, **start.data, "omitted": omitted})


def with_warnings(given: Reply) -> str:
    return given.markdown + "".join(f"Warning: {warning}\n" for warning in given.data.get("warnings", ()))

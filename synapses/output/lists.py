"""Replies that list things. The Markdown and the JSON hold the same items."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from synapses_graph.context.reply import Reply, bytes_allowed, counted, size_of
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
    text, kept, room = start.markdown, [], _room_after(start, budget)
    for line, item in items:
        if room is not None and (room := room - max(size_of(line) + 1, _LEAST_ITEM_BYTES)) < 0:
            break
        text += line and line + "\n"
        kept.append(item)
    if omitted := len(items) - len(kept):
        text += _foot(omitted)
    return Reply(text, {field: kept, **start.data, "omitted": omitted})


def sections(
    head: str,
    items: Mapping[str, Sequence[Item]],
    headings: Mapping[str, str],
    budget: int | None,
    data: Json,
    warnings: Iterable[str] = (),
) -> Reply:
    """A reply with several lists, each under its field's name."""
    start = reply(head, data, warnings)
    room = _room_after(start, budget)
    if room is not None and room < 0:
        start, room = Reply(start.markdown.encode()[: room - 4].decode(errors="ignore") + "...\n", start.data), 0
    text, lists, omitted = fitted(items, headings, room)
    return Reply(start.markdown + text + _foot(omitted) * bool(omitted), start.data | lists | {"omitted": omitted})


def fitted(items: Mapping[str, Sequence[Item]], headings: Mapping[str, str], room: int | None) -> tuple[str, Json, int]:
    """Return the text, the lists and how many were cut. Each list has its first item before any has its second."""
    titles = {name: f"\n## {headings[name]}\n" if name in headings else "" for name in items}
    kept: dict[str, list[Item]] = {name: [] for name in items}
    full, omitted = set(), 0
    turns = zip_longest(*([(name, item) for item in found] for name, found in items.items()))
    for name, item in filter(None, chain.from_iterable(turns)):
        cost = size_of(_bullet(item) + ("" if kept[name] else titles[name]))
        if room is not None and (cost > room or name in full):
            full.add(name)
            omitted += 1
        else:
            room = room and room - cost
            kept[name].append(item)
    text = "".join(titles[name] + "".join(map(_bullet, found)) for name, found in kept.items() if found)
    return text, {name: [data for _, data in found] for name, found in kept.items()}, omitted


def _room_after(start: Reply, budget: int | None) -> int | None:
    return None if budget is None else bytes_allowed(budget) - size_of(with_warnings(start)) - _FOOT_BYTES


def _bullet(item: Item) -> str:
    return item[0] and f"- {item[0]}\n"


def _foot(omitted: int) -> str:
    return f"Omitted: {omitted:,} more -> this call with a larger token_budget\n"


def with_warnings(given: Reply) -> str:
    return given.markdown + "".join(f"Warning: {warning}\n" for warning in given.data.get("warnings", ()))


def extended(packet: Reply, text: str, data: Json, remarks: Sequence[str], cut: int, noun: str) -> Reply:
    """Add to a packet, in room that was held back."""
    omitted = packet.data["omitted"]
    if cut:
        remarks = [*remarks, f"{counted(cut, noun)} cut: raise token_budget."]
        omitted = [*omitted, {"what": f"{noun}s", "count": cut, "call": "this call with a larger token_budget"}]
    text += f"\n{' '.join(remarks)}\n" if remarks else ""
    told = {"remarks": [*packet.data["remarks"], *remarks], "omitted": omitted}
    return Reply(packet.markdown + text, packet.data | data | told)

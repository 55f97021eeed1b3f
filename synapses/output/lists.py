"""Replies that list things. The Markdown and the JSON hold the same items."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from synapses_graph.context.reply import Reply, bytes_allowed, counted, size_of
from synapses_graph.model import Json
from synapses_graph.text import one_line

Item = tuple[str, Json]
Lists = Mapping[str, Sequence[Item]]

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
    text, lists, omitted = fitted({field: items}, {}, _room_after(start, budget), "", _LEAST_ITEM_BYTES)
    return Reply(start.markdown + text + _foot(omitted), lists | start.data | {"omitted": omitted})


def sections(
    head: str, items: Lists, headings: Mapping[str, str], budget: int | None, data: Json, warnings: Iterable[str] = ()
) -> Reply:
    """A reply with several lists, each under its field's name."""
    start = reply(head, data, warnings)
    room = _room_after(start, budget)
    if room is not None and room < 0:
        start, room = Reply(start.markdown.encode()[: room - 4].decode(errors="ignore") + "...\n", start.data), 0
    text, lists, omitted = fitted(items, headings, room)
    return Reply(start.markdown + text + _foot(omitted), start.data | lists | {"omitted": omitted})


def fitted(
    items: Lists, headings: Mapping[str, str], room: int | None, bullet: str = "- ", min_cost: int = 0
) -> tuple[str, Json, int]:
    """Return the text, the lists as JSON and the number of items cut. The lists take turns to add an item."""
    kept: dict[str, list[Json]] = {name: [] for name in items}
    texts: dict[str, list[str]] = {name: [] for name in items}
    full, omitted = set(), 0
    rounds = zip_longest(*([(name, *item) for item in group] for name, group in items.items()))
    for name, line, data in filter(None, chain.from_iterable(rounds)):
        text = f"\n## {headings[name]}\n" if name in headings and not kept[name] else ""
        text += f"{bullet}{line}\n" if line else ""
        cost = max(size_of(text), min_cost)
        if room is not None and (cost > room or name in full):
            full.add(name)
            omitted += 1
        else:
            room = None if room is None else room - cost
            texts[name].append(text)
            kept[name].append(data)
    return "".join(chain.from_iterable(texts.values())), kept, omitted


def _room_after(start: Reply, budget: int | None) -> int | None:
    return None if budget is None else bytes_allowed(budget) - size_of(with_warnings(start)) - _FOOT_BYTES


def _foot(omitted: int) -> str:
    return f"Omitted: {omitted:,} more -> this call with a larger token_budget\n" if omitted else ""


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

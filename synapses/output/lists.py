"""Build replies that list items within a budget. The Markdown and the JSON hold the same items."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from synapses_graph import hints
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun, utf8_size
from synapses_graph.model import Json
from synapses_graph.text import one_line

ListItem = tuple[str, Json]  # An item has a line of Markdown and a JSON form.
ItemsBySection = Mapping[str, Sequence[ListItem]]
Headings = Mapping[str, str]

_MAX_WARNINGS = 10
_MAX_WARNING_CHARS = 400
_FOOTER_BYTES = 80
_MIN_ITEM_BYTES = 40  # An item costs at least this, so that the budget bounds the JSON too.
_log = logging.getLogger("synapses")


def make_reply(text: str, data: Json, warnings: Iterable[str] = ()) -> Reply:
    """Log the warnings and put them in the data. A front end that shows no log appends them to the text."""
    lines = [one_line(warning, _MAX_WARNING_CHARS) for warning in dict.fromkeys(warnings)]
    if len(lines) > _MAX_WARNINGS:
        lines[_MAX_WARNINGS:] = [f"and {len(lines) - _MAX_WARNINGS:,} more warnings"]
    for line in lines:
        _log.warning("%s", line)
    return Reply(text + "\n", data | {"warnings": lines})


def list_reply(
    head: str, field: str, items: Sequence[ListItem], budget: int | None, data: Json, warnings: Iterable[str] = ()
) -> Reply:
    """Build a reply with one list. An item with an empty line is described by the line of the item before it."""
    start = make_reply(head, data, warnings)
    text, lists, omitted = fit_lists({field: items}, {}, _bytes_left_after(start, budget), "", _MIN_ITEM_BYTES)
    return Reply(start.markdown + text + _omission_footer(omitted), lists | start.data | {"omitted": omitted})


def sectioned_reply(
    head: str, items: ItemsBySection, headings: Headings, budget: int | None, data: Json, warnings: Iterable[str] = ()
) -> Reply:
    """Build a reply with several bulleted lists. Each list's name is its field in the JSON."""
    start = make_reply(head, data, warnings)
    room = _bytes_left_after(start, budget)
    if room is not None and room < 0:
        start, room = Reply(start.markdown.encode()[: room - 4].decode(errors="ignore") + "...\n", start.data), 0
    text, lists, omitted = fit_lists(items, headings, room)
    return Reply(start.markdown + text + _omission_footer(omitted), start.data | lists | {"omitted": omitted})


def fit_lists(
    items: ItemsBySection, headings: Headings, room: int | None, bullet: str = "- ", min_cost: int = 0
) -> tuple[str, Json, int]:
    """Return the text, the lists as JSON and the number of items cut. The lists take turns to add an item."""
    kept: dict[str, list[Json]] = {name: [] for name in items}
    texts: dict[str, list[str]] = {name: [] for name in items}
    full, omitted = set(), 0
    rounds = zip_longest(*([(name, *item) for item in group] for name, group in items.items()))
    for name, line, data in filter(None, chain.from_iterable(rounds)):
        text = f"\n## {headings[name]}\n" if name in headings and not kept[name] else ""
        text += f"{bullet}{line}\n" if line else ""
        cost = max(utf8_size(text), min_cost)
        if room is not None and (cost > room or name in full):
            full.add(name)
            omitted += 1
        else:
            room = None if room is None else room - cost
            texts[name].append(text)
            kept[name].append(data)
    return "".join(chain.from_iterable(texts.values())), kept, omitted


def _bytes_left_after(start: Reply, budget: int | None) -> int | None:
    return None if budget is None else bytes_allowed(budget) - utf8_size(with_warnings(start)) - _FOOTER_BYTES


def _omission_footer(omitted: int) -> str:
    return f"Omitted: {omitted:,} more -> {hints.LARGER_BUDGET}\n" if omitted else ""


def with_warnings(answer: Reply) -> str:
    return answer.markdown + "".join(f"Warning: {warning}\n" for warning in answer.data.get("warnings", ()))


def append_to_packet(packet: Reply, text: str, data: Json, remarks: Sequence[str], cut: int, noun: str) -> Reply:
    """Append text and remarks to a packet, in space that was reserved for them. `cut` counts what did not fit."""
    omitted = packet.data["omitted"]
    if cut:
        remarks = [*remarks, f"{count_noun(cut, noun)} cut: raise {hints.BUDGET_ARGUMENT}."]
        omitted = [*omitted, hints.LARGER_BUDGET.to_omission(f"{noun}s", cut)]
    text += f"\n{' '.join(remarks)}\n" if remarks else ""
    updates = {"remarks": [*packet.data["remarks"], *remarks], "omitted": omitted}
    return Reply(packet.markdown + text, packet.data | data | updates)

"""Fit an impact to its budget, as Markdown and as JSON with the same entries.

Invariant: the Markdown never exceeds the budget, and what was cut is counted in it.
"""

import math
from collections import Counter

from msgspec import Struct

from synapses_graph.context.impact.analysis import Impact
from synapses_graph.context.impact.diff import SIGNATURE_CHANGES, Change, Changed
from synapses_graph.context.impact.mentions import Mention
from synapses_graph.context.impact.reach import Reached
from synapses_graph.context.render import markdown
from synapses_graph.context.reply import (
    BYTES_PER_TOKEN,
    MAX_BUDGET,
    REDACTION_REMARK,
    Reply,
    bytes_allowed,
    size_of,
    tokens_in,
)
from synapses_graph.context.unread import unread_json, unread_remarks
from synapses_graph.index.graph import Graph
from synapses_graph.model import REDACTED, Json, Kind

_LINES_PER_CALLER = 8
_LINES_PER_GUESS = 3
_REMARKS_SHARE = 0.4
# A diff that breaks nothing gets a reply in proportion to it, unless the asker names a budget.
_TOKENS_FOR_ANY_DIFF = 300
_TOKENS_PER_CHANGE = 200


class _Section(Struct, frozen=True):
    field: str  # In the JSON.
    title: str
    weight: float  # When not all fits, the sections get entries in this proportion.

    @property
    def heading(self) -> str:
        return f"\n## {self.title}\n"


_ASKED = _Section("symbols", "Asked about", 3)
_CHANGED = _Section("changed", "Changed", 4)
_BROKEN = _Section("broken", "Broken by the change", 12)
_BROKEN_TESTS = _Section("broken", "Broken in tests", 2)
_DIRECT = _Section("callers", "Direct callers and users", 6)
_POSSIBLE = _Section("possible_callers", "Possible callers (not proven)", 3)
_FURTHER = _Section("callers", "Further callers", 1)
_OVERRIDES = _Section("overrides", "Overrides and implementers", 3)
_TESTS = _Section("tests", "Tests to run, nearest first", 3)
_MENTIONS = _Section("mentions", "Mentions that no edge explains", 8)
_SECTIONS = (_ASKED, _CHANGED, _BROKEN, _BROKEN_TESTS, _DIRECT, _POSSIBLE, _MENTIONS, _FURTHER, _OVERRIDES, _TESTS)
_MOST_ENTRIES = int(MAX_BUDGET * BYTES_PER_TOKEN) // 30  # No budget holds more.

_Entry = tuple[str, Json]


def fitting_budget(impact: Impact, most: int) -> int:
    has_new_signature = any(item.change in (*SIGNATURE_CHANGES, Change.REDECLARED) for item in impact.changed)
    if impact.asked or impact.broken or has_new_signature or any(m.name.is_gone for m in impact.mentions.listed):
        return most
    return min(_TOKENS_FOR_ANY_DIFF + _TOKENS_PER_CHANGE * (len(impact.changed) + len(impact.unread)), most)


def render(graph: Graph, impact: Impact, budget: int) -> Reply:
    remarks = unread_remarks(impact.unread) + impact.remarks
    reply = _render(graph, impact, remarks, budget)
    return _render(graph, impact, [*remarks, REDACTION_REMARK], budget) if REDACTED in reply.markdown else reply


def _render(graph: Graph, impact: Impact, remarks: list[str], budget: int) -> Reply:
    allowed = bytes_allowed(budget)
    head = markdown.head("Impact", remarks, int(allowed * _REMARKS_SHARE))
    items: dict[_Section, list[Reached] | list[Changed] | list[Mention]] = {
        _ASKED: [Reached(symbol, "", 0) for symbol in impact.asked],
        _CHANGED: impact.changed,
        _BROKEN: [item for item in impact.broken if not item.symbol.is_test],
        _BROKEN_TESTS: [item for item in impact.broken if item.symbol.is_test],
        _DIRECT: [item for item in impact.callers if item.distance == 1],
        _POSSIBLE: impact.possible_callers,
        _MENTIONS: impact.mentions.listed,
        _FURTHER: [item for item in impact.callers if item.distance > 1],
        _OVERRIDES: impact.overrides,
        _TESTS: impact.tests,
    }
    totals = {section: len(items[section]) for section in _SECTIONS}
    chosen: dict[_Section, list[_Entry]] = {section: [] for section in _SECTIONS}
    taken: list[_Section] = []
    spent = size_of(head)
    for section, rank in _turns(totals, impact.has_rare_names):
        entry = _entry(graph, section, items[section][rank])
        spent += size_of(entry[0]) + (0 if rank else size_of(section.heading))
        if spent > allowed:
            break
        chosen[section].append(entry)
        taken.append(section)
    while size_of(text := head + _body(chosen) + _footer(_omitted(chosen, totals, budget))) > allowed and taken:
        chosen[taken.pop()].pop()
    text = text.encode()[:allowed].decode(errors="ignore")
    data: Json = {section.field: [] for section in _SECTIONS}
    for section, entries in chosen.items():
        data[section.field] += [entry for _, entry in entries]
    data |= {"unlisted_mentions": sum(impact.mentions.unlisted.values()), "unread": unread_json(impact.unread)}
    omitted = _omitted(chosen, totals, budget)
    return Reply(text, data | {"remarks": remarks, "tokens": tokens_in(text), "omitted": omitted})


def _turns(totals: dict[_Section, int], has_rare_names: bool) -> list[tuple[_Section, int]]:
    """Every section's first entry comes before any second one."""
    weights = {section: section.weight / (1 if has_rare_names or section is not _POSSIBLE else 6) for section in totals}
    turns = [(section, rank) for section, total in totals.items() for rank in range(min(total, _MOST_ENTRIES))]
    return sorted(turns, key=lambda turn: (turn[1] / weights[turn[0]], -turn[0].weight))


def _entry(graph: Graph, section: _Section, item: Reached | Changed | Mention) -> _Entry:
    if isinstance(item, Changed):
        return _change_entry(item)
    if isinstance(item, Mention):
        return f"- {item.path}:{item.line}\t{item.text.strip()}\n", item.to_json()
    symbol, limit = item.symbol, _LINES_PER_GUESS if section is _POSSIBLE else _LINES_PER_CALLER
    numbers = item.lines[:limit] if item.distance == 1 else []
    lines = graph.lines(symbol.file_id) if numbers else []
    has_hops = item.distance > 1 and symbol.kind not in (Kind.FILE, Kind.MODULE)
    why = f"{item.why} ({item.distance} hops away)" if has_hops else item.why
    if more := item.lines[limit:] if numbers else []:
        why += f" (also on {', '.join(map(str, more[:20]))}{', ...' if len(more) > 20 else ''})"
    text = markdown.listed(symbol, why, numbers, lines, with_signature=section in (_ASKED, _OVERRIDES))
    data: Json = {"why": item.why, "distance": item.distance, "confidence": item.confidence.label}
    data |= {"lines": markdown.lines_json(numbers, lines)} | ({"more_lines": more} if more else {})
    return text, symbol.to_json() | ({} if section is _ASKED else data)


def _change_entry(item: Changed) -> _Entry:
    symbol, old = item.symbol, item.old
    data = (symbol.to_json() if symbol else {"id": item.id, "path": item.path}) | {"change": item.change.value}
    text = f"- {item.id}{f' ({markdown.span(symbol)})' if symbol else ''}: {item.change}\n"
    if old is not None and symbol is not None and item.change in (Change.SIGNATURE, Change.EXTENDED):
        text += f"  was `{old.signature}`\n  now `{symbol.signature}`\n"
        data["old_signature"] = old.signature
    return text, data


def _body(chosen: dict[_Section, list[_Entry]]) -> str:
    return "".join(s.heading + "".join(text for text, _ in entries) for s, entries in chosen.items() if entries)


def _omitted(chosen: dict[_Section, list[_Entry]], totals: dict[_Section, int], budget: int) -> list[Json]:
    cut: Counter[str] = Counter()
    for section, entries in chosen.items():
        cut["further_callers" if section is _FURTHER else section.field] += totals[section] - len(entries)
    needed = min(math.ceil((budget + 50 * cut.total()) / 1000) * 1000, MAX_BUDGET)
    return [{"what": what, "count": n, "call": f"this call with token_budget={needed}"} for what, n in cut.items() if n]


def _footer(omitted: list[Json]) -> str:
    counts = ", ".join(f"{entry['what'].replace('_', ' ')}: {entry['count']:,}" for entry in omitted)
    return f"\n## Omitted\n- {counts} -> {omitted[0]['call']}\n" if omitted else ""

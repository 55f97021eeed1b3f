"""Fit an impact to its budget, as Markdown and as JSON with the same entries.

Invariant: the Markdown never exceeds the budget, and what was cut is counted in it.
"""

import math
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from synapses_graph import hints
from synapses_graph.context.impact.analysis import Impact
from synapses_graph.context.impact.dependents import Dependent
from synapses_graph.context.impact.diff import SIGNATURE_CHANGES, ChangedSymbol, ChangeKind
from synapses_graph.context.impact.listed_tests import ListedTest, list_tests
from synapses_graph.context.impact.mentions import Mention
from synapses_graph.context.render import markdown
from synapses_graph.context.reply import (
    BYTES_PER_TOKEN,
    MAX_BUDGET,
    REDACTION_REMARK,
    Reply,
    bytes_allowed,
    tokens_in,
    utf8_size,
)
from synapses_graph.context.runners.command import RunCommand
from synapses_graph.context.runners.selection import size_of
from synapses_graph.context.unread import unread_json, unread_remarks
from synapses_graph.index.graph import Graph
from synapses_graph.model import REDACTED, Json, SymbolKind

_MAX_LINES_PER_CALLER = 8
_MAX_LINES_PER_POSSIBLE = 3
_REMARKS_SHARE = 0.4
# A diff that breaks nothing gets a reply in proportion to its size, unless the caller names a budget.
_BASE_REPLY_TOKENS = 300
_TOKENS_PER_CHANGE = 200
_TOKENS_FOR_SHORT_COMMANDS = 50  # Longer commands get room of their own.
_COMMANDS_SHARE = 0.1
_MAX_COMMAND_BYTES = 6000  # The strictest limit on a command line is Windows' 8,191 characters.
# The commands run the tests past these. Before an edit, a direct test also shows a line that may have to change.
_MAX_TESTS_BY_DEFAULT, _MAX_DIRECT_TESTS_BY_DEFAULT = 12, 24


class _ReportSection(Struct, frozen=True):
    json_field: str
    title: str
    weight: float  # When not everything fits, the sections get entries in proportion to their weights.

    @property
    def heading(self) -> str:
        return f"\n## {self.title}\n"


_REQUESTED_SECTION = _ReportSection("symbols", "Asked about", 3)
_CHANGED_SECTION = _ReportSection("changed", "Changed", 4)
_BROKEN_SECTION = _ReportSection("broken", "Broken by the change", 12)
_BROKEN_TESTS_SECTION = _ReportSection("broken", "Broken in tests", 2)
_DIRECT_CALLERS_SECTION = _ReportSection("callers", "Direct callers and users", 6)
_POSSIBLE_CALLERS_SECTION = _ReportSection("possible_callers", "Possible callers (not proven)", 3)
_INDIRECT_CALLERS_SECTION = _ReportSection("callers", "Further callers", 1)
_OVERRIDES_SECTION = _ReportSection("overrides", "Overrides and implementers", 3)
_TESTS_SECTION = _ReportSection("tests", "Tests to run, likeliest first", 3)
_COMMANDS_SECTION = _ReportSection("commands", "To run them all", 8)
_IMPORTERS_SECTION = _ReportSection("imports", "Imports", 1.5)
_TEST_USERS_SECTION = _ReportSection("test_users", "Other uses in tests", 1.5)
_MENTIONS_SECTION = _ReportSection("mentions", "Mentions that no edge explains", 8)
_MAX_SECTION_ENTRIES = bytes_allowed(MAX_BUDGET) // 30  # No budget holds more entries than this.

_Item = Dependent | ChangedSymbol | Mention | ListedTest | RunCommand
_TextAndJson = tuple[str, Json]
_EntriesBySection = dict[_ReportSection, list[_TextAndJson]]


def command_bytes_for(budget: int) -> int:
    return min(int(bytes_allowed(budget) * _COMMANDS_SHARE), _MAX_COMMAND_BYTES)


def _budget_scaled_to_diff(impact: Impact, max_tokens: int) -> int:
    has_new_signature = any(c.change in (*SIGNATURE_CHANGES, ChangeKind.PROTOTYPE_CHANGED) for c in impact.changed)
    has_breaking_mention = any(mention.name.is_breaking for mention in impact.mentions.listed)
    if impact.requested or impact.broken or has_new_signature or has_breaking_mention:
        return max_tokens
    scaled = _BASE_REPLY_TOKENS + _TOKENS_PER_CHANGE * (len(impact.changed) + len(impact.unread))
    for_commands = math.ceil(size_of(impact.commands) / BYTES_PER_TOKEN) - _TOKENS_FOR_SHORT_COMMANDS
    return min(scaled + max(for_commands, 0), max_tokens)


def render_impact(graph: Graph, impact: Impact, budget: int, *, is_default_budget: bool) -> Reply:
    """Unless the caller names a budget, the reply is only as long as it needs to be."""
    budget = _budget_scaled_to_diff(impact, budget) if is_default_budget else budget
    remarks = unread_remarks(impact.unread) + impact.remarks
    reply = _render_within_budget(graph, impact, remarks, budget, is_default_budget)
    if REDACTED in reply.markdown:
        return _render_within_budget(graph, impact, [*remarks, REDACTION_REMARK], budget, is_default_budget)
    return reply


def _render_within_budget(graph: Graph, impact: Impact, remarks: list[str], budget: int, is_brief: bool) -> Reply:
    allowed = bytes_allowed(budget)
    head = markdown.title_and_remarks("Impact", remarks, int(allowed * _REMARKS_SHARE))
    direct = sum(test.distance == 1 for test in impact.tests) if impact.requested else 0
    limit = max(_MAX_TESTS_BY_DEFAULT, min(direct, _MAX_DIRECT_TESTS_BY_DEFAULT))
    tests = list_tests(impact.tests)[: limit if is_brief else None]
    items: dict[_ReportSection, Sequence[_Item]] = {
        _REQUESTED_SECTION: [Dependent(symbol, "", 0) for symbol in impact.requested],
        _CHANGED_SECTION: impact.changed,
        _BROKEN_SECTION: [item for item in impact.broken if not item.symbol.is_test],
        _BROKEN_TESTS_SECTION: [item for item in impact.broken if item.symbol.is_test],
        _DIRECT_CALLERS_SECTION: [item for item in impact.callers if item.distance == 1],
        _POSSIBLE_CALLERS_SECTION: impact.possible_callers,
        _IMPORTERS_SECTION: impact.importers,
        _MENTIONS_SECTION: impact.mentions.listed,
        _INDIRECT_CALLERS_SECTION: [item for item in impact.callers if item.distance > 1],
        _OVERRIDES_SECTION: impact.overrides,
        _TESTS_SECTION: tests,
        _COMMANDS_SECTION: impact.commands,
        _TEST_USERS_SECTION: impact.test_users,
    }
    totals = {section: len(entries) for section, entries in items.items()}
    chosen: _EntriesBySection = {section: [] for section in items}
    taken: list[_ReportSection] = []
    slots = _interleave_entries(totals, impact.are_callee_names_rare)
    totals[_TESTS_SECTION] = len(impact.tests)
    spent = utf8_size(head)
    for section, rank in slots:
        entry = _format_item(graph, section, items[section][rank])
        spent += utf8_size(entry[0]) + (0 if rank else utf8_size(section.heading))
        if spent > allowed:
            break
        chosen[section].append(entry)
        taken.append(section)
    while utf8_size(text := head + _format_sections(chosen, totals, tests, budget)) > allowed and taken:
        chosen[taken.pop()].pop()
    ranked = sorted(zip(tests, chosen[_TESTS_SECTION], strict=False), key=lambda pair: pair[0].rank)
    chosen[_TESTS_SECTION] = [entry for _, entry in ranked]
    text = text.encode()[:allowed].decode(errors="ignore")
    data: Json = {section.json_field: [] for section in items}
    for section, entries in chosen.items():
        data[section.json_field] += [entry for _, entry in entries]
    data["commands"] = [command.to_json() for command in impact.commands]
    data |= {"unlisted_mentions": sum(impact.mentions.unlisted.values()), "unread": unread_json(impact.unread)}
    omitted = _omissions(chosen, totals, budget)
    return Reply(text, data | {"remarks": remarks, "tokens": tokens_in(text), "omitted": omitted})


def _interleave_entries(totals: dict[_ReportSection, int], has_rare_names: bool) -> list[tuple[_ReportSection, int]]:
    """Order the entries for the budget. Every section's first entry comes before any second one."""
    weights = {s: s.weight / (1 if has_rare_names or s is not _POSSIBLE_CALLERS_SECTION else 6) for s in totals}
    slots = [(section, rank) for section, total in totals.items() for rank in range(min(total, _MAX_SECTION_ENTRIES))]
    return sorted(slots, key=lambda slot: (slot[1] / weights[slot[0]], -slot[0].weight))


def _format_item(graph: Graph, section: _ReportSection, item: _Item) -> _TextAndJson:
    if isinstance(item, RunCommand):
        return f"- {item.shell_line()}\n", item.to_json()
    if isinstance(item, ListedTest):
        text, data = _format_item(graph, section, item.test)
        return item.shortened(text), data
    if isinstance(item, ChangedSymbol):
        return _format_change(item)
    if isinstance(item, Mention):
        return f"- {item.path}:{item.cell_line or item.line}\t{item.text.strip()}\n", item.to_json()
    symbol = item.symbol
    limit = _MAX_LINES_PER_POSSIBLE if section is _POSSIBLE_CALLERS_SECTION else _MAX_LINES_PER_CALLER
    numbers = item.use_lines[:limit] if item.distance == 1 else []
    lines = graph.lines(symbol.file_id) if numbers else []
    has_hops = item.distance > 1 and symbol.kind not in (SymbolKind.FILE, SymbolKind.MODULE)
    why = f"{item.why} ({item.distance} hops away)" if has_hops else item.why
    if more := item.use_lines[limit:] if numbers else []:
        why += f" (also on {', '.join(map(str, more[:20]))}{', ...' if len(more) > 20 else ''})"
    with_signature = section in (_REQUESTED_SECTION, _OVERRIDES_SECTION)
    text = markdown.format_symbol_bullet(symbol, why, numbers, lines, with_signature=with_signature)
    data = {"why": item.why, "distance": item.distance, "confidence": item.confidence.label}
    data |= {"lines": markdown.lines_json(numbers, lines)} | ({"more_lines": more} if more else {})
    return text, symbol.to_json() | ({} if section is _REQUESTED_SECTION else data)


def _format_change(item: ChangedSymbol) -> _TextAndJson:
    symbol, old = item.symbol, item.old
    data = (symbol.to_json() if symbol else {"id": item.id, "path": item.path}) | {"change": item.change.value}
    text = f"- {item.id}{f' ({symbol.line_range})' if symbol else ''}: {item.change}\n"
    if old is not None and symbol is not None and item.change in (ChangeKind.SIGNATURE, ChangeKind.NEW_OPTIONALS):
        text += f"  was `{old.signature}`\n  now `{symbol.signature}`\n"
        data["old_signature"] = old.signature
    return text, data


def _format_sections(
    chosen: _EntriesBySection, totals: dict[_ReportSection, int], tests: list[ListedTest], budget: int
) -> str:
    by_file = sorted(zip(tests, chosen[_TESTS_SECTION], strict=False), key=lambda pair: pair[0].file_rank)
    chosen, omitted = chosen | {_TESTS_SECTION: [entry for _, entry in by_file]}, _omissions(chosen, totals, budget)
    body = "".join(s.heading + "".join(text for text, _ in entries) for s, entries in chosen.items() if entries)
    cut = sum(entry["count"] for entry in omitted)
    counts = ", ".join(f"{entry['what'].replace('_', ' ')}: {entry['count']:,}" for entry in omitted)
    return body + (
        f"\n## Omitted\n- {counts} -> {hints.with_budget(_budget_for_all(budget, cut))}\n" if omitted else ""
    )


def _omissions(chosen: _EntriesBySection, totals: dict[_ReportSection, int], budget: int) -> list[Json]:
    cut: Counter[str] = Counter()
    for section, entries in chosen.items():
        what = "further_callers" if section is _INDIRECT_CALLERS_SECTION else section.json_field
        cut[what] += totals[section] - len(entries)
    hint = hints.with_budget(_budget_for_all(budget, cut.total()))
    return [hint.to_omission(what, count) for what, count in cut.items() if count]


def _budget_for_all(budget: int, cut: int) -> int:
    return min(math.ceil((budget + 50 * cut) / 1000) * 1000, MAX_BUDGET)

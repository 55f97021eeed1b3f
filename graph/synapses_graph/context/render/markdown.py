"""Format the pieces of a packet's Markdown. Source is `LINE<tab>text`, so no line of it can pose as anything else."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from synapses_graph.context.draft import Candidate, PacketNote
from synapses_graph.context.reply import utf8_size
from synapses_graph.model import Confidence, Edge, EdgeKind, Json, Symbol, SymbolKind
from synapses_graph.sources.notebooks import NotebookLines

_MAX_LINE_CHARS = 400
_SECTION_TITLES = {
    "hits": "Matches",
    "changed": "Also changed",
    "broken": "Broken by the change",
    "callers": "Callers and users",
    "possible_callers": "Possible callers (not proven)",
    "callees": "Calls and imports",
    "overrides": "Overrides and inheritance",
    "commands": "To run the tests",
    "adrs": "ADRs",
    "claims": "Claims: other agents are working on this",
    "contracts": "Contracts: the types and signatures that it uses",
    "siblings": "Siblings to imitate",
}


def title_and_remarks(title: str, remarks: Sequence[str], allowance: int) -> str:
    """Format the title and remarks. The first remark is always shown, and those past the allowance are counted."""
    text = f"# {title}\n"
    for number, remark in enumerate(remarks):
        if number and utf8_size(text + remark) > allowance:
            return text + f"({len(remarks) - number} more remarks)\n"
        text += remark + "\n"
    return text


def section_title(section: str) -> str:
    return _SECTION_TITLES.get(section) or section.replace("_", " ").capitalize()


def section_heading(section: str) -> str:
    return f"\n## {section_title(section)}\n"


def file_heading(path: str) -> str:
    return f"\n## {path}\n"


def line_label(number: int, lines: Sequence[str]) -> str:
    return "{}:{}".format(*lines.place_of(number)) if isinstance(lines, NotebookLines) else str(number)


def numbered_line(number: int, lines: Sequence[str]) -> str:
    text = lines[number - 1]
    if len(text) > _MAX_LINE_CHARS:
        text = f"{text[:_MAX_LINE_CHARS]}... ({len(text) - _MAX_LINE_CHARS:,} more characters)"
    return f"{line_label(number, lines)}\t{text}\n"


def numbered_source(symbol: Symbol, numbers: Sequence[int], lines: Sequence[str], sent: Collection[int] = ()) -> str:
    text, expected = [], symbol.start_line
    for first, last in line_runs(numbers):
        text.append("...\n" if first > expected else "")
        for was_sent, group in groupby(range(first, last + 1), sent.__contains__):
            run = list(group)
            if was_sent:
                text.append(f"... {describe_lines(run, lines)} already sent\n")
            else:
                text += [numbered_line(number, lines) for number in run]
        expected = last + 1
    return "".join(text) + ("...\n" if expected <= symbol.end_line else "")


def line_runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the first and last of each run of consecutive numbers."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]))
    return [(run[0], run[-1]) for run in runs]


def describe_lines(numbers: Iterable[int], lines: Sequence[str]) -> str:
    runs = line_runs(numbers)
    labels = ("-".join(line_label(number, lines) for number in dict.fromkeys(run)) for run in runs)
    return f"{'line' if runs[0][0] == runs[-1][1] else 'lines'} {', '.join(labels)}"


def name_in_file(symbol: Symbol) -> str:
    return symbol.name if symbol.kind is SymbolKind.FILE else symbol.qualified_name + symbol.id_suffix


def format_with_source(
    candidate: Candidate, numbers: Sequence[int], lines: Sequence[str], sent: Collection[int] = ()
) -> str:
    symbol = candidate.symbol
    part = "" if len(numbers) == symbol.line_count else ", in part"
    heading = f"### {name_in_file(symbol)} ({symbol.line_range}{part}): {candidate.why}"
    if all(number in sent for number in numbers):
        return f"{heading}; already sent\n"
    return f"{heading}\n```\n{numbered_source(symbol, numbers, lines, sent)}```\n"


def format_imports(numbers: Sequence[int], lines: Sequence[str]) -> str:
    return f"```\n{''.join(numbered_line(number, lines) for number in numbers)}```\n"


def format_symbol_bullet(
    symbol: Symbol,
    why: str,
    numbers: Sequence[int],
    lines: Sequence[str],
    *,
    with_signature: bool = True,
    with_path: bool = True,
) -> str:
    details = "".join(f"  {numbered_line(number, lines)}" for number in numbers)
    if not details and with_signature and symbol.signature:
        details = f"  `{symbol.signature}`\n"
    name = symbol.id if with_path else name_in_file(symbol)
    return f"- {name} ({symbol.line_range}){': ' if why else ''}{why}\n{details}"


def note_entry(item: PacketNote) -> str:
    """Format a note. Its further lines are indented, so that it cannot open a section of its own."""
    return "- " + "\n  ".join(line.strip() for line in item.text.splitlines()) + "\n"


def relationship_entry(edge: Edge, source_name: str, target_name: str) -> str:
    qualifier = "" if edge.confidence is Confidence.EXACT else f" ({edge.confidence.label})"
    verb = edge.kind.properties.verb if edge.kind is EdgeKind.HANDLES else edge.kind.label
    return f"- {source_name} {verb} {target_name}{qualifier}\n"


def lines_json(numbers: Sequence[int], lines: Sequence[str]) -> list[Json]:
    entries: list[Json] = [{"line": number, "text": lines[number - 1][:_MAX_LINE_CHARS]} for number in numbers]
    if isinstance(lines, NotebookLines):
        return [entry | lines.place_of(entry["line"]).to_json() for entry in entries]
    return entries
